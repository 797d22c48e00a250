"""What a plan does, in terms that a person can follow: when it stops, and where its first readings lead."""

from dataclasses import dataclass, field

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.plans.graphs import STOP, Graph
from classifier.inference.plans.task import Task
from classifier.inference.plans.thresholds import Objects, ThresholdStages
from classifier.inference.problem import Problem
from classifier.inference.rule import Rule
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Flags, Floats, Integers, logarithm

_OBJECTS, _MOST_STATES = 2**15, 4_000_000  # The second counts each subtype, and each reading of the next test.


@dataclass(frozen=True)
class Stop:
    """The one threshold that best tells when objects stop between two stages with some outcome."""

    outcome: int
    share: float  # Of all objects, that stop so.
    above: float  # The chance that its class needs. Zero if they stop whenever it leads.
    unlike: float  # The share of all objects for which the plan, which also weighs the rivals, does otherwise.


def stages_of(study: Study, design: Design) -> list[list[str]] | None:
    """Those that it was given, or the fixed order that a free plan came to. None if the order varies."""
    policy, tests = Problem.of(study, design).policy, [*design]
    stages = policy.stages if isinstance(policy, ThresholdStages) else None
    if stages is None:
        return [[*stage] for stage in design.plan.stages] if design.plan and design.plan.stages else None
    return [[tests[place] for place in stage] for stage in stages]


def stops(study: Study, design: Design, count: int) -> list[list[Stop]]:
    """After each of the first few stages, as simulated objects show them. The commonest come first."""
    problem = Problem.of(study, design)
    task, policy = problem.task, problem.policy
    assert task is not None
    assert policy is not None
    objects, found = Objects.of(task, _OBJECTS), []
    stages = policy.stages if isinstance(policy, ThresholdStages) else task.stages or ()
    steps = policy.steps(objects.readings)
    for number in range(1, count + 1):
        before = [objects.readings[test] for test in sum(stages[:number], ())]
        scores = joint_scores(task.model.subtypes, len(objects.weights), before)
        leading, chances = task.rule.decide(scores).argmax(axis=0), task.rule.posteriors(scores)
        chances = np.vstack([chances, 1 - chances.max(axis=0)])  # For "no decision".
        here, stopping = steps[stages[number - 1][0]] > 0, steps[stages[number][0]] == 0
        led = {int(j): here & (leading == j) for j in np.unique(leading[here & stopping])}
        own = (_stop(j, chances[j, some], objects.weights[some], stopping[some]) for j, some in led.items())
        found.append(sorted(own, key=lambda each: -each.share))
    return found


def _stop(outcome: int, chances: Floats, weights: Floats, stopping: Flags) -> Stop:
    levels, places = np.unique(chances.round(9), return_inverse=True)
    stop, go = (np.bincount(places, weights * each) for each in (stopping, ~stopping))
    unlike = (stop.cumsum() - stop) + go[::-1].cumsum()[::-1]  # If those from each level up were to stop.
    first = int(unlike.argmin())
    return Stop(outcome, float(stop.sum()), float(levels[first - 1 : first + 1].mean()) if first else 0, unlike[first])


@dataclass(eq=False)
class Branch:
    """Objects that are all treated alike next, in a plan in free order."""

    share: float  # Of all objects.
    readings: list[int] = field(default_factory=list)  # Of the last test, after which this is the usual course.
    tests: list[int] = field(default_factory=list)  # That they all get next. With none, they stop.
    outcome: int = 0  # If they stop.
    right: float = 0  # The chance that it then is.
    certain: bool = True  # Whether those readings alone settle it.
    typical: bool = True  # Whether most of its objects have one of them.
    branches: list[Branch] = field(default_factory=list)  # Empty if they are not shown.


_States = tuple[Integers, Floats]  # The nodes that a branch's objects are at, and their beliefs.


def first_steps(study: Study, design: Design, most_rows: int) -> Branch:
    """Two forks deep. The commonest paths are opened, for as long as their ends fit in so many rows."""
    problem = Problem.of(study, design)
    graph, task = problem.policy, problem.task
    assert isinstance(graph, Graph)
    assert task is not None
    start = np.array([graph.root]), task.prior[None]
    [root] = _forks(task, graph, start, np.zeros(1, np.intp))
    forks = _opened(task, graph, root, start)
    root.branches, rows = [*forks], len(forks)
    for branch in sorted(forks, key=lambda each: -each.share):
        if rows + len(more := _opened(task, graph, branch, forks[branch])) - 1 <= most_rows:
            branch.branches, rows = [*more], rows + max(len(more) - 1, 0)
    return root


def _opened(task: Task, graph: Graph, branch: Branch, states: _States) -> dict[Branch, _States]:
    """Its next fork. Tests that all its objects get on the way there join its own."""
    while branch.tests:
        (nodes, beliefs), table = states, task.model.tables[branch.tests[-1]]
        if beliefs.size * len(table.chances) > _MOST_STATES:
            break
        letters = graph.alphabets[branch.tests[-1]].letters(table.scores)
        after = (beliefs[:, None] * table.chances).reshape(-1, beliefs.shape[1])
        possible = np.flatnonzero(after.sum(axis=1) > 1e-12)
        children = graph.children[graph.starts[nodes][:, None] + letters].ravel()[possible]
        forks = _forks(task, graph, (children, after[possible]), possible % len(letters))
        [(only, states), *others] = forks.items()
        if others or not only.tests:
            return forks
        branch.tests += only.tests
    return {}


def _forks(task: Task, graph: Graph, states: _States, readings: Integers) -> dict[Branch, _States]:
    """Some states, by what is done next."""
    (nodes, beliefs), forks = states, {}
    outcomes, right = _decided(task.model.subtypes, task.rule, beliefs)
    actions = np.where(nodes == STOP, -1 - outcomes, np.append(graph.tests, 0)[nodes])
    distinct, places = np.unique(actions, return_inverse=True)
    shares = np.zeros((readings.max() + 1, len(distinct)))
    np.add.at(shares, (readings, places), beliefs.sum(axis=1))
    for place, action in reversed([*enumerate(distinct.tolist())]):
        own, share = places == place, float(shares[:, place].sum())
        usual = (shares.argmax(axis=1) == place) & (shares[:, place] > 0)
        certain = bool(np.isclose(shares[usual].sum(), share) and np.isclose(shares[usual, place].sum(), share))
        read, tests = np.flatnonzero(usual).tolist(), [action] * (action >= 0)
        typical = bool(shares[usual, place].sum() > share / 2)
        branch = Branch(share, read, tests, -1 - action, float(right[own].sum()) / share, certain, typical)
        forks[branch] = nodes[own], beliefs[own]
    return dict(sorted(forks.items(), key=lambda each: (not each[0].readings, each[0].readings, -each[0].share)))


def _decided(subtypes: Subtypes, rule: Rule, beliefs: Floats) -> tuple[Integers, Floats]:
    """Each belief's outcome, and the part of its mass for which that is right."""
    by_class = np.add.reduceat(beliefs.T, subtypes.starts[:-1])
    decisions = rule.decide(np.ascontiguousarray(logarithm(by_class / rule.priors[:, None])))
    return decisions.argmax(axis=0), (decisions[: len(by_class)] * by_class).sum(axis=0)
