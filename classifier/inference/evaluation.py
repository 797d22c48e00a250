"""Scoring a design: exactly where that is quick, and by an estimate elsewhere."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral, Real

from classifier.inference import likelihoods
from classifier.inference.result import Result, assemble
from classifier.inference.solvers import estimate, exact
from classifier.model import designs
from classifier.model.study import Study
from classifier.support import limits
from classifier.support.errors import StudyError, quoted, unknown
from classifier.workspace.jobs import ignore

METHODS = ("auto", "exact", "estimate")


@dataclass(frozen=True)
class Budget:
    """The work allowed, in rough nanoseconds of one core. It is counted, never timed, so results repeat."""

    exact: float = 4e8
    estimate: float = 5e9
    precision: float = 1e-3
    seed: int = 0


DEFAULT_BUDGET = Budget()


def evaluate(
    study: Study,
    design: designs.Design,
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
    uses = designs.resolve(study, design)
    problem = likelihoods.problem(study, uses, truth)
    budget = Budget(seed=whole_number(seed, "seed", 0, 2**32 - 1))
    if precision:
        budget = replace(budget, precision=precision, estimate=limits.ESTIMATE_WORK)
    if method != "auto":
        budget = replace(budget, exact=limits.EXACT_WORK if method == "exact" else 0)
    if method == "exact" and exact_work(problem) > budget.exact:
        digits = sum(math.log10(len(table.merged[0])) for table in problem.tables)
        raise StudyError(f'About 1e{digits:.0f} joint readings are too many to sum. Use the method "estimate".')
    result = solve(study, uses, problem, budget, truth)
    if precision and result.standard_error.max() > precision:
        reached = result.standard_error.max()
        raise StudyError(f"A precision of {precision:g} takes too long here. Ask for {reached:.1g} or more.")
    return result


def exact_work(problem: likelihoods.Problem) -> float:
    return exact.work([table.merged for table in problem.tables], len(problem.bias))


def likely_work(problem: likelihoods.Problem) -> float:
    """Of `solve`, with the default budget. An estimate usually needs about 130,000 draws a class."""
    work = exact_work(problem)
    return work if work <= DEFAULT_BUDGET.exact else min(1.3e5 * estimate.draw_work(problem), DEFAULT_BUDGET.estimate)


def solve(
    study: Study,
    uses: designs.Uses,
    problem: likelihoods.Problem,
    budget: Budget = DEFAULT_BUDGET,
    truth: Study | None = None,
    checkpoint: Callable[[], None] = ignore,
) -> Result:
    """Score prepared tables. A checkpoint may raise, to abandon an estimate."""
    problem = problem.with_last_resorts()
    if exact_work(problem) <= budget.exact:
        matrix = exact.cross([table.merged for table in problem.tables], problem.bias)
        return assemble(study, uses, "exact", matrix, truth=truth)
    found = estimate.sample(problem, budget.precision, budget.seed, budget.estimate, checkpoint)
    return assemble(
        study,
        uses,
        "estimate",
        found.matrix,
        truth=truth,
        standard_error=found.standard_error,
        diagonal_covariance=found.diagonal_covariance,
        draws=found.draws,
    )


def whole_number(value: object, what: str, least: int, most: int) -> int:
    if not (isinstance(value, Integral | float) and least <= float(value) <= most and float(value).is_integer()):
        raise StudyError(f"The {what} cannot be {quoted(value)}. Use a whole number from {least} to {most:,}.")
    return int(value)
