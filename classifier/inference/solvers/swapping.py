"""Estimates of one problem with a few tables swapped. The other tests' scores are summed only once."""

from collections.abc import Iterable, Sequence

import numpy as np

from classifier.inference.joint import pooled_scores
from classifier.inference.likelihoods import SensorTable
from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import estimate, tilting, weighing
from classifier.inference.solvers.estimate import SCRAMBLINGS
from classifier.inference.solvers.sources import Points
from classifier.inference.solvers.weighing import BLOCK, Judge, Layout, laid_out
from classifier.support import lanes
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import CORES, kernel
from classifier.support.lanes import LANES
from classifier.support.memo import Memo

MOST_SWAPPED = 2
_FEWEST_POINTS = 16  # Of one scrambling, for each class.
_USUAL_VALUES, _MOST_VALUES = 1.4e6, 3e6  # Draws times columns: that more points may come to, and that the fewest may.


def applies(problem: Problem) -> bool:
    """A plan's steps depend on every reading."""
    values = _FEWEST_POINTS * SCRAMBLINGS * problem.classes * weighing.layout(problem.model.subtypes).groups[-1]
    return not problem.task and problem.model.believed and values <= _MOST_VALUES


class Swapping:
    """Its draws are the first of `estimate.solve`'s, as many as the budget and the precision call for."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        model, classes = problem.model, problem.classes
        self._layout = layout = weighing.layout(model.subtypes)
        columns, deciding = layout.groups[-1], 0 if len(problem.rule.log_weights) else classes**2 / 32
        affordable = budget.estimate / (classes * (20 + deciding + 1.5 * columns))
        draws = min(affordable, _USUAL_VALUES / classes / columns, 16 / budget.precision)
        count = max(_FEWEST_POINTS, 2 ** int(np.log2(max(draws / SCRAMBLINGS, 1))))
        self._problem, self._draws, self._rests = problem, count * SCRAMBLINGS, Memo(CORES)
        sources = tilting.sources(model, ())
        self._points = Points(sources, np.full(classes, count), budget.seed, np.arange(SCRAMBLINGS))
        # Apart, since −∞ cannot be taken away again.
        self._sums = np.tile(laid_out(np.log(model.subtypes.shares)[None], layout), (self._draws * classes, 1))
        self._ruled_out = np.zeros(self._sums.shape, np.int16)
        for place, table in enumerate(model.tables):
            readings = self._points.readings(place, table.chances)
            _add(self._sums, self._ruled_out, laid_out(table.scores, layout), readings)

    def _read(self, problem: Problem, places: Sequence[int]) -> tuple[list[SensorTable], Integers]:
        """Some tables, and each draw's rows when those are put end to end."""
        tables = [problem.model.tables[place] for place in places]
        rows, start = np.empty((len(tables), len(self._sums)), np.uint32), 0
        for row, place, table in zip(rows, places, tables, strict=True):
            np.add(self._points.readings(place, table.chances), start, out=row)
            start += len(table.chances)
        return tables, rows

    def _joined(self, scores: Iterable[Floats]) -> Floats:
        return laid_out(np.concatenate([np.zeros((0, len(self._layout.columns))), *scores]), self._layout)

    def _rest(self, places: Sequence[int]) -> Floats:
        tables, rows = self._read(self._problem, places)
        return _without(self._sums, self._ruled_out, self._joined(each.scores for each in tables), rows)

    def solve(self, problem: Problem, places: Sequence[int]) -> Result:
        """`problem` is this one's, but for the tables at those places."""
        rest, (tables, rows) = self._rests.get(tuple(places), lambda: self._rest(places)), self._read(problem, places)
        scores = self._joined(each.scores for each in tables)
        true = self._joined(() if problem.model.believed else (logarithm(each.chances) for each in tables))
        tallies = _tallies(rest, rows, scores, true, self._layout, weighing.judge(problem.rule))
        return estimate.summary(problem, tallies, self._draws)


@kernel
def _add(sums: Floats, ruled_out: Integers, scores: Floats, readings: Integers) -> None:
    for draw, reading in enumerate(readings):
        for i in range(sums.shape[1]):
            impossible = scores[reading, i] == -np.inf
            sums[draw, i] += 0.0 if impossible else scores[reading, i]
            ruled_out[draw, i] += impossible


@kernel
def _without(sums: Floats, ruled_out: Integers, scores: Floats, rows: Integers) -> Floats:
    rest, others = np.empty_like(sums), np.empty(sums.shape[1], np.int16)
    for draw in range(len(sums)):
        for i in range(sums.shape[1]):
            rest[draw, i], others[i] = sums[draw, i], ruled_out[draw, i]
        for table in range(len(rows)):
            row = rows[table, draw]
            for i in range(sums.shape[1]):
                impossible = scores[row, i] == -np.inf
                rest[draw, i] -= 0.0 if impossible else scores[row, i]
                others[i] -= impossible
        for i in range(sums.shape[1]):
            rest[draw, i] = -np.inf if others[i] else rest[draw, i]
    return rest


@kernel
def _fill_sums(sums: Floats, rest: Floats, scores: Floats, rows: Integers, first: int) -> None:
    for draw in range(len(sums)):
        for i in range(0, sums.shape[1], LANES):
            total = lanes.load(rest, first + draw, i)
            for table in range(len(rows)):
                total = total + lanes.load(scores, rows[table, np.uint64(first + draw)], i)
            lanes.store(sums, draw, i, lanes.single(total))


@kernel
def _tallies(rest: Floats, rows: Integers, scores: Floats, true: Floats, layout: Layout, judge: Judge) -> Floats:
    """Scramblings by true classes by outcomes. `true` is empty if it is as believed."""
    (classes, outcomes), draws = judge.weights.shape, len(rest) // SCRAMBLINGS
    decided = np.zeros((SCRAMBLINGS, outcomes, classes + -classes % LANES))
    for scrambling in range(SCRAMBLINGS):
        for first in range(scrambling * draws, (scrambling + 1) * draws, BLOCK):
            believed = np.empty((min(BLOCK, (scrambling + 1) * draws - first), rest.shape[1]), np.float32)
            drawn = np.empty_like(believed) if len(true) else believed
            _fill_sums(believed, rest, scores, rows, first)
            winners = weighing.clear_winners(believed, weighing.to_odds(believed, layout.groups), 1, judge)
            if len(true):
                _fill_sums(drawn, rest, true, rows, first)
                weighing.to_odds(drawn, layout.groups)
            shares = weighing.add_decisions(decided[scrambling], winners, drawn, len(layout.groups) - 1)
            close = weighing.close_calls(winners)
            if len(close):
                exact = _exact_scores(rest, rows, scores, layout, first + close)
                weighing.add_close_calls(decided[scrambling], close, exact, drawn, shares, judge)
    return decided[:, :, :classes].transpose(0, 2, 1)


@kernel
def _exact_scores(rest: Floats, rows: Integers, scores: Floats, layout: Layout, draws: Integers) -> Floats:
    """Classes by some of the draws."""
    sums, cases = np.empty((len(draws), len(layout.columns))), np.empty((1, len(draws)), np.uint32)
    for case, draw in enumerate(draws):
        cases[0, case] = case
        for subtype, column in enumerate(layout.columns):
            sums[case, subtype] = rest[draw, column]
            for table in range(len(rows)):
                sums[case, subtype] += scores[rows[table, draw], column]
    return pooled_scores(sums, cases, layout.starts)
