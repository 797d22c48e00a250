"""The joint readings of a model's tests, as every pair from two halves that are small enough to tabulate."""

import math

import numpy as np

from classifier.inference.likelihoods import Model, Readings
from classifier.support.arrays import Floats


def sizes(model: Model) -> tuple[float, float]:
    """The joint readings of the larger half and of the smaller."""
    tables = [table.merged for table in model.tables]
    if _joint_readings(tables) > 1e30:
        return math.inf, math.inf
    left, right = map(_joint_readings, _split(tables))
    return left, right


def tabulated(model: Model, start: Floats) -> tuple[Readings, Readings]:
    """Each half's chances and scores, subtypes by joint readings. The larger half's scores begin at `start`."""
    left, right = _split([table.merged for table in model.tables])
    return _joined(model, left, start), _joined(model, right, np.zeros(len(start)))


def _split(tables: list[Readings]) -> tuple[list[Readings], list[Readings]]:
    """Two groups of tables with about as many joint readings each, the larger first."""
    groups: tuple[list[Readings], list[Readings]] = ([], [])
    for table in sorted(tables, key=lambda table: -len(table[0])):
        min(groups, key=_joint_readings).append(table)
    return groups if _joint_readings(groups[0]) >= _joint_readings(groups[1]) else (groups[1], groups[0])


def _joint_readings(tables: list[Readings]) -> int:
    return math.prod(len(chances) for chances, _ in tables)


def whole(model: Model) -> Readings:
    """Of all the tests together: each class's chances and scores, classes by joint readings."""
    believed = model.subtypes
    chances, scores = _joined(model, [table.merged for table in model.tables], np.log(believed.shares))
    return model.true_subtypes.pooled(chances), believed.summed_logs(scores)


def _joined(model: Model, tables: list[Readings], start: Floats) -> Readings:
    """Of every joint reading that is possible."""
    chances, scores = np.ones((model.true_subtypes.size, 1)), start[:, None]
    for more_chances, more_scores in tables:
        chances = (more_chances.T.copy()[:, :, None] * chances[:, None]).reshape(len(chances), -1)
        scores = (more_scores.T.copy()[:, :, None] + scores[:, None]).reshape(len(scores), -1)
    possible = np.flatnonzero(chances.any(axis=0))
    return chances.take(possible, axis=1), scores.take(possible, axis=1)
