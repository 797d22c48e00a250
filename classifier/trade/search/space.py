"""The designs that a search may choose among. A design is a row of option numbers, padded with −1."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from classifier.inference import likelihoods
from classifier.inference.likelihoods import Model, SensorTable
from classifier.model import designs
from classifier.model.costs import Charge, Price, bill
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.model.uses import Use, each_look, leading, looks_by_sensor, of_looks, suite_and_grade, suites_of
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import StudyError, listing, quoted
from classifier.support.kernels import kernel

OFF = -1
_MOST_PAIRS, _PAIRED_READINGS = 40, 2000  # For one test, and for one pair.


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
    limits: tuple[tuple[str, float], ...]
    combine: bool

    @classmethod
    def of(cls, study: Study) -> Restrictions:
        wanted = study.requirements
        forced_in = frozenset(test for test, how in wanted.forced.items() if how == "in")
        left_out, barred = frozenset(wanted.forced) - forced_in, frozenset(wanted.barred_suites)
        return cls(forced_in, left_out, barred, tuple(wanted.limits.items()), combines(study))

    def for_fixed_designs(self, study: Study) -> Restrictions:
        """Those send every object to each of their suites, so they do without any that cannot take them all."""
        rationed = {suite for suite, share in study.requirements.capacity.items() if share < 1}
        allowed = {suite.name: set(suite.sensors) - self.left_out for suite in study.suites}
        allowed = {suite: tests for suite, tests in allowed.items() if tests and suite not in self.barred_suites}
        left = {test for suite, tests in allowed.items() if suite not in rationed for test in tests}
        if allowed and not left:
            raise StudyError(
                f"Every {study.object_name} gets the same first test, so one suite must be able to take them all. "
                f"Clear the capacity of {listing(map(quoted, allowed), 'or', 4)}."
            )
        return replace(self, barred_suites=self.barred_suites | rationed) if left and left >= self.forced_in else self


def combines(study: Study) -> bool:
    """Whether a search may put two sensors on one test."""
    wanted = study.requirements.combine
    return any(getattr(each, "most_looks", 1) > 1 for each in study.priced) if wanted is None else wanted


def _allowed(study: Study, restrictions: Restrictions, position: int) -> list[Option]:
    test = study.tests[position]
    names = [
        each for each in designs.options(study, test.name) if suite_and_grade(each)[0] not in restrictions.barred_suites
    ]
    if test.name in restrictions.forced_in and not names:
        raise StudyError(f"Test {quoted(test.name)} is forced in, but no allowed suite makes it. Allow one that does.")
    if test.name in restrictions.left_out:
        return []

    def option(use: Use) -> Option:
        likelihood = likelihoods.likelihood(study, test, study.looks(test.name, use))
        return Option(test.name, use, SensorTable.of(position, likelihood))

    uses = (of_looks({name: n + 1}) for name in names for n in range(study.sensor(test.name, name).most_looks))
    singles = [*map(option, uses)]
    return [*singles, *map(option, _pairs(study, singles))] if restrictions.combine else singles


def _pairs(study: Study, singles: Sequence[Option]) -> list[Use]:
    """From two suites, where each could add to the other. Those with the fewest looks are taken."""
    useful = [
        each for each in singles if each.table.distinct > 1 and not study.sensor(each.test, leading(each.use)).flawless
    ][:_MOST_PAIRS]
    pairs = [
        of_looks(looks_by_sensor(first.use) | looks_by_sensor(second.use))
        for first, second in combinations(useful, 2)
        if suites_of(first.use) != suites_of(second.use)
        and len(first.table.chances) * len(second.table.chances)
        <= min(_PAIRED_READINGS, study.most_joint_readings(first.test))
    ]
    return sorted(pairs, key=lambda use: len(each_look(use)))[:_MOST_PAIRS]


def _effects(options: Sequence[Option]) -> list[int]:
    """Options that read alike share a number, and those that tell nothing count as OFF."""
    twins: dict[tuple[str, bytes], int] = {}
    return [
        twins.setdefault((each.test, each.table.chances.tobytes()), n) if each.table.distinct > 1 else OFF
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
        self._price([bill(study, {each.test: each.use}) for each in self.options])
        if not len(self.usable(self.starts())):
            named = listing(f"{name} of at most {limit:g}" for name, limit in restrictions.limits)
            raise StudyError(f"Even the least design does not keep to {named}. Raise a limit, or force fewer tests in.")
        # Each fold of real rows has its own tables, so there no two options are sure to read alike.
        self.effects: Integers = np.array(
            [*(_effects(self.options) if modelled else range(len(self.options))), OFF], self.dtype
        )

    def _price(self, bills: Sequence[Mapping[Charge, Price]]) -> None:
        """Each option's own amounts, and a bit for each charge that it shares. Both have a last entry for OFF.

        The amounts are the cost over the system's life, and then each resource that is limited.
        """
        limits = dict(self.restrictions.limits)

        def amounts(price: Price) -> Floats:
            return np.array(
                [price.purchase + self.study.volume * price.use, *(price.resources.get(r, 0) for r in limits)]
            )

        shared = {charge: price for each in bills for charge, price in each.items() if charge.test is None}
        bits, none = {charge: 1 << place for place, charge in enumerate(shared)}, np.zeros(1 + len(limits))
        own = (sum((amounts(price) for charge, price in each.items() if charge.test), none) for each in bills)
        self._own, self._shared = np.array([*own, none]).T, np.array([*map(amounts, shared.values())]).T
        self._shares = np.array([*(sum(bits.get(charge, 0) for charge in each) for each in bills), 0])
        self._limits = np.array([*limits.values()], float)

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
        order = order[self.within_limits(rows)[order]]
        return np.asarray(rows[order[np.diff(readings[order], prepend=-1) != 0]])

    def usable(self, rows: Integers) -> Integers:
        """Those that have a sensor, and keep to the limits."""
        return np.asarray(rows[(rows != OFF).any(axis=1) & self.within_limits(rows)])

    def within_limits(self, rows: Integers) -> Flags:
        within = np.ones(len(rows), bool)
        for place, limit in enumerate(self._limits, 1):
            within &= self._total(rows, place) <= limit * (1 + 1e-9)
        return within

    def costs(self, rows: Integers) -> Floats:
        return self._total(rows, 0).round(9)

    def _total(self, rows: Integers, amount: int) -> Floats:
        return _totals(
            np.ascontiguousarray(rows, self.dtype), self._own[amount].copy(), self._shares, self._shared[amount].copy()
        )

    def design(self, row: Sequence[int] | Integers) -> Design:
        return Design.of(self.study, {self.options[n].test: self.options[n].use for n in row if n != OFF})

    def model(self, design: Design) -> Model:
        return replace(self.every, tables=tuple(self._tables[sensor] for sensor in design.items()))

    def nearest(self, uses: Mapping[str, Use]) -> Integers:
        """A design's sensors where they are allowed, and elsewhere the least that is."""
        row = []
        for choices in self.choices:
            own = (n for n in choices if n != OFF and self.options[n].use == uses.get(self.options[n].test))
            row.append(next(own, OFF if OFF in choices else min(choices, key=self._burden)))
        return np.array(row, self.dtype)

    def _burden(self, option: int) -> tuple[float, float]:
        """Its greatest share of any limit, and then its cost."""
        alone = np.array([[option]])
        shares = (self._total(alone, place)[0] / max(limit, 1e-300) for place, limit in enumerate(self._limits, 1))
        return max(shares, default=0), self._own[0, option]

    def starts(self) -> Integers:
        """Where a heuristic begins: the least design, and the whole of each suite. One of them may be empty."""
        whole: list[Mapping[str, Use]] = [dict.fromkeys(suite.sensors, suite.name) for suite in self.study.suites]
        if len(self._limits):
            lightest = self.options[min(range(len(self.options)), key=self._burden)]
            whole.append({lightest.test: lightest.use})
        rows = np.unique([self.nearest(uses) for uses in ({}, *whole)], axis=0)
        return np.asarray(rows[self.within_limits(rows)])


@kernel
def _totals(rows: Integers, own: Floats, shares: Integers, shared: Floats) -> Floats:
    totals = np.empty(len(rows))
    for design in range(len(rows)):
        total, bits = 0.0, 0
        for place in range(rows.shape[1]):
            total, bits = total + own[rows[design, place]], bits | shares[rows[design, place]]
        for place in range(len(shared)):
            total += shared[place] * (bits >> place & 1)
        totals[design] = total
    return totals
