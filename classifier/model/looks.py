"""Several looks at one test. They share its true value, so their chances are integrated over that together.

The order of one sensor's looks tells nothing, so its joint readings are multisets.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from classifier.model import readings
from classifier.model.sensors import ContinuousKind, Looks, Sensor
from classifier.model.study import Test
from classifier.support.arrays import Floats, Integers
from classifier.support.memo import Memo, digest

NOT_MADE = -1  # In place of a look's reading.
_NODES = 12  # Of Gauss–Legendre, between each two kinks.
_VALUES_AT_ONCE = 2_000_000
_tables = Memo(32)


def is_single(looks: Looks) -> bool:
    return len(looks) == 1 and looks[0][1] == 1


@dataclass(frozen=True, eq=False)
class TrueValues:
    """Values that stand for each state of a test, and each sensor's readings of them."""

    states: Integers  # In order.
    weights: Floats  # They sum to 1 within a state.
    chances: list[Floats]  # For each sensor: values by readings, with "no reading" last.

    @classmethod
    def of(cls, test: Test, sensors: Sequence[Sensor]) -> TrueValues:
        if not test.continuous:
            return cls(np.arange(test.size), np.ones(test.size), [readings.reading_chances(test, s) for s in sensors])
        edges = np.array(test.edges)
        ends = np.unique(np.concatenate([edges, *(_kinks(test, each) for each in sensors)]).clip(edges[0], edges[-1]))
        states = np.searchsorted(edges, ends[:-1], "right") - 1
        shares = np.diff(ends) / np.diff(edges)[states]
        kept = shares > 1e-13  # A sliver left by rounding must not make an impossible reading possible.
        places, weights = np.polynomial.legendre.leggauss(_NODES)
        values = (ends[:-1][kept, None] + np.outer(np.diff(ends)[kept], (places + 1) / 2)).ravel()
        chances = [readings.with_availability(_read(test, each, values), each) for each in sensors]
        return cls(np.repeat(states[kept], _NODES), np.outer(shares[kept], weights / 2).ravel(), chances)

    def of_readings(self, sensors: Sequence[Sensor], read: Sequence[Integers]) -> Floats:
        """States by cases, from each sensor's readings: looks by cases."""
        starts, step = np.flatnonzero(np.diff(self.states, prepend=-1)), _VALUES_AT_ONCE // len(self.states) + 1
        parts = []
        for first in range(0, read[0].shape[1], step):
            product = self.weights[:, None]
            for sensor, chances, own in zip(sensors, self.chances, read, strict=True):
                product = product * _of_one_sensor(chances, own[:, first : first + step], sensor.persistence)
            parts.append(np.add.reduceat(product, starts))
        return np.concatenate(parts, axis=1)


def _cuts(test: Test, sensor: Sensor) -> tuple[ContinuousKind, list[Floats]]:
    """None of them, for a sensor with no error to speak of."""
    kind = sensor.kind
    assert isinstance(kind, ContinuousKind)
    assert test.edges
    perfect = readings.as_good_as_perfect(kind, sensor.error, test.edges)
    return kind, [] if perfect else readings.reading_cuts(kind, sensor.error, test.edges, test.periodic)


def _kinks(test: Test, sensor: Sensor) -> Floats:
    kind, cuts = _cuts(test, sensor)
    return kind.kinks(sensor.error, np.concatenate(cuts)) if cuts else np.zeros(0)


def _read(test: Test, sensor: Sensor, values: Floats) -> Floats:
    kind, cuts = _cuts(test, sensor)
    if not cuts:
        return np.eye(test.no_reading)[readings.bin_values(test, values)]
    return sum((kind.between(sensor.error, values, each) for each in cuts), np.zeros(1))


def _of_one_sensor(chances: Floats, read: Integers, persistence: float) -> Floats:
    """Values by cases: the chance of its looks in the order given."""
    chances = np.column_stack([chances, np.ones(len(chances))])  # For NOT_MADE.
    independent = math.prod(chances[:, look] for look in read)
    one = read.max(axis=0)
    repeated = np.all((read == one) | (read == NOT_MADE), axis=0)
    return np.asarray((1 - persistence) * independent + persistence * repeated * chances[:, one])


def chances(test: Test, looks: Looks, forgiving: bool = False) -> Floats:
    """True states by joint readings. For a single look those are the sensor's, with "no reading" last.

    A forgiving table passes over any look that its sensor cannot give, as a rule does in a world unlike its model.
    """
    if is_single(looks):
        return readings.reading_chances(test, looks[0][0])
    key = digest(test.size, test.edges, test.periodic, [(sensor.reading_key, n) for sensor, n in looks], forgiving)
    return _tables.get(key, lambda: _joint_chances(test, looks, forgiving))


def _joint_chances(test: Test, looks: Looks, forgiving: bool) -> Floats:
    sensors, sets = [sensor for sensor, _ in looks], [_multisets(test.no_reading + 1, count) for _, count in looks]
    places = np.indices([len(orders) for _, orders in sets]).reshape(len(looks), -1)
    read = [listed[:, own] for (listed, _), own in zip(sets, places, strict=True)]
    orders = math.prod(each[own] for (_, each), own in zip(sets, places, strict=True))
    values = TrueValues.of(test, sensors)
    read = [
        np.where(np.take(each.any(axis=0), own), own, NOT_MADE) for each, own in zip(values.chances, read, strict=True)
    ]
    wanted = np.flatnonzero(forgiving | (np.concatenate(read) != NOT_MADE).all(axis=0))
    table = np.zeros((test.size, places.shape[1]))
    table[:, wanted] = values.of_readings(sensors, [own[:, wanted] for own in read])
    return np.asarray(table * orders)


@lru_cache(maxsize=32)
def _multisets(size: int, looks: int) -> tuple[Integers, Floats]:
    """Looks by multisets, as `_number` numbers them; and in how many orders each can come."""
    listed = np.array([*combinations_with_replacement(range(size), looks)]).T
    listed = listed[:, np.argsort(_number(size, listed))]
    orders, run = np.ones(listed.shape[1]), np.ones(listed.shape[1])
    for look in range(1, looks):
        run = np.where(listed[look] == listed[look - 1], run + 1, 1)
        orders *= (look + 1) / run
    return listed, orders


def _number(size: int, read: Integers) -> Integers:
    """Of each case's multiset, in the combinatorial number system."""
    terms = (
        np.array([math.comb(reading + look, look + 1) for reading in range(size)])[own]
        for look, own in enumerate(np.sort(read, axis=0))
    )
    return sum(terms, np.zeros(1, np.int64))


def measure(test: Test, looks: Looks, truth: Floats | Integers, random: np.random.Generator) -> Integers:
    """Random joint readings of true values, or of true states: columns of `chances`."""
    if is_single(looks):
        return readings.measure(test, looks[0][0], truth, random)
    joint, size = np.zeros(len(truth), np.int64), test.no_reading + 1
    for sensor, count in looks:
        read = np.array([readings.measure(test, sensor, truth, random) for _ in range(count)])
        read = np.where(random.random(len(truth)) < sensor.persistence, read[0], read)
        joint = joint * math.comb(size + count - 1, count) + _number(size, read)
    return joint


def members(test: Test, looks: Looks, joint: int) -> list[int]:
    """Each look's reading, in one joint reading."""
    sets = [_multisets(test.no_reading + 1, count)[0] for _, count in looks]
    places = np.unravel_index(joint, [each.shape[1] for each in sets])
    return [reading for each, place in zip(sets, places, strict=True) for reading in each[:, place].tolist()]
