"""Estimates of one problem with a few tables swapped. The other tests' scores are summed only once."""

from collections.abc import Sequence

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import estimate, tilting, weighing
from classifier.inference.solvers.estimate import SCRAMBLINGS
from classifier.inference.solvers.sources import Points
from classifier.support import lanes
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import CORES
from classifier.support.memo import Memo

MOST_SWAPPED = 2
_FEWEST_POINTS = 16  # Of one scrambling, for each class.
_USUAL_VALUES, _MOST_VALUES = 1e6, 3e6  # Draws times subtypes: that more points may come to, and that the fewest may.


def applies(problem: Problem) -> bool:
    """A plan's steps depend on every reading."""
    values = _FEWEST_POINTS * SCRAMBLINGS * problem.classes * problem.model.subtypes.size
    return not problem.task and problem.model.believed and values <= _MOST_VALUES


class Swapping:
    """Its draws are the first of `estimate.solve`'s, as many as the budget and the precision call for."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        model, classes = problem.model, problem.classes
        subtypes, deciding = model.subtypes.size, 0 if len(problem.rule.log_weights) else classes**2 / 8
        affordable = budget.estimate / (classes * (15 + deciding + subtypes * (10 if model.split else 3)))
        draws = min(affordable, _USUAL_VALUES / classes / subtypes, 16 / budget.precision)
        count = max(_FEWEST_POINTS, 2 ** int(np.log2(max(draws / SCRAMBLINGS, 1))))
        self._problem, self._draws, self._rests = problem, count * SCRAMBLINGS, Memo(CORES)
        sources = tilting.sources(model, ())
        self._points = Points(sources, np.full(classes, count), budget.seed, np.arange(SCRAMBLINGS))
        # Apart, since −∞ cannot be taken away again.
        self._sums = np.zeros((self._draws * classes, subtypes))
        self._ruled_out = np.zeros(self._sums.shape, np.int16)
        for place in range(len(model.tables)):
            self._add(self._sums, self._ruled_out, place, 1)

    def _add(self, sums: Floats, ruled_out: Integers, place: int, sign: int) -> None:
        table = self._problem.model.tables[place]
        readings, impossible = self._points.readings(place, table.chances), table.scores == -np.inf
        sums += (sign * np.where(impossible, 0, table.scores)).take(readings, axis=0)
        if impossible.any():
            ruled_out += (sign * impossible).astype(np.int16).take(readings, axis=0)

    def _rest(self, places: Sequence[int]) -> Floats:
        sums, ruled_out = self._sums.copy(), self._ruled_out.copy()
        for place in places:
            self._add(sums, ruled_out, place, -1)
        sums[ruled_out > 0] = -np.inf
        return sums if self._problem.model.split else lanes.padded(sums)

    def solve(self, problem: Problem, places: Sequence[int]) -> Result:
        """`problem` is this one's, but for the tables at those places."""
        rest = self._rests.get(tuple(places), lambda: self._rest(places))
        tables = [problem.model.tables[place] for place in places]
        readings = [self._points.readings(place, each.chances) for place, each in zip(places, tables, strict=True)]

        def with_rest(scores: Sequence[Floats]) -> Floats:
            measured = [*zip(scores, readings, strict=True)]
            if problem.model.split:
                every = [(rest, np.arange(len(rest))), *measured]
                return lanes.padded(joint_scores(problem.model.subtypes, len(rest), every).T)
            total = rest
            for table, rows in measured:
                total = np.add(total, own := lanes.padded(table).take(rows, axis=0), out=own)
            return total

        scores = with_rest([each.scores for each in tables])
        drawn = scores if problem.model.believed else with_rest([logarithm(each.chances) for each in tables])
        return estimate.summary(problem, weighing.tallied(problem.rule, scores, drawn, SCRAMBLINGS), self._draws)
