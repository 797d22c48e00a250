"""A classified table, to read and as a file."""

import csv
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from classifier.support import typed
from layouts import formats
from layouts.tables import Table, spreadsheet_cell

if TYPE_CHECKING:
    import pandas as pd

    from classifier.files.tables.reading import DataTable

_AT_ONCE = 20_000  # Rows, so that a million need little memory.


def _parts(table: DataTable, results: pd.DataFrame, rows: slice) -> tuple[list[str], list[list[Any]], list[Any]]:
    """The header, the columns of text, and the columns of numbers."""
    from classifier.data.case_tables import with_cells

    whole, own = with_cells(table, results, rows), len(table.columns)
    texts = [whole.iloc[:, n].tolist() for n in range(own)]
    texts += [whole["decision"].astype(object).fillna("").tolist(), whole["remark"].str.strip().tolist()]
    texts += [whole["tests"].fillna("").tolist()] if "tests" in results else []
    named = [name if name.startswith("P(") else name.capitalize() for name in results.columns]
    header = ["Row", *whole.columns[:own], *named]
    return header, [[*map(str, whole.index)], *texts], [*whole.iloc[:, len(texts) :].to_numpy().T]


def preview(table: DataTable, results: pd.DataFrame, most: int | None = None) -> Table:
    """The results come first, where a wide table would push them out of sight."""
    header, (lines, *texts), posteriors = _parts(table, results, slice(most))
    own = len(table.columns)
    cells = [[formats.shortened(cell, 30) for cell in column] for column in texts[:own]]
    columns = [lines, *texts[own:], *(each.tolist() for each in posteriors), *cells]
    return Table([header[0], *header[1 + own :], *header[1 : 1 + own]], [*zip(*columns, strict=True)])


def spelling(table: DataTable) -> tuple[str, str]:
    """The separator and the decimal mark for results. A file with semicolons keeps them, and its mark."""
    if table.format.separator != ";":
        return ",", "."
    return ";", "," if all(column.decimal != "." for column in table.columns) else "."


def csv_parts(table: DataTable, results: pd.DataFrame) -> Iterator[str]:
    """The user's columns as they were, then the results."""
    separator, decimal = spelling(table)
    for first in range(0, len(results), _AT_ONCE):
        header, (_, *texts), posteriors = _parts(table, results, slice(first, first + _AT_ONCE))
        numbers = [[*map(spreadsheet_cell, each.tolist())] for each in posteriors]
        numbers = [[cell.replace(".", ",") for cell in each] for each in numbers] if decimal == "," else numbers
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator)
        if not first:
            text.write("\ufeff")  # It tells Excel that this is UTF-8.
            writer.writerow(map(spreadsheet_cell, header[1:]))
        writer.writerows(zip(*map(harmless, texts), *numbers, strict=True))
        yield text.getvalue()


def harmless(cells: list[str]) -> list[str]:
    """A negative number stays a number. Other text that starts like a formula is marked as text."""
    marked = {cell: spreadsheet_cell(cell) for cell in set(cells) if cell[:1] in "=+-@" and not typed.bare_number(cell)}
    return [marked.get(cell, cell) for cell in cells] if any(marked) else cells
