"""The panels of Report."""

from typing import Any

from callbacks.panels import Panels, Visit
from classifier.workspace.analysis import Analysis
from layouts.report import content, page


def _preview(visit: Visit) -> Any:
    earlier = visit.workspace.analysis(visit.view["earlier"]["id"]) if visit.view.get("earlier") else None

    def draw(analysis: Analysis) -> Any:
        return page.preview(content.build(analysis, earlier))

    return visit.in_background(page.PREVIEW, draw)


PANELS: Panels = {
    page.HEAD: lambda visit: page.head(visit.study, visit.view),
    page.PREVIEW: _preview,
    page.SETTINGS: lambda visit: page.settings(visit.study, visit.view),
}
