"""Refusing a workbook before it is read.

The reader fills the whole rectangle around each sheet's cells, and ends the process if memory runs out. So one
stray cell, or one repeated many times, must be caught here.
"""

import re
import zipfile
from typing import IO

from classifier.files.tables.open_document import OpenDocument
from classifier.support import limits
from classifier.support.errors import StudyError

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^/>]*>\s*<[^/]')


def require_modest(archive: zipfile.ZipFile) -> OpenDocument | None:
    """Of an OpenDocument workbook, it also gives what the same pass over it finds."""
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.require_at_most(unpacked, limits.UNPACKED_BYTES, "bytes in the unpacked workbook")
    if "xl/workbook.bin" in archive.namelist():
        raise StudyError("This is a binary workbook (xlsb). Save it as xlsx or CSV.")
    cells, document = 0, None
    for name in (name for name in archive.namelist() if name.endswith(".xml")):
        with archive.open(name) as part:
            if name == "content.xml":
                document = OpenDocument(part, _allowed)
            else:
                cells = _excel_cells(part, cells)
    return document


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
