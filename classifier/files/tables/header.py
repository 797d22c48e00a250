"""Finding a table's header among a file's first rows: past titles and settings, and over one row or two."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from classifier.files.tables.cells import is_missing, label_key, quantity
from classifier.support import limits, typed, units

Row = Sequence[str]

_MOST_ABOVE = 200  # Rows that may come before the header.


@dataclass(frozen=True)
class Header:
    """Places count among the rows that are not empty."""

    start: int  # Of the table, with its header.
    depth: int  # Rows of header: 0, 1 or more.
    names: Sequence[str]  # Blank for a column that has none.
    units: Sequence[str] = ()  # Of each column, if a row of units comes next.


class _Profile:
    """What the table's own rows hold in each column, judged by the later ones, which no title reaches."""

    def __init__(self, rows: Sequence[Row]) -> None:
        later = rows[len(rows) // 2 :]
        self.usual = int(np.quantile([*map(_filled, later)], 0.75, method="higher"))
        self._numeric = [_mostly_numbers(column) for column in zip(*later, strict=True)]
        self._recurring = [
            {} if numeric else _label_counts(column)
            for numeric, column in zip(self._numeric, zip(*rows, strict=True), strict=True)
        ]
        self._labelled = [0 < 2 * len(counts) <= sum(counts.values()) for counts in self._recurring]

    def strangers(self, row: Row) -> list[bool]:
        """For each cell that can be judged, whether it is unlike its column: a word over numbers, or a rare label."""
        rare = 3 if any(self._numeric) else 2  # A name comes twice if it is merged down, or the header is repeated.
        return [
            not _is_quantity(cell) if numeric else counts[label_key(cell)] < rare
            for cell, numeric, labelled, counts in zip(row, self._numeric, self._labelled, self._recurring, strict=True)
            if (numeric or labelled) and not is_missing(cell)
        ]

    def is_data(self, row: Row) -> bool:
        return _filled(row) >= self.usual and not any(self.strangers(row))

    def is_names(self, row: Row) -> bool:
        strangers = self.strangers(row)
        return bool(strangers) and all(strangers)

    def units_in(self, row: Row) -> list[str]:
        """Each column's unit, if this is a row of them: words over all the numbers, and mostly known units."""
        cells = [
            "" if is_missing(cell) or not numeric else cell.strip("()[] .")
            for cell, numeric in zip(row, self._numeric, strict=True)
        ]
        named = [*filter(None, cells)]
        return cells if named and self.is_names(row) and 2 * sum(map(units.is_known, named)) >= len(named) else []

    def is_nearly_full(self, row: Row) -> bool:
        return _filled(row) > self.usual / 2 and _filled(row) >= min(self.usual, 2)


def _label_counts(column: Row) -> Counter[str]:
    counts = Counter[str]()
    for cell, count in Counter(filter(None, column)).items():
        counts[label_key(cell)] += count
    return counts


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_quantity(cell: str) -> bool:
    found = quantity(cell)
    return found is not None and found.plainly


def _mostly_numbers(column: Row) -> bool:
    counts = {cell: count for cell, count in Counter(column[:: 1 + len(column) // 100]).items() if not is_missing(cell)}
    return bool(counts) and sum(counts[cell] for cell in counts if _is_quantity(cell)) >= 0.6 * sum(counts.values())


def find(rows: Sequence[Row], lines: Sequence[int], present: bool | None, chosen: int | None) -> Header:
    """`lines` are the rows' numbers in the file. The user may say whether there is a header, and at which place."""
    profile = _Profile(rows)
    start = _first_row(rows, lines, profile) if chosen is None else chosen
    if present is False or (present is None and chosen is None and not _unlike_the_rest(rows[start:])):
        return Header(start, 0, [""] * len(rows[0]))

    def continues(names: Row, lower: int) -> bool:
        adjacent = 0 < lower < len(rows) - 1 and lines[lower - 1] + 1 == lines[lower]
        merged_down = adjacent and any(above == below != "" for above, below in zip(names, rows[lower], strict=True))
        return adjacent and (profile.is_names(rows[lower]) or merged_down) and _groups(names, rows[lower])

    while chosen is None and start and continues(rows[start - 1], start) and profile.is_names(rows[start - 1]):
        start -= 1
    names, depth = rows[start], 1
    while continues(names, start + depth):
        names, depth = _joined(names, rows[start + depth]), depth + 1
    return Header(start, depth, names, profile.units_in(rows[start + depth]) if start + depth < len(rows) - 1 else ())


def _first_row(rows: Sequence[Row], lines: Sequence[int], profile: _Profile) -> int:
    """The first row that is nearly as full as the table's, unless a later one above the data is plainly the header."""
    start = next(n for n, row in enumerate(rows) if profile.is_nearly_full(row))
    data = next((n for n, row in enumerate(rows[:_MOST_ABOVE]) if profile.is_data(row)), 0)
    for n in range(start + 1, data + 1):
        # A title that is merged across columns repeats itself.
        merged = any(left == right != "" for left, right in pairwise(rows[start]))
        fuller = _filled(rows[n]) > _filled(rows[start]) or (merged and len({*rows[n]}) > len({*rows[start]}))
        parted = lines[n] > lines[n - 1] + 1
        if profile.is_names(rows[n]) and _filled(rows[n]) >= _filled(rows[start]):
            # Straight below a row of names as full, it is rather their units or their descriptions.
            start = n if fuller or parted or not profile.is_names(rows[n - 1]) else start
        elif parted and fuller and _filled(rows[n]) >= profile.usual and not profile.is_names(rows[start]):
            start = n  # Names may be numbers, such as wavelengths.
    return start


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
        counts = {cell: count for cell, count in Counter(rest).items() if not is_missing(cell)}
        if first and len(keys := {*map(label_key, counts)}) <= sum(counts.values()) / 2:
            recurs.append(label_key(first) in keys)
    if recurs:
        return sum(recurs) <= len(recurs) / 2 and not (numbers and any(recurs))
    return not numbers and not any(typed.bare_number(first) for first, *_ in columns)


def _groups(upper: Row, lower: Row) -> bool:
    """Whether a row names groups of the columns that the next one names, as "Left" does "width" and "mass"."""
    pairs = [(above, below) for above, below in zip(upper, lower, strict=True) if above or below]
    if _filled(lower) < 2 or not any(above for above, _ in pairs[1:]):
        return False  # A title.
    incomplete = len({below for _, below in pairs} - {""}) < len(pairs)
    if any(left[0] == right[0] != "" and left[1] != right[1] for left, right in pairwise(pairs)):
        return incomplete or pairs[0][0] in ("", pairs[0][1])
    if any(left == right and all(left) for left, right in pairwise(pairs)) and pairs[0][0] == pairs[0][1]:
        return True  # A group within a group, beside a name that is merged down.
    # Saved as text, a merged cell leaves blanks. The lower row is then no header by itself.
    return incomplete and any(all(left) and not right[0] for left, right in pairwise(pairs))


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
