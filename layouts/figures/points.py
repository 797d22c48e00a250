"""A user's own points, and how each rule does on them."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from classifier.analysis import Analysis
from classifier.errors import listing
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
    fit = analysis.points()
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
        scatter(x[chosen[::step]], y[chosen[::step]], formats.shortened(name, 40), "markers", marker=marker)
        for chosen, name, marker in layers
    ]
    table = Table(
        [fit.recipe.x, fit.recipe.y, "Class", "Wrong when held out"],
        np.column_stack([fit.coordinates, 2 - first, fit.wrong]).tolist(),
    )
    note = f"{len(first):,} points" + f", of which one in {step} is drawn" * (step > 1) + "."
    return Figure("The points", note, table, traces, _map_layout(fit) | {"showlegend": True}, 420)


def area_map(analysis: Analysis) -> Figure:
    fit = analysis.points()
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
        f"{fit.recipe.y}, by {fit.recipe.x}", [f"{y:.8g}" for y in ys], [f"{x:.8g}" for x in xs], errors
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
    aside = (
        f" Rows set aside for a missing or unreadable cell: {listing(map(str, fit.set_aside))}."
        if fit.set_aside
        else ""
    )
    note = f"{fit.folds} folds of {len(fit.wrong):,} points, with every parameter fitted without the fold.{aside}"
    return Figure("Held-out error of each rule", note, Table(["Rule", "Error", "±"], rows, 3))


def estimates_of(fit: "PointsFit") -> Figure:
    unit = "km" if fit.geographic else "in the coordinates’ units"
    note = (
        "By restricted maximum likelihood. The range is in spacings of the points, "
        f"{formats.significant(fit.spacing, 4)} {unit}; so it is {formats.significant(fit.field.range, 4)} {unit}."
    )
    return Figure(
        "Estimated from the points",
        note,
        Table([name.capitalize() for name in fit.parameters], [[f"{value:g}" for value in fit.parameters.values()]]),
    )


KINDS: dict[str, Callable[..., Figure]] = {
    "points_map": points_map,
    "area_map": area_map,
    "point_rules": lambda analysis: rules_of(analysis.points()),
    "point_estimates": lambda analysis: estimates_of(analysis.points()),
}
