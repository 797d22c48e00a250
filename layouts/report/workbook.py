"""An Excel workbook: the report's text on the first sheet, and a sheet of numbers for each figure and table."""

import io
import math
from typing import Any

import xlsxwriter

from layouts.report.content import Exhibit, Paragraph, Report


def report_xlsx(report: Report) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        wrapped = book.add_format({"text_wrap": True})
        contents = book.add_worksheet("Report")
        contents.set_column(0, 0, 110)
        lines: list[tuple[Any, Any]] = [(report.title, bold), (report.subtitle, wrapped), (report.remarks, wrapped)]
        for section in report.sections:
            lines += [
                ("", None),
                (section.title, bold),
                *((block.text if isinstance(block, Paragraph) else block, wrapped) for block in section.blocks),
            ]
        for row, (line, style) in enumerate(lines):
            if isinstance(line, Exhibit):
                contents.write_url(row, 0, f"internal:'{line.label}'!A1", string=f"{line.label}. {line.figure.title}")
                _sheet(book, line, bold)
            elif line:
                contents.write_string(row, 0, line, style)
    return content.getvalue()


def _sheet(book: Any, exhibit: Exhibit, bold: Any) -> None:
    """Text is always written as text, so nothing becomes a formula or a link. Numbers keep full precision."""
    sheet, table = book.add_worksheet(exhibit.label), exhibit.figure.table
    sheet.write_string(0, 0, f"{exhibit.label}. {exhibit.figure.title}", book.add_format({"bold": True}))
    sheet.write_string(1, 0, exhibit.figure.note)
    for column, (name, numeric) in enumerate(zip(table.header, table.numeric, strict=True)):
        sheet.set_column(column, column, 16 if numeric else 30)
        sheet.write_string(3, column, name, bold)
    for row, values in enumerate(table.rows, 4):
        for column, value in enumerate(values):
            if isinstance(value, str):
                sheet.write_string(row, column, value)
            elif math.isfinite(value):
                sheet.write_number(row, column, value)
    sheet.freeze_panes(4, 1)
