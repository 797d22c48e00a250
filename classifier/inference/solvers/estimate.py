"""The confusion matrix estimated from scrambled Sobol points, where the exact sum is too large.

Readings are drawn from every class, and each draw counts for every row, weighted by that row's share of
its likelihood. The error comes from independent scramblings.
"""

import math
from collections.abc import Sequence

import numpy as np

from classifier.inference.problem import Budget, Problem
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.inference.rule import TIE, fill_preferences
from classifier.inference.solvers import sobol, tilting
from classifier.inference.solvers.sobol import fill_points
from classifier.support.arrays import Flags, Floats, Integers, logarithm, normalised
from classifier.support.kernels import CORES, in_parallel, kernel
from classifier.support.progress import Progress

SCRAMBLINGS = 16
_BLOCK = 16  # The fewest points of one scrambling.
_BUNDLE = 512  # The most joint readings of a bundle: its scores stay in the processor's cache.
_THREAD_WORK, _BATCH_WORK = 5e5, 2e7  # The least that is worth sharing out, and the most between chances to stop.
_NEGLIGIBLE = -48.0  # A log weight that vanishes beside the rarest error that may be asked for.
_NOTHING = 1e-15  # The error of a rate that even tilted draws do not reach.


def draw_work(problem: Problem, tilted: int = 0) -> float:
    """Roughly the nanoseconds of one core for one draw from every class, and from any further sources."""
    classes, tests = problem.classes, len(problem.model.tables)
    bits = sum(math.log2(len(table.chances)) for table in problem.model.tables)
    deciding = 0 if len(problem.rule.log_weights) else classes * (5 + classes / 8)
    weighing = 1 if problem.model.believed and not tilted else 1.5
    return (classes + tilted) * ((5 + tests + (classes + tilted) * (3 + bits / 20)) * weighing + deciding)


def thresholds(chances: Floats) -> Integers:
    """Where each class's 32-bit points pass from one reading to the next, classes by readings − 1."""
    cumulative = chances.cumsum(axis=0)
    return np.ascontiguousarray(np.round(cumulative[:-1] / cumulative[-1] * 2.0**32).astype(np.int64).T)


def vague(problem: Problem, result: Result, share: float = 0.08) -> list[Demand]:
    """The demands on one class whose rates are not known to a share of their own size."""
    return [
        each
        for each in problem.demands
        if each.measure.of_class and each.measure.error(result) > max(share * each.shortfall_of(result), 2 * _NOTHING)
    ]


def solve(problem: Problem, budget: Budget, progress: Progress, rare: Sequence[Demand] | None = None) -> Result:
    """Double the sample until every cell's error is within the precision, or the work is spent.

    Given the demands that are rare, it also draws toward those errors, and goes on until no demand's rate is vague.
    """
    classes, rule, precision = problem.classes, problem.rule, budget.precision
    missed, raised = tilting.classes_at_stake(problem.population.classes, rare or ())
    sources = tilting.sources(problem.model, tilting.pairs(problem.model, missed, raised))
    tilted = sources[0].shape[1] - classes if sources else 0
    layout, cuts, scores, true = _bundled(problem, sources, tilted)
    positions = np.array([table.position for table in problem.model.tables], dtype=np.int64)

    def tally(batch: tuple[Integers, int, int]) -> Floats:
        scramblings, first, count = batch
        progress()
        steps, shifts = sobol.scrambled(positions, classes + tilted, budget.seed, scramblings)
        return _tallies(steps, shifts, first, count, layout, cuts, scores, true, rule.weights, rule.log_weights)

    work, unseen = draw_work(problem, tilted), np.ones(problem.population.losses.shape, bool)
    unseen[missed] = unseen[:, raised] = False
    tallies, drawn = np.zeros((SCRAMBLINGS, *rule.losses.shape)), 0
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
        estimate = _summary(problem, tallies, drawn * SCRAMBLINGS, unseen)
        sharp = estimate.outcome_errors.max() <= precision and (rare is None or not vague(problem, estimate, 0.04))
        if sharp or wanted > affordable:
            return estimate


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


def _power_of_two(at_least: float) -> int:
    return int(2 ** max(0, math.ceil(math.log2(at_least))))


def _summary(problem: Problem, tallies: Floats, draws: int, unseen: Flags) -> Result:
    """An error too rare to have been drawn still has an error bar. `unseen` marks the cells that may hide one."""
    population = problem.population
    replicates, floors = population.widened(normalised(tallies)), np.where(unseen, 1 / draws, _NOTHING) ** 2
    errors = np.sqrt(replicates.var(axis=0, ddof=1) / SCRAMBLINGS + floors)
    by_class = {
        "detection": (replicates.diagonal(axis1=1, axis2=2), 1),
        "loss": ((replicates * population.losses).sum(axis=2), np.ptp(population.losses, axis=1)),
    }
    covariances = {
        rate: np.cov(values.T) / SCRAMBLINGS + np.diag(floors.diagonal() * reach**2)
        for rate, (values, reach) in by_class.items()
    }
    return population.result(problem.design, "estimate", normalised(tallies.sum(axis=0)), errors, covariances, draws)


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
def drawn_readings(steps: Integers, shifts: Integers, cuts: Integers, counts: Integers) -> Integers:
    """One test's readings, from each source in turn. Each count is a power of two."""
    readings, first = np.zeros(counts.sum(), np.uint32), 0
    for source, count in enumerate(counts):
        points = np.empty(count, np.uint32)
        fill_points(points, steps, shifts[source], 0)
        add_readings(readings[first : first + count], points, cuts[source], 1)
        first += count
    return readings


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
    """e^x for x ≤ 0, to 1e-10 and to 0.1%. Unlike the C library's, it compiles to vector instructions."""
    y = max(x, _NEGLIGIBLE) * (1 / 64)
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(6):
        y *= y
    return y if x > _NEGLIGIBLE else 0.0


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
