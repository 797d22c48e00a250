"""Plotly draws a heatmap as a bitmap with a pixel for each cell, which viewers blur. These marks stay sharp."""

from typing import Any

import numpy as np

from classifier.support.arrays import Floats
from layouts import theme

Json = dict[str, Any]

_MOST_BARS, _BANDS = 2600, 50  # Plotly takes a millisecond or more for each bar.


def redrawn(heatmap: Json) -> tuple[Json, list[Json]]:
    """A trace, and any shapes, to stand in its place."""
    many = len(heatmap["x"]) * len(heatmap["y"]) > _MOST_BARS and not heatmap.get("xgap")
    return (_colour_bar(heatmap), _as_bands(heatmap)) if many else (_as_bars(heatmap), [])


def _colour_bar(heatmap: Json) -> Json:
    scale = {"colorscale": heatmap["colorscale"], "cmin": heatmap["zmin"], "cmax": heatmap["zmax"]}
    marker = scale | {"color": [heatmap["zmin"]], "showscale": heatmap["showscale"], "colorbar": heatmap["colorbar"]}
    return {"type": "scatter", "x": [None], "y": [None], "mode": "markers", "marker": marker, "showlegend": False}


def _as_bands(heatmap: Json) -> list[Json]:
    """One path for each shade, with a rectangle for each run of cells in a row."""
    shares = ((np.array(heatmap["z"], dtype=float) - heatmap["zmin"]) / (heatmap["zmax"] - heatmap["zmin"])).clip(0, 1)
    if len(np.unique(shares[~np.isnan(shares)])) > _BANDS:
        shares = (shares * _BANDS).round() / _BANDS
    xs, ys = (_edges(heatmap[each]) for each in "xy")
    paths: dict[float, list[str]] = {}
    for row, line in enumerate(np.nan_to_num(shares, nan=-1)):
        starts = np.flatnonzero(np.diff(line, prepend=-2)).tolist()
        for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
            if line[start] >= 0:
                rectangle = f"M{xs[start]},{ys[row]}H{xs[end]}V{ys[row + 1]}H{xs[start]}Z"
                paths.setdefault(float(line[start]), []).append(rectangle)
    shades = {share: theme.shade(heatmap["colorscale"], share)["background"] for share in paths}
    return [
        {"type": "path", "path": "".join(paths[share]), "fillcolor": colour, "line": {"color": colour, "width": 0.6}}
        | {"layer": "below", "opacity": 1}
        for share, colour in shades.items()
    ]


def _edges(centres: list[float]) -> list[str]:
    step = centres[1] - centres[0] if centres[1:] else 1
    return [
        np.format_float_positional(each, 9, trim="-")
        for each in centres[0] + step * (np.arange(len(centres) + 1) - 0.5)
    ]


def _text_colours(heatmap: Json, values: Floats) -> list[str]:
    """Plotly's own choice is a grey, which is faint on the middle of a scale."""
    shares = np.interp(values, (heatmap["zmin"], heatmap["zmax"]), (0, 1))
    return [theme.shade(heatmap["colorscale"], share)["color"] for share in shares.tolist()]


def _as_bars(heatmap: Json) -> Json:
    values = np.array(heatmap["z"], dtype=float)
    drawn = ~np.isnan(values)
    x, y = (each[drawn] for each in np.meshgrid(heatmap["x"], heatmap["y"]))
    width, height = (abs(float(steps[1] - steps[0])) if len(steps) > 1 else 1 for steps in (heatmap["x"], heatmap["y"]))
    colours = {
        "color": values[drawn].tolist(),
        "colorscale": heatmap["colorscale"],
        "cmin": heatmap["zmin"],
        "cmax": heatmap["zmax"],
    }
    # An outline in the cell's own colour closes the hairline between neighbours.
    outline = {"color": theme.GRID, "width": 0.5} if heatmap.get("xgap") else colours | {"width": 0.6}
    numbered = "texttemplate" in heatmap
    return {
        "type": "bar",
        "x": x.tolist(),
        "base": (y - height / 2).tolist(),
        "y": [height] * x.size,
        "width": width,
        "marker": colours | {"line": outline, "showscale": heatmap["showscale"], "colorbar": heatmap["colorbar"]},
        "text": np.array(heatmap["text"])[drawn].tolist() if numbered else None,
        "textfont": {"color": _text_colours(heatmap, values[drawn])} if numbered else {},
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "showlegend": False,
        "zorder": -1,  # Bars would otherwise cover contour lines.
    }
