"""Spatial error rates: heatmaps, and the paper's table."""

import math
from collections.abc import Callable

import numpy as np

from classifier import spatial
from classifier.model.spatial_settings import Rate
from classifier.spatial import Rates, Setup, paper
from classifier.spatial.correlation import MODELS
from classifier.spatial.rates import RATES
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, unknown
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures import points_mark
from layouts.figures.base import Figure, Json, axis, brief, heatmap, ringed_point
from layouts.figures.contours import contour, even_levels, logarithmic_levels
from layouts.tables import Table

PARAMETERS = {
    "range": "Range (units of distance)",
    "clustering": "Clustering of the labels",
    "separation": "Separation (standard deviations)",
    "noise": "Sensor noise (standard deviations)",
}
SETUP_COLOURS = {"a": "#0067a5", "b": "#b84a00"}
_TARGET_COLOUR = "#0a93b8"  # It shows on both ends of the scale.
_SMALLEST = 1e-12  # Rates below this share the end of a logarithmic scale.


def setup_named(analysis: Analysis, letter: str) -> Setup:
    setups = analysis.study.spatial.setups
    if letter == "b" and letter not in setups:
        raise StudyError("This figure needs set-up B. Tick “Compare two set-ups” on the Spatial page.")
    if letter not in setups:
        raise unknown("spatial set-up", letter, setups)
    return setups[letter]


def described(setup: Setup, without: tuple[str, ...] = ()) -> str:
    fixed = "".join(f"{name} {getattr(setup, name):g}, " for name in PARAMETERS if name not in without)
    fixed += f"anisotropy {setup.anisotropy:g} along {setup.direction:g}°, " * (setup.anisotropy != 1)
    return f"{fixed}{MODELS[setup.model]} correlation, {len(setup.sites)} training sites"


def _surfaces(analysis: Analysis) -> dict[str, tuple[Rates, Floats]]:
    settings = analysis.study.spatial
    found = {letter: analysis.spatial.heatmap(setup) for letter, setup in settings.setups.items()}
    return {letter: (rates, getattr(rates, settings.rate)) for letter, rates in found.items()}


def error_map(analysis: Analysis, setup: str = "a") -> Figure:
    """Compared set-ups share one scale."""
    settings, chosen, surfaces = analysis.study.spatial, setup_named(analysis, setup), _surfaces(analysis)
    rates, values = surfaces[setup]
    every_cell = np.concatenate([each.ravel() for _, each in surfaces.values()])  # The grids may differ in size.
    low, high = float(every_cell.min()), float(every_cell.max())
    name = RATES[settings.rate]
    cells, levels = _coloured(rates, values, settings.rate, low, high)
    target = settings.target if settings.rate in ("expected", "bayes", "approximate") else None
    lines = [
        contour(rates, values, level, _line_colour(settings.rate, cells, level), 0.8)
        for level in levels
        if level != target
    ]
    if target and values.min() < target < values.max():
        lines.append(
            contour(rates, values, target, _TARGET_COLOUR, 3) | {"name": f"Target, {target:g}", "showlegend": True}
        )
    title = f"{setup.upper()}: " * settings.comparing + f"{name} by {rates.x} and {rates.y}"
    method = (
        f"the first-order formula of {paper.AUTHORS}, for comparison only"
        if settings.rate == "approximate"
        else rates.provenance
    )
    note = f"With {described(chosen, (rates.x, rates.y))}: {method}."
    if not settings.comparing and (fit := points_mark.fitted_points(analysis)):
        lines += points_mark.traces(fit, rates)
        note += f" {points_mark.note(fit)}"
    return _map(title, note, rates, values, chosen, [cells, *lines], name)


def _coloured(rates: Rates, values: Floats, rate: Rate, low: float, high: float) -> tuple[Json, list[float]]:
    """The cells and the contours' levels. The scale is logarithmic where the rates span over a factor of 20."""
    name, x, y = RATES[rate], rates.x_values.tolist(), rates.y_values.tolist()
    if rate == "gain":
        reach = max(abs(low), abs(high), 1e-6)
        return heatmap(values, x, y, theme.DIFFERENCE_SCALE, (-reach, reach), name), even_levels(low, high)
    if high <= 20 * max(low, _SMALLEST):
        return heatmap(values, x, y, theme.ERROR_SCALE, (low, max(high, low + 1e-9)), name), even_levels(low, high)
    low = max(low, _SMALLEST, high * 1e-8)
    ends, levels = (math.log10(low), math.log10(high)), logarithmic_levels(low, high)
    cells = heatmap(np.log10(values.clip(low)).round(5), x, y, theme.ERROR_SCALE, ends, f"{name}, log scale")
    cells["colorbar"] |= {"tickvals": np.log10(levels).tolist(), "ticktext": [f"{level:g}" for level in levels]}
    return cells, levels


def _line_colour(rate: str, cells: Json, level: float) -> str:
    position = math.log10(level) if "tickvals" in cells["colorbar"] else level
    dark = rate != "gain" and position > cells["zmin"] + 0.68 * (cells["zmax"] - cells["zmin"])
    return "#fff" if dark else theme.INK


def difference_map(analysis: Analysis) -> Figure:
    settings, surfaces = analysis.study.spatial, _surfaces(analysis)
    setup_named(analysis, "b")
    # A large layout has a coarser grid, which the two must then share.
    rates = min((each for each, _ in surfaces.values()), key=lambda each: len(each.x_values))
    both = [
        found
        if len(found.x_values) == len(rates.x_values)
        else cache.answer(spatial.heatmap, found.setup, settings.x, settings.y, len(rates.x_values))
        for found, _ in surfaces.values()
    ]
    values = getattr(both[0], settings.rate) - getattr(both[1], settings.rate)
    reach, error = max(float(np.abs(values).max()), 1e-4), np.hypot(*(each.standard_error for each in both)).max()
    cells = heatmap(
        values, rates.x_values.tolist(), rates.y_values.tolist(), theme.DIFFERENCE_SCALE, (-reach, reach), "A − B"
    )
    lines = [contour(rates, values, level, theme.INK, 0.8) for level in even_levels(values.min(), values.max())]
    note = f"Set-up A less set-up B: {f'standard error up to {error:.2g}' if error else rates.provenance}."
    return _map(
        f"Difference in {RATES[settings.rate].lower()}", note, rates, values, settings.a, [cells, *lines], "A − B"
    )


def _map(title: str, note: str, rates: Rates, values: Floats, at: Setup, traces: list[Json], measure: str) -> Figure:
    traces[0] |= {
        "customdata": brief(values),
        "hovertemplate": f"{rates.x} %{{x:.3g}}, {rates.y} %{{y:.3g}}<br>%{{customdata:.4g}}<extra></extra>",
    }
    cell = ringed_point([getattr(at, rates.x)], [getattr(at, rates.y)], "Chosen cell")
    layout = {
        name: axis(PARAMETERS[parameter], range=[steps[0], steps[-1]], showgrid=False)
        for name, parameter, steps in (
            ("xaxis", rates.x, rates.x_values.tolist()),
            ("yaxis", rates.y, rates.y_values.tolist()),
        )
    }
    header = [f"{rates.x} {x:.4g}" for x in rates.x_values]
    table = Table.of_grid(
        f"{measure}, by {rates.y}", [formats.general(y, 4) for y in rates.y_values], header, values, 5
    )
    return Figure(
        title,
        note,
        table,
        [*traces, cell],
        layout | {"showlegend": True, "barmode": "overlay", "uirevision": str(layout)},
        400,
    )


def paper_rates(analysis: Analysis, separation: float) -> Rates:
    return cache.answer(spatial.error_rates, separation, paper.RANGES, paper.CLUSTERINGS)


def paper_table(analysis: Analysis, separation: float = 3) -> Figure:
    if separation not in paper.TABLE_1:
        raise unknown("table for separation", separation, map(str, paper.TABLE_1))
    ours, printed = paper_rates(analysis, separation).expected, paper.TABLE_1[separation]
    header = [f"Range\u00a0{length:g}, {whose}" for length in paper.RANGES for whose in ("exact", "printed")]
    values = np.stack([ours, printed], axis=2).reshape(len(ours), -1)
    table = Table.of_grid("Clustering", [formats.general(each) for each in paper.CLUSTERINGS], header, values, 5)
    return Figure(
        f"The paper’s grid, at separation {separation:g}",
        f"The paper is {paper.CITATION}. {paper.WHY_IT_DIFFERS}",
        table,
    )


KINDS: dict[str, Callable[..., Figure]] = {
    "error_map": error_map,
    "difference_map": difference_map,
    "paper_table": paper_table,
}
