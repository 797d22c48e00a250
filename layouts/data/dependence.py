"""How a fitted study's tests depend on each other: its subtypes, and any two tests together."""

from dash.development.base_component import Component

from classifier.workspace.analysis import Analysis
from layouts import controls
from layouts.components import View, exhibit, picked, row, stack
from layouts.controls import labelled
from layouts.figures.validation import most_repeated, usable_rows


def cards(analysis: Analysis, view: View) -> list[Component]:
    described = [exhibit(analysis, "subtypes")] if analysis.study.subtypes.split else []
    return [stack(each, style="card") for each in (*described, *_joint(analysis, view))]


def _joint(analysis: Analysis, view: View) -> list[Component]:
    study, seen = analysis.study, usable_rows(analysis).seen
    tests = [name for name in study.test_names if name in seen.measured]
    if len(tests) < 2:
        return []
    usual = [*most_repeated(analysis), *tests]
    across = picked(view, "across", usual)
    up = picked(view, "up", (name for name in usual if name != across))
    of_class = picked(view, "joint class", [study.class_names[seen.counts.argmax()], *study.class_names])
    menus = row(
        labelled("Across", controls.select("Test across", across, tests, controls.into("across"))),
        labelled("Up", controls.select("Test up", up, [each for each in tests if each != across], controls.into("up"))),
        labelled("Class", controls.select("Class shown", of_class, study.class_names, controls.into("joint class"))),
    )
    return [stack(menus, exhibit(analysis, "joint", test=across, other_test=up, of_class=of_class))]
