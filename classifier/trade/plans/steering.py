"""Steering a design's plan to meet an aim and the suites' capacities, at the least use cost.

Each demand has a multiplier, which weighs its errors in the plan's losses, and each capacity a toll. They rise while
theirs is missed and fall while it is met, by steps that halve at each turn. The answer is a fixed plan, not a mixture.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from classifier.inference.requirements import Demand
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.support import typed
from classifier.support.arrays import Floats
from classifier.trade.plans import aims
from classifier.trade.plans.balancing import Balancing

Score = Callable[[Design], Result]
_SETTLED, _REACH = 0.004, 14.0  # In logarithms: the least step worth taking, and how far a multiplier may go.


@dataclass(eq=False)
class _Dials:
    """Logarithms, which move by Riedmiller and Braun's resilient steps."""

    values: Floats
    steps: Floats
    last: Floats
    turned: Floats

    @classmethod
    def of(cls, count: int, step: float) -> _Dials:
        return cls(np.zeros(count), np.full(count, step), np.zeros(count), np.zeros(count))

    def move(self, slacks: Floats) -> None:
        direction = np.where(slacks < 0, 1.0, -1.0)
        turning = direction * self.last < 0
        # The step after a turn is halved too, so that one dial alone bisects.
        self.steps = (self.steps * np.where(turning | (self.turned > 0), 0.5, np.where(self.last, 1.5, 1))).clip(max=2)
        self.values = (self.values + direction * self.steps).clip(-_REACH, _REACH)
        self.last, self.turned = direction, 1.0 * turning

    @property
    def settled(self) -> bool:
        return bool(((self.steps < _SETTLED) | (np.abs(self.values) >= _REACH)).all())


class Steering:
    def __init__(
        self,
        population: Population,
        start: Result,
        asked: Sequence[Demand],
        capacity: Mapping[str, float],
        tune: bool,
    ) -> None:
        """With no demands the price stays as it is. Without tuning, the losses do."""
        assert start.design.plan is not None
        self._population, self._asked, self._plan = population, asked, start.design.plan
        self._capacity, self._losses = (
            {suite: share for suite, share in capacity.items() if share < 1},
            start.design.losses,
        )
        self._criteria = aims.criteria(population, asked)
        self._tune = tune and bool(asked) and not _follows_the_stated_losses(population, asked)
        self._outcomes = np.nan_to_num(start.outcomes)  # Where tangents are taken. It follows the plans slowly.
        # A toll starts at a tenth of the loss that going without every test would bring.
        self._usual_toll = self._plan.price * float((population.priors @ start.rule).min()) / 10 or 1
        self._scale, self._shares = _Dials.of(1, 0.7), _Dials.of(len(self._criteria), 0.7)
        self._tolls = _Dials.of(len(self._capacity), 1.0)
        self.tried: list[Result] = [start]

    def design(self, sensors: Design, trials: int) -> Design:
        """Some sensors, with the present multipliers."""
        price, sensors = self._plan.price * math.exp(self._scale.values[0]), sensors.with_losses(self._losses)
        if self._tune:
            tangents = [each.tangent(self._outcomes).weights for each in self._criteria]
            weights = np.tensordot(self._weights, tangents, axes=1)
            sensors, unit = aims.weighed(self._population, sensors, weights, self._asked)
            price *= unit * float(self._population.priors @ self._population.losses.max(axis=1)) / 10
        tolls = {
            suite: typed.rounded(self._usual_toll * math.exp(value + self._scale.values[0]), 4) * (value > -_REACH / 2)
            for suite, value in zip(self._capacity, self._tolls.values.tolist(), strict=True)
        }
        price = typed.rounded(price, 4) if self._asked else self._plan.price
        return sensors.with_plan(self._plan.changed(price=price, tolls=tolls, trials=trials))

    @property
    def _weights(self) -> Floats:
        return np.asarray(np.exp(self._shares.values) / np.exp(self._shares.values).sum())

    def run(self, sensors: Design, trials: int, rounds: int, score: Score, again: bool = False) -> None:
        """`again` goes on from the last run, whose steps may have become too small for other sensors or trials."""
        for dials in (self._scale, self._shares, self._tolls) if again else ():
            dials.steps, dials.last = np.full(len(dials.steps), 0.25 if dials is self._scale else 0.06), 0 * dials.last
        for done in range(rounds):
            self.tried.append(result := score(self.design(sensors, trials)))
            self._outcomes = (3 * self._outcomes + (outcomes := np.nan_to_num(result.outcomes))) / 4
            moving = [self._tolls]
            self._tolls.move(np.array([most - result.loads.get(s, 0) for s, most in self._capacity.items()]))
            if self._asked:
                slacks = np.array([each.slack(outcomes) - aims.reserve(each, result) for each in self._criteria])
                # Trading one demand against another hardly moves their weighted mean, so that steers the price.
                mean = self._weights @ slacks
                self._scale.move(np.array([mean if self._tune and done < rounds * 0.6 else slacks.min()]))
                moving.append(self._scale)
                if self._tune and len(slacks) > 1:
                    self._shares.move(slacks - mean)
                    moving.append(self._shares)
            if all(each.settled for each in moving):
                return

    def balance(self, sensors: Design, trials: int, rounds: int, wanderings: int, score: Score) -> None:
        """Only a rule that is tuned has multipliers enough to need it."""
        if self._tune:
            balancing = Balancing(self._population, self.design(sensors, trials), score, self._asked, self._capacity)
            self.tried += balancing.run(self.tried, rounds, wanderings)

    def _least_slack(self, result: Result) -> float:
        return min(each.slack(np.nan_to_num(result.outcomes)) for each in self._criteria)

    def forked(self) -> Steering:
        """With multipliers of its own, and the same list of what was tried."""
        return deepcopy(self, {id(each): each for each in (self.tried, self._population, self._criteria)})

    def strain(self, planned: Result, unplanned: Result) -> float:
        """A guess at the use cost that a plan needs to pass, beyond what the multipliers already charge it.

        Gains diminish, so that nears the cost of every test as its shortfall nears all that its sensors can give.
        """
        slacks = np.array(
            [[c.slack(np.nan_to_num(each.outcomes)) for c in self._criteria] for each in (planned, unplanned)]
        )
        now, most = slacks @ self._weights if self._tune else slacks.min(axis=1)
        if most < 0:
            return math.inf
        return float((unplanned.use_cost - planned.use_cost) * (now / (now - most)) ** 2) if now < 0 else 0

    def passes(self, result: Result) -> bool:
        return aims.passes(self._asked, self._capacity, result)

    @property
    def nearest(self) -> float:
        """The best of any plan's least slack, among those within the capacities."""
        within = (each for each in self.tried if aims.within(self._capacity, each))
        return max(map(self._least_slack, within), default=0)

    @property
    def least_cost(self) -> float:
        """Of the plans that pass."""
        return min((each.cost for each in self.tried if self.passes(each)), default=math.inf)


def _follows_the_stated_losses(population: Population, asked: Sequence[Demand]) -> bool:
    """Whether the stated rule is already the best for the demands."""
    names, losses = {each.measure.name for each in asked}, population.losses
    plain = np.array_equal(losses, losses.max() * (1 - np.eye(len(losses))))
    return names == {"miss_cost"} or (names == {"accuracy"} and plain)
