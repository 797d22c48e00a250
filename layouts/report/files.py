"""A report as a file, without the dashboard."""

from collections.abc import Callable

from classifier.errors import StudyError, quoted
from layouts.report import chrome, pdf, webpage, workbook
from layouts.report.content import Report


def writer(suffix: str) -> Callable[[Report], bytes]:
    """It refuses at once, before any work, a format that cannot be made here."""
    match suffix.lower():
        case ".html":
            return webpage.report_html
        case ".xlsx":
            return workbook.report_xlsx
        case ".pdf":
            chrome.require()
            return lambda report: pdf.report_pdf(report, chrome.draw(pdf.plots(report)))
    raise StudyError(f"A report cannot end in {quoted(suffix)}. Use .html, .pdf or .xlsx.")
