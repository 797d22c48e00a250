"""Finding a table's header among a file's first rows: past titles and settings, and over one row or two."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from classifier import limits, typed
from classifier.data.cells import is_missing, label_key, quantity

Row = Sequence[str]

_MOST_ABOVE = 200  # Rows that may come before the header.


@dataclass(frozen=True)
class Header:
    """Places count among the rows that are not empty."""

    start: int  # Of the table, with its header.
    depth: int  # Rows of header: 0, 1 or 2.
    names: Sequence[str]  # Blank for a column that has none.


class _Profile:
    """What the table's own rows hold in each column, judged by the later ones, which no title reaches."""

    def __init__(self, rows: Sequence[Row]) -> None:
        later = rows[len(rows) // 2 :]
        self.usual = int(np.quantile([*map(_filled, later)], 0.75, method="higher"))
        self._numeric = [_mostly_numbers(column) for column in zip(*later, strict=True)]
        self._recurring = [
            {} if numeric else Counter(label_key(cell) for cell in column if cell)
            for numeric, column in zip(self._numeric, zip(*rows, strict=True), strict=True)
        ]
        self._labelled = [0 < 2 * len(counts) <= sum(counts.values()) for counts in self._recurring]

    def strangers(self, row: Row) -> list[bool]:
        """For each cell that can be judged, whether it is unlike its column: a word over numbers, or a rare label."""
        return [
            not _is_quantity(cell) if numeric else counts[label_key(cell)] < 3
            for cell, numeric, labelled, counts in zip(row, self._numeric, self._labelled, self._recurring, strict=True)
            if (numeric or labelled) and not is_missing(cell)
        ]

    def is_data(self, row: Row) -> bool:
        return _filled(row) >= self.usual and not any(self.strangers(row))

    def is_names(self, row: Row) -> bool:
        strangers = self.strangers(row)
        return bool(strangers) and all(strangers)

    def is_nearly_full(self, row: Row) -> bool:
        return _filled(row) > self.usual / 2 and _filled(row) >= min(self.usual, 2)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_quantity(cell: str) -> bool:
    found = quantity(cell)
    return found is not None and found.plainly


def _mostly_numbers(column: Row) -> bool:
    cells = [cell for cell in column[:: 1 + len(column) // 100] if not is_missing(cell)]
    return bool(cells) and sum(map(_is_quantity, cells)) >= 0.6 * len(cells)


def find(rows: Sequence[Row], lines: Sequence[int], present: bool | None, chosen: int | None) -> Header:
    """`lines` are the rows' numbers in the file. The user may say whether there is a header, and at which place."""
    profile = _Profile(rows)
    start = _first_row(rows, lines, profile) if chosen is None else chosen
    if present is False or (present is None and chosen is None and not _unlike_the_rest(rows[start:])):
        return Header(start, 0, [""] * len(rows[0]))
    for upper in (start - 1, start) if chosen is None else (start,):
        adjacent = 0 <= upper < len(rows) - 2 and lines[upper] + 1 == lines[upper + 1]
        if adjacent and all(map(profile.is_names, rows[upper : upper + 2])) and _groups(*rows[upper : upper + 2]):
            return Header(upper, 2, _joined(rows[upper], rows[upper + 1]))
    return Header(start, 1, rows[start])


def _first_row(rows: Sequence[Row], lines: Sequence[int], profile: _Profile) -> int:
    """The fullest row of names above the data. Failing that, the first row that is nearly as full as the data's."""
    data = next((n for n, row in enumerate(rows[:_MOST_ABOVE]) if profile.is_data(row)), 0)
    named = [n for n, row in enumerate(rows[:data]) if profile.is_nearly_full(row) and profile.is_names(row)]
    if named := [n for n in named if not _is_units(rows[n])] or named:
        return max(named, key=lambda n: (len({*rows[n]} - {""}), n))
    # Names may be numbers, such as wavelengths. Then only an empty line parts them from shorter rows above.
    full = next(n for n, row in enumerate(rows) if _filled(row) >= profile.usual)
    if 0 < full <= data and lines[full] > lines[full - 1] + 1:
        return full
    return next(n for n, row in enumerate(rows) if profile.is_nearly_full(row))


def _is_units(row: Row) -> bool:
    return any(cell[:1] + cell[-1:] in ("()", "[]") or cell in ("-", "–") for cell in row)


def _unlike_the_rest(rows: Sequence[Row]) -> bool:
    """Whether the first row is a header: words over numbers, or labels that never come again."""
    recurs, numbers = [], False
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    for first, *rest in columns:
        if _mostly_numbers(rest):
            if not is_missing(first) and quantity(first) is None and not first[0].isdigit():
                return True
            numbers = True
            continue
        rest = [cell for cell in rest if not is_missing(cell)]
        if first and len(keys := {label_key(cell) for cell in rest}) <= len(rest) / 2:
            recurs.append(label_key(first) in keys)
    if recurs:
        return sum(recurs) <= len(recurs) / 2 and not (numbers and any(recurs))
    return not numbers and not any(typed.bare_number(first) for first, *_ in columns)


def _groups(upper: Row, lower: Row) -> bool:
    """Whether a row names groups of the columns that the next one names, as "Left" does "width" and "mass"."""
    pairs = [(above, below) for above, below in zip(upper, lower, strict=True) if above or below]
    if _filled(lower) < 2 or not any(above for above, _ in pairs[1:]):
        return False  # A title.
    if any(left[0] == right[0] != "" and left[1] != right[1] for left, right in pairwise(pairs)):
        return True
    # Saved as text, a merged cell leaves blanks. The lower row is then no header by itself.
    spills = any(all(left) and not right[0] for left, right in pairwise(pairs))
    return spills and len({below for _, below in pairs} - {""}) < len(pairs)


def _joined(upper: Row, lower: Row) -> list[str]:
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        names.append(above if below in ("", above) else f"{group} {below}".strip())
    return names


def distinct_names(heads: Row) -> list[str]:
    names: list[str] = []
    seen: Counter[str] = Counter()
    for number, head in enumerate(heads, 1):
        one_line = " ".join("".join(letter if letter >= " " else " " for letter in head).split())
        stem = name = one_line[: limits.NAME_LENGTH - 10] or f"Column {number}"
        while name in seen:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        names.append(name)
    return names
