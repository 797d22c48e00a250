"""Trade: the requirements on the left, the recommendation on top, and the evidence below it."""

import json
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.inference.result import Result
from classifier.model import designs
from classifier.trade.search.result import CLOSE_COST, SearchResult
from classifier.workspace.advice import STURDY
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import controls, formats, plans, rules, verdicts, words
from layouts.components import View, card, lead, note, panel, row, stack, with_sidebar, working
from layouts.controls import button, edit, fresh, named, request, show
from layouts.data import validation
from layouts.figures import doubt, front

ANSWER, REQUIREMENTS, TABS, EVIDENCE = "trade-answer", "trade-requirements", "trade-tabs", "trade-evidence"
STURDINESS, ADVICE = "trade-sturdiness", "trade-advice"
_STURDY = edit("set_limit", "requirements", "confidence", value=STURDY)


def page() -> Component:
    return with_sidebar(
        panel(REQUIREMENTS, "card"),
        stack(
            stack(panel(ANSWER), panel(STURDINESS, "optional"), panel(ADVICE, "optional"), style="card"),
            card(panel(TABS), panel(EVIDENCE), style="workbench"),
        ),
    )


def answer(analysis: Analysis, found: SearchResult, view: View, share: float | None) -> list[Any]:
    """`share` is that of the search done, while it is still running."""
    chosen = front.selection(found, view.get("selected"))
    close = [
        button(
            f"{formats.merit_value(each.merit(found.merit))} for {formats.cost(analysis.study, each.cost)}",
            front.selecting(found, each),
            aria_pressed=each is chosen,
        )
        for each in found.close
    ]
    warning = verdicts.crying_wolf(analysis.study, found)
    chooser = " on the rows that chose it" * bool(found.confirmation)
    own_merit = formats.merit_value(found.choice.merit(found.merit))
    hint = f"They meet the requirements, cost at most {CLOSE_COST - 1:.0%} more, and score about as well or better."
    return [
        searching(share) if share is not None else None,
        row(
            note("The search was stopped early. This is the best so far."),
            button("Search again", request("search/restart")),
            style="centred caution",
        )
        if share is None and not found.finished
        else None,
        lead("So far: " * (share is not None) + verdicts.recommendation(analysis.study, found)),
        html.P(warning, className="caution") if warning else None,
        validation.basis(analysis, verdicts.search_basis(analysis, found), [found.quoted], "Its other scores"),
        row(
            html.Span(
                f"Too close to call, against its {own_merit}{chooser}:",
                className="note term",
                title=hint,
            ),
            html.Div(close, className="segments"),
            style="centred",
        )
        if close
        else None,
        _selected(analysis, found, chosen),
    ]


def sturdiness(analysis: Analysis, view: View) -> list[Any]:
    """What takes longer to say of the recommendation: its rule's price, and how often it survives doubt."""
    found, wanted = analysis.search.result(), analysis.study.requirements
    frail = analysis.sweeps.passing_share(found.choice.design) < STURDY and (wanted.confidence or 0) < STURDY
    shown = front.selection(found, view.get("selected")) is found.choice
    offer = button(f"Find the cheapest that passes {STURDY:.0%}", _STURDY)
    return [
        html.P(said) if shown and (said := verdicts.tuning(analysis, found, with_rule=False)) else None,
        row(
            html.P(doubt.survival(analysis, RECOMMENDED, standing_alone=True)),
            offer if frail and found.recommended else None,
            style="spread",
        ),
    ]


def advice(analysis: Analysis) -> Component | None:
    """Where the report will not recommend this page's design."""
    if analysis.advice.analysis is analysis:
        return None
    study, found = analysis.study, analysis.advice.found
    other = f"{verdicts.bought(study, found.quoted.design)} for {verdicts.cost(study, found.quoted)}"
    other += verdicts.other_limits(found, analysis.search.result())
    said = (
        f"This design is too near the limit. The report recommends a sturdier one: {other}. This page’s figures and "
        "downloads are of the frailer one, until you switch."
    )
    return row(html.P(said), button("Switch to the report’s design", _STURDY), style="spread centred caution")


def searching(share: float) -> Component:
    return working(share, "Searching", button("Cancel", request("search/cancel"), "Cancel the search"), style="aside")


def _selected(analysis: Analysis, found: SearchResult, chosen: Result) -> Component:
    study, own = analysis.study, chosen is found.choice
    title = "" if own else f"The selected design costs {formats.cost(study, chosen.cost)}. "
    name = f"{len(chosen.design)}-{words.means(study)} {'plan' if chosen.design.plan else 'design'}"
    carried = {"carried": json.dumps(designs.carried(study, chosen.design))}
    opening = fresh(edit("open_design", "comparison", "a", value=chosen.design, name=name, **carried))
    return stack(
        html.P([html.B(title), chosen.design.label(14), ". ", verdicts.achieved(study, found) if own else ""]),
        html.P(said) if (said := plans.in_words(analysis, found.quoted if own else chosen)) else None,
        html.P(said) if (said := rules.in_words(study, chosen.design)) else None,
        row(
            button("Open in Explore", opening | show(page="explore"), style="primary"),
            button("See its plan", opening | show(page="plan", planned="a")) if chosen.design.plan else None,
            button("Check its robustness", opening | show(page="robustness")),
            controls.form(
                fresh(edit("save_design", value=chosen.design, **carried)),
                "Save design",
                controls.text("Name for this design", "", named("name"), placeholder="A name for it", size=11),
            ),
            button(
                "Download as Python",
                fresh(
                    request(
                        "design.py", sensors=chosen.design, name="design.py", **designs.carried(study, chosen.design)
                    )
                ),
                style="quiet",
            ),
            None if own else button("Back to the recommendation", show(selected=None), style="quiet"),
        ),
    )
