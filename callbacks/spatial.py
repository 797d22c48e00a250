"""The panels of Spatial."""

from callbacks.panels import Panels
from layouts.spatial import evidence, page, sidebar

PANELS: Panels = {
    page.MAPS: lambda visit: page.maps(visit.analysis),
    page.CONTROLS: lambda visit: sidebar.sidebar(visit.study, visit.view),
    page.TABS: lambda visit: evidence.tabs(visit.view),
    page.EVIDENCE: lambda visit: evidence.evidence(visit.analysis, visit.view),
}
