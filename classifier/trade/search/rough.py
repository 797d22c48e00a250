"""Scoring many designs at once on one sample. These scores only steer: results are scored again."""

from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from classifier.inference.rule import Rule
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import CORES, in_parallel, kernel, vector_kernel
from classifier.support.progress import Progress
from classifier.trade.search.sample import LEAST_ODDS, Sample

_BLOCK = 256
_TINY, _HUGE = LEAST_ODDS, 1 / LEAST_ODDS
_LAST_RESORT = 1e-12  # The weight of a class that costs nothing to miss, which still beats one that is ruled out.
_TIE = np.float32(1 - 1e-5)

# What is kept of each design, by class. SOFT and CONFIDENCE are the mean posteriors of the true class and of the
# winner. LOSS is a share of the class's greatest, and under miss costs neither it nor UNDECIDED is measured.
DETECTION, FALSE_ALARM, SOFT, CONFIDENCE, LOSS, UNDECIDED = range(6)
_RATES, _ALARMS, _RISK, _COUNTED_RISK = range(4)  # What the kernel is to measure.


def score(sample: Sample, rows: Integers, rule: Rule, alarms: bool, smooth: bool, progress: Progress) -> Floats:
    """The first few measures of each design: designs by measures by classes.

    False alarms and the smooth scores are measured only if asked for. A design is quickest when it starts with the
    same options as the last.
    """
    weights = (rule.class_weights / rule.class_weights.max()).clip(_LAST_RESORT)
    measures = 6 if not len(rule.log_weights) else 4 if smooth else 1 + alarms
    return _in_batches(
        sample, rows, weights, _gains(rule), rule.priors, measures, _ALARMS if alarms else _RATES, progress
    )


def risks(sample: Sample, rows: Integers, weights: Floats, modelled: bool, progress: Progress) -> tuple[Floats, Floats]:
    """Each design's expected loss under the rule with some weights, and its standard error.

    Under the model each draw gives its posterior loss, which varies far less than a count would. Real rows are counted.
    """
    sources, scale = len(sample.counts), weights.max() or 1
    table = np.zeros((sources, len(distinct := np.unique(weights, axis=1).T)), np.float32)
    table[: len(weights)] = distinct.T / scale
    found = _in_batches(
        sample, rows, np.ones(sources), table, 1.0 * sample.counts, 2, _RISK if modelled else _COUNTED_RISK, progress
    )
    sums, squares = found.astype(float).swapaxes(0, 1)
    return scale * sums.sum(axis=1), scale * np.sqrt(
        (squares / sample.counts**2 - sums**2 / sample.counts).clip(0).sum(axis=1)
    )


def _in_batches(
    sample: Sample,
    rows: Integers,
    weights: Floats,
    table: Floats,
    priors: Floats,
    measures: int,
    task: int,
    progress: Progress,
) -> Floats:
    starts, subtypes = np.cumsum([0, *sample.counts]), len(sample.likelihoods)
    # Each batch first works out every option's odds, which takes as long as some hundreds of designs.
    per_batch = max(32, int((1e8 if subtypes == len(weights) else 4e8) / (starts[-1] * subtypes)))
    draws = sample.readings, sample.likelihoods, starts, sample.starts, sample.references
    # With subtypes that is most of a small batch's work, so the cores share out its draws instead.
    shares, by_design = (CORES, 1) if subtypes > len(weights) else (1, CORES)
    batches = np.array_split(rows, min(len(rows), by_design * -(-len(rows) // (CORES * per_batch))))

    def batch(work: tuple[Integers, int]) -> Floats:
        progress()
        some, turn = work
        return _score(some, turn, shares, *draws, weights.astype(np.float32), table, priors, measures, task)

    parts = in_parallel(batch, product(batches, range(shares)))
    return np.concatenate([reduce(np.add, parts[at : at + shares]) for at in range(0, len(parts), shares)])


def _gains(rule: Rule) -> Floats:
    """The share of each class's greatest loss that each outcome avoids. Empty for miss costs, which need none."""
    if len(rule.log_weights):
        return np.zeros((0, 0), np.float32)
    return np.asarray(1 - rule.weights / rule.class_weights.clip(1e-300)[:, None], np.float32)


@kernel
def _score(
    rows: Integers,
    turn: int,
    turns: int,
    readings: Integers,
    likelihoods: Floats,
    starts: Integers,
    subtype_starts: Integers,
    references: Integers,
    weights: Floats,
    gains: Floats,
    priors: Floats,
    measures: int,
    task: int,
) -> Floats:
    """Over one block of draws in every so many. For a risk, `gains` is the losses, and `priors` the counts."""
    classes, subtypes, width = len(weights), len(likelihoods), rows.shape[1]
    outcomes, split, block = max(classes, gains.shape[1]), subtypes > classes, _BLOCK if subtypes < 64 else _BLOCK // 2
    found = np.zeros((len(rows), measures, classes), np.float32)
    # Odds are kept against the true class, so that long designs neither underflow nor need a logarithm.
    odds = np.empty((len(readings), subtypes, block), np.float32)
    stack = np.empty((width + 2, subtypes if split else outcomes, block), np.float32)
    by_class = np.empty((2, outcomes, block), np.float32) if split else stack
    ready, levels = np.empty(len(readings), np.bool_), np.zeros(width + 1, np.int64)
    scratch, own_weights = np.empty((3, block), np.float32), np.repeat(weights, np.diff(subtype_starts))
    for source in range(classes):
        share = 1 / (starts[source + 1] - starts[source])
        for first in range(starts[source], starts[source + 1], block):
            turn = (turn + 1) % turns
            if turn:
                continue
            count = min(block, starts[source + 1] - first)
            against = references[first : first + count]
            _fill_odds(stack[0], likelihoods, readings[-1, first : first + count], against, scratch[0])
            for k in range(subtypes):
                for draw in range(count):
                    stack[0, k, draw] *= own_weights[k]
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
                            read = readings[option, first : first + count]
                            _fill_odds(odds[option], likelihoods, read, against, scratch[0])
                            ready[option] = True
                        _multiply(stack, level, odds, option, count)
                top = int(levels[width])
                if split:
                    _pool(by_class, stack, top, subtype_starts, count)
                    top = 0
                if task >= _RISK:
                    _add_risk(found, design, by_class, top, count, source, gains, priors, task == _RISK, scratch)
                    continue
                if gains.size:
                    _weigh_outcomes(by_class, top, gains, count)
                    top += 1
                _decide(found, design, by_class, top, count, source, share, gains, priors, task == _ALARMS, scratch)
    return found


@vector_kernel
def _fill_odds(odds: Floats, likelihoods: Floats, readings: Integers, references: Integers, factors: Floats) -> None:
    for draw in range(len(readings)):
        factors[draw] = np.float32(1) / likelihoods[references[draw], readings[draw]]
    for k in range(len(likelihoods)):
        for draw in range(len(readings)):
            odds[k, draw] = likelihoods[k, readings[draw]] * factors[draw]


@vector_kernel
def _pool(by_class: Any, stack: Any, level: int, starts: Integers, count: int) -> None:
    for i in range(len(starts) - 1):
        for draw in range(count):
            by_class[0, i, draw] = 0
        for k in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            for draw in range(count):
                by_class[0, i, draw] += stack[level, k, draw]


@vector_kernel
def _multiply(stack: Any, level: int, odds: Any, option: int, count: int) -> None:
    for i in range(odds.shape[1]):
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
    gains: Floats,
    priors: Floats,
    alarms: bool,
    scratch: Any,
) -> None:
    """Add a block of one class's draws to a design's measures."""
    outcomes, zero, one = stack.shape[1], np.float32(0), np.float32(1)
    for draw in range(count):
        scratch[0, draw] = scratch[1, draw] = scratch[2, draw] = zero
    for i in range(outcomes):
        for draw in range(count):
            scratch[0, draw] = max(scratch[0, draw], stack[level, i, draw])
            scratch[1, draw] += stack[level, i, draw]
    for i in range(outcomes):
        for draw in range(count):
            scratch[2, draw] += one if stack[level, i, draw] >= scratch[0, draw] * _TIE else zero
    for i in range(outcomes):
        if i == source or alarms or gains.size:
            wins = zero
            for draw in range(count):
                wins += one / scratch[2, draw] if stack[level, i, draw] >= scratch[0, draw] * _TIE else zero
            if gains.size:
                found[design, LOSS, source] += wins * share * (1 - gains[source, i])
            if i == source:
                found[design, DETECTION, i] += wins * share
            elif i == len(priors):
                found[design, UNDECIDED, source] += wins * share
            else:
                found[design, FALSE_ALARM, i] += wins * share * priors[source] / (1 - priors[i])
    if found.shape[1] > SOFT:
        own = best = zero
        for draw in range(count):
            own += stack[level, source, draw] / scratch[1, draw]
            best += scratch[0, draw] / scratch[1, draw]
        found[design, SOFT, source] += own * share
        found[design, CONFIDENCE, source] += best * share


@vector_kernel
def _add_risk(
    found: Any,
    design: int,
    stack: Any,
    level: int,
    count: int,
    source: int,
    losses: Any,
    counts: Floats,
    modelled: bool,
    scratch: Any,
) -> None:
    """Add a block of one source's draws to a design's sum of losses, and to that of their squares."""
    (sources, outcomes), least, expected, counted = losses.shape, scratch[0], scratch[1], scratch[2]
    least[:] = _HUGE * 1e6
    for j in range(outcomes):
        expected[:] = 0
        for i in range(sources):
            loss = losses[i, j]
            if loss > 0:
                for draw in range(count):
                    expected[draw] += loss * stack[level, i, draw]
        for draw in range(count):
            counted[draw] = losses[source, j] if expected[draw] < least[draw] else counted[draw]
            least[draw] = min(least[draw], expected[draw])
    if modelled:
        expected[:] = 0
        for i in range(sources):
            share = np.float32(counts[i] / counts[source])
            for draw in range(count):
                expected[draw] += share * stack[level, i, draw]
        for draw in range(count):
            counted[draw] = least[draw] / expected[draw]
    total = squares = np.float32(0)
    for draw in range(count):
        total += counted[draw]
        squares += counted[draw] * counted[draw]
    found[design, 0, source] += total / counts[source]
    found[design, 1, source] += squares
