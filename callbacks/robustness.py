"""The panels of Robustness."""

from callbacks.panels import Panels
from layouts import robustness as page

PANELS: Panels = {
    page.ANSWER: lambda visit: visit.in_background(page.ANSWER, page.answer, rough_first=True),
    page.SETTINGS: lambda visit: page.settings(visit.analysis),
    page.CORRELATED: lambda visit: visit.in_background(page.CORRELATED, page.if_correlated),
    page.CAUSES: lambda visit: visit.in_background(page.CAUSES, lambda analysis: page.causes(analysis, visit.view)),
}
