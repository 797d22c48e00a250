"""One fixed sample of readings, for every sensor that a search may choose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from classifier.inference.likelihoods import Model, scores
from classifier.inference.solvers import tilting
from classifier.model.study import Study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import StudyError
from classifier.support.kernels import kernel
from classifier.trade.search.space import Option

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

LEAST_ODDS = np.float32(1e-18)  # Products of two stay clear of slow denormals.


@dataclass(frozen=True, eq=False)
class Sample:
    readings: Integers  # Options by draws: rows of `likelihoods`. The draws are in order of true class.
    likelihoods: Floats  # Subtypes by rows.
    counts: Integers  # Of each class's draws.
    draws: float  # For a usual class. It sets the band around a score.
    starts: Integers  # Of each class's subtypes. After the options' readings come those of their shares.
    references: Integers  # For each draw: the subtype of its own class that odds are kept against.

    @classmethod
    def of(
        cls, measured: Sequence[tuple[Floats, Integers]], subtypes: Subtypes, counts: Integers, draws: float
    ) -> Self:
        """From each option's table of log scores and its readings, and last the subtypes' log shares likewise."""
        tables = [table for table, _ in measured]
        rows = np.empty((len(tables), counts.sum()), np.uint32)
        for row, (_, readings), start in zip(rows, measured, np.cumsum([0, *map(len, tables)]), strict=False):
            row[:] = readings + start
        likelihoods = np.exp(np.concatenate(tables)).astype(np.float32).clip(LEAST_ODDS)
        references: Integers = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
        if subtypes.split:
            references = _likeliest(np.log(likelihoods), rows, references, subtypes.starts)
        return cls(rows, likelihoods.T.copy(), counts, draws, subtypes.starts, references)


@kernel
def _likeliest(scores: Floats, rows: Integers, classes: Integers, starts: Integers) -> Integers:
    """Of each draw's own class's subtypes, given every option's reading."""
    found = np.empty_like(classes)
    for draw, own in enumerate(classes):
        total = np.zeros(starts[own + 1] - starts[own], np.float32)
        for row in rows[:, draw]:
            total += scores[row, starts[own] : starts[own + 1]]
        found[draw] = starts[own] + total.argmax()
    return found


def drawn(every: Model, counts: Integers, draws: int, scrambling: int, leaning: Sequence[tilting.Pair] = ()) -> Sample:
    """From a model of every option, on Sobol points that all the sensors of a test share.

    The sources are the classes, and then one halfway between each pair that is leaning. Each count is a power of two.
    """
    sources = tilting.halfway(every, leaning)
    tables, readings = (scores(each.T) for each in sources.chances), sources.draw(counts, 1, np.array([scrambling]))
    shares = np.log(sources.subtypes.shares)[None], np.zeros(counts.sum(), np.uint32)
    return Sample.of([*zip(tables, readings, strict=True), shares], sources.subtypes, counts, draws)


def of_rows(rows: HeldOut, study: Study, options: Sequence[Option]) -> Sample:
    if not rows.covers(each.test for each in options):
        raise StudyError("These rows lack a test that the search may use. Leave that test out of the search.")
    sensors = [study.looks(each.test, each.use) for each in options]
    truth = rows.truth[: len(rows.rows) * rows.repeats_for(sensors)]
    order, (subtypes, shares) = np.argsort(truth, kind="stable"), rows.subtypes(study)
    measured = [rows.measured(study, each.test, sensor) for each, sensor in zip(options, sensors, strict=True)]
    ordered = [(table, readings[order]) for table, readings in (*measured, shares)]
    # Rows are scored by the same arithmetic again, so their band need only cover rounding.
    return Sample.of(ordered, subtypes, np.bincount(truth), draws=1e9)
