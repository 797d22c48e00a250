"""Spatial: two ways in, the controls on the left, the answer on top, and the evidence below it."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier import spatial
from classifier.model.study import Study
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import formats
from layouts.components import View, card, columns, exhibit, lead, panel, picked, stack, tile, tiles, with_sidebar
from layouts.controls import attributes, button, edit, show
from layouts.spatial.verdict import chosen_cell

WAYS, CONTROLS, MAPS = "spatial-ways", "spatial-controls", "spatial-maps"
TABS, EVIDENCE = "spatial-tabs", "spatial-evidence"
LAYOUT, POINTS = "layout", "points"

_WAYS = {
    LAYOUT: ("Plan a layout", "Exact error rates for a pattern of sites, before any is sampled"),
    POINTS: ("Analyse my points", "Maps, their errors and where to sample next, from a table of samples"),
}


def page() -> Component:
    results = stack(panel(MAPS, "card"), card(panel(TABS), panel(EVIDENCE), style="workbench"))
    return stack(panel(WAYS), with_sidebar(panel(CONTROLS, "card"), results))


def way(study: Study, view: View) -> str:
    return picked(view, "way", (POINTS, LAYOUT) if study.points else (LAYOUT, POINTS))


def ways(study: Study, view: View) -> Component:
    chosen = way(study, view)
    buttons = [
        button([html.B(name), " ", html.Span(purpose)], show(way=each), aria_pressed=each == chosen)
        for each, (name, purpose) in _WAYS.items()
    ]
    return html.Div(buttons, className="ways", role="group", **attributes(aria_label="Ways in"))


def chosen_setup(study: Study, view: View) -> str:
    return "b" if study.spatial.comparing and view.get("setup") == "b" else "a"


_TILES = {
    "expected": ("Expected error", "With the means and the variance learnt from the training sites."),
    "bayes": ("Bayes error", "With the means and the variance known."),
    "learning": ("Cost of learning", "The expected error less the Bayes error."),
    "gain": (
        "Gain from the neighbours",
        "The error of the site's own feature, with known means, less the expected error.",
    ),
}


def maps(analysis: Analysis) -> list[Any]:
    setups, clicks = analysis.study.spatial.setups, {"data_cell": edit("choose_cell")}
    cells = [cache.answer(spatial.at, setup) for setup in setups.values()]
    error = max(cell.standard_error.item() for cell in cells)
    detail = ("A / B, " if len(cells) > 1 else "") + (f"±{formats.significant(error, 1)}" if error else "exact")
    numbers = [
        tile(label, " / ".join(formats.significant(getattr(cell, rate).item()) for cell in cells), detail, hint)
        for rate, (label, hint) in _TILES.items()
    ]
    plots = [exhibit(analysis, "error_map", data=clicks, height=370, setup=letter) for letter in setups]
    if len(setups) > 1:
        plots.append(exhibit(analysis, "difference_map", data=clicks, height=370))
    return [lead(chosen_cell(analysis)), tiles(*numbers), columns(*plots)]
