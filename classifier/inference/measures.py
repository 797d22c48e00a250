"""One number of a design's performance: a merit, one class's detection or false alarm, or the share undecided."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from classifier.inference.result import Result
from classifier.model.merits import merit_named
from classifier.model.study import Study
from classifier.support.arrays import Floats
from classifier.support.errors import quoted

UNDECIDED = "undecided"


class Rates(Protocol):
    """Of one design or of many, with classes on the last axis."""

    @property
    def detection(self) -> Floats: ...
    @property
    def false_alarm(self) -> Floats: ...
    @property
    def loss(self) -> Floats: ...
    @property
    def undecided(self) -> Floats: ...


@dataclass(frozen=True)
class Measure:
    name: str  # A merit's, "undecided" or, with a class, "detection" or "false_alarm".
    of_class: str | None = None

    @property
    def is_merit(self) -> bool:
        return self.of_class is None and self.name != UNDECIDED

    def __str__(self) -> str:
        if self.of_class is None:
            return merit_named(self.name).label.lower() if self.is_merit else "share undecided"
        return f"{'detection of' if self.name == 'detection' else 'false alarm for'} {quoted(self.of_class)}"

    @property
    def sign(self) -> int:
        """−1 where less is better."""
        return merit_named(self.name).sign if self.is_merit else 1 if self.name == "detection" else -1

    @property
    def depends_on_priors(self) -> bool:
        return merit_named(self.name).weighs_classes if self.is_merit else self.name != "detection"

    def shortfall(self, value: float) -> float:
        """From perfect."""
        return 1 - value if self.sign > 0 else value

    def of_rates(self, study: Study, rates: Rates) -> Floats:
        if self.is_merit:
            merit = merit_named(self.name)
            return merit.of(getattr(rates, merit.rate), study.priors)
        by_class: Floats = getattr(rates, self.name)
        return by_class[..., study.class_names.index(self.of_class)] if self.of_class else by_class @ study.priors

    def of(self, result: Result) -> float:
        if self.of_class is None:
            return result.merit(self.name) if self.is_merit else result.undecided_share
        return float(getattr(result, self.name)[result.classes.index(self.of_class)])

    def error(self, result: Result) -> float:
        if self.is_merit:
            return result.merit_error(self.name)
        if self.of_class is None:
            return float(
                np.linalg.norm(np.nan_to_num(result.priors[:, None] * result.outcome_errors[:, len(result.classes) :]))
            )
        at = result.classes.index(self.of_class)
        errors = result.standard_error[:, at]
        return float(errors[at] if self.name == "detection" else np.linalg.norm(result.rivals[:, at] * errors))
