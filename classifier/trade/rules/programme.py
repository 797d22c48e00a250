"""The best mixture of the rules tried so far, by linear programming. Its dual says which rule to try next."""

from collections.abc import Sequence

import highspy
import numpy as np

from classifier.support.arrays import Floats
from classifier.trade.rules.criteria import Criterion, Tangent

_PENALTY = 1e3  # For each unit by which a firm criterion is missed. It keeps the programme feasible.
_WORST = -1e8  # A slack below this is no more use to know, and would upset the solver.
_MOST_CUTS = 4  # Rounds of new tangents for each solution.


def quiet_solver() -> highspy.Highs:
    """For programmes so small that preparing them would take longer than solving them."""
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")
    return highs


class Programme:
    """Make the least slack of the elastic criteria greatest, while the firm ones have none below zero."""

    def __init__(self, elastic: Sequence[Criterion], firm: Sequence[Criterion], tried: Sequence[Floats]) -> None:
        self._criteria, self._elastic = [*elastic, *firm], len(elastic)
        self._tried: list[Floats] = []
        self._tangents: list[Tangent] = []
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

    def solve(self) -> tuple[float, Tangent] | None:
        """The least slack that a mixture reaches, and the tangents weighed by their multipliers. None if it stalls."""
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
        return min(slacks[: self._elastic]) - _PENALTY * missed, Tangent(constant, weights)
