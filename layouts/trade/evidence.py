"""What lies behind the recommendation."""

from collections.abc import Sequence
from typing import Any

from dash.development.base_component import Component

from classifier.inference.result import Result
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import catalogue, controls
from layouts.components import (
    Tabs,
    View,
    columns,
    exhibit,
    export_button,
    heading,
    lead,
    note,
    picked,
    row,
    stack,
    table,
)
from layouts.explore.rule import other_rules
from layouts.figures import acceptance, front, tolerances
from layouts.report.page import acceptance_settings


def _subject(analysis: Analysis, view: View) -> tuple[Any, Component]:
    """The design that a tab is about, as a figure's setting, and its picker."""
    options = {
        "selected": "The search’s selected design",
        **{side.side: side.title for side in analysis.sides.distinct},
    }
    chosen = picked(view, "subject", options)
    picker = row(controls.choice("Design to study", "subject", options, chosen))
    if chosen != "selected":
        return chosen, picker
    selected = front.selection(analysis.search.result(), view.get("selected"))
    return RECOMMENDED if selected is analysis.search.result().choice else selected.design, picker


def _selectable(analysis: Analysis, view: View, kind: str, results: Sequence[Result], **options: Any) -> Component:
    """`results` are the designs in the table's rows."""
    found, figure = analysis.search.result(), catalogue.draw(analysis, kind, **options)
    chosen = front.selection(found, view.get("selected"))
    place = results.index(chosen) if chosen in results else None
    listed = table(figure.table, figure.title, [front.selecting(found, each) for each in results], place)
    return stack(heading(figure.title, export_button(figure.title, kind, False, **options)), listed)


def _front(analysis: Analysis, view: View) -> Any:
    found, selected = analysis.search.result(), view.get("selected") or ""
    plots = columns(*(exhibit(analysis, kind, selected=selected) for kind in ("front", "usage")))
    shown = front.listed(found, front.selection(found, selected))
    open_side = exhibit(analysis, "open_side") if found.selection.open_side and found.finished else None
    return [open_side, plots, _selectable(analysis, view, "front_table", shown, selected=selected)]


def _by_size(analysis: Analysis, view: View) -> Any:
    return _selectable(analysis, view, "by_size", analysis.search.result().by_size)


def _worth(analysis: Analysis, view: View) -> Any:
    design, picker = _subject(analysis, view)
    return [picker, exhibit(analysis, "worth", design=design), exhibit(analysis, "chosen_sensors", design=design)]


def _accuracy(analysis: Analysis, view: View) -> Any:
    design, picker = _subject(analysis, view)
    exhibits = [exhibit(analysis, kind, design=design) for kind in ("curves", "loosest")]
    return [picker, lead(tolerances.loosest_verdict(analysis, design)), *exhibits]


def _pair(analysis: Analysis, view: View) -> Any:
    design, picker = _subject(analysis, view)
    tests = [*analysis.design(design)[0]]
    if len(tests) < 2:
        return [picker, note("This design has fewer than two sensors.")]
    first = picked(view, "first sensor", tests)
    second = picked(view, "second sensor", others := [test for test in tests if test != first])
    pickers = (
        controls.select("First sensor", first, tests, controls.into("first sensor")),
        controls.select("Second sensor", second, others, controls.into("second sensor")),
    )
    return [picker, exhibit(analysis, "pair", *pickers, height=420, test=first, other_test=second, design=design)]


def _operating(analysis: Analysis, view: View) -> Any:
    return other_rules(analysis, view, *_subject(analysis, view))


def _acceptance(analysis: Analysis, view: View) -> Any:
    design, picker = _subject(analysis, view)
    settings = row(picker, acceptance_settings(analysis.study), style="spread")
    return [settings, lead(acceptance.verdict(analysis, design)), exhibit(analysis, "acceptance", design=design)]


TABS = Tabs(
    "trade",
    {
        "front": ("Cost and merit", _front),
        "size": ("By number of tests", _by_size),
        "worth": ("Each test’s worth", _worth),
        "accuracy": ("How accurate?", _accuracy),
        "pair": ("Two errors at once", _pair),
        "operating": ("Detection and false alarm", _operating),
        "acceptance": ("Acceptance test", _acceptance),
    },
)
