"""Labelled rows as the states that they fall in, laid out as `passes.py` takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from classifier.data import binning
from classifier.data.subtypes import passes
from classifier.files.tables.measurements import Measurements
from classifier.model.readings import bin_values
from classifier.model.study import Test
from classifier.support.arrays import Flags, Floats, Integers, normalised

_BLUR, _USUAL_ROWS = 0.12, 200  # A share of a test's bins, for a class of so many rows. More rows need less.
_FEW_STATES = 10


@dataclass(frozen=True, eq=False)
class Binned:
    tests: Sequence[Test]
    firsts: Integers  # Each test's first cell; then the blank, and the end.
    cells: Integers  # Rows by tests.
    truth: Integers
    classes: int

    @classmethod
    def of(cls, tests: Sequence[Test], measured: Mapping[str, Measurements], truth: Integers, classes: int) -> Binned:
        firsts = np.cumsum([0, *(test.size for test in tests), 1])
        cells = np.full((len(truth), len(tests) + -len(tests) % 4), firsts[-2], np.uint32)
        for place, test in enumerate(tests):
            if test.name in measured:
                found = states(test, measured[test.name])
                cells[:, place] = np.where(found < 0, firsts[-2], firsts[place] + found)
        return cls(tests, firsts, cells, truth.astype(np.int64), classes)

    def subset(self, rows: Flags) -> Binned:
        return replace(self, cells=self.cells[rows], truth=self.truth[rows])

    def without(self, places: Sequence[int]) -> Binned:
        """With some tests blank in every row."""
        cells = self.cells.copy()
        cells[:, places] = self.firsts[-2]
        return replace(self, cells=cells)

    @property
    def spans(self) -> list[slice]:
        """Each test's cells."""
        return [slice(*ends) for ends in pairwise(self.firsts[:-1].tolist())]

    @property
    def class_rows(self) -> Integers:
        return np.bincount(self.truth, minlength=self.classes)

    @property
    def caution(self) -> Floats:
        """By cell. It is above 1 for a discrete test of so many states that a subtype would learn them by heart."""
        states = np.array([[1 if test.continuous else test.size] for test in self.tests])
        return self.by_cell(states / _FEW_STATES).clip(1)

    def by_cell(self, by_test: Floats) -> Floats:
        """Each test's row for each of its cells. The blank takes the first test's."""
        return np.repeat([*by_test, by_test[0]], np.diff(self.firsts), axis=0)

    def counts(self, columns: Integers, width: int) -> Floats:
        """Cells by columns, with each row in the column given."""
        places = self.cells * np.int64(width) + columns[:, None]
        return np.bincount(places.ravel(), minlength=self.firsts[-1] * width).reshape(-1, width).astype(float)

    def histograms(self, smoothing: float) -> Floats:
        """Cells by classes, as a fit with no subtypes would have them."""
        counts = self.counts(self.truth, self.classes)
        spans = zip(self.tests, self.spans, strict=True)
        return self.table([binning.smoothed(counts[span].T, test.continuous, smoothing) for test, span in spans])

    def table(self, histograms: Sequence[Floats]) -> Floats:
        """From each test's weights, with a row for each class or subtype."""
        return self.normalised(np.vstack([*(each.T for each in histograms), np.ones(len(histograms[0]))]))

    def normalised(self, table: Floats) -> Floats:
        """It may overwrite the table given."""
        passes.normalise(table := np.ascontiguousarray(table), self.firsts)
        return table

    def blurs(self, rows: float) -> tuple[Floats, Floats]:
        """For `passes.blurred`: each continuous test's matrix S, which shares a bin with its neighbours, and S Sᵀ."""
        width = np.clip(_BLUR * (_USUAL_ROWS * self.classes / rows) ** 0.2, _BLUR / 2, 1.3 * _BLUR)
        found = np.zeros((2, self.firsts[-1], np.diff(self.firsts).max()))
        for test, span in zip(self.tests, self.spans, strict=True):
            bins = np.arange(test.size)
            blur: Floats = np.eye(test.size)
            if test.continuous and test.size > 2:
                blur = normalised(np.exp(-(((bins[:, None] - bins) / (width * test.size)) ** 2) / 2)).T
            found[:, span, : test.size] = blur, blur @ blur.T
        return found[0], found[1]


def states(test: Test, measured: Measurements) -> Integers:
    """−1 for a blank. A value past the edges is in the end bin, and a limit in the bin just beyond it."""
    blank = np.isnan(measured.values)
    values = np.where(blank, 0, measured.nudged)
    found = (bin_values(test, values) - test.has_outer_readings).clip(0, test.size - 1) if test.edges else values
    return np.where(blank, -1, found).astype(np.int64)
