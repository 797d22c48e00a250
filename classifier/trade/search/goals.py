"""What one pass of a search looks for: the front, or the cheapest design that meets the demands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.inference.rule import Rule
from classifier.model.merits import MERITS
from classifier.model.settings import Requirements
from classifier.support.arrays import Floats, Integers
from classifier.trade.search import odds
from classifier.trade.search.candidates import Candidates, best_for_cost, evenly_spaced, pareto_front
from classifier.trade.search.result import CLOSE_COST, close_score, signed

_MOST_LEADERS = 60  # For each purpose.
_TINY = 1e-300
_DEMAND_BANDS = 1.5  # A demand is on a score itself, whose error is larger than a difference's.

# Gives the final score of a pool's design. Near misses get None once there is no work to spare.
Rescorer = Callable[[int], Result | None]


@dataclass(frozen=True)
class Front:
    """The designs that beat every cheaper one, and the best of each size."""

    merit: str
    modelled: bool  # Whether samples come from the model, rather than from real rows.
    needs_false_alarms = settles_in_order = False

    @property
    def weighs_classes(self) -> bool:
        return MERITS[self.merit].weighs_classes

    def surrogates(self, pool: Candidates) -> list[Floats]:
        """Smooth scores for a beam to follow, since a merit such as the diagonal product is mostly flat at zero."""
        soft, rule = pool.measures[:, odds.SOFT].astype(float), Rule.of(pool.study)
        if not self.weighs_classes:
            nudged = pool.measures[:, odds.DETECTION] + 0.05 * soft
            return [np.log(soft + 1e-30).mean(axis=1), MERITS[self.merit].of(nudged, pool.study.priors)]
        if self.modelled and len(rule.log_weights):
            # Under the model, the winner's mean posterior is the accuracy itself, with far less noise than a count.
            return [pool.measures[:, odds.CONFIDENCE] @ rule.class_weights]
        return [pool.value(self.merit), soft @ rule.class_weights]

    def promise(self, pool: Candidates) -> Floats:
        """Positive for the designs that could matter, and 1 for those that now seem to."""
        value = pool.value(self.merit)
        rival = np.minimum(best_for_cost(pool.costs, value), _best_by_size(pool, value)[pool.sizes])
        return np.asarray(1 - (rival - value) / (pool.upper_bound(self.merit) - value + _TINY))

    def leaders(self, pool: Candidates) -> Integers:
        """The designs that get a final score whatever it costs."""
        value = pool.value(self.merit)
        order = np.lexsort((pool.costs, -value))
        of_each_size = order[np.unique(pool.sizes[order], return_index=True)[1]]
        return np.union1d(
            evenly_spaced(pareto_front(pool.costs, value), _MOST_LEADERS), evenly_spaced(of_each_size, _MOST_LEADERS)
        )

    def settle(self, pool: Candidates, rescore: Rescorer) -> None:
        """In order of cost, skipping each design whose upper bound is below what a cheaper one has really scored."""
        value, bound, leaders = pool.value(self.merit), pool.upper_bound(self.merit), set(self.leaders(pool))
        best, best_by_size = -np.inf, _best_by_size(pool, value)
        for n in np.lexsort((-value, pool.costs)).tolist():
            size = pool.sizes[n]
            contending = bound[n] > min(best, best_by_size[size]) + 1e-9 * abs(bound[n])
            if (contending or n in leaders) and (result := rescore(n)):
                best = max(best, signed(result, self.merit))
                best_by_size[size] = max(best_by_size[size], signed(result, self.merit))


def _best_by_size(pool: Candidates, value: Floats) -> Floats:
    best = np.full(pool.sizes.max() + 1, -np.inf)
    np.maximum.at(best, pool.sizes, value)
    return best


@dataclass(frozen=True)
class Demands:
    """The cheapest design that meets the demands, and those close to it; or else the one that misses least."""

    wanted: Requirements
    merit: str
    known: Sequence[Result]  # From the search for the front.
    weighs_classes = False
    settles_in_order = True  # It stops at the cheapest that will do, so a pool too large to race need not be cut.

    @property
    def needs_false_alarms(self) -> bool:
        return bool(self.wanted.greatest_false_alarm)

    def surrogates(self, pool: Candidates) -> list[Floats]:
        """The shortfall, until the demands are surely met. Mean posteriors steer where a class is never decided."""
        sure, soft = pool.margin(self.wanted, -_DEMAND_BANDS), pool.margin(self.wanted, detection=odds.SOFT)
        return [np.where(sure < 0, sure + 0.05 * soft.clip(max=0), 0)]

    def within_reach(self, pool: Candidates) -> Candidates:
        """Without the designs that cost more than the budget, or clearly more than one known to do."""
        cheapest = min((each.cost for each in self.known if self._meets(each)), default=np.inf)
        return pool.subset(pool.costs <= min(requirements.greatest_cost(self.wanted), CLOSE_COST * cheapest + 1e-9))

    def promise(self, pool: Candidates) -> Floats:
        sure, margin, bound = (pool.margin(self.wanted, bands) for bands in (-_DEMAND_BANDS, 0, _DEMAND_BANDS))
        rival = np.maximum(best_for_cost(pool.costs, margin.clip(max=0)), min(float(sure.max()), 0))
        promise = 1 - (rival - margin).clip(0) / (bound - margin + _TINY)
        return np.where(pool.costs <= CLOSE_COST * pool.costs[sure >= 0].min(initial=np.inf), promise, -1)

    def leaders(self, pool: Candidates) -> Integers:
        margins = (pool.margin(self.wanted, bands).clip(max=0) for bands in (0, -_DEMAND_BANDS))
        return np.union1d(*(pareto_front(pool.costs, each)[-3:] for each in margins))

    def settle(self, pool: Candidates, rescore: Rescorer) -> None:
        """In order of cost. Once a design does, a later one matters only if it could be too close to call."""
        bound, merit_bound = pool.margin(self.wanted, _DEMAND_BANDS), pool.upper_bound(self.merit)
        best, met = -np.inf, None
        for n in np.lexsort((-merit_bound, pool.costs)).tolist():
            if met and (pool.costs[n] > CLOSE_COST * met.cost or merit_bound[n] < close_score(met, self.merit)):
                continue
            if bound[n] >= min(best, 0) and (result := rescore(n)):
                best = max(best, requirements.result_margin(self.wanted, result))
                met = met or (result if self._meets(result) else None)

    def _meets(self, result: Result) -> bool:
        return requirements.meets(self.wanted, result)


Goal = Front | Demands
