"""How far a map's true error may lie from its expected one. The two causes' variances add."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from classifier.spatial.survey.kriging import nearest
from classifier.spatial.survey.sites import Ground
from classifier.support.arrays import Flags, Floats

_BLOCKS = 5  # Along each side, of the blocks of ground whose mistakes are taken as independent.
_DRAWN, _NEAREST = 400, 3  # The cells whose pairs stand for all; and the samples that each brings.


def of_tuning(places: Floats, wrong: Flags, each_point: float) -> float:
    """The relative error of the trials' rate of mistakes, to which the chances were tuned."""
    squares = ((places - places.min(axis=0)) / np.ptp(places, axis=0).max() * (_BLOCKS - 1e-9)).astype(int)
    blocks = np.unique(squares @ [_BLOCKS, 1], return_inverse=True)[1]
    surprises, count = np.bincount(blocks, wrong - wrong.mean()), int(blocks.max()) + 1
    # One mistake a point is added to both, so that a survey with none is not called certain.
    spread = np.sqrt((surprises**2).sum() * count / max(count - 1, 1) + each_point**2)
    return float(min(spread / (wrong.sum() + each_point), 1))


def of_unseen_ground(ground: Ground, chances: Floats, shares: Floats) -> float:
    """The true error's deviation even if the chances are right, since a gap between samples goes wrong in patches."""
    right = chances.max(axis=1)
    deviations = shares * np.sqrt(right * (1 - right))
    if not deviations.any():
        return 0
    drawn = np.random.default_rng(0).choice(len(shares), _DRAWN, p=deviations / deviations.sum())
    # A boundary that lies off its mapped place harms the cells on one side and spares those on the other.
    leanings = (np.eye(chances.shape[1])[chances[drawn].argmax(axis=1)] - right[drawn, None]) * np.sqrt(chances[drawn])
    leanings /= np.linalg.norm(leanings, axis=1, keepdims=True)
    together = leanings @ leanings.T * _kriging_correlations(ground, ground.cells[drawn])
    np.fill_diagonal(together, 0)
    return float(deviations.sum() * np.sqrt(max(together.sum(), 0) / (_DRAWN * (_DRAWN - 1))))


def _kriging_correlations(ground: Ground, cells: Floats) -> Floats:
    """Of the errors at some cells, given the samples that are nearest to any of them."""
    known = ground.samples[np.unique(nearest(KDTree(ground.samples), cells, _NEAREST)[1])]
    places, count = np.concatenate([known, cells]), len(known)
    whole = squareform(ground.structure.at(pdist(ground.structure.in_ranges(places))))
    whole[range(count), range(count)] = 1
    whole[count:, count:][(cells[:, None] == cells).all(axis=2)] = 1
    across = whole[:count, count:]
    covariances = whole[count:, count:] - across.T @ np.linalg.solve(whole[:count, :count], across)
    deviations = np.sqrt(covariances.diagonal())
    return np.asarray(covariances / np.outer(deviations, deviations))
