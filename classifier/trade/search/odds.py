"""The kernels of rough scores. A design's odds are its options' multiplied together, 32 draws at a time."""

import numpy as np

from classifier.support import lanes
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel, vector_kernel
from classifier.support.lanes import WIDE, load_wide, repeated_wide
from classifier.trade.search.sample import LEAST_ODDS

_BLOCK, _BLOCK_ODDS = 256, 2048  # The most draws at a time, and the most odds of those, to suit the cache.
_TINY, _HUGE = LEAST_ODDS, 1 / LEAST_ODDS
_TIE = np.float32(1 - 1e-5)

# What is kept of each design, by class. SOFT and CONFIDENCE are the mean posteriors of the true class and of the
# winner. LOSS is a share of the class's greatest, and under miss costs neither it nor UNDECIDED is measured.
DETECTION, FALSE_ALARM, SOFT, CONFIDENCE, LOSS, UNDECIDED = range(6)
RATES, ALARMS, RISK, COUNTED_RISK = range(4)  # What the kernel is to measure.
# Of each draw: the least odds that win, a winner's share, and 0 if it only fills a block.
_LIMIT, _SHARE, _REAL = range(3)


@kernel
def steps(rows: Integers) -> tuple[Integers, Integers, Integers]:
    """The options to multiply in, in turn; and for each design, where its own end, and how many it has in all.

    The rest are those that it starts with, as the design before it did.
    """
    (designs, width), count = rows.shape, 0
    options, ends, sizes = np.empty(rows.size, np.int32), np.empty(designs, np.int64), np.zeros(designs, np.int64)
    for design in range(designs):
        shared = design > 0
        for place in range(width):
            shared = shared and rows[design, place] == rows[design - 1, place]
            options[count] = rows[design, place]
            count += rows[design, place] >= 0 and not shared
            sizes[design] += rows[design, place] >= 0
        ends[design] = count
    return options[:count], ends, sizes


@kernel
def measured(
    options: Integers,
    ends: Integers,
    sizes: Integers,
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
    classes, subtypes, used = len(weights), len(likelihoods), np.zeros(len(readings), np.bool_)
    for option in options:
        used[option] = True
    block = max(1, min(_BLOCK, _BLOCK_ODDS // subtypes, np.diff(starts).max() + WIDE - 1) // WIDE) * WIDE
    found, outcomes = np.zeros((len(ends), measures, classes), np.float32), max(classes, gains.shape[1])
    # Odds are kept against the true class, so that long designs neither underflow nor need a logarithm.
    odds = np.ones((len(readings) * subtypes, block), np.float32)
    # The stack has a row for each subtype at each level, and then rows for the classes' odds and the outcomes' gains.
    pooled = (sizes.max() + 1) * subtypes
    stack, scratch = np.ones((pooled + classes + outcomes, block), np.float32), np.empty((3, block), np.float32)
    for source in range(classes):
        share = 1 / (starts[source + 1] - starts[source])
        for first in range(starts[source], starts[source + 1], block):
            turn = (turn + 1) % turns
            if turn:
                continue
            last = min(first + block, starts[source + 1])
            count, against = last - first, references[first:last]
            for option in range(len(readings)):
                if used[option] or option == len(readings) - 1:
                    _fill_odds(odds, option * subtypes, likelihoods, readings[option, first:last], against, scratch[0])
            _start(stack, odds, weights, subtype_starts)
            for draw in range(block):
                scratch[_REAL, draw] = draw < count
            step = 0
            for design in range(len(ends)):
                top = sizes[design] * subtypes
                while step < ends[design]:
                    _multiply(stack, top - (ends[design] - step) * subtypes, odds, options[step], subtypes, count)
                    step += 1
                if subtypes > classes:
                    _pool(stack, top, pooled, subtype_starts, count)
                    top = pooled
                if task >= RISK:
                    _add_risk(found, design, stack, top, count, source, gains, priors, task == RISK, scratch)
                    continue
                if gains.size:
                    _weigh_outcomes(stack, top, pooled + classes, gains, count)
                    top = pooled + classes
                _decide(found, design, stack, top, count, source, share, gains, priors, task == ALARMS, scratch)
    return found


@vector_kernel
def _fill_odds(
    odds: Floats, first: int, likelihoods: Floats, readings: Integers, references: Integers, factors: Floats
) -> None:
    for draw in range(len(readings)):
        factors[draw] = np.float32(1) / likelihoods[references[draw], readings[draw]]
    for k in range(len(likelihoods)):
        row = np.uint64(first + k)
        for draw in range(len(readings)):
            odds[row, draw] = likelihoods[k, readings[draw]] * factors[draw]


@kernel
def _start(stack: Floats, odds: Floats, weights: Floats, starts: Integers) -> None:
    """The lowest level has the classes' weights and the subtypes' shares, which are the last odds."""
    for i, weight in enumerate(weights):
        for k in range(starts[i], starts[i + 1]):
            for draw in range(0, stack.shape[1], WIDE):
                lanes.store(stack, k, draw, load_wide(odds, len(odds) - starts[-1] + k, draw) * repeated_wide(weight))


@kernel
def _multiply(stack: Floats, level: int, odds: Floats, option: int, subtypes: int, count: int) -> None:
    least, most, draw = repeated_wide(_TINY), repeated_wide(_HUGE), 0
    while draw < count:
        for k in range(subtypes):
            both = load_wide(stack, level + k, draw) * load_wide(odds, option * subtypes + k, draw)
            lanes.store(stack, level + subtypes + k, draw, lanes.smaller(lanes.larger(both, least), most))
        draw += WIDE


@kernel
def _pool(stack: Floats, top: int, pooled: int, starts: Integers, count: int) -> None:
    for draw in range(0, count, WIDE):
        for i in range(len(starts) - 1):
            total, k = load_wide(stack, top + starts[i], draw), starts[i] + 1
            while k < starts[i + 1]:
                total, k = total + load_wide(stack, top + k, draw), k + 1
            lanes.store(stack, pooled + i, draw, total)


@kernel
def _weigh_outcomes(stack: Floats, top: int, weighed: int, gains: Floats, count: int) -> None:
    """Each outcome's expected gain."""
    for draw in range(0, count, WIDE):
        for j in range(gains.shape[1]):
            gain = repeated_wide(_TINY)
            for i in range(len(gains)):
                gain = gain + repeated_wide(gains[i, j]) * load_wide(stack, top + i, draw)
            lanes.store(stack, weighed + j, draw, gain)


@kernel
def _decide(
    found: Floats,
    design: int,
    stack: Floats,
    top: int,
    count: int,
    source: int,
    share: float,
    gains: Floats,
    priors: Floats,
    alarms: bool,
    scratch: Floats,
) -> None:
    """Add a block of one class's draws to a design's measures."""
    outcomes, zero, one = max(len(priors), gains.shape[1]), repeated_wide(0), repeated_wide(1)
    own = surest = zero
    for draw in range(0, count, WIDE):
        best = total = ties = zero
        for i in range(outcomes):
            odds = load_wide(stack, top + i, draw)
            best, total = lanes.larger(best, odds), total + odds
        limit, real = best * repeated_wide(_TIE), load_wide(scratch, _REAL, draw)
        for i in range(outcomes):
            ties = ties + lanes.where_above(load_wide(stack, top + i, draw), limit, one, zero)
        lanes.store(scratch, _LIMIT, draw, limit)
        lanes.store(scratch, _SHARE, draw, real / ties)
        if found.shape[1] > SOFT:
            scale = real / total
            own, surest = own + load_wide(stack, top + source, draw) * scale, surest + best * scale
    every = alarms or gains.size > 0
    for i in range(0 if every else source, outcomes if every else source + 1):
        some, draw = zero, 0
        while draw < count:
            odds, limit = load_wide(stack, top + i, draw), load_wide(scratch, _LIMIT, draw)
            some, draw = some + lanes.where_above(odds, limit, load_wide(scratch, _SHARE, draw), zero), draw + WIDE
        wins = lanes.total(some) * share
        if gains.size:
            found[design, LOSS, source] += wins * (1 - gains[source, i])
        if i == source:
            found[design, DETECTION, i] += wins
        elif i == len(priors):
            found[design, UNDECIDED, source] += wins
        else:
            found[design, FALSE_ALARM, i] += wins * priors[source] / (1 - priors[i])
    if found.shape[1] > SOFT:
        found[design, SOFT, source] += lanes.total(own) * share
        found[design, CONFIDENCE, source] += lanes.total(surest) * share


@kernel
def _add_risk(
    found: Floats,
    design: int,
    stack: Floats,
    top: int,
    count: int,
    source: int,
    losses: Floats,
    counts: Floats,
    modelled: bool,
    scratch: Floats,
) -> None:
    """Add a block of one source's draws to a design's sum of losses, and to that of their squares."""
    total = squares = zero = repeated_wide(0)
    for draw in range(0, count, WIDE):
        least, lost = repeated_wide(_HUGE * 1e6), zero
        for j in range(losses.shape[1]):
            expected = zero
            for i in range(len(losses)):
                expected = expected + repeated_wide(losses[i, j]) * load_wide(stack, top + i, draw)
            lost = lanes.where_above(least, expected, repeated_wide(losses[source, j]), lost)
            least = lanes.smaller(least, expected)
        if modelled:
            drawn = zero
            for i in range(len(losses)):
                drawn = drawn + repeated_wide(counts[i]) * load_wide(stack, top + i, draw)
            lost = least / drawn * repeated_wide(counts[source])
        lost = lost * load_wide(scratch, _REAL, draw)
        total, squares = total + lost, squares + lost * lost
    found[design, 0, source] += lanes.total(total) / counts[source]
    found[design, 1, source] += lanes.total(squares)
