"""The three error rates of one labelling. docs/methods.md has the formulas, in these symbols."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import erfcx, roots_genlaguerre

from classifier.spatial.correlation import Kriging
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.kernels import kernel, vector_kernel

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


def _mills_series(degree: int = 9) -> Floats:
    """Φ(−z) e^(z²/2) / t as a polynomial in t = 1 / (1 + z/4), where it is nearly straight. Highest power first."""
    fitted = np.polynomial.Chebyshev.interpolate(lambda t: erfcx(4 * (1 / t - 1) / 2**0.5) / (2 * t), degree, [0.08, 1])
    return np.array(fitted.convert(kind=np.polynomial.Polynomial).coef[::-1])


_MILLS = _mills_series()


@vector_kernel
def _quick_phi(z: float) -> float:
    """To seven figures, down to 1e-12. Unlike `erfc`, it compiles to vector instructions."""
    size = min(abs(z), 36.0)
    t, y = 1 / (1 + size / 4), size * size * (-1 / 1024)
    density = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720))))))
    for _ in range(9):
        density *= density
    series = 0.0
    for power in range(len(_MILLS)):
        series = series * t + _MILLS[power]
    tail = density * series * t
    return tail if z < 0 else 1 - tail


@vector_kernel
def expected_rates(
    cells: Floats, fields: Integers, variances: Floats, terms: Floats, balance: Floats, gaps: Floats, scales: Floats
) -> Floats:
    """The exact expected error, for each cell (separation, clustering) and labelling."""
    rates, nodes = np.zeros((len(cells), len(balance))), gaps.shape[1]
    weights, firsts, seconds, thresholds = np.empty(nodes), np.empty(nodes), np.empty(nodes), np.empty(nodes)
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
                for node in range(nodes):
                    root = low + (high - low) * gaps[0, node]
                    miss = side * root * root - separation
                    weights[node] = gaps[1, node] * (high - low) * 2 * root * math.exp(-miss * miss / (2 * v))
                    m, thresholds[node] = c / v * miss, gamma * r0 / (root * root * w)
                    firsts[node], seconds[node] = -side * (m + separation / 2) / w, side * (m - separation / 2) / w
                error = 0.0
                for scale in range(scales.shape[1] if gamma else 1):
                    at_scale = _over_gaps(prior, weights, firsts, seconds, thresholds, scales[0, scale])
                    error += at_scale * (scales[1, scale] if gamma else 1)
                rates[cell, labelling] += error / (deviation * math.sqrt(math.tau))
    return rates


@vector_kernel
def _over_gaps(
    prior: float, weights: Floats, firsts: Floats, seconds: Floats, thresholds: Floats, scale: float
) -> float:
    error = 0.0
    for node in range(len(weights)):
        k = thresholds[node] * scale
        error += weights[node] * (prior * _quick_phi(firsts[node] - k) + (1 - prior) * _quick_phi(seconds[node] + k))
    return error
