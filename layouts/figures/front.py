"""The cost–merit front, and the designs on it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from classifier import designs
from classifier.analysis import Analysis
from classifier.memo import digest
from classifier.merits import MERITS
from classifier.result import Result
from classifier.study import suite_and_grade
from classifier.trade import requirements
from classifier.trade.found import Found, signed
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, labelled_axis, rule, scatter
from layouts.tables import Table, Value

_MOST_MARKED = 6  # Named designs on the plot.


def selecting(result: Result) -> Json:
    """Every point of a plot carries this, so it is a short digest rather than the design."""
    return {"view": {"selected": digest(result.design)[:10]}}


def selection(found: Found, selected: object) -> Result:
    """The listed design that a view or a pin selects, or else the search's own choice."""
    every = (*found.front, *found.by_size, *found.close)
    return next((each for each in every if selecting(each)["view"]["selected"] == selected), found.choice)


def listed(found: Found, chosen: Result) -> list[Result]:
    """The front, with the choice and the selection, which requirements may have put just behind it."""
    return sorted(
        dict.fromkeys([*found.front, found.choice, chosen]), key=lambda each: (each.cost, signed(each, found.merit))
    )


def method(found: Found) -> str:
    count = f"{found.designs:,}" if found.designs < 1e9 else f"about 1e{math.log10(found.designs):.0f}"
    if not found.finished:
        how = f"The search of {count} designs was stopped early, so these are only the best so far."
    elif found.exhaustive:
        how = f"All {count} designs were searched."
    else:
        how = f"A beam search was used, since {count} designs are too many to list; a better one may exist."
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
    asked = MERITS[found.requirements.merit].label.lower()
    return f"{how} {scores}" + (
        f" The {asked} is zero for every design, so accuracy ranks them."
        if found.merit != found.requirements.merit
        else ""
    )


def listing(analysis: Analysis, results: Sequence[Result]) -> Table:
    found = analysis.search()
    merits = [found.merit, *(name for name in MERITS if name != found.merit)]
    judged = found.requirements.demanding or found.requirements.budget is not None
    rows: list[list[Value]] = [
        [
            each.cost,
            len(each.design),
            *(each.merit(name) for name in merits),
            *["no" if requirements.shortfalls(analysis.study, found.requirements, each) else "yes"] * judged,
            formats.sensors(each.design),
        ]
        for each in results
    ]
    return Table(
        [
            formats.cost_label(analysis.study),
            "Tests",
            *(MERITS[name].label for name in merits),
            *["Meets"] * judged,
            "Sensors",
        ],
        rows,
    )


def front(analysis: Analysis, selected: str = "") -> Figure:
    study, found = analysis.study, analysis.search()
    wanted, merit, chosen = found.requirements, found.merit, selection(found, selected)

    def points(results: Sequence[Result], name: str, mode: str = "markers", **settings: Any) -> Json:
        hover = {
            "customdata": [selecting(each) for each in results],
            "hovertemplate": "Cost %{x}<br>%{y:.4g}<extra></extra>",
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
            marker={"color": theme.INK, "size": 6},
            error_y=errors,
        )
    ]
    for position, name in enumerate(study.design_names[:_MOST_MARKED]):
        named = analysis.headline(analysis.named(name))
        marker = {
            "color": theme.design_colour(study, name),
            "size": 11,
            "symbol": theme.SYMBOLS[position % len(theme.SYMBOLS)],
        }
        traces.append(
            scatter([named.cost], [named.merit(merit)], formats.shortened(name, 30), "markers", marker=marker)
        )
    star = {"symbol": "star", "size": 17, "color": "#f2b400", "line": {"color": theme.INK, "width": 1}}
    traces.append(points([found.choice], "Recommended" if found.recommended else "Closest", marker=star))
    if chosen is not found.choice:
        traces.append(
            points(
                [chosen],
                "Selected",
                marker={"symbol": "circle-open", "size": 16, "color": theme.ACCENT, "line": {"width": 2.5}},
            )
        )
    limits = [rule(wanted.budget, vertical=True)] if wanted.budget is not None else []
    limits += [rule(wanted.required_merit)] if wanted.required_merit is not None and merit == wanted.merit else []
    layout = {
        "xaxis": axis(formats.cost_label(study), rangemode="tozero"),
        "yaxis": axis(MERITS[merit].label),
        "shapes": limits,
        "showlegend": True,
    }
    note = method(found) + " Dotted lines are requirements." * bool(limits)
    return Figure(f"{MERITS[merit].label} against cost", note, listing(analysis, found.front), traces, layout, 350)


def usage(analysis: Analysis, selected: str = "") -> Figure:
    study, found = analysis.study, analysis.search()
    chosen = selection(found, selected)
    shown = listed(found, chosen)
    # Tests go in the order in which they first earn their place.
    tests = [*dict.fromkeys(test for each in shown for test in each.design)]
    cells: dict[Any, list[tuple[int, int]]] = {}
    for column, each in enumerate(shown):
        for test, use in each.design.items():
            suite, grade = suite_and_grade(use)
            cells.setdefault((study.design_names.index(suite), grade is not None), []).append(
                (column, tests.index(test))
            )
    traces = []
    for (position, graded), places in sorted(cells.items()):
        suite = study.design_names[position]
        symbol = theme.SYMBOLS[position % len(theme.SYMBOLS)] + "-open" * graded
        marker = {
            "color": theme.design_colour(study, suite),
            "symbol": symbol,
            "size": min(11, max(4, 260 // len(shown))),
            "line": {"width": 1.8 * graded},
        }
        texts = [formats.plain(designs.use_label(shown[column].design[tests[row]])) for column, row in places]
        clicks: Json = {"customdata": [selecting(shown[column]) for column, _ in places]}
        traces.append(
            scatter(
                [column for column, _ in places],
                [row for _, row in places],
                formats.shortened(suite, 30) + ", another grade" * graded,
                "markers",
                marker=marker,
                text=texts,
                hovertemplate="%{y}: %{text}<extra></extra>",
                **clicks,
            )
        )
    every, at = math.ceil(len(shown) / 14), shown.index(chosen)
    across = labelled_axis(f"{formats.cost_label(study)} of each design", [formats.amount(each.cost) for each in shown])
    across |= {key: across[key][::every] for key in ("tickvals", "ticktext")}
    band = {
        "type": "rect",
        "x0": at - 0.5,
        "x1": at + 0.5,
        "yref": "y domain",
        "y0": 0,
        "y1": 1,
        "fillcolor": "#fbe9ad",
        "line": {"width": 0},
        "layer": "below",
    }
    layout = {
        "xaxis": across,
        "yaxis": labelled_axis("", tests, downward=True) | {"showgrid": True},
        "shapes": [band],
        "showlegend": True,
    }
    rows: list[list[Value]] = [
        [each.cost, *(designs.use_label(each.design[test]) if test in each.design else "" for test in tests)]
        for each in shown
    ]
    note = f"The shaded column is the {'search’s choice' if chosen is found.choice else 'selected design'}."
    return Figure(
        "Which sensors each design uses",
        note,
        Table([formats.cost_label(study), *tests], rows),
        traces,
        layout,
        max(350, 120 + 14 * len(tests)),
    )


def by_size(analysis: Analysis) -> Figure:
    found = analysis.search()
    return Figure("The best design for each number of tests", method(found), listing(analysis, found.by_size))


KINDS: dict[str, Callable[..., Figure]] = {"front": front, "usage": usage, "by_size": by_size}
