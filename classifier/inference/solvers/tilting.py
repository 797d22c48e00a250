"""Further sources of readings, which lean from one class toward another, and so reach errors too rare to be drawn."""

from collections.abc import Iterable, Sequence

import numpy as np

from classifier.inference.likelihoods import Model, SensorTable
from classifier.inference.requirements import Demand
from classifier.support.arrays import Floats, Integers

# How far each source lies from its class, in nats. They are about 1.5 standard deviations apart, and reach 1e-15.
_DISTANCES = np.array([2, 6, 12, 20, 30])
RARE = 2e-3  # Rates below this are worth the further draws.
_MOST_RIVALS, _MOST_PAIRS = 6, 16
_STRONGEST, _RULED_OUT = 3, 30  # The greatest tilt, and the lead that stands for certainty.

Pair = tuple[int, int]  # A true class, and one that it might be taken for.


def classes_at_stake(classes: Sequence[str], asked: Sequence[Demand]) -> tuple[list[int], list[int]]:
    """Those whose misses are limited, and those whose false alarms are."""
    missed, raised = (
        [classes.index(str(each.measure.of_class)) for each in asked if each.measure.name == name]
        for name in ("detection", "false_alarm")
    )
    return missed, raised


def pairs(model: Model, missed: Iterable[int], raised: Iterable[int]) -> list[Pair]:
    """The confusions that make up most of some classes' misses, and of some classes' false alarms."""

    def rivals(one: int) -> list[int]:
        if not model.tables:
            return []
        overlaps = sum(
            np.log(np.sqrt(table.chances[:, one]) @ np.sqrt(table.chances) + 1e-300) for table in model.tables
        )
        return [other for other in np.argsort(-np.asarray(overlaps)).tolist() if other != one][:_MOST_RIVALS]

    ranked = [(rank, (one, other)) for one in missed for rank, other in enumerate(rivals(one))]
    ranked += [(rank, (other, one)) for one in raised for rank, other in enumerate(rivals(one))]
    return [*dict.fromkeys(pair for _, pair in sorted(ranked))][:_MOST_PAIRS]


def sources(model: Model, leaning: Sequence[Pair]) -> list[Floats]:
    """For each table, readings by sources: the classes, and then several along the way of each pair."""
    if not leaning:
        return [table.chances for table in model.tables]
    own, other = np.repeat(leaning, len(_DISTANCES), axis=0).T
    low, high = np.zeros(len(own)), np.full(len(own), float(_STRONGEST))
    for _ in range(12):
        middle, distances = (low + high) / 2, np.zeros(len(own))
        for table in model.tables:
            new = _tilted(table, own, other, middle)
            distances += (new * np.log((new + 1e-300) / (table.chances[:, own] + 1e-300))).sum(axis=0)
        far = distances > np.tile(_DISTANCES, len(leaning))
        low, high = np.where(far, low, middle), np.where(far, middle, high)
    return [np.column_stack([table.chances, _tilted(table, own, other, high)]) for table in model.tables]


def with_halfway(table: SensorTable, leaning: Sequence[Pair]) -> Floats:
    """Readings by sources: the classes, and then one halfway along each pair, which suits designs of any size."""
    own, other = np.array(leaning, np.intp).reshape(-1, 2).T
    return np.column_stack([table.chances, _tilted(table, own, other, np.full(len(own), 0.5))])


def _tilted(table: SensorTable, own: Integers, other: Integers, tilts: Floats) -> Floats:
    scores = table.scores.clip(-_RULED_OUT)
    weights = table.chances[:, own] * np.exp(tilts * (scores[:, other] - scores[:, own]))
    return np.asarray(weights / weights.sum(axis=0))
