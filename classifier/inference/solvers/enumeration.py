"""The exact confusion matrix under any rule, by deciding every joint reading."""

import math

import numpy as np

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
    larger, (chances, scores) = halves.tabulated(problem.model, np.zeros(problem.classes))
    blocks, likelihoods = Blocks.of(*larger, _BLOCK), relative_likelihoods(scores)
    pieces = CORES if work(problem) > _THREAD_WORK else 1

    def piece(first: int) -> Floats:
        return blocks.crossed(
            problem.rule.weights, likelihoods.T[first::pieces].copy(), chances.T[first::pieces].copy()
        )

    return np.asarray(np.sum(in_parallel(piece, range(pieces)), axis=0))
