"""One fixed sample of readings, for every sensor that a search may choose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference.likelihoods import scores
from classifier.inference.solvers import sobol, tilting
from classifier.inference.solvers.estimate import drawn_readings, thresholds
from classifier.model.study import Study
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import StudyError
from classifier.trade.search.space import Option

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

LEAST_ODDS = np.float32(1e-18)  # Products of two stay clear of slow denormals.


@dataclass(frozen=True, eq=False)
class Sample:
    readings: Integers  # Options by draws: rows of `likelihoods`. The draws are in order of true class.
    likelihoods: Floats  # Rows by classes.
    counts: Integers  # Of each class's draws.
    draws: float  # For a usual class. It sets the band around a score.

    @classmethod
    def of(cls, readings: Iterable[Integers], tables: Sequence[Floats], counts: Integers, draws: float) -> "Sample":
        """From each option's readings and its table of log scores."""
        starts = np.cumsum([0, *map(len, tables)])
        rows = np.empty((len(tables), counts.sum()), np.uint32)
        for row, each, start in zip(rows, readings, starts, strict=False):
            row[:] = each + start
        return cls(rows, np.exp(np.concatenate(tables)).astype(np.float32).clip(LEAST_ODDS), counts, draws)


def drawn(
    options: Sequence[Option], counts: Integers, draws: int, scrambling: int, leaning: Sequence[tilting.Pair] = ()
) -> Sample:
    """From the model, on Sobol points that all the sensors of a test share. Each source's count is a power of two.

    The sources are the classes, and then one halfway between each pair that is leaning.
    """
    sources = [tilting.with_halfway(each.table, leaning) for each in options]
    positions = np.array([each.table.position for each in options])
    [steps], [shifts] = sobol.scrambled(positions, len(counts), 1, np.array([scrambling]))

    def read(n: int) -> Integers:
        return drawn_readings(steps[n], shifts[:, n].copy(), thresholds(sources[n]), counts)

    return Sample.of(map(read, range(len(options))), [scores(each.T) for each in sources], counts, draws)


def of_rows(rows: "HeldOut", study: Study, options: Sequence[Option]) -> Sample:
    if not rows.covers(each.test for each in options):
        raise StudyError("These rows lack a test that the search may use. Leave that test out of the search.")
    order = np.argsort(rows.truth, kind="stable")
    measured = (rows.measured(study, each.test, study.sensor(each.test, each.use)) for each in options)
    readings, tables = zip(*measured, strict=True)
    # Rows are scored by the same arithmetic again, so their band need only cover rounding.
    return Sample.of((each[order] for each in readings), tables, np.bincount(rows.truth), draws=1e9)
