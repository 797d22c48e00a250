"""The panels of Spatial, which show either a layout or a survey."""

from collections.abc import Callable
from typing import Any

from callbacks.panels import Panels, Visit
from classifier.workspace.analysis import Analysis
from layouts.components import View
from layouts.spatial import evidence, page, sidebar
from layouts.survey import evidence as survey_evidence
from layouts.survey import results
from layouts.survey import sidebar as survey_sidebar

_Draw = Callable[[Analysis, View], Any]


def _either(name: str, of_layout: _Draw, of_survey: _Draw) -> Callable[[Visit], Any]:
    def panel(visit: Visit) -> Any:
        draw = of_survey if _surveying(visit) else of_layout
        return visit.in_background(name, lambda analysis: draw(analysis, visit.view), rough_first=name == page.MAPS)

    return panel


def _surveying(visit: Visit) -> bool:
    return page.way(visit.study, visit.view) == page.POINTS


def _controls(visit: Visit) -> Any:
    if _surveying(visit):
        return visit.in_background(page.CONTROLS, survey_sidebar.sidebar)
    return sidebar.sidebar(visit.study, visit.view)


def _tabs(visit: Visit) -> Any:
    if not _surveying(visit):
        return evidence.TABS.bar(visit.view)
    return survey_evidence.TABS.bar(visit.view) if visit.study.points else None


PANELS: Panels = {
    page.MAPS: _either(
        page.MAPS, lambda analysis, _: page.maps(analysis), lambda analysis, _: results.answer(analysis)
    ),
    page.WAYS: lambda visit: page.ways(visit.study, visit.view),
    page.CONTROLS: _controls,
    page.TABS: _tabs,
    page.EVIDENCE: _either(page.EVIDENCE, evidence.TABS.content, survey_evidence.content),
}
