"""Refusing a workbook before it is read.

The reader fills the whole rectangle around a sheet's cells, and ends the process if memory runs out. So one
stray cell, or one repeated many times, must be caught here.
"""

import re
import zipfile
from typing import IO
from xml.parsers import expat

from classifier import limits
from classifier.errors import StudyError

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^/>]*><[^/]')


def require_modest(archive: zipfile.ZipFile) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.require_at_most(unpacked, limits.UNPACKED_BYTES, "bytes in the unpacked workbook")
    if "xl/workbook.bin" in archive.namelist():
        raise StudyError("This is a binary workbook (xlsb). Save it as xlsx or CSV.")
    for name in (name for name in archive.namelist() if name.endswith(".xml")):
        with archive.open(name) as part:
            if name == "content.xml":
                _OpenDocument().check(part)
            else:
                _check_excel(part)


def _require_small(rows: int, columns: int, corner: str) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise StudyError(
            f"A sheet reaches to {corner}, past the limit of {limits.WORKBOOK_CELLS:,} cells. "
            "Delete any stray cells, or save it as CSV."
        )


def _check_excel(sheet: IO[bytes]) -> None:
    column, row = b"", 0
    while chunk := sheet.read(1 << 24):
        places = _FILLED_CELL.findall(chunk)
        column = max({column, *(letters for letters, _ in places)}, key=lambda letters: (len(letters), letters))
        row = max([row, *(int(digits) for _, digits in places[-1:])])
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1]))
        _require_small(row, columns, f"{column.decode()}{row}")


class _OpenDocument:
    """Its cells have no addresses: a row or a cell says how many times it repeats, and empty ones pad each sheet."""

    def __init__(self) -> None:
        self.row = self.column = self.widest = 0

    def check(self, content: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)

    def _enter(self, element: str, attributes: dict[str, str]) -> None:
        if element in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self.widest = max(self.widest, self.column)
                _require_small(self.row, self.widest, f"row {self.row} and column {self.widest}")
        elif element == "table:table-row":
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif element == "table:table":
            self.row = self.widest = 0
