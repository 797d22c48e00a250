"""A column of real readings, as rows of a sensor's table of scores."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from classifier.data import recipes
from classifier.files.tables import placeholders
from classifier.files.tables.cells import BLANK
from classifier.files.tables.columns import Column
from classifier.files.tables.measurements import Measurements, with_limits
from classifier.inference import likelihoods
from classifier.inference.joint import joint_scores
from classifier.model.readings import bin_values
from classifier.model.schema import Use
from classifier.model.sensors import ContinuousKind, Sensor
from classifier.model.sources import Source
from classifier.model.study import Study, Test
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Flags, Floats, Integers, logarithm

UNLIKELY = 1e-3  # At most this share of any class's own objects is said to fit no class.
_POWER = 0.75


@dataclass(frozen=True, eq=False)
class Interpreted:
    readings: Integers  # Each cell's row of the scores. One that is blank or unexplained favours no class.
    scores: Floats
    blank: Flags
    unexplained: Flags  # Not blank, but no class can give it.
    rarity: Floats  # Like the scores. Its sum over the tests bounds the log chance of a case so unlikely.


def unlikely(subtypes: Subtypes, cases: int, read: Iterable[tuple[Floats, Integers]]) -> Flags:
    """Which cases are too unlikely under every class, from each test's rarity and readings."""
    every = Subtypes(subtypes.counts, np.ones(subtypes.size))  # A rare subtype's own objects must fit too.
    return np.asarray(joint_scores(every, cases, read).max(axis=0) < math.log(UNLIKELY))


def _rarity(chances: Floats, outcomes: int) -> Floats:
    """Chernoff's bound. It holds for any histograms, where a normal approximation would flag every rare state."""
    moment = (chances[:, :outcomes] ** (1 - _POWER)).sum(axis=1, keepdims=True)
    return np.ascontiguousarray(np.where(chances.any(axis=0), _POWER * logarithm(chances) + np.log(moment), 0).T)


def interpreted(study: Study, name: str, use: Use, column: Column) -> Interpreted:
    test, sensor = study.test(name), study.sensor(name, use)
    chances = likelihoods.likelihood(study, test, sensor.model_copy(update={"availability": 1}))
    source, no_reading = recipes.source_for(study, test, column), test.no_reading
    if test.continuous:
        measured, blank, unusable = _numbers(study, test, sensor, source, column)
        readings = bin_values(test, np.where(unusable, 0, measured.values) if test.periodic else measured.values)
        readings[unusable] = no_reading
        readings, chances = with_limits(test, measured, readings, chances)
    else:
        readings, blank = column.places(test.state_labels, source.renamed)
        blank |= (column.places(source.missing)[0] != BLANK) & (readings == BLANK)
        readings[readings == BLANK] = no_reading
    unexplained = ~blank & (chances.max(axis=0) == 0).take(readings)
    return Interpreted(readings, likelihoods.scores(chances), blank, unexplained, _rarity(chances, no_reading))


def _numbers(
    study: Study, test: Test, sensor: Sensor, source: Source, column: Column
) -> tuple[Measurements, Flags, Flags]:
    """The values, which are blank, and which are blank or such that the sensor could not have read them."""
    assert test.edges is not None
    assert isinstance(sensor.kind, ContinuousKind)
    measured = column.measurements(source.unit)
    values = measured.values
    blank = np.isnan(values) | source.marks(values)
    low, high = (-1e300, 1e300) if test.periodic else sensor.kind.span(sensor.error, test.edges[0], test.edges[-1])
    outside = (values < low - 1e-12 * abs(low)) | (values > high + 1e-12 * abs(high))
    if measured.sides is None and not outside.any():
        return measured, blank, blank
    if study.has_open_ends(test):
        outside[outside] = np.isinf(values[outside]) | placeholders.are_usual(values[outside])
        measured = measured.within(test.edges, (low, high))
    elif measured.sides is not None:
        outside &= np.isinf(values) | (measured.sides == 0)
    return measured, blank, blank | outside
