"""The form of a design's plan: its stages, its price and the suites' capacities."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.sides import ComparedDesign
from classifier.model.study import Study
from classifier.workspace.analysis import Analysis
from classifier.workspace.edits.plans import FORMS, form_of
from layouts import controls, formats, plans
from layouts.components import View, note, picked, row
from layouts.controls import Json, attributes, blocking, button, edit, labelled, request
from layouts.explore.tests import side_picker
from layouts.trade.sidebar import capacities

_PRICE = "What it is worth paying to avoid one unit of loss. A higher price buys more tests and fewer mistakes."
_MOST_LISTED = 150  # Tests.


def chosen_side(analysis: Analysis, view: View) -> ComparedDesign:
    return analysis.sides[picked(view, "planned", "ab") == "b"]


def changing(study: Study, side: ComparedDesign, op: str, **details: Any) -> Json:
    """An edit of a plan, after which its tolls are found again."""
    action = edit(op, "comparison", side.side, **details)
    return action | (holding(side) | {"then": holding(side)} if study.requirements.capacity else {})


def holding(side: ComparedDesign) -> Json:
    return blocking(request("plan/capacity", side=side.side))


def finding(side: ComparedDesign, stages: int, style: str = "") -> Component:
    words = {2: "two", 3: "three"}[stages]
    action = blocking(request("plan/stages", side=side.side, stages=stages))
    return button(f"Find the best {words} stages", action, style=style, disabled=len(side.design) < stages)


def sidebar(analysis: Analysis, view: View) -> list[Any]:
    study, side = analysis.study, chosen_side(analysis, view)
    design, now = side.design, form_of(side.design)
    forms = [
        button(caption, changing(study, side, "set_form", value=form), aria_pressed=form == now)
        for form, caption in FORMS.items()
    ]
    parts: list[Any] = [
        row(
            html.H2("Plan a design"),
            controls.choice("Design to plan", "planned", {"a": "A", "b": "B"}, side.side),
            style="spread",
        ),
        side_picker(study, side),
        html.Div(forms, className="segments", role="group", **attributes(aria_label="Form of the plan")),
    ]
    if design.plan is None:
        return [*parts, note("Choose the design’s tests and looks on Explore, or take Trade’s recommendation.")]
    price = controls.number("Price of a mistake", design.plan.price, changing(study, side, "set_price"))
    return [
        *parts,
        row(
            labelled(formats.cost_label(study, "Price of a mistake"), price, hint=_PRICE, wide=True),
            style="inline apart",
        ),
        *(_stages(study, side) if now == "stages" else [note("Each next test depends on the readings so far.")]),
        row(finding(side, 2), finding(side, 3), style="finders"),
        capacities(study, design.costs.of_suites, holding(side)),
    ]


def _stages(study: Study, side: ComparedDesign) -> list[Component]:
    assert side.design.plan is not None
    stages, costs = side.design.plan.stages or (), side.design.costs
    numbers = {
        0: "A new first stage",
        **{n + 1: f"Stage {n + 1}" for n in range(len(stages))},
        len(stages) + 1: "A new last stage",
    }

    def chip(test: str, number: int) -> Component:
        action = changing(study, side, "move_test", test=test)
        suites = " + ".join(suite for suite, members in costs.members.items() if test in members)
        menu = controls.select(f"Stage of {test}", number, numbers, action, brief="Move")
        return html.Div(
            [html.Span(plans.with_looks(side.design, test)), html.Small(suites), menu],
            className="staged",
            title=test,
            **attributes(data_drag=action),
        )

    def box(number: int, title: str, tests: tuple[str, ...]) -> Component:
        chips = [chip(test, number) for test in tests[: _MOST_LISTED // len(stages)]]
        more = note(f"… and {len(tests) - len(chips)} more") if len(tests) > len(chips) else None
        style = "stage" if tests else "stage new"
        return html.Div([html.B(title), *chips, more], className=style, **attributes(data_stage=str(number)))

    boxes = [box(number, f"Stage {number}", stage) for number, stage in enumerate(stages, 1)]
    return [*boxes, box(len(stages) + 1, "Drag a test here for a new stage", ())]
