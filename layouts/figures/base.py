"""A figure: its plot, its numbers and what it takes to stand alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from classifier.support.arrays import Floats
from layouts import formats, theme
from layouts.figures import vector_cells
from layouts.figures.fitting import Fitted, Names, depth, fitted, wrapped
from layouts.tables import Table

Json = dict[str, Any]

# The least width, in pixels, that assets/pages.css leaves a plot with half of a card, or with all of it.
HALF_WIDTH, FULL_WIDTH = 430, 630


@dataclass(frozen=True)
class Figure:
    """Titles and notes are plain text. A figure without traces is only a table."""

    title: str
    note: str  # A line on the method and its error.
    table: Table
    traces: Sequence[Json] = ()
    layout: Json = field(default_factory=dict)
    least_height: int = 340  # In pixels. Long names can add to it.
    least_width: int = HALF_WIDTH  # On the screen, where the text is fitted without knowing the window's size.
    redrawn: Callable[[int], Figure] | None = None  # For another width, if its own marks hold text.

    def fitted_to(self, width: int) -> Fitted:
        if self.redrawn and width != self.least_width:
            return self.redrawn(width).fitted_to(width)
        layout = {"template": theme.TEMPLATE, "showlegend": False, **self.layout}
        if self.redrawn:
            return Fitted([*self.traces], layout, self.least_height)
        return fitted(self.traces, layout, width, self.least_height)

    @property
    def height(self) -> int:
        return self.fitted_to(self.least_width).height

    def plot(self) -> Json:
        on_screen = self.fitted_to(self.least_width)
        return {"data": on_screen.traces, "layout": on_screen.layout}

    @property
    def config(self) -> Json:
        """A plot that cannot be zoomed needs no toolbar."""
        return theme.PLOT_CONFIG | ({"displayModeBar": False} if self.layout.get("xaxis", {}).get("fixedrange") else {})


@dataclass(frozen=True)
class Size:
    """A figure is laid out at one width and then scaled whole, so that marks and text keep their proportions."""

    label: str
    width: int
    printed: int  # In CSS pixels, 96 to the inch.
    least_height: int = 0


SIZES = {
    "page": Size("Page, 17 cm wide", 700, 642),
    "column": Size("Paper column, 8.9 cm wide", 504, 336),
    "slide": Size("Slide, 16:9", 960, 1280, 540),
}


def printable(figure: Figure, size: Size, titled: bool = True, sharp: bool = True) -> Json:
    """A plot of fixed size and, if `sharp`, with only vector marks. In a report, a caption takes the title's place."""
    plot = figure.fitted_to(size.width)
    title, note = wrapped(figure.title, 0.95 * size.width - 16, 15), wrapped(figure.note, size.width - 16, 11)
    heading = round(depth(title, 15) + depth(note, 11)) + 22 if titled else 0
    height, margin = max(plot.height + heading, size.least_height), plot.layout.get("margin", {})
    layout = plot.layout | {
        "width": size.width,
        "height": height,
        "margin": margin | {"t": margin.get("t", 8) + heading},
    }
    if titled:
        # Plotly places a title by its first line, and keeps no margin for it.
        place = {
            "x": 8 / size.width,
            "xref": "container",
            "y": 1 - 22 / height,
            "yref": "container",
            "yanchor": "top" if "<br>" in title else "bottom",
        }
        subtitle = {"text": note, "font": {"size": 11, "color": theme.MUTED}}
        layout["title"] = {"text": title, "font": {"size": 15, "weight": 600}, "subtitle": subtitle, **place}
    if any(trace["type"] == "heatmap" for trace in plot.traces):
        layout["uniformtext"] = {"mode": "show"}  # As bars, its cells would each find a size for their own number.
    drawn = [
        vector_cells.redrawn(trace) if sharp and trace["type"] == "heatmap" else (trace, []) for trace in plot.traces
    ]
    traces, cells = [trace for trace, _ in drawn], [shape for _, shapes in drawn for shape in shapes]
    layout |= {"shapes": [*cells, *plot.layout.get("shapes", ())]} if cells else {}
    return {"data": traces, "layout": layout | {"meta": {"scale": size.printed / size.width}}}


def heatmap(
    z: Floats, x: Sequence[float], y: Sequence[float], scale: theme.Scale, limits: tuple[float, float], title: str
) -> Json:
    """Evenly spaced cells, with rows along y."""
    return {
        "type": "heatmap",
        "x": list(x),
        "y": list(y),
        "z": brief(z),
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


def brief(values: Floats) -> list[Any]:
    """To six figures, which is more than a plot shows and half the text to send. A gap is None."""
    scale = 10.0 ** (5 - np.floor(np.log10(np.abs(values).clip(1e-300))))
    return _listed((values * scale).round() / scale)


def axis(title: str, **settings: Any) -> Json:
    return {"title": {"text": formats.plain(title)}, **settings}


def labelled_axis(title: str, labels: Sequence[str], downward: bool = False, width: int = 32, **settings: Any) -> Json:
    """Names at positions 0, 1, …, so that a name such as "10" is not taken for a number.

    The names of rows wrap at `width` percent of the figure's width.
    """
    ends = [-0.5, len(labels) - 0.5]
    return axis(
        title,
        tickvals=list(range(len(labels))),
        **({"names": Names(tuple(labels), width / 100)} if labels else {}),
        range=ends[::-1] if downward else ends,
        showgrid=False,
        fixedrange=True,
        **settings,
    )


def _listed(values: Any) -> list[Any]:
    """JSON has no NaN, so a gap is None."""
    array = np.asarray(values)
    return list((np.where(np.isnan(array), np.array(None), array) if array.dtype.kind == "f" else array).tolist())


def scatter(x: Any, y: Any, name: str = "", mode: str = "lines", **settings: Any) -> Json:
    # Lists, since Plotly would turn arrays into base64, which scripts on the page cannot read.
    points = {"x": _listed(x), "y": _listed(y)}
    return {
        "type": "scatter",
        **points,
        "name": formats.plain(name),
        "mode": mode,
        "showlegend": bool(name),
        **settings,
    }


def ringed_point(x: Sequence[float], y: Sequence[float], name: str) -> Json:
    """A mark that shows on any colour of a heatmap."""
    marker = {"size": 10, "color": "#fff", "line": {"color": theme.INK, "width": 2}}
    return scatter(x, y, name, "markers", marker=marker, hoverinfo="skip")


def bars(values: Any, name: str = "", colour: Any = theme.ACCENT, **settings: Any) -> Json:
    """Horizontal, at positions 0, 1, …"""
    lengths = np.asarray(values).tolist()
    marks = {
        "marker": {"color": colour},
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
