"""Designs with rough scores, and how far off those may be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.model.merits import MERITS
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.memo import cached_property
from classifier.trade import requirements
from classifier.trade.search import sample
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
    measures: Floats  # See `sample.score`.
    draws: float  # For each class.

    @staticmethod
    def joined(parts: Sequence["Candidates"]) -> "Candidates":
        return replace(
            parts[0],
            rows=np.concatenate([each.rows for each in parts]),
            costs=np.concatenate([each.costs for each in parts]),
            measures=np.concatenate([each.measures for each in parts]),
        )

    def subset(self, chosen: Integers | Flags) -> "Candidates":
        return Candidates(self.study, self.rows[chosen], self.costs[chosen], self.measures[chosen], self.draws)

    @cached_property
    def sizes(self) -> Integers:
        return np.asarray((self.rows != OFF).sum(axis=1, dtype=np.int16))

    def signed(self, merit: str, detection: Floats) -> Floats:
        """A merit, signed so that more is better."""
        return MERITS[merit].sign * MERITS[merit].of(detection, self.study.priors, self.study.miss_costs)

    def value(self, merit: str) -> Floats:
        return self._by_parts(lambda part: self.signed(merit, part[:, sample.DETECTION]))

    def upper_bound(self, merit: str) -> Floats:
        """The most that a merit might be, given the sample."""
        value = self.value(merit)
        # Every merit rises with every detection. Independent errors add in quadrature, not all at once.
        together = self._by_parts(lambda part: self.signed(merit, self._moved(part[:, sample.DETECTION], 1))) - value
        return np.asarray(value + together / np.sqrt(_spread(self.study, merit)))

    def margin(self, wanted: Requirements, bands: float = 0, measure: int = sample.DETECTION) -> Floats:
        """With every rate moved by so many bands, toward meeting the demands."""

        def of(part: Floats) -> Floats:
            detection = self._moved(part[:, measure], bands)
            false_alarm = self._moved(part[:, sample.FALSE_ALARM], -bands) if wanted.greatest_false_alarm else detection
            return requirements.margin(self.study, wanted, detection, false_alarm)

        return self._by_parts(of)

    def _moved(self, rates: Floats, bands: float) -> Floats:
        if not bands:
            return rates
        return np.asarray(rates + bands * BAND * np.sqrt(np.abs(rates - rates**2) / self.draws + 1 / self.draws**2))

    def _by_parts(self, compute: Callable[[Floats], Floats]) -> Floats:
        parts = np.array_split(self.measures, 1 + self.measures.size // _PART)
        return np.concatenate([compute(part.astype(float)) for part in parts])


def _spread(study: Study, merit: str) -> float:
    """The effective number of classes whose errors average out in a merit."""
    if not MERITS[merit].averages_errors:
        return 1
    classes, weights = len(study.classes), (study.priors, study.miss_costs)
    slopes = np.abs(
        MERITS[merit].of(1 - 0.5 * np.eye(classes), *weights) - MERITS[merit].of(np.ones(classes), *weights)
    )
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
