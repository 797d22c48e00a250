"""Whether designs meet a study's requirements, and by how much."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classifier.arrays import Floats
from classifier.errors import quoted
from classifier.merits import MERITS
from classifier.result import Result
from classifier.settings import Requirements
from classifier.study import Study

ROUNDING = 1e-9


@dataclass(frozen=True)
class Demand:
    """A bound on one measure of a design's performance."""

    measure: str
    of: Callable[[Floats, Floats], Floats]  # From detections and false alarms, with classes on the last axis.
    sign: int  # −1 where the bound is a greatest value.
    bound: float
    spare: float

    def gap(self, detection: Floats, false_alarm: Floats) -> Floats:
        """By how much it is exceeded. Rounding is forgiven in proportion, since a diagonal product may be tiny."""
        rounding = ROUNDING * self.bound + (1e-15 if self.sign < 0 else 0)
        return self.sign * (self.of(detection, false_alarm) - self.bound) - self.spare + rounding

    def __str__(self) -> str:
        spare = f" with {self.spare:g} to spare" if self.spare else ""
        return f"{self.measure} of at {'least' if self.sign > 0 else 'most'} {self.bound:g}{spare}"


def demands(study: Study, wanted: Requirements) -> list[Demand]:
    merit, priors, miss_costs, spare = MERITS[wanted.merit], study.priors, study.miss_costs, wanted.margin

    def of_merit(least: float) -> Demand:
        return Demand(
            merit.label.lower(), lambda found, _: merit.of(found, priors, miss_costs), merit.sign, least, spare
        )

    def of_detection(name: str, least: float) -> Demand:
        at = study.class_names.index(name)
        return Demand(f"detection of {quoted(name)}", lambda found, _: found[..., at], 1, least, spare)

    def of_false_alarm(name: str, most: float) -> Demand:
        at = study.class_names.index(name)
        return Demand(f"false alarm for {quoted(name)}", lambda _, alarms: alarms[..., at], -1, most, spare)

    return [
        *([] if wanted.required_merit is None else [of_merit(wanted.required_merit)]),
        *(of_detection(*each) for each in wanted.least_detection.items()),
        *(of_false_alarm(*each) for each in wanted.greatest_false_alarm.items()),
    ]


def margin(study: Study, wanted: Requirements, detection: Floats, false_alarm: Floats) -> Floats:
    """The least gap of any demand. It is zero when nothing is demanded."""
    gaps = [demand.gap(detection, false_alarm) for demand in demands(study, wanted)]
    return np.asarray(np.min(gaps, axis=0)) if gaps else np.zeros(detection.shape[:-1])


def result_margin(study: Study, wanted: Requirements, result: Result) -> float:
    return float(margin(study, wanted, result.detection, result.false_alarm))


def meets(study: Study, wanted: Requirements, result: Result) -> bool:
    """Every demand on performance, whatever the cost."""
    return result_margin(study, wanted, result) >= 0


def affordable(wanted: Requirements, cost: float) -> bool:
    return wanted.budget is None or cost <= wanted.budget + ROUNDING


def shortfalls(study: Study, wanted: Requirements, result: Result) -> list[str]:
    """Each requirement that a result misses, and by how much."""
    gaps = {str(demand): float(demand.gap(result.detection, result.false_alarm)) for demand in demands(study, wanted)}
    missed = [f"{words} by {-gap:.2g}" for words, gap in gaps.items() if gap < 0]
    if wanted.budget is not None and not affordable(wanted, result.cost):
        missed.append(f"the budget of {wanted.budget:g} by {result.cost - wanted.budget:g}")
    return missed
