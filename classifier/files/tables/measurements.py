"""A test's values, some of which may be known only to lie below or above a limit, as "<10" is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.model.study import Test
from classifier.support.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Measurements:
    values: Floats  # Numbers, or the numbers of states. NaN where there is none.
    sides: Integers | None = None  # −1 where the truth is below the value, and +1 above. None if that never occurs.

    def __getitem__(self, rows: Integers | Flags) -> Measurements:
        return Measurements(self.values[rows], None if self.sides is None else self.sides[rows])

    @classmethod
    def joined(cls, parts: Sequence[Measurements]) -> Measurements:
        values = np.concatenate([each.values for each in parts])
        if all(each.sides is None for each in parts):
            return cls(values)
        sides = [np.zeros(len(each.values), np.int8) if each.sides is None else each.sides for each in parts]
        return cls(values, np.concatenate(sides))

    @property
    def nudged(self) -> Floats:
        """The values, with each limit moved a hair to its side."""
        if self.sides is None:
            return self.values
        return np.where(self.sides == 0, self.values, np.nextafter(self.values, np.copysign(np.inf, self.sides)))

    def limits(self) -> Iterator[tuple[float, int, Integers]]:
        """Each distinct limit, its side, and the rows that have it."""
        if self.sides is None:
            return
        for side in (-1, 1):
            rows = np.flatnonzero((self.sides == side) & np.isfinite(self.values))
            rows = rows[np.argsort(self.values[rows], kind="stable")]
            limits, starts = np.unique(self.values[rows], return_index=True)
            yield from ((limit, side, some) for limit, some in zip(limits, np.split(rows, starts[1:]), strict=False))

    def within(self, edges: Sequence[float], span: tuple[float, float] | None = None) -> Measurements:
        """For a test whose end bins are open: whatever lies past the span, by default the edges, is brought in."""
        values = self.values.clip(*(span or (edges[0], edges[-1])))
        if self.sides is not None:
            values = np.where((self.sides < 0) & (values <= edges[0]), edges[1], values)
            values = np.where((self.sides > 0) & (values >= edges[-1]), edges[-2], values)
        return Measurements(values, self.sides)


def shares_beyond(test: Test, limit: float, side: int) -> Floats:
    """The share of each bin that lies on one side of a limit."""
    edges = np.array(test.edges)
    below = ((limit - edges[:-1]) / np.diff(edges)).clip(0, 1)
    return np.asarray(below if side < 0 else 1 - below)


def with_limits(test: Test, measured: Measurements, readings: Integers, chances: Floats) -> tuple[Integers, Floats]:
    """Each limit becomes a further reading, whose chance is that of all the readings on its side together.

    `chances` is classes by readings. A row that has "no reading" keeps it.
    """
    if measured.sides is None or not test.edges:
        return readings, chances
    readings, none, further = readings.astype(np.intp), len(test.reading_labels), list[Floats]()
    for limit, side, rows in measured.limits():
        below, above = side < 0 or limit < test.edges[0], side > 0 or limit > test.edges[-1]
        readings[rows[readings[rows] != none]] = none if test.periodic else none + 1 + len(further)
        if not test.periodic:
            further.append(chances @ np.array([below, *shares_beyond(test, limit, side), above, 0]))
    return readings, np.column_stack([chances, *further])
