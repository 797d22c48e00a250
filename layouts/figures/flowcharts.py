"""A plan as a flowchart, with the share of objects on each path."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from classifier.inference.plans import planner
from classifier.inference.problem import Problem
from classifier.inference.result import Result
from classifier.model import looks
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support.errors import StudyError, listing
from classifier.trade.plans import accounts
from classifier.trade.plans.accounts import Branch
from classifier.workspace.analysis import Analysis
from layouts import formats, plans, words
from layouts.figures.base import Figure, Json, label
from layouts.figures.boxes import SIZE, Box, Drawing, arrow, chart
from layouts.tables import Table, Value

_GAP, _BETWEEN_STAGES = 8, 30  # In pixels.
_MOST_ROWS, _MOST_RULES, _MOST_TESTS, _MOST_STEPS = 12, 7, 12, 5


def flowchart(analysis: Analysis, design: Any = "a") -> Figure:
    own, name = analysis.design(design)
    if own.plan is None:
        raise StudyError("This design has no plan. Give it one on the Plan page.")
    title, result = f"The order of testing, for {name}", analysis.scores.headline(own)
    draw = _in_stages if accounts.stages_of(analysis.study, own) else _in_free_order
    draw = draw if any(result.test_shares.values()) else _without_tests
    note, table, drawing = draw(analysis, result)
    task = Problem.of(analysis.study, own).task
    assert task is not None
    many = words.objects(analysis.study)
    proven = "No plan of this form does better" if planner.is_exact(task) else f"It is fitted to simulated {many}"
    if own.plan.tolls:
        proven = f"Some capacity may stay idle, since {many} that read alike go on together. It keeps to the capacities"
    return chart(
        title,
        f"{note} {proven}, with a mistake priced at {formats.cost(analysis.study, own.plan.price)}.",
        table,
        drawing,
    )


def _without_tests(analysis: Analysis, result: Result) -> tuple[str, Table, Callable[[int], Drawing]]:
    design, many = result.design, words.objects(analysis.study)
    assert design.plan is not None
    tied = [name for name, share in zip(result.outcome_names, result.overall(result.outcomes), strict=True) if share]
    outcome = f"a tie between {listing(tied, most=5)}" if tied[1:] else tied[0]

    def draw(width: int) -> Drawing:
        return [Box.of((0, 1), width, f"All {many}: 100%", [f"Make no test. The outcome is {outcome}."], True)], [], []

    advice = "A higher price would buy some tests."
    if design.plan.tolls or plans.overloaded_at_first(analysis.study, design):
        advice = f"All {many} get the first stage, so fill that from suites that can take them all."
    return advice, Table([f"Share of {many}", "Outcome"], [[1, outcome]]), draw


def _in_stages(analysis: Analysis, result: Result) -> tuple[str, Table, Callable[[int], Drawing]]:
    design, many = result.design, words.objects(analysis.study)
    assert design.plan is not None
    if design.plan.stages is None:
        result = analysis.scores.predicted(design)  # Each fold of the rows has an order of its own.
    assert result.usage is not None
    stopped, right = (result.overall(each).tolist() for each in (result.usage.stopped, result.usage.right))
    stages = accounts.stages_of(analysis.study, design) or []
    if cut := design.plan.stages is None and len(stages) > _MOST_STEPS:
        stages[_MOST_STEPS - 1 :] = [[*chain.from_iterable(stages[_MOST_STEPS - 1 :])]]
    stops, made = analysis.remembered.answer(accounts.stops, design, len(stages) - 1), 0
    steps: list[tuple[float, tuple[str, list[str]], float, tuple[str, list[str]]]] = []
    rows: list[list[Value]] = []
    for number, stage in enumerate(stages):
        ends, made, going = slice(made + 1, made + len(stage) + 1), made + len(stage), result.test_shares[stage[0]]
        share = sum(stopped[ends])
        tests = listing((plans.with_looks(design, test) for test in stage), most=_MOST_TESTS)
        rules = [
            "Make these in turn, and stop once sure enough" if cut else "Decide by the rule, from all the readings"
        ]
        if number < len(stops):
            own = stops[number] if stops[number][_MOST_RULES:] else sorted(stops[number], key=lambda each: each.outcome)
            rules = [plans.stopping_rule(result.outcome_names, len(result.classes), each) for each in own]
        rightly = sum(right[ends]) / share if share else float("nan")
        ending = f"{plans.share(share)} stop here" + f", {formats.percent(rightly)} of them rightly" * bool(share)
        shown = [*rules[:_MOST_RULES], *[f"… and {len(rules) - _MOST_RULES} more"] * (len(rules) > _MOST_RULES)]
        testing = f"Stage {number + 1}: {plans.share(going)} of {many}", [tests]
        steps.append((going, testing, share, (ending, shown * bool(share))))
        rows.append([f"Stage {number + 1}", tests, going, share, rightly, "; ".join(rules)])

    def draw(width: int) -> Drawing:
        boxes, arrows, labels, top = list[Box](), list[Json](), list[Json](), 0.0
        for going, testing, stopping, ending in steps:
            pair = Box.of((0, 0.4), width, *testing, False), Box.of((0.46, 1), width, *ending, True)
            middle = top + max(box.height for box in pair) / 2
            left, right = (replace(box, top=middle - box.height / 2) for box in pair)
            if boxes:
                start = boxes[-2].top + boxes[-2].height
                arrows.append(arrow([0.06, 0.06], [start, left.top - 4], going, "triangle-down"))
                text = f"Otherwise go on: {plans.share(going)}"
                labels.append(label(text, 0.06, (start + left.top) / 2, xanchor="left", xshift=8, font={"size": SIZE}))
            arrows.append(arrow([0.4, 0.454], [middle, middle], stopping, "triangle-right"))
            boxes, top = [*boxes, left, right], 2 * middle - top + _BETWEEN_STAGES
        return boxes, arrows, labels

    note = f"Shares are of all {many}, with the classes as common as their priors: {formats.basis(result)}."
    if (unlike := sum(each.unlike for own in stops for each in own)) > 0:
        note += (
            f" The plan also weighs the rivals, and so departs from these thresholds for about {plans.share(unlike)} "
            f"of {many}. Classify follows it exactly."
        )
    header = ["Stage", "Tests", "Share tested", "Share stopping", "Right, of those", "Stopping rules"]
    return note, Table(header, rows), draw


def _readings(study: Study, design: Design, test: str, rows: Sequence[int]) -> str:
    """Neighbouring bins run together."""
    measured, own = study.test(test), study.looks(test, design[test])
    names = [*measured.reading_labels, "no reading"]
    if not looks.is_single(own):
        if measured.edges and measured.has_outer_readings:
            names[0] += f" {formats.amount(measured.edges[0])}"
            names[-2] += f" {formats.amount(measured.edges[-1])}"
        seen = Counter(names[each] for each in looks.members(measured, own, rows[0]))
        joint = " and ".join(name + f" ×{count}" * (count > 1) for name, count in seen.items())
        return joint if len(rows) == 1 else f"one of {len(rows)} sets of readings, such as {joint}"
    if not measured.edges:
        return listing((names[row] for row in rows), "or", 4)
    edges = [None, *measured.edges, None] if measured.has_outer_readings else [*measured.edges]
    bins, spans = [row for row in rows if row != measured.no_reading], []
    for first in (row for row in bins if row - 1 not in bins):
        low, high = edges[first], edges[next(row for row in bins if row >= first and row + 1 not in bins) + 1]
        ends = [formats.amount(each) for each in (low, high) if each is not None]
        spans.append(
            " to ".join(ends) if ends[1:] else f"{'below' if low is None else 'over'} {ends[0]}" if ends else "any"
        )
    unit = f" {study.unit(measured)}".rstrip() * bool(spans)
    return listing(filter(None, [listing(spans, "or", 4) + unit, "no reading" * (len(bins) < len(rows))]), "or")


def _in_free_order(analysis: Analysis, result: Result) -> tuple[str, Table, Callable[[int], Drawing]]:
    study, design, tests = analysis.study, result.design, [*result.design]
    many, root = words.objects(study), analysis.remembered.answer(accounts.first_steps, design, _MOST_ROWS)

    def action(branch: Branch) -> str:
        if branch.tests:
            named = listing((plans.with_looks(design, tests[each]) for each in branch.tests), most=_MOST_TESTS)
            return f"Test {named}" + ", and so on" * (not branch.branches)
        if branch.outcome >= len(result.classes):
            return "Stop with no decision"
        return f"Stop: {result.classes[branch.outcome]}, right {plans.share(branch.right)}"

    def condition(parent: Branch, branch: Branch) -> str:
        if len(parent.branches) == 1:
            return "Then"
        if not branch.readings:
            earlier = [*root.tests, *parent.tests * (parent is not root)][:-1]
            return f"Sometimes, depending also on {listing((tests[each] for each in earlier), most=3)}"
        last = tests[parent.tests[-1]]
        if not branch.certain and not any(each.readings for each in parent.branches if each is not branch):
            return "In most cases"
        named = len(parent.tests) > 1 or not branch.typical or not study.test(last).continuous
        read = f"{last} is " * named + _readings(study, design, last, branch.readings)
        return f"{'If' if branch.certain else 'Mostly if' if branch.typical else 'In several cases, as when'} {read}"

    def rows(branch: Branch, path: Sequence[str]) -> Iterator[list[Value]]:
        yield ["; ".join(path) or "At first", branch.share, action(branch)]
        for each in branch.branches:
            yield from rows(each, [*path, f"{tests[branch.tests[-1]]}: {condition(branch, each)}"])

    def draw(width: int) -> Drawing:
        deep = any(each.branches for each in root.branches)
        sides = [(0, 0.22), (0.27, 0.6), (0.65, 1)] if deep else [(0, 0.3), (0.38, 1)]
        boxes, arrows = list[Box](), list[Json]()

        def place(branch: Branch, heading: str, depth: int, top: float) -> tuple[Box, float]:
            """Its box, and where the next may start."""
            box = Box.of(
                sides[depth], width, f"{heading} ({plans.share(branch.share)})", [action(branch)], not branch.tests
            )
            below, children = top, []
            for each in branch.branches:
                child, below = place(each, condition(branch, each), depth + 1, below)
                children.append(child)
            boxes.append(box := replace(box, top=top + max(0, below - _GAP - top - box.height) / 2))
            for each, child in zip(branch.branches, children, strict=True):
                x, y = [box.right, box.right + 0.02, box.right + 0.02, child.left - 0.006], [box.middle] * 2
                arrows.append(arrow(x, [*y, child.middle, child.middle], each.share, "triangle-right"))
            return box, max(below, top + box.height + _GAP)

        place(root, f"All {many}", 0, 0)
        return boxes, arrows, []

    mostly = any(not each.certain for branch in root.branches for each in branch.branches)
    note = f"These are its first steps, with the model’s exact shares of all {many}. Classify follows it to the end."
    note += " “Mostly” marks a fork that earlier readings sway too." * (
        mostly or not all(each.certain for each in root.branches)
    )
    return note, Table(["Readings so far", f"Share of {many}", "What to do"], [*rows(root, [])]), draw


KINDS: dict[str, Callable[..., Figure]] = {"flowchart": flowchart}
