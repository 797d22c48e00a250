"""A plan as it is followed."""

from typing import Protocol

import numpy as np

from classifier.inference.joint import Measured
from classifier.support.arrays import Flags, Floats, Integers


class Policy(Protocol):
    @property
    def value(self) -> float:
        """What it expects of price × loss + use cost, with any tolls."""

    def steps(self, measured: Measured) -> Integers:
        """Tests by cases: the step at which each is made, from 1; or 0 if it is not."""


def where_made(scores: Floats, rows: Integers, made: Flags) -> tuple[Floats, Integers]:
    """One test, with a reading that tells nothing for each case that did not get it."""
    return np.vstack([scores, np.zeros(scores.shape[1])]), np.where(made, rows, np.intp(len(scores)))


def as_made(measured: Measured, steps: Integers) -> list[tuple[Floats, Integers]]:
    return [where_made(*test, made > 0) for test, made in zip(measured, steps, strict=True)]
