"""One number of a design's performance: a merit, or one class's detection or false alarm."""

from dataclasses import dataclass

import numpy as np

from classifier.inference.result import Result
from classifier.model.merits import merit_named
from classifier.model.study import Study
from classifier.support.arrays import Floats
from classifier.support.errors import quoted


@dataclass(frozen=True)
class Measure:
    name: str  # A merit's or, with a class, "detection" or "false_alarm".
    of_class: str | None = None

    def __str__(self) -> str:
        if self.of_class is None:
            return merit_named(self.name).label.lower()
        return f"{'detection of' if self.name == 'detection' else 'false alarm for'} {quoted(self.of_class)}"

    @property
    def sign(self) -> int:
        """−1 where less is better."""
        if self.of_class is None:
            return merit_named(self.name).sign
        return 1 if self.name == "detection" else -1

    @property
    def depends_on_priors(self) -> bool:
        return merit_named(self.name).weighs_classes if self.of_class is None else self.name == "false_alarm"

    def of_rates(self, study: Study, detection: Floats, false_alarm: Floats) -> Floats:
        """Classes are on the last axis."""
        if self.of_class is None:
            return merit_named(self.name).of(detection, study.priors, study.miss_costs)
        return (detection if self.name == "detection" else false_alarm)[..., study.class_names.index(self.of_class)]

    def of(self, result: Result) -> float:
        if self.of_class is None:
            return result.merit(self.name)
        return float(getattr(result, self.name)[result.classes.index(self.of_class)])

    def error(self, result: Result) -> float:
        if self.of_class is None:
            return result.merit_error(self.name)
        at = result.classes.index(self.of_class)
        errors = result.standard_error[:, at]
        return float(errors[at] if self.name == "detection" else np.linalg.norm(result.rivals[:, at] * errors))
