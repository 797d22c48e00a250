"""The panel of Data."""

from callbacks.panels import Panels
from layouts.data import importing, page

PANELS: Panels = {
    page.CONTENT: lambda visit: visit.in_background(
        page.CONTENT, lambda analysis: importing.content(analysis, visit.view), rough_first=True
    )
}
