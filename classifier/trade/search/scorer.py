"""A search's two ways to score a design: roughly, on a sample; and finally, as `evaluate` does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference.problem import Budget, Problem
from classifier.inference.requirements import Demand
from classifier.inference.result import Population, Result
from classifier.inference.rule import Rule
from classifier.inference.solvers import choice
from classifier.inference.solvers.tilting import Pair
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support.arrays import Integers
from classifier.support.memo import Memo
from classifier.support.progress import Progress, ignore
from classifier.trade.rules.trials import Trials
from classifier.trade.search import rough, sample
from classifier.trade.search.candidates import Candidates
from classifier.trade.search.goals import Goal
from classifier.trade.search.space import OFF, Space

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_FEWEST_DRAWS, LARGEST_SAMPLE = 32, 2**16
_SAMPLE_READINGS = 3e7
_QUICK = Budget(exact=3e6, estimate=1e6)
_OVERHEAD = 3e5  # The work of any final score, however small the design.


class SearchMemory:
    """What searches of one study have learnt, under any requirements. It saves time, and changes no answer."""

    def __init__(self, study: Study, rows: HeldOut | None = None) -> None:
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
    progress: Progress

    @cached_property
    def _rule(self) -> Rule:
        return Rule.of(self.study)

    @cached_property
    def population(self) -> Population:
        return Population.of(self.study)

    @cached_property
    def subtypes(self) -> int:
        rows = self.memory.choosing
        return (rows.subtypes(self.study)[0] if rows else self.space.every.subtypes).size

    @property
    def draw_work(self) -> int:
        """Of one design's rough score on one draw from each class, in products of odds."""
        return len(self.study.classes) * self.subtypes

    @cached_property
    def least_work(self) -> float:
        """Of one design's rough score, on the smallest sample."""
        rows = self.memory.choosing
        return len(rows.rows) * self.subtypes if rows else _FEWEST_DRAWS * self.draw_work

    def draw(self, wanted_draws: float, scrambling: int, weighed: bool, leaning: Sequence[Pair] = ()) -> sample.Sample:
        """A merit that weighs the classes is best served by draws in proportion to their weights."""
        if self.memory.choosing:
            return sample.of_rows(self.memory.choosing, self.study, self.space.options)
        classes, weights = len(self.study.classes), self._rule.class_weights
        most = min(LARGEST_SAMPLE, _SAMPLE_READINGS / len(self.space.options) / classes)
        draws = 2 ** int(math.log2(max(_FEWEST_DRAWS, min(wanted_draws, most))))
        shares = classes * weights / weights.sum() if weighed else np.ones(classes)
        counts = 2 ** np.log2((draws * shares).clip(_FEWEST_DRAWS, LARGEST_SAMPLE)).round().astype(np.int64)
        return sample.drawn(self.space.every, np.array([*counts, *[draws] * len(leaning)]), draws, scrambling, leaning)

    def rough(self, drawn: sample.Sample, goal: Goal, rows: Integers, quickest: Integers | None = None) -> Candidates:
        """A beam also gives the options in the order that is quickest to multiply, and gets smooth scores too."""
        options, smooth = self.space.effects[rows if quickest is None else quickest], quickest is not None
        measures = rough.score(drawn, options, self._rule, goal.needs_false_alarms, smooth, self.progress)
        return Candidates(self.study, rows, self.space.costs(rows), measures, drawn.draws)

    def work(self, row: Integers) -> float:
        """Of a final score. It is counted even if the score is remembered, so that answers repeat."""
        if rows := self.memory.choosing:
            return _OVERHEAD + rows.work(self.study, int((row != OFF).sum()))
        return _OVERHEAD + choice.likely_work(self._problem(self.space.design(row)))

    def final(self, row: Integers, asked: Sequence[Demand] = ()) -> Result:
        return self.score(self.space.design(row), asked)

    def score(self, design: Design, asked: Sequence[Demand] = ()) -> Result:
        """As `evaluate` would, in a study with these demands. Only a score under the stated rule is remembered."""
        result: Result | None = self.memory.results.peek(design)
        if result is None:
            self.progress()
            result = self._solved(design, choice.DEFAULT_BUDGET, self.progress)
            if design.losses is None:
                self.memory.results.put(design, result)
        if result.method != "estimate" or not asked:
            return result
        return choice.sharpened(replace(self._problem(design), demands=tuple(asked)), result, progress=self.progress)

    def quick(self, row: Integers) -> Result:
        """For an answer in the meantime. It cannot be stopped."""
        design = self.space.design(row)
        return self.memory.results.peek(design) or self._solved(design, _QUICK, ignore)

    def trials(self, design: Design, asked: Sequence[Demand]) -> Trials:
        if rows := self.memory.choosing:
            return Trials.of_rows(self.study, design, rows)
        return Trials.of_model(self.study.class_names, self.space.model(design), asked)

    def _solved(self, design: Design, budget: Budget, progress: Progress) -> Result:
        if rows := self.memory.choosing:
            return rows.result(self.study, design)
        return choice.solve(self._problem(design), budget, progress)

    def _problem(self, design: Design) -> Problem:
        rule = self._rule if design.losses is None else Rule.of(self.study, design)
        return Problem(self.population, self.space.model(design), design, rule)
