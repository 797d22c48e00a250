"""The panels of Trade, which share one search."""

from collections.abc import Callable
from functools import partial
from typing import Any

from callbacks.panels import PATIENCE, Panels, Visit, WaitingError
from classifier.trade.search.result import SearchResult
from classifier.workspace.analysis import Analysis
from classifier.workspace.effort import Effort
from classifier.workspace.jobs import Job
from layouts.components import View
from layouts.trade import evidence, page, sidebar


def _search(visit: Visit, hurried: bool) -> Job:
    study, tables = visit.study, visit.workspace.tables

    def work(job: Job) -> SearchResult:
        return Analysis(study, tables, Effort(progress=job.progress)).search.run(job.offer)

    job = visit.workspace.jobs.run((visit.draft_id, "search"), visit.analysis.search.key, work)
    (job.answered if hurried else job.done).wait(PATIENCE)
    visit.waiting = not job.finishes()
    return job


def _answer(visit: Visit) -> Any:
    job = _search(visit, hurried=visit.rough)
    if (found := job.result()) is None:
        return page.searching(job.share)
    return page.answer(visit.analysis, found, visit.view, job.share if visit.waiting else None)


def _after_a_search_with_demands(name: str, draw: Callable[[Analysis, View], Any], visit: Visit) -> Any:
    job = _search(visit, hurried=False)
    if job.error or visit.waiting or not visit.study.requirements.demanding:
        return None
    return visit.in_background(name, lambda analysis: draw(analysis, visit.view), job.value)


def _evidence(visit: Visit) -> Any:
    job = _search(visit, hurried=False)
    if job.error:
        return None
    if job.value is None:
        raise WaitingError(job.share)
    return visit.in_background(page.EVIDENCE, lambda analysis: evidence.TABS.content(analysis, visit.view), job.value)


PANELS: Panels = {
    page.ANSWER: _answer,
    page.STURDINESS: partial(_after_a_search_with_demands, page.STURDINESS, page.sturdiness),
    page.ADVICE: partial(_after_a_search_with_demands, page.ADVICE, lambda analysis, _: page.advice(analysis)),
    page.REQUIREMENTS: lambda visit: sidebar.sidebar(visit.study),
    page.TABS: lambda visit: evidence.TABS.bar(visit.view),
    page.EVIDENCE: _evidence,
}
