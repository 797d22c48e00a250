"""A file's cells, row by row. Libraries read the bytes and find the dialect."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from classifier.model.sources import ENCODINGS
from classifier.support import limits
from classifier.support.errors import StudyError

# A table has too little prose to choose among all code pages: it took "Grün" for Baltic, and UTF-8 for Korean.
# The last is taken only if no other fits, since it fits nearly any bytes.
_GUESSED = ["utf_8", "utf_16", "cp1252"]
_SNIFFED_CHARACTERS = 20_000

Places = set[tuple[int, int]]  # Rows and columns, from 0.


@dataclass(frozen=True)
class Format:
    """How a file was read."""

    separator: str | None = None  # None for a workbook, as is the encoding.
    encoding: str | None = None
    sheets: Sequence[str] = ()
    sheet: str | None = None


@dataclass(frozen=True)
class Cells:
    rows: Iterator[Sequence[str]]
    format: Format
    percentages: Callable[[], Places] | None = None  # The numbers that a workbook shows with a percent sign.


def text_cells(content: bytes, encoding: str | None) -> Cells:
    import charset_normalizer
    import clevercsv

    # Its threshold for noise is lifted, since a column of °C or £ looks like noise beside prose.
    found = charset_normalizer.from_bytes(content, cp_isolation=[encoding] if encoding else _GUESSED, threshold=100)
    if (decoded := min(found, key=lambda each: each.encoding == _GUESSED[-1], default=None)) is None:
        wanted = ENCODINGS[encoding] if encoding else "UTF-8, UTF-16 or Windows-1252"
        raise StudyError(f"This is not a table in {wanted}. Choose its encoding, or save it as xlsx or in UTF-8.")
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
    return Cells(_records(text.encode(), separator), Format(separator, decoded.encoding))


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
