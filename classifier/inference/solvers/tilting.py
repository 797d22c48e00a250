"""Further sources of readings, which lean from one class toward another, and so reach errors too rare to be drawn."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from classifier.inference.likelihoods import Model, SensorTable
from classifier.inference.requirements import Demand
from classifier.inference.solvers.sources import Sources
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers, logarithm

# How far each source lies from its class, in nats. They are about 1.5 standard deviations apart, and reach 1e-15.
_DISTANCES = np.array([2, 6, 12, 20, 30])
RARE = 2e-3  # Rates below this are worth the further draws.
_MOST_RIVALS, _MOST_PAIRS = 6, 16
_STRONGEST, _RULED_OUT = 3, 30  # The greatest tilt, and the lead that stands for certainty.

Pair = tuple[int, int]  # A true subtype, and one of another class that it might be taken for.


def classes_at_stake(classes: Sequence[str], asked: Sequence[Demand]) -> tuple[list[int], list[int]]:
    """Those whose misses are limited, and those whose false alarms are."""
    missed, raised = (
        [classes.index(str(each.measure.of_class)) for each in asked if each.measure.name == name]
        for name in ("detection", "false_alarm")
    )
    return missed, raised


def pairs(model: Model, missed: Iterable[int], raised: Iterable[int]) -> list[Pair]:
    """The confusions that make up most of some classes' misses, and of some classes' false alarms."""
    subtypes = model.true_subtypes

    def nearest(one: int) -> list[Pair]:
        """Each is one of a class's subtypes and a rival, by Bhattacharyya's bound on their confusion."""
        own = subtypes.spans[one]
        overlaps = np.log(np.outer(subtypes.shares[own], subtypes.shares)) / 2
        for table in model.tables:
            overlaps += np.log(np.sqrt(table.chances[:, own].T) @ np.sqrt(table.chances) + 1e-300)
        order = np.argsort(-overlaps, axis=None, kind="stable").tolist()
        ranked = (divmod(place, subtypes.size) for place in order if subtypes.owners[place % subtypes.size] != one)
        most = _MOST_PAIRS if subtypes.split else _MOST_RIVALS
        return [(own.start + place, other) for place, other in islice(ranked, most)] if model.tables else []

    ranked = [(rank, pair) for one in missed for rank, pair in enumerate(nearest(one))]
    ranked += [(rank, (other, own)) for one in raised for rank, (own, other) in enumerate(nearest(one))]
    return [*dict.fromkeys(pair for _, pair in sorted(ranked))][:_MOST_PAIRS]


def sources(model: Model, leaning: Sequence[Pair]) -> Sources:
    """The classes, and then several along the way of each pair."""
    if not leaning:
        return Sources(
            model.true_subtypes, [each.position for each in model.tables], [each.chances for each in model.tables]
        )
    own, other = np.repeat(np.array(leaning, np.intp).reshape(-1, 2), len(_DISTANCES), axis=0).T
    low, high = np.zeros(len(own)), np.full(len(own), float(_STRONGEST))
    for _ in range(12):
        middle, distances = (low + high) / 2, np.zeros(len(own))
        for table in model.tables:
            new = _tilted(table, own, other, middle)
            distances += (new * np.log((new + 1e-300) / (table.chances[:, own] + 1e-300))).sum(axis=0)
        far = distances > np.tile(_DISTANCES, len(leaning))
        low, high = np.where(far, low, middle), np.where(far, middle, high)
    return _with_tilts(model, own, other, high)


def halfway(model: Model, leaning: Sequence[Pair]) -> Sources:
    """The classes, and then one halfway along each pair, which suits designs of any size."""
    own, other = np.array(leaning, np.intp).reshape(-1, 2).T
    return _with_tilts(model, own, other, np.full(len(own), 0.5))


def _with_tilts(model: Model, own: Integers, other: Integers, tilts: Floats) -> Sources:
    return Sources(
        model.true_subtypes.joined(Subtypes.whole(len(own))),
        [table.position for table in model.tables],
        [
            np.column_stack([table.chances, _tilted(table, own, other, tilts)]) if len(own) else table.chances
            for table in model.tables
        ],
    )


def _tilted(table: SensorTable, own: Integers, other: Integers, tilts: Floats) -> Floats:
    """By the rule's own scores or, if it believes in other subtypes than the true ones, by the chances."""
    scores = (table.scores if table.scores.shape == table.chances.shape else logarithm(table.chances)).clip(-_RULED_OUT)
    weights = table.chances[:, own] * np.exp(tilts * (scores[:, other] - scores[:, own]))
    return np.asarray(weights / weights.sum(axis=0))
