"""The model: how likely each reading is, for each subtype of each class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.model import looks as several
from classifier.model.designs import Uses
from classifier.model.sensors import Looks
from classifier.model.study import Study, Test, require_study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, logarithm
from classifier.support.errors import StudyError, quoted

Readings = tuple[Floats, Floats]  # Chances and scores, readings by subtypes.


@dataclass(frozen=True, eq=False)
class SensorTable:
    """One sensor's readings (rows) by subtypes."""

    position: int  # Of the test in its study: it picks the sample's dimension, whatever the design.
    chances: Floats  # How likely each reading really is.
    scores: Floats  # The log-likelihoods that the rule believes.
    believed: bool = True  # Whether those are the chances' own.

    @classmethod
    def of(cls, position: int, believed: Floats, true: Floats | None = None) -> SensorTable:
        """From likelihoods, subtypes by readings."""
        return cls(
            position, np.ascontiguousarray((believed if true is None else true).T), scores(believed), true is None
        )

    @cached_property
    def merged(self) -> Readings:
        """Without impossible readings, and with one row for readings that the rule cannot tell apart."""
        rounded = self.scores.round(13) + 0.0  # Adding zero gives −0.0 the bytes of 0.0.
        keys, possible = [*map(bytes, rounded)], self.chances.any(axis=1)
        if len(set(keys)) == len(keys) and possible.all():
            return self.chances, self.scores
        kept: dict[bytes, int] = {}
        chances = np.zeros_like(self.chances)
        rows = [kept.setdefault(keys[reading], reading) for reading in np.flatnonzero(possible).tolist()]
        np.add.at(chances, rows, self.chances[possible])
        return chances[[*kept.values()]], self.scores[[*kept.values()]]

    @property
    def distinct(self) -> int:
        """How many readings those are."""
        return len(self.merged[0])


@dataclass(frozen=True, eq=False)
class Model:
    """The tables of a design's sensors, whose readings are independent within a subtype."""

    tables: tuple[SensorTable, ...]
    subtypes: Subtypes  # That the rule believes in: the columns of the tables' scores.
    true_subtypes: Subtypes  # Those of their chances.

    @classmethod
    def of(cls, study: Study, uses: Uses, truth: Study | None = None) -> Model:
        """With a truth, the readings come from that study, and the scores still from this one."""
        if truth is not None:
            _require_same_shape(study, truth)
        tables = []
        for position, test in enumerate(study.tests):
            if use := uses.get(test.name):
                believed = likelihood(study, test, study.looks(test.name, use), forgiving=truth is not None)
                true = likelihood(truth, truth.test(test.name), truth.looks(test.name, use)) if truth else None
                tables.append(SensorTable.of(position, believed, true))
        subtypes = study.subtypes
        return cls(tuple(tables), subtypes, truth.subtypes if truth else subtypes)

    @property
    def believed(self) -> bool:
        return self.subtypes is self.true_subtypes and all(table.believed for table in self.tables)

    @property
    def split(self) -> bool:
        return self.subtypes.split or self.true_subtypes.split


def likelihood(study: Study, test: Test, looks: Looks, forgiving: bool = False) -> Floats:
    """Subtypes by the joint readings of some looks."""
    return study.subtype_probabilities(test) @ several.chances(test, looks, forgiving)


def scores(believed: Floats) -> Floats:
    """A likelihood table as log scores, readings by subtypes. A reading that no class gives is set aside."""
    best = believed.max(axis=0)
    relative = np.divide(believed, best, out=np.ones_like(believed), where=best > 0)
    return np.ascontiguousarray(logarithm(relative).T)


def _require_same_shape(study: Study, truth: Study) -> None:
    remedy = "Make the truth from a copy of the study."
    if require_study(truth).class_names != study.class_names:
        raise StudyError(f"The truth must have the study's classes, in the same order. {remedy}")
    if set(truth.test_names) != set(study.test_names):
        raise StudyError(f"The truth must have the study's tests. {remedy}")
    for test in study.tests:
        other = truth.test(test.name)
        if (test.states, test.edges, test.periodic) != (other.states, other.edges, other.periodic):
            raise StudyError(f"Test {quoted(test.name)} has other states or edges in the truth. {remedy}")
