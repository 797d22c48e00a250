"""A figure: its plot, its numbers and what it takes to stand alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from classifier.arrays import Floats
from layouts import formats, theme
from layouts.tables import Table

Json = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    """Titles and notes are plain text. A figure without traces is only a table."""

    title: str
    note: str  # A line on the method and its error.
    table: Table
    traces: Sequence[Json] = ()
    layout: Json = field(default_factory=dict)
    height: int = 340  # In pixels, at a page's width.

    def plot(self) -> Json:
        return {"data": list(self.traces), "layout": {"template": theme.TEMPLATE, "showlegend": False, **self.layout}}


@dataclass(frozen=True)
class Size:
    label: str
    width: int  # In CSS pixels, 96 to the inch.
    font: int
    stretch: float  # Of a figure's height.


SIZES = {
    "page": Size("Page, 17 cm wide", 642, 11, 1),
    "column": Size("Paper column, 8.9 cm wide", 336, 8, 0.75),
    "slide": Size("Slide, 16:9", 1280, 18, 0),
}


def printable(figure: Figure, size: Size, titled: bool = True) -> Json:
    """A plot of fixed size with only vector marks. In a report, a caption takes the title's place."""
    plot = figure.plot()
    layout = plot["layout"] | {"font": {"size": size.font}}
    top = layout.get("margin", {}).get("t", 8) * size.font / 12
    if titled:
        room = (size.width - 16) / size.font
        title, note = formats.wrapped(figure.title, int(room / 0.72)), formats.wrapped(figure.note, int(room / 0.52))
        heading = size.font * (1.65 * (title.count("<br>") + 1) + 1.2 * (note.count("<br>") + 1) + 1.6)
        # Plotly anchors a title of several lines by its first line, and counts it in no margin.
        layout["title"] = {
            "text": title,
            "font": {"size": 1.25 * size.font, "weight": 600},
            "subtitle": {"text": note, "font": {"size": 0.92 * size.font, "color": theme.MUTED}},
            "x": 8 / size.width,
            "xref": "container",
            "yref": "container",
        }
    else:
        heading = 0
    # Rows of labels need their room even on a slide.
    height = round(figure.height * size.stretch + heading) if size.stretch else max(720, round(figure.height + heading))
    if titled:
        layout["title"] |= {"y": 1 - 1.8 * size.font / height, "yanchor": "bottom" if "<br>" not in title else "top"}
    layout |= {"width": size.width, "height": height, "margin": layout.get("margin", {}) | {"t": top + heading}}
    return {
        "data": [_as_bars(trace) if trace["type"] == "heatmap" else trace for trace in plot["data"]],
        "layout": layout,
    }


def _as_bars(heatmap: Json) -> Json:
    """Plotly draws a heatmap as a bitmap with a pixel for each cell, which viewers blur. Bars stay sharp."""
    values = np.array(heatmap["z"], dtype=float)
    drawn = ~np.isnan(values)
    x, y = (each[drawn] for each in np.meshgrid(heatmap["x"], heatmap["y"]))
    width, height = (float(steps[1] - steps[0]) if len(steps) > 1 else 1 for steps in (heatmap["x"], heatmap["y"]))
    colours = {
        "color": values[drawn].tolist(),
        "colorscale": heatmap["colorscale"],
        "cmin": heatmap["zmin"],
        "cmax": heatmap["zmax"],
    }
    # An outline in the cell's own colour closes the hairline between neighbours.
    outline = {"color": theme.GRID, "width": 0.5} if heatmap.get("xgap") else colours | {"width": 0.6}
    return {
        "type": "bar",
        "x": x.tolist(),
        "base": (y - height / 2).tolist(),
        "y": [height] * x.size,
        "width": width,
        "marker": colours | {"line": outline, "showscale": heatmap["showscale"], "colorbar": heatmap["colorbar"]},
        "text": np.array(heatmap["text"])[drawn].tolist() if "texttemplate" in heatmap else None,
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "showlegend": False,
        **{axis: heatmap[axis] for axis in ("xaxis", "yaxis") if axis in heatmap},
    }


def heatmap(
    z: Floats, x: Sequence[float], y: Sequence[float], scale: theme.Scale, limits: tuple[float, float], title: str
) -> Json:
    """Evenly spaced cells, with rows along y."""
    return {
        "type": "heatmap",
        "x": list(x),
        "y": list(y),
        "z": np.where(np.isnan(z), np.array(None), z).tolist(),
        "colorscale": scale,
        "zmin": limits[0],
        "zmax": limits[1],
        "showscale": True,
        "colorbar": {
            "title": {"text": formats.plain(title), "side": "right"},
            "thickness": 10,
            "outlinewidth": 0.5,
            "outlinecolor": theme.RULE,
            "ypad": 0,
        },
    }


def axis(title: str, **settings: Any) -> Json:
    return {"title": {"text": formats.plain(title)}, **settings}


def labelled_axis(title: str, labels: Sequence[str], downward: bool = False, width: int = 26, **settings: Any) -> Json:
    """Names at positions 0, 1, …, so that a name such as "10" is not taken for a number."""
    ends = [-0.5, len(labels) - 0.5]
    lines = 1 if len(labels) > 12 else 3
    return axis(
        title,
        tickvals=list(range(len(labels))),
        ticktext=[
            formats.plain(formats.shortened(label, width)) if lines == 1 else formats.wrapped(label, width, lines)
            for label in labels
        ],
        range=ends[::-1] if downward else ends,
        showgrid=False,
        fixedrange=True,
        **settings,
    )


def scatter(x: Any, y: Any, name: str = "", mode: str = "lines", **settings: Any) -> Json:
    # Lists, since Plotly would turn arrays into base64, which scripts on the page cannot read.
    points = {"x": np.asarray(x).tolist(), "y": np.asarray(y).tolist()}
    return {
        "type": "scatter",
        **points,
        "name": formats.plain(name),
        "mode": mode,
        "showlegend": bool(name),
        **settings,
    }


def bars(values: Any, name: str = "", colour: Any = theme.ACCENT, **settings: Any) -> Json:
    """Horizontal, at positions 0, 1, …"""
    lengths = np.asarray(values).tolist()
    marks = {
        "marker": {"color": colour} | settings.pop("marker", {}),
        "name": formats.plain(name),
        "showlegend": bool(name),
    }
    return {"type": "bar", "orientation": "h", "x": lengths, "y": list(range(len(lengths))), **marks, **settings}


def rule(at: float, vertical: bool = False, **settings: Any) -> Json:
    """A dotted line right across a plot."""
    along, across = ("y", "x") if vertical else ("x", "y")
    ends = {f"{along}ref": f"{along} domain", f"{along}0": 0, f"{along}1": 1, f"{across}0": at, f"{across}1": at}
    return {"type": "line", **ends, "line": {"color": theme.MUTED, "width": 1, "dash": "dot"}, **settings}


def label(text: str, x: float, y: float, **settings: Any) -> Json:
    """An annotation. Its text is already made plain."""
    return {"text": text, "x": x, "y": y, "showarrow": False, **settings}
