"""The best mixture of the rules tried so far, by linear programming. Its dual says which rule to try next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import highspy
import numpy as np

from classifier.support.arrays import Floats
from classifier.trade.rules.criteria import Tangent

_PENALTY = 1e3  # For each unit by which a firm criterion is missed. It keeps the programme feasible.
_WORST = -1e8  # A slack below this is no more use to know, and would upset the solver.
_MOST_CUTS = 4  # Rounds of new tangents for each solution.


class Concave(Protocol):
    """A criterion, of whatever it is that mixes."""

    @property
    def curved(self) -> bool: ...

    def slack(self, outcomes: Floats, /) -> float: ...

    def tangent(self, outcomes: Floats, /) -> Tangent: ...


@dataclass(frozen=True, eq=False)
class Solution:
    slack: float  # The least that the mixture leaves, less a penalty if it misses a firm criterion.
    mixture: Floats
    multipliers: Floats  # By criterion.
    tangent: Tangent  # All of them, weighed by their multipliers.


def quiet_solver() -> highspy.Highs:
    """For programmes so small that preparing them would take longer than solving them."""
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")
    return highs


class Programme:
    """Make the least slack of the elastic criteria greatest, while the firm ones have none below zero."""

    def __init__(self, elastic: Sequence[Concave], firm: Sequence[Concave], tried: Sequence[Floats]) -> None:
        self._criteria, self._elastic = [*elastic, *firm], len(elastic)
        self._tried: list[Floats] = []
        self._tangents: list[Tangent] = []
        self._owners: list[int] = []  # Each tangent's criterion.
        self._highs = quiet_solver()
        # The first column is the least slack, and the second the miss. The first row makes the mixture whole.
        self._highs.addCol(-1, -np.inf, np.inf, 0, np.zeros(0, np.int32), np.zeros(0))
        self._highs.addCol(_PENALTY, 0, np.inf, 0, np.zeros(0, np.int32), np.zeros(0))
        self._highs.addRow(1, 1, 0, np.zeros(0, np.int32), np.zeros(0))
        for outcomes in tried:
            self.add(outcomes)
        for place in range(len(self._criteria)):
            self._cut(place, np.mean(tried, axis=0))

    def add(self, outcomes: Floats) -> None:
        values = np.array([1, *(max(each.at(outcomes), _WORST) for each in self._tangents)], float)
        self._highs.addCol(0, 0, np.inf, len(values), np.arange(len(values), dtype=np.int32), values)
        self._tried.append(outcomes)

    def _cut(self, place: int, outcomes: Floats) -> None:
        tangent, elastic = self._criteria[place].tangent(outcomes), place < self._elastic
        values = np.array([-elastic, not elastic, *(max(tangent.at(each), _WORST) for each in self._tried)], float)
        self._highs.addRow(0, np.inf, len(values), np.arange(len(values), dtype=np.int32), values)
        self._tangents.append(tangent)
        self._owners.append(place)

    def solve(self) -> Solution | None:
        """None if it stalls."""
        for _ in range(_MOST_CUTS):
            self._highs.run()
            if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                return None
            solution, tangents = self._highs.getSolution(), [*self._tangents]
            claimed, missed, *shares = solution.col_value
            multipliers = np.abs(solution.row_dual[1:])
            mixture = np.tensordot(shares, self._tried, axes=1)
            slacks = [each.slack(mixture) for each in self._criteria]
            overstated = [
                place
                for place, slack in enumerate(slacks)
                if self._criteria[place].curved and slack < (claimed if place < self._elastic else -missed) - 1e-4
            ]
            for place in overstated:
                self._cut(place, mixture)
            if not overstated:
                break
        constant = float(multipliers @ [each.constant for each in tangents])
        weights = np.tensordot(multipliers, [each.weights for each in tangents], axes=1)
        by_criterion = np.bincount(self._owners[: len(tangents)], multipliers).astype(float)
        least = min(slacks[: self._elastic]) - _PENALTY * missed
        return Solution(least, mixture, by_criterion, Tangent(constant, weights))
