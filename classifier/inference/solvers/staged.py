"""The exact matrix and usage of a plan in stages."""

import math
from collections.abc import Sequence

import numpy as np

from classifier.inference import usage
from classifier.inference.likelihoods import Readings, SensorTable
from classifier.inference.plans.stages import ExactStages, joint, outer_count
from classifier.inference.problem import Problem
from classifier.inference.solvers import enumeration, mixtures
from classifier.support.arrays import Floats, logarithm

_MOST_VALUES = 2e7  # Joint readings times subtypes, before the last stage.


def work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core that `solve` needs."""
    if not isinstance(policy := problem.policy, ExactStages):
        return math.inf
    model, classes = problem.model, problem.classes
    sizes = ([float(len(model.tables[test].merged[0])) for test in stage] for stage in policy.task.stages or ())
    *before, last = map(math.prod, sizes)
    rows, subtypes = math.prod(before), model.subtypes.size + model.true_subtypes.size
    if rows * subtypes > _MOST_VALUES:
        return math.inf
    deciding = classes * (4 + classes) / 12 + model.split * subtypes / 12
    return float(rows * (30 * subtypes + 20 * classes + policy.going[-1].mean() * last * deciding))


def solve(problem: Problem) -> Floats:
    policy, model, costs = problem.policy, problem.model, problem.design.costs
    assert isinstance(policy, ExactStages)
    stages, alphabets = policy.task.stages or (), policy.task.alphabets
    chances: Floats = np.ones((1, model.true_subtypes.size))
    likelihoods: Floats = np.ones((1, model.subtypes.size))
    letters, made, parts = np.zeros((1, 0), np.int16), np.zeros((len(model.tables), 1), bool), []

    def end(outcomes: Floats) -> None:
        count = outcomes.shape[1]
        parts.append(usage.tallied(costs, outcomes, made.repeat(count, axis=1), np.eye(count)))

    for number, stage in enumerate(stages):
        going = policy.goes_on(number, dict(zip(sum(stages[:number], ()), letters.T, strict=True)), len(chances))
        scores = logarithm(model.subtypes.pooled(likelihoods[~going].T))
        end(model.true_subtypes.pooled(chances[~going].T) @ problem.rule.decide(np.ascontiguousarray(scores)).T)
        chances, likelihoods, letters, made[stage, 0] = chances[going], likelihoods[going], letters[going], True
        tables = [model.tables[test] for test in stage]
        if number + 1 < len(stages):
            chances, likelihoods = _times(tables, chances, likelihoods)
            for test, table in zip(stage, tables, strict=True):
                own = alphabets[test].letters(table.merged[1]).astype(np.int16)
                letters = np.column_stack([letters.repeat(len(own), axis=0), np.tile(own, len(letters))])
    if len(chances):
        end(_through_the_last(problem, tables, chances, likelihoods))
    return np.asarray(np.sum(parts, axis=0))


def _times(tables: Sequence[SensorTable], chances: Floats, likelihoods: Floats) -> tuple[Floats, Floats]:
    return joint([t.merged[0] for t in tables], chances), joint([np.exp(t.merged[1]) for t in tables], likelihoods)


def _through_the_last(problem: Problem, tables: Sequence[SensorTable], chances: Floats, likelihoods: Floats) -> Floats:
    count = outer_count([table.distinct for table in tables], len(chances))
    sides = (
        _times(tables[:count], chances, likelihoods),
        _times(tables[count:], np.ones_like(chances[:1]), np.ones_like(likelihoods[:1])),
    )
    halves: list[Readings] = [(true.T.copy(), logarithm(believed.T.copy())) for true, believed in sides]
    larger, smaller = sorted(halves, key=lambda half: -half[0].shape[1])
    return (mixtures.crossed if problem.model.split else enumeration.crossed)(problem, larger, smaller)
