"""One design's rule, tuned to an aim and confirmed by its final score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classifier.inference.requirements import Demand, all_met, straddled
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.model.losses import frozen
from classifier.support.progress import Progress
from classifier.trade.rules.criteria import Criterion, Tangent
from classifier.trade.rules.trials import Trials
from classifier.trade.rules.tuner import Reach, Tried, Tuner

_RESERVE = 0.01  # Of slack, so that the rules near the best one pass as well.
_MOST_CONFIRMATIONS = 4
_NEARLY = 0.004  # Of the best merit that a mixture of rules gives.


@dataclass(frozen=True)
class Aim:
    """Where not all can be met, the elastic demands give way, each by the same share of the error that it allows."""

    elastic: tuple[Demand, ...]
    firm: tuple[Demand, ...] = ()

    @property
    def demands(self) -> tuple[Demand, ...]:
        return (*self.elastic, *self.firm)

    def met_by(self, result: Result) -> bool:
        return all_met(self.demands, result)

    def slack(self, result: Result) -> float:
        """Far below any other, if a firm demand is missed."""
        slacks = [each.gap(each.measure.of(result)) / each.allowance for each in self.demands]
        missed = min(slacks[len(self.elastic) :], default=0)
        return min(slacks[: len(self.elastic)]) if missed >= 0 else -1e30 * (1 - missed)


class Tuning:
    def __init__(
        self,
        population: Population,
        design: Design,
        trials: Trials,
        aim: Aim,
        score: Callable[[Design], Result],
        progress: Progress,
        cautious: bool = False,
    ) -> None:
        """`score` gives a final result. The trials may be only a sample, so the criteria move to agree with it.

        Where final scores are slow, a cautious tuning spends none on a design that the sample leaves in doubt.
        """
        self._design, self._aim, self._score = design, aim, score
        self.tuner = Tuner(population, trials, progress)
        self._criteria = [Criterion.of(population, each) for each in aim.demands]
        self._reserves, self._confirmations = [_RESERVE] * len(self._criteria), 0
        self.noise = max(
            criterion.slack_of(trials.error(min(demand.allowance, demand.threshold if criterion.curved else 1)))
            for criterion, demand in zip(self._criteria, aim.demands, strict=True)
        )
        self._rounds = 2 if cautious else _MOST_CONFIRMATIONS
        if cautious and self.noise:
            self._criteria = [replace(each, offset=self.noise / 4) for each in self._criteria]
            self.noise = 0

    @property
    def _parts(self) -> tuple[Sequence[Criterion], Sequence[Criterion]]:
        return self._criteria[: len(self._aim.elastic)], self._criteria[len(self._aim.elastic) :]

    @property
    def work(self) -> float:
        """So far, in rough nanoseconds."""
        size, classes = self.tuner.trials.scores.size, len(self.tuner.population.classes)
        return (
            1e6 + 150 * size + self.tuner.attempts * (3e5 + size * (1 + classes / 4)) + self._confirmations * 100 * size
        )

    def promise(self, starts: Sequence[Tangent] = ()) -> Reach:
        """Just enough to say whether some rule might meet the aim."""
        return self.tuner.reach(*self._parts, starts, hopeless=-self.noise - 1e-4, enough=self.noise + 2 * _RESERVE)

    def closest(self) -> tuple[Result, Tangent]:
        """The rule that leaves most slack, or misses by least; and the proof that none does better."""
        for _ in range(self._rounds):
            elastic = self._parts[0]
            firm = self._held_back(1, share=1 if self._confirmations else 0)[len(elastic) :]
            reach = self.tuner.reach(elastic, firm, tolerance=5e-4)
            self.tuner.wander(elastic, firm, enough=reach.lower - _NEARLY * max(1, abs(reach.lower)))
            result = self._confirmed(self.tuner.best(elastic, firm)[0])
            if self._aim.slack(result) > -1e30:
                break
        return result, reach.proof

    def meeting(self, merit: str) -> Result | None:
        """The stated rule if it meets the aim, and else the one of best merit that does. None if none was found."""
        for _ in range(self._rounds):
            room = self._room()
            if self._stated_might_do and self._aim.met_by(stated := self._score(self._design)):
                return stated
            if room is None:
                return None
            best = [Criterion.of_merit(self.tuner.population, merit)]
            reach = self.tuner.reach(best, self._held_back(0.8 * room), tolerance=5e-4)
            reserved = self._held_back(0.4 * room, share=0.7)
            self.tuner.wander(best, reserved, enough=reach.lower - _NEARLY * max(1, abs(reach.lower)))
            result = self._confirmed(self.tuner.best(best, reserved)[0])
            if self._aim.met_by(result) and not (result.modelled and self._unsure(result, room)):
                return result
        return result if self._aim.met_by(result) else None

    @cached_property
    def _stated_might_do(self) -> bool:
        population = self.tuner.population
        outcomes = self.tuner.trials.blocks.outcomes(population.priors[:, None] * population.losses)
        return all(each.slack(outcomes) + 2 * abs(each.offset) >= -self.noise - 1e-9 for each in self._criteria)

    def _room(self) -> float | None:
        """The slack that one fixed rule leaves on every demand, if one meets them all."""
        reach = self.tuner.reach(
            self._criteria, hopeless=-self.noise - 1e-4, enough=2 * max(self._reserves) + self.noise
        )
        if self.noise and reach.upper >= -self.noise and not self._confirmations:
            self._confirmed(self.tuner.best(self._criteria)[0])
            reach = self.tuner.reach(self._criteria, hopeless=-self.noise, enough=2 * max(self._reserves))
        if max(reach.lower, reach.upper) < -1e-4:
            return None
        if self.tuner.best(self._criteria)[1] < 0:
            self.tuner.reach(self._criteria, starts=[reach.proof], tolerance=1e-4)
            self.tuner.wander(self._criteria, (), enough=-1e-12)
        room = self.tuner.best(self._criteria)[1]
        return max(room, 0) if room >= -1e-12 else None

    def _held_back(self, most: float, share: float = 1) -> list[Criterion]:
        """The criteria with their reserves, where there is room for those."""
        pairs = zip(self._criteria, self._reserves, strict=True)
        return [replace(each, offset=each.offset + min(share * reserve, most) - 1e-12) for each, reserve in pairs]

    def _confirmed(self, tried: Tried) -> Result:
        result = self._score(self._design.with_losses(frozen(tried.losses)))
        # An estimate must pass by more than its error. On rows, some reserve makes new rows likelier to pass.
        spare = 4.5 if result.modelled else 1.5
        self._confirmations += 1
        for place, each in enumerate(self._criteria):
            offset = each.offset + each.slack(tried.outcomes) - each.slack(np.nan_to_num(result.outcomes))
            self._criteria[place] = replace(each, offset=offset)
            self._reserves[place] = max(_RESERVE, spare * each.slack_of(each.measure.error(result)))
        return result

    def _unsure(self, result: Result, room: float) -> bool:
        """Whether an estimate passes by less than its error, though there was room to pass by more."""
        return room > max(self._reserves) and straddled(self._aim.demands, result)
