"""What the points say of each class at a site: from their labels, and from the features measured there."""

from dataclasses import dataclass

import numpy as np

from classifier.spatial.survey import fields
from classifier.spatial.survey.estimates import Intervals
from classifier.spatial.survey.kriging import Kriger, curve
from classifier.spatial.survey.likelihood import Likelihood, Regression, Terms
from classifier.spatial.survey.samples import Samples
from classifier.support.arrays import Flags, Floats, Integers

_SEARCHED, _REGRESSED = 1000, 5000  # The most terms of the likelihood: for the structure, and for the coefficients.
_MOST_LEVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class Kriged:
    """Every column of `Samples.columns` at some sites, as the neighbours predict it."""

    columns: Floats
    variance: Floats

    def __getitem__(self, rows: Integers | Flags) -> Kriged:
        return Kriged(self.columns[rows], self.variance[rows])


class Source:
    """A field fitted to the samples. Its products serve a regression on whichever features a site has."""

    def __init__(self, samples: Samples, field: fields.Field, terms: Terms) -> None:
        self.samples, self.field, self._count = samples, field, len(terms.rows)
        self.kriger = Kriger(field.structure, samples.places, samples.columns, samples.spread)
        self.intervals = Intervals(field)
        whitened = terms.whitened(field.structure, samples.places, samples.columns)[0]
        self._products = whitened.T @ whitened

    def at(self, places: Floats) -> Kriged:
        return Kriged(*self.kriger.at(places))

    def held_out(self, rows: Integers, radii: Floats) -> Kriged:
        return Kriged(*self.kriger.held_out(self.samples.places, rows, radii))

    def regression(self, design: Integers, response: Integers) -> Regression:
        return Regression.of(self._products, design, response, self._count)


class Labels(Source):
    """The classes' indicators, kriged with the features as drift."""

    @classmethod
    def fitted(cls, samples: Samples, drift: bool) -> Labels:
        design = samples.columns[:, samples.drift(np.full(samples.features.shape[1], drift))]
        likelihood = Likelihood(samples.terms(_SEARCHED), samples.places, design, samples.indicators, pooled=True)
        # An indicator changes in steps, so its variogram starts straight, whatever the features' is like.
        return cls(samples, fields.fit(likelihood, curve("exponential")), samples.terms(_REGRESSED))

    def shares(self, kriged: Kriged, features: Floats, measured: Flags, truth: Integers | None = None) -> Floats:
        """Sites by classes. With `truth`, each site is one of the samples, and is taken out of the regression."""
        design, response = self.samples.drift(measured), self.samples.class_columns
        fit = self.regression(design, response)
        unforeseen = np.column_stack([np.ones(len(features)), features[:, measured]]) - kriged.columns[:, design]
        shares = kriged.columns[:, response] + unforeseen @ fit.coefficients
        if truth is None:
            return shares
        known = np.eye(len(response))[truth]
        return np.asarray(known - (known - shares) / (1 - _leverage(fit, unforeseen, kriged.variance))[:, None])


class Features(Source):
    """The features, as a mean for each class plus a residual that the neighbours predict."""

    @classmethod
    def fitted(cls, samples: Samples, shape: Floats) -> Features:
        terms = samples.terms(_SEARCHED, of_each_class=True)
        response = samples.columns[:, samples.feature_columns]
        likelihood = Likelihood(terms, samples.places, samples.indicators, response, pooled=False)
        return cls(samples, fields.fit(likelihood, shape), samples.terms(_REGRESSED, of_each_class=True))

    def log_likelihoods(
        self, kriged: Kriged, features: Floats, measured: Flags, truth: Integers | None = None
    ) -> Floats:
        """Sites by classes, up to a constant for each site. `truth` is as for `Labels.shares`."""
        design, response = self.samples.class_columns, self.samples.feature_columns[measured]
        fit = self.regression(design, response)
        whitening = np.linalg.inv(np.linalg.cholesky(regularised(fit.scatter, fit.freedom))).T
        means, near_shares = fit.coefficients @ whitening, kriged.columns[:, design]
        own = (features[:, measured] - kriged.columns[:, response]) @ whitening + near_shares @ means
        squares: Floats
        if truth is None:
            squares = (means**2).sum(axis=1) - 2 * own @ means.T
        else:
            squares = _held_out_squares(fit, means, own, near_shares, kriged.variance, truth)
        return np.asarray(-fit.freedom / 2 * squares / kriged.variance[:, None])


def regularised(scatter: Floats, freedom: int) -> Floats:
    """As if one more point had shown each feature varying alone, by a little of its whole variance."""
    return scatter + np.diag(scatter.diagonal() / freedom + 0.01)


def _leverage(fit: Regression, unforeseen: Floats, variance: Floats) -> Floats:
    return np.asarray((unforeseen @ fit.uncertainty * unforeseen).sum(axis=1) / variance).clip(max=_MOST_LEVERAGE)


def _held_out_squares(
    fit: Regression, means: Floats, own: Floats, near_shares: Floats, variance: Floats, truth: Integers
) -> Floats:
    """Each site's own residual leaves the means and the scatter, both by Sherman and Morrison's formula."""
    unforeseen, residual = np.eye(len(means))[truth] - near_shares, own - means[truth]
    left = variance * (1 - _leverage(fit, unforeseen, variance))
    pull = unforeseen @ fit.uncertainty
    shifts = (pull - (pull * near_shares).sum(axis=1, keepdims=True)) / left[:, None]
    misses = own[:, None] - means + shifts[..., None] * residual[:, None]
    scattered = residual / np.sqrt(left)[:, None]
    remaining = np.maximum(1 - (scattered**2).sum(axis=1, keepdims=True), 1 - _MOST_LEVERAGE)
    return np.asarray((misses**2).sum(axis=2) + (misses @ scattered[..., None])[..., 0] ** 2 / remaining)
