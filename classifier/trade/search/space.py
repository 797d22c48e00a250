"""The designs that a search may choose among. A design is a row of option numbers, padded with −1."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier.inference import likelihoods
from classifier.model import designs
from classifier.model.schema import Use
from classifier.model.settings import Requirements
from classifier.model.study import Study, suite_and_grade
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import StudyError, quoted

OFF = -1


@dataclass(frozen=True, eq=False)
class Option:
    """One sensor for one test."""

    test: str
    use: Use
    table: likelihoods.Table


def _allowed(study: Study, wanted: Requirements, position: int) -> list[Option]:
    test = study.tests[position]
    uses = [use for use in designs.options(study, test.name) if suite_and_grade(use)[0] not in wanted.barred_suites]
    if wanted.forced.get(test.name) == "in" and not uses:
        raise StudyError(f"Test {quoted(test.name)} is forced in, but no allowed suite makes it. Allow one that does.")
    return [
        Option(
            test.name,
            use,
            likelihoods.table(position, likelihoods.likelihood(study, test, study.sensor(test.name, use))),
        )
        for use in uses
        if wanted.forced.get(test.name) != "out"
    ]


def _effects(options: Sequence[Option]) -> list[int]:
    """Options that read alike share a number, and those that tell nothing count as OFF."""
    twins: dict[tuple[str, bytes], int] = {}
    return [
        twins.setdefault((each.test, each.table.chances.tobytes()), n) if len(each.table.merged[0]) > 1 else OFF
        for n, each in enumerate(options)
    ]


class Space:
    def __init__(self, study: Study, wanted: Requirements, modelled: bool) -> None:
        self.study, self.key = study, (frozenset(wanted.forced.items()), frozenset(wanted.barred_suites))
        self.options: list[Option] = []
        self.choices: list[list[int]] = []  # For each test that has any: its options, and OFF if it may be left out.
        self.size = 1  # Of the whole space, with the sensors that tell nothing, and the empty design.
        for position, test in enumerate(study.tests):
            if found := _allowed(study, wanted, position):
                numbers = range(len(self.options), len(self.options) + len(found))
                self.choices.append([*numbers] if test.name in wanted.forced else [OFF, *numbers])
                self.options += found
                self.size *= len(self.choices[-1])
        if not self.options:
            raise StudyError("There is no sensor to choose. Add a suite, or allow more suites and tests.")
        # The smaller type where it will do, since an enumeration holds a million rows.
        self.dtype: type[np.integer[Any]] = np.int16 if len(self.options) < 2**15 else np.int32
        self.size -= all(OFF in each for each in self.choices)
        # Each array has a last entry for OFF.
        self._costs = np.array([*(study.sensor(each.test, each.use).cost for each in self.options), 0])
        self._suites = np.array(
            [*(study.design_names.index(suite_and_grade(each.use)[0]) for each in self.options), -1]
        )
        # Each fold of real rows has its own tables, so there no two options are sure to read alike.
        self.effects: Integers = np.array(
            [*(_effects(self.options) if modelled else range(len(self.options))), OFF], self.dtype
        )

    def distinct_designs(self) -> Integers:
        """The cheapest of each set of designs that read alike. Neighbours share their first options."""
        rows = np.empty((math.prod(map(len, self.choices)), len(self.choices)), self.dtype)
        readings, before = np.zeros(1, np.int32), 1
        for place, choices in enumerate(self.choices):
            rows.reshape(before, len(choices), -1, len(self.choices))[..., place] = np.array(choices)[:, None]
            alike = np.unique(self.effects[choices], return_inverse=True)[1].astype(np.int32)
            readings, before = (readings[:, None] * len(choices) + alike).ravel(), before * len(choices)
        order = np.lexsort((self.costs(rows), readings))
        order = order[order >= len(rows) - self.size]  # The first row may be the empty design.
        return np.asarray(rows[order[np.diff(readings[order], prepend=-1) != 0]])

    @staticmethod
    def without_empty(rows: Integers) -> Integers:
        return np.asarray(rows[(rows != OFF).any(axis=1)])

    def costs(self, rows: Integers) -> Floats:
        total, suites = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
        bits = np.where(self._suites < 0, 0, 1 << self._suites.clip(0))
        for column in rows.T:
            total += self._costs[column]
            suites |= bits[column]
        for position, suite in enumerate(self.study.suites):
            total += suite.cost * (suites >> position & 1)
        return total.round(9)

    def uses(self, row: Sequence[int] | Integers) -> designs.Uses:
        return {self.options[n].test: self.options[n].use for n in row if n != OFF}

    def nearest(self, uses: Mapping[str, Use]) -> Integers:
        """A design's sensors where they are allowed, and elsewhere the least that is."""
        row = []
        for choices in self.choices:
            own = (n for n in choices if n != OFF and self.options[n].use == uses.get(self.options[n].test))
            row.append(next(own, OFF if OFF in choices else min(choices, key=self._costs.__getitem__)))
        return np.array(row, self.dtype)

    def starts(self) -> Integers:
        """Where a heuristic begins: the least design, and the whole of each suite. One of them may be empty."""
        whole = (dict.fromkeys(suite.sensors, suite.name) for suite in self.study.suites)
        return np.unique([self.nearest(uses) for uses in ({}, *whole)], axis=0)
