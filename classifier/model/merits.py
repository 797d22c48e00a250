"""Figures of merit. A new one is one entry in `MERITS`, and must improve with every class's detection."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classifier.support.arrays import Floats
from classifier.support.errors import unknown


@dataclass(frozen=True)
class Merit:
    """A function of detections (classes on the last axis), priors and miss costs."""

    name: str
    label: str
    meaning: str
    of: Callable[[Floats, Floats, Floats], Floats]
    sign: int = 1  # −1 where less is better.
    weighs_classes: bool = False  # Whether it depends on their priors.
    averages_errors: bool = True  # Whether the classes' independent errors partly cancel in it.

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
            lambda detection, priors, miss_costs: detection.prod(axis=-1),
        ),
        Merit(
            "accuracy",
            "Accuracy",
            "The share of all objects classified correctly, with classes as common as their priors.",
            lambda detection, priors, miss_costs: detection @ priors,
            weighs_classes=True,
        ),
        Merit(
            "weakest_class",
            "Weakest class",
            "The lowest detection of any class.",
            lambda detection, priors, miss_costs: detection.min(axis=-1),
            averages_errors=False,
        ),
        Merit(
            "miss_cost",
            "Expected miss cost",
            "The average cost of wrong decisions, per object.",
            lambda detection, priors, miss_costs: (1 - detection) @ (priors * miss_costs),
            sign=-1,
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


def standard_error(merit: Merit, detection: Floats, covariance: Floats, *weights: Floats) -> float:
    """By the delta method, with the gradient taken numerically so that a merit need not supply one."""
    step = 1e-7 * np.eye(len(detection))
    gradient = (merit.of(detection + step, *weights) - merit.of(detection - step, *weights)) / 2e-7
    return math.sqrt(max(float(gradient @ covariance @ gradient), 0))
