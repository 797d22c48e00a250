"""Scoring a study's design, as the public interface asks for it."""

import math
from dataclasses import replace
from numbers import Real

from classifier.inference.problem import Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice, simulation
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.study import Study
from classifier.model.uses import each_look
from classifier.support import limits
from classifier.support.errors import StudyError, quoted, unknown

METHODS = ("auto", "exact", "estimate")


def evaluate(
    study: Study,
    design: DesignLike,
    method: str = "auto",
    precision: float | None = None,
    seed: int = 0,
    truth: Study | None = None,
) -> Result:
    """The confusion matrix and merits of a design.

    `precision` is the largest standard error allowed in a cell of an estimate. With `truth`, the
    readings and the priors come from that study, while the rule and the costs stay this one's.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if precision is not None and not (isinstance(precision, Real) and precision >= limits.FINEST_PRECISION):
        raise StudyError(f"The precision {quoted(precision)} is too fine. Use {limits.FINEST_PRECISION} or more.")
    problem = Problem.of(study, designs.resolve(study, design), truth)
    budget = replace(choice.DEFAULT_BUDGET, seed=_seed(seed))
    if precision:
        budget = replace(budget, precision=precision, estimate=limits.ESTIMATE_WORK)
    if method != "auto":
        budget = replace(budget, exact=limits.EXACT_WORK if method == "exact" else 0)
    if method == "exact" and choice.exact_work(problem) > budget.exact:
        digits = sum(math.log10(table.distinct) for table in problem.model.tables)
        raise StudyError(f'About 1e{digits:.0f} joint readings are too many to sum. Use the method "estimate".')
    result = choice.solve(problem, budget)
    if precision and result.standard_error.max() > precision:
        reached = result.standard_error.max()
        raise StudyError(f"A precision of {precision:g} takes too long here. Ask for {reached:.1g} or more.")
    return result


def simulate(study: Study, design: DesignLike, runs: int = 500, seed: int = 0, truth: Study | None = None) -> Result:
    """Count the decisions on `runs` random objects of each class."""
    runs, seed = limits.whole_number(runs, "number of runs", 1, limits.RUNS), _seed(seed)
    problem, world = Problem.of(study, designs.resolve(study, design), truth), truth or study
    limits.require_at_most(
        runs * problem.classes * sum(len(each_look(use)) for use in problem.design.values()),
        limits.SIMULATED_READINGS,
        "simulated readings",
    )
    measurements = [
        simulation.TrueTest(test := world.test(name), world.looks(name, use), world.subtype_probabilities(test))
        for name, use in problem.design.items()
    ]
    return simulation.solve(problem, measurements, runs, seed)


def _seed(seed: object) -> int:
    return limits.whole_number(seed, "seed", 0, 2**32 - 1)
