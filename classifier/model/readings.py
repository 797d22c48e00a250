"""From true values to readings: a sensor's error matrix, and random measurements that do not use it."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from classifier.model.sensors import ContinuousKind, DiscreteKind, Edges, Sensor, SensorKind, draw_rows, overlap
from classifier.model.study import Test
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.kernels import kernel

# An error this small a share of the narrowest bin moves no probability that a float could hold.
_NEGLIGIBLE = 1e-15


def error_matrix(test: Test, sensor: Sensor) -> Floats:
    """True states by readings, in the order of `test.reading_labels`, given that there is a reading."""
    return _error_matrix(sensor.kind, sensor.error, test.edges or (), test.periodic, test.size)


def reading_chances(test: Test, sensor: Sensor) -> Floats:
    """The error matrix with the sensor's availability in it, and "no reading" last."""
    return with_availability(error_matrix(test, sensor), sensor)


def with_availability(chances: Floats, sensor: Sensor) -> Floats:
    return np.column_stack([sensor.availability * chances, np.full(len(chances), 1 - sensor.availability)])


@lru_cache(maxsize=128)
def _error_matrix(kind: SensorKind, error: Any, edges: Edges, periodic: bool, states: int) -> Floats:
    if isinstance(kind, ContinuousKind):
        matrix = normalised(np.maximum(_binned(kind, error, edges, periodic), 0))
    else:
        assert isinstance(kind, DiscreteKind)
        matrix = kind.matrix(error, states)
    matrix.flags.writeable = False
    return matrix


def _binned(kind: ContinuousKind, error: float, edges: Edges, periodic: bool) -> Floats:
    bounds, perfect = np.array(edges), as_good_as_perfect(kind, error, edges)
    spreads = (
        overlap(bounds, cuts) if perfect else kind.spread(error, bounds, cuts)
        for cuts in reading_cuts(kind, error, edges, periodic)
    )
    return sum(spreads, np.zeros(1))


def as_good_as_perfect(kind: ContinuousKind, error: float, edges: Edges) -> bool:
    return bool(kind.reach(error, edges) <= _NEGLIGIBLE * np.diff(edges).min())


def reading_cuts(kind: ContinuousKind, error: float, edges: Edges, periodic: bool) -> list[Floats]:
    """Where a measured value passes from one reading to the next: once, or for each turn that it can reach."""
    reach, period = kind.reach(error, edges), edges[-1] - edges[0]
    if not periodic:
        beyond = 5 * reach + period
        return [np.array([edges[0] - beyond, *edges, edges[-1] + beyond])]
    turns = math.ceil(reach / period)
    return [np.array(edges) + turn * period for turn in range(-turns, turns + 1)]


def bin_values(test: Test, values: Floats) -> Integers:
    """The reading that each value counts as. A bin holds its lower edge; the last holds both."""
    edges, values = np.array(test.edges), np.require(values, float, ["C", "W"])
    if test.periodic:
        outside = (values < edges[0]) | (values > edges[-1])
        values = np.where(outside, edges[0] + (values - edges[0]) % (edges[-1] - edges[0]), values)
        return _edges_passed(edges[1:-1], values)
    edges[-1] = np.nextafter(edges[-1], np.inf)
    return _edges_passed(edges, values)


@kernel
def _edges_passed(edges: Floats, values: Floats) -> Integers:
    """Counting compiles to vector instructions, and so beats a binary search."""
    passed = np.zeros(len(values), np.intp)
    for first in range(0, len(values), 1024):
        counts, some = passed[first : first + 1024], values[first : first + 1024]
        for edge in edges:
            for n in range(len(some)):
                counts[n] += some[n] >= edge
    return passed


def measure(test: Test, sensor: Sensor, truth: Floats | Integers, random: np.random.Generator) -> Integers:
    """Random readings of true values, or of true states. "No reading" is numbered last."""
    kind = sensor.kind
    if isinstance(kind, ContinuousKind):
        readings = bin_values(test, kind.measure(sensor.error, np.asarray(truth, dtype=float), random))
    else:
        readings = draw_rows(error_matrix(test, sensor), truth.astype(np.intp), random)
    if sensor.availability < 1:
        readings[random.random(len(readings)) >= sensor.availability] = test.no_reading
    return readings
