"""Scoring many variations of one design within a fixed amount of work."""

from collections.abc import Callable, Mapping
from typing import Any

from classifier import designs, evaluation, likelihoods
from classifier.arrays import Floats
from classifier.likelihoods import Table
from classifier.result import Result
from classifier.study import Sensor, Study

Progress = Callable[[float], None]  # Told the share done. It may raise, to abandon the work.


def ignore(share: float) -> None:
    """The default progress."""


class Variations:
    """A design whose tables can be swapped one at a time. Estimates share their points, so differences are smooth."""

    def __init__(
        self, study: Study, design: designs.Design, count: int, progress: Progress, work: float = 1.5e9
    ) -> None:
        self.study, self.uses = study, designs.resolve(study, design)
        self.tables = dict(zip(self.uses, likelihoods.problem(study, self.uses).tables, strict=True))
        self._budget = evaluation.Budget(exact=work / max(count, 1), estimate=3 * work / max(count, 1), precision=2e-3)
        self._bias, self._progress, self._done, self._count = likelihoods.bias(study), progress, 0, count

    def sensor(self, test: str) -> Sensor:
        return self.study.sensor(test, self.uses[test])

    def known(self, test: str, sensor: Sensor) -> Table:
        """Another sensor, which the rule knows about."""
        return likelihoods.table(
            self.tables[test].position, likelihoods.likelihood(self.study, self.study.test(test), sensor)
        )

    def unknown(self, test: str, true: Floats) -> Table:
        """Other likelihoods, classes by readings, which the rule does not know about: `truth=` for one test."""
        return Table(self.tables[test].position, true.T.copy(), self.tables[test].scores)

    def score(
        self, swapped: Mapping[str, Table] | None = None, believed: bool = True, bias: Floats | None = None
    ) -> Result:
        self._progress(min(self._done / max(self._count, 1), 1))
        self._done += 1
        problem = likelihoods.Problem(
            tuple((self.tables | dict(swapped or {})).values()), self._bias if bias is None else bias, believed
        )
        return evaluation.solve(self.study, self.uses, problem, self._budget)


def at_level(sensor: Sensor, level: float, states: int) -> Sensor:
    """The same kind of sensor with another error."""
    changed: dict[str, Any] = {sensor.kind.name: sensor.kind.at_level(sensor.error, float(level), states)}
    return sensor.model_copy(update=changed)


def scaled(sensor: Sensor, factor: float, states: int) -> Sensor:
    """With its error multiplied. A discrete sensor stops at pure guessing."""
    kind, level = sensor.kind, sensor.kind.level(sensor.error)
    wanted = kind.perfect + factor * (level - kind.perfect)
    return at_level(sensor, wanted if kind.continuous else max(wanted, min(level, 1 / states)), states)
