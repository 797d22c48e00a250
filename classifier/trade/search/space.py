"""The designs that a search may choose among. A design is a row of option numbers, padded with −1."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifier.inference import likelihoods
from classifier.inference.likelihoods import Model, SensorTable
from classifier.model import designs
from classifier.model.designs import Charge, Design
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
    table: SensorTable


@dataclass(frozen=True)
class Restrictions:
    """All that a space reads of the requirements."""

    forced_in: frozenset[str]
    left_out: frozenset[str]
    barred_suites: frozenset[str]

    @classmethod
    def of(cls, wanted: Requirements) -> "Restrictions":
        forced_in = frozenset(test for test, how in wanted.forced.items() if how == "in")
        return cls(forced_in, frozenset(wanted.forced) - forced_in, frozenset(wanted.barred_suites))


def _allowed(study: Study, restrictions: Restrictions, position: int) -> list[Option]:
    test = study.tests[position]
    uses = [
        use for use in designs.options(study, test.name) if suite_and_grade(use)[0] not in restrictions.barred_suites
    ]
    if test.name in restrictions.forced_in and not uses:
        raise StudyError(f"Test {quoted(test.name)} is forced in, but no allowed suite makes it. Allow one that does.")
    return [
        Option(
            test.name,
            use,
            SensorTable.of(position, likelihoods.likelihood(study, test, study.sensor(test.name, use))),
        )
        for use in uses
        if test.name not in restrictions.left_out
    ]


def _effects(options: Sequence[Option]) -> list[int]:
    """Options that read alike share a number, and those that tell nothing count as OFF."""
    twins: dict[tuple[str, bytes], int] = {}
    return [
        twins.setdefault((each.test, each.table.chances.tobytes()), n) if len(each.table.merged[0]) > 1 else OFF
        for n, each in enumerate(options)
    ]


class Space:
    def __init__(self, study: Study, restrictions: Restrictions, modelled: bool) -> None:
        self.study, self.restrictions = study, restrictions
        self.options: list[Option] = []
        self.choices: list[list[int]] = []  # For each test that has any: its options, and OFF if it may be left out.
        self.size = 1  # Of the whole space, with the sensors that tell nothing, and the empty design.
        for position, test in enumerate(study.tests):
            if found := _allowed(study, restrictions, position):
                numbers = range(len(self.options), len(self.options) + len(found))
                self.choices.append([*numbers] if test.name in restrictions.forced_in else [OFF, *numbers])
                self.options += found
                self.size *= len(self.choices[-1])
        if not self.options:
            raise StudyError("There is no sensor to choose. Add a suite, or allow more suites and tests.")
        # The smaller type where it will do, since an enumeration holds a million rows.
        self.dtype: type[np.integer[Any]] = np.int16 if len(self.options) < 2**15 else np.int32
        self.size -= all(OFF in each for each in self.choices)
        subtypes = study.subtypes
        self.every = Model(tuple(each.table for each in self.options), subtypes, subtypes)  # With a table for each.
        self._tables = {(each.test, each.use): each.table for each in self.options}
        self._price([designs.bill(study, {each.test: each.use}) for each in self.options])
        # Each fold of real rows has its own tables, so there no two options are sure to read alike.
        self.effects: Integers = np.array(
            [*(_effects(self.options) if modelled else range(len(self.options))), OFF], self.dtype
        )

    def _price(self, bills: Sequence[Mapping[Charge, float]]) -> None:
        """Each option's own cost, and a bit for each charge that it shares. Both have a last entry for OFF."""
        shared = {charge: cost for bill in bills for charge, cost in bill.items() if charge.test is None}
        bits = {charge: 1 << place for place, charge in enumerate(shared)}
        self._shared_costs = [*shared.values()]
        self._costs = np.array([*(sum(bill[charge] for charge in bill if charge not in shared) for bill in bills), 0])
        self._shares = np.array([*(sum(bits.get(charge, 0) for charge in bill) for bill in bills), 0])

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
        total, shares = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
        for column in rows.T:
            total += self._costs[column]
            shares |= self._shares[column]
        for place, cost in enumerate(self._shared_costs):
            total += cost * (shares >> place & 1)
        return total.round(9)

    def design(self, row: Sequence[int] | Integers) -> Design:
        return Design.of(self.study, {self.options[n].test: self.options[n].use for n in row if n != OFF})

    def model(self, design: Design) -> Model:
        return replace(self.every, tables=tuple(self._tables[sensor] for sensor in design.items()))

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
