"""The designs that a search may choose among. A design is a row of option numbers, padded with −1."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from classifier import designs, likelihoods
from classifier.arrays import Floats, Integers
from classifier.errors import StudyError, quoted
from classifier.schema import Use
from classifier.settings import Requirements
from classifier.study import Study, suite_and_grade

OFF = -1


@dataclass(frozen=True, eq=False)
class Option:
    """One sensor for one test."""

    test: str
    use: Use
    table: likelihoods.Table


class Space:
    def __init__(self, study: Study, wanted: Requirements) -> None:
        self.study = study
        self.options: list[Option] = []
        self.choices: list[list[int]] = []  # For each test that has any: its options, and OFF if it may be left out.
        self.size = 1  # Of the whole space, with the sensors that tell nothing, and the empty design.
        for position, test in enumerate(study.tests):
            forced = wanted.forced.get(test.name)
            uses = [
                use for use in designs.options(study, test.name) if suite_and_grade(use)[0] not in wanted.barred_suites
            ]
            if forced == "in" and not uses:
                raise StudyError(
                    f"Test {quoted(test.name)} is forced in, but no allowed suite makes it. Allow one that does."
                )
            if uses and forced != "out":
                tables = [
                    likelihoods.table(position, likelihoods.likelihood(study, test, study.sensor(test.name, use)))
                    for use in uses
                ]
                found = [Option(test.name, use, table) for use, table in zip(uses, tables, strict=True)]
                self.choices.append(
                    [OFF] * (forced != "in") + list(range(len(self.options), len(self.options) + len(found)))
                )
                self.options += found
                self.size *= len(self.choices[-1])
        if not self.options:
            raise StudyError("There is no sensor to choose. Add a suite, or allow more suites and tests.")
        self.size -= all(OFF in each for each in self.choices)
        # Each array has a last entry for OFF.
        self._costs = np.array([*(study.sensor(each.test, each.use).cost for each in self.options), 0])
        self._suites = np.array(
            [*(study.design_names.index(suite_and_grade(each.use)[0]) for each in self.options), -1]
        )
        twins: dict[tuple[str, bytes], int] = {}
        first_twins = [
            twins.setdefault((each.test, each.table.chances.tobytes()), n) for n, each in enumerate(self.options)
        ]
        # Options that read alike share a number, and those that tell nothing count as OFF.
        self.effects = np.array(
            [*(n if len(self.options[n].table.merged[0]) > 1 else OFF for n in first_twins), OFF], np.int16
        )

    def every_design(self) -> Integers:
        """In an order where neighbours share their first options."""
        grids = np.meshgrid(
            *(np.array(each, np.int16) for each in self.choices if len(each) > 1), indexing="ij", copy=False
        )
        count = math.prod(map(len, self.choices))
        varying = iter(grids)
        columns = [
            next(varying).ravel() if len(each) > 1 else np.full(count, each[0], np.int16) for each in self.choices
        ]
        return self.without_empty(np.column_stack(columns))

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

    def starts(self) -> Iterator[tuple[int, ...]]:
        """Where a heuristic begins: the least design, and the whole of each suite."""
        yield tuple(OFF if OFF in each else min(each, key=self._costs.__getitem__) for each in self.choices)
        for suite in self.study.suites:
            yield tuple(
                next((n for n in each if n != OFF and self.options[n].use == suite.name), each[0])
                for each in self.choices
            )
