"""Colours and the plot template. assets/base.css holds the same colours for the page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from classifier.model.study import Study

INK, MUTED, RULE, GRID, ACCENT = "#17212b", "#55626f", "#c9d1d9", "#e9edf1", "#0b5cad"
FONTS = Path(__file__).parent.parent / "assets" / "fonts"
FACES = {"Inter-Regular.otf": 400, "Inter-SemiBold.otf": 600}
FONT = "Inter, Helvetica, Arial, sans-serif"
FONT_SIZE = 12

# After Okabe and Ito's, and Paul Tol's, palettes for colour-blind readers, darkened to carry white text.
_DESIGN_COLOURS = ("#0067a5", "#b84a00", "#00775a", "#a23f78", "#7a6400", "#5a4fb0", "#4a5560")
_CLASS_COLOURS = ("#882255", "#117733", "#332288", "#75701c", "#1f766b", "#b04a5c", "#2f6f96", "#93398a", "#5c5c5c")
# Paul Tol's light scheme, for areas that carry dark marks.
_AREA_COLOURS = ("#77aadd", "#ee8866", "#44bb99", "#eedd88", "#ffaabb", "#bbcc33", "#99ddff", "#aaaa00", "#bbbbbb")
DASHES = ("solid", "5px,3px", "dot", "dashdot", "longdash")
SYMBOLS = ("diamond", "square", "triangle-up", "x", "triangle-down", "cross")
STAR = {"symbol": "star", "size": 17, "color": "#f2b400", "line": {"color": INK, "width": 1}}  # A search's choice.

Scale = Sequence[tuple[float, str]]

# The stops crowd toward zero, so that small error rates can be told apart.
PROBABILITY_SCALE: Scale = ((0, "#ffffff"), (0.02, "#edf4fa"), (0.15, "#bcd7ec"), (0.5, "#6aa5d1"), (1, "#0d3f73"))
VALUE_SCALE: Scale = ((0, "#f7fbff"), (0.5, "#6aa5d1"), (1, "#0d3f73"))
ERROR_SCALE: Scale = ((0, "#fffbe6"), (0.25, "#fddc8f"), (0.5, "#f29e4c"), (0.75, "#c2502f"), (1, "#5e1635"))
DIFFERENCE_SCALE: Scale = ((0, "#a883c2"), (0.25, "#d6c3e3"), (0.5, "#ffffff"), (0.75, "#b5dcc0"), (1, "#56ab79"))


def class_colour(position: int) -> str:
    return _CLASS_COLOURS[position % len(_CLASS_COLOURS)]


def area_colour(position: int) -> str:
    """Past the ninth, they come round again, darker and then paler."""
    turn, place = divmod(position, len(_AREA_COLOURS))
    toward, share = ((0, 0), (0, 0.35), (255, 0.6), (0, 0.6), (255, 0.3), (0, 0.18))[turn % 6]
    return "#" + bytes(round(each + share * (toward - each)) for each in bytes.fromhex(_AREA_COLOURS[place][1:])).hex()


def design_position(study: Study, name: str | None) -> int:
    return study.design_names.index(name) if name in study.design_names else -1


def design_colour(study: Study, name: str | None) -> str:
    """A suite's or a saved design's colour, the same on every page."""
    return _DESIGN_COLOURS[design_position(study, name) % len(_DESIGN_COLOURS)]


def side_colours(study: Study) -> dict[str, str]:
    """Of the two compared designs, by letter. Two variations of one design would look alike, so B is then grey."""
    first, second = (design_colour(study, base) for base in study.comparison.bases(study.design_names).values())
    return {"a": first, "b": second if second != first else "#66717c"}


def shade(scale: Scale, share: float) -> dict[str, str]:
    """The style of a table cell at a share of a colour scale, with text that reads on it."""
    stops, channels = [stop for stop, _ in scale], zip(*(bytes.fromhex(colour[1:]) for _, colour in scale), strict=True)
    red, green, blue = (round(float(np.interp(share, stops, channel))) for channel in channels)
    luminance = sum(
        w * (value / 255) ** 2.2 for w, value in zip((0.2126, 0.7152, 0.0722), (red, green, blue), strict=True)
    )
    text = "#fff" if luminance < 0.18 else "#000" if luminance < 0.3 else INK
    return {"background": f"rgb({red},{green},{blue})", "color": text}


_AXIS = {
    "automargin": True,
    "gridcolor": GRID,
    "linecolor": RULE,
    "showline": True,
    "zeroline": False,
    "ticks": "outside",
    "ticklen": 3,
    "tickcolor": RULE,
    "title": {"standoff": 8},
    "exponentformat": "e",
    "autotickangles": [0, 90],
}

TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": FONT, "size": FONT_SIZE, "color": INK},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {
            "orientation": "h",
            "x": 0,
            "xref": "container",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "maxheight": 1,  # The whole figure's. A legend that scrolls would be cut off in print.
        },
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#fff", "bordercolor": RULE, "font": {"family": FONT, "color": INK}},
        "modebar": {"bgcolor": "rgba(255,255,255,0.8)", "color": MUTED, "activecolor": ACCENT},
    }
}

# Plotly's own toolbar would offer to upload the chart to its cloud.
PLOT_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "responsive": True,
    "showTips": False,
    "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d"]],
}
