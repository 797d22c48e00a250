"""A search's two ways to score a design: roughly, on a sample; and finally, as `evaluate` does."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference import evaluation, likelihoods
from classifier.inference.result import Result
from classifier.model.study import Study
from classifier.support.arrays import Integers
from classifier.support.memo import Memo
from classifier.trade.search import sample
from classifier.trade.search.candidates import Candidates
from classifier.trade.search.goals import Goal
from classifier.trade.search.space import OFF, Space
from classifier.workspace.jobs import ignore

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

LARGEST_SAMPLE = 2**16
_SAMPLE_READINGS = 3e7
_QUICK = evaluation.Budget(exact=3e6, estimate=1e6)
_OVERHEAD = 3e5  # The work of any final score, however small the design.


class SearchMemory:
    """What searches of one study have learnt, under any requirements. It saves time, and changes no answer."""

    def __init__(self, study: Study, rows: "HeldOut | None" = None) -> None:
        self.rows, parts = rows, rows.parts if rows else None
        self.choosing, self.confirming = (parts[0] if parts else None), (parts[1] if parts else None)
        self.results = Memo(min(4000, 2_000_000 // len(study.classes) ** 2))
        self.enumerations, self.stages = Memo(2), Memo(24)
        self.latest: list[Result] = []  # Behind the last answer. The next search's first guess comes from these.


@dataclass(frozen=True)
class Scorer:
    study: Study
    space: Space
    memory: SearchMemory
    checkpoint: Callable[[], None]

    def draw(self, wanted_draws: float, scrambling: int, weighed: bool) -> sample.Sample:
        """A merit that weighs the classes is best served by draws in proportion to their weights."""
        if self.memory.choosing:
            return self.memory.choosing.sample(self.study, self.space.options)
        classes, weights = len(self.study.classes), self.study.priors * self.study.miss_costs
        most = min(LARGEST_SAMPLE, _SAMPLE_READINGS / len(self.space.options) / classes)
        draws = 2 ** int(math.log2(max(32, min(wanted_draws, most))))
        shares = classes * weights / weights.sum() if weighed else np.ones(classes)
        counts = 2 ** np.log2((draws * shares).clip(32, LARGEST_SAMPLE)).round().astype(np.int64)
        return sample.drawn(self.space.options, counts, draws, scrambling)

    def rough(self, drawn: sample.Sample, goal: Goal, rows: Integers, quickest: Integers | None = None) -> Candidates:
        """A beam also gives the options in the order that is quickest to multiply, and gets smooth scores too."""
        options, smooth = self.space.effects[rows if quickest is None else quickest], quickest is not None
        measures = sample.score(drawn, options, self.study, goal.needs_false_alarms, smooth, self.checkpoint)
        return Candidates(self.study, rows, self.space.costs(rows), measures, drawn.draws)

    def work(self, row: Integers) -> float:
        """Of a final score. It is counted even if the score is remembered, so that answers repeat."""
        if rows := self.memory.choosing:
            return _OVERHEAD + 10 * rows.size * len(self.study.classes) * int((row != OFF).sum())
        return _OVERHEAD + evaluation.likely_work(self._problem(row))

    def final(self, row: Integers) -> Result:
        if (result := self._remembered(row)) is None:
            self.checkpoint()
            result = self._solved(row, evaluation.DEFAULT_BUDGET, self.checkpoint)
            self.memory.results.put(tuple(result.design.items()), result)
        return result

    def quick(self, row: Integers) -> Result:
        """For an answer in the meantime. It cannot be stopped."""
        return self._remembered(row) or self._solved(row, _QUICK, ignore)

    def _remembered(self, row: Integers) -> Result | None:
        result: Result | None = self.memory.results.peek(tuple(self.space.uses(row).items()))
        return result

    def _solved(self, row: Integers, budget: evaluation.Budget, checkpoint: Callable[[], None]) -> Result:
        if rows := self.memory.choosing:
            return rows.result(self.study, self.space.uses(row))
        return evaluation.solve(self.study, self.space.uses(row), self._problem(row), budget, checkpoint=checkpoint)

    def _problem(self, row: Integers) -> likelihoods.Problem:
        tables = tuple(self.space.options[n].table for n in row if n != OFF)
        return likelihoods.Problem(tables, likelihoods.bias(self.study))
