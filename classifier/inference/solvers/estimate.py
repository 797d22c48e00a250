"""The confusion matrix estimated from scrambled Sobol points, where the exact sum is too large.

Readings are drawn from every class, and each draw counts for every row, weighted by that row's share of
its likelihood. The error comes from independent scramblings.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classifier.inference.likelihoods import TIE, Problem, logarithm
from classifier.inference.solvers import sobol
from classifier.inference.solvers.sobol import fill_points
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.kernels import CORES, in_parallel, kernel

SCRAMBLINGS = 16
_BLOCK = 16  # The fewest points of one scrambling.
_BUNDLE = 512  # The most joint readings of a bundle: its scores stay in the processor's cache.
_THREAD_WORK, _BATCH_WORK = 5e5, 2e7  # The least that is worth sharing out, and the most between checkpoints.
_NEGLIGIBLE = -36.0  # A log weight that vanishes beside 1.


@dataclass(frozen=True, eq=False)
class Estimate:
    matrix: Floats
    standard_error: Floats
    diagonal_covariance: Floats
    draws: int  # Per class.


def draw_work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core for one draw from every class."""
    classes, tests = len(problem.bias), len(problem.tables)
    bits = sum(math.log2(len(table.chances)) for table in problem.tables)
    return classes * (5 + tests + classes * (3 + bits / 20)) * (1 if problem.believed else 1.5)


def thresholds(chances: Floats) -> Integers:
    """Where each class's 32-bit points pass from one reading to the next, classes by readings − 1."""
    cumulative = chances.cumsum(axis=0)
    return np.ascontiguousarray(np.round(cumulative[:-1] / cumulative[-1] * 2.0**32).astype(np.int64).T)


def sample(problem: Problem, precision: float, seed: int, most_work: float, checkpoint: Callable[[], None]) -> Estimate:
    """Double the sample until every cell's error is within the precision, or the work is spent."""
    classes = len(problem.bias)
    layout, cuts, scores, true = _bundled(problem)
    positions = np.array([table.position for table in problem.tables], dtype=np.int64)

    def tally(batch: tuple[Integers, int, int]) -> Floats:
        scramblings, first, count = batch
        checkpoint()
        steps, shifts = sobol.scrambled(positions, classes, seed, scramblings)
        return _tallies(steps, shifts, first, count, layout, cuts, scores, true, problem.bias)

    work = draw_work(problem)
    tallies, drawn = np.zeros((SCRAMBLINGS, classes, classes)), 0
    affordable = most_work / work / SCRAMBLINGS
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
        estimate = _summary(tallies, drawn * SCRAMBLINGS)
        if estimate.standard_error.max() <= precision or wanted > affordable:
            return estimate


def _bundled(problem: Problem) -> tuple[Integers, Integers, Floats, Floats]:
    """Tests bundled a few at a time, so that one look-up scores a bundle's joint reading.

    Gives a row for each test (where its cuts start, its readings, its stride in the joint reading, and
    where its bundle's scores start if it is the bundle's last); the cuts; and the rule's and the truth's
    scores, classes by joint readings. The truth's are empty if the rule believes it.
    """
    classes = len(problem.bias)
    layout = np.full((len(problem.tables), 4), -1)
    cuts: list[Integers] = [np.zeros((classes, 0), np.int64)]
    bundles: list[Floats] = [np.zeros((2, classes, 0))]
    for test, table in enumerate(problem.tables):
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
    return layout, np.concatenate(cuts, axis=1), scores.copy(), np.zeros((0, 0)) if problem.believed else true.copy()


def _power_of_two(at_least: float) -> int:
    return int(2 ** max(0, math.ceil(math.log2(at_least))))


def _summary(tallies: Floats, draws: int) -> Estimate:
    replicates = normalised(tallies)
    # An error too rare to have been drawn still has an error bar.
    floor = 1 / draws**2
    variance = replicates.var(axis=0, ddof=1) / SCRAMBLINGS + floor
    diagonals = replicates.diagonal(axis1=1, axis2=2)
    covariance = np.cov(diagonals.T) / SCRAMBLINGS + floor * np.eye(diagonals.shape[1])
    return Estimate(normalised(tallies.sum(axis=0)), np.sqrt(variance), covariance, draws)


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
    bias: Floats,
) -> Floats:
    """For each scrambling, the weight of its draws by truth and decision."""
    scramblings, classes, tests = shifts.shape
    block = min(count, 256)
    decided = np.zeros((scramblings, classes, classes))  # By decision, then truth.
    points, joint = np.empty(block, np.uint32), np.zeros(block, np.uint32)
    totals, weights = np.empty((classes, block)), np.empty((classes, block))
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
            _count_decisions(decided[scrambling], totals, bias, weights)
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
def _count_decisions(decided: Floats, totals: Floats, bias: Floats, weights: Floats) -> None:
    classes, draws = totals.shape
    least, winners, winner = np.full(draws, -np.inf), np.zeros(draws, np.uint64), np.zeros(draws, np.uint64)
    for i in range(classes):
        for draw in range(draws):
            least[draw] = max(least[draw], totals[i, draw] + bias[i] - TIE)
    for i in range(classes):
        for draw in range(draws):
            wins = np.uint64(totals[i, draw] + bias[i] >= least[draw])
            winners[draw] += wins
            winner[draw] += wins * np.uint64(i)
    for draw in range(draws):
        if winners[draw] == 1:
            for i in range(classes):
                decided[winner[draw], i] += weights[i, draw]
            continue
        for j in range(classes):
            if totals[j, draw] + bias[j] >= least[draw]:
                for i in range(classes):
                    decided[j, i] += weights[i, draw] / winners[draw]
