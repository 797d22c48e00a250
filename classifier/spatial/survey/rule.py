"""The spatial rule: each kind of evidence, weighed by how well it does on points that are held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from classifier.spatial.survey.evidence import Features, Kriged, Labels, Source
from classifier.spatial.survey.samples import Samples
from classifier.support.arrays import Flags, Floats, Integers

_USUAL_WEIGHTS, _PULL = np.array([0.8, 1, 0.7]), 3  # What the weights are drawn toward, and how hard.
_FLOOR = 0.03  # The chance that is left to a class whose kriged share is zero.
_TRIED, _RADII = 1000, 3  # The most points that are tried; and the distances at which each is, besides its own.
_LEAST_TRIED = 15  # Samples with a set of features. With fewer, their filled blanks are tried too.
_FEW_FEATURES, _WEIGHED_PATTERNS = 3, 12
_MARGIN = 0.5  # Of a feature's span. A value further outside the samples' is drawn in to there.


@dataclass(frozen=True, eq=False)
class Trials:
    """Samples to classify without the points that lie within a radius of them."""

    rows: Integers
    radii: Floats
    weights: Floats

    @classmethod
    def of(cls, samples: Samples) -> Trials:
        """Samples lie nearer each other than a map's cells lie to them, so radii are drawn from the cells' gaps."""
        random = np.random.default_rng(0)
        rows = np.lexsort(samples.places.T)[random.permutation(len(samples.truth))[:_TRIED]]
        levels = (np.arange(_RADII)[:, None] + random.random((_RADII, len(rows)))).ravel() / _RADII
        gaps = samples.gaps
        radii = np.append(np.zeros(len(rows)), np.quantile(gaps, levels))
        # The points of a cluster count as one, and each counts half beside its neighbours and half far from them.
        crowds = samples.tree.query_ball_point(samples.places[rows], np.quantile(gaps, 0.25), return_length=True)
        weights = np.outer([0.5, *[0.5 / _RADII] * _RADII], 1 / crowds).ravel()
        return cls(np.tile(rows, 1 + _RADII), radii, weights)


class Rule:
    def __init__(self, places: Floats, features: Floats, truth: Integers, classes: int, shape: Floats) -> None:
        """Features may be NaN, and classes absent. `shape` is the curve of the features' correlation."""
        self._classes, self._shape = classes, shape
        self.present, renumbered = np.unique(truth, return_inverse=True)
        known = np.ma.masked_invalid(features)
        self.usable: Flags = np.ma.filled(known.std(axis=0) > 0, False)
        known = known[:, self.usable]
        self._centres, self.deviations = known.mean(axis=0).filled(), known.std(axis=0).filled()
        margin = _MARGIN * known.ptp(axis=0).filled() if known.size else 0
        self._ends = [np.nanmin(known.data, axis=0) - margin, np.nanmax(known.data, axis=0) + margin]
        self.samples = Samples(places, self.standardised(features), renumbered)
        self._tried: dict[Source, Kriged] = {}
        self._weighed: dict[bytes, Floats] = {}

    @cached_property
    def labels_alone(self) -> Labels:
        return Labels.fitted(self.samples, drift=False)

    @cached_property
    def labels_with_drift(self) -> Labels:
        return Labels.fitted(self.samples, drift=True)

    @cached_property
    def features(self) -> Features:
        return Features.fitted(self.samples, self._shape)

    @cached_property
    def trials(self) -> Trials:
        return Trials.of(self.samples)

    def posteriors(self, places: Floats, features: Floats) -> Floats:
        """Sites by classes. Each site is judged by the features that it has."""
        values, chances = self.standardised(features), np.zeros((len(places), self._classes))
        blind = np.asarray(np.isnan(values).all(axis=1))
        for sites in (np.flatnonzero(each) for each in (blind, ~blind) if each.any()):
            kriged = [source.at(places[sites]) for source in self._sources(not blind[sites[0]])]
            for measured, rows in patterns(values[sites]):
                terms = self._terms([each[rows] for each in kriged], values[sites[rows]], measured)
                chances[np.ix_(sites[rows], self.present)] = special.softmax(terms @ self._weights(measured), axis=1)
        return chances

    def mistakes(self, features: Floats) -> tuple[Integers, Flags]:
        """The samples tried, and which are misjudged, given the features that most of these sites have."""
        measured = next(patterns(self.standardised(features)))[0]
        rows, terms, _ = self._trial_terms(measured)
        return rows, (terms @ self._weights(measured)).argmax(axis=1) != self.samples.truth[rows]

    def strange(self, features: Floats) -> Flags:
        """Sites by features: which lie far outside the samples'."""
        found, values = np.zeros(features.shape, bool), features[:, self.usable]
        found[:, self.usable] = (values < self._ends[0]) | (values > self._ends[1])
        return found

    def standardised(self, features: Floats) -> Floats:
        return np.asarray((features[:, self.usable].clip(*self._ends) - self._centres) / self.deviations)

    def _sources(self, with_features: bool) -> list[Source]:
        return [self.labels_with_drift, self.features] if with_features else [self.labels_alone]

    def _terms(self, kriged: list[Kriged], values: Floats, measured: Flags, truth: Integers | None = None) -> Floats:
        """Sites by classes by kinds of evidence.

        Far from every sample a kriged share is a fair chance as it stands. Near one it is too timid, since a class
        that leads there nearly always wins; the second term makes up for that.
        """
        labels = self.labels_with_drift if measured.any() else self.labels_alone
        shares = labels.shares(kriged[0], values, measured, truth)
        terms = [np.log(shares + np.hypot(shares, 2 * _FLOOR)), shares * (kriged[0].variance[:, None] ** -0.5 - 1)]
        if measured.any():
            terms.append(self.features.log_likelihoods(kriged[1], values, measured, truth))
        return np.stack(terms, axis=2)

    def _trial_terms(self, measured: Flags) -> tuple[Integers, Floats, Floats]:
        """The trials of samples that have these features: their rows, their terms and their weights."""
        trials, samples, sources = self.trials, self.samples, self._sources(bool(measured.any()))
        for source in (each for each in sources if each not in self._tried):
            self._tried[source] = source.held_out(trials.rows, trials.radii)
        whole = np.asarray(~np.isnan(samples.features[trials.rows][:, measured]).any(axis=1))
        kept = whole | (whole.sum() < _LEAST_TRIED * (1 + _RADII))
        rows, kriged = trials.rows[kept], [self._tried[source][kept] for source in sources]
        values = samples.columns[rows][:, samples.feature_columns]
        return rows, self._terms(kriged, values, measured, samples.truth[rows]), trials.weights[kept]

    def _weights(self, measured: Flags) -> Floats:
        """Blanks strewn through many features make very many patterns. The rare ones borrow weights."""
        if measured.sum() > _FEW_FEATURES:
            wanted = measured
            measured = min(self._weighed_patterns, key=lambda other: np.count_nonzero(other != wanted))
        if (key := measured.tobytes()) not in self._weighed:
            rows, terms, weights = self._trial_terms(measured)
            self._weighed[key] = _softmax_weights(terms, self.samples.truth[rows], weights)
        return self._weighed[key]

    @cached_property
    def _weighed_patterns(self) -> list[Flags]:
        """All the features; and those that the samples most often have."""
        found = [measured for measured, _ in patterns(self.samples.features) if measured.any()]
        return [np.ones_like(found[0]), *found[:_WEIGHED_PATTERNS]]


def patterns(values: Floats) -> Iterator[tuple[Flags, Integers]]:
    """Each set of features that some rows have, with those rows. The commonest comes first."""
    measured = ~np.isnan(values)
    keys = np.packbits(np.column_stack([measured, np.ones(len(values), bool)]), axis=1)
    _, kinds, counts = np.unique(
        np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel(), return_inverse=True, return_counts=True
    )
    groups = np.split(np.argsort(kinds, kind="stable"), counts.cumsum()[:-1])
    return ((measured[rows[0]], rows) for rows in sorted(groups, key=len, reverse=True))


def _softmax_weights(terms: Floats, truth: Integers, counts: Floats) -> Floats:
    """By penalised likelihood, with none below zero: no evidence is ever read backward."""
    from scipy.optimize import minimize

    usual, against = _USUAL_WEIGHTS[: terms.shape[2]], terms - terms[np.arange(len(truth)), truth][:, None]
    flat = against.reshape(-1, len(usual))

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = (flat @ weights).reshape(against.shape[:2])
        top = scores.max(axis=1)
        odds = np.exp(scores - top[:, None])
        totals, pull = odds.sum(axis=1), _PULL * (weights - usual)
        slope = (odds * (counts / totals)[:, None]).ravel() @ flat
        return float(counts @ (top + np.log(totals)) + pull @ (weights - usual) / 2), slope + pull

    bounds = [(0, None)] * len(usual)
    return np.asarray(minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x)
