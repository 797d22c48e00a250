"""The labellings of the training sites that an error rate averages over."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import comb

from classifier.model.spatial_settings import Setup
from classifier.spatial.correlation import distances
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError

REPLICATES = 16
_GEOMETRY = {"sites", "label_counts", "anisotropy", "direction"}  # All that the labellings depend on.


@dataclass(frozen=True, eq=False)
class Labellings:
    signs: Floats  # Labellings by sites: +1 for class 1, −1 for class 2.
    weights: Floats  # Labellings by independent replicates. There is one replicate if all are listed.


@lru_cache(maxsize=8)
def _enumerated(setup: Setup) -> Labellings:
    n = len(setup.sites)
    labels = np.arange(2**n)[:, None] >> np.arange(n) & 1
    counts = labels.sum(axis=1)
    weights = setup.count_chances[counts] / comb(n, counts)
    signs, weights = 2.0 * labels[weights > 0] - 1, weights[weights > 0]
    _, first, group = np.unique(_fingerprints(setup, signs), axis=0, return_index=True, return_inverse=True)
    return Labellings(signs[first], np.bincount(group, weights).astype(float)[:, None])


def _fingerprints(setup: Setup, signs: Floats) -> Floats:
    """Equal for labellings that the layout's symmetry, or a swap of the classes, turns into each other.

    They are the terms that the error depends on, under an arbitrary stand-in for the correlation.
    """
    apart = distances(setup)
    _, ranks = np.unique((apart / (apart.max() or 1)).round(12), return_inverse=True)
    stand_in = np.sin(1.0 + ranks * ranks).reshape(apart.shape)
    inverse = np.linalg.inv(stand_in[1:, 1:] / len(apart) + np.eye(len(apart) - 1))
    odd = np.column_stack([signs.sum(axis=1), signs @ inverse.sum(axis=1), signs @ inverse @ stand_in[0, 1:]])
    even = np.column_stack([(signs @ inverse * signs).sum(axis=1), odd**2, odd * np.roll(odd, 1, axis=1)])
    return np.asarray(even.round(10) + 0.0)


def _sampled(setup: Setup, each: int) -> Labellings:
    """Replicates that are each stratified by the number of sites in class 1."""
    n, random = len(setup.sites), np.random.default_rng(0)
    quantiles = (np.arange(each) + random.random((REPLICATES, each))).ravel() / each
    counts = np.searchsorted(setup.count_chances.cumsum(), quantiles * (1 - 1e-12), side="right")
    signs = random.permuted(np.where(np.arange(n) < counts[:, None], 1.0, -1.0), axis=1)
    return Labellings(signs, np.repeat(np.eye(REPLICATES), each, axis=0) / each)


def labellings(setup: Setup, cells: int) -> Labellings:
    """All of them where the grid can afford it, and otherwise a sample."""
    n = len(setup.sites)
    if n <= 12 or (n <= 16 and cells <= 25):
        return _enumerated(Setup.checked(setup.model_dump(include=_GEOMETRY)))
    return _sampled(setup, 32 if cells > 25 else 256)


def chosen(setup: Setup, labels: Sequence[int]) -> Labellings:
    if len(labels) != len(setup.sites) or set(labels) != {1, 2}:
        raise StudyError(f"Label each of the {len(setup.sites)} sites 1 or 2, with both classes present.")
    return Labellings(3 - 2 * np.array([labels], dtype=float), np.ones((1, 1)))
