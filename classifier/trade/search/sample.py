"""Scoring many designs at once on one fixed sample of readings. These scores only steer: results are re-scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.inference.rule import Rule
from classifier.inference.solvers import sobol
from classifier.inference.solvers.estimate import add_readings, thresholds
from classifier.inference.solvers.sobol import fill_points
from classifier.model.study import Study
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import StudyError
from classifier.support.kernels import CORES, in_parallel, kernel, vector_kernel
from classifier.support.progress import Progress
from classifier.trade.search.space import Option

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_BLOCK = 256
_TINY, _HUGE = np.float32(1e-18), np.float32(1e18)  # Products of two stay clear of slow denormals and overflow.
_LAST_RESORT = 1e-12  # The weight of a class that costs nothing to miss, which still beats one that is ruled out.
_TIE = np.float32(1 - 1e-5)

# What is kept of each design, by class. The last two are the mean posteriors of the true class and of the winner.
DETECTION, FALSE_ALARM, SOFT, CONFIDENCE = range(4)


@dataclass(frozen=True, eq=False)
class Sample:
    readings: Integers  # Options by draws: rows of `likelihoods`. The draws are in order of true class.
    likelihoods: Floats  # Rows by classes.
    counts: Integers  # Of each class's draws.
    draws: float  # For a usual class. It sets the band around a score.

    @classmethod
    def of(cls, readings: Iterable[Integers], scores: Sequence[Floats], counts: Integers, draws: float) -> "Sample":
        """From each option's readings and its table of log scores."""
        starts = np.cumsum([0, *map(len, scores)])
        rows = np.empty((len(scores), counts.sum()), np.uint32)
        for row, each, start in zip(rows, readings, starts, strict=False):
            row[:] = each + start
        return cls(rows, np.exp(np.concatenate(scores)).astype(np.float32).clip(_TINY), counts, draws)


def drawn(options: Sequence[Option], counts: Integers, draws: int, scrambling: int) -> Sample:
    """From the model, on Sobol points that all the sensors of a test share. Each class's count is a power of two."""
    classes = options[0].table.chances.shape[1]
    positions = np.array([each.table.position for each in options])
    [steps], [shifts] = sobol.scrambled(positions, classes, 1, np.array([scrambling]))

    def read(n: int) -> Integers:
        return _readings(steps[n], shifts[:, n].copy(), thresholds(options[n].table.chances), counts)

    return Sample.of(map(read, range(len(options))), [each.table.scores for each in options], counts, draws)


def of_rows(rows: "HeldOut", study: Study, options: Sequence[Option]) -> Sample:
    if not rows.covers(each.test for each in options):
        raise StudyError("These rows lack a test that the search may use. Leave that test out of the search.")
    order = np.argsort(rows.truth, kind="stable")
    measured = (rows.measured(study, each.test, study.sensor(each.test, each.use)) for each in options)
    readings, scores = zip(*measured, strict=True)
    # Rows are scored by the same arithmetic again, so their band need only cover rounding.
    return Sample.of((each[order] for each in readings), scores, np.bincount(rows.truth), draws=1e9)


@kernel
def _readings(steps: Integers, shifts: Integers, cuts: Integers, counts: Integers) -> Integers:
    readings, first = np.zeros(counts.sum(), np.uint32), 0
    for source, count in enumerate(counts):
        points = np.empty(count, np.uint32)
        fill_points(points, steps, shifts[source], 0)
        add_readings(readings[first : first + count], points, cuts[source], 1)
        first += count
    return readings


def score(sample: Sample, rows: Integers, rule: Rule, alarms: bool, smooth: bool, progress: Progress) -> Floats:
    """The first few measures of each design: designs by measures by classes.

    False alarms and the smooth scores are measured only if asked for. A design is quickest when it starts with the
    same options as the last.
    """
    starts, classes = np.cumsum([0, *sample.counts]), len(rule.priors)
    weights, by_class = rule.class_weights, sample.likelihoods.T.copy()
    per_batch = max(32, int(1e8 / (starts[-1] * classes)))
    batches = np.array_split(rows, min(len(rows), CORES * -(-len(rows) // (CORES * per_batch))))
    given = (
        (weights / weights.max()).clip(_LAST_RESORT).astype(np.float32),
        _gains(rule),
        rule.priors,
        4 if smooth else 1 + alarms,
        alarms,
    )

    def batch(some: Integers) -> Floats:
        progress()
        return _score(some, sample.readings, by_class, starts, *given)

    return np.concatenate(in_parallel(batch, batches))


def _gains(rule: Rule) -> Floats:
    """The share of each class's greatest loss that each outcome avoids. Empty for miss costs, which need none."""
    if len(rule.log_weights):
        return np.zeros((0, 0), np.float32)
    return np.asarray(1 - rule.weights / rule.class_weights.clip(1e-300)[:, None], np.float32)


@kernel
def _score(
    rows: Integers,
    readings: Integers,
    likelihoods: Floats,
    starts: Integers,
    weights: Floats,
    gains: Floats,
    priors: Floats,
    measures: int,
    alarms: bool,
) -> Floats:
    classes, width = len(weights), rows.shape[1]
    found = np.zeros((len(rows), measures, classes), np.float32)
    # Odds are kept against the true class, so that long designs neither underflow nor need a logarithm.
    odds = np.empty((len(readings), classes, _BLOCK), np.float32)
    stack = np.empty((width + 2, classes, _BLOCK), np.float32)
    ready, levels = np.empty(len(readings), np.bool_), np.zeros(width + 1, np.int64)
    scratch = np.empty((3, _BLOCK), np.float32)
    for i in range(classes):
        stack[0, i] = weights[i]
    for source in range(classes):
        share = 1 / (starts[source + 1] - starts[source])
        for first in range(starts[source], starts[source + 1], _BLOCK):
            count = min(_BLOCK, starts[source + 1] - first)
            ready[:] = False
            for design in range(len(rows)):
                shared = 0
                while design and shared < width and rows[design, shared] == rows[design - 1, shared]:
                    shared += 1
                for place in range(shared, width):
                    option, level = rows[design, place], levels[place]
                    levels[place + 1] = level + (option >= 0)
                    if option >= 0:
                        if not ready[option]:
                            _fill_odds(odds[option], likelihoods, readings[option, first : first + count], source)
                            ready[option] = True
                        _multiply(stack, level, odds, option, count)
                top = int(levels[width])
                if gains.size:
                    _weigh_outcomes(stack, top, gains, count)
                _decide(found, design, stack, top + (gains.size > 0), count, source, share, priors, alarms, scratch)
    return found


@kernel
def _fill_odds(odds: Floats, likelihoods: Floats, readings: Integers, source: int) -> None:
    for i in range(len(odds)):
        for draw in range(len(readings)):
            odds[i, draw] = likelihoods[i, readings[draw]] / likelihoods[source, readings[draw]]


@vector_kernel
def _multiply(stack: Any, level: int, odds: Any, option: int, count: int) -> None:
    for i in range(stack.shape[1]):
        for draw in range(count):
            stack[level + 1, i, draw] = min(max(stack[level, i, draw] * odds[option, i, draw], _TINY), _HUGE)


@vector_kernel
def _weigh_outcomes(stack: Any, level: int, gains: Floats, count: int) -> None:
    """Put each outcome's expected gain on the level above the classes' odds."""
    stack[level + 1] = _TINY
    for i, j in np.ndindex(gains.shape):
        for draw in range(count):
            stack[level + 1, j, draw] += gains[i, j] * stack[level, i, draw]


@vector_kernel
def _decide(
    found: Any,
    design: int,
    stack: Any,
    level: int,
    count: int,
    source: int,
    share: float,
    priors: Floats,
    alarms: bool,
    scratch: Any,
) -> None:
    """Add a block of one class's draws to a design's measures."""
    classes, zero, one = stack.shape[1], np.float32(0), np.float32(1)
    for draw in range(count):
        scratch[0, draw] = scratch[1, draw] = scratch[2, draw] = zero
    for i in range(classes):
        for draw in range(count):
            scratch[0, draw] = max(scratch[0, draw], stack[level, i, draw])
            scratch[1, draw] += stack[level, i, draw]
    for i in range(classes):
        for draw in range(count):
            scratch[2, draw] += one if stack[level, i, draw] >= scratch[0, draw] * _TIE else zero
    for i in range(classes):
        if i == source or alarms:
            wins = zero
            for draw in range(count):
                wins += one / scratch[2, draw] if stack[level, i, draw] >= scratch[0, draw] * _TIE else zero
            if i == source:
                found[design, DETECTION, i] += wins * share
            else:
                found[design, FALSE_ALARM, i] += wins * share * priors[source] / (1 - priors[i])
    if found.shape[1] > SOFT:
        own = best = zero
        for draw in range(count):
            own += stack[level, source, draw] / scratch[1, draw]
            best += scratch[0, draw] / scratch[1, draw]
        found[design, SOFT, source] += own * share
        found[design, CONFIDENCE, source] += best * share
