"""Scoring many variations of one design within a fixed amount of work."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import count as counter
from typing import Any

import numpy as np

from classifier.inference import likelihoods
from classifier.inference.likelihoods import Model, SensorTable
from classifier.inference.plans import planner
from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice, estimate, swapping
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.looks import chances, is_single
from classifier.model.sensors import Looks, Sensor
from classifier.model.study import Study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats
from classifier.support.kernels import in_parallel
from classifier.support.memo import Memo
from classifier.support.progress import Progress, ignore, without_shares

Swaps = Mapping[str, SensorTable]  # By test.
PRECISION = 2e-3
_ESTIMATE_WORK = 7.5e8  # The most for all of a sweep's estimates.
_MANY = 50
_OUT_OF_REACH = 4  # Times the work allowed for an exact sum. No swap is then likely to bring it within that.


class Variations:
    """A design whose tables can be swapped one at a time, while any plan stays as it is.

    Estimates share their points, so differences are smooth.
    """

    def __init__(
        self,
        study: Study,
        design: DesignLike,
        count: int,
        progress: Progress,
        work: float = 1.5e9,
        precision: float = PRECISION,
        addable: Collection[str] = (),
    ) -> None:
        """Each test that may be added starts with a table that tells nothing."""
        self.study, self.design = study, designs.resolve(study, design)
        self._problem = Problem.of(study, self.design)
        self.tables = dict(zip(self.design, self._problem.model.tables, strict=True))
        self._looks = {test: study.looks(test, use) for test, use in self.design.items()}
        self.subtypes = self._problem.model.subtypes
        if spare := {test: self.unmade(test) for test in addable if test not in self.tables}:
            self.tables |= spare
            self._problem = replace(self._problem, model=replace(self._problem.model, tables=(*self.tables.values(),)))
        self._progress, self._done, self._count = progress, counter(), max(count, 1)
        if self._problem.task:
            planner.policy(self._problem.task, without_shares(progress))
        self._exact_work = choice.exact_work(self._problem)
        self._budget = Budget(work / self._count, min(3 * work, _ESTIMATE_WORK) / self._count, precision)
        self._anchor: Result | None = None
        self._made = Memo(4)

    def anchor(self) -> Result:
        """The design's result as `evaluate` gives it. Later scores move to agree with it, so no verdict differs."""
        self._anchor = choice.solve(self._problem)
        return self.score()

    def looks(self, test: str) -> Looks:
        return self._looks[test]

    def sensor(self, test: str) -> Sensor:
        """The test's first, which is the one that a sweep varies."""
        return self.looks(test)[0][0]

    def chances(self, test: str) -> Floats:
        """True states by readings."""
        return chances(self.study.test(test), self.looks(test))

    def known(self, test: str, looks: Looks) -> SensorTable:
        """Other sensors, which the rule knows about."""
        return SensorTable.of(self.tables[test].position, self.likelihood(test, looks))

    def unmade(self, test: str) -> SensorTable:
        return SensorTable.of(self.study.test_names.index(test), np.ones((self.subtypes.size, 1)))

    def likelihood(self, test: str, looks: Looks) -> Floats:
        return likelihoods.likelihood(self.study, self.study.test(test), looks)

    def at_level(self, test: str, level: float) -> Looks:
        (sensor, count), *others = self.looks(test)
        return (at_level(sensor, level, self.study.test(test).size), count), *others

    def scaled(self, test: str, factor: float) -> Looks:
        return tuple((scaled(sensor, factor, self.study.test(test).size), count) for sensor, count in self.looks(test))

    def all_scaled(self, factor: float) -> Swaps:
        return {test: self.known(test, self.scaled(test, factor)) for test in self.design}

    def unknown(self, test: str, true: Floats) -> SensorTable:
        """Other likelihoods, subtypes by readings, which the rule does not know about: `truth=` for one test."""
        table, looks = self.tables[test], self.looks(test)
        if is_single(looks):
            return SensorTable(table.position, true.T.copy(), table.scores, believed=False)
        return SensorTable.of(
            table.position, likelihoods.likelihood(self.study, self.study.test(test), looks, True), true
        )

    def score(self, swapped: Swaps | None = None, true_subtypes: Subtypes | None = None, seed: int = 0) -> Result:
        """With other subtypes than the study's, every table must be swapped."""
        self._progress(min(next(self._done) / self._count, 1))
        swapped, budget = swapped or {}, replace(self._budget, seed=seed)
        model = Model(tuple({**self.tables, **swapped}.values()), self.subtypes, true_subtypes or self.subtypes)
        problem = replace(self._problem, model=model)
        # Only other sensors that the rule knows about can leave fewer readings to sum.
        reach = _OUT_OF_REACH if any(table.believed for table in swapped.values()) else 1
        if self._exact_work <= reach * budget.exact and (exact := choice.solve_exactly(problem, budget.exact)):
            return exact
        few = len(swapped) <= swapping.MOST_SWAPPED and not (true_subtypes or seed) and swapping.applies(self._problem)
        result = self._estimate(problem, [*map([*self.tables].index, swapped)] if few else None, budget)
        if self._anchor is None:
            return result
        stated = self._made.get(("stated", few), lambda: self._estimate(self._problem, [] if few else None, budget))
        return replace(result, outcomes=(result.outcomes + (self._anchor.outcomes - stated.outcomes)).clip(0, 1))

    def _estimate(self, problem: Problem, swapped_places: list[int] | None, budget: Budget) -> Result:
        if swapped_places is None:
            first_draws = self._usual_draws() if self._count > _MANY else 0
            return choice.solve(
                problem, replace(budget, exact=0, first_draws=first_draws), without_shares(self._progress)
            )
        sample = self._made.get("sample", lambda: swapping.Swapping(self._problem, budget))
        return choice.sharpened(problem, sample.solve(problem, swapped_places), budget)

    def _usual_draws(self) -> float:
        """Each variation needs about as many as the design itself, and so need not work up to them."""
        pilot = self._made.get("pilot", partial(estimate.solve, self._problem, self._budget, ignore))
        return float(pilot.draws[0])

    def scores[Case](self, swaps: Callable[[Case], Swaps], cases: Iterable[Case]) -> list[Result]:
        """Many small scores keep the cores busier side by side than one after another."""
        return in_parallel(lambda case: self.score(swaps(case)), cases)


def at_level(sensor: Sensor, level: float, states: int) -> Sensor:
    """The same kind of sensor with another error."""
    changed: dict[str, Any] = {sensor.kind.name: sensor.kind.at_level(sensor.error, float(level), states)}
    return sensor.model_copy(update=changed)


def scaled(sensor: Sensor, factor: float, states: int) -> Sensor:
    """With its error multiplied. A discrete sensor stops at pure guessing."""
    kind, level = sensor.kind, sensor.kind.level(sensor.error)
    wanted = kind.perfect + factor * (level - kind.perfect)
    return at_level(sensor, wanted if kind.continuous else max(wanted, min(level, 1 / states)), states)
