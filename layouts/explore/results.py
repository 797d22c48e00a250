"""The answer: a sentence, the merits, and both matrices with their difference."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.model.losses import NO_DECISION
from classifier.workspace.analysis import Analysis
from layouts import demands, formats, lettering, plans, rules, theme, verdicts
from layouts.components import View, chip, export_button, lead, note, row, side_chip
from layouts.controls import button, edit, show
from layouts.data import validation
from layouts.explore import large_matrix, tiles
from layouts.figures import matrices

MOST_TABULATED = 7  # Classes whose three matrices fit side by side.

# In ems: the three matrices' width on a 1280 px screen, what one class takes of it, and a line of a heading.
_MATRICES_WIDTH, _CLASS_WIDTH, _HEADING_WIDTH = 74, 10, 10


def results(analysis: Analysis, baseline: Analysis | None, view: View) -> list[Any]:
    now = analysis.compared[: len(analysis.sides.distinct)]
    before = (baseline.compared if baseline else (None, None))[: len(now)]
    pin = [
        button("What changed", show(tab="history"), style="quiet") if baseline else None,
        button("Pin again" if baseline else "Pin as baseline", edit("pin")),
        button("Unpin", edit("unpin"), style="quiet") if baseline else None,
    ]
    tabulated = len(now[0].outcome_names) <= MOST_TABULATED
    return [
        row(lead(verdicts.comparison(analysis)), *pin, style="spread"),
        _against_requirements(analysis),
        _own_rules(analysis),
        validation.standing(analysis),
        *tiles.tiles(analysis, now, before),
        _tables(analysis, now, before, view) if tabulated else large_matrix.shown(analysis, view),
    ]


def _against_requirements(analysis: Analysis) -> Component | None:
    study, lines = analysis.study, []
    for side, result in zip(analysis.sides.distinct, analysis.compared, strict=False):
        if words := demands.judged(study, side.side.upper(), result):
            mark, style = ("✓", "better") if requirements.satisfied(study.requirements, result) else ("✗", "worse")
            sure = not requirements.within_noise(study.requirements, result)
            lines.append(html.Span(f"{mark if sure else '?'} {words} ", className=style if sure else ""))
    return html.P(lines, id="requirements-met") if lines else None


def _own_rules(analysis: Analysis) -> Component | None:
    said = [
        words.replace("Its", f"{side.side.upper()}’s", 1)
        for side, result in zip(analysis.sides.distinct, analysis.compared, strict=False)
        for words in (plans.in_words(analysis, result), rules.in_words(analysis.study, side.design))
        if words
    ]
    return note(" ".join(said)) if said else None


def _tables(analysis: Analysis, now: Sequence[Result], before: Sequence[Result | None], view: View) -> Component:
    blocks: list[Component] = []
    classes = now[0].classes
    names_fit = max(map(lettering.width, classes)) <= min(
        _MATRICES_WIDTH - _CLASS_WIDTH * len(now[0].outcome_names), 16
    )
    headings = lettering.abbreviated(tuple(side.name for side in analysis.sides), _HEADING_WIDTH, 2)
    for side, heading, result, old in zip(analysis.sides, headings, now, before, strict=False):
        moved = result.outcomes - old.outcomes if old and old.outcome_names == result.outcome_names else None

        def cell(i: int, j: int, result: Result = result, moved: Any = moved) -> Component:
            value = float(result.outcomes[i, j])
            step = [html.Small(formats.change(moved[i, j]))] if moved is not None and abs(moved[i, j]) >= 5e-4 else []
            exactly = f"{value:.6g}" + ("" if result.exact else f" ± {result.outcome_errors[i, j]:.2g}")
            return html.Td(
                [formats.probability(value), *step], style=theme.shade(theme.PROBABILITY_SCALE, value), title=exactly
            )

        export = export_button(f"matrix {side.side.upper()}", "matrix", side=side.side)
        title = [side_chip(analysis.study, side) if now[1:] else None, html.H2(heading, title=side.name), export]
        table = matrix_table(f"matrix-{side.side}", result, cell, named=names_fit and not blocks)
        blocks.append(_block(title, table, formats.basis(result)))
    shown = bool(view.get("difference"))
    blocks += [_difference(now)] if shown and now[1:] else []
    switch = button(
        "Hide the difference" if shown else "Show the difference", show(difference=not shown), style="quiet"
    )
    undecided = note("The column marked ? is no decision.") if len(now[0].outcome_names) > len(classes) else None
    below = [None if names_fit else _key(classes), undecided]
    return html.Div([html.Div(blocks, className="matrices"), *below, switch if now[1:] else None], className="tables")


def _difference(now: Sequence[Result]) -> Component:
    gaps = now[0].outcomes - now[1].outcomes
    reach = matrices.difference_reach(gaps)

    def gap(i: int, j: int) -> Component:
        return html.Td(
            formats.change(gaps[i, j]), style=theme.shade(theme.DIFFERENCE_SCALE, (1 + gaps[i, j] / reach) / 2)
        )

    title = [html.H2("Difference, A − B"), export_button("the difference", "difference")]
    return _block(title, matrix_table("matrix-difference", now[0], gap), matrices.difference_provenance(*now))


def _class_chips(classes: Sequence[str]) -> list[Component]:
    return [chip(str(i + 1), theme.class_colour(i), each) for i, each in enumerate(classes)]


def _key(classes: Sequence[str]) -> Component:
    """For names that are too long to stand beside their rows."""
    entries = [html.Span([mark, name]) for mark, name in zip(_class_chips(classes), classes, strict=True)]
    return html.Div([*entries, note("Rows are true classes, and columns decisions.")], className="class-key")


def _block(title: list[Any], table: Component, provenance: str) -> Component:
    return html.Div([html.Div(title, className="heading"), table, note(formats.sentence(provenance))])


def matrix_table(name: str, result: Result, cell: Callable[[int, int], Component], named: bool = False) -> Component:
    """Rows are the truth. Classes go by number and colour, and the named table is the key to the rest."""
    classes, outcomes = result.classes, len(result.outcome_names)
    chips, share = (
        [*_class_chips(classes), chip("?", theme.MUTED, NO_DECISION)][:outcomes],
        {"width": f"{100 / outcomes:.1f}%"},
    )
    corner = html.Td("True\u00a0↓ Decided\u00a0→" if named else "", className="corner")
    rows = [
        html.Tr(
            [
                html.Th(html.Div([html.Span(each), chips[i]]) if named else chips[i], scope="row"),
                *(cell(i, j) for j in range(outcomes)),
            ]
        )
        for i, each in enumerate(classes)
    ]
    header = html.Thead(html.Tr([corner, *(html.Th(each, scope="col", style=share) for each in chips)]))
    return html.Table([header, html.Tbody(rows)], id=name, className="matrix named" if named else "matrix")
