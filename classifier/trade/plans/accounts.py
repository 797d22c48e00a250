"""What a plan does, in terms that a person can follow: when it stops, and where its first readings lead."""

from dataclasses import dataclass, field

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.plans.graphs import STOP, Graph
from classifier.inference.plans.thresholds import Objects
from classifier.inference.problem import Problem
from classifier.inference.rule import Rule
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Flags, Floats, logarithm

_OBJECTS, _RARE = 2**15, 0.002  # Simulated, and the share of an outcome's cases that may lie outside its range.
_MOST_SEPARATE, _DEEPEST = 9, 2


@dataclass(frozen=True)
class Stop:
    """When objects stop between two stages with one outcome. Between its two chances, that depends on the rivals."""

    outcome: int
    share: float  # Of all objects.
    lowest: float  # The chance of its class at which any stops.
    always: float  # And above which all do. Zero if they do whenever it leads.


def stops(study: Study, design: Design) -> list[list[Stop]]:
    """After each stage but the last, as simulated objects show them. The commonest come first."""
    problem = Problem.of(study, design)
    task, policy = problem.task, problem.policy
    assert task is not None
    assert policy is not None
    objects, stages, found = Objects.of(task, _OBJECTS), task.stages or (), []
    steps = policy.steps(objects.readings)
    for number in range(1, len(stages)):
        before = [objects.readings[test] for test in sum(stages[:number], ())]
        scores = joint_scores(task.model.subtypes, len(objects.weights), before)
        leading, chances = task.rule.decide(scores).argmax(axis=0), task.rule.posteriors(scores)
        here, going = steps[stages[number - 1][0]] > 0, steps[stages[number][0]] > 0
        own = [
            _stop(
                j, chances[j] if j < len(chances) else chances.max(axis=0), objects.weights, led & ~going, led & going
            )
            for j in range(task.rule.losses.shape[1])
            if ((led := here & (leading == j)) & ~going).any()
        ]
        found.append(sorted(own, key=lambda each: -each.share))
    return found


def _stop(outcome: int, chances: Floats, weights: Floats, stopping: Flags, going: Flags) -> Stop:
    lowest = float(np.quantile(chances[stopping], _RARE, method="lower"))
    always = float(np.quantile(chances[going], 1 - _RARE, method="higher")) if going.any() else 0
    if 0 < always < lowest:
        lowest = always = (lowest + always) / 2
    return Stop(outcome, float(weights[stopping].sum()), lowest, always)


@dataclass(eq=False)
class Branch:
    """Some readings of a test that all lead to one action, in a plan in free order."""

    readings: list[int]  # Of the test before it.
    share: float  # Of all objects.
    test: int | None  # That is made next. None stops.
    outcome: int = 0  # If it stops.
    right: float = 0  # The chance that it then is.
    branches: list["Branch"] = field(default_factory=list)  # Empty if they are not shown.


def first_steps(study: Study, design: Design, most_rows: int) -> Branch:
    """The commonest paths are opened, for as long as their ends fit in so many rows."""
    problem = Problem.of(study, design)
    graph, task = problem.policy, problem.task
    assert isinstance(graph, Graph)
    assert task is not None
    subtypes, rule = task.model.subtypes, task.rule
    closed: dict[Branch, tuple[int, Floats, int]] = {}  # That can be opened: each one's node, belief and depth.

    def opened(node: int, belief: Floats, depth: int) -> list[Branch]:
        table, alphabet = task.model.tables[graph.tests[node]], graph.alphabets[graph.tests[node]]
        beliefs = belief * table.chances
        possible = np.flatnonzero(beliefs.sum(axis=1) > 1e-9)
        children = graph.children_of(node)[alphabet.letters(table.scores)]
        outcomes, right = _decided(subtypes, rule, beliefs)
        groups: dict[tuple[int, ...], list[int]] = {}
        for reading in possible.tolist():
            child = int(children[reading])
            apart = reading if depth == 0 and len(possible) <= _MOST_SEPARATE else -1
            key = (STOP, int(outcomes[reading])) if child == STOP else (int(graph.tests[child]), apart)
            groups.setdefault(key, []).append(reading)
        branches = []
        for (test, outcome), rows in groups.items():
            share = float(beliefs[rows].sum())
            branches.append(Branch(rows, share, None if test == STOP else test, outcome, right[rows].sum() / share))
            if test != STOP and len(rows) == 1 and depth + 1 < _DEEPEST:
                closed[branches[-1]] = int(children[rows[0]]), beliefs[rows[0]], depth + 1
        return branches

    if graph.root == STOP:
        outcomes, right = _decided(subtypes, rule, task.prior[None])
        return Branch([], 1, None, int(outcomes[0]), float(right[0]))
    root = Branch([], 1, int(graph.tests[graph.root]), branches=opened(graph.root, task.prior, 0))
    rows = len(root.branches)
    for branch in sorted(closed, key=lambda each: -each.share):
        if rows + len(more := opened(*closed[branch])) - 1 <= most_rows:
            branch.branches, rows = more, rows + len(more) - 1
    return root


def _decided(subtypes: Subtypes, rule: Rule, beliefs: Floats) -> tuple[Floats, Floats]:
    """Each belief's outcome, and the part of its mass for which that is right."""
    by_class = np.add.reduceat(beliefs.T, subtypes.starts[:-1])
    decisions = rule.decide(np.ascontiguousarray(logarithm(by_class / rule.priors[:, None])))
    return decisions.argmax(axis=0), (decisions[: len(by_class)] * by_class).sum(axis=0)
