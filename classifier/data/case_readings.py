"""A column of real readings, as rows of a sensor's table of scores."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from classifier.data import recipes
from classifier.files.tables import placeholders
from classifier.files.tables.cells import BLANK
from classifier.files.tables.columns import Column
from classifier.files.tables.measurements import Measurements, with_limits
from classifier.inference import likelihoods
from classifier.inference.joint import Measured, joint_scores
from classifier.inference.plans.policy import where_made
from classifier.inference.problem import Problem
from classifier.model.designs import Design
from classifier.model.looks import NOT_MADE, TrueValues, is_single
from classifier.model.readings import bin_values
from classifier.model.sensors import ContinuousKind, Looks, Sensor
from classifier.model.sources import Source
from classifier.model.study import Study, Test
from classifier.model.subtypes import Subtypes
from classifier.model.uses import Use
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

    def where(self, made: Flags) -> Interpreted:
        """The other cells tell nothing."""
        (scores, readings), (rarity, _) = (where_made(each, self.readings, made) for each in (self.scores, self.rarity))
        return Interpreted(readings, scores, self.blank & made, self.unexplained & made, rarity)


def plan_steps(study: Study, design: Design, read: Mapping[str, Interpreted], cases: int) -> Integers | None:
    """What `Policy.steps` gives, if the design has a plan. A test that was not read is blank."""
    if not design.plan or (policy := Problem.of(study, design).policy) is None:
        return None
    blank = np.zeros((1, study.subtypes.size)), np.zeros(cases, np.intp)
    return policy.steps([(read[test].scores, read[test].readings) if test in read else blank for test in design])


def one_look(study: Study, test: Test, sensor: Sensor) -> Floats:
    """Subtypes by readings, given that there is a reading."""
    return likelihoods.likelihood(study, test, ((sensor.model_copy(update={"availability": 1}), 1),))


def unlikely(subtypes: Subtypes, cases: int, read: Measured) -> Flags:
    """Which cases are too unlikely under every class, from each test's rarity and readings."""
    every = Subtypes(subtypes.counts, np.ones(subtypes.size))  # A rare subtype's own objects must fit too.
    return np.asarray(joint_scores(every, cases, read).max(axis=0) < math.log(UNLIKELY))


def rarity(chances: Floats, outcomes: int) -> Floats:
    """Chernoff's bound. It holds for any histograms, where a normal approximation would flag every rare state."""
    moment = (chances[:, :outcomes] ** (1 - _POWER)).sum(axis=1, keepdims=True)
    return np.ascontiguousarray(np.where(chances.any(axis=0), _POWER * logarithm(chances) + np.log(moment), 0).T)


def interpreted(study: Study, name: str, use: Use, columns: Sequence[Column]) -> Interpreted:
    """There is a column for each of the first few looks."""
    test, looks = study.test(name), study.looks(name, use)
    if not is_single(looks):
        return _of_several(study, test, looks, columns)
    sensor = looks[0][0]
    readings, blank, measured = _binned(study, test, sensor, columns[0])
    readings, chances = with_limits(test, measured, readings, one_look(study, test, sensor))
    unexplained = ~blank & (chances.max(axis=0) == 0).take(readings)
    return Interpreted(readings, likelihoods.scores(chances), blank, unexplained, rarity(chances, test.no_reading))


def _of_several(study: Study, test: Test, looks: Looks, columns: Sequence[Column]) -> Interpreted:
    """A look that its sensor cannot give is set aside. So are all of them, if no class can give them together."""
    sensors, histograms = [sensor for sensor, _ in looks], study.subtype_probabilities(test)
    values, cases, left = TrueValues.of(test, sensors), len(columns[0].cells), iter(columns)
    read, tables, all_blank, unexplained = list[Integers](), list[Floats](), np.ones(cases, bool), np.zeros(cases, bool)
    for (sensor, count), chances in zip(looks, values.chances, strict=True):
        readings = np.full((count, cases), NOT_MADE)
        if own := [_binned(study, test, sensor, column) for column in islice(left, count)]:
            binned, blanks, measured = zip(*own, strict=True)
            found, chances = with_limits(test, Measurements.joined(measured), np.concatenate(binned), chances)
            found, blank = found.reshape(len(own), cases), np.array(blanks)
            impossible = ~blank & ((found == test.no_reading) | (chances.max(axis=0) == 0)[found])
            # A blank is "no reading" only from a sensor that can give none.
            readings[: len(own)] = np.where(impossible | (blank & (sensor.availability == 1)), NOT_MADE, found)
            all_blank &= blank.all(axis=0)
            unexplained |= impossible.any(axis=0)
        read.append(readings)
        tables.append(chances)
    distinct, rows = np.unique(np.concatenate(read), axis=1, return_inverse=True)
    by_sensor = np.split(distinct, np.cumsum([count for _, count in looks])[:-1])
    chances = histograms @ replace(values, chances=tables).of_readings(sensors, by_sensor)
    possible, rows = chances.max(axis=0) > 0, rows.ravel()
    rare = _mean_rarity(study, test, sensors, by_sensor) * possible[:, None]
    return Interpreted(rows, likelihoods.scores(chances), all_blank, unexplained | ~possible[rows], rare)


def _mean_rarity(study: Study, test: Test, sensors: Sequence[Sensor], read: Sequence[Integers]) -> Floats:
    """Of the looks one by one. By Hölder's inequality it is a bound too, however alike they are."""
    parts = []
    for sensor, own in zip(sensors, read, strict=True):
        parts += [*rarity(one_look(study, test, sensor), test.no_reading).clip(-1e3)[own.clip(max=test.no_reading)]]
    return np.asarray(np.mean(parts, axis=0))


def _binned(study: Study, test: Test, sensor: Sensor, column: Column) -> tuple[Integers, Flags, Measurements]:
    """Each cell's reading, which is "no reading" if it cannot be one; which are blank; and any limits."""
    source = recipes.source_for(study, test, column)
    if test.continuous:
        measured, blank, unusable = _numbers(study, test, sensor, source, column)
        readings = bin_values(test, np.where(unusable, 0, measured.values) if test.periodic else measured.values)
        readings[unusable] = test.no_reading
        return readings, blank, measured
    readings, blank = column.places(test.state_labels, source.renamed)
    blank |= (column.places(source.missing)[0] != BLANK) & (readings == BLANK)
    readings[readings == BLANK] = test.no_reading
    return readings, blank, Measurements(np.zeros(0))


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
