"""Finding the table in a file: past titles and empty rows, with or without a header."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from classifier import limits, typed
from classifier.arrays import Integers
from classifier.data import formats
from classifier.data.columns import BLANK, Column, is_missing, label_key, positions
from classifier.errors import StudyError, counted, quoted, unknown
from classifier.settings import TableFile

_CHUNK = 20_000
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True, eq=False)
class DataTable:
    file: TableFile | None  # None for a DataFrame.
    columns: list[Column]
    lines: Integers  # Each row's number in the file, as a spreadsheet shows it.
    has_header: bool = True
    skipped: Sequence[tuple[int, str]] = ()  # Rows outside the table, and their text.
    sheets: Sequence[str] = ()
    sheet: str | None = None

    @cached_property
    def origin(self) -> TableFile:
        """A DataFrame is hashed only when a study has to name it."""
        if self.file:
            return self.file
        hashed = hashlib.sha256()
        for values in (column.cells for column in self.columns):
            hashed.update(values.tobytes() if values.dtype.kind == "f" else repr(values.tolist()).encode())
        return TableFile(file="DataFrame", sha256=hashed.hexdigest())

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, name: object) -> Column | None:
        """An underscore may stand for a space."""
        if str(name) in (names := self.names):
            return self.columns[names.index(str(name))]
        [place] = positions([str(name).replace("_", " ")], [each.replace("_", " ") for each in names])
        return None if place == BLANK else self.columns[place]

    def column(self, name: object) -> Column:
        """By name, in any case, or by its number from 1."""
        if found := self.find(name):
            return found
        if str(name).isdecimal() and 1 <= int(str(name)) <= len(self.columns):
            return self.columns[int(str(name)) - 1]
        raise unknown("column", name, self.names)


TableSource = str | os.PathLike[str] | pd.DataFrame | DataTable


def read_table(
    source: TableSource, sheet: str | None = None, header: bool | None = None, decimal: Literal[".", ","] | None = None
) -> DataTable:
    """A table from CSV, tab-separated text, xlsx, xls, ods or a DataFrame. The options settle what is ambiguous."""
    if isinstance(source, DataTable):
        return source
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise StudyError(f"A table cannot be read from a {type(source).__name__}. Give a path or a DataFrame.")
    try:
        with Path(source).open("rb") as file:
            limits.require_at_most(os.fstat(file.fileno()).st_size, limits.TABLE_BYTES, "bytes of data")
            content = file.read(limits.TABLE_BYTES)
    except OSError as error:
        raise StudyError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    origin = {
        "file": Path(source).name,
        "sha256": hashlib.sha256(content).hexdigest(),
        "sheet": sheet,
        "header": header,
        "decimal": decimal,
    }
    return parse(content, TableFile.checked(origin))


def _from_frame(frame: pd.DataFrame) -> DataTable:
    def cells(series: Any) -> Any:
        if series.dtype.kind in "iuf":
            # Through text, a single-precision 0.7 stays 0.7.
            narrow = series.dtype.kind == "f" and series.dtype.itemsize < 8
            return (series.astype(str).astype(float) if narrow else series).to_numpy(dtype=float, na_value=np.nan)
        return np.array([*map(str, series.astype(object).where(series.notna(), ""))], _TEXT)

    if frame.empty:
        raise StudyError("The table has no rows. Give one with a row for each case.")
    columns = [
        Column(name, cells(series))
        for name, (_, series) in zip(_distinct_names([*map(str, frame.columns)]), frame.items(), strict=True)
    ]
    return DataTable(None, columns, np.arange(1, len(frame) + 1))


def parse(content: bytes, origin: TableFile) -> DataTable:
    found = formats.cells(content, origin.sheet)
    grid = _grid(found.rows)
    filled = np.zeros(len(grid[0]) if grid else 0, np.int32)
    for cells in grid:
        filled += np.strings.str_len(cells) > 0
    rows = np.flatnonzero(filled)
    if not len(rows):
        raise StudyError("The file holds no table. Give one with a row for each case.")
    start = _table_start(filled[rows[:200]])
    skipped, rows = rows[:start], rows[start:]
    numbered = [(n, cells) for n, cells in enumerate(grid) if (np.strings.str_len(cells[rows]) > 0).any()]
    has_header = (
        origin.header
        if origin.header is not None
        else _has_header([cells[rows[:500]].tolist() for _, cells in numbered])
    )
    heads = [cells[rows[0]] if has_header else "" for _, cells in numbered]
    body = rows[has_header:]
    if has_header:
        # A header may come again, where files were joined.
        repeated = np.ones(len(body), bool)
        for (_, cells), head in zip(numbered[:3], heads, strict=False):
            repeated &= (cells == head)[body]
        repeated &= len(numbered) > 1
        skipped, body = np.concatenate([skipped, body[repeated]]), body[~repeated]
    if not len(body):
        raise StudyError("The table has a header and no rows. Give one with a row for each case.")
    outside = [(int(row) + 1, " ".join(cells[row] for cells in grid if cells[row])) for row in skipped[:1000]]
    # The usual table is one unbroken run of rows, which needs no copy.
    taken = slice(body[0], body[-1] + 1) if body[-1] - body[0] + 1 == len(body) else body
    columns = [Column(name, cells[taken]) for name, (_, cells) in zip(_distinct_names(heads), numbered, strict=True)]
    if has_header and found.separator:
        _refuse_spills(columns, heads, body)
    _settle_decimal(columns, origin.decimal, found.separator)
    return DataTable(origin, columns, body + 1, has_header, outside, found.sheets, found.sheet)


def _grid(rows: Iterator[Sequence[str]]) -> list[Any]:
    """The cells by column, stripped, as compact arrays of text."""
    chunks: list[list[Any]] = []
    count = 0
    while batch := list(islice(rows, max(100, min(_CHUNK, 1_000_000 // max(len(chunks), 1))) if count else 100)):
        width = max(len(chunks), *map(len, batch), 1)
        limits.require_at_most(width, limits.COLUMNS, "columns")
        limits.require_at_most(count + len(batch), limits.ROWS, "or more rows")
        limits.require_at_most((count + len(batch)) * width, limits.CELLS, "or more cells")
        chunks += [[np.full(count, "", _TEXT)] for _ in range(width - len(chunks))]
        block = np.strings.strip(
            np.array([row if len(row) == width else [*row, *[""] * (width - len(row))] for row in batch], _TEXT)
        )
        for column, parts in enumerate(chunks):
            parts.append(block[:, column].copy())
        count += len(batch)
    return [np.concatenate(chunks.pop(0)) for _ in range(len(chunks))]


def _table_start(filled: Integers) -> int:
    """The first row that is nearly as full as the table's rows are. Those above it are titles."""
    usual = np.quantile(filled, 0.75, method="higher")
    return int(np.argmax((filled > usual / 2) & (filled >= min(usual, 2))))


def _has_header(columns: list[list[str]]) -> bool:
    """Whether the first row is unlike the rest: words over numbers, or labels that never come again."""
    recurs, numbers = [], False
    for first, *rest in columns:
        rest = [cell for cell in rest if not is_missing(cell)]
        if rest and sum(typed.bare_number(cell) is not None for cell in rest) >= 0.6 * len(rest):
            if not is_missing(first) and typed.bare_number(first) is None and not first[0].isdigit():
                return True
            numbers = True
        elif first and len(keys := {label_key(cell) for cell in rest}) <= len(rest) / 2:
            recurs.append(label_key(first) in keys)
    if recurs:
        return sum(recurs) <= len(recurs) / 2 and not (numbers and any(recurs))
    return not numbers and not any(typed.bare_number(first) for first, *_ in columns)


def _distinct_names(heads: Sequence[str]) -> list[str]:
    names: list[str] = []
    seen: Counter[str] = Counter()
    for number, head in enumerate(heads, 1):
        stem = name = (
            " ".join("".join(c if c >= " " else " " for c in head).split())[: limits.NAME_LENGTH - 10]
            or f"Column {number}"
        )
        while name in seen:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        names.append(name)
    return names


def _refuse_spills(columns: list[Column], heads: Sequence[str], rows: Integers) -> None:
    """A few rows that run past the header have an unquoted separator in them, and their cells are shifted."""
    last = max((place for place, head in enumerate(heads) if head), default=len(heads) - 1)
    if last + 1 < len(columns) and all(heads[1 : last + 1]) and len(set(heads[: last + 1])) > last:
        spilt = np.flatnonzero(columns[last + 1].cells != "")
        if 0 < len(spilt) < len(rows) / 2:
            raise StudyError(
                f"Row {rows[spilt[0]] + 1} has more cells than the header's {counted(last + 1, 'name')}, ending in "
                f"{quoted(columns[last + 1].cells[spilt[0]])}. Quote any cell that holds the separator, or name the "
                "extra column."
            )


def _settle_decimal(columns: list[Column], given: str | None, separator: str | None) -> None:
    """A column that does not prove its own decimal mark follows the others. Semicolons hint at a comma, so ask."""
    marks = {mark for column in columns if column.numeric for mark in column.decimal_marks} if separator else {"."}
    proven = next(iter(marks)) if len(marks) == 1 else None if separator == ";" or marks else "."
    for column in columns:
        column.decimal = given or proven or (None if separator == ";" else ".")
