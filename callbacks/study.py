"""The panels of Study."""

from callbacks.panels import Panels
from layouts.study import page

PANELS: Panels = {
    page.EDITOR: lambda visit: page.TABS.content(visit.analysis, visit.view),
    page.TAB_BAR: lambda visit: page.TABS.bar(visit.view),
    page.SUMMARY: lambda visit: page.summary(visit.analysis),
}
