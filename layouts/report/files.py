"""A report as a file, without the dashboard."""

from collections.abc import Callable
from functools import cache

from classifier.support.errors import StudyError, quoted
from layouts.report import chrome, pdf, webpage, workbook
from layouts.report.content import Report


def file_content(suffix: str, build: Callable[[], Report]) -> bytes:
    """A format that cannot be made here is refused before the report is built."""
    build = cache(build)
    match suffix.lower():
        case ".html":
            return webpage.report_html(build())
        case ".xlsx":
            return workbook.report_xlsx(build())
        case ".pdf":
            svgs = chrome.draw(lambda: pdf.plots(build()))
            return pdf.report_pdf(build(), svgs)
    raise StudyError(f"A report cannot end in {quoted(suffix)}. Use .html, .pdf or .xlsx.")
