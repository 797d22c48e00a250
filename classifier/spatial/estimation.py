"""Fitting the spatial model to labelled points, and classifying new sites with it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special
from scipy.spatial import KDTree

from classifier.model.spatial_settings import Setup
from classifier.spatial.correlation import correlation
from classifier.spatial.likelihood import LOG_RANGES, NUGGETS, Likelihood
from classifier.spatial.simulation import discriminant
from classifier.support.arrays import Flags, Floats, Integers

NEIGHBOURS = 8
CLUSTERINGS = (-10.0, 10.0)  # The limits of the search.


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
    likelihood = Likelihood(shape, tree, feature, first)

    def deviance(guess: Any) -> float:
        return float(likelihood.at(*guess).deviance)

    start: Any = min((np.array([length, 0.2]) for length in (-5.5, -4, -2.5, -1)), key=deviance)
    simplex = start + np.array([[0, 0], [0.7, 0], [0, 0.2]])
    options: Any = {"initial_simplex": simplex, "xatol": 0.02, "fatol": 0.02}
    log_range, nugget = optimize.minimize(
        deviance, start, method="Nelder-Mead", bounds=[LOG_RANGES, NUGGETS], options=options
    ).x
    best, length = likelihood.at(log_range, nugget), likelihood.extent * math.exp(log_range)
    clustering = optimize.minimize_scalar(
        label_deviance, args=(agreement(tree, first),), bounds=CLUSTERINGS, method="bounded"
    ).x
    return Field(
        shape, tree, feature, first, best.means, float(best.variance), length, float(nugget), float(clustering)
    )


def agreement(tree: KDTree, first: Flags) -> Floats:
    """For each point, from 1 if all its neighbours share its label to −1 if none does."""
    near = nearest(tree, tree.data, NEIGHBOURS + 1)[1]
    # Where points coincide, a point need not come first among its own neighbours.
    itself_last = np.argsort(near == np.arange(tree.n)[:, None], axis=1, kind="stable")
    others = np.take_along_axis(near, itself_last, axis=1)[:, :NEIGHBOURS]
    return np.asarray((2 * first[others].mean(axis=1) - 1) * (2 * first - 1))


def label_deviance(clustering: float, agreements: Floats) -> float:
    """−2 times the log likelihood of each label, given its neighbours'."""
    return float(2 * np.logaddexp(0, -clustering * agreements).sum())
