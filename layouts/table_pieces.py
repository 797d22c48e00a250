"""A table cut into pieces that fit across a page or a terminal. Widths are in letters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from layouts.tables import Table

GAP = 2  # Between columns.
LONGEST_WORD = 24  # Of text. A longer one may be broken.


@dataclass(frozen=True)
class Piece:
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    widths: list[int]


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: Sequence[str]
    numeric: bool
    least: int  # Any narrower, and a word or a number would be broken.
    tolerable: int  # With text on about three lines. The table is cut rather than squeezed further.
    wanted: int  # With nothing wrapped.


def pieces(table: Table, room: int) -> Iterator[Piece]:
    """Text wraps and numbers stay whole. Each piece repeats the columns that name a row."""
    shown = table.shown()
    columns = [
        _measured(heading, [row[place] for row in shown], numeric, room)
        for place, (heading, numeric) in enumerate(zip(table.header, table.numeric, strict=True))
    ]
    naming = columns[: table.naming_columns]
    groups = [[*naming]]
    for column in columns[len(naming) :]:
        taken = sum(each.tolerable + GAP for each in groups[-1])
        if len(groups[-1]) > len(naming) and taken + column.tolerable > room:
            groups.append([*naming])
        groups[-1].append(column)
    for group in groups:
        rows = [list(row) for row in zip(*(column.cells for column in group), strict=True)]
        yield Piece([each.heading for each in group], rows, [each.numeric for each in group], _widths(group, room))


def _measured(heading: str, cells: Sequence[str], numeric: bool, room: int) -> _Column:
    distinct = {*cells}
    longest_word = max((cell_len(word) for text in (heading, *distinct) for word in text.split()), default=1)
    longest_cell = max(map(cell_len, distinct), default=0)
    least = max(min(longest_word, LONGEST_WORD, room // 3), longest_cell if numeric else 0)
    tolerable = max(least, min(longest_cell, 14), min(longest_cell // 3, 30), min(cell_len(heading) // 4, 14))
    return _Column(heading, cells, numeric, least, tolerable, max(least, longest_cell, cell_len(heading)))


def _widths(columns: Sequence[_Column], room: int) -> list[int]:
    """Spare room goes a letter at a time to the column that is most squeezed."""
    widths = [column.least for column in columns]
    for _ in range(room - sum(widths) - GAP * (len(columns) - 1)):
        squeezed = [place for place, column in enumerate(columns) if widths[place] < column.wanted]
        if not squeezed:
            break
        widths[min(squeezed, key=lambda place: widths[place] / columns[place].tolerable)] += 1
    return widths
