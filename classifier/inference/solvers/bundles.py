"""Drawing and scoring every test's reading. Tests go a few to a bundle, which one look-up scores."""

from functools import lru_cache

import numpy as np

from classifier.inference.joint import pooled_scores
from classifier.inference.problem import Problem
from classifier.inference.solvers import weighing
from classifier.inference.solvers.sobol import fill_points, point
from classifier.inference.solvers.sources import Sources, reading_at, thresholds
from classifier.inference.solvers.weighing import BLOCK, Judge, Layout, laid_out
from classifier.support import lanes
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import kernel
from classifier.support.lanes import LANES

_BUNDLE, _BUNDLE_SCORES = 256, 25_000  # The most joint readings of several tests, and the most scores of those.
MANY_CUTS = 256  # Past that, a binary search finds a reading sooner than a comparison of every draw with each.
_BUNDLE_OF, _FIRST_ROW, _STRIDE, _START = range(4)  # What a plan holds of each test.
_LAST_POINT = 2**32 - 1


class Bundles:
    """The subtypes' shares count as a last test, which has one reading."""

    def __init__(self, problem: Problem, sources: Sources, seed: int) -> None:
        model, self._seed, self._sources, true = problem.model, seed, sources, sources.subtypes
        chances = np.concatenate([*sources.chances, true.shares[None]])
        scores = np.concatenate([*(each.scores for each in model.tables), np.log(model.subtypes.shares)[None]])
        layouts = weighing.layout(model.subtypes), weighing.layout(true)
        most = min(_BUNDLE, _BUNDLE_SCORES // max(each.groups[-1] for each in layouts))
        plan = _plan((*map(len, sources.chances), 1), int(most))
        bundled = _bundled(scores, layouts[0], plan)
        believed = model.believed and true.classes == problem.classes
        drawn = bundled[:0] if believed else _bundled(logarithm(chances), layouts[1], plan)
        cuts = _cuts(chances, plan), sources.subtype_cuts
        self._tables = plan, *cuts, scores, bundled, drawn, *layouts, weighing.judge(problem.rule)

    def tally(self, scramblings: Integers, first: int, count: int) -> Floats:
        steps, shifts = self._sources.scrambled(self._seed, scramblings)
        return _tallies(steps, shifts, first, count, *self._tables)


@lru_cache(maxsize=16)
def _plan(readings: tuple[int, ...], most: int) -> Integers:
    """For each test: its bundle, the row at which that starts, its stride there, and where its own table starts.

    A last row ends them.
    """
    plan, bundle, row, size, start = [], 0, 0, 1, 0
    for count in readings:
        if size > 1 and count > 1 and size * count > most:
            bundle, row, size = bundle + 1, row + size, 1
        plan.append((bundle, row, size, start))
        size, start = size * count, start + count
    return np.array([*plan, (bundle + 1, row + size, 0, start)])


@kernel
def _cuts(chances: Floats, plan: Integers) -> Integers:
    """Subtypes by readings. Each test's last is past every point."""
    cuts = np.full(chances.shape[::-1], _LAST_POINT + 1)
    for test in range(len(plan) - 1):
        start, end = plan[test, _START], plan[test + 1, _START]
        own = thresholds(chances[start:end])
        for subtype, cut in np.ndindex(own.shape):
            cuts[subtype, start + cut] = own[subtype, cut]
    return cuts


@kernel
def _bundled(scores: Floats, layout: Layout, plan: Integers) -> Floats:
    """The scores of each bundle's joint readings."""
    bundled = np.zeros((plan[-1, _FIRST_ROW], layout.groups[-1]), np.float32)
    for test in range(len(plan) - 1):
        first, stride, start = plan[test, _FIRST_ROW], plan[test, _STRIDE], plan[test, _START]
        for reading in range(plan[test + 1, _START] - start - 1, -1, -1):
            own = laid_out(scores[start + reading : start + reading + 1], layout)
            for row in range(first, first + stride):
                for i in range(0, bundled.shape[1], LANES):
                    both = lanes.load(bundled, row, i) + lanes.single(lanes.load(own, 0, i))
                    lanes.store(bundled, row + reading * stride, i, both)
    return bundled


@kernel
def _tallies(
    steps: Integers,
    shifts: Integers,
    first: int,
    count: int,
    plan: Integers,
    cuts: Integers,
    subtype_cuts: Integers,
    scores: Floats,
    bundled: Floats,
    true: Floats,
    layout: Layout,
    true_layout: Layout,
    judge: Judge,
) -> Floats:
    """For each scrambling, the weight of its draws by truth and decision. `true` is empty if it is as believed."""
    (scramblings, sources, tests), (classes, outcomes), block = shifts.shape, judge.weights.shape, min(count, BLOCK)
    decided = np.zeros((scramblings, outcomes, classes + -classes % LANES))
    patterns, rows = np.empty((tests, block), np.uint32), np.zeros((plan[-1, _BUNDLE_OF], block), np.uint32)
    believed, offsets = np.empty((block, bundled.shape[1]), np.float32), np.empty(tests, np.uint32)
    drawn = np.empty((block, true.shape[1]), np.float32) if len(true) else believed
    for scrambling in range(scramblings):
        for test in range(tests):  # Every block's points are these, with some of their bits flipped.
            fill_points(patterns[test], steps[scrambling, test], np.uint32(0), 0)
        for source, number in np.ndindex(sources, count // block):
            for test in range(tests):
                offsets[test] = shifts[scrambling, source, test] ^ point(
                    steps[scrambling, test], first + number * block
                )
            _fill_rows(rows, patterns, offsets, plan, cuts, subtype_cuts, source, true_layout.starts)
            _fill_sums(believed, bundled, rows)
            winners = weighing.clear_winners(believed, weighing.to_odds(believed, layout.groups), tests, judge)
            if len(true):
                _fill_sums(drawn, true, rows)
                weighing.to_odds(drawn, true_layout.groups)
            shares = weighing.add_decisions(decided[scrambling], winners, drawn, len(true_layout.groups) - 1)
            close = weighing.close_calls(winners)
            if len(close):
                exact = pooled_scores(scores, _unbundled(rows, close, plan), layout.starts)
                weighing.add_close_calls(decided[scrambling], close, exact, drawn, shares, judge)
    return decided[:, :, :classes].transpose(0, 2, 1)


@kernel
def _fill_rows(
    rows: Integers,
    patterns: Integers,
    offsets: Integers,
    plan: Integers,
    cuts: Integers,
    subtype_cuts: Integers,
    source: int,
    starts: Integers,
) -> None:
    """Each bundle's row, for a block of one source's draws."""
    (tests, draws), own, kinds = patterns.shape, starts[source], starts[source + 1] - starts[source]
    subtypes = np.empty(draws, np.int64)
    for draw in range(draws):
        subtypes[draw] = own
    for draw in range(draws if kinds > 1 else 0):
        subtypes[draw] += reading_at(patterns[-1, draw] ^ offsets[-1], subtype_cuts, source, 0, kinds - 1)
    for test in range(tests):
        bundle, stride, offset = plan[test, _BUNDLE_OF], np.uint32(plan[test, _STRIDE]), offsets[test]
        start, last = plan[test, _START], plan[test + 1, _START] - 1
        if stride == 1:
            row = np.uint32(plan[test, _FIRST_ROW])
            for draw in range(draws):
                rows[bundle, draw] = row
        if kinds > 1 or last - start > MANY_CUTS:
            for draw in range(draws):
                rows[bundle, draw] += stride * reading_at(
                    patterns[test, draw] ^ offset, cuts, subtypes[draw], start, last
                )
            continue
        for cut in range(start, last, 3):
            one, two, three = cuts[own, cut], cuts[own, cut + 1], cuts[own, min(cut + 2, last)]
            a, b, c = np.uint32(one), np.uint32(two), np.uint32(three)
            # A cut that is past every point wraps round to 0, and so must add nothing.
            x, y, z = _step(stride, one), _step(stride, two), _step(stride, three)
            for draw in range(draws):
                at, none = np.uint32(patterns[test, draw] ^ offset), np.uint32(0)
                rows[bundle, draw] += (x if at >= a else none) + (y if at >= b else none) + (z if at >= c else none)


@kernel
def _step(stride: np.uint32, cut: int) -> np.uint32:
    return stride if cut <= _LAST_POINT else np.uint32(0)


@kernel
def _unbundled(rows: Integers, draws: Integers, plan: Integers) -> Integers:
    """Tests by some of the draws: rows of the tests' own tables."""
    places = np.empty((len(plan) - 1, len(draws)), np.uint32)
    for test in range(len(places)):
        start, stride = plan[test, _START], np.uint32(plan[test, _STRIDE])
        readings = np.uint32(plan[test + 1, _START] - start)
        for case, draw in enumerate(draws):
            joint = np.uint32(rows[plan[test, _BUNDLE_OF], draw] - plan[test, _FIRST_ROW])
            places[test, case] = start + np.uint32(joint // stride) % readings
    return places


@kernel
def _fill_sums(sums: Floats, table: Floats, rows: Integers) -> None:
    """Four bundles at a time, whose scores then stay in the processor's cache."""
    (draws, width), fours = sums.shape, len(rows) // 4 * 4
    sums.reshape(-1)[:] = 0
    for n in range(0, fours, 4):
        for draw in range(draws):
            a, b, c, d, i = rows[n, draw], rows[n + 1, draw], rows[n + 2, draw], rows[n + 3, draw], 0
            while i < width:
                some = lanes.load(table, a, i) + lanes.load(table, b, i)
                more = lanes.load(table, c, i) + lanes.load(table, d, i)
                lanes.store(sums, draw, i, lanes.load(sums, draw, i) + (some + more))
                i += LANES
    for n in range(fours, len(rows)):
        for i in range(0, width, LANES):
            for draw in range(draws):
                lanes.store(sums, draw, i, lanes.load(sums, draw, i) + lanes.load(table, rows[n, draw], i))
