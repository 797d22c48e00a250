"""What a plan achieves: its matrix, its use of each test, and its front beside the fixed designs'."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from classifier.inference.result import Result
from classifier.model.merits import MERITS
from classifier.model.uses import use_label
from classifier.trade.search.result import rising
from classifier.workspace import study_plans
from classifier.workspace.analysis import Analysis
from classifier.workspace.study_plans import Fronts
from layouts import formats, plans, theme, words
from layouts.figures import matrices
from layouts.figures.base import Figure, Json, axis, scatter
from layouts.tables import Table, Value


def plan_matrix(analysis: Analysis, design: Any = "a") -> Figure:
    own, name = analysis.design(design)
    return matrices.confusion(analysis.scores.headline(own), name)


def plan_use(analysis: Analysis, design: Any = "a") -> Figure:
    study, (own, name) = analysis.study, analysis.design(design)
    result, costs = analysis.scores.headline(own), own.costs
    used = [(test, use_label(own[test]), share, costs.of_tests[test]) for test, share in result.test_shares.items()]
    used += [("Shared cost", suite, share, costs.of_suites[suite]) for suite, share in result.suite_shares.items()]
    used = [each for place, each in enumerate(used) if place < len(own) or each[3]]
    rows: list[list[Value]] = [
        [
            test,
            sensor,
            formats.numeral(share, plans.share(share)),
            formats.amount(cost),
            formats.significant(share * cost),
        ]
        for test, sensor, share, cost in sorted(used, key=lambda each: -each[2] * each[3])
    ]
    idle = [test for test, share in result.test_shares.items() if not share]
    note = f"It comes to {plans.for_each(study, result.use_cost)}."
    if result.cost != result.use_cost:
        note += f" Over a volume of {formats.amount(study.volume)}, and with any purchase, "
        note += f"that is {formats.cost(study, result.cost)}."
    if error := result.use_cost_error:
        how = "an estimate" if result.modelled else result.method
        note += (
            f" That is {how}, with a standard error of up to {formats.significant(error, 2)} {words.an_object(study)}."
        )
    note += " These are the shares of the folds’ plans." * (not result.modelled and own.plan is not None)
    note += f" A test that no {study.object_name} gets need not be bought." * bool(idle and costs.purchase)
    source = "Sensor" if words.has_sensors(study) else "From"
    header = ["Test", source, f"Share of {words.objects(study)}", formats.cost_label(study, "Each use"), "On average"]
    return Figure(f"Where the cost goes, for {name}", note, Table(header, rows))


def plan_front(analysis: Analysis, design: Any = "a") -> Figure:
    return front_of(analysis, design, study_plans.fronts(analysis, analysis.design(design)[0]))


def front_of(
    analysis: Analysis, design: Any, found: Fronts, choosing: Callable[[Result], Json] | None = None
) -> Figure:
    """`choosing` gives the action of a click on a plan."""
    study, (own, name) = analysis.study, analysis.design(design)
    now = analysis.scores.headline(own)
    merit, form = formats.telling_merit(study, now, *found.plans), plans.form(own) or "in free order"

    found = replace(found, fixed=rising(found.fixed, merit))

    def points(results: Sequence[Result], title: str, texts: Sequence[str], mode: str, **settings: Any) -> Json:
        hover: Json = {"text": [formats.wrapped(each, 50, 4) for each in texts]}
        hover["hovertemplate"] = "Cost %{x:,.4~r}, %{y:.4g}<br>%{text}<extra></extra>"
        costs, merits = [each.cost for each in results], [each.merit(merit) for each in results]
        return scatter(costs, merits, title, mode, **hover, **settings)

    priced = [
        f"At a price of {formats.cost(study, each.design.plan.price)}" for each in found.plans if each.design.plan
    ]
    traces = [
        points(
            found.fixed,
            "The best fixed designs",
            [each.design.label(6) for each in found.fixed],
            "lines+markers",
            line={"shape": "hv", "color": theme.MUTED, "width": 1},
            marker={"color": theme.INK, "size": 5},
        ),
        points(
            found.plans,
            f"These tests, {form}",
            priced,
            "lines+markers",
            line={"color": theme.ACCENT, "width": 1.5},
            marker={"color": theme.ACCENT, "size": 8, "symbol": "diamond"},
            **{"customdata": [*map(choosing, found.plans)]} if choosing else {},
        ),
        points([now], "As it is now", [name], "markers", marker=theme.STAR)
        | {"hoverinfo": "skip", "hovertemplate": None},
    ]
    # The cheapest fixed designs would squeeze the plans into a corner.
    own_values = [each.merit(merit) for each in (now, *found.plans, *found.fixed[-1:])]
    values = [*own_values, *(each.merit(merit) for each in found.fixed)]
    best, worst_plan = (max(values), min(own_values)) if MERITS[merit].sign > 0 else (min(values), max(own_values))
    span = (best - worst_plan) or MERITS[merit].sign * 0.02
    layout = {
        "xaxis": axis(formats.cost_label(study, "Total cost"), rangemode="tozero", tickformat=",~f"),
        "yaxis": axis(
            MERITS[merit].label,
            range=[max(end, -0.01 * abs(best)) for end in sorted([worst_plan - 0.4 * span, best + 0.1 * span])],
        ),
        "showlegend": True,
    }
    listed = [
        *zip(priced, found.plans, strict=True),
        *((f"Fixed. {each.design.label()}", each) for each in found.fixed),
    ]
    rows: list[list[Value]] = [[text, each.cost, each.use_cost, each.merit(merit)] for text, each in listed]
    worst = max(each.merit_error(merit) for each in (now, *found.plans, *found.fixed))
    basis = (
        formats.predictions(worst)
        if now.modelled
        else (f"Scores are held out, ±{worst:.2g}. The fixed designs were chosen on these rows, so theirs run high.")
    )
    note = f"{'Click a plan to take its price. ' * bool(choosing)}{basis}"
    note += " The plans decide by this design’s own rule, and the fixed designs by the stated one." * bool(own.losses)
    note += " The fixed designs are shown whatever the capacities." * bool(study.requirements.capacity)
    header = ["Design", formats.cost_label(study, "Total cost"), f"For each {study.object_name}", MERITS[merit].label]
    return Figure(f"Plans against fixed designs, for {name}", note, Table(header, rows), traces, layout, 340)


KINDS: dict[str, Callable[..., Figure]] = {"plan_matrix": plan_matrix, "plan_use": plan_use, "plan_front": plan_front}
