"""What readings are drawn from: each class, and any tilted tables beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.solvers import sobol
from classifier.inference.solvers.sobol import fill_points
from classifier.model.subtypes import Subtypes
from classifier.support import limits
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import kernel

_FEW_CUTS = 32  # Up to which counting them beats a binary search.
_SUBTYPE_DIMENSION = limits.TESTS  # Of the Sobol points: the one after the last test's.


@dataclass(frozen=True, eq=False)
class Sources:
    """The classes come first. A tilted source counts as a further class, which is not split."""

    subtypes: Subtypes
    positions: Sequence[int]  # Of each table's test.
    chances: Sequence[Floats]  # For each table, readings by subtypes.

    @cached_property
    def _logarithms(self) -> list[Floats]:
        return [*map(logarithm, self.chances)]

    @cached_property
    def subtype_cuts(self) -> Integers:
        """The thresholds by which each source's subtype is drawn, as if it were a reading."""
        subtypes = self.subtypes
        if not subtypes.split:
            return np.zeros((subtypes.classes, 0), np.int64)
        shares = np.zeros((subtypes.counts.max(), subtypes.classes))
        shares[np.arange(subtypes.size) - subtypes.starts[subtypes.owners], subtypes.owners] = subtypes.shares
        return thresholds(shares)

    def scrambled(self, seed: int, scramblings: Integers) -> tuple[Integers, Integers]:
        """A dimension for each table, and a last one for the subtype."""
        dimensions = (*self.positions, _SUBTYPE_DIMENSION)
        return sobol.scrambled(dimensions, self.subtypes.classes, seed, tuple(scramblings.tolist()))

    def draw(self, counts: Integers, seed: int, scramblings: Integers, first: int = 0) -> list[Integers]:
        """Each table's readings: for each scrambling, from each source in turn.

        Each count is a power of two that divides `first`, the number of the first point.
        """
        points = Points(self, counts, seed, scramblings, first)
        return [points.readings(place, chances) for place, chances in enumerate(self.chances)]

    def scores(self, readings: Sequence[Integers], draws: int) -> Floats:
        """The log chance of some draws: sources by draws."""
        return joint_scores(self.subtypes, draws, zip(self._logarithms, readings, strict=True))


class Points:
    """Some Sobol points, each with its subtype, on which any table of a test can be read."""

    def __init__(self, sources: Sources, counts: Integers, seed: int, scramblings: Integers, first: int = 0) -> None:
        self._scrambled, self._span = sources.scrambled(seed, scramblings), (counts, first)
        self._subtypes = owners = np.tile(np.repeat(np.arange(len(counts)), counts), len(scramblings))
        if sources.subtypes.split:
            points = _points(*self._scrambled, len(sources.positions), *self._span)
            self._subtypes = sources.subtypes.starts[owners] + _readings(points, sources.subtype_cuts, owners)

    def readings(self, place: int, chances: Floats) -> Integers:
        """Of the test at a place among the sources' tables. Its chances are readings by subtypes."""
        return _readings(_points(*self._scrambled, place, *self._span), thresholds(chances), self._subtypes)


@kernel
def thresholds(chances: Floats) -> Integers:
    """Where each subtype's 32-bit points pass from one reading to the next, subtypes by readings − 1."""
    readings, subtypes = chances.shape
    cuts = np.empty((subtypes, readings - 1), np.int64)
    for subtype in range(subtypes):
        whole, below = chances[:, subtype].sum(), 0.0
        for reading in range(readings - 1):
            below += chances[reading, subtype]
            cuts[subtype, reading] = round(below / whole * 2.0**32)
    return cuts


@kernel
def _points(steps: Integers, shifts: Integers, dimension: int, counts: Integers, first: int) -> Integers:
    points, start = np.empty(len(steps) * counts.sum(), np.uint32), 0
    for scrambling, source in np.ndindex(len(steps), len(counts)):
        some = points[start : start + counts[source]]
        fill_points(some, steps[scrambling, dimension], shifts[scrambling, source, dimension], first)
        start += len(some)
    return points


@kernel
def reading_at(point: int, cuts: Integers, subtype: int, start: int, end: int) -> int:
    """How many of a stretch of a subtype's cuts a point has reached."""
    at, row, low, high = np.int64(point), np.uint64(subtype), start, end
    while high - low > _FEW_CUTS:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if at >= cuts[row, middle] else (low, middle)
    passed = low - start
    for cut in range(np.uint64(low), np.uint64(high)):
        passed += at >= cuts[row, cut]
    return passed


@kernel
def _readings(points: Integers, cuts: Integers, subtypes: Integers) -> Integers:
    readings = np.empty(len(points), np.uint32)
    for draw in range(len(points)):
        readings[draw] = reading_at(points[draw], cuts, subtypes[draw], 0, cuts.shape[1])
    return readings
