"""A workbook's cells as its user sees them: on a visible sheet, with merged cells filled."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache, partial
from typing import Any
from xml.parsers.expat import ExpatError

import python_calamine

from classifier.files.tables.formats import Cells, Format, Places
from classifier.files.tables.open_document import Merge, OpenDocument
from classifier.files.tables.workbook_size import require_modest
from classifier.support.errors import StudyError, unknown

_HEADER_ROWS = 50  # Within which a header lies.
_UNREADABLE = (
    python_calamine.CalamineError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    RuntimeError,
    EOFError,
    OSError,
)


def workbook_cells(content: bytes, sheet: str | None) -> Cells:
    try:
        document = require_modest(zipfile.ZipFile(io.BytesIO(content))) if content.startswith(b"PK") else None
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        shown = python_calamine.SheetVisibleEnum.Visible
        visible = [each.name for each in book.sheets_metadata if each.visible == shown] or book.sheet_names
        names = [sheet] if sheet else visible
        sheets = (book.get_sheet_by_name(name, load_merged_cells=not document) for name in names)
        # A cover sheet or notes may come first, so the default is the largest.
        chosen = max(sheets, key=lambda each: each.height * each.width)
    except StudyError:
        raise
    except _UNREADABLE as error:
        raise StudyError(f"This workbook cannot be read ({error}). Save it again, without a password.") from None
    merges = document.merges[chosen.name] if document else chosen.merged_cell_ranges
    percentages = cache(partial(_percentages, content, chosen.name, document))
    return Cells(_rows(chosen, merges), Format(sheets=book.sheet_names, sheet=chosen.name), percentages)


def _rows(sheet: Any, merges: Sequence[Merge]) -> Iterator[list[str]]:
    """From the sheet's first row and column, so that places are the sheet's own."""
    if not sheet.height:
        return
    margin, starting, running = [""] * sheet.start[1], dict[int, list[Merge]](), list[tuple[Merge, str]]()
    for merge in merges:
        starting.setdefault(merge[0][0], []).append(merge)
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True)):
        row = [*margin, *map(_text, cells)]
        running = [each for each in running if each[0][1][0] >= number]
        running += [(merge, row[merge[0][1]]) for merge in starting.get(number, ()) if merge[0][1] < len(row)]
        for ((_, left), (_, right)), text in running:
            # A title or a note across the table stays one cell. The name of a group of columns is over each.
            names_a_group = text[:1].isalpha() and number < _HEADER_ROWS and any(row[:left] + row[right + 1 :])
            across = right + 1 - left if names_a_group else 1
            row[left : left + across] = [text] * min(across, len(row) - left)
        yield row


def _text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        return "-" * (cell.days < 0) + f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return cell.value or "#ERROR!" if isinstance(cell, python_calamine.CellError) else str(cell)


def _percentages(content: bytes, sheet: str, document: OpenDocument | None) -> Places:
    """Calamine gives no number formats. These slower readers do, and only a test in % has to wait for them."""
    if document:
        return document.percentages[sheet]
    if content.startswith(b"PK"):
        import openpyxl

        page = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[sheet]
        page.reset_dimensions()
        cells = (cell for row in page.iter_rows() for cell in row if cell.value is not None)
        return {(cell.row - 1, cell.column - 1) for cell in cells if _shows_percent(cell.number_format)}
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    styles = {n for n, style in enumerate(book.xf_list) if _shows_percent(book.format_map[style.format_key].format_str)}
    rows = enumerate(book.sheet_by_name(sheet).get_rows())
    return {(row, column) for row, cells in rows for column, cell in enumerate(cells) if cell.xf_index in styles}


def _shows_percent(number_format: str | None) -> bool:
    """A sign that is quoted or escaped is only text, and multiplies nothing."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format or "")
