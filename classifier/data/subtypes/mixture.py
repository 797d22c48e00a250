"""Fitting each class as a mixture of subtypes. docs/methods.md gives the steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifier.data.subtypes import passes
from classifier.data.subtypes.binned import Binned
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers

_ROUNDS, _RAKES, _STEPS = 15, 5, 20
_CLASS_ROWS = 2  # What its class's histogram is worth to each subtype's.
_RATE, _MOMENTUM, _STEADYING_ROWS = 2, 0.8, 5
_NARROWING = 1.4
_FLOOR = 1e-9  # For a state that no row has, which would otherwise give 0/0.


@dataclass(frozen=True, eq=False)
class Mixture:
    subtypes: Subtypes
    table: Floats  # Cells by subtypes.
    copies: tuple[Sequence[int], ...] = ()  # The places of each set of tests that it ties together.

    @classmethod
    def independent(cls, histograms: Floats) -> Mixture:
        return cls(Subtypes.whole(histograms.shape[1]), histograms + _FLOOR)

    @classmethod
    def fitted(cls, rows: Binned, histograms: Floats, counts: Integers) -> Mixture:
        """With at most so many subtypes for each class, whose own histograms are given."""
        blur, double_blur = rows.blurs(len(rows.truth))
        clustered = _clustered(rows, histograms + _FLOOR, counts, blur)
        return clustered.raked(rows, histograms + _FLOOR).sharpened(rows, double_blur)

    def expected_counts(self, rows: Binned) -> tuple[Floats, Floats]:
        return passes.expected_counts(rows.cells, rows.truth, self.table, self.subtypes.shares, self.subtypes.starts)

    def brier_scores(self, rows: Binned) -> Floats:
        return passes.brier_scores(rows.cells, rows.truth, self.table, self.subtypes.shares, self.subtypes.starts)

    def raked(self, rows: Binned, histograms: Floats) -> Mixture:
        """As `Subtypes.raked`, for all the tests at once."""
        subtypes, table = self.subtypes, self.table
        for _ in range(_RAKES):
            table = rows.normalised(
                table * (histograms / subtypes.pooled(table.T).T.clip(1e-300)).take(subtypes.owners, axis=1)
            )
        return Mixture(subtypes, table)

    def narrowed(self, rows: Binned) -> Mixture:
        """With some of the blur taken out of each continuous test, which would make it understate the sensors."""
        powers = rows.by_cell(np.array([[_NARROWING if test.continuous else 1] for test in rows.tests]))
        return replace(self, table=rows.normalised(self.table**powers))

    def sharpened(self, rows: Binned, double_blur: Floats, share: float = 1) -> Mixture:
        """Gradient steps on the chance of each row's own class.

        If these are only a share of the rows learnt, steps are shorter by its square, since the rest cannot object.
        """
        subtypes, table, velocity = self.subtypes, self.table.copy(), np.zeros_like(self.table)
        weights = len(rows.truth) / rows.classes / rows.class_rows.clip(1)
        rates = (
            _RATE
            * share
            / rows.caution**2
            / (subtypes.shares * len(rows.truth) / share / rows.classes + _STEADYING_ROWS)
        )
        for step in range(_STEPS):
            counts = passes.mistaken_counts(
                rows.cells, rows.truth, table, subtypes.shares, subtypes.starts, weights, step
            )
            passes.to_slopes(counts, table, rows.firsts)
            passes.step(table, velocity, passes.blurred(counts, rows.firsts, double_blur), rates, _MOMENTUM)
            passes.normalise(table, rows.firsts)
        return Mixture(subtypes, table)


def _clustered(rows: Binned, histograms: Floats, counts: Integers, blur: Floats) -> Mixture:
    """By expectation-maximisation, from rows dealt at random among their class's subtypes."""
    layout = Subtypes.weighted(counts, np.ones(counts.sum()))
    dealt = (
        layout.starts[rows.truth] + np.random.default_rng(0).integers(0, 2**31, len(rows.truth)) % counts[rows.truth]
    )
    seen, sizes = rows.counts(dealt, layout.size), np.bincount(dealt, minlength=layout.size) + 0.0
    borrowed = _CLASS_ROWS * rows.caution * histograms.take(layout.owners, axis=1)
    for done in range(_ROUNDS + 1):
        table = rows.normalised(passes.blurred(seen, rows.firsts, blur) + borrowed)
        if done < _ROUNDS:
            seen, sizes = Mixture(Subtypes.weighted(counts, sizes + _FLOOR), table).expected_counts(rows)
    # A class keeps its largest subtype, however few its rows.
    kept = (sizes > 0.5) | (sizes == np.maximum.reduceat(sizes, layout.starts[:-1])[layout.owners])
    return Mixture(Subtypes.weighted(np.bincount(layout.owners[kept]), sizes[kept] + _FLOOR), table.compress(kept, 1))
