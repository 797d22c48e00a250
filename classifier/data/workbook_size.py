"""Refusing a workbook before it is read.

The reader fills the whole rectangle around each sheet's cells, and ends the process if memory runs out. So one
stray cell, or one repeated many times, must be caught here.
"""

import re
import zipfile
from typing import IO
from xml.parsers import expat

from classifier import limits
from classifier.errors import StudyError

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^/>]*>\s*<[^/]')


def require_modest(archive: zipfile.ZipFile) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.require_at_most(unpacked, limits.UNPACKED_BYTES, "bytes in the unpacked workbook")
    if "xl/workbook.bin" in archive.namelist():
        raise StudyError("This is a binary workbook (xlsb). Save it as xlsx or CSV.")
    cells = 0
    for name in (name for name in archive.namelist() if name.endswith(".xml")):
        with archive.open(name) as part:
            cells = _OpenDocument().cells(part) if name == "content.xml" else _excel_cells(part, cells)


def _allowed(cells: int, corner: str) -> int:
    if cells > limits.WORKBOOK_CELLS:
        raise StudyError(
            f"A sheet reaches to {corner}, which takes the workbook past the limit of {limits.WORKBOOK_CELLS:,} cells. "
            "Delete any stray cells, or save it as CSV."
        )
    return cells


def _excel_cells(sheet: IO[bytes], before: int) -> int:
    """With those of the sheets before. A pattern is used, since a parser would call Python for every cell."""
    rows = columns = 0
    cells = before
    while chunk := sheet.read(1 << 24):
        if places := _FILLED_CELL.findall(chunk):
            column = max({letters for letters, _ in places}, key=lambda letters: (len(letters), letters))
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1])))
            rows, corner = max(rows, int(places[-1][1])), (column + places[-1][1]).decode()
        else:
            # Addresses are optional. Rows that are only formatted have no cell to count.
            lines = chunk[: chunk.rfind(b"</v>") + 1].split(b"<row")[1:]
            rows, columns = rows + len(lines), max([columns, *(line.count(b"<c") for line in lines)])
            corner = f"row {rows} and column {columns}"
        cells = _allowed(before + rows * columns, corner)
    return cells


class _OpenDocument:
    """Its cells have no addresses: a row or a cell says how many times it repeats, and empty ones pad each sheet."""

    def __init__(self) -> None:
        self.row = self.column = self.widest = self.before = self.total = 0

    def cells(self, content: IO[bytes]) -> int:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)
        return self.total

    def _enter(self, element: str, attributes: dict[str, str]) -> None:
        if element in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self.widest = max(self.widest, self.column)
                self.total = _allowed(self.before + self.row * self.widest, f"row {self.row} and column {self.widest}")
        elif element == "table:table-row":
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif element == "table:table":
            self.row, self.widest, self.before = 0, 0, self.total
