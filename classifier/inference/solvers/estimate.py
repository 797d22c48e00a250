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
from classifier.inference.solvers import sobol, tilting
from classifier.inference.solvers.tallies import draw_work, tally
from classifier.inference.usage import apart
from classifier.support.arrays import Flags, Floats, Integers, normalised
from classifier.support.kernels import CORES, in_parallel
from classifier.support.progress import Progress

SCRAMBLINGS = 16
_BLOCK = 16  # The fewest points of one scrambling.
_THREAD_WORK, _BATCH_WORK = 5e5, 2e7  # The least that is worth sharing out, and the most between chances to stop.
_NOTHING = 1e-15  # The error of a rate that even tilted draws do not reach.


def vague(problem: Problem, result: Result, share: float = 0.08) -> list[Demand]:
    """The demands on one class whose rates are not known to a share of their own size."""
    return [
        each
        for each in problem.demands
        if each.measure.of_class and each.measure.error(result) > max(share * each.shortfall_of(result), 2 * _NOTHING)
    ]


def solve(problem: Problem, budget: Budget, progress: Progress, rare: Sequence[Demand] | None = None) -> Result:
    """Add to the sample until every cell's error is within the precision, or the work is spent.

    Given the demands that are rare, it also draws toward those errors, and goes on until no demand's rate is vague.
    """
    precision = budget.precision
    missed, raised = tilting.classes_at_stake(problem.population.classes, rare or ())
    sources = tilting.sources(problem.model, tilting.pairs(problem.model, missed, raised))
    some = tally(problem, sources, budget.seed)

    def run(batch: tuple[Integers, int, int]) -> Floats:
        progress()
        return some(*batch)

    work = draw_work(problem, sources.subtypes.classes - problem.classes)
    unseen = np.ones(problem.population.losses.shape, bool)
    unseen[missed] = unseen[:, raised] = False
    tallies, drawn = np.zeros(1), 0
    affordable = budget.estimate / work / SCRAMBLINGS
    wanted = max(_BLOCK, _power_of_two(min(max(2 / precision, budget.first_draws) / SCRAMBLINGS, affordable / 2)))
    while True:
        count = min(drawn or wanted, max(_BLOCK, _power_of_two(_BATCH_WORK / work)), 2**sobol.DEPTH)
        whole = count * work * SCRAMBLINGS
        pieces = 1 if whole < _THREAD_WORK else min(SCRAMBLINGS, _power_of_two(max(CORES, whole / _BATCH_WORK)))
        for first in range(drawn, wanted, count):
            # Past a sequence's end, a replicate goes on with a new scrambling.
            lap, offset = divmod(first, 2**sobol.DEPTH)
            groups = (lap * SCRAMBLINGS + np.arange(SCRAMBLINGS)).reshape(pieces, -1)
            tallies = tallies + np.concatenate(in_parallel(run, [(group, offset, count) for group in groups]))
        drawn, spent = wanted, 2 * wanted > affordable
        draws = drawn * SCRAMBLINGS
        excess = 0 if spent else _errors(_replicates(problem, tallies), _floors(draws, unseen)).max() / precision
        if excess <= 1:
            estimate = summary(problem, tallies, draws, unseen)
            if spent or rare is None or not vague(problem, estimate, 0.04):
                return estimate
        # An error falls no faster than the draws rise, so fewer than that are not worth a look.
        wanted = drawn * max(2, _power_of_two(min(max(float(excess), 1), affordable / drawn / 2)))


def _power_of_two(at_least: float) -> int:
    return int(2 ** max(0, math.ceil(math.log2(at_least))))


def _replicates(problem: Problem, tallies: Floats) -> Floats:
    return problem.population.widened(normalised(tallies[..., : problem.rule.losses.shape[1]]))


def _floors(draws: int, unseen: Flags) -> Floats:
    """An error too rare to have been drawn still has a variance. `unseen` marks the cells that may hide one."""
    return np.asarray(np.where(unseen, 1 / draws, _NOTHING) ** 2)


def _errors(replicates: Floats, floors: Floats) -> Floats:
    return np.asarray(np.sqrt(replicates.var(axis=0, ddof=1) / SCRAMBLINGS + floors))


def summary(problem: Problem, tallies: Floats, draws: int, unseen: Flags | None = None) -> Result:
    """Of the tallies of each scrambling."""
    population, (sums, usage) = problem.population, apart(problem.design, tallies.sum(axis=0))
    replicates = _replicates(problem, tallies)
    floors = _floors(draws, np.ones(population.losses.shape, bool) if unseen is None else unseen)

    def covariance(values: Floats, reach: Floats | float) -> Floats:
        spread = values - values.mean(axis=0)
        return np.asarray(spread.T @ spread / (SCRAMBLINGS * (SCRAMBLINGS - 1)) + np.diag(floors.diagonal() * reach**2))

    covariances = {
        "detection": covariance(replicates.diagonal(axis1=1, axis2=2), 1),
        "loss": covariance(np.einsum("sij,ij->si", replicates, population.losses), np.ptp(population.losses, axis=1)),
    }
    errors = _errors(replicates, floors)
    return population.result(problem.design, "estimate", normalised(sums), errors, covariances, draws, usage)
