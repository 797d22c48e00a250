"""Simple kriging from a moving neighbourhood, whose work grows only in step with the places asked about."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial import KDTree

from classifier.model.spatial_settings import Model, Setup
from classifier.spatial import correlation
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import in_parallel, kernel, vector_kernel

NEIGHBOURS, _CLOSEST = 32, 10
NONE = -1  # Ends a list of neighbours that is short.
_REACH, _STEPS = 12, 4096  # Of a tabulated curve. The reach is in ranges.
_CHUNK = 2500


@lru_cache(maxsize=16)
def curve(model: Model = "exponential", smoothness: float = 1.5) -> Floats:
    """A correlation model as a table, which kernels can read."""
    return correlation.correlation(Setup(model=model, smoothness=smoothness), np.linspace(0, _REACH, _STEPS + 1))


@dataclass(frozen=True, eq=False)
class Structure:
    """How a field's values go together. Places have three columns: east, north and up."""

    curve: Floats
    range: float  # Along the direction.
    nugget: float  # The share of the variance that no other place tells of.
    anisotropy: float = 1
    direction: float = 0

    def in_ranges(self, places: Floats) -> Floats:
        stretch = np.eye(3)
        stretch[:2, :2] = correlation.stretch(self.anisotropy, self.direction)
        return np.asarray(np.einsum("ij,jk->ik", places, stretch / self.range))

    def between(self, offsets: Floats) -> Floats:
        """The correlation of two measurements that lie so far apart."""
        return self.at(np.linalg.norm(self.in_ranges(offsets), axis=1))

    def at(self, apart: Floats) -> Floats:
        """The same, for distances in ranges."""
        return np.asarray((1 - self.nugget) * np.interp(apart, np.linspace(0, _REACH, _STEPS + 1), self.curve))


class Kriger:
    """Predicts from some points under one structure. A variance is a share of the whole, the nugget included."""

    def __init__(self, structure: Structure, places: Floats, values: Floats, spread: Integers | None = None) -> None:
        """Where points crowd, the nearest would all lie on one side. Most neighbours then come from those `spread`."""
        self.structure, self.points, self.values = structure, structure.in_ranges(places), values
        self._sets = [np.arange(len(places)), *([] if spread is None else [spread])]
        self._trees = [KDTree(self.points[each]) for each in self._sets]
        self._counts = (NEIGHBOURS,) if spread is None else (_CLOSEST, NEIGHBOURS)

    def at(self, places: Floats) -> tuple[Floats, Floats]:
        """The values' predictions, and their variance."""

        def chunk(first: int) -> tuple[Floats, Floats]:
            targets = self.structure.in_ranges(places[first : first + _CHUNK])
            found = zip(self._sets, self._trees, self._counts, strict=True)
            return self._kriged(targets, [rows[nearest(tree, targets, count)[1]] for rows, tree, count in found])

        predictions, variances = zip(*in_parallel(chunk, range(0, max(len(places), 1), _CHUNK)), strict=True)
        return np.concatenate(predictions), np.concatenate(variances)

    def held_out(self, places: Floats, rows: Integers, radii: Floats) -> tuple[Floats, Floats]:
        """The same at some of its own points, each from those that lie beyond its radius."""

        def among(allowed: Integers, count: int) -> Integers:
            order, ends = np.append(allowed, rows), np.full(len(rows), len(allowed))
            near = nearest_allowed(self.points[order], places[order], ends + np.arange(len(rows)), ends, radii, count)
            return np.where(near == NONE, NONE, order[near])

        return self._kriged(self.points[rows], [*map(among, self._sets, self._counts, strict=True)])

    def _kriged(self, targets: Floats, lists: list[Integers]) -> tuple[Floats, Floats]:
        near = _merged(np.hstack(lists)) if lists[1:] else lists[0]
        return kriged(self.points, self.values, targets, near, self.structure.curve, self.structure.nugget)


@kernel
def _merged(lists: Integers) -> Integers:
    """The first distinct neighbours of each row."""
    near = np.full((len(lists), NEIGHBOURS), NONE)
    for row in range(len(lists)):
        count = 0
        for each in lists[row]:
            wanted = each != NONE and count < NEIGHBOURS
            for earlier in range(count):
                wanted &= near[row, earlier] != each
            if wanted:
                near[row, count], count = each, count + 1
    return near


def nearest(tree: KDTree, places: Floats, count: int) -> tuple[Floats, Integers]:
    """The distances to, and the numbers of, each place's nearest points."""
    apart, near = tree.query(places, [*range(1, min(count, tree.n) + 1)])
    return np.asarray(apart), np.asarray(near)


@kernel
def squared_distance(first: Floats, i: int, second: Floats, j: int) -> float:
    east, north, up = first[i, 0] - second[j, 0], first[i, 1] - second[j, 1], first[i, 2] - second[j, 2]
    return float(east * east + north * north + up * up)


@kernel
def nearest_allowed(
    points: Floats, places: Floats, rows: Integers, ends: Integers, radii: Floats, count: int
) -> Integers:
    """For each row, the nearest points among those before its end, whose places lie beyond its radius.

    A tree can search neither. A negative radius allows points at the same place.
    """
    near, apart = np.full((len(rows), count), NONE), np.empty(count)
    for at, row in enumerate(rows):
        apart[:] = np.inf
        least = radii[at] * abs(radii[at])
        for other in range(ends[at]):
            squared = squared_distance(points, row, points, other)
            if squared < apart[-1] and squared_distance(places, row, places, other) > least:
                slot = count - 1
                while slot and apart[slot - 1] > squared:
                    apart[slot], near[at, slot] = apart[slot - 1], near[at, slot - 1]
                    slot -= 1
                apart[slot], near[at, slot] = squared, other
    return near


@vector_kernel
def looked_up(table: Floats, squared: float) -> float:
    position = min(math.sqrt(squared) * (_STEPS / _REACH), _STEPS - 1e-6)
    step = np.uint32(position)
    return float(table[step] + (position - step) * (table[step + np.uint32(1)] - table[step]))


_LANES = 16  # Systems that are solved abreast, so that the innermost loops use vector instructions.


@vector_kernel
def _fill(
    matrices: Floats, points: Floats, targets: Floats, near: Integers, first: int, table: Floats, nugget: float
) -> None:
    """Lower triangles of correlations, with the target last. A missing neighbour correlates with nothing."""
    size = near.shape[1]
    spots, present = np.empty((size + 1, 3, _LANES)), np.ones((size + 1, _LANES))
    for lane in range(_LANES):
        target = min(first + lane, len(targets) - 1)
        for axis in range(3):
            spots[size, axis, lane] = targets[target, axis]
            for i in range(size):
                spots[i, axis, lane] = points[near[target, i], axis]
        for i in range(size):
            present[i, lane] = near[target, i] != NONE
    for i in range(size + 1):
        matrices[i, i] = 1
        for j in range(i):
            for lane in range(_LANES):
                east, north = spots[i, 0, lane] - spots[j, 0, lane], spots[i, 1, lane] - spots[j, 1, lane]
                up = spots[i, 2, lane] - spots[j, 2, lane]
                scale = (1 - nugget) * present[i, lane] * present[j, lane]
                matrices[i, j, lane] = scale * looked_up(table, east * east + north * north + up * up)


@vector_kernel
def _solve(matrices: Floats) -> None:
    """By Cholesky's method, in place. The last row becomes the weights, and then the variance."""
    last, total = len(matrices) - 1, np.empty(_LANES)
    for i in range(last + 1):
        for j in range(i + 1):
            for lane in range(_LANES):
                total[lane] = matrices[i, j, lane]
            for k in range(j):
                for lane in range(_LANES):
                    total[lane] -= matrices[i, k, lane] * matrices[j, k, lane]
            for lane in range(_LANES):
                if j < i:
                    matrices[i, j, lane] = total[lane] * matrices[j, j, lane]
                else:  # The diagonal is kept inverted.
                    pivot = max(total[lane], 1e-9)
                    matrices[i, i, lane] = pivot if i == last else 1 / math.sqrt(pivot)
    for i in range(last - 1, -1, -1):
        for lane in range(_LANES):
            total[lane] = matrices[last, i, lane]
        for k in range(i + 1, last):
            for lane in range(_LANES):
                total[lane] -= matrices[k, i, lane] * matrices[last, k, lane]
        for lane in range(_LANES):
            matrices[last, i, lane] = total[lane] * matrices[i, i, lane]


@kernel
def weights(points: Floats, targets: Floats, near: Integers, table: Floats, nugget: float) -> tuple[Floats, Floats]:
    """Each target's weight on each of its neighbours, and its variance. Places are in ranges."""
    count, size = near.shape
    found, matrices = np.empty((count, size + 1)), np.empty((size + 1, size + 1, _LANES))
    for first in range(0, count, _LANES):
        _fill(matrices, points, targets, near, first, table, nugget)
        _solve(matrices)
        for lane in range(min(_LANES, count - first)):
            for i in range(size + 1):
                found[first + lane, i] = matrices[size, i, lane]
    return found[:, :size], found[:, size].copy()


@kernel
def kriged(
    points: Floats, values: Floats, targets: Floats, near: Integers, table: Floats, nugget: float
) -> tuple[Floats, Floats]:
    found, variances = weights(points, targets, near, table, nugget)
    predictions = np.zeros((len(targets), values.shape[1]))
    for target in range(len(targets)):
        for i in range(near.shape[1]):
            weight, point = found[target, i], near[target, i]
            for column in range(values.shape[1]):
                predictions[target, column] += weight * values[point, column]
    return predictions, variances
