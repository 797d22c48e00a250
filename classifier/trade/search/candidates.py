"""Designs with rough scores, and how far off those may be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classifier.inference import requirements
from classifier.inference.measures import Measure, Rates
from classifier.model import losses
from classifier.model.merits import MERITS, gradient
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.arrays import Flags, Floats, Integers
from classifier.trade.search import odds
from classifier.trade.search.space import OFF

# The band around a rough score, in binomial standard errors. Sobol points that designs share make the true
# error of a difference about half of one.
BAND = 2.5
_PART = 50_000  # Measures worked on at a time, so that a million designs need no large copies.


@dataclass(frozen=True, eq=False)
class Candidates:
    study: Study
    rows: Integers
    costs: Floats
    measures: Floats  # See `rough.score`.
    draws: float  # For each class.

    @staticmethod
    def joined(parts: Sequence[Candidates]) -> Candidates:
        return replace(
            parts[0],
            rows=np.concatenate([each.rows for each in parts]),
            costs=np.concatenate([each.costs for each in parts]),
            measures=np.concatenate([each.measures for each in parts]),
        )

    def subset(self, chosen: Integers | Flags) -> Candidates:
        return Candidates(self.study, self.rows[chosen], self.costs[chosen], self.measures[chosen], self.draws)

    @cached_property
    def sizes(self) -> Integers:
        return np.asarray((self.rows != OFF).sum(axis=1, dtype=np.int16))

    def value(self, merit: str, bands: float = 0) -> Floats:
        """A merit, signed so that more is better, with every rate moved by so many bands toward that."""
        measure = Measure(merit)
        return self._by_parts(lambda rates: measure.sign * measure.of_rates(self.study, rates), bands)

    def upper_bound(self, merit: str) -> Floats:
        """The most that a merit might be, given the sample."""
        value = self.value(merit)
        # Every merit rises with every rate. Independent errors add in quadrature, not all at once.
        return np.asarray(value + (self.value(merit, 1) - value) / np.sqrt(_spread(self.study, merit)))

    def margin(self, wanted: Requirements, bands: float = 0, detection: int = odds.DETECTION) -> Floats:
        """With every rate moved by so many bands, toward meeting the demands."""
        return self._by_parts(lambda rates: requirements.margin(self.study, wanted, rates), bands, detection)

    def _by_parts(self, compute: Callable[[Rates], Floats], bands: float, detection: int = odds.DETECTION) -> Floats:
        parts = np.array_split(self.measures, 1 + self.measures.size // _PART)
        greatest_losses = losses.stated(self.study).max(axis=1)
        return np.concatenate(
            [compute(_RoughRates(part, self.draws, bands, detection, greatest_losses)) for part in parts]
        )


@dataclass(frozen=True, eq=False)
class _RoughRates:
    """Each is worked out only if a measure asks for it."""

    measures: Floats
    draws: float
    bands: float
    detection_from: int
    greatest_losses: Floats

    def _moved(self, measure: int, direction: int) -> Floats:
        rates = self.measures[:, measure].astype(float)
        if not self.bands:
            return rates
        error = np.sqrt(np.abs(rates - rates**2) / self.draws + 1 / self.draws**2)
        return np.asarray(rates + direction * self.bands * BAND * error)

    @cached_property
    def detection(self) -> Floats:
        return self._moved(self.detection_from, 1)

    @cached_property
    def false_alarm(self) -> Floats:
        return self._moved(odds.FALSE_ALARM, -1)

    @property
    def loss(self) -> Floats:
        measured = self.measures.shape[1] > odds.LOSS
        return np.asarray((self._moved(odds.LOSS, -1) if measured else 1 - self.detection) * self.greatest_losses)

    @property
    def undecided(self) -> Floats:
        return self._moved(odds.UNDECIDED, -1) if self.measures.shape[1] > odds.UNDECIDED else 0 * self.detection


def _spread(study: Study, merit: str) -> float:
    """The effective number of classes whose errors average out in a merit."""
    if not MERITS[merit].averages_errors:
        return 1
    scale = losses.stated(study).max(axis=1) if MERITS[merit].rate == "loss" else 1
    slopes = np.abs(gradient(MERITS[merit].of, np.ones(len(study.classes)), study.priors)) * scale
    return float(slopes.sum() ** 2 / (slopes**2).sum())


def best_for_cost(costs: Floats, values: Floats) -> Floats:
    """For each design, the best value at its cost or less."""
    front = pareto_front(costs, values)
    return np.asarray(values[front][np.searchsorted(costs[front], costs, side="right") - 1])


def pareto_front(costs: Floats, values: Floats) -> Integers:
    """The designs that beat every cheaper one, in order of cost."""
    order = np.argsort(costs, kind="stable")
    rising = order[np.diff(np.maximum.accumulate(values[order]), prepend=-np.inf) > 0]
    return rising[np.diff(costs[rising], append=np.inf) > 0]


def evenly_spaced(items: Integers, most: int) -> Integers:
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).round().astype(int)]
