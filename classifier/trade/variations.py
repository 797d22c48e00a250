"""Scoring many variations of one design within a fixed amount of work."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import count as counter
from typing import Any

from classifier.inference import likelihoods
from classifier.inference.likelihoods import Model, SensorTable
from classifier.inference.plans import planner
from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.looks import chances, is_single
from classifier.model.sensors import Looks, Sensor
from classifier.model.study import Study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats
from classifier.support.kernels import in_parallel
from classifier.support.progress import Progress, without_shares

Swaps = Mapping[str, SensorTable]  # By test.


class Variations:
    """A design whose tables can be swapped one at a time, while any plan stays as it is.

    Estimates share their points, so differences are smooth.
    """

    def __init__(self, study: Study, design: DesignLike, count: int, progress: Progress, work: float = 1.5e9) -> None:
        self.study, self.design = study, designs.resolve(study, design)
        self._problem = Problem.of(study, self.design)
        self.tables = dict(zip(self.design, self._problem.model.tables, strict=True))
        self.subtypes = self._problem.model.subtypes
        self._budget = Budget(exact=work / max(count, 1), estimate=3 * work / max(count, 1), precision=2e-3)
        self._progress, self._done, self._count = progress, counter(), count
        self._shift: Floats | None = None
        if self._problem.task:
            planner.policy(self._problem.task, without_shares(progress))

    def anchor(self) -> Result:
        """The design's result as `evaluate` gives it. Later scores move to agree with it, so no verdict differs."""
        rough = self.score()
        if rough.exact:
            return rough
        self._shift = choice.solve(self._problem).outcomes - rough.outcomes
        return self.score()

    def looks(self, test: str) -> Looks:
        return self.study.looks(test, self.design[test])

    def sensor(self, test: str) -> Sensor:
        """The test's first, which is the one that a sweep varies."""
        return self.looks(test)[0][0]

    def chances(self, test: str) -> Floats:
        """True states by readings."""
        return chances(self.study.test(test), self.looks(test))

    def known(self, test: str, looks: Looks) -> SensorTable:
        """Other sensors, which the rule knows about."""
        return SensorTable.of(self.tables[test].position, self.likelihood(test, looks))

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

    def score(self, swapped: Swaps | None = None, true_subtypes: Subtypes | None = None) -> Result:
        """With other subtypes than the study's, every table must be swapped."""
        self._progress(min(next(self._done) / max(self._count, 1), 1))
        model = Model(tuple({**self.tables, **(swapped or {})}.values()), self.subtypes, true_subtypes or self.subtypes)
        result = choice.solve(replace(self._problem, model=model), self._budget)
        if self._shift is None or result.exact:
            return result
        return replace(result, outcomes=(result.outcomes + self._shift).clip(0, 1))

    def scores[Case](
        self, swaps: Callable[[Case], Swaps], cases: Iterable[Case], true_subtypes: Subtypes | None = None
    ) -> list[Result]:
        """Many small scores keep the cores busier side by side than one after another."""
        return in_parallel(lambda case: self.score(swaps(case), true_subtypes), cases)


def at_level(sensor: Sensor, level: float, states: int) -> Sensor:
    """The same kind of sensor with another error."""
    changed: dict[str, Any] = {sensor.kind.name: sensor.kind.at_level(sensor.error, float(level), states)}
    return sensor.model_copy(update=changed)


def scaled(sensor: Sensor, factor: float, states: int) -> Sensor:
    """With its error multiplied. A discrete sensor stops at pure guessing."""
    kind, level = sensor.kind, sensor.kind.level(sensor.error)
    wanted = kind.perfect + factor * (level - kind.perfect)
    return at_level(sensor, wanted if kind.continuous else max(wanted, min(level, 1 / states)), states)
