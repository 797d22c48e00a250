"""Fitting a figure's names, axis titles and legend to a width. Plotly would let them overprint, or cut them off.

Figures state their text whole. Lengths here are in pixels.
"""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from layouts import formats, lettering, theme

Json = dict[str, Any]

LINE_HEIGHT = 1.3  # Plotly's, in multiples of the font's size.
_TITLE_SIZE = 14  # Plotly's, for an axis or a colour bar.
_MOST_LINES = 4  # Of a name.
_MOST_TALL_ROWS = 14  # So many rows can grow to give their names several lines.
_TURNED_ROOM = 130  # For a name that is turned on its side.
_LEAST_PLOT_HEIGHT = 160

# What Plotly takes for the parts that are not measured here.
_NUMBERS_WIDTH, _COLOUR_BAR_WIDTH, _LEGEND_MARK_WIDTH, _MARGINS = 40, 50, 50, 24


@dataclass(frozen=True)
class Names:
    """What an axis holds under the key "names", in place of its ticks' text."""

    names: tuple[str, ...]
    share: float  # Of the figure's width, which the names of rows may take.
    numbered: bool = False
    size: int = theme.FONT_SIZE

    @property
    def longest(self) -> float:
        """In ems."""
        return max(map(lettering.width, self.names))

    def sized_for(self, length: float) -> Names:
        """Crowded or long names get a smaller font."""
        pitch = length / len(self.names)
        return replace(self, size=9 if pitch < 14 else 11 if pitch < 20 or self.longest > 12 else theme.FONT_SIZE)

    def lines_in(self, thickness: float) -> int:
        return max(1, min(_MOST_LINES, int((thickness - 2) / (LINE_HEIGHT * self.size))))

    def ticks(self, room: float, most_lines: int) -> _Ticks:
        ems = room / self.size - (2 if self.numbered else 0)
        texts = [lettering.lines(name, ems) for name in lettering.abbreviated(self.names, ems, most_lines)]
        if self.numbered:
            texts = [(f"{number}. {first}", *rest) for number, (first, *rest) in enumerate(texts, 1)]
        return _Ticks(texts, self.size)


@dataclass(frozen=True)
class _Ticks:
    texts: Sequence[Sequence[str]]  # The lines of each.
    size: int
    may_turn: bool = False
    every: int = 1

    @property
    def length(self) -> float:
        return self.size * max((lettering.width(line) for lines in self.texts for line in lines), default=0)

    @property
    def thickness(self) -> float:
        return LINE_HEIGHT * self.size * max(map(len, self.texts), default=1)

    def on(self, axis: Json) -> Json:
        return {key: value for key, value in axis.items() if key != "names"} | {
            "tickvals": axis["tickvals"][:: self.every],
            "ticktext": [broken(lines) for lines in self.texts[:: self.every]],
            "tickfont": {"size": self.size},
            "ticklabelstandoff": 3,
            "tickangle": "auto" if self.may_turn else 0,
        }


@dataclass(frozen=True)
class Fitted:
    traces: list[Json]
    layout: Json
    height: int


def broken(lines: Iterable[str]) -> str:
    return "<br>".join(map(formats.plain, lines))


def wrapped(text: str, room: float, size: float = theme.FONT_SIZE) -> str:
    """All of a text, for Plotly, in lines that fit the room."""
    return broken(lettering.lines(text, room / size))


def depth(text: str, size: float = theme.FONT_SIZE) -> float:
    """What a text for Plotly takes across its lines."""
    return LINE_HEIGHT * size * (text.count("<br>") + 1) if text else 0


def fitted(traces: Sequence[Json], layout: Json, width: int, least_height: int) -> Fitted:
    """The figure grows taller where its text needs that."""
    upright_room = max(_LEAST_PLOT_HEIGHT, least_height - 100)
    traces = [_with_text_wrapped(trace, width, upright_room) for trace in traces]
    layout = layout | {key: _titled(layout[key], upright_room) for key in layout if key.startswith("yaxis")}
    rows, columns = (layout.get(key, {}).get("names") for key in ("yaxis", "xaxis"))
    rows = rows and rows.sized_for(upright_room)

    row_room = rows.share * max(width, 500) if rows else 0
    plot_width = width - _beside(traces, layout, min(row_room, rows.size * rows.longest) if rows else _NUMBERS_WIDTH)
    for key in (key for key in layout if key.startswith("xaxis")):
        start, end = layout[key].get("domain", (0, 1))
        layout[key] = _titled(layout[key], (end - start) * plot_width)

    axis_depth = LINE_HEIGHT * theme.FONT_SIZE
    if columns:
        columns = columns.sized_for(plot_width)
        ticks = _column_ticks(columns, plot_width)
        if rows and rows.names == columns.names and ticks.may_turn and ticks.length > _TURNED_ROOM / 2:
            # The rows are the key to a square matrix, which saves turning long names on their side.
            rows, ticks = replace(rows, numbered=True), _column_numbers(columns, plot_width)
        layout["xaxis"], axis_depth = ticks.on(layout["xaxis"]), ticks.length if ticks.may_turn else ticks.thickness
    axis_depth += _title_depth(layout.get("xaxis", {}))
    frame = layout.get("margin", {}).get("t", 0) + axis_depth + _MARGINS
    frame += _legend_height(traces, plot_width) if layout.get("showlegend") else 0
    if layout.get("xaxis", {}).get("side") == "top":
        # Stated, so that an export can put its heading above it.
        layout["margin"] = layout.get("margin", {}) | {"t": math.ceil(axis_depth) + 8}

    rows_height = _rows_height(rows, row_room) if rows else 0
    height = max(least_height, math.ceil(frame + max(rows_height, _LEAST_PLOT_HEIGHT)))
    if rows:
        layout["yaxis"] = rows.ticks(row_room, rows.lines_in((height - frame) / len(rows.names))).on(layout["yaxis"])
    return Fitted(traces, layout, height)


def _beside(traces: Sequence[Json], layout: Json, ticks_length: float) -> float:
    """The width to the left and right of the plot."""
    colour_bars = sum(_COLOUR_BAR_WIDTH + _title_depth(trace["colorbar"]) for trace in traces if "colorbar" in trace)
    return ticks_length + _title_depth(layout.get("yaxis", {})) + colour_bars + _MARGINS


def _rows_height(rows: Names, room: float) -> float:
    ticks = rows.ticks(room, 3 if len(rows.names) <= _MOST_TALL_ROWS else 1)
    return len(rows.names) * (ticks.thickness + 2.5)


def _column_ticks(columns: Names, plot_width: float) -> _Ticks:
    """Level, if each name fits its column whole. Otherwise Plotly turns them, unless the screen is wide enough."""
    pitch = plot_width / len(columns.names)
    room = (pitch - 6) / columns.size
    level = [lettering.lines(name, room) for name in columns.names]
    if max(map(lettering.widest_word, columns.names)) <= room and max(map(len, level)) <= _MOST_LINES:
        return _Ticks(level, columns.size)
    every = math.ceil(LINE_HEIGHT * columns.size / pitch)
    return replace(columns.ticks(_TURNED_ROOM, columns.lines_in(pitch)), may_turn=True, every=every)


def _column_numbers(columns: Names, plot_width: float) -> _Ticks:
    count = len(columns.names)
    ticks = _Ticks([[str(number + 1)] for number in range(count)], columns.size)
    return replace(ticks, every=math.ceil(ticks.length * count / plot_width))


def _title_of(holder: Json) -> tuple[str, float]:
    """The text and the font's size, of an axis or a colour bar."""
    title = holder.get("title", {})
    return title.get("text", ""), title.get("font", {}).get("size", _TITLE_SIZE)


def _titled(holder: Json, room: float) -> Json:
    text, size = _title_of(holder)
    return holder | {"title": holder["title"] | {"text": _rewrapped(text, room, size)}} if text else holder


def _title_depth(holder: Json) -> float:
    text, size = _title_of(holder)
    return depth(text, size) + 8 if text else 0


def _rewrapped(text: str, room: float, size: float = theme.FONT_SIZE) -> str:
    return "<br>".join(wrapped(html.unescape(line), room, size) for line in text.split("<br>"))


def _with_text_wrapped(trace: Json, width: int, upright_room: float) -> Json:
    if "colorbar" in trace:
        trace = trace | {"colorbar": _titled(trace["colorbar"], upright_room)}
    if trace.get("name"):
        trace = trace | {"name": _rewrapped(trace["name"], width - _LEGEND_MARK_WIDTH - _MARGINS)}
    return trace


def _legend_height(traces: Sequence[Json], plot_width: float) -> float:
    """Entries that do not fit on one line go in columns as wide as the widest."""
    names = [trace["name"] for trace in traces if trace.get("showlegend") and trace.get("name")]
    if not names:
        return 0
    widths = [
        _LEGEND_MARK_WIDTH + theme.FONT_SIZE * max(lettering.width(html.unescape(line)) for line in name.split("<br>"))
        for name in names
    ]
    across = len(names) if sum(widths) <= plot_width else max(1, int(plot_width // max(widths)))
    return 10 + sum(4 + max(map(depth, names[first : first + across])) for first in range(0, len(names), across))
