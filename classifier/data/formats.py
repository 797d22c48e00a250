"""A file's cells, row by row. Libraries read the bytes, the dialect and the workbook."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from xml.parsers.expat import ExpatError

from classifier import limits
from classifier.data.workbook_size import require_modest
from classifier.errors import StudyError, unknown

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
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
    # Reading row by row would take many seconds to reach the same refusals.
    limits.require_at_most(text.count("\n") - 1, limits.ROWS, "rows")
    limits.require_at_most(0 if separator == " " else text.count(separator), limits.CELLS, "or more cells")
    return Cells(_records(text.encode(), separator), separator)


def _lines(utf8: bytes) -> Iterator[str]:
    """From bytes, since a StringIO holds four for each character."""
    stream = io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline="")
    while line := stream.readline(limits.ROW_LENGTH + 1):
        limits.require_at_most(len(line), limits.ROW_LENGTH, "or more characters in one row")
        yield line


def _records(utf8: bytes, separator: str) -> Iterator[Sequence[str]]:
    reader = csv.reader(_lines(utf8), delimiter=separator, skipinitialspace=True, strict=True)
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
            require_modest(zipfile.ZipFile(io.BytesIO(content)))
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
        ExpatError,
        RuntimeError,
        EOFError,
        OSError,
    ) as error:
        raise StudyError(f"This workbook cannot be read ({error}). Save it again, without a password.") from None
    # A cover sheet or notes may come first, so the default is the largest.
    chosen = max(sheets, key=lambda each: each.height * each.width)
    rows = ([_cell_text(cell) for cell in row] for row in chosen.iter_rows()) if chosen.height else iter(())
    return Cells(rows, None, book.sheet_names, chosen.name)


def _cell_text(cell: Any) -> str:
    return cell if type(cell) is str else repr(cell).removesuffix(".0") if type(cell) is float else str(cell)
