"""Subtypes: the kinds of object within a class. Tests are independent within a subtype, and so not within the class."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from classifier.support.arrays import Floats, Integers, normalised


@dataclass(frozen=True, eq=False)
class Subtypes:
    """Every class's, numbered in one run. A class that is not split counts as one."""

    counts: Integers  # For each class.
    shares: Floats  # Of each subtype, within its class.

    @classmethod
    def of(cls, by_class: Iterable[Mapping[str, float]]) -> Subtypes:
        """From each class's relative shares."""
        weights = [[*each.values()] or [1] for each in by_class]
        return cls.weighted(np.array([*map(len, weights)]), np.array([w for each in weights for w in each], float))

    @classmethod
    def weighted(cls, counts: Integers, weights: Floats) -> Subtypes:
        owners = np.repeat(np.arange(len(counts)), counts)
        return cls(counts, weights / np.bincount(owners, weights)[owners])

    @classmethod
    def whole(cls, classes: int) -> Subtypes:
        return cls(np.ones(classes, np.int64), np.ones(classes))

    @property
    def classes(self) -> int:
        return len(self.counts)

    @property
    def size(self) -> int:
        return len(self.shares)

    @property
    def split(self) -> bool:
        return self.size > self.classes

    @cached_property
    def starts(self) -> Integers:
        """Where each class's begin, and where the last one's end."""
        return np.cumsum([0, *self.counts])

    @cached_property
    def owners(self) -> Integers:
        """Each subtype's class."""
        return np.repeat(np.arange(self.classes), self.counts)

    @cached_property
    def spans(self) -> list[slice]:
        """Each class's subtypes."""
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    def pooled(self, table: Floats) -> Floats:
        """A row for each class, from one for each subtype."""
        return np.add.reduceat((table.T * self.shares).T, self.starts[:-1]) if self.split else table

    def summed_logs(self, logs: Floats, axis: int = 0) -> Floats:
        """Each class's log-likelihoods, from its subtypes' with their log shares already added."""
        return np.logaddexp.reduceat(logs, self.starts[:-1], axis=axis)

    def joined(self, more: Subtypes) -> Subtypes:
        return Subtypes(np.concatenate([self.counts, more.counts]), np.concatenate([self.shares, more.shares]))

    def raked(self, histograms: Floats, targets: Floats, rounds: int) -> Floats:
        """Histograms, subtypes by states, moved together toward adding up to their classes' targets.

        This is iterative proportional fitting, so the odds ratios between subtypes and states stay as they were.
        """
        if not self.split:
            return targets
        # Subtypes do not differ in a state that none of them had.
        histograms = np.where(self.pooled(histograms)[self.owners] > 0, histograms, targets[self.owners])
        for _ in range(rounds):
            histograms = histograms * (targets / self.pooled(histograms).clip(1e-300))[self.owners]
            histograms = normalised(histograms + 1e-300 * targets[self.owners])
        return histograms


Weights = Sequence[float]
Histogram = Weights | Mapping[str, Weights]  # A class's: one for all its subtypes, or one for each.


def rows(histogram: Histogram, subtypes: Collection[str]) -> list[Weights]:
    """One for each subtype, or one for a class that has none."""
    return (
        [histogram[name] for name in subtypes] if isinstance(histogram, Mapping) else [histogram] * (len(subtypes) or 1)
    )


def by_subtype(histogram: Histogram, subtypes: Collection[str]) -> dict[str, Weights]:
    return dict(zip(subtypes, rows(histogram, subtypes), strict=True))


def with_each(histograms: Mapping[str, Histogram], change: Callable[[Weights], Weights]) -> dict[str, Histogram]:
    """A test's histograms, with every class's and subtype's changed alike."""
    return {
        name: {subtype: change(row) for subtype, row in each.items()} if isinstance(each, Mapping) else change(each)
        for name, each in histograms.items()
    }


def class_weights(histogram: Histogram, shares: Mapping[str, float]) -> Weights:
    """The class's own histogram, on the mean scale of its subtypes'."""
    if not isinstance(histogram, Mapping):
        return histogram
    weights, parts = np.array(rows(histogram, shares), float), normalised([*shares.values()])
    return list((parts @ normalised(weights) * (parts @ weights.sum(axis=1))).tolist())


def with_class_weights(histogram: Histogram, shares: Mapping[str, float], weights: Weights) -> Histogram:
    """With its subtypes moved together, so that the class's own histogram is the one given."""
    if not isinstance(histogram, Mapping) or min(weights) < 0 or not any(weights):
        return weights  # The study then says what is wrong with them.
    subtypes, target = Subtypes.of([shares]), normalised([weights])
    stated = normalised(rows(histogram, shares))
    # What a subtype rules out stays so, unless the target cannot then be met.
    for room in (0, 1e-2, 1):
        moved: Floats = (1 - room) * stated + room * target
        for _ in range(20):
            moved = subtypes.raked(moved, target, 25)
            if np.abs(subtypes.pooled(moved) - target).max() < 1e-12:
                scaled = (moved * (moved > 1e-200) * sum(weights)).tolist()
                return {name: tuple(float(f"{w:.12g}") for w in row) for name, row in zip(shares, scaled, strict=True)}
    return weights
