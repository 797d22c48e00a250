"""Likelihood tables, from which every analysis starts, and the decision rule."""

from dataclasses import dataclass

import numpy as np

from classifier.model import designs
from classifier.model.readings import reading_chances
from classifier.model.study import Sensor, Study, Test, require_study
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.errors import StudyError, quoted
from classifier.support.memo import cached_property

# Classes whose log scores are this close to the best share the decision.
TIE = 1e-9
# The score of a class that costs nothing to miss: below that of any other, unless the other is ruled out.
_LAST_RESORT = -1e6

Readings = tuple[Floats, Floats]  # Chances and scores, readings by classes.


@dataclass(frozen=True, eq=False)
class Table:
    """One sensor's readings (rows) by classes."""

    position: int  # Of the test in its study: it picks the sample's dimension, whatever the design.
    chances: Floats  # How likely each reading really is.
    scores: Floats  # The log-likelihoods that the rule believes.
    believed: bool = True  # Whether those are the chances' own.

    @cached_property
    def merged(self) -> Readings:
        """Without impossible readings, and with one row for readings that the rule cannot tell apart."""
        rounded = self.scores.round(13) + 0.0  # Adding zero gives −0.0 the bytes of 0.0.
        kept: dict[bytes, int] = {}
        chances = np.zeros_like(self.chances)
        for reading in np.flatnonzero(self.chances.any(axis=1)).tolist():
            chances[kept.setdefault(rounded[reading].tobytes(), reading)] += self.chances[reading]
        rows = list(kept.values())
        return chances[rows], self.scores[rows]


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a confusion matrix depends on."""

    tables: tuple[Table, ...]
    bias: Floats  # The logarithm of each class's prior times its miss cost.

    @property
    def believed(self) -> bool:
        return all(table.believed for table in self.tables)

    def with_last_resorts(self) -> "Problem":
        """For the kernels, which add up scores and know nothing of classes that cost nothing to miss."""
        free = self.bias == -np.inf
        if not free.any():
            return self
        tables = (
            Table(each.position, each.chances, np.where(free & (each.scores > -np.inf), 0, each.scores), believed=False)
            for each in self.tables
        )
        return Problem(tuple(tables), np.where(free, _LAST_RESORT, self.bias))


def likelihood(study: Study, test: Test, sensor: Sensor) -> Floats:
    """Classes by readings, with "no reading" last."""
    return study.probabilities(test) @ reading_chances(test, sensor)


def logarithm(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)


def scores(believed: Floats) -> Floats:
    """A likelihood table as log scores, readings by classes. A reading that no class gives is set aside."""
    best = believed.max(axis=0)
    relative = np.divide(believed, best, out=np.ones_like(believed), where=best > 0)
    return np.ascontiguousarray(logarithm(relative).T)


def table(position: int, believed: Floats, true: Floats | None = None) -> Table:
    return Table(position, np.ascontiguousarray((believed if true is None else true).T), scores(believed), true is None)


def bias(study: Study) -> Floats:
    return logarithm(study.priors * study.miss_costs)


def problem(study: Study, uses: designs.Uses, truth: Study | None = None) -> Problem:
    if truth is not None:
        require_same_shape(study, truth)
    tables = []
    for position, test in enumerate(study.tests):
        if use := uses.get(test.name):
            believed = likelihood(study, test, study.sensor(test.name, use))
            true = likelihood(truth, truth.test(test.name), truth.sensor(test.name, use)) if truth else None
            tables.append(table(position, believed, true))
    return Problem(tuple(tables), bias(study))


def require_same_shape(study: Study, truth: Study) -> None:
    remedy = "Make the truth from a copy of the study."
    if require_study(truth).class_names != study.class_names:
        raise StudyError(f"The truth must have the study's classes, in the same order. {remedy}")
    if set(truth.test_names) != set(study.test_names):
        raise StudyError(f"The truth must have the study's tests. {remedy}")
    for test in study.tests:
        other = truth.test(test.name)
        if (test.states, test.edges, test.periodic) != (other.states, other.edges, other.periodic):
            raise StudyError(f"Test {quoted(test.name)} has other states or edges in the truth. {remedy}")


def decision_shares(totals: Floats, bias: Floats) -> Floats:
    """Each case's decision, from its summed scores: shared among ties, and by all only if all are ruled out."""
    weighed = totals + bias
    if (free := bias == -np.inf).any():
        weighed = np.where(free & (totals > -np.inf), _LAST_RESORT, weighed)
    return normalised(weighed >= weighed.max(axis=-1, keepdims=True) - TIE)


def posteriors(totals: Floats) -> Floats:
    """From summed scores that include the log priors. NaN where every class is ruled out."""
    with np.errstate(invalid="ignore"):
        return normalised(np.exp(totals - totals.max(axis=-1, keepdims=True)))


def tally(true_classes: Integers, shares: Floats) -> Floats:
    """Counts of decisions, truth by decision."""
    return np.array([np.bincount(true_classes, column, shares.shape[1]) for column in shares.T], dtype=float).T
