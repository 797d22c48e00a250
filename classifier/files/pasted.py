"""A block of cells pasted from a spreadsheet, placed onto a labelled grid."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

from classifier.support import limits, typed
from classifier.support.errors import StudyError, counted, unknown

Block = list[list[str]]


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    value: float
    percent: bool


def block(text: str) -> Block:
    """The pasted cells as a rectangle, without empty rows and columns or a title above them."""
    return _without_empty(_in_place(text))


def _in_place(text: str) -> Block:
    """With every blank cell where it was. Between rows of several cells, an empty line holds none."""
    # Parsing would take many seconds to reach the same refusal.
    limits.require_at_most(sum(map(text.count, "\t\n")), limits.HISTOGRAM_VALUES, "or more pasted cells")
    separator = next((mark for mark in "\t;" if mark in text), None)
    if separator is None:
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        one_column = all(typed.bare_number(line) for line in lines[1:] or lines)
        separator = "\t" if one_column else " " if "," not in text else _beside_commas(lines)
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise StudyError(f"The pasted text is not a table ({error}). Copy cells from a spreadsheet.") from None
    if not any(map(any, rows)):
        raise StudyError("There is nothing to paste. Copy some cells first.")
    width = max(map(len, rows))
    limits.require_at_most(len(rows) * width, limits.HISTOGRAM_VALUES, "pasted cells")
    return [row + [""] * (width - len(row)) for row in rows if row or width == 1]


def _without_empty(pasted: Block) -> Block:
    rows = [row for row in pasted if any(row)]
    while (
        sum(map(bool, rows[0])) == 1 and not _is_numeric(rows[0]) and any(sum(map(bool, row)) > 2 for row in rows[1:3])
    ):
        del rows[0]
    used = [column for column in range(len(rows[0])) if any(row[column] for row in rows)]
    return [[row[column] for column in used] for row in rows]


def _for_grid(text: str, height: int, width: int) -> Block:
    """Blanks are zeros, in place. Empty rows and columns go only if they lie outside the labels, or cannot fit."""
    pasted = _in_place(text)
    compact = _without_empty(pasted)
    if all(map(_is_numeric, pasted)):
        tall, wide = len(pasted) > height, len(pasted[0]) > width
        if (tall and len(compact) < height) or (wide and len(compact[0]) < width):
            return pasted  # Which of its blanks are zeros cannot be told, so it is refused for its size.
        rows = [row for row in pasted if any(row) or not tall]
        used = [column for column in range(len(rows[0])) if any(row[column] for row in rows) or not wide]
        return [[row[column] for column in used] for row in rows]
    # A header names each of its columns, and labels each of their rows. Only an unnamed direction keeps its blanks.
    top, left = (
        not _is_numeric(compact[0][1:] or compact[0]),
        not _is_numeric([row[0] for row in compact[1:] or compact]),
    )
    if top == left or len(pasted) > height + top or len(pasted[0]) > width + left:
        return compact
    return pasted if any(pasted[0]) and any(row[0] for row in pasted) else compact


def _beside_commas(lines: list[str]) -> str:
    """Whether the commas are decimal marks in cells that spaces separate."""
    words = lines[-1].split()
    return (
        " "
        if len(words) > 1
        and all(typed.bare_number(word) and word[-1] != "," for word in words[1:])
        and words[0][-1] != ","
        else ","
    )


def _is_numeric(cells: Sequence[str]) -> bool:
    return all(typed.bare_number(cell) for cell in cells if cell)


def cells(text: str, rows: Sequence[str], columns: Sequence[str], anchor: tuple[int, int]) -> list[Cell]:
    """Where each pasted number goes: by its headers if they name the grid's, and else from the anchor."""
    pasted = _for_grid(text, len(rows), len(columns))
    top, left = pasted[0][1:], [row[0] for row in pasted[1:]]
    if not _named(top, columns) and not _named(left, rows) and _named(top, rows) and not _is_numeric(pasted[0]):
        pasted = [list(column) for column in zip(*pasted, strict=True)]
    has_header, has_labels = _margins(pasted, rows, columns)
    body = [row[has_labels:] for row in pasted[has_header:]]
    if not body or not body[0]:
        raise StudyError("The pasted cells hold no numbers. Copy the numbers as well as their headers.")
    labels = [row[0] for row in pasted[has_header:]] if has_labels else []
    at_rows = _positions(labels, len(body), rows, anchor[0], "row")
    at_columns = _positions(pasted[0][has_labels:] if has_header else [], len(body[0]), columns, anchor[1], "column")
    texts = [cell or "0" for row in body for cell in row]
    places = [(row, column) for row in at_rows for column in at_columns]
    return [
        Cell(*place, value, "%" in cell) for place, value, cell in zip(places, typed.numbers(texts), texts, strict=True)
    ]


def _margins(pasted: Block, rows: Sequence[str], columns: Sequence[str]) -> tuple[bool, bool]:
    """Whether the first row is a header, and the first column labels. Names may look like numbers."""
    first_column = [row[0] for row in pasted]
    has_header = not _is_numeric(pasted[0][1:] or pasted[0])
    has_labels = not _is_numeric(first_column[1:] or first_column)
    if len(pasted) == len(rows) + 1 and _named(pasted[0][-len(columns) :], columns):
        has_header = True
    if len(pasted[0]) == len(columns) + 1 and _named(first_column[-len(rows) :], rows):
        has_labels = True
    if has_labels and not has_header and len(pasted) > 1 and not _named(first_column[:1], rows):
        has_header = _named(pasted[0][1:], columns)
    return has_header, has_labels


def _find(label: str, names: Sequence[str]) -> int | None:
    # Copying out puts an apostrophe before a name that a spreadsheet would run as a formula.
    for spelling in (label, label.removeprefix("'")):
        if spelling in names:
            return names.index(spelling)
    folded = [name.strip().casefold() for name in names]
    return folded.index(label.casefold()) if folded.count(label.casefold()) == 1 else None


def _named(labels: Sequence[str], names: Sequence[str]) -> bool:
    return bool(labels) and all(_find(label, names) is not None for label in labels)


def _positions(labels: Sequence[str], count: int, names: Sequence[str], anchor: int, what: str) -> list[int]:
    found = [_find(label, names) for label in labels]
    positions = [position for position in found if position is not None]
    if positions and None in found:
        raise unknown(what, labels[found.index(None)], names)
    if len(set(positions)) < len(positions):
        raise StudyError(f"The pasted cells name one {what} twice. Remove the repeat.")
    start = 0 if count == len(names) else anchor
    if not positions and start + count > len(names):
        raise StudyError(
            f"The pasted cells have {counted(count, what)}, and there is room for {len(names) - start}. "
            f"Paste fewer, or start at an earlier {what}."
        )
    return positions or list(range(start, start + count))
