"""A survey's maps: the class, each class's chance, the chance of error, and the points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.support.errors import counted, unknown
from classifier.workspace.analysis import Analysis
from layouts import formats, lettering, surveys, theme
from layouts.figures.base import FULL_WIDTH, HALF_WIDTH, Figure, Json, heatmap, scatter
from layouts.figures.setups import plane
from layouts.tables import Table

if TYPE_CHECKING:
    from classifier.spatial.survey.maps import SurveyMap
    from classifier.spatial.survey.rows import PointRows

_MOST_DRAWN, _MOST_NUMBERED = 1500, 40
_WIDE = 1.5  # A map's width over its height, from which it takes a whole row.
# In pixels: a map's least and greatest height; what its axes, colour bar and legend take; and a laptop's whole row.
_HEIGHTS, _BESIDE, _BELOW, _ROW = (120, 330), 160, 100, 880
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "hexagram")
_CROSS = {"symbol": "x-thin", "size": 9, "line": {"color": "#b3261e", "width": 1.6}}


def _layout(points: PointRows, *extents: Floats) -> Json:
    """All of a survey's maps have one frame, so that they can be read against each other."""
    surface, every = points.surface, np.concatenate([points.surface.unbroken(each) for each in extents])
    names = [name + " (degrees)" * surface.geographic for name in (points.recipe.x, points.recipe.y)]
    layout = plane(names[0], names[1], tickformat=",~f", nticks=4)
    margin = 0.035 * (np.ptp(every, axis=0) * [1, surface.aspect]).max() / np.array([1, surface.aspect])
    for name, *ends in zip(("xaxis", "yaxis"), every.min(axis=0) - margin, every.max(axis=0) + margin, strict=True):
        layout[name]["range"] = [*map(float, ends)]
    layout["yaxis"] |= {"scaleratio": surface.aspect, "constraintoward": "top"}
    return layout | {
        "barmode": "overlay",
        "showlegend": True,
        "legend": {"itemsizing": "constant"},
        "uirevision": str(layout),
    }


def _sized(title: str, note: str, table: Table, traces: list[Json], layout: Json, legend: int = 0) -> Figure:
    """Plotly keeps a map's shape by shrinking it, but shrinks neither the figure nor its colour bar."""
    shape = float(np.ptp(layout["xaxis"]["range"]) / np.ptp(layout["yaxis"]["range"]) / layout["yaxis"]["scaleratio"])

    def height(width: int) -> int:
        return int(np.clip((width - _BESIDE) / shape, *_HEIGHTS))

    def at(width: int) -> Figure:
        bar = {"lenmode": "pixels", "len": height(width), "y": 1, "yanchor": "top"}
        barred = [each | {"colorbar": each["colorbar"] | bar} if "colorbar" in each else each for each in traces]
        return Figure(title, note, table, barred, layout, height(width) + _BELOW + legend)

    # The window's width is not known, so the bar suits the narrowest, and the height a usual one.
    least = FULL_WIDTH if shape > _WIDE else HALF_WIDTH
    shown = replace(at(least), least_height=at(_ROW).least_height).fitted_to(least)
    return Figure(title, note, table, shown.traces, shown.layout, shown.height, least, at)


def _cells(drawn: SurveyMap, values: Floats, scale: theme.Scale, ends: tuple[float, float], title: str) -> Json:
    xs, ys, cells = drawn.picture
    shown = np.where(cells < 0, np.nan, values[cells].round(3))
    hover = {"hovertemplate": "%{x:,.7~g}, %{y:,.7~g}<br>%{z:.3f}<extra></extra>", "hoverongaps": False}
    return heatmap(shown, xs.tolist(), ys.tolist(), scale, ends, title) | hover


def _outline(drawn: SurveyMap) -> list[Json]:
    """A given one, so that ground which a grid leaves out can be seen."""
    import shapely

    if (outline := drawn.area.given_outline) is None:
        return []
    simple = shapely.simplify(outline, outline.area**0.5 / 500)
    rings = shapely.get_rings(shapely.get_parts(shapely.get_parts(simple)))
    x, y = np.concatenate([[*shapely.get_coordinates(ring), [np.nan, np.nan]] for ring in rings]).T
    return [scatter(x, y, "Outline", line={"color": theme.MUTED, "width": 1}, hoverinfo="skip", showlegend=False)]


def _as_table(drawn: SurveyMap, values: Floats) -> Table:
    xs, ys, cells = drawn.picture
    rows, columns = ([formats.general(value, 9) for value in steps] for steps in (ys, xs))
    corner = f"{drawn.points.recipe.y}, by {drawn.points.recipe.x}"
    return Table.of_grid(corner, rows, columns, np.where(cells < 0, np.nan, values[cells]))


def _drawn_rows(points: PointRows) -> Integers:
    """An even share of each class, with at least one of each."""
    step = math.ceil(len(points.truth) / _MOST_DRAWN)
    return np.concatenate([np.flatnonzero(points.truth == each)[::step] for each in range(len(points.classes))])


def _thinning(points: PointRows) -> str:
    step = math.ceil(len(points.truth) / _MOST_DRAWN)
    return f" One sample in {step} is drawn." * (step > 1)


def _marks(points: PointRows, rows: Integers, name: str, marker: Json) -> Json:
    x, y = points.surface.unbroken(points.coordinates[rows]).T
    hover = {"customdata": points.lines[rows].tolist(), "hovertemplate": "Row %{customdata}<extra></extra>"}
    return scatter(x, y, name, "markers", marker=marker, **hover)


def _keyed(classes: tuple[str, ...]) -> Sequence[str]:
    """Short enough for a legend of two or three columns."""
    return classes if len(classes) <= 4 else lettering.abbreviated(classes, 14 if len(classes) <= 12 else 8, 1)


def _legend(points: PointRows) -> int:
    """The height that many classes add, so that the map keeps its size."""
    count = len(points.classes)
    return 20 * (0 if count <= 4 else math.ceil(count / (2 if count <= 12 else 3)) - 2)


def _by_class(points: PointRows) -> list[Json]:
    rows = _drawn_rows(points)
    size = {"size": 7 if len(rows) < 400 else 4, "line": {"color": theme.INK, "width": 0.8 if len(rows) < 400 else 0.4}}
    return [
        _marks(
            points,
            rows[points.truth[rows] == n],
            name,
            size | {"color": theme.area_colour(n), "symbol": _SYMBOLS[n % len(_SYMBOLS)]},
        )
        for n, name in enumerate(_keyed(points.classes))
    ]


def _dots(points: PointRows, rows: Integers, name: str) -> Json:
    outline = {"color": "#fff", "width": 0.6 if len(rows) < 400 else 0}
    return _marks(
        points,
        rows,
        name,
        {"size": 4.5 if len(rows) < 200 else 3.5 if len(rows) < 400 else 2, "color": theme.INK, "line": outline},
    )


def class_map(analysis: Analysis) -> Figure:
    drawn = analysis.survey.map()
    points, count = drawn.points, len(drawn.points.classes)
    bands = [((n + end) / count, theme.area_colour(n)) for n in range(count) for end in (0, 1)]
    cells = _cells(drawn, drawn.decided.astype(float), bands, (-0.5, count - 0.5), "")
    names = np.array([*map(formats.plain, points.classes), ""], object)
    cells |= {
        "showscale": False,
        "text": names[np.where(drawn.picture[2] < 0, count, drawn.decided[drawn.picture[2]])].tolist(),
        "hovertemplate": "%{x:,.7~g}, %{y:,.7~g}<br>%{text}<extra></extra>",
    }
    note = f"The likeliest class in each cell, and the samples. {surveys.basis(analysis)}{_thinning(points)}"
    layout = _layout(points, points.coordinates, drawn.area.coordinates)
    table, traces = class_shares(analysis).table, [cells, *_outline(drawn), *_by_class(points)]
    return _sized(f"Map of {points.recipe.label}", note, table, traces, layout, _legend(points))


def class_shares(analysis: Analysis) -> Figure:
    drawn = analysis.survey.map()
    classes = drawn.points.classes
    mapped, wrong = (
        np.bincount(drawn.decided, each, len(classes)) for each in (drawn.shares, drawn.shares * drawn.errors)
    )
    samples = np.bincount(drawn.points.truth).tolist()
    columns = (
        classes,
        map(formats.amount, samples),
        mapped.tolist(),
        (drawn.shares @ drawn.chances).tolist(),
        (wrong / np.where(mapped, mapped, np.nan)).tolist(),
    )
    rows = [[*line[:2], *map(formats.percent, line[2:])] for line in zip(*columns, strict=True)]
    header = ["Class", "Samples", "Share of the map", "Expected share of the ground", "Chance of error where mapped"]
    note = "A map gives each cell its likeliest class, and so shows too little of a class that is seldom the likeliest."
    return Figure("Each class’s share", note, Table(header, rows))


def area_map(analysis: Analysis) -> Figure:
    drawn, sites = analysis.survey.map(), analysis.survey.next_sites()
    points, places = drawn.points, sites.iloc[:, :2].to_numpy()
    cells = _cells(drawn, drawn.errors, theme.ERROR_SCALE, (0, max(float(drawn.errors.max()), 0.5)), "Chance of error")
    x, y = points.surface.unbroken(places).T
    numbered = sites.index <= _MOST_NUMBERED
    ring = {"color": "#fff", "line": {"color": theme.ACCENT, "width": 1.5}}
    numbers = {
        "text": np.where(numbered, sites.index.astype(str), "").tolist(),
        "textfont": {"size": 9, "color": theme.ACCENT, "weight": 600},
        "customdata": sites.index.tolist(),
        "hovertemplate": "Site %{customdata}<br>%{x:,.9~g}, %{y:,.9~g}<extra></extra>",
    }
    marker = ring | {"size": np.where(numbered, 15, 6).tolist(), "opacity": 1}
    ranked = scatter(x, y, "Next sites", "markers+text", marker=marker, **numbers)
    note = f"The chance that each cell’s class is wrong. Its mean is the map’s error, {surveys.map_error(drawn)}."
    traces = [cells, *_outline(drawn), _dots(points, _drawn_rows(points), "Samples"), ranked]
    layout = _layout(points, points.coordinates, drawn.area.coordinates, places)
    layout["legend"] = {}  # A sample's dot is to stay small there too.
    title = "Chance of error, and where to sample next"
    return _sized(title, note + _thinning(points), _as_table(drawn, drawn.errors), traces, layout)


def class_chances(analysis: Analysis, layer: str) -> Figure:
    drawn = analysis.survey.map()
    points, rows = drawn.points, _drawn_rows(drawn.points)
    if layer not in points.classes:
        raise unknown("class", layer, points.classes)
    chances = drawn.chances[:, place := points.classes.index(layer)]
    scale = ((0, "#eef2f6"), *theme.VALUE_SCALE[1:])  # Not white, which is what lies outside the map.
    traces = [
        _cells(drawn, chances, scale, (0, 1), "Chance"),
        _dots(points, rows[points.truth[rows] == place], "Its samples"),
    ]
    note = f"It is expected to cover {surveys.percent(float(drawn.shares @ chances))} of the ground.{_thinning(points)}"
    layout = _layout(points, points.coordinates, drawn.area.coordinates)
    title = f"Chance that {points.recipe.label} is {layer}"
    return _sized(title, note, _as_table(drawn, chances), traces, layout | {"legend": {}})


def points_map(analysis: Analysis) -> Figure:
    fit = analysis.survey.scored()
    points, rows, names = fit.rows, _drawn_rows(fit.rows), np.array(fit.classes, object)
    traces = [*_by_class(points), _marks(points, rows[fit.wrong[rows]], "Wrong when held out", _CROSS)]
    header = ["Row", points.recipe.x, points.recipe.y, "Class", "Decision, held out"]
    columns = (points.lines.tolist(), *points.coordinates.T.tolist(), names[points.truth], names[fit.held_out()[0]])
    note = f"Of {counted(len(points.truth), 'point')}, {fit.wrong.sum():,} wrong.{_thinning(points)}"
    table = Table(header, [*zip(*columns, strict=True)])
    return _sized("The points", note, table, traces, _layout(points, points.coordinates), _legend(points))


KINDS: dict[str, Callable[..., Figure]] = {
    "class_map": class_map,
    "class_shares": class_shares,
    "class_chances": class_chances,
    "area_map": area_map,
    "points_map": points_map,
}
