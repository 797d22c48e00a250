"""Directional variograms of the classes and of each feature, with the curves that were fitted."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.spatial.survey.estimates import Estimate
from classifier.spatial.survey.evidence import Features, Source
from classifier.spatial.survey.rule import Rule
from classifier.spatial.survey.samples import Samples
from classifier.support.arrays import Floats, Integers

_LAGS, _MOST_POINTS, _LEAST_PAIRS = 10, 2500, 8


@dataclass(frozen=True, eq=False)
class Variogram:
    """Its arrays have a row for each of `directions`, and a column for each of `lags`."""

    name: str
    source: Source
    residuals: Floats  # Points by one column, or by the classes. NaN where the feature is blank.
    response: int | None  # The feature, among the field's. None for the classes.
    unit: float = 1  # The variance that the feature was standardised by.

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The range is along the direction, in the coordinates' units or in km. The nugget is a share of the sill."""
        found = self.source.intervals
        return {
            "sill": found.sill(self.response, self.unit),
            "nugget": found.nugget,
            "range": found.range(),
            "anisotropy": found.anisotropy,
            "direction": found.direction,
        }

    @property
    def directed(self) -> bool:
        return self.source.field.directed

    @property
    def directions(self) -> Floats:
        """In degrees clockwise from north, starting with the fitted one."""
        return (round(self.source.field.structure.direction) + np.arange(4) * 45.0) % 180

    @cached_property
    def lags(self) -> Floats:
        """To a third of the points' extent, or less far if the curve has levelled off well before."""
        field, count = self.source.field, min(len(self.residuals), _MOST_POINTS)
        extent = field.likelihood.extent
        longest = min(extent / 3, max(5 * field.structure.range, 6 * extent / math.sqrt(count)))
        return (np.arange(_LAGS) + 0.5) * longest / _LAGS

    @property
    def semivariances(self) -> Floats:
        """NaN where there are too few pairs."""
        return np.where(self.pairs < _LEAST_PAIRS, np.nan, self._measured[0])

    @property
    def pairs(self) -> Integers:
        return self._measured[1]

    def fitted(self, lags: Floats) -> Floats:
        """The model's semivariance, by direction and lag."""
        field = self.source.field
        covariance = field.regression.covariance
        sill = self.unit * (covariance.trace() if self.response is None else covariance[self.response, self.response])
        return np.array([sill * (1 - field.structure.between(np.outer(lags, [*each, 0]))) for each in self._bearings])

    @property
    def _bearings(self) -> Floats:
        return np.column_stack([np.sin(np.radians(self.directions)), np.cos(np.radians(self.directions))])

    @cached_property
    def _measured(self) -> tuple[Floats, Integers]:
        import gstools

        known = np.flatnonzero(~np.isnan(self.residuals[:, 0]))
        rows, columns = np.random.default_rng(0).permutation(known)[:_MOST_POINTS], self.residuals.shape[1]
        edges = np.maximum(np.arange(_LAGS + 1) * 2 * self.lags[0], 1e-9 * self.lags[0])  # Copies have no direction.
        _, means, counts = gstools.vario_estimate(
            self.source.samples.places[rows, :2].T,
            self.residuals[rows].T,
            edges,
            direction=self._bearings,
            angles_tol=math.pi / 8,
            return_counts=True,
        )
        # GSTools takes several columns as repeats of one field, where the classes' semivariances add up.
        return means * columns * self.unit, counts // columns


def of_classes(rule: Rule, name: str, with_drift: bool) -> Variogram:
    source, samples = rule.labels_with_drift if with_drift else rule.labels_alone, rule.samples
    design = samples.drift(np.full(samples.features.shape[1], with_drift))
    trend = samples.columns[:, design] @ source.regression(design, samples.class_columns).coefficients
    return Variogram(name, source, samples.indicators - trend, None)


def of_feature(rule: Rule, name: str, place: int) -> Variogram:
    """After each class's mean is taken off. `place` counts the features that the rule can use.

    It is fitted alone, since the structure that the rule gives all the features may suit any one of them badly.
    """
    source, values = rule.features, rule.samples.features
    if values.shape[1] > 1:
        known = ~np.isnan(values[:, place])
        truth = np.unique(rule.samples.truth[known], return_inverse=True)[1]
        source = Features.fitted(
            Samples(rule.samples.places[known], values[known][:, [place]], truth), source.field.curve
        )
    samples = source.samples
    means = source.regression(samples.class_columns, samples.feature_columns).coefficients
    return Variogram(name, source, samples.features - means[samples.truth], 0, float(rule.deviations[place] ** 2))
