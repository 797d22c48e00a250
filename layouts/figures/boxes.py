"""Boxes of text and the arrows between them, laid out afresh for each width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from layouts import formats, lettering, theme
from layouts.figures.base import FULL_WIDTH, Figure, Json, label, scatter
from layouts.tables import Table

SIZE, _LINE, _PADDING = 11.5, 15, 7  # In pixels.
_TESTING, _STOPPING = ("#e8f1fa", theme.ACCENT), ("#eef7f0", "#136c3a")


@dataclass(frozen=True)
class Box:
    """Its sides are shares of the width, and its top is in pixels."""

    left: float
    right: float
    lines: list[str]  # As Plotly is to show them.
    colours: tuple[str, str]
    top: float = 0

    @classmethod
    def of(cls, sides: tuple[float, float], width: int, heading: str, texts: Sequence[str], stops: bool) -> Box:
        room = ((sides[1] - sides[0]) * (width - 24) - 2 * _PADDING) / SIZE
        lines = [f"<b>{formats.plain(line)}</b>" for line in lettering.lines(heading, room / 1.06)]
        lines += [formats.plain(line) for text in texts for line in lettering.lines(text, room)]
        return cls(*sides, lines, _STOPPING if stops else _TESTING)

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + 2 * _PADDING

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


Drawing = tuple[list[Box], list[Json], list[Json]]  # With the lines that join them, and their arrowheads.


def arrow(x: Sequence[float], y: Sequence[float], share: float, symbol: str) -> Json:
    line = {"color": theme.MUTED, "width": 1 + 3 * share}
    marker = {
        "symbol": symbol,
        "color": theme.MUTED,
        "size": [0] * (len(x) - 1) + [9],
        "opacity": 1,
        "line": {"width": 0},
    }
    return scatter(x, y, mode="lines+markers", line=line, marker=marker, hoverinfo="skip")


def chart(title: str, note: str, table: Table, draw: Callable[[int], Drawing], width: int = FULL_WIDTH) -> Figure:
    boxes, arrows, labels = draw(width)
    height = max(box.top + box.height for box in boxes)
    shapes = [
        {"type": "rect", "x0": box.left, "x1": box.right, "y0": box.top, "y1": box.top + box.height}
        | {"fillcolor": box.colours[0], "line": {"color": box.colours[1], "width": 1}}
        for box in boxes
    ]
    place: Json = {"xanchor": "left", "align": "left", "xshift": _PADDING - 2, "font": {"size": SIZE}}
    texts = [label("<br>".join(box.lines), box.left, box.middle, **place) for box in boxes]
    hidden = {"visible": False, "fixedrange": True}
    least = max(height + 4, 150)
    layout = {
        "xaxis": hidden | {"range": [-0.003, 1.003]},
        "yaxis": hidden | {"range": [least - 2, -2]},
        "shapes": shapes,
        "annotations": [*texts, *labels],
    }
    traces = arrows or [scatter([0], [0], hoverinfo="skip")]
    redrawn = partial(chart, title, note, table, draw)
    return Figure(title, note, table, traces, layout, round(least) + 16, width, redrawn)
