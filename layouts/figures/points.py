"""A user's own points, and how each rule does on them."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from classifier.support import typed
from classifier.support.errors import listing, quoted
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, Json, heatmap, scatter
from layouts.figures.setups import plane
from layouts.tables import Table, Value

if TYPE_CHECKING:
    from classifier.spatial.points import PointsFit

_MOST_DRAWN = 3000


def _map_layout(fit: "PointsFit") -> Json:
    names = [name + " (degrees)" * fit.geographic for name in (fit.recipe.x, fit.recipe.y)]
    layout = plane(names[0], names[1], tickformat=",~f", nticks=5)
    # A degree of longitude is shorter than one of latitude.
    layout["yaxis"]["scaleratio"] = (
        1 / max(math.cos(math.radians(fit.coordinates[:, 1].mean())), 0.05) if fit.geographic else 1
    )
    return layout | {"barmode": "overlay"}


def points_map(analysis: Analysis) -> Figure:
    fit = analysis.spatial.points()
    first, step = fit.field.first, math.ceil(len(fit.wrong) / _MOST_DRAWN)
    x, y = fit.coordinates[::step].T
    size = 7 if len(first) < 500 else 4
    layers = [
        (first, f"{fit.recipe.label} is {fit.recipe.positive}", {"color": "#0d3f73", "size": size}),
        (~first, "The rest", {"color": "#6aa5d1", "size": size, "symbol": "square-open"}),
        (
            fit.wrong,
            "Wrong when held out",
            {"color": "#c2502f", "size": size + 1, "symbol": "x-thin", "line": {"color": "#c2502f", "width": 1.5}},
        ),
    ]
    traces = [
        scatter(x[chosen[::step]], y[chosen[::step]], name, "markers", marker=marker) for chosen, name, marker in layers
    ]
    table = Table(
        [fit.recipe.x, fit.recipe.y, "Class", "Wrong when held out"],
        np.column_stack([fit.coordinates, 2 - first, fit.wrong]).tolist(),
    )
    note = f"{len(first):,} points" + f", of which one in {step} is drawn" * (step > 1) + "."
    return Figure("The points", note, table, traces, _map_layout(fit) | {"showlegend": True}, 420)


def area_map(analysis: Analysis) -> Figure:
    fit = analysis.spatial.points()
    xs, ys, errors = fit.error_map()
    cells = heatmap(
        errors.round(5),
        xs.tolist(),
        ys.tolist(),
        theme.ERROR_SCALE,
        (0, float(np.nanmax(errors, initial=1e-3))),
        "Expected error",
    )
    table = Table.of_grid(
        f"{fit.recipe.y}, by {fit.recipe.x}",
        [formats.general(y, 8) for y in ys],
        [formats.general(x, 8) for x in xs],
        errors,
    )
    note = (
        "For a new site, from its eight nearest points, taking the fitted parameters as true. Blank where no point "
        "is near."
    )
    return Figure(
        "Expected error over the area",
        note,
        table,
        [cells | {"hovertemplate": "%{z:.3g}<extra></extra>"}],
        _map_layout(fit),
        420,
    )


def rules_of(fit: "PointsFit") -> Figure:
    rows: list[list[Value]] = [[rule, check.rate, check.standard_error] for rule, check in fit.errors.items()]
    method = f"{fit.folds} folds of {len(fit.wrong):,} points, with every parameter fitted without the fold."
    return Figure(
        "Held-out error of each rule", " ".join([method, *_set_aside(fit)]), Table(["Rule", "Error", "±"], rows, 3)
    )


def _set_aside(fit: "PointsFit") -> Iterator[str]:
    for each in fit.placeholders:
        value = formats.amount(each.value).replace(",", "")
        yield f"Set aside for the placeholder {value} in {quoted(each.column)}: {_rows(each.rows)}."
    explained = {row for each in fit.placeholders for row in each.rows}
    if others := [row for row in fit.set_aside if row not in explained]:
        yield f"Set aside for a missing or unreadable cell: {_rows(others)}."


def _rows(numbers: list[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listing(map(str, numbers))


def estimates_of(fit: "PointsFit") -> Figure:
    rows: list[list[Value]] = [
        [name.capitalize(), each.shown(), each.interval()] for name, each in fit.estimates.items()
    ]
    length = fit.estimates["range"]
    rows.append(
        [
            "Range, in km" if fit.geographic else "Range, in the coordinates’ units",
            length.shown(fit.spacing),
            length.interval(fit.spacing),
        ]
    )
    spacing = formats.amount(typed.rounded(fit.spacing, 4)) + " km" * fit.geographic
    note = (
        f"{_what_was_fitted(fit)} By restricted maximum likelihood, with intervals from its profile. The first "
        f"range is in spacings of the points, each {spacing}."
    )
    if fit.undetermined:
        note += " A parameter is undetermined where the points do not limit it on both sides."
    if length.low is None and length.high is None:
        note += " The feature shows no correlation between places that can be told from noise."
    return Figure("Estimated from the points", note, Table(["Parameter", "Estimate", "95% interval"], rows))


def _what_was_fitted(fit: "PointsFit") -> str:
    x, y, feature, label = map(quoted, fit.recipe.columns.values())
    measured = f"The logarithm of {feature}" if fit.recipe.log else feature
    surface = "the globe" if fit.geographic else "a plane"
    return f"{measured} at {x} and {y}, on {surface}; class 1 is where {label} is {quoted(fit.recipe.positive)}."


KINDS: dict[str, Callable[..., Figure]] = {
    "points_map": points_map,
    "area_map": area_map,
    "point_rules": lambda analysis: rules_of(analysis.spatial.points()),
    "point_estimates": lambda analysis: estimates_of(analysis.spatial.points()),
}
