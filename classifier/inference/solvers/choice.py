"""Which solver a problem goes to: an exact one where that is quick, and the estimate elsewhere."""

import math
from typing import Protocol

from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import bit_masks, enumeration, estimate
from classifier.support.arrays import Floats
from classifier.support.progress import Progress, ignore

DEFAULT_BUDGET = Budget()
_USUAL_DRAWS = 1.3e5  # For each class, in an estimate.


class ExactSolver(Protocol):
    def work(self, problem: Problem) -> float:
        """Infinite for a problem that it cannot solve."""

    def solve(self, problem: Problem) -> Floats:
        """True classes by outcomes."""


EXACT_SOLVERS: tuple[ExactSolver, ...] = (bit_masks, enumeration)  # The first that can solve a problem does.


def _exact(problem: Problem) -> tuple[ExactSolver | None, float]:
    works = ((solver, solver.work(problem)) for solver in EXACT_SOLVERS)
    return next(((solver, work) for solver, work in works if work < math.inf), (None, math.inf))


def exact_work(problem: Problem) -> float:
    return _exact(problem)[1]


def likely_work(problem: Problem) -> float:
    """Of `solve`, with the default budget."""
    if (work := exact_work(problem)) <= DEFAULT_BUDGET.exact:
        return work
    return min(_USUAL_DRAWS * estimate.draw_work(problem), DEFAULT_BUDGET.estimate)


def solve(problem: Problem, budget: Budget = DEFAULT_BUDGET, progress: Progress = ignore) -> Result:
    solver, work = _exact(problem)
    if solver and work <= budget.exact:
        return problem.population.result(problem.design, "exact", solver.solve(problem))
    return estimate.solve(problem, budget, progress)
