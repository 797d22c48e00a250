"""The confusion matrix estimated from scrambled Sobol points, where the exact sum is too large.

Readings are drawn from every class, and each draw counts for every row, weighted by that row's share of
its likelihood. The error comes from independent scramblings.
"""

import math

import numpy as np

from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.rule import TIE, fill_preferences
from classifier.inference.solvers import sobol
from classifier.inference.solvers.sobol import fill_points
from classifier.support.arrays import Floats, Integers, logarithm, normalised
from classifier.support.kernels import CORES, in_parallel, kernel
from classifier.support.progress import Progress

SCRAMBLINGS = 16
_BLOCK = 16  # The fewest points of one scrambling.
_BUNDLE = 512  # The most joint readings of a bundle: its scores stay in the processor's cache.
_THREAD_WORK, _BATCH_WORK = 5e5, 2e7  # The least that is worth sharing out, and the most between chances to stop.
_NEGLIGIBLE = -36.0  # A log weight that vanishes beside 1.


def draw_work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core for one draw from every class."""
    classes, tests = problem.classes, len(problem.model.tables)
    bits = sum(math.log2(len(table.chances)) for table in problem.model.tables)
    return classes * (5 + tests + classes * (3 + bits / 20)) * (1 if problem.model.believed else 1.5)


def thresholds(chances: Floats) -> Integers:
    """Where each class's 32-bit points pass from one reading to the next, classes by readings − 1."""
    cumulative = chances.cumsum(axis=0)
    return np.ascontiguousarray(np.round(cumulative[:-1] / cumulative[-1] * 2.0**32).astype(np.int64).T)


def solve(problem: Problem, budget: Budget, progress: Progress) -> Result:
    """Double the sample until every cell's error is within the precision, or the work is spent."""
    classes, rule, precision = problem.classes, problem.rule, budget.precision
    layout, cuts, scores, true = _bundled(problem)
    positions = np.array([table.position for table in problem.model.tables], dtype=np.int64)

    def tally(batch: tuple[Integers, int, int]) -> Floats:
        scramblings, first, count = batch
        progress()
        steps, shifts = sobol.scrambled(positions, classes, budget.seed, scramblings)
        return _tallies(steps, shifts, first, count, layout, cuts, scores, true, rule.weights, rule.log_weights)

    work = draw_work(problem)
    tallies, drawn = np.zeros((SCRAMBLINGS, classes, classes)), 0
    affordable = budget.estimate / work / SCRAMBLINGS
    wanted = max(_BLOCK, _power_of_two(min(2 / precision / SCRAMBLINGS, affordable / 2)))
    while True:
        count = min(wanted - drawn, max(_BLOCK, _power_of_two(_BATCH_WORK / work)), 2**sobol.DEPTH)
        whole = count * work * SCRAMBLINGS
        pieces = 1 if whole < _THREAD_WORK else min(SCRAMBLINGS, _power_of_two(max(CORES, whole / _BATCH_WORK)))
        for first in range(drawn, wanted, count):
            # Past a sequence's end, a replicate goes on with a new scrambling.
            lap, offset = divmod(first, 2**sobol.DEPTH)
            groups = (lap * SCRAMBLINGS + np.arange(SCRAMBLINGS)).reshape(pieces, -1)
            tallies += np.concatenate(in_parallel(tally, [(group, offset, count) for group in groups]))
        drawn, wanted = wanted, 2 * wanted
        estimate = _summary(problem, tallies, drawn * SCRAMBLINGS)
        if estimate.standard_error.max() <= precision or wanted > affordable:
            return estimate


def _bundled(problem: Problem) -> tuple[Integers, Integers, Floats, Floats]:
    """Tests bundled a few at a time, so that one look-up scores a bundle's joint reading.

    Gives a row for each test (where its cuts start, its readings, its stride in the joint reading, and
    where its bundle's scores start if it is the bundle's last); the cuts; and the rule's and the truth's
    scores, classes by joint readings. The truth's are empty if the rule believes it.
    """
    classes = problem.classes
    layout = np.full((len(problem.model.tables), 4), -1)
    cuts: list[Integers] = [np.zeros((classes, 0), np.int64)]
    bundles: list[Floats] = [np.zeros((2, classes, 0))]
    for test, table in enumerate(problem.model.tables):
        possible = table.chances.any(axis=1)
        chances = table.chances[possible]
        both = np.array([table.scores[possible].T, logarithm(chances).T])
        stride = bundles[-1].shape[2]
        if 0 < stride * len(chances) <= _BUNDLE:
            both = (both[..., None] + bundles.pop()[:, :, None]).reshape(2, classes, -1)
            layout[test - 1, 3] = -1
        else:
            stride = 1
        layout[test] = sum(each.shape[1] for each in cuts), len(chances), stride, sum(each.shape[2] for each in bundles)
        cuts.append(thresholds(chances))
        bundles.append(both)
    scores, true = np.concatenate(bundles, axis=2)
    return (
        layout,
        np.concatenate(cuts, axis=1),
        scores.copy(),
        np.zeros((0, 0)) if problem.model.believed else true.copy(),
    )


def _power_of_two(at_least: float) -> int:
    return int(2 ** max(0, math.ceil(math.log2(at_least))))


def _summary(problem: Problem, tallies: Floats, draws: int) -> Result:
    replicates = normalised(tallies)
    # An error too rare to have been drawn still has an error bar.
    floor = 1 / draws**2
    variance = replicates.var(axis=0, ddof=1) / SCRAMBLINGS + floor
    diagonals = replicates.diagonal(axis1=1, axis2=2)
    covariance = np.cov(diagonals.T) / SCRAMBLINGS + floor * np.eye(diagonals.shape[1])
    matrix = normalised(tallies.sum(axis=0))
    return problem.population.result(problem.design, "estimate", matrix, np.sqrt(variance), covariance, draws)


@kernel
def add_readings(joint: Integers, points: Integers, cuts: Integers, stride: int) -> None:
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
    scramblings, classes, tests = shifts.shape
    block = min(count, 256)
    decided = np.zeros((scramblings, classes, classes))  # By decision, then truth.
    points, joint = np.empty(block, np.uint32), np.zeros(block, np.uint32)
    totals, weights, preferences = np.empty((classes, block)), np.empty((classes, block)), np.empty((classes, block))
    for scrambling, source in np.ndindex(scramblings, classes):
        for start in range(first, first + count, block):
            totals[:] = weights[:] = 0
            for test in range(tests):
                cut, readings, stride, bundle = layout[test]
                fill_points(points, steps[scrambling, test], shifts[scrambling, source, test], start)
                add_readings(joint, points, cuts[source, cut : cut + readings - 1], stride)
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
            total[draw] += _exp(logarithms[i, draw] - likeliest[draw])
    for i in range(classes):
        for draw in range(draws):
            shares[i, draw] = _exp(logarithms[i, draw] - likeliest[draw]) / total[draw]


@kernel
def _exp(x: float) -> float:
    """e^x for x ≤ 0, to 1e-10. Unlike the C library's, it compiles to vector instructions."""
    y = max(x, _NEGLIGIBLE) * (1 / 64)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(6):
        y *= y
    return y if x > _NEGLIGIBLE else 0.0


@kernel
def _count_decisions(decided: Floats, preferences: Floats, weights: Floats) -> None:
    classes, draws = preferences.shape
    least, winners, winner = np.full(draws, -np.inf), np.zeros(draws, np.uint64), np.zeros(draws, np.uint64)
    for i in range(classes):
        for draw in range(draws):
            least[draw] = max(least[draw], preferences[i, draw] - TIE)
    for i in range(classes):
        for draw in range(draws):
            wins = np.uint64(preferences[i, draw] >= least[draw])
            winners[draw] += wins
            winner[draw] += wins * np.uint64(i)
    for draw in range(draws):
        if winners[draw] == 1:
            for i in range(classes):
                decided[winner[draw], i] += weights[i, draw]
            continue
        for j in range(classes):
            if preferences[j, draw] >= least[draw]:
                for i in range(classes):
                    decided[j, i] += weights[i, draw] / winners[draw]
