"""The cost–merit front, and the designs on it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.merits import MERITS
from classifier.model.uses import checked_use
from classifier.support.memo import digest
from classifier.trade.search.result import SearchResult, signed
from classifier.workspace.analysis import Analysis
from layouts import demands, formats, plans, theme
from layouts.figures.base import Figure, Json, axis, rule, scatter
from layouts.tables import Table, Value

_MOST_MARKED = 6  # Named designs on the plot.
_MOST_DEMANDED = 6  # Classes' rates in a table of designs.


def selecting(found: SearchResult, result: Result) -> Json:
    """Every point of a plot carries this, so it is a short digest rather than the design.

    It covers the recommendation too, so that a selection lapses when that changes.
    """
    return {"view": {"selected": _digest(found, result.design)}}


def selection(found: SearchResult, selected: object) -> Result:
    """The listed design that a view selects by its digest, or a pin by its sensors; or else the search's choice."""
    every = (found.choice, *found.front, *found.by_size, *found.close)
    if isinstance(selected, dict):
        uses, plan = {test: checked_use(use) for test, use in selected.items()}, getattr(selected, "plan", None)
        alike = [each for each in every if (dict(each.design), each.design.plan) == (uses, plan)]
        # The choice may be a design of the front with its rule tuned.
        tuned = bool(getattr(selected, "losses", None))
        return min(alike, key=lambda each: bool(each.design.losses) != tuned, default=found.choice)
    return next((each for each in every if _digest(found, each.design) == selected), found.choice)


def _digest(found: SearchResult, design: Design) -> str:
    return digest(repr((design, design.losses is None, design.plan, found.choice.design)))[:10]


def listed(found: SearchResult, chosen: Result) -> list[Result]:
    """The front, with the choice and the selection."""
    return sorted(dict.fromkeys([*found.listed, chosen]), key=lambda each: (each.cost, signed(each, found.merit)))


def method(found: SearchResult) -> str:
    count = f"{found.designs:,}" if found.designs < 1e9 else f"about 1e{math.log10(found.designs):.0f}"
    if not found.finished:
        how = f"The search of {count} designs has not run to its end, so these are only the best so far."
    elif found.exhaustive:
        how = f"All {count} designs were searched."
    elif found.listable:
        how = f"All {count} designs were screened, but not all that came close were settled; a better one may exist."
    else:
        how = f"A beam search was used, since {count} designs are too many to list; a better one may exist."
    rationed = any(share < 1 for share in found.requirements.capacity.values())
    how += " That count is of those that need no suite with a capacity." * (rationed and found.planned)
    how += " Plans in free order were searched too, at a range of prices; a better one may exist." * found.planned
    worst = max(each.merit_error(found.merit) for each in found.front)
    if found.confirmation:
        scores = (
            f"Scores are held out, on the {found.choice.draws.sum():,.0f} rows that chose the designs, so they run "
            f"high; ±{worst:.2g}."
        )
    else:
        scores = "Scores are the model’s predictions, " + (
            f"with standard errors up to {worst:.2g}." if worst else "exact."
        )
    how += " Only the star’s rule is tuned to the demands; the other designs keep the study’s own." * bool(
        found.choice.design.losses
    )
    asked = MERITS[found.requirements.merit].label.lower()
    return f"{how} {scores}" + (
        f" The {asked} is zero for every design scored, so accuracy ranks them."
        if found.merit != found.requirements.merit
        else ""
    )


def _designs_table(analysis: Analysis, results: Sequence[Result]) -> Table:
    found = analysis.search.result()
    wanted, named = found.requirements, "Recommended" if found.recommended else "Closest"
    demanded = [each.measure for each in requirements.demands(wanted) if not each.measure.is_merit]
    measured = [*demanded[:_MOST_DEMANDED], *map(Measure, dict.fromkeys([found.merit, *MERITS]))]
    costs = Table([""], [[each.cost] for each in results]).shown()  # They need none of the rates' further decimals.
    judged = wanted.demanding or wanted.limiting
    rows: list[list[Value]] = [
        [
            formats.numeral(each.cost, cost),
            formats.amount(len(each.design)),
            *(measure.of(each) for measure in measured),
            *["yes" if requirements.satisfied(wanted, each) else "no"] * judged,
            f"{named}. " * (each is found.choice)
            + "Tuned rule. " * bool(each.design.losses)
            + plans.label(each.design),
        ]
        for each, [cost] in zip(results, costs, strict=True)
    ]
    measures = [formats.capitalised(str(each)) for each in measured]
    meets = "Meets, on the rows that chose" if found.confirmation else "Meets"
    meets += ", by this rule" * bool(found.choice.design.losses)
    header = [formats.cost_label(analysis.study), "Tests", *measures, *[meets] * judged, "Sensors"]
    return Table(header, rows, demands.decimals_to_tell(wanted, measured, results))


def front(analysis: Analysis, selected: Any = "") -> Figure:
    study, found = analysis.study, analysis.search.result()
    wanted, merit, chosen = found.requirements, found.merit, selection(found, selected)

    def points(results: Sequence[Result], name: str, mode: str = "markers", **settings: Any) -> Json:
        hover = {
            "customdata": [selecting(found, each) for each in results],
            "text": [formats.wrapped(plans.label(each.design, 6), 50, 4) for each in results],
            "hovertemplate": "Cost %{x:,.6~r}, %{y:.4g}<br>%{text}<extra></extra>",
        }
        return scatter(
            [each.cost for each in results], [each.merit(merit) for each in results], name, mode, **hover, **settings
        )

    errors = {
        "array": [each.merit_error(merit) for each in found.front],
        "thickness": 1,
        "width": 0,
        "color": theme.MUTED,
    }
    traces = [
        points(
            found.front,
            "Best for its cost",
            "lines+markers",
            line={"shape": "hv", "color": theme.MUTED, "width": 1},
            marker={"color": [theme.ACCENT if each.design.plan else theme.INK for each in found.front], "size": 6},
            error_y=errors,
        )
    ]
    if found.planned:
        line = {"shape": "hv", "color": theme.MUTED, "width": 1, "dash": "5px,3px"}
        costs, merits = zip(*((each.cost, each.merit(merit)) for each in found.fixed_front), strict=True)
        traces.insert(0, scatter(costs, merits, "With no plan", line=line, hoverinfo="skip"))
    for position, name in enumerate(study.design_names[:_MOST_MARKED]):
        named = analysis.scores.headline(designs.resolve(analysis.study, name))
        marker = {
            "color": theme.design_colour(study, name),
            "size": 11,
            "symbol": theme.SYMBOLS[position % len(theme.SYMBOLS)],
        }
        traces.append(scatter([named.cost], [named.merit(merit)], name, "markers", marker=marker))
    traces.append(points([found.choice], "Recommended" if found.recommended else "Closest", marker=theme.STAR))
    if chosen is not found.choice:
        traces.append(
            points(
                [chosen],
                "Selected",
                marker={"symbol": "circle-open", "size": 16, "color": theme.ACCENT, "line": {"width": 2.5}},
            )
        )
    limits = [rule(wanted.budget, vertical=True)] if wanted.budget is not None else []
    limits += [rule(each.threshold) for each in requirements.demands(wanted) if each.measure == Measure(merit)]
    layout = {
        "xaxis": axis(formats.cost_label(study), rangemode="tozero", tickformat=",~f"),
        "yaxis": axis(MERITS[merit].label),
        "shapes": limits,
        "showlegend": True,
    }
    note = method(found) + " Blue points are plans." * found.planned + " Dotted lines are requirements." * bool(limits)
    note += " Named designs are scored on all the rows." if found.confirmation else ""
    table = _designs_table(analysis, listed(found, chosen))
    return Figure(f"{MERITS[merit].label} against cost", note, table, traces, layout, 350)


def front_table(analysis: Analysis, selected: Any = "") -> Figure:
    found = analysis.search.result()
    shown = listed(found, selection(found, selected))
    return Figure("The designs on the front", method(found), _designs_table(analysis, shown))


def by_size(analysis: Analysis) -> Figure:
    found = analysis.search.result()
    return Figure("The best design for each number of tests", method(found), _designs_table(analysis, found.by_size))


KINDS: dict[str, Callable[..., Figure]] = {"front": front, "front_table": front_table, "by_size": by_size}
