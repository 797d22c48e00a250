"""Designs with rough scores, and which of them could matter to the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classifier.arrays import Flags, Floats, Integers
from classifier.merits import MERITS
from classifier.settings import Requirements
from classifier.study import Study
from classifier.trade import requirements, sample
from classifier.trade.space import OFF

# The band around a rough score, in binomial standard errors. Sobol points that designs share make the true
# error of a difference about half of one.
BAND = 2.5


@dataclass(frozen=True, eq=False)
class Pool:
    study: Study
    wanted: Requirements
    rows: Integers
    costs: Floats
    measures: Floats  # See `sample.score`.
    draws: float  # For each class. Infinite if the scores are final.

    @staticmethod
    def joined(parts: Sequence["Pool"]) -> "Pool":
        arrays = {
            name: np.concatenate([getattr(each, name) for each in parts]) for name in ("rows", "costs", "measures")
        }
        return replace(parts[0], **arrays)  # type: ignore[arg-type]

    def subset(self, chosen: Integers | Flags) -> "Pool":
        return Pool(self.study, self.wanted, self.rows[chosen], self.costs[chosen], self.measures[chosen], self.draws)

    @cached_property
    def sizes(self) -> Integers:
        return np.asarray((self.rows != OFF).sum(axis=1))

    def value(self, name: str, detection: Floats | None = None) -> Floats:
        """A merit, signed so that more is better."""
        merit, study = MERITS[name], self.study
        return merit.sign * merit.of(
            self._detection if detection is None else detection, study.priors, study.miss_costs
        )

    @cached_property
    def _detection(self) -> Floats:
        return self.measures[:, sample.DETECTION].astype(float)

    def _error(self, rates: Floats) -> Floats:
        return np.asarray(BAND * np.sqrt((rates * (1 - rates)).clip(0) / self.draws + 1 / self.draws**2))

    def hope(self, name: str) -> Floats:
        """The most that a merit might be, given the sample."""
        value, error = self.value(name), self._error(self._detection)
        # Every merit rises with every detection. Independent errors add in quadrature, not all at once.
        together = self.value(name, self._detection + error) - value
        return np.asarray(value + together / (1 if name == "weakest_class" else np.sqrt(_spread(self.study, name))))

    def margin(self, optimism: float = 0) -> Floats:
        false_alarm = self.measures[:, -1].astype(float)  # The last measure, whenever a requirement reads it.
        hopeful = (
            self._detection + optimism * self._error(self._detection),
            false_alarm - optimism * self._error(false_alarm),
        )
        return requirements.margin(self.study, self.wanted, *hopeful)

    def promise(self, merit: str) -> Floats:
        """Positive for designs that could be on the front, the best of their size, or the recommendation."""
        value, hope = self.value(merit), self.hope(merit)
        best_of_size = np.full(self.sizes.max() + 1, -np.inf)
        np.maximum.at(best_of_size, self.sizes, value)
        rival = np.minimum(staircase(self.costs, value), best_of_size[self.sizes])
        promise = 1 - (rival - value) / (hope - value + 1e-12)
        if self.wanted.demanding:
            margin, hope = self.margin(), self.margin(1.5)
            surely = self.costs[self.margin(-1.5) >= 0].min(initial=np.inf)
            rival = staircase(self.costs, margin.clip(max=0))
            promise = np.maximum(
                promise, np.where(self.costs <= surely, 1 - (rival - margin).clip(0) / (hope - margin + 1e-12), -1)
            )
        return np.asarray(promise)


def _spread(study: Study, merit: str) -> float:
    """The effective number of classes whose errors average out in a merit."""
    slopes = np.abs(
        MERITS[merit].of(1 - 0.5 * np.eye(len(study.classes)), study.priors, study.miss_costs)
        - MERITS[merit].of(np.ones(len(study.classes)), study.priors, study.miss_costs)
    )
    return float(slopes.sum() ** 2 / (slopes**2).sum())


def staircase(costs: Floats, values: Floats) -> Floats:
    """For each design, the best value at its cost or less."""
    order = np.argsort(costs, kind="stable")
    best = np.maximum.accumulate(values[order])
    return np.asarray(best[np.searchsorted(costs[order], costs, side="right") - 1])


def steps(costs: Floats, values: Floats) -> Integers:
    """The designs that beat every cheaper one, in order of cost."""
    order = np.lexsort((-values, costs))
    best = np.maximum.accumulate(values[order])
    return order[np.diff(best, prepend=-np.inf) > 0]


def thinned(items: Integers, most: int) -> Integers:
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).round().astype(int)]
