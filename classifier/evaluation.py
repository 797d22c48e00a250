"""Scoring a design: exactly where that is quick, and by an estimate elsewhere."""

import math
from collections.abc import Callable
from numbers import Integral, Real

from classifier import designs, estimate, exact, likelihoods, limits
from classifier.errors import StudyError, quoted, unknown
from classifier.result import Result, assemble
from classifier.study import Study

METHODS = ("auto", "exact", "estimate")
DEFAULT_PRECISION = 1e-3

# Work is counted in rough nanoseconds of one core, never timed, so that results repeat.
QUICK_EXACT_WORK = 4e8
DEFAULT_ESTIMATE_WORK = 5e9
PRECISE_ESTIMATE_WORK = 1e12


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
    result = solve(
        study,
        uses,
        likelihoods.problem(study, uses, truth),
        truth=truth,
        exact_work={"auto": QUICK_EXACT_WORK, "exact": limits.EXACT_WORK, "estimate": -1}[method],
        estimate_work=0 if method == "exact" else PRECISE_ESTIMATE_WORK if precision else DEFAULT_ESTIMATE_WORK,
        precision=precision or DEFAULT_PRECISION,
        seed=whole_number(seed, "seed", 0, 2**32 - 1),
    )
    if precision and result.standard_error.max() > precision:
        reached = result.standard_error.max()
        raise StudyError(f"A precision of {precision:g} takes too long here. Ask for {reached:.1g} or more.")
    return result


def solve(
    study: Study,
    uses: designs.Uses,
    problem: likelihoods.Problem,
    *,
    truth: Study | None = None,
    exact_work: float = QUICK_EXACT_WORK,
    estimate_work: float = DEFAULT_ESTIMATE_WORK,
    precision: float = DEFAULT_PRECISION,
    seed: int = 0,
    checkpoint: Callable[[], None] = lambda: None,
) -> Result:
    """Score prepared tables within a budget of work. A checkpoint may raise, to abandon an estimate."""
    tables = [table.merged for table in problem.tables]
    if exact.work(tables, len(problem.bias)) <= exact_work:
        return assemble(study, uses, "exact", exact.cross(tables, problem.bias), truth=truth)
    if not estimate_work:
        digits = sum(math.log10(len(chances)) for chances, _ in tables)
        raise StudyError(f'About 1e{digits:.0f} joint readings are too many to sum. Use the method "estimate".')
    found = estimate.sample(problem, precision, seed, estimate_work, checkpoint)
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
