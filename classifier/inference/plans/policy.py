"""A plan as it is followed."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from classifier.support.arrays import Floats, Integers

Readings = Sequence[tuple[Floats, Integers]]  # For each test: its scores, readings by subtypes; and each case's row.


class Policy(Protocol):
    @property
    def value(self) -> float:
        """What it expects of price × loss + use cost, with any tolls."""

    @property
    def optimal(self) -> bool:
        """Whether it is proven the best of its form."""

    def steps(self, readings: Readings) -> Integers:
        """Tests by cases: the step at which each is made, from 1; or 0 if it is not."""


def as_made(readings: Readings, steps: Integers) -> Readings:
    """With a reading that tells nothing in place of each test that was not made."""
    return [
        (np.vstack([scores, np.zeros(scores.shape[1])]), np.where(made > 0, rows, np.intp(len(scores))))
        for (scores, rows), made in zip(readings, steps, strict=True)
    ]
