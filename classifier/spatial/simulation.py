"""Checking a set-up by doing it: drawing fields, training the rule and classifying."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from classifier.inference.result import wilson_interval
from classifier.model.spatial_settings import Setup
from classifier.spatial import correlation
from classifier.support import limits
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import in_parallel, kernel
from classifier.support.limits import whole_number

_BATCH = 20_000
_MAP_SIDE, _SWEEPS = 40, 200


@dataclass(frozen=True)
class Check:
    errors: int
    draws: int

    @property
    def rate(self) -> float:
        return self.errors / self.draws

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.rate * (1 - self.rate) / self.draws + 1 / self.draws**2)

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        low, high = wilson_interval(np.array(self.rate), np.array(self.draws), confidence)
        return float(low), float(high)


def simulate(setup: Setup, draws: int = 200_000, seed: int = 0) -> Check:
    """The error of the trained rule at a set-up's own parameters. It shares no formula with the exact rate."""
    draws = whole_number(draws, "number of draws", 1, limits.RUNS)
    seed = whole_number(seed, "seed", 0, 2**32 - 1)
    ranges, noises = np.array([setup.range], float), np.array([setup.noise], float)
    kriging, n = correlation.kriging(setup, ranges, noises), len(setup.sites)
    apart = correlation.distances(setup)
    root = np.linalg.cholesky(correlation.measured_correlations(setup, apart, ranges, noises)[0] * (1 + setup.noise**2))
    inverse, weights = kriging.inverse[0], kriging.weights[0]

    def errors(first: int) -> int:
        random, count = np.random.default_rng([seed, first]), min(_BATCH, draws - first)
        in_first = random.choice(n + 1, count, p=setup.count_chances)
        labels = random.permuted(np.arange(n) < in_first[:, None], axis=1)
        log_odds = setup.clustering * (2 * in_first / n - 1)
        truth = random.random(count) < expit(log_odds)
        features = random.standard_normal((count, n + 1)) @ root.T + setup.separation * np.column_stack([truth, labels])
        design = np.stack([labels, ~labels], axis=1).astype(float)
        weighted = design @ inverse
        means = np.linalg.solve(weighted @ design.mT, weighted @ features[:, 1:, None])[..., 0]
        residuals = features[:, 1:] - np.where(labels, means[:, :1], means[:, 1:])
        variance = (residuals @ inverse * residuals).sum(axis=1) / (n - 2) * kriging.variance[0]
        scores = discriminant(features[:, 0] - residuals @ weights, means[:, 0], means[:, 1], variance, log_odds)
        return int(((scores >= 0) != truth).sum())

    return Check(sum(in_parallel(errors, range(0, draws, _BATCH))), draws)


def discriminant(
    feature: Floats, first: Floats | float, second: Floats | float, variance: Floats | float, log_odds: Floats | float
) -> Floats:
    """The log odds of class 1, given a feature from which the neighbours' kriged residual is taken."""
    return np.asarray((feature - (first + second) / 2) * (first - second) / variance + log_odds)


def example_map(setup: Setup, seed: int = 0) -> tuple[Integers, Floats]:
    """Labels (1 or 2) and the measured feature on a square of the unit lattice."""
    import gstools

    random, steps = np.random.default_rng(seed), np.arange(_MAP_SIDE, dtype=float)
    offsets = np.round(setup.sites).clip(-1e6, 1e6).astype(np.int64)
    first = _gibbs(
        offsets[offsets.any(axis=1)], float(setup.clustering), random.random((_SWEEPS, _MAP_SIDE, _MAP_SIDE))
    )
    # GSTools turns anticlockwise from its first axis, which here is the rows: y.
    turn = {"anis": 1 / setup.anisotropy, "angles": math.radians(setup.direction)}
    model = correlation.covariance_model(setup.model, setup.smoothness, setup.range, **turn)
    field = gstools.SRF(model, seed=seed, mode_no=500).structured([steps, steps])
    return 2 - first, field + setup.separation * first + setup.noise * random.standard_normal(first.shape)


@kernel
def _gibbs(offsets: Integers, clustering: float, chances: Floats) -> Integers:
    """Redraw each label in turn from the conditional rule, on a lattice whose edges wrap."""
    first: Integers = (chances[0] < 0.5).astype(np.int64)
    side = chances.shape[1]
    for sweep in chances[1:]:
        for y in range(side):
            for x in range(side):
                balance = 0.0
                for dx, dy in offsets:
                    balance += (2 * first[(y + dy) % side, (x + dx) % side] - 1) / len(offsets)
                first[y, x] = sweep[y, x] < 1 / (1 + math.exp(-clustering * balance))
    return first
