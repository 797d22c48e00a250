"""The three error rates of one labelling. docs/methods.md has the formulas, in these symbols."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import roots_genlaguerre

from classifier.spatial.correlation import Kriging
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.kernels import kernel

_REACH = 7.5  # Standard deviations of the estimated gap that are integrated over.


def estimation_terms(kriging: Kriging, signs: Floats) -> Floats:
    """v, c and bᵀVb, for each field and labelling.

    They are worked in the classes' mean and half their gap, which is the same model as two means.
    """
    ones = kriging.inverse.sum(axis=2)
    mean_mean, mean_gap = ones.sum(axis=1, keepdims=True), ones @ signs.T
    gap_gap = (signs @ kriging.inverse * signs).sum(axis=2)
    b_mean, b_gap = kriging.weights.sum(axis=1, keepdims=True) - 1, kriging.weights @ signs.T
    half_gap_variance = 1 / (gap_gap - mean_gap**2 / mean_mean)
    lever = b_gap - b_mean * mean_gap / mean_mean
    bvb = b_mean**2 / mean_mean + lever**2 * half_gap_variance
    return np.stack([4 * half_gap_variance, 2 * lever * half_gap_variance, bvb], axis=2)


@lru_cache(maxsize=8)
def gap_nodes(count: int = 32) -> Floats:
    """Gauss–Legendre nodes and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return np.array([(nodes + 1) / 2, weights / 2])


@lru_cache(maxsize=128)
def variance_nodes(sites: int) -> Floats:
    """Nodes and weights for s² ~ χ²/(n − 2)."""
    freedom = sites - 2
    if freedom >= 6:
        nodes, weights = roots_genlaguerre(14 if freedom < 10 else 10, freedom / 2 - 1)
        return np.array([2 * nodes / freedom, normalised(weights)])
    # With few sites much of the mass lies near zero, where Laguerre's nodes are too sparse.
    t, weights = gap_nodes(40)
    chi_squared = 50 * t**4
    return np.array(
        [chi_squared / freedom, normalised(weights / t * chi_squared ** (freedom / 2) * np.exp(-chi_squared / 2))]
    )


@kernel
def _phi(z: float) -> float:
    return 0.5 * math.erfc(-z * 0.7071067811865476)


@kernel
def known_rates(
    cells: Floats, fields: Integers, variances: Floats, terms: Floats, balance: Floats, sites: int
) -> Floats:
    """The Bayes error and the paper's approximation, for each cell (separation, clustering) and labelling."""
    rates = np.empty((2, len(cells), len(balance)))
    for cell, field in enumerate(fields):
        r0 = variances[field]
        d = max(cells[cell, 0] / math.sqrt(r0), 1e-12)
        for labelling in range(len(balance)):
            v, c, bvb = terms[field, labelling]
            gamma = cells[cell, 1] * balance[labelling]
            prior, shift, z = 1 / (1 + math.exp(-gamma)), gamma / d**2, -d / 2 - gamma / d
            bayes = prior * _phi(z) + (1 - prior) * _phi(-d / 2 + gamma / d)
            spread = (bvb + 2 * shift * c + shift**2 * v) * d**2 / r0 + 2 * gamma**2 / (sites - 2)
            rates[0, cell, labelling] = bayes
            rates[1, cell, labelling] = bayes + prior * math.exp(-z * z / 2) / math.sqrt(math.tau) * spread / (2 * d)
    return rates


@kernel
def expected_rates(
    cells: Floats, fields: Integers, variances: Floats, terms: Floats, balance: Floats, gaps: Floats, scales: Floats
) -> Floats:
    """The exact expected error, for each cell (separation, clustering) and labelling."""
    rates = np.zeros((len(cells), len(balance)))
    for cell, field in enumerate(fields):
        separation, r0 = cells[cell, 0], variances[field]
        for labelling in range(len(balance)):
            v, c, bvb = terms[field, labelling]
            gamma = cells[cell, 1] * balance[labelling]
            prior, deviation, w = 1 / (1 + math.exp(-gamma)), math.sqrt(v), math.sqrt(r0 + bvb - c * c / v)
            for side in (1.0, -1.0):
                near, far = side * separation - _REACH * deviation, side * separation + _REACH * deviation
                if far <= 0:
                    continue
                # The threshold grows as 1/|d|, so nodes crowd toward zero as squares do.
                low, high = math.sqrt(max(near, 0.0)), math.sqrt(far)
                for node in range(gaps.shape[1]):
                    root = low + (high - low) * gaps[0, node]
                    miss = side * root * root - separation
                    weight = gaps[1, node] * (high - low) * 2 * root * math.exp(-miss * miss / (2 * v))
                    m, k = c / v * miss, gamma * r0 / (root * root)
                    first, second = -side * (m + separation / 2) / w, side * (m - separation / 2) / w
                    error = _over_scales(prior, first, second, k / w, scales)
                    rates[cell, labelling] += weight * error / (deviation * math.sqrt(math.tau))
    return rates


@kernel
def _over_scales(prior: float, first: float, second: float, threshold: float, scales: Floats) -> float:
    if threshold == 0:
        return prior * _phi(first) + (1 - prior) * _phi(second)
    error = 0.0
    for node in range(scales.shape[1]):
        k = threshold * scales[0, node]
        error += scales[1, node] * (prior * _phi(first - k) + (1 - prior) * _phi(second + k))
    return error
