"""Deciding draws, and adding up their weights by truth and decision."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from classifier.inference import usage
from classifier.inference.joint import joint_scores
from classifier.inference.plans.policy import Policy, as_made
from classifier.inference.problem import Problem
from classifier.inference.rule import TIE, fill_preferences
from classifier.inference.solvers import sobol
from classifier.inference.solvers.sobol import fill_points
from classifier.inference.solvers.sources import Sources, thresholds
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import kernel, quick_exp

_BUNDLE = 512  # The most joint readings of a bundle: its scores stay in the processor's cache.

# From scramblings, the first of their points and how many: scramblings by true classes by outcomes.
Tally = Callable[[Integers, int, int], Floats]


def draw_work(problem: Problem, tilted: int = 0) -> float:
    """Roughly the nanoseconds of one core for one draw from every class, and from any further sources."""
    model, classes, sources = problem.model, problem.classes, problem.classes + tilted
    tests, weighed = len(model.tables), bool(tilted or not model.believed)
    deciding = 0 if len(problem.rule.log_weights) else classes * (5 + classes / 8)
    if problem.task:
        return sources * (tests * (25 + (1 + weighed) * model.subtypes.size * 2) + 30 * classes + deciding)
    if model.split:
        subtypes = model.subtypes.size + weighed * (model.true_subtypes.size + tilted)
        return sources * (12 * tests + subtypes * (2.5 + tests / 10) + (classes + weighed * sources) * 15 + deciding)
    bits = sum(math.log2(len(table.chances)) for table in model.tables)
    return sources * ((5 + tests + sources * (3 + bits / 20)) * (1.5 if weighed else 1) + deciding)


def tally(problem: Problem, sources: Sources, seed: int) -> Tally:
    if problem.policy:
        return _by_the_plan(problem, problem.policy, sources, seed)
    many_readings = any(len(each) > _BUNDLE for each in sources.chances)
    return (_test_by_test if problem.model.split or many_readings else _in_bundles)(problem, sources, seed)


def _by_the_plan(problem: Problem, policy: Policy, sources: Sources, seed: int) -> Tally:
    """A draw is weighed by the readings that were made, so the others add no noise."""
    model, width = problem.model, sources.subtypes.classes
    true = [*map(logarithm, sources.chances)]

    def some(scramblings: Integers, first: int, count: int) -> Floats:
        readings, each = sources.draw(np.full(width, count), seed, scramblings, first), width * count
        read = [(table.scores, rows) for table, rows in zip(model.tables, readings, strict=True)]
        steps, draws = policy.steps(read), len(scramblings) * each
        scores = weights = joint_scores(model.subtypes, draws, as_made(read, steps))
        decisions = problem.rule.decide(scores)
        if not model.believed or width > problem.classes:
            weights = joint_scores(sources.subtypes, draws, as_made([*zip(true, readings, strict=True)], steps))
        _to_shares(weights, weights)
        parts = (
            np.split(part, len(scramblings), axis=1) for part in (weights[: problem.classes], steps > 0, decisions)
        )
        return np.array([usage.tallied(problem.design.costs, *part) for part in zip(*parts, strict=True)])

    return some


def _test_by_test(problem: Problem, sources: Sources, seed: int) -> Tally:
    model, rule, width = problem.model, problem.rule, sources.subtypes.classes

    def some(scramblings: Integers, first: int, count: int) -> Floats:
        readings = sources.draw(np.full(width, count), seed, scramblings, first)
        draws = len(scramblings) * width * count
        scores = joint_scores(model.subtypes, draws, zip((each.scores for each in model.tables), readings, strict=True))
        drawn = scores if model.believed and width == problem.classes else sources.scores(readings, draws)
        return _decided(scores, drawn, len(scramblings), rule.weights, rule.log_weights)

    return some


def _in_bundles(problem: Problem, sources: Sources, seed: int) -> Tally:
    rule, width, positions = problem.rule, sources.subtypes.classes, np.array(sources.positions, np.int64)
    bundled = _bundled(problem, sources.chances, width - problem.classes)

    def some(scramblings: Integers, first: int, count: int) -> Floats:
        steps, shifts = sobol.scrambled(positions, width, seed, scramblings)
        return _tallies(steps, shifts, first, count, *bundled, rule.weights, rule.log_weights)

    return some


def _bundled(problem: Problem, sources: Sequence[Floats], tilted: int) -> tuple[Integers, Integers, Floats, Floats]:
    """Tests bundled a few at a time, so that one look-up scores a bundle's joint reading.

    Gives a row for each test (where its cuts start, its readings, its stride in the joint reading, and
    where its bundle's scores start if it is the bundle's last); the cuts; the rule's scores, classes by joint
    readings; and the sources' scores, which are empty if they are the rule's.
    """
    classes, rows = problem.classes, 2 * problem.classes + tilted
    layout = np.full((len(sources), 4), -1)
    cuts: list[Integers] = [np.zeros((classes + tilted, 0), np.int64)]
    bundles: list[Floats] = [np.zeros((rows, 0))]
    for test, (table, source) in enumerate(zip(problem.model.tables, sources, strict=True)):
        possible = source.any(axis=1)
        chances = source[possible]
        both = np.concatenate([table.scores[possible].T, logarithm(chances).T])
        stride = bundles[-1].shape[1]
        if 0 < stride * len(chances) <= _BUNDLE:
            both = (both[..., None] + bundles.pop()[:, None]).reshape(rows, -1)
            layout[test - 1, 3] = -1
        else:
            stride = 1
        layout[test] = sum(each.shape[1] for each in cuts), len(chances), stride, sum(each.shape[1] for each in bundles)
        cuts.append(thresholds(chances))
        bundles.append(both)
    scores, true = map(np.ascontiguousarray, np.split(np.concatenate(bundles, axis=1), [classes]))
    return (
        layout,
        np.concatenate(cuts, axis=1),
        scores,
        np.zeros((0, 0)) if problem.model.believed and not tilted else true,
    )


@kernel
def _decided(scores: Floats, drawn: Floats, scramblings: int, rule_weights: Floats, log_weights: Floats) -> Floats:
    """From the rule's scores and the sources', on the draws of each scrambling in turn."""
    (classes, outcomes), draws = rule_weights.shape, scores.shape[1] // scramblings
    decided, preferences = np.zeros((scramblings, outcomes, classes)), np.empty((outcomes, draws))
    for scrambling in range(scramblings):
        part = slice(scrambling * draws, (scrambling + 1) * draws)
        weights = drawn[:, part].copy()
        _to_shares(weights, weights)
        fill_preferences(preferences, scores[:, part].copy(), rule_weights, log_weights)
        _count_decisions(decided[scrambling], preferences, weights)
    return decided.transpose(0, 2, 1)


@kernel
def _add_readings(joint: Integers, points: Integers, cuts: Integers, stride: int) -> None:
    """Add to each draw's joint reading the reading that its point falls on, times a stride."""
    step = np.uint32(stride)
    for cut in cuts:
        if cut < 2**32:
            edge = np.uint32(cut)
            for draw in range(len(points)):
                joint[draw] += step if points[draw] >= edge else np.uint32(0)


@kernel
def _tallies(
    steps: Integers,
    shifts: Integers,
    first: int,
    count: int,
    layout: Integers,
    cuts: Integers,
    scores: Floats,
    true: Floats,
    rule_weights: Floats,
    log_weights: Floats,
) -> Floats:
    """For each scrambling, the weight of its draws by truth and decision."""
    (scramblings, sources, tests), (classes, outcomes) = shifts.shape, rule_weights.shape
    block = min(count, 256)
    decided = np.zeros((scramblings, outcomes, classes))  # By decision, then truth.
    points, joint = np.empty(block, np.uint32), np.zeros(block, np.uint32)
    totals, weights, preferences = np.empty((classes, block)), np.empty((sources, block)), np.empty((outcomes, block))
    for scrambling, source in np.ndindex(scramblings, sources):
        for start in range(first, first + count, block):
            totals[:] = weights[:] = 0
            for test in range(tests):
                cut, readings, stride, bundle = layout[test]
                fill_points(points, steps[scrambling, test], shifts[scrambling, source, test], start)
                _add_readings(joint, points, cuts[source, cut : cut + readings - 1], stride)
                if bundle >= 0:
                    _add_scores(totals, scores, bundle, joint)
                    if true.size:
                        _add_scores(weights, true, bundle, joint)
                    joint[:] = 0
            _to_shares(weights, weights if true.size else totals)
            fill_preferences(preferences, totals, rule_weights, log_weights)
            _count_decisions(decided[scrambling], preferences, weights)
    return decided.transpose(0, 2, 1)


@kernel
def _add_scores(totals: Floats, scores: Floats, bundle: int, joint: Integers) -> None:
    for i in range(len(totals)):
        total, table = totals[i], scores[i, bundle:]
        for draw in range(len(joint)):
            total[draw] += table[joint[draw]]


@kernel
def _to_shares(shares: Floats, logarithms: Floats) -> None:
    """Each class's share of each draw's likelihood, classes by draws."""
    classes, draws = shares.shape
    likeliest, total = np.full(draws, -np.inf), np.zeros(draws)
    for i in range(classes):
        for draw in range(draws):
            likeliest[draw] = max(likeliest[draw], logarithms[i, draw])
    for i in range(classes):
        for draw in range(draws):
            total[draw] += quick_exp(logarithms[i, draw] - likeliest[draw])
    for i in range(classes):
        for draw in range(draws):
            shares[i, draw] = quick_exp(logarithms[i, draw] - likeliest[draw]) / total[draw]


@kernel
def _count_decisions(decided: Floats, preferences: Floats, weights: Floats) -> None:
    (outcomes, classes), draws = decided.shape, preferences.shape[1]
    least, winners, winner = np.full(draws, -np.inf), np.zeros(draws, np.uint64), np.zeros(draws, np.uint64)
    for j in range(outcomes):
        for draw in range(draws):
            least[draw] = max(least[draw], preferences[j, draw] - TIE)
    for j in range(outcomes):
        for draw in range(draws):
            wins = np.uint64(preferences[j, draw] >= least[draw])
            winners[draw] += wins
            winner[draw] += wins * np.uint64(j)
    for draw in range(draws):
        if winners[draw] == 1:
            for i in range(classes):
                decided[winner[draw], i] += weights[i, draw]
            continue
        for j in range(outcomes):
            if preferences[j, draw] >= least[draw]:
                for i in range(classes):
                    decided[j, i] += weights[i, draw] / winners[draw]
