"""The quick way to draw, where no class has subtypes: tests go a few to a bundle, which one look-up scores."""

import numpy as np

from classifier.inference.problem import Problem
from classifier.inference.solvers import sobol
from classifier.inference.solvers.sobol import fill_points
from classifier.inference.solvers.sources import Sources, thresholds
from classifier.inference.solvers.weighing import BLOCK, add_decisions
from classifier.support import lanes
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import kernel
from classifier.support.lanes import LANES

MOST_READINGS = 512  # Of one test. Past that, a binary search finds a reading sooner.
_BUNDLE = 128  # The most joint readings of several tests, so that their scores stay in the processor's cache.


class Bundles:
    def __init__(self, problem: Problem, sources: Sources, seed: int) -> None:
        model, self._rule, self._seed = problem.model, problem.rule, seed
        self._width, self._positions = sources.subtypes.classes, tuple(sources.positions)
        chances = np.concatenate(sources.chances)
        scores = np.concatenate([each.scores for each in model.tables])
        self._starts = np.cumsum([0, *map(len, sources.chances)])
        self._cuts, self._layout = _cuts(chances, self._starts), _layout(self._starts)
        self._scores = _bundled(lanes.padded(scores), self._starts, self._layout)
        believed = model.believed and self._width == problem.classes
        self._true = (
            self._scores[:0] if believed else _bundled(lanes.padded(logarithm(chances)), self._starts, self._layout)
        )

    def tally(self, scramblings: Integers, first: int, count: int) -> Floats:
        steps, shifts = sobol.scrambled(self._positions, self._width, self._seed, tuple(scramblings.tolist()))
        tables = self._starts, self._cuts, self._layout, self._scores, self._true
        return _tallies(steps, shifts, first, count, *tables, self._rule.weights, self._rule.log_weights)


@kernel
def _cuts(chances: Floats, starts: Integers) -> Integers:
    """Sources by readings. Each test's last is not used."""
    cuts = np.zeros(chances.shape[::-1], np.int64)
    for test in range(len(starts) - 1):
        cuts[:, starts[test] : starts[test + 1] - 1] = thresholds(chances[starts[test] : starts[test + 1]])
    return cuts


@kernel
def _layout(starts: Integers) -> Integers:
    """For each test: its bundle, the row at which that starts, and the test's stride there. A last row ends them."""
    layout, bundle, row, size = np.zeros((len(starts), 3), np.int64), 0, 0, 1
    for test in range(len(starts) - 1):
        readings = starts[test + 1] - starts[test]
        if test and size * readings > _BUNDLE:
            bundle, row, size = bundle + 1, row + size, 1
        layout[test, 0], layout[test, 1], layout[test, 2] = bundle, row, size
        size *= readings
    layout[-1, 0], layout[-1, 1] = bundle + 1, row + size
    return layout


@kernel
def _bundled(scores: Floats, starts: Integers, layout: Integers) -> Floats:
    """The scores of each bundle's joint readings."""
    bundled = np.zeros((layout[-1, 1], scores.shape[1]))
    for test in range(len(starts) - 1):
        first, stride = layout[test, 1], layout[test, 2]
        for reading in range(starts[test + 1] - starts[test] - 1, -1, -1):
            for row in range(first, first + stride):
                for i in range(0, scores.shape[1], LANES):
                    both = lanes.load(bundled, row, i) + lanes.load(scores, starts[test] + reading, i)
                    lanes.store(bundled, row + reading * stride, i, both)
    return bundled


@kernel
def _tallies(
    steps: Integers,
    shifts: Integers,
    first: int,
    count: int,
    starts: Integers,
    cuts: Integers,
    layout: Integers,
    scores: Floats,
    true: Floats,
    weights: Floats,
    log_weights: Floats,
) -> Floats:
    """For each scrambling, the weight of its draws by truth and decision. `true` is empty if it is as believed."""
    (scramblings, sources, tests), (classes, outcomes), block = shifts.shape, weights.shape, min(count, BLOCK)
    decided = np.zeros((scramblings, outcomes, scores.shape[1]))
    points, rows = np.empty(block, np.uint32), np.zeros((layout[-1, 0], block), np.uint32)
    believed = np.empty((block, scores.shape[1]))
    drawn = np.empty((block, true.shape[1])) if len(true) else believed
    for scrambling, source in np.ndindex(scramblings, sources):
        for start in range(first, first + count, block):
            for test in range(tests):
                bundle, row, stride = layout[test, 0], layout[test, 1], layout[test, 2]
                if stride == 1:
                    rows[bundle, :] = row
                fill_points(points, steps[scrambling, test], shifts[scrambling, source, test], start)
                _add_readings(rows[bundle], points, cuts[source, starts[test] : starts[test + 1] - 1], stride)
            _fill_sums(believed, scores, rows)
            if len(true):
                _fill_sums(drawn, true, rows)
            add_decisions(decided[scrambling], believed, drawn, weights, log_weights)
    return decided[:, :, :classes].transpose(0, 2, 1)


@kernel
def _add_readings(rows: Integers, points: Integers, cuts: Integers, stride: int) -> None:
    """Add to each draw's row the reading that its point falls on, times a stride."""
    step = np.uint32(stride)
    for cut in cuts:
        if cut < 2**32:
            edge = np.uint32(cut)
            for draw in range(len(points)):
                rows[draw] += step if points[draw] >= edge else np.uint32(0)


@kernel
def _fill_sums(sums: Floats, table: Floats, rows: Integers) -> None:
    """Two draws at a time, since each addition must wait for the last."""
    for draw in range(0, len(sums), 2):
        for i in range(0, sums.shape[1], LANES):
            one, other = lanes.load(table, rows[0, draw], i), lanes.load(table, rows[0, draw + 1], i)
            for bundle in range(1, len(rows)):
                one = one + lanes.load(table, rows[bundle, draw], i)
                other = other + lanes.load(table, rows[bundle, draw + 1], i)
            lanes.store(sums, draw, i, one)
            lanes.store(sums, draw + 1, i, other)
