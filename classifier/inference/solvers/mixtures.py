"""The exact confusion matrix when classes have subtypes, under any rule.

A subtype's likelihood is one half's times the other's. So for one reading of the smaller half, a class's likelihoods
along a block of the larger are a weighted sum of its subtypes' rows.
"""

import numpy as np

from classifier.inference.likelihoods import Readings
from classifier.inference.problem import Problem
from classifier.inference.rule import fill_expected_losses
from classifier.inference.solvers import halves
from classifier.inference.solvers.blocks import add_winners, relative_likelihoods
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import CORES, in_parallel, vector_kernel

_BLOCK, _THREAD_WORK = 256, 3e5


def work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core that `solve` needs."""
    model, classes = problem.model, problem.classes
    larger, smaller = halves.sizes(model)
    pooled = model.subtypes.size + (0 if model.believed else model.true_subtypes.size)
    deciding = classes * (4 + classes) / 10
    return smaller * max(larger, _BLOCK) * (pooled / 12 + deciding) + 15 * pooled * (larger + smaller)


def solve(problem: Problem) -> Floats:
    return crossed(problem, *halves.tabulated(problem.model, np.zeros(problem.model.subtypes.size)))


def crossed(problem: Problem, larger: Readings, smaller: Readings) -> Floats:
    """Over every pair of joint readings from two halves."""
    model, weights = problem.model, np.ascontiguousarray(problem.rule.weights)
    (chances, scores), (other_chances, other_scores) = larger, smaller
    scores = scores + np.log(model.subtypes.shares)[:, None]
    true = _half(chances * model.true_subtypes.shares[:, None], other_chances)
    believed = true if model.believed else _half(relative_likelihoods(scores), relative_likelihoods(other_scores))
    starts = model.subtypes.starts.astype(np.uint64), model.true_subtypes.starts.astype(np.uint64)
    pieces = CORES if chances.size * other_chances.shape[1] > _THREAD_WORK else 1

    def piece(first: int) -> Floats:
        return _outcomes(weights, *believed, *true, *starts, model.believed, first, pieces)

    return np.asarray(np.sum(in_parallel(piece, range(pieces)), axis=0).T)


def _half(larger: Floats, smaller: Floats) -> tuple[Floats, Floats]:
    """The larger as blocks by subtypes by readings, filled up with zeros; and the smaller as readings by subtypes."""
    blocks = np.pad(larger, ((0, 0), (0, -larger.shape[1] % _BLOCK))).reshape(len(larger), -1, _BLOCK)
    return np.ascontiguousarray(blocks.swapaxes(0, 1)), np.ascontiguousarray(smaller.T)


@vector_kernel
def _outcomes(
    weights: Floats,
    likelihoods: Floats,
    factors: Floats,
    chances: Floats,
    factor_chances: Floats,
    starts: Integers,
    true_starts: Integers,
    believed: bool,
    first: int,
    step: int,
) -> Floats:
    """Outcomes by true classes, over some of the smaller half's readings."""
    (classes, outcomes), size = weights.shape, likelihoods.shape[2]
    decided, every, ones = np.zeros((outcomes, classes)), np.arange(outcomes), np.ones(classes)
    pooled, expected = np.empty((2, classes, size)), np.empty((outcomes, size))
    least, wins = np.empty(size), np.empty(outcomes)
    for block in range(len(likelihoods)):
        for row in range(first, len(factors), step):
            _pool(pooled[0], likelihoods[block], factors[row], starts)
            if not believed:
                _pool(pooled[1], chances[block], factor_chances[row], true_starts)
            fill_expected_losses(expected, least, pooled[0], weights, ones, every, outcomes)
            add_winners(decided, pooled, 0 if believed else 1, expected, least, wins, every, outcomes)
    return decided


@vector_kernel
def _pool(pooled: Floats, rows: Floats, factors: Floats, starts: Integers) -> None:
    """Four subtypes at a time, since it is the passes through memory that take the time."""
    one = np.uint64(1)
    for i in range(len(pooled)):
        k, end = starts[i], starts[i + 1]
        factor = factors[k]
        for reading in range(rows.shape[1]):
            pooled[i, reading] = factor * rows[k, reading]
        k += one
        while k + np.uint64(3) < end:
            m, n, o = k + one, k + np.uint64(2), k + np.uint64(3)
            a, b, c, d = factors[k], factors[m], factors[n], factors[o]
            for reading in range(rows.shape[1]):
                more = a * rows[k, reading] + b * rows[m, reading] + c * rows[n, reading] + d * rows[o, reading]
                pooled[i, reading] += more
            k = o + one
        for rest in range(k, end):
            factor = factors[rest]
            for reading in range(rows.shape[1]):
                pooled[i, reading] += factor * rows[rest, reading]
