"""The exact confusion matrix under any rule, by deciding every joint reading."""

import math

import numpy as np

from classifier.inference.problem import Problem
from classifier.inference.solvers import halves
from classifier.support.arrays import Floats
from classifier.support.kernels import in_parallel

_AT_ONCE = 50_000  # Joint readings.


def work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core that `solve` needs."""
    return math.prod(halves.sizes(problem.model)) * problem.classes * (20 + problem.classes)


def solve(problem: Problem) -> Floats:
    left, right = halves.tabulated(problem.model, np.zeros(problem.classes))
    step = math.ceil(_AT_ONCE / right[0].shape[1])

    def part(first: int) -> Floats:
        chances = left[0][:, first : first + step, None] * right[0][:, None]
        scores = left[1][:, first : first + step, None] + right[1][:, None]
        return chances.reshape(problem.classes, -1) @ problem.rule.decide(scores.reshape(problem.classes, -1)).T

    return np.asarray(np.sum(in_parallel(part, range(0, left[0].shape[1], step)), axis=0))
