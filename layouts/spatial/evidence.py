"""What lies behind the heatmap: slices, the layout, a simulated check, one labelling and the paper's table."""

from typing import Any

from dash import html

from classifier import spatial
from classifier.model.spatial_settings import NEIGHBOURHOODS
from classifier.spatial import paper
from classifier.support import typed
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import catalogue, controls, formats
from layouts.components import (
    Tabs,
    View,
    columns,
    exhibit,
    export_button,
    heading,
    note,
    row,
    stack,
    table,
    tile,
    tiles,
)
from layouts.controls import button, edit, labelled, show
from layouts.figures import setups
from layouts.figures.spatial import SETUP_COLOURS
from layouts.spatial.page import chosen_setup

_CHECK_DRAWS = 200_000


def _slices(analysis: Analysis, view: View) -> Any:
    return columns(*(exhibit(analysis, "error_slice", along=along) for along in "xy"))


def _layout(analysis: Analysis, view: View) -> Any:
    letter = chosen_setup(analysis.study, view)
    setup, path = analysis.study.spatial.setups[letter], ("spatial", letter)
    sites = setups.sites(setup, SETUP_COLOURS[letter], lambda place: edit("toggle_site", *path, value=place))
    presets = [
        button(str(count), edit("preset_sites", *path, value=count), f"{count} neighbours") for count in NEIGHBOURHOODS
    ]
    places = "\n".join(" ".join(map(typed.shown, site)) for site in setup.sites)
    weights = ", ".join(typed.shown(typed.rounded(weight, 6)) for weight in setup.count_weights)
    return columns(
        stack(
            exhibit(analysis, "sites", figure=sites, setup=letter),
            row(html.Span("Click the lattice, or take", className="note"), *presets),
            labelled(
                "Or paste x and y, a site a line",
                controls.field("textarea", "Sites", places, edit("type_sites", *path), rows=4),
                wide=True,
            ),
        ),
        stack(
            exhibit(analysis, "label_counts", data={"data_paint": [edit("paint_counts", *path)]}, setup=letter),
            labelled(
                "Drag the bars or type weights; clear for the default",
                controls.field("textarea", "Label counts", weights, edit("type_counts", *path), rows=2),
                wide=True,
            ),
        ),
        exhibit(analysis, "correlation", setup=letter),
    )


def _check(analysis: Analysis, view: View) -> Any:
    letter = chosen_setup(analysis.study, view)
    setup, seed = analysis.study.spatial.setups[letter], analysis.study.simulation.seed
    check, rates = cache.answer(spatial.simulate, setup, _CHECK_DRAWS, seed), cache.answer(spatial.at, setup)
    computed, interval = rates.expected.item(), check.interval()
    figures = _figures_to_tell_apart(computed, interval)
    low, high = (formats.significant(end, figures) for end in interval)
    summary = stack(
        heading("The chosen cell, simulated"),
        tile("Simulated error", formats.significant(check.rate, figures), f"95% interval {low} to {high}"),
        tile("Computed error", formats.significant(computed, figures), rates.provenance),
        html.P(_agreement(computed, interval), role="status"),
        note(f"{check.errors:,} errors in {check.draws:,} fields, each drawn, trained on and classified afresh."),
        row(labelled("Seed", controls.number("Seed", seed, edit("set_number", "simulation", "seed")))),
    )
    return columns(
        summary,
        *(exhibit(analysis, "example_map", setup=letter, layer=layer) for layer in ("labels", "feature")),
    )


def _figures_to_tell_apart(value: float, ends: tuple[float, float]) -> int:
    """Enough to show on which side of each end the value lies."""
    for figures in range(3, 8):
        if all(typed.rounded(value, figures) != typed.rounded(end, figures) for end in ends if end != value):
            break
    return figures


def _agreement(computed: float, interval: tuple[float, float]) -> str:
    low, high = interval
    if low <= computed <= high:
        return "The interval holds the computed error. By chance alone, one interval in twenty will not."
    return (
        "The interval does not hold the computed error. By chance alone, one interval in twenty will not: "
        "try other seeds."
    )


def _labelling(analysis: Analysis, view: View) -> Any:
    setup = analysis.study.spatial.setups[chosen_setup(analysis.study, view)]
    n, labels = len(setup.sites), view.get("labels") or []
    labels = labels if len(labels) == n else [1 + (site >= n // 2) for site in range(n)]
    switches = [
        button(
            f"({x:g}, {y:g}): class {labels[site]}",
            show(labels=[3 - each if other == site else each for other, each in enumerate(labels)]),
            aria_pressed=labels[site] == 1,
        )
        for site, (x, y) in enumerate(setup.sites)
    ]
    answer = note("Both classes must be present among the training sites.")
    if len(set(labels)) == 2:
        rates, average = cache.answer(spatial.at, setup, labels), cache.answer(spatial.at, setup)
        answer = tiles(
            tile("Expected error, this labelling", formats.significant(rates.expected.item()), rates.provenance),
            tile("Bayes error, this labelling", formats.significant(rates.bayes.item()), "exact"),
            tile(
                "Expected error, over all labellings", formats.significant(average.expected.item()), average.provenance
            ),
        )
    return stack(note("Click a site to change its class."), html.Div(switches, className="segments"), answer)


def _table(analysis: Analysis, view: View) -> Any:
    letter = chosen_setup(analysis.study, view)
    figure = catalogue.draw(analysis, "error_map", setup=letter)
    return stack(
        heading(figure.title, export_button("the table", "error_map", False, setup=letter)),
        table(figure.table, figure.title),
    )


def _paper(analysis: Analysis, view: View) -> Any:
    blocks: list[Any] = [html.P(f"The paper is {paper.CITATION}. {paper.WHY_IT_DIFFERS}")]
    for separation in paper.TABLE_1:
        figure = catalogue.draw(analysis, "paper_table", separation=separation)
        preset = button(
            "Show as the heatmap",
            edit("preset_paper", value=separation),
            f"Show as the heatmap, separation {separation:g}",
            "quiet",
        )
        blocks += [
            heading(figure.title, preset, export_button(figure.title, "paper_table", False, separation=separation)),
            table(figure.table, figure.title),
        ]
    return stack(*blocks)


TABS = Tabs(
    "evidence",
    {
        "slices": ("Slices", _slices),
        "layout": ("Layout and labels", _layout),
        "check": ("Check the cell", _check),
        "labelling": ("One labelling", _labelling),
        "table": ("Table", _table),
        "paper": ("The paper’s Table 1", _paper),
    },
)
