"""Plan: the form of a design's plan on the left, what it achieves on top, and the evidence below."""

import json
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.sides import ComparedDesign
from classifier.model.study import Study
from classifier.trade.search.result import wolf_classes
from classifier.workspace.analysis import Analysis
from classifier.workspace.edits.plans import form_of
from classifier.workspace.study_plans import Fronts
from layouts import controls, demands, plans, rules, verdicts, words
from layouts.components import View, exhibit, lead, note, panel, row, stack, with_sidebar, working
from layouts.controls import blocking, button, edit, named, request, show
from layouts.data import validation
from layouts.figures.flowcharts import flowchart
from layouts.figures.plans import front_of
from layouts.plan.sidebar import changing, chosen_side, finding, holding

ANSWER, SETTINGS, EVIDENCE, FRONT = "plan-answer", "plan-settings", "plan-evidence", "plan-front"
_CHART_WIDTH = 880  # As assets/pages.css keeps it.
_IN_FREE_ORDER = (
    " The order given here is that of the plan from all the rows, which Classify follows. The folds’ plans may start "
    "elsewhere, so their shares of each test differ from it."
)
_ON_ROWS = "Scores are held out: each fold follows a plan that was made without it. Classes count by their priors."


def page() -> Component:
    content = stack(panel(ANSWER, "card"), panel(EVIDENCE, "card optional"), panel(FRONT, "card optional"))
    return with_sidebar(panel(SETTINGS, "card"), content)


def worth_planning(analysis: Analysis, side: ComparedDesign) -> bool:
    return bool(side.design and (side.design.costs.use or side.design.plan or analysis.study.requirements.capacity))


def answer(analysis: Analysis, view: View) -> list[Any]:
    study, side = analysis.study, chosen_side(analysis, view)
    if not worth_planning(analysis, side):
        return _nothing_to_save(study, side)
    result = analysis.scores.headline(side.design)
    on_rows = _ON_ROWS + _IN_FREE_ORDER * (form_of(side.design) == "free")
    basis = validation.basis(analysis, "" if result.modelled else on_rows, [result])
    if side.design.plan is None:
        free = button("Find the best free order", changing(study, side, "set_form", value="free"))
        return [
            lead(plans.summary(analysis, result)),
            html.P("A plan makes each test only where it is worth its cost, and stops once the answer is sure enough."),
            _requirements(analysis, side, result),
            row(finding(side, 2, "primary"), finding(side, 3), free),
        ]
    fixed = analysis.scores.headline(side.design.with_plan(None))
    naming = controls.text("Name for this plan", "", named("name"), placeholder="A name for it", size=11)
    return [
        lead(plans.summary(analysis, result)),
        html.P(f"{plans.saving(study, result, fixed)} {rules.in_words(study, side.design)}".strip()),
        _requirements(analysis, side, result),
        basis if not result.modelled else validation.standing(analysis) if study.data else None,
        row(
            controls.form(edit("save_design", "comparison", side.side), "Save plan", naming, primary=True),
            button("Follow it on a case", show(page="classify", classifier=side.side)),
            button("Compare it in Explore", show(page="explore")),
            button("Check its robustness", show(page="robustness", doubted=side.side)),
        ),
    ]


def _nothing_to_save(study: Study, side: ComparedDesign) -> list[Any]:
    if not side.design:
        return [lead(words.NO_TESTS)]
    return [
        lead(f"These tests cost nothing to use, so every {study.object_name} may as well get every test."),
        html.P("A plan saves use costs: it makes each test only where that pays, and stops once it is sure enough."),
        row(
            button("Enter use costs", show(page="study", priced="use_cost", **{"set-up": "costs"}), style="primary"),
            button("Pay the purchase costs on each use", edit("pay_per_use")) if side.design.costs.purchase else None,
            button("Open an example", controls.command("example", name="satellite-tasking")),
        ),
    ]


def _requirements(analysis: Analysis, side: ComparedDesign, result: Result) -> Component | None:
    wanted = analysis.study.requirements
    if not (said := demands.judged(analysis.study, "It", result)):
        return None
    overloaded = side.design.plan and any(each.is_capacity for each in requirements.overruns(wanted, result))
    met, wolves = requirements.satisfied(wanted, result), wolf_classes(wanted, result)
    if met and wolves:
        said += f" It does so only by {verdicts.false_alarms(analysis.study, wanted, result)}."
    return row(
        html.P(said, className="worse" if not met else "caution" if wolves else "better"),
        button("Hold it to the capacities", holding(side)) if overloaded else None,
        button("Meet them at least cost", blocking(request("plan/meeting", side=side.side)))
        if wanted.demanding
        else None,
        style="spread",
    )


def evidence(analysis: Analysis, view: View) -> list[Any] | None:
    if (side := chosen_side(analysis, view)).design.plan is None:
        return None
    chart = flowchart(analysis, side.side)
    wide = exhibit(analysis, "flowchart", figure=chart.redrawn and chart.redrawn(_CHART_WIDTH), design=side.side)
    return [html.Div(wide, className="flowchart"), exhibit(analysis, "plan_matrix", design=side.side)]


def front(analysis: Analysis, view: View, found: Fronts | None, share: float | None) -> list[Any]:
    """`share` is that of the work done, while it is still going on."""
    study, side, found = analysis.study, chosen_side(analysis, view), found or Fronts()

    def choosing(result: Result) -> controls.Json:
        return edit("set_plan", "comparison", side.side, carried=json.dumps(designs.carried(study, result.design)))

    cancel = button("Cancel", request("plans/cancel"), "Cancel the front")
    stopped = row(
        note("The front was stopped early."), button("Go on", request("plans/restart")), style="centred caution"
    )
    figure = front_of(analysis, side.side, found, choosing)
    return [
        working(share, "Finding the front", cancel) if share is not None else None if found.finished else stopped,
        stack(
            exhibit(analysis, "plan_front", figure=figure, design=side.side),
            exhibit(analysis, "plan_use", design=side.side),
        ),
    ]
