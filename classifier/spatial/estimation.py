"""Fitting the spatial model to labelled points, and classifying new sites with it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, optimize, special
from scipy.spatial import KDTree, distance

from classifier.arrays import Flags, Floats, Integers
from classifier.spatial.correlation import correlation
from classifier.spatial.settings import Setup
from classifier.spatial.simulation import discriminant

NEIGHBOURS = 8
_WHOLE, _BLOCKS, _BLOCK = 300, 8, 100  # Past so many points, the likelihood is taken over a few blocks of them.


@dataclass(frozen=True, eq=False)
class Field:
    """A fitted field, with the training points that it predicts from."""

    shape: Setup  # For its correlation model.
    tree: KDTree
    feature: Floats
    first: Flags  # Whether each point is in class 1.
    means: Floats
    variance: float  # With the noise.
    range: float
    nugget: float  # The noise's share of the variance.
    clustering: float

    def neighbourhood(self, places: Floats) -> tuple[Floats, Floats, Floats]:
        """At each place: the kriged residual, its variance, and the log odds of class 1 from the neighbours' labels."""
        apart, near = nearest(self.tree, places, NEIGHBOURS)
        points = self.tree.data[near]
        between = np.linalg.norm(points[:, :, None] - points[:, None], axis=3)
        among = np.where(np.eye(NEIGHBOURS), 1, (1 - self.nugget) * correlation(self.shape, between / self.range))
        towards = (1 - self.nugget) * correlation(self.shape, apart / self.range)
        weights = np.linalg.solve(among, towards[..., None])[..., 0]
        residuals = self.feature - np.where(self.first, *self.means)
        variance = self.variance * (1 - (weights * towards).sum(axis=1))
        return (
            (weights * residuals[near]).sum(axis=1),
            variance,
            self.clustering * (2 * self.first[near].mean(axis=1) - 1),
        )

    def decide(self, places: Floats, feature: Floats) -> Flags:
        residual, variance, log_odds = self.neighbourhood(places)
        return discriminant(feature - residual, self.means[0], self.means[1], variance, log_odds) >= 0

    def error(self, places: Floats) -> Floats:
        """The rule's error at each place, were the fitted parameters the true ones."""
        _, variance, log_odds = self.neighbourhood(places)
        d, prior = np.maximum(np.ptp(self.means) / np.sqrt(variance), 1e-12), special.expit(log_odds)
        return np.asarray(
            prior * special.ndtr(-d / 2 - log_odds / d) + (1 - prior) * special.ndtr(-d / 2 + log_odds / d)
        )


def nearest(tree: KDTree, places: Floats, count: int) -> tuple[Floats, Integers]:
    """The distances to, and the numbers of, each place's nearest points."""
    apart, near = tree.query(places, count)
    return np.asarray(apart), np.asarray(near)


def fit(shape: Setup, places: Floats, feature: Floats, first: Flags) -> Field:
    """By restricted maximum likelihood, and the clustering by logistic regression on the neighbours' labels."""
    tree = KDTree(places)
    blocks = _blocks(tree, first)
    apart = [distance.pdist(places[block]) for block in blocks]
    columns = [np.column_stack([first[block], ~first[block], feature[block] - feature.mean()]) for block in blocks]
    freedom, extent = sum(map(len, blocks)) - 2, float(np.linalg.norm(np.ptp(places, axis=0)))

    def profile(guess: Floats) -> tuple[float, Floats, float]:
        """−2 times the log likelihood at a log range and a nugget, with the means and the variance that maximise it."""
        products, log_determinant = np.zeros((3, 3)), 0.0
        for pairs, design in zip(apart, columns, strict=True):
            matrix = distance.squareform((1 - guess[1]) * correlation(shape, pairs / (extent * math.exp(guess[0]))))
            root = np.linalg.cholesky(matrix + np.eye(len(design)))
            whitened = linalg.solve_triangular(root, design, lower=True, check_finite=False)
            products += whitened.T @ whitened
            log_determinant += 2 * np.log(root.diagonal()).sum()
        means = np.linalg.solve(products[:2, :2], products[:2, 2])
        variance = max((products[2, 2] - means @ products[:2, 2]) / freedom, 1e-12 * feature.var())
        return log_determinant + np.linalg.slogdet(products[:2, :2])[1] + freedom * math.log(variance), means, variance

    def deviance(guess: Any) -> float:
        return profile(guess)[0]

    start: Any = min((np.array([length, 0.2]) for length in (-5.5, -4, -2.5, -1)), key=deviance)
    simplex = start + np.array([[0, 0], [0.7, 0], [0, 0.2]])
    options: Any = {"initial_simplex": simplex, "xatol": 0.02, "fatol": 0.02}
    best = optimize.minimize(
        deviance, start, method="Nelder-Mead", bounds=[(-9.0, 0.0), (1e-4, 0.99)], options=options
    ).x
    _, means, variance = profile(best)
    return Field(
        shape,
        tree,
        feature,
        first,
        means + feature.mean(),
        variance,
        extent * math.exp(best[0]),
        float(best[1]),
        _clustering(tree, first),
    )


def _blocks(tree: KDTree, first: Flags) -> list[Integers]:
    """Patches of near points show the noise and the short range; scattered points, of both classes, the rest."""
    if tree.n <= _WHOLE:
        return [np.arange(tree.n)]
    random = np.random.default_rng(0)
    patches = nearest(tree, tree.data[random.choice(tree.n, _BLOCKS - 2, replace=False)], _BLOCK)[1]
    scattered = (
        np.concatenate([random.permutation(np.flatnonzero(side))[: _BLOCK // 2] for side in (first, ~first)])
        for _ in range(2)
    )
    return [*patches, *scattered]


def _clustering(tree: KDTree, first: Flags) -> float:
    near = nearest(tree, tree.data, NEIGHBOURS + 1)[1]
    # Where points coincide, a point need not come first among its own neighbours.
    others = np.take_along_axis(near, np.argsort(near == np.arange(tree.n)[:, None], axis=1, kind="stable"), axis=1)[
        :, :NEIGHBOURS
    ]
    agreement = (2 * first[others].mean(axis=1) - 1) * (2 * first - 1)
    return float(
        optimize.minimize_scalar(
            lambda rho: np.logaddexp(0, -rho * agreement).sum(), bounds=(-10, 10), method="bounded"
        ).x
    )
