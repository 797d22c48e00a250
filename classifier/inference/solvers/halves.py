"""The joint readings of a model's tests, as every pair from two halves that are small enough to tabulate."""

import math

import numpy as np

from classifier.inference.likelihoods import Model, Readings
from classifier.support.arrays import Floats
from classifier.support.kernels import kernel


def sizes(model: Model) -> tuple[float, float]:
    """The joint readings of the larger half and of the smaller."""
    counts = [table.distinct for table in model.tables]
    if math.prod(counts) > 1e30:
        return math.inf, math.inf
    left, right = (math.prod(counts[place] for place in half) for half in _split(counts))
    return left, right


def tabulated(model: Model, start: Floats) -> tuple[Readings, Readings]:
    """Each half's chances and scores, subtypes by joint readings. The larger half's scores begin at `start`."""
    halves = _split([table.distinct for table in model.tables])
    left, right = ([model.tables[place].merged for place in half] for half in halves)
    return _joined(model, left, start), _joined(model, right, np.zeros(len(start)))


def _split(counts: list[int]) -> tuple[list[int], list[int]]:
    """The places of two groups of tables with about as many joint readings each, the larger first."""
    groups, sizes = (list[int](), list[int]()), [1, 1]
    for place in sorted(range(len(counts)), key=lambda place: -counts[place]):
        smaller = sizes[1] < sizes[0]
        groups[smaller].append(place)
        sizes[smaller] *= counts[place]
    return groups if sizes[0] >= sizes[1] else (groups[1], groups[0])


def whole(model: Model) -> Readings:
    """Of all the tests together: each class's chances and scores, classes by joint readings."""
    believed = model.subtypes
    chances, scores = _joined(model, [table.merged for table in model.tables], np.log(believed.shares))
    return model.true_subtypes.pooled(chances), believed.summed_logs(scores)


def _joined(model: Model, tables: list[Readings], start: Floats) -> Readings:
    """Of every joint reading that is possible."""
    chances: Floats = np.ones((model.true_subtypes.size, 1))
    scores = start[:, None].copy()
    for more_chances, more_scores in tables:
        chances, scores = _extended(chances, more_chances, True), _extended(scores, more_scores, False)
    possible = np.flatnonzero(chances.any(axis=0))
    if len(possible) == chances.shape[1]:
        return chances, scores
    return chances.take(possible, axis=1), scores.take(possible, axis=1)


@kernel
def _extended(joint: Floats, table: Floats, multiplying: bool) -> Floats:
    """Each reading of one more table, with each of those so far."""
    subtypes, count = joint.shape
    longer = np.empty((subtypes, len(table), count))
    for k in range(subtypes):
        for reading in range(len(table)):
            more = table[reading, k]
            for before in range(count):
                longer[k, reading, before] = joint[k, before] * more if multiplying else joint[k, before] + more
    return longer.reshape(subtypes, -1)
