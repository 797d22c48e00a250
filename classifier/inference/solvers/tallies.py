"""Drawing readings, in whichever way suits a problem, and adding up their weights by truth and decision."""

from collections.abc import Callable

import numpy as np

from classifier.inference import usage
from classifier.inference.joint import joint_scores
from classifier.inference.plans.policy import Policy, as_made
from classifier.inference.problem import Problem
from classifier.inference.solvers import bundles, weighing
from classifier.inference.solvers.blocks import relative_likelihoods
from classifier.inference.solvers.sources import Sources
from classifier.support.arrays import Floats, Integers, logarithm

# From scramblings, the first of their points and how many: scramblings by true classes by outcomes.
Tally = Callable[[Integers, int, int], Floats]


def draw_work(problem: Problem, tilted: int = 0) -> float:
    """Roughly the nanoseconds of one core for one draw from every class, and from any further sources."""
    model, classes, sources = problem.model, problem.classes, problem.classes + tilted
    tests, weighed = len(model.tables), bool(tilted or not model.believed)
    simple = len(problem.rule.log_weights)
    if problem.task:
        deciding = 0 if simple else classes * (2 + classes / 8)
        return sources * (tests * (25 + (1 + weighed) * model.subtypes.size * 2) + 30 * classes + deciding)
    columns = weighing.layout(model.subtypes).groups[-1]
    columns += weighed * (weighing.layout(model.true_subtypes).groups[-1] + tilted)
    cuts = sum(min(len(table.chances), bundles.MANY_CUTS) for table in model.tables)
    reading = 3 * tests if model.true_subtypes.split else cuts / 13
    return float(sources * (10 + reading + columns * (0.5 + tests / 32) + (not simple) * classes**2 / 32))


def tally(problem: Problem, sources: Sources, seed: int) -> Tally:
    if problem.policy:
        return _by_the_plan(problem, problem.policy, sources, seed)
    return bundles.Bundles(problem, sources, seed).tally


def _by_the_plan(problem: Problem, policy: Policy, sources: Sources, seed: int) -> Tally:
    """A draw is weighed by the readings that were made, so the others add no noise."""
    model, width = problem.model, sources.subtypes.classes
    true = [*map(logarithm, sources.chances)]

    def some(scramblings: Integers, first: int, count: int) -> Floats:
        readings, each = sources.draw(np.full(width, count), seed, scramblings, first), width * count
        read = [(table.scores, rows) for table, rows in zip(model.tables, readings, strict=True)]
        steps, draws = policy.steps(read), len(scramblings) * each
        scores = weights = joint_scores(model.subtypes, draws, as_made(read, steps))
        decisions = problem.rule.decide(scores)
        if not model.believed or width > problem.classes:
            weights = joint_scores(sources.subtypes, draws, as_made([*zip(true, readings, strict=True)], steps))
        weights = relative_likelihoods(weights)
        weights /= weights.sum(axis=0)
        parts = (
            np.split(part, len(scramblings), axis=1) for part in (weights[: problem.classes], steps > 0, decisions)
        )
        return np.array([usage.tallied(problem.design.costs, *part) for part in zip(*parts, strict=True)])

    return some
