"""Which solver a problem goes to: an exact one where that is quick, and the estimate elsewhere."""

import math
from dataclasses import replace
from typing import Protocol

from classifier.inference.plans import planner
from classifier.inference.problem import Budget, Problem
from classifier.inference.requirements import straddled
from classifier.inference.result import Result
from classifier.inference.solvers import bit_masks, enumeration, estimate, mixtures, paths, staged, tallies, tilting
from classifier.support.arrays import Floats
from classifier.support.progress import Progress, ignore

DEFAULT_BUDGET = Budget(persistent=True)
_HARDER = 10  # Times the work for an exact sum, and the precision of an estimate, where a verdict is in doubt.
_USUAL_DRAWS = 1.3e5  # For each class, in an estimate.


class ExactSolver(Protocol):
    def work(self, problem: Problem) -> float:
        """Infinite for a problem that it cannot solve."""

    def solve(self, problem: Problem) -> Floats:
        """True classes by outcomes and then, for a plan, by the columns of `Usage`."""


EXACT_SOLVERS: tuple[ExactSolver, ...] = (bit_masks, enumeration, mixtures)  # The first that can, solves it.
PLAN_SOLVERS: tuple[ExactSolver, ...] = (paths, staged)


def _exact(problem: Problem) -> tuple[ExactSolver | None, float]:
    works = ((solver, solver.work(problem)) for solver in (PLAN_SOLVERS if problem.task else EXACT_SOLVERS))
    return next(((solver, work) for solver, work in works if work < math.inf), (None, math.inf))


def exact_work(problem: Problem) -> float:
    return _exact(problem)[1]


def likely_work(problem: Problem) -> float:
    """Of `solve`, with the default budget."""
    if (work := exact_work(problem)) <= DEFAULT_BUDGET.exact:
        return work
    return min(_USUAL_DRAWS * tallies.draw_work(problem), DEFAULT_BUDGET.estimate)


def solve(problem: Problem, budget: Budget = DEFAULT_BUDGET, progress: Progress = ignore) -> Result:
    if problem.task:
        planner.policy(problem.task, progress)  # Here it can be stopped.
    exact = solve_exactly(problem, budget.exact)
    return exact or sharpened(problem, estimate.solve(problem, budget, progress), budget, progress)


def solve_exactly(problem: Problem, most_work: float) -> Result | None:
    solver, work = _exact(problem) if most_work else (None, math.inf)
    return problem.population.exact(problem.design, solver.solve(problem)) if solver and work <= most_work else None


def sharpened(problem: Problem, result: Result, budget: Budget = DEFAULT_BUDGET, progress: Progress = ignore) -> Result:
    """An estimate again, if it knows too little of the rates that the demands name."""
    vague = estimate.vague(problem, result)
    rare = [each for each in vague if each.shortfall_of(result) < tilting.RARE]
    if rare or (vague and budget.persistent):
        result = estimate.solve(problem, budget, progress, rare)
    if not (budget.persistent and straddled(problem.demands, result)):
        return result
    finer = replace(budget, precision=budget.precision / _HARDER)
    return solve_exactly(problem, _HARDER * budget.exact) or estimate.solve(problem, finer, progress, rare)
