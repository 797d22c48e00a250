"""Figures of merit. A new one is one entry in `MERITS`, and must be concave, and improve with every class."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from classifier.support.arrays import Floats
from classifier.support.errors import unknown


@dataclass(frozen=True)
class Merit:
    """A function of the priors, and of one rate for each class (on the last axis)."""

    name: str
    label: str
    meaning: str
    of: Callable[[Floats, Floats], Floats]
    rate: Literal["detection", "loss"] = "detection"  # The second is the class's expected loss.
    weighs_classes: bool = False  # Whether it depends on their priors.
    averages_errors: bool = True  # Whether the classes' independent errors partly cancel in it.
    logarithm: Callable[[Floats, Floats], Floats] | None = None  # If that is concave, and the merit itself is not.

    @property
    def sign(self) -> int:
        """−1 where less is better."""
        return 1 if self.rate == "detection" else -1

    def rounding(self, value: float) -> float:
        """How far apart two values can be by rounding alone. A product may be tiny, but a cost is a difference."""
        return 1e-12 * (abs(value) + (self.sign < 0))


MERITS = {
    merit.name: merit
    for merit in (
        Merit(
            "diagonal_product",
            "Diagonal product",
            "The chance of classifying one object of each class, all correctly.",
            lambda detection, priors: detection.prod(axis=-1),
            logarithm=lambda detection, priors: np.log(detection + 1e-6).sum(axis=-1),
        ),
        Merit(
            "accuracy",
            "Accuracy",
            "The share of all objects classified correctly, with classes as common as their priors.",
            lambda detection, priors: detection @ priors,
            weighs_classes=True,
        ),
        Merit(
            "weakest_class",
            "Weakest class",
            "The lowest detection of any class.",
            lambda detection, priors: detection.min(axis=-1),
            averages_errors=False,
        ),
        Merit(
            "miss_cost",
            "Expected miss cost",
            "The average loss for each object, by the study’s own losses.",
            lambda loss, priors: loss @ priors,
            rate="loss",
            weighs_classes=True,
        ),
    )
}


def merit_named(name: str) -> Merit:
    if name not in MERITS:
        raise unknown("merit", name, MERITS)
    return MERITS[name]


def telling(name: str, values: ArrayLike, negligible: float = 0) -> str:
    """The merit to judge some designs by: accuracy, if the one named is negligible for them all.

    A diagonal product is zero as soon as one class is never decided, and then says nothing of the others.
    """
    return name if MERITS[name].sign < 0 or np.any(np.greater(values, negligible)) else "accuracy"


def gradient(function: Callable[[Floats, Floats], Floats], rates: Floats, priors: Floats) -> Floats:
    """Taken numerically, so that a merit need not supply one."""
    size = 1e-7 * max(1, float(rates.max()))
    step = size * np.eye(len(rates))
    return np.asarray((function(rates + step, priors) - function(rates - step, priors)) / (2 * size))


def standard_error(merit: Merit, rates: Floats, covariance: Floats, priors: Floats) -> float:
    """By the delta method."""
    slopes = gradient(merit.of, rates, priors)
    return math.sqrt(max(float(slopes @ covariance @ slopes), 0))
