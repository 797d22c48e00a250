"""The panels of Classify."""

from callbacks.panels import Panels
from layouts import classify as page

PANELS: Panels = {
    page.ANSWER: lambda visit: page.answer(visit.analysis, visit.view),
    page.READINGS: lambda visit: page.readings(visit.analysis, visit.view),
    page.CASES: lambda visit: visit.in_background(page.CASES, lambda analysis: page.whole_table(analysis, visit.view)),
}
