"""A file's cells, row by row. Libraries read the bytes, the dialect and the workbook."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from classifier import limits
from classifier.errors import StudyError, unknown

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^/>]*><[^/]')
_SNIFFED_CHARACTERS = 20_000


@dataclass(frozen=True)
class Cells:
    rows: Iterator[Sequence[str]]
    separator: str | None = None  # None for a workbook.
    sheets: Sequence[str] = ()
    sheet: str | None = None


def cells(content: bytes, sheet: str | None) -> Cells:
    return _workbook(content, sheet) if content.startswith(_WORKBOOK_STARTS) else _text(content)


def _text(content: bytes) -> Cells:
    import charset_normalizer
    import clevercsv

    # A table has too little prose to choose among all code pages: it took "Grün" for Baltic, and UTF-8 for Korean.
    decoded = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise StudyError("This is not a table in a known encoding. Save it as CSV in UTF-8, or as xlsx, xls or ods.")
    text = str(decoded)
    if (damage := text.find("\0")) >= 0:
        line = text.count("\n", 0, damage) + 1
        raise StudyError(f"This is not a table, or is damaged: line {line} holds a zero byte. Save it again.")
    dialect = clevercsv.Detector().detect(
        text[:_SNIFFED_CHARACTERS], delimiters=[",", ";", "\t", "|", " "], method="consistency"
    )
    separator = (dialect.delimiter if dialect else None) or "\t"
    return Cells(_records(text, separator), separator)


def _records(text: str, separator: str) -> Iterator[Sequence[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise StudyError(
            f"Line {reader.line_num} cannot be read ({error}). Look for a stray quotation mark at or above it."
        ) from None


def _workbook(content: bytes, sheet: str | None) -> Cells:
    import python_calamine

    try:
        if content.startswith(b"PK"):
            _require_modest(zipfile.ZipFile(io.BytesIO(content)))
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in ([sheet] if sheet else book.sheet_names)
        ]
    except StudyError:
        raise
    except (
        python_calamine.CalamineError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
        OSError,
    ) as error:
        raise StudyError(f"This workbook cannot be read ({error}). Save it again, without a password.") from None
    # A cover sheet or notes may come first, so the default is the largest.
    chosen = max(sheets, key=lambda each: each.height * each.width)
    rows = ([_cell_text(cell) for cell in row] for row in chosen.iter_rows()) if chosen.height else iter(())
    return Cells(rows, None, book.sheet_names, chosen.name)


def _require_modest(archive: zipfile.ZipFile) -> None:
    """The reader fills the whole rectangle around a sheet's cells, so one stray cell could exhaust the memory."""
    limits.require_at_most(
        sum(member.file_size for member in archive.infolist()), limits.UNPACKED_BYTES, "bytes in the unpacked workbook"
    )
    for name in (name for name in archive.namelist() if name.endswith(".xml")):
        column, row = b"", 0
        with archive.open(name) as sheet:
            while chunk := sheet.read(1 << 24):
                places = _FILLED_CELL.findall(chunk)
                column = max({column, *(letters for letters, _ in places)}, key=lambda letters: (len(letters), letters))
                row = max([row, *(int(digits) for _, digits in places[-1:])])
        if row * sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1])) > limits.WORKBOOK_CELLS:
            raise StudyError(
                f"A sheet reaches to {column.decode()}{row}, past the limit of {limits.WORKBOOK_CELLS:,} cells. "
                "Delete any stray cells, or save it as CSV."
            )


def _cell_text(cell: Any) -> str:
    return cell if type(cell) is str else repr(cell).removesuffix(".0") if type(cell) is float else str(cell)
