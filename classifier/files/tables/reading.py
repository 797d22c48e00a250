"""A table from a file or a DataFrame: its columns, and an account of what lay outside it."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from classifier.files.tables import header
from classifier.files.tables.cells import BLANK, positions
from classifier.files.tables.columns import Column
from classifier.files.tables.formats import Cells, Format, Places, text_cells
from classifier.model.sources import TableFile
from classifier.support import limits, units
from classifier.support.arrays import Flags, Integers
from classifier.support.errors import StudyError, counted, quoted, unknown

_CHUNK = 20_000
_STUDIED = 500  # The first rows, among which the header is sought.
_TEXT = np.dtypes.StringDType()
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, eq=False)
class DataTable:
    file: TableFile | None  # None for a DataFrame.
    columns: list[Column]
    lines: Integers  # Each row's number in the file, as a spreadsheet shows it.
    header_row: int | None = None  # Likewise. None if there is no header, or no file.
    skipped: Sequence[tuple[int, str]] = ()  # Rows outside the table, and their text.
    format: Format = field(default_factory=Format)

    @cached_property
    def origin(self) -> TableFile:
        """A DataFrame is hashed only when a study has to name it."""
        if self.file:
            return self.file
        hashed = hashlib.sha256()
        for values in (column.cells for column in self.columns):
            hashed.update(values.tobytes() if values.dtype.kind == "f" else repr(values.tolist()).encode())
        as_spelt = tuple(column.name for column in self.columns if column.as_spelt)
        return TableFile(file="DataFrame", sha256=hashed.hexdigest(), as_spelt=as_spelt)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, name: object) -> Column | None:
        """An underscore may stand for a space."""
        if str(name) in (names := self.names):
            return self.columns[names.index(str(name))]
        [place] = positions([str(name).replace("_", " ")], [each.replace("_", " ") for each in names])
        return None if place == BLANK else self.columns[place]

    def find_measure(self, name: str, unit: str) -> Column | None:
        """The one column that has a name once its unit is taken off, if that unit can be made the one given."""
        stems = [units.in_name(each.replace("_", " "))[0] for each in self.names]
        named = [each.header_unit for each in self.columns]
        wanted, own = units.in_name(name.replace("_", " "))
        alike = np.flatnonzero(positions(stems, [wanted if own == unit else name.replace("_", " ")]) == 0)
        usable = [n for n in alike if not (unit and named[n]) or units.conversion(named[n], unit)]
        return self.columns[usable[0]] if len(usable) == 1 else None

    def column(self, name: object) -> Column:
        """By name, in any case, or by its number from 1."""
        if found := self.find(name):
            return found
        if str(name).isdecimal() and 1 <= int(str(name)) <= len(self.columns):
            return self.columns[int(str(name)) - 1]
        raise unknown("column", name, self.names)


TableSource = str | os.PathLike[str] | pd.DataFrame | DataTable


def read_table(
    source: TableSource,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    *,
    header_row: int | None = None,
    encoding: str | None = None,
    as_spelt: Sequence[str] = (),
) -> DataTable:
    """A table from CSV, tab-separated text, xlsx, xls, ods or a DataFrame. The options settle what is ambiguous.

    In the columns of `as_spelt`, labels that differ only in case stay apart.
    """
    if isinstance(source, DataTable):
        return source
    as_spelt = [as_spelt] if isinstance(as_spelt, str) else as_spelt
    if isinstance(source, pd.DataFrame):
        return _keeping_case(_from_frame(source), as_spelt)
    if not isinstance(source, str | os.PathLike):
        raise StudyError(f"A table cannot be read from a {type(source).__name__}. Give a path or a DataFrame.")
    content, origin = read_file(source)
    layout = {"sheet": sheet, "header": header, "header_row": header_row}
    spelling = {"decimal": decimal, "encoding": encoding, "as_spelt": as_spelt}
    return parse(content, TableFile.checked(origin.document() | layout | spelling))


def read_file(path: str | os.PathLike[str]) -> tuple[bytes, TableFile]:
    try:
        with Path(path).open("rb") as file:
            limits.require_at_most(os.fstat(file.fileno()).st_size, limits.TABLE_BYTES, "bytes of data")
            content = file.read(limits.TABLE_BYTES)
    except OSError as error:
        raise StudyError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return content, TableFile(file=Path(path).name, sha256=hashlib.sha256(content).hexdigest())


def _keeping_case(table: DataTable, columns: Sequence[str]) -> DataTable:
    for name in columns:
        table.column(name).as_spelt = True
    return table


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
        for name, (_, series) in zip(header.distinct_names([*map(str, frame.columns)]), frame.items(), strict=True)
    ]
    return DataTable(None, columns, np.arange(1, len(frame) + 1))


def _cells(content: bytes, origin: TableFile) -> Cells:
    if not content.startswith(_WORKBOOK_STARTS):
        return text_cells(content, origin.encoding)
    from classifier.files.tables.workbooks import workbook_cells

    return workbook_cells(content, origin.sheet)


def parse(content: bytes, origin: TableFile) -> DataTable:
    found = _cells(content, origin)
    first = list(islice(found.rows, _STUDIED))
    grid = _grid(chain(first, found.rows))
    filled = np.zeros(len(grid[0]) if grid else 0, bool)
    for cells in grid:
        filled |= np.strings.str_len(cells) > 0
    rows = np.flatnonzero(filled)
    if not len(rows):
        raise StudyError("The file holds no table. Give one with a row for each case.")
    head = _header(grid, rows, origin)
    skipped, top, body = np.split(rows, [head.start, head.start + head.depth])
    if head.units:
        skipped, body = np.append(skipped, body[0]), body[1:]
    heads = [*head.names]
    if head.depth == 1 and found.format.separator and _lacks_a_name_for_rows(first, top[0], grid[0][body]):
        heads = ["Row", *heads[:-1]]
    places = [n for n, cells in enumerate(grid) if heads[n] or (np.strings.str_len(cells[body]) > 0).any()]
    if head.depth and len(places) > 1:
        # A header may come again, where files were joined.
        repeated = np.all([(grid[n] == grid[n][top[-1]])[body] for n in places[:3]], axis=0)
        skipped, body = np.concatenate([skipped, body[repeated]]), body[~repeated]
    if not len(body):
        raise StudyError("The table has a header and no rows. Give one with a row for each case.")
    outside = [(int(row) + 1, " ".join(cells[row] for cells in grid if cells[row])) for row in skipped[:1000]]
    # The usual table is one unbroken run of rows, which needs no copy.
    taken = slice(body[0], body[-1] + 1) if body[-1] - body[0] + 1 == len(body) else body
    heads = [heads[n] for n in places]
    columns = [
        Column(
            name,
            grid[n][taken],
            shown_in_percent=found.percentages and partial(_among, found.percentages, body, n),
            unit_below=head.units[n] if n < len(head.units) else "",
        )
        for name, n in zip(header.distinct_names(heads), places, strict=True)
    ]
    if head.depth and found.format.separator:
        _refuse_spills(columns, heads, body)
    _settle_decimal(columns, origin.decimal, found.format.separator)
    table = DataTable(origin, columns, body + 1, int(top[0]) + 1 if head.depth else None, outside, found.format)
    return _keeping_case(table, origin.as_spelt)


def _header(grid: list[Any], rows: Integers, origin: TableFile) -> header.Header:
    chosen = None
    if origin.header_row is not None:
        if origin.header_row - 1 not in rows:
            raise StudyError(f"Row {origin.header_row} is empty, so it cannot be the header. Choose another.")
        chosen = int(np.searchsorted(rows, origin.header_row - 1))
    studied = rows[: (chosen or 0) + _STUDIED]
    texts = [*zip(*(cells[studied].tolist() for cells in grid), strict=True)]
    return header.find(texts, studied.tolist(), origin.header, chosen)


def _lacks_a_name_for_rows(first: list[Sequence[str]], top: int, row_names: Any) -> bool:
    """R writes no cell above its row names, so its header is one shorter than every row."""
    rows = [row for row in first[top + 1 :] if any(row)]
    if not rows or any(len(row) != len(first[top]) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    names = row_names[: len(rows)].tolist()
    return len(set(names)) == len(names)


def _among(places: Callable[[], Places], rows: Integers, column: int) -> Flags:
    return np.isin(rows, [row for row, each in places() if each == column])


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
    """A column that does not prove its own decimal mark follows the others. Where a comma is likely, it must ask."""
    marks = {mark for column in columns if column.numeric for mark in column.decimal_marks} if separator else {"."}
    settled = given or (marks.pop() if len(marks) == 1 else None)
    for column in columns:
        in_doubt = not settled and (separator == ";" or (separator != "," and column.always_has_a_comma))
        column.decimal = None if in_doubt else settled or "."
