"""Where more samples would lower a map's error most, and how many it takes to reach a target.

A cell's chance of error is taken to fall in step with its kriging variance, as its Brier score does.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from classifier.spatial.survey import kriging
from classifier.spatial.survey.kriging import Kriger, Structure, looked_up, squared_distance
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel, vector_kernel
from classifier.support.progress import Progress, ignore

_FINE, _COARSE = 20_000, 900  # The most cells for a gain that is quoted, and the least for one that only ranks.
_MOST_WEIGHED = 2500  # Candidates.
_BATCH = 32


@dataclass(frozen=True, eq=False)
class Ground:
    """A map's cells, and the samples that it stands on."""

    structure: Structure
    samples: Floats
    cells: Floats
    errors: Floats  # Each cell's part of the map's error.

    def coarsened(self, most: int) -> Ground:
        if len(self.cells) <= most:
            return self
        bins = _bins(self.cells, most)
        middles = np.column_stack([np.bincount(bins, each) for each in self.cells.T]) / np.bincount(bins)[:, None]
        return Ground(self.structure, self.samples, middles, np.bincount(bins, self.errors).astype(float))

    def variances(self, added: Floats | None = None) -> Floats:
        points = self.samples if added is None else np.concatenate([self.samples, added])
        return Kriger(self.structure, points, np.empty((len(points), 0))).at(self.cells)[1]


def _bins(places: Floats, most: int) -> Integers:
    """For each place, the number of its square in a lattice that has nearly `most` occupied."""
    corner = places[:, :2].min(axis=0)
    side = float(np.ptp(places[:, :2], axis=0).max()) / most**0.5 or 1
    for _ in range(3):
        squares = ((places[:, :2] - corner) // side).astype(np.int64)
        bins = np.unique(squares[:, 0] * (squares[:, 1].max() + 1) + squares[:, 1], return_inverse=True)[1]
        side *= ((bins.max() + 1) / most) ** 0.5
    return bins


class _Gains:
    """What one more sample would take off the error, given the samples and the sites chosen so far."""

    def __init__(self, ground: Ground) -> None:
        self._structure, self._cells = ground.structure, ground.structure.in_ranges(ground.cells)
        self._worth = ground.errors / ground.variances()

    def of(self, points: Floats, known: int, rows: Integers) -> Floats:
        """Places are in ranges. The first `known` points are sampled, and `rows` are the candidates."""
        table, nugget, ends = self._structure.curve, self._structure.nugget, np.full(len(rows), known)
        near = kriging.nearest_allowed(points, points, rows, ends, np.full(len(rows), -1.0), kriging.NEIGHBOURS)
        weights, variances = kriging.weights(points, points[rows], near, table, nugget)
        found = _squared_covariances(points, rows, near, weights, self._cells, self._worth, table)
        return (1 - nugget) ** 2 * found / variances


@vector_kernel
def _squared_covariances(
    points: Floats, rows: Integers, near: Integers, weights: Floats, cells: Floats, worth: Floats, table: Floats
) -> Floats:
    """∑ worth × C², where C is the covariance of the kriging errors at a candidate and at a cell.

    Past a candidate's furthest neighbour, the samples between screen it from the cell.
    """
    sums, (count, size) = np.zeros(len(rows)), near.shape
    for at in range(count):
        row, last = rows[at], near[at, size - 1]
        reach = np.inf if last == kriging.NONE else squared_distance(points, row, points, last)
        spots, own = points[near[at]].T.copy(), weights[at].copy()
        for cell in range(len(cells)):
            apart = squared_distance(points, row, cells, cell)
            if apart < reach:
                covariance = looked_up(table, apart)
                for i in range(size):
                    east, north, up = (
                        spots[0, i] - cells[cell, 0],
                        spots[1, i] - cells[cell, 1],
                        spots[2, i] - cells[cell, 2],
                    )
                    covariance -= own[i] * looked_up(table, east * east + north * north + up * up)
                sums[at] += worth[cell] * covariance * covariance
    return sums


def ranked(ground: Ground, candidates: Floats, count: int, progress: Progress = ignore) -> Iterator[tuple[int, float]]:
    """Each best next candidate, with what it takes off the error. None is at a place that is already sampled."""
    gaps = np.asarray(KDTree(ground.samples).query(candidates)[0])
    free = np.intersect1d(np.flatnonzero(gaps > 0), np.unique(candidates, axis=0, return_index=True)[1])
    if len(free) > _MOST_WEIGHED:
        free = free[np.unique(_bins(candidates[free], _MOST_WEIGHED), return_index=True)[1]]
    known, count, fine = len(ground.samples), min(count, len(free)), ground.coarsened(_FINE)
    quoted, rough = _Gains(fine), _Gains(fine.coarsened(max(_COARSE, 10 * known)))
    points = ground.structure.in_ranges(np.concatenate([ground.samples, np.zeros((count, 3)), candidates[free]]))
    rows = known + count + np.arange(len(free))
    # Where nothing is correlated every gain is zero, and the emptiest places come first.
    tie_break = 1e-12 * gaps[free] / (gaps.max() or 1)
    gains = rough.of(points, known, rows) + tie_break
    for step in range(count):
        progress(step / count)
        # A further sample seldom raises a gain, so only those that still lead are worked out again.
        stale = (gains >= 0) & bool(step)
        while stale[best := int(gains.argmax())]:
            again = np.argsort(np.where(stale, -gains, np.inf))[: min(_BATCH, stale.sum())]
            gains[again], stale[again] = rough.of(points, known + step, rows[again]) + tie_break[again], False
        yield int(free[best]), quoted.of(points, known + step, rows[best : best + 1]).item()
        points[known + step], gains[best] = points[rows[best]], -1
        tie_break = np.minimum(
            tie_break, 1e-12 * np.linalg.norm(candidates[free] - candidates[free[best]], axis=1) / gaps.max()
        )


def outlook(ground: Ground, chosen: Floats) -> Iterator[tuple[int, float]]:
    """The error after ever more samples: the chosen sites, and then others in the doubtful ground's gaps."""
    fine = ground.coarsened(_FINE)
    worth, known = fine.errors / fine.variances(), np.concatenate([ground.samples, chosen])
    gaps = np.asarray(KDTree(known).query(fine.cells)[0])
    most = len(fine.cells) // 4  # With more, the cells are too coarse to tell.
    added = np.concatenate([chosen, fine.cells[_widest_gaps(fine.cells, gaps, worth, max(most - len(chosen), 0))]])
    count = len(chosen)
    while count < len(added):
        count = min(max(2 * count, 10), len(added))
        yield count, float(worth @ fine.variances(added[:count]))


@kernel
def _widest_gaps(cells: Floats, gaps: Floats, worth: Floats, count: int) -> Integers:
    """A sample's gain is about its cell's worth times its gap cubed: an area, times a variance that grows with it."""
    chosen, squared, pull = np.empty(count, np.int64), gaps**2, (worth / worth.max()) ** (2 / 3)
    best = int(np.argmax(pull * squared))
    for step in range(count):
        chosen[step], leading = best, -1.0
        for cell in range(len(cells)):
            squared[cell] = min(squared[cell], squared_distance(cells, cell, cells, chosen[step]))
            if pull[cell] * squared[cell] > leading:
                leading, best = pull[cell] * squared[cell], cell
    return chosen
