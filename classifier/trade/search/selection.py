"""Choosing a design and its rule under a study's demands, whether they limit both kinds of error or only one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.model.settings import Requirements
from classifier.support.arrays import Integers
from classifier.trade.rules import one_sided
from classifier.trade.rules.tuning import Aim, Tuning
from classifier.trade.search.result import Selection, choose, signed
from classifier.trade.search.scorer import Scorer
from classifier.trade.search.tuned import TunedSearch


@dataclass(frozen=True, eq=False)
class Selector:
    scorer: Scorer
    merit: str
    front: Sequence[Result]
    every: Integers | None  # The space's designs, unless there are too many.
    offer: Callable[[Selection], None]

    def select(self, wanted: Requirements) -> Selection:
        asked = tuple(requirements.demands(wanted))
        if not wanted.least_detection and not wanted.greatest_false_alarm and wanted.required_merit is None:
            return self._limiting_only_the_undecided(wanted)
        if not (measures := one_sided.open_side(self.scorer.population, wanted)):
            return self._cheapest(wanted, Aim(asked))
        selection = self._cheapest(wanted, Aim(one_sided.limited(measures), asked))
        if selection.reason != "closest" or not requirements.satisfied(wanted, selection.choice):
            return selection
        if any(each.shortfall_of(selection.choice) > one_sided.BLIND for each in selection.open_side):
            return selection
        aim = Aim(one_sided.loosened(measures, selection.choice), asked)
        nearly = self._cheapest(wanted, aim)
        if nearly.reason == "closest" or nearly.choice.cost > selection.choice.cost:
            nearly = replace(selection, reason="cheapest", open_side=aim.elastic)
        return replace(nearly, loosened=True)

    def _cheapest(self, wanted: Requirements, aim: Aim) -> Selection:
        open_side = aim.elastic if aim.firm else ()

        def offer(result: Result) -> None:
            self.offer(Selection(result, "cheapest", open_side=open_side))

        search = TunedSearch(
            self.scorer, aim, self.merit, self.front, self.every, requirements.greatest_cost(wanted), offer
        )
        if found := sorted(search.cheapest(), key=lambda each: -signed(each, self.merit)):
            return Selection(found[0], "cheapest", tuple(found[1:]), search.complete, open_side)
        if (closest := search.closest()) is None:
            return Selection(self.front[0], "closest", (), search.complete, open_side)
        # A sample can rule out, by bad luck, a design that only just passes.
        met = aim.met_by(closest)
        return Selection(closest, "cheapest" if met else "closest", (), search.complete and not met, open_side)

    def _limiting_only_the_undecided(self, wanted: Requirements) -> Selection:
        """Any design can always decide, so the sensors are chosen as if there were no demand."""
        result, reason = choose(wanted.model_copy(update={"greatest_undecided": None}), self.merit, self.front)
        aim, scorer = Aim(tuple(requirements.demands(wanted))), self.scorer
        if not aim.met_by(result):
            trials = scorer.trials(result.design, aim.demands)
            tuning = Tuning(scorer.population, result.design, trials, aim, scorer.score, scorer.progress)
            result = tuning.meeting(self.merit) or result
        return Selection(result, reason if aim.met_by(result) else "closest")
