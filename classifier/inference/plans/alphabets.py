"""The readings of a test that a plan tells apart."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from classifier.inference.likelihoods import SensorTable, scores
from classifier.inference.solvers import clustering
from classifier.support.arrays import Floats, Integers
from classifier.support.memo import Memo


@dataclass(frozen=True, eq=False)
class Alphabet:
    """A real reading, even a limit or a blank, counts as the letter whose evidence is most like its own."""

    chances: Floats  # Letters by subtypes.
    directions: Floats  # Of each letter's evidence; and then of a blank's, unless a letter tells nothing already.
    _known: Memo = field(default_factory=lambda: Memo(4))

    @classmethod
    def of(cls, table: SensorTable, most: int) -> Alphabet:
        """Past so many readings, those that tell much the same share a letter."""
        chances, own = table.merged
        if len(chances) <= most:
            return cls(chances, _with_blank(own))
        size = -(-len(chances) // most)
        groups = np.add.reduceat(chances[clustering.order(own.T, size)], np.arange(0, len(chances), size))
        for last in (False, False, False, True):
            directions = (_with_blank if last else _directions)(scores(groups.T))
            groups = np.zeros_like(directions)
            np.add.at(groups, (_directions(own) @ directions.T).argmax(axis=1), chances)
            groups, directions = groups[kept := groups.any(axis=1)], directions[kept]
        blank = _directions(np.zeros((1, own.shape[1])))
        return cls(groups, directions if (directions == blank).all(axis=1).any() else np.vstack([directions, blank]))

    @property
    def size(self) -> int:
        return len(self.chances)

    @cached_property
    def likelihoods(self) -> Floats:
        """With a row for any blank. It has no chance, but a plan must still say what follows it."""
        return np.vstack([self.chances, np.ones((len(self.directions) - self.size, self.chances.shape[1]))])

    def letters(self, log_scores: Floats) -> Integers:
        """For each row of a table of scores."""
        key = hash(log_scores.tobytes())
        return np.asarray(self._known.get(key, lambda: (_directions(log_scores) @ self.directions.T).argmax(axis=1)))


def _directions(log_scores: Floats) -> Floats:
    """Unit vectors, whose products are Bhattacharyya's coefficients."""
    roots = np.exp(log_scores / 2)
    return np.asarray(roots / np.linalg.norm(roots, axis=1, keepdims=True).clip(1e-300))


def _with_blank(log_scores: Floats) -> Floats:
    has_one = (log_scores.min(axis=1) > -1e-12).any()
    return _directions(log_scores if has_one else np.vstack([log_scores, np.zeros(log_scores.shape[1])]))
