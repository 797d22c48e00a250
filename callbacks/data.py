"""The panel of Data."""

from typing import Any

from callbacks.panels import Panels
from classifier.analysis import Analysis
from layouts.components import View
from layouts.data import choosing, page
from layouts.data.importing import importing


def _content(analysis: Analysis, view: View) -> Any:
    if origin := choosing.origin(view, page.KEY):
        return importing(analysis, view, origin)
    return page.own_rows(analysis)


PANELS: Panels = {
    page.CONTENT: lambda visit: visit.in_background(page.CONTENT, lambda analysis: _content(analysis, visit.view))
}
