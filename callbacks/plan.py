"""The panels of Plan, and the requests that find a plan for an edit to take."""

import json
from typing import Any

from flask import Blueprint, request

from callbacks.panels import PATIENCE, Panels, Visit
from callbacks.workspace import Workspace
from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.settings import Plan
from classifier.support.errors import StudyError
from classifier.trade.plans import planning, prices
from classifier.workspace import study_plans
from classifier.workspace.analysis import Analysis
from classifier.workspace.effort import Effort
from classifier.workspace.jobs import Job
from layouts import verdicts, words
from layouts.plan import page, sidebar

Reply = dict[str, Any]
_NONE_MEETS = (
    "No plan was found for these sensors that meets the demands within the limits, "
    "except by ignoring its readings. Trade can try other sensors."
)
_HEAD_START = 0.15  # Seconds for which the front leaves the cores to the answer.


def _front(visit: Visit) -> Any:
    study, tables, side = visit.study, visit.workspace.tables, sidebar.chosen_side(visit.analysis, visit.view)
    if not page.worth_planning(visit.analysis, side):
        return None

    def work(job: Job) -> study_plans.Fronts:
        job.done.wait(_HEAD_START)
        return study_plans.fronts(Analysis(study, tables, Effort(progress=job.progress)), side.design, job.offer)

    job = visit.workspace.jobs.run((visit.draft_id, "plans"), study_plans.fronts_key(visit.analysis, side.design), work)
    visit.waiting = not job.finishes(0 if visit.rough else PATIENCE)
    return page.front(visit.analysis, visit.view, job.result(), job.share if visit.waiting else None)


PANELS: Panels = {
    page.ANSWER: lambda visit: visit.in_background(
        page.ANSWER, lambda each: page.answer(each, visit.view), rough_first=True
    ),
    page.SETTINGS: lambda visit: sidebar.sidebar(visit.analysis, visit.view),
    page.EVIDENCE: lambda visit: visit.in_background(page.EVIDENCE, lambda each: page.evidence(each, visit.view)),
    page.FRONT: _front,
}


def blueprint(workspace: Workspace) -> Blueprint:
    routes = Blueprint("plans", __name__, url_prefix="/api/drafts/<draft>/plan")

    def asked(draft: str) -> tuple[Analysis, Design, list[str]]:
        analysis = workspace.analysis(draft)
        side = analysis.sides[request.get_json().get("side") == "b"]
        if not side.design:
            raise StudyError(words.NO_TESTS)
        return analysis, side.design, ["comparison", side.side]

    def taking(analysis: Analysis, path: list[str], design: Design) -> Reply:
        carried = json.dumps(designs.carried(analysis.study, design))
        return {"edit": {"op": "set_plan", "path": path, "fields": {"carried": carried}}}

    @routes.post("/stages")
    def stages(draft: str) -> Reply:
        analysis, design, path = asked(draft)
        design = design.with_plan(Plan(price=prices.plan_of(analysis.study, design).price))
        found = planning.in_stages(analysis.study, design, request.get_json().get("stages")).design
        if analysis.study.requirements.capacity and (score := study_plans.score(analysis, design)):
            found = planning.within_capacity(analysis.study, study_plans.steerable(analysis, found), score=score).design
        return taking(analysis, path, found)

    @routes.post("/capacity")
    def capacity(draft: str) -> Reply:
        analysis, design, path = asked(draft)
        if design.plan is None:
            return {}
        found = planning.within_capacity(
            analysis.study, study_plans.steerable(analysis, design), score=study_plans.score(analysis, design)
        )
        return {} if found.design.plan == design.plan else taking(analysis, path, found.design)

    @routes.post("/meeting")
    def least_cost(draft: str) -> Reply:
        analysis, design, path = asked(draft)
        from classifier.trade.plans import meeting

        start, rows = study_plans.steerable(analysis, design), analysis.tables.rows.scoring(design)
        if (found := meeting.meeting(analysis.study, start, rows=rows)) is None:
            raise StudyError(_NONE_MEETS)
        limits = verdicts.with_limits(found)
        if found.choice.design == design:
            return {"notice": f"No cheaper plan was found that meets the requirements{limits}."}
        notice = {"notice": f"This is the cheapest plan found that meets the requirements{limits}."}
        return taking(analysis, path, found.choice.design) | notice

    return routes
