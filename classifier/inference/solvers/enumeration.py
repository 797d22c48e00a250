"""The exact confusion matrix under any rule, by deciding every joint reading."""

import math

import numpy as np

from classifier.inference.likelihoods import Readings
from classifier.inference.problem import Problem
from classifier.inference.solvers import halves
from classifier.inference.solvers.blocks import Blocks, relative_likelihoods
from classifier.support.arrays import Floats
from classifier.support.kernels import CORES, in_parallel

_BLOCK, _THREAD_WORK = 256, 3e5


def work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core that `solve` needs."""
    if problem.model.split:
        return math.inf
    larger, smaller = halves.sizes(problem.model)
    return problem.classes * (smaller * max(larger, _BLOCK) * (4 + problem.classes) / 12 + 60 * larger)


def solve(problem: Problem) -> Floats:
    return crossed(problem, *halves.tabulated(problem.model, np.zeros(problem.classes)))


def crossed(problem: Problem, larger: Readings, smaller: Readings) -> Floats:
    """Over every pair of joint readings from two halves."""
    blocks, chances, likelihoods = Blocks.of(*larger, _BLOCK), smaller[0], relative_likelihoods(smaller[1])
    pieces = CORES if larger[0].size * chances.shape[1] > _THREAD_WORK else 1

    def piece(first: int) -> Floats:
        return blocks.crossed(
            problem.rule.weights, likelihoods.T[first::pieces].copy(), chances.T[first::pieces].copy()
        )

    return np.asarray(np.sum(in_parallel(piece, range(pieces)), axis=0))
