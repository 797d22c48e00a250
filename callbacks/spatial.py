"""The panels of Spatial."""

from callbacks.panels import Panels
from layouts.spatial import evidence, page, sidebar

PANELS: Panels = {
    page.MAPS: lambda visit: visit.in_background(page.MAPS, page.maps),
    page.CONTROLS: lambda visit: sidebar.sidebar(visit.study, visit.view),
    page.TABS: lambda visit: evidence.TABS.bar(visit.view),
    page.EVIDENCE: lambda visit: visit.in_background(
        page.EVIDENCE, lambda analysis: evidence.TABS.content(analysis, visit.view)
    ),
}
