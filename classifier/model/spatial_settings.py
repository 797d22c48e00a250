"""A spatial set-up, and the `[spatial]` section of a study."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, StrictBool, model_validator

from classifier.model.schema import Amount, Number, Section
from classifier.support import limits
from classifier.support.arrays import Floats, normalised
from classifier.support.errors import StudyError, unknown

Parameter = Literal["range", "clustering", "separation", "noise"]
Model = Literal["exponential", "gaussian", "spherical", "matern"]
Rate = Literal["expected", "bayes", "learning", "approximate", "gain"]
Sites = tuple[tuple[Number, Number], ...]

PAPER_LABEL_COUNTS = (0, 0, 0.1, 0.15, 0.5, 0.15, 0.1, 0, 0)
NEIGHBOURHOODS = {4: 1, 8: 2, 12: 4, 24: 8}  # Sites, and the squared distance that they lie within.


def neighbours(count: int) -> Sites:
    """The nearest 4, 8, 12 or 24 points of the unit lattice, row by row from the top."""
    if count not in NEIGHBOURHOODS:
        raise unknown("preset neighbourhood of", count, map(str, NEIGHBOURHOODS))
    lattice = ((float(x), float(y)) for y in range(2, -3, -1) for x in range(-2, 3))
    return tuple((x, y) for x, y in lattice if 0 < x * x + y * y <= NEIGHBOURHOODS[count])


class Setup(Section):
    """A field, a sensor and a layout of training sites around the site to classify."""

    separation: Annotated[float, Field(ge=0, le=1e3)] = 1
    noise: Annotated[float, Field(ge=0, le=1e3)] = 0
    range: Annotated[float, Field(gt=0, le=1e12)] = 1
    clustering: Annotated[float, Field(ge=-10, le=10)] = 0.8
    anisotropy: Annotated[float, Field(ge=1, le=100)] = 1  # The range along the direction, over that across it.
    direction: Annotated[float, Field(ge=-360, le=360)] = 0  # In degrees, clockwise from the y axis.
    model: Model = "exponential"
    smoothness: Annotated[float, Field(ge=0.2, le=10)] = 1.5
    sites: Annotated[Sites, Field(max_length=limits.SITES)] = neighbours(8)
    label_counts: tuple[Amount, ...] | None = None

    @property
    def count_weights(self) -> tuple[float, ...]:
        """The relative chance that 0, 1, … n training sites are in class 1."""
        n = len(self.sites)
        binomial = (float(f"{math.comb(n, k) / 2**n:.12g}") * (0 < k < n) for k in range(n + 1))
        return self.label_counts or (PAPER_LABEL_COUNTS if n == 8 else tuple(binomial))

    @property
    def count_chances(self) -> Floats:
        return normalised(self.count_weights)

    def but(self, **changes: object) -> Self:
        return self.checked(self.document() | changes)

    @model_validator(mode="after")
    def _can_be_trained(self) -> Self:
        n, counts = len(self.sites), self.label_counts
        if n < 3:
            raise StudyError(f"Two means and a variance cannot be learnt from {n} sites. Use 3 or more.")
        if counts is not None and len(counts) != n + 1:
            raise StudyError(f"{n} sites need {n + 1} label counts, for 0 to {n} in class 1, not {len(counts)}.")
        if counts and (counts[0] or counts[-1]):
            raise StudyError(
                f"The label counts allow all {n} sites to be of a single class, and then the other's mean "
                "cannot be learnt. Set the first and the last count to 0."
            )
        if counts and not any(counts):
            raise StudyError("The label counts are all zero. Keep one above zero.")
        return self


class Axis(Section):
    parameter: Parameter
    start: Number
    end: Number

    def values(self, count: int) -> Floats:
        return np.linspace(self.start, self.end, count)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.end <= self.start:
            raise StudyError(f"It ends at {self.end:g} and starts at {self.start:g}. Let it end above its start.")
        for value in (self.start, self.end):
            Setup.checked({self.parameter: value})
        return self


USUAL_AXES = {
    axis.parameter: axis
    for axis in (
        Axis(parameter="range", start=0.25, end=3),
        Axis(parameter="clustering", start=0, end=2),
        Axis(parameter="separation", start=0.2, end=4),
        Axis(parameter="noise", start=0, end=2),
    )
}


class SpatialSettings(Section):
    rate: Rate = "expected"
    x: Axis = USUAL_AXES["range"]
    y: Axis = USUAL_AXES["clustering"]
    target: Annotated[float, Field(gt=0, lt=1)] = 0.2
    a: Setup = Setup()
    b: Setup | None = None
    compare: StrictBool = True  # False puts B away, without losing it.

    @property
    def comparing(self) -> bool:
        return self.compare and self.b is not None

    @property
    def setups(self) -> dict[str, Setup]:
        """By letter. Both stand at the cell of the heatmap that the first names."""
        cell = {axis.parameter: getattr(self.a, axis.parameter) for axis in (self.x, self.y)}
        return {"a": self.a} | ({"b": self.b.but(**cell)} if self.b and self.compare else {})

    @model_validator(mode="after")
    def _axes_differ(self) -> Self:
        if self.x.parameter == self.y.parameter:
            raise StudyError(f"Both axes show {self.x.parameter}. Choose another for one of them.")
        return self
