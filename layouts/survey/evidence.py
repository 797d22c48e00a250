"""What lies behind a survey's maps."""

from typing import Any

from classifier.support.errors import StudyError, listing
from classifier.workspace.analysis import Analysis
from layouts import controls
from layouts.components import Tabs, View, columns, exhibit, picked, row, stack
from layouts.controls import button, edit, fresh, labelled, show
from layouts.figures.base import HALF_WIDTH
from layouts.figures.survey_checks import point_matrix
from layouts.figures.survey_maps import class_chances, points_map
from layouts.spatial.page import LAYOUT
from layouts.survey.results import arranged


def _sites(analysis: Analysis, view: View) -> Any:
    return columns(exhibit(analysis, "next_sites"), exhibit(analysis, "outlook"))


def _classes(analysis: Analysis, view: View) -> Any:
    names = analysis.survey.fit().classes
    name = picked(view, "mapped class", names)
    menu = controls.select("Class to map", name, names, controls.into("mapped class"))
    chances = exhibit(analysis, "class_chances", menu, figure=(figure := class_chances(analysis, name)), layer=name)
    return arranged(figure, chances, exhibit(analysis, "class_shares"))


def _held_out(analysis: Analysis, view: View) -> Any:
    matrix = exhibit(analysis, "point_matrix", figure=(figure := point_matrix(analysis)))
    points = exhibit(analysis, "points_map", figure=(mapped := points_map(analysis)))
    rules = exhibit(analysis, "point_rules")
    if figure.least_width == HALF_WIDTH:
        return arranged(mapped, stack(rules, matrix), points)
    return stack(arranged(mapped, rules, points), matrix)


def _variograms(analysis: Analysis, view: View) -> Any:
    names = analysis.survey.fit().variogram_names
    name = picked(view, "variogram", names)
    menu = controls.select("Variogram of", name, names, controls.into("variogram"))
    return stack(
        row(labelled("Variogram of", menu), style="inline") if names[1:] else None,
        columns(exhibit(analysis, "variogram", layer=name), exhibit(analysis, "variogram_estimates", layer=name)),
    )


def _as_layout(analysis: Analysis, view: View) -> Any:
    fit = analysis.survey.fit()
    adoption = edit("adopt_estimates", value=fit.parameters, undetermined=listing(fit.undetermined))
    adopt = button("Plan a layout with these", fresh(adoption | show(way=LAYOUT)), style="quiet")
    return exhibit(analysis, "point_estimates", adopt)


TABS = Tabs(
    "survey evidence",
    {
        "sites": ("Next sites", _sites),
        "classes": ("Each class", _classes),
        "held out": ("Held-out errors", _held_out),
        "variograms": ("Variograms", _variograms),
        "layout": ("As a layout", _as_layout),
    },
)


def content(analysis: Analysis, view: View) -> Any:
    """Nothing while there is no answer, whose own panel says why."""
    try:
        analysis.survey.next_sites()
    except StudyError:
        return None
    return TABS.content(analysis, view)
