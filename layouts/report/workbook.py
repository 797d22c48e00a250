"""An Excel workbook: the report's text on the first sheet, and a sheet of numbers for each figure and table.

Text is always written as text, so nothing becomes a formula or a link. Numbers keep their full precision.
"""

import io
import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import Any

import xlsxwriter

from layouts import lettering
from layouts.report.blocks import Paragraph
from layouts.report.content import Exhibit, Report
from layouts.tables import Value, number_in

Styles = Callable[..., Any]  # From the properties of a cell's format to the workbook's object for them.

# Excel measures a column in digits, and a row in points.
_TEXT_WIDTH, _WIDEST_COLUMN, _NARROWEST_COLUMN, _DEFAULT_COLUMN = 110, 60, 10, 8.43
_LINE_HEIGHT = 15
_DIGIT = lettering.width("0") / 1.1  # In ems, with a little to spare for a bolder or a substitute font.
_HEADER_ROW = 3


def report_xlsx(report: Report) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        style = cache(lambda **properties: book.add_format({"valign": "top", **properties}))
        _write_contents(book.add_worksheet("Report"), report, style)
        for exhibit in report.exhibits:
            _write_exhibit(book.add_worksheet(exhibit.label), exhibit, style)
    return content.getvalue()


def _write_contents(sheet: Any, report: Report, style: Styles) -> None:
    sheet.set_column(0, 0, _TEXT_WIDTH)
    lines: list[Paragraph | Exhibit] = [Paragraph(report.title, lead=True)]
    lines += [Paragraph(report.subtitle), Paragraph(report.remarks)]
    for section in report.sections:
        lines += [Paragraph(""), Paragraph(section.heading, lead=True), *section.blocks]
    for row, line in enumerate(lines):
        if isinstance(line, Exhibit):
            link = style(text_wrap=True, underline=1, font_color="blue")
            sheet.write_url(row, 0, f"internal:'{line.label}'!A1", link, f"{line.label}. {line.figure.title}")
        elif line.text:
            sheet.write_string(row, 0, line.text, style(text_wrap=True, bold=line.lead or line.role == "heading"))


def _write_exhibit(sheet: Any, exhibit: Exhibit, style: Styles) -> None:
    table = exhibit.figure.table
    shown = table.shown()
    widths = [_column_width(heading, [row[column] for row in shown]) for column, heading in enumerate(table.header)]
    _write_across(sheet, 0, f"{exhibit.label}. {exhibit.figure.title}", widths, style(bold=True, text_wrap=True))
    _write_across(sheet, 1, exhibit.figure.note, widths, style(text_wrap=True))
    for column, (heading, numeric) in enumerate(zip(table.header, table.numeric, strict=True)):
        sheet.set_column(column, column, widths[column])
        aligned = partial(style, align="right" if numeric else "left")
        heading_style = partial(aligned, bold=True, bottom=1, valign="bottom")
        _write_cell(sheet, _HEADER_ROW, column, heading, heading, heading_style)
        for row, (values, texts) in enumerate(zip(table.rows, shown, strict=True), _HEADER_ROW + 1):
            _write_cell(sheet, row, column, values[column], texts[column], aligned)
    for row, texts in enumerate([list(table.header), *shown], _HEADER_ROW):
        if (lines := max(map(_lines_in, texts, widths, strict=True))) > 1:
            sheet.set_row(row, _LINE_HEIGHT * lines)
    sheet.freeze_panes(_HEADER_ROW + 1, 1)


def _write_cell(sheet: Any, row: int, column: int, value: Value, text: str, style: Styles) -> None:
    number = number_in(value)
    if number is not None and math.isfinite(number):
        sheet.write_number(row, column, number, style(num_format=_number_format(text)))
    elif text and (number is None or math.isinf(number)):
        sheet.write_string(row, column, text, style(text_wrap=True))


def _number_format(text: str) -> str:
    """The format in which a spreadsheet shows a number as the report does."""
    if ">" in text:
        return "0.0000%" if text.endswith("%") else "0.000000"  # Fewer decimals would round it to certainty.
    digits, _, exponent = text.removesuffix("%").partition("e")
    decimals = len(digits.partition(".")[2])
    pattern = ("#,##0" if "," in digits else "0") + ("." + "0" * decimals if decimals else "")
    return pattern + ("E+00" if exponent else "") + ("%" if text.endswith("%") else "")


def _digits(text: str) -> float:
    return lettering.width(text) / _DIGIT


def _lines_in(text: str, width: float) -> int:
    """Rows get their heights here, since not every program finds them for wrapped text."""
    return len(lettering.lines(text, width * _DIGIT))


def _column_width(heading: str, cells: Sequence[str]) -> float:
    """Room for every cell, and for the heading on two lines. Only very long text wraps."""
    heading_width = _digits(heading) if _digits(heading) < 20 else max(20, 0.65 * _digits(heading))
    return min(max(_NARROWEST_COLUMN, heading_width, *map(_digits, {*cells})) + 2, _WIDEST_COLUMN)


def _write_across(sheet: Any, row: int, text: str, widths: Sequence[float], cell_style: Any) -> None:
    """A title or a note, over enough columns to read it."""
    spans = [*accumulate([*widths, *[_DEFAULT_COLUMN] * _TEXT_WIDTH])]
    last = next(column for column, span in enumerate(spans) if span >= _TEXT_WIDTH)
    sheet.merge_range(row, 0, row, last, "", cell_style)
    sheet.write_string(row, 0, text, cell_style)
    sheet.set_row(row, _LINE_HEIGHT * _lines_in(text, spans[last]))
