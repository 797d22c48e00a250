"""Whether designs meet a study's requirements, and by how much."""

import numpy as np

from classifier.arrays import Floats
from classifier.errors import quoted
from classifier.merits import MERITS
from classifier.result import Result
from classifier.settings import Requirements
from classifier.study import Study

ROUNDING = 1e-9


def margins(study: Study, wanted: Requirements, detection: Floats, false_alarm: Floats) -> dict[str, Floats]:
    """By how much each demand is exceeded, keyed by its wording. Classes are on the last axis."""
    merit, found = MERITS[wanted.merit], {}
    if wanted.required_merit is not None:
        words = f"{merit.label.lower()} of at {'least' if merit.sign > 0 else 'most'} {wanted.required_merit:g}"
        found[words] = merit.sign * (merit.of(detection, study.priors, study.miss_costs) - wanted.required_merit)
    for name, least in wanted.least_detection.items():
        found[f"detection of {quoted(name)} of at least {least:g}"] = (
            detection[..., study.class_names.index(name)] - least
        )
    for name, most in wanted.greatest_false_alarm.items():
        found[f"false alarm for {quoted(name)} of at most {most:g}"] = (
            most - false_alarm[..., study.class_names.index(name)]
        )
    spare = f" with {wanted.margin:g} to spare" if wanted.margin else ""
    return {words + spare: gap - wanted.margin for words, gap in found.items()}


def margin(study: Study, wanted: Requirements, detection: Floats, false_alarm: Floats) -> Floats:
    """The least of the margins. It is zero when nothing is demanded."""
    found = list(margins(study, wanted, detection, false_alarm).values())
    return np.asarray(np.min(found, axis=0)) if found else np.zeros(detection.shape[:-1])


def result_margin(study: Study, wanted: Requirements, result: Result) -> float:
    return float(margin(study, wanted, result.detection, result.false_alarm))


def affordable(wanted: Requirements, cost: float) -> bool:
    return wanted.budget is None or cost <= wanted.budget + ROUNDING


def shortfalls(study: Study, wanted: Requirements, result: Result) -> list[str]:
    """Each requirement that a result misses, and by how much."""
    found = margins(study, wanted, result.detection, result.false_alarm)
    missed = [f"{words} by {-float(gap):.2g}" for words, gap in found.items() if gap < -ROUNDING]
    if wanted.budget is not None and not affordable(wanted, result.cost):
        missed.append(f"the budget of {wanted.budget:g} by {result.cost - wanted.budget:g}")
    return missed
