"""Points as the rule learns from them: with standardised features, and no blanks."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from classifier.spatial.survey import outlines
from classifier.spatial.survey.kriging import nearest
from classifier.spatial.survey.likelihood import Terms
from classifier.support.arrays import Flags, Floats, Integers

_CROWDED = 0.5  # Of the points, left after thinning.


@dataclass(frozen=True, eq=False)
class Samples:
    places: Floats
    features: Floats  # NaN where one was not measured.
    truth: Integers  # Every class up to the highest occurs.
    _terms: dict[tuple[int, bool], Terms] = field(default_factory=dict)

    @cached_property
    def indicators(self) -> Floats:
        return np.eye(self.truth.max() + 1)[self.truth]

    @cached_property
    def columns(self) -> Floats:
        """A constant, the features and the indicators, which are all kriged by the same weights."""
        return np.column_stack([np.ones(len(self.truth)), self._filled(), self.indicators])

    @property
    def feature_columns(self) -> Integers:
        return 1 + np.arange(self.features.shape[1])

    @property
    def class_columns(self) -> Integers:
        return np.arange(first := 1 + self.features.shape[1], first + self.indicators.shape[1])

    def drift(self, measured: Flags) -> Integers:
        """The columns of the constant and of some features."""
        return np.append(0, self.feature_columns[measured])

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.places)

    @cached_property
    def gaps(self) -> Floats:
        return outlines.gaps(self.places[:, :2])

    @cached_property
    def spread(self) -> Integers | None:
        """One point to a square half as wide as a usual gap, if that leaves out many, as on transects."""
        order = np.lexsort(self.places.T)
        squares = np.floor(self.places[order, :2] / max(float(np.median(self.gaps)) / 2, 1e-300))
        kept = order[np.unique(squares, axis=0, return_index=True)[1]]
        return kept if len(kept) < _CROWDED * len(order) else None

    def terms(self, most: int, of_each_class: bool = False) -> Terms:
        key = min(most, len(self.truth)), of_each_class and most < len(self.truth)
        if key not in self._terms:
            self._terms[key] = Terms.of(self.places, most, self.truth if of_each_class else None)
        return self._terms[key]

    def _filled(self) -> Floats:
        """A blank gets its class's mean, and what its neighbours and the point's other features add to that."""
        blank = np.isnan(self.features)
        if not blank.any():
            return self.features
        means = self.indicators.T @ np.nan_to_num(self.features) / np.maximum(self.indicators.T @ ~blank, 1)
        residuals = np.nan_to_num(self.features - means[self.truth])
        filled = means[self.truth] + residuals
        for feature in np.flatnonzero(blank.any(axis=0) & ((~blank).sum(axis=0) > 1)):
            known, wanted = ~blank[:, feature], blank[:, feature]
            near = nearest(KDTree(self.places[known]), self.places, 5)[1]
            around = residuals[known, feature][near]
            # A point that has the feature is its own nearest.
            around = np.where(known, around[:, 1:].mean(axis=1), around[:, :-1].mean(axis=1))
            hints = np.column_stack([around, np.delete(residuals, feature, axis=1)])
            ridged = hints[known].T @ hints[known] + np.eye(hints.shape[1])
            filled[wanted, feature] += hints[wanted] @ np.linalg.solve(
                ridged, hints[known].T @ residuals[known, feature]
            )
        return np.asarray(filled)
