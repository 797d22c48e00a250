"""The panels of Classify."""

from callbacks.panels import Panels
from layouts.classify import page, readings
from layouts.classify.whole_table import whole_table

PANELS: Panels = {
    page.ANSWER: lambda visit: page.answer(visit.analysis, visit.view),
    page.READINGS: lambda visit: readings.readings(visit.analysis, visit.view),
    page.CASES: lambda visit: visit.in_background(page.CASES, lambda analysis: whole_table(analysis, visit.view)),
}
