"""A plan's rule, price and tolls found together, by a linear programme that mixes the plans tried so far.

Steering moves each multiplier by itself, and can lose its way where demands and capacities pull against each other.
The programme's multipliers do not, but its answer is a mixture. So plans near it are tried, until one passes alone.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.inference.requirements import Demand
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.support import typed
from classifier.support.arrays import Floats
from classifier.trade.plans import aims
from classifier.trade.rules.criteria import Criterion, Tangent
from classifier.trade.rules.programme import Concave, Programme

_RESERVES = 0.01, 0.04, 0.12  # Of slack. More of it brings the mixture's own plans inside the limits.
_STRIDE, _SETTLED, _LEAST = (
    1.5,
    0.004,
    -10.0,
)  # In logarithms: a multiplier's steps, and its least against the greatest.
_DEPTHS = 4, 1.5
_HOPELESS, _FAILING, _MISSING = -50, 0.05, 4  # The programme's slack; what any miss adds; and a miss's weight.


@dataclass(frozen=True, eq=False)
class _Rate:
    """A criterion on a plan's figures, which are its outcomes, and then its use cost and its suites' loads."""

    criterion: Criterion

    @property
    def curved(self) -> bool:
        return self.criterion.curved

    def _outcomes(self, figures: Floats) -> Floats:
        table = self.criterion.population.losses
        return figures[: table.size].reshape(table.shape)

    def slack(self, figures: Floats) -> float:
        return self.criterion.slack(self._outcomes(figures))

    def tangent(self, figures: Floats) -> Tangent:
        own = self.criterion.tangent(self._outcomes(figures))
        return Tangent(own.constant, np.pad(own.weights.ravel(), (0, len(figures) - own.weights.size)))


@dataclass(frozen=True)
class _Ceiling:
    place: int
    most: float
    offset: float = 0
    curved = False

    def slack(self, figures: Floats) -> float:
        return self.tangent(figures).at(figures)

    def tangent(self, figures: Floats) -> Tangent:
        return Tangent(1 - self.offset, (np.arange(len(figures)) == self.place) / max(self.most, 1e-9))


@dataclass(eq=False)
class Balancing:
    """With nothing elastic, it makes the use cost least. Otherwise it comes as near to those demands as it can."""

    population: Population
    design: Design  # With a plan, whose form and trials are kept.
    score: Callable[[Design], Result]
    firm: Sequence[Demand]
    capacity: Mapping[str, float]
    elastic: Sequence[Demand] = ()
    most_use_cost: float = math.inf

    def __post_init__(self) -> None:
        self._suites = [suite for suite in self.design.costs.of_suites if self.capacity.get(suite, 1) < 1]
        self._cost_place = self.population.losses.size
        every_test = _Ceiling(self._cost_place, self.design.costs.use or 1)
        self._aims: list[Concave] = [*map(_Rate, aims.criteria(self.population, self.elastic))]
        self._rates = aims.criteria(self.population, self.firm)
        self._ceilings = [_Ceiling(self._cost_place + n, self.capacity[s]) for n, s in enumerate(self._suites, 1)]
        if self.elastic:  # Even with no budget, a ceiling that never binds gives tests a little cost.
            self._ceilings.append(replace(every_test, most=min(self.most_use_cost, 2 * every_test.most)))
        else:
            self._aims.append(every_test)
        self._limits: list[Concave] = [*map(_Rate, self._rates), *self._ceilings]
        self._tried: list[Result] = []

    def run(self, known: Sequence[Result], rounds: int, wanderings: int) -> list[Result]:
        """The plans that it tries, after those known that these sensors could follow."""
        own = [each for each in known if each.design.plan and each.design.items() <= self.design.items()]
        self._tried = [*own] or [self.score(self.design)]
        allowed = len(self._tried) + rounds
        best, slack = self._settle(np.zeros(len(self._aims + self._limits)), 0, allowed - rounds // 3)
        if self.elastic or (slack >= _HOPELESS and self._might_beat([*known, *self._tried])):
            logs = best
            for reserve in _RESERVES:
                if self.elastic or not self._passes(self._tried[-1]):
                    logs = self._settle(logs, reserve, allowed)[0]
            # A limit that does not bind the mixture may bind a plan alone, so its multiplier starts nearer the rest.
            for depth in _DEPTHS:
                self._wander(best.clip(best.max() - depth), max(1, 1 - slack), wanderings)
        return self._tried[len(own) :]

    def _might_beat(self, known: Sequence[Result]) -> bool:
        """No plan for these sensors costs much less than the best mixture."""
        least = min((each.cost for each in known if self._passes(each)), default=math.inf)
        return bool(self.design.costs.total(self._mixture[self._cost_place]) < least)

    def _settle(self, logs: Floats, reserve: float, most_tried: int) -> tuple[Floats, float]:
        """The multipliers' logarithms, and the programme's slack."""
        last = self._tried[-1]
        firm: list[Concave] = [
            *(_Rate(replace(each, offset=reserve + aims.reserve(each, last))) for each in self._rates),
            *(replace(each, offset=reserve + aims.RESERVE) for each in self._ceilings),
        ]
        programme, slack = Programme(self._aims, firm, [*map(self._figures, self._tried)]), -math.inf
        self._mixture = self._figures(last)
        while solution := programme.solve():
            slack, self._mixture = solution.slack, solution.mixture
            wanted = np.log(solution.multipliers.clip(math.exp(_LEAST) * solution.multipliers.max()))
            if len(self._tried) >= most_tried or np.abs(wanted - logs).max() < _SETTLED:
                break
            # The multipliers swing wildly while few plans are known.
            logs = logs + (wanted - logs).clip(-_STRIDE, _STRIDE)
            programme.add(self._figures(self._try(logs)))
        return logs, slack

    def _wander(self, logs: Floats, unit: float, rounds: int) -> None:
        """With few readings a plan changes by leaps, and the best that passes may be in no mixture."""
        random, least = np.random.default_rng(len(self._tried)), math.inf
        for done in range(rounds):
            moved = logs + bool(done) * 10 ** random.uniform(-1, 0.1) * random.normal(size=len(logs))
            figures = self._figures(result := self._try(moved))
            slacks = [each.slack(figures) for each in self._limits]
            missed = 0 if self._passes(result) else _FAILING - min([0, *slacks])
            if (value := _MISSING * unit * missed - min(each.slack(figures) for each in self._aims)) <= least + 1e-9:
                logs, least = moved, value

    def _passes(self, result: Result) -> bool:
        return aims.passes(self.firm, self.capacity, result) and result.use_cost <= self.most_use_cost

    def _figures(self, result: Result) -> Floats:
        loads = result.loads
        return np.append(np.nan_to_num(result.outcomes), [result.use_cost, *(loads.get(s, 0) for s in self._suites)])

    def _try(self, logs: Floats) -> Result:
        weights = np.exp(logs) @ [each.tangent(self._mixture).weights for each in self._aims + self._limits]
        of_outcomes, (_, *tolls) = np.split(weights / weights[self._cost_place], [self._cost_place])
        table = of_outcomes.reshape(self.population.losses.shape)
        design, price = aims.weighed(self.population, self.design, table, [*self.elastic, *self.firm])
        assert design.plan is not None
        by_suite = {suite: typed.rounded(toll, 4) for suite, toll in zip(self._suites, tolls, strict=True)}
        plan = design.plan.changed(price=typed.rounded(price, 4), tolls=by_suite)
        self._tried.append(self.score(design.with_plan(plan)))
        return self._tried[-1]
