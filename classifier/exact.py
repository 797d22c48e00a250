"""The exact confusion matrix: a sum over every joint reading.

The tests are split into two halves, left and right, and each half's joint readings are tabulated.
Class j keeps up with class k on a pair of them when j's lead on the left covers k's lead on the right.
Sorting both halves by that lead turns the comparisons into bit masks, 64 right-hand readings at a time;
j wins where all its masks agree, and a mask's probability is looked up a byte at a time.
"""

import math

import numpy as np

from classifier.arrays import Floats, Integers
from classifier.kernels import CORES, in_parallel, kernel
from classifier.likelihoods import TIE, Readings

_WORD = 64
_LEFT_ROWS = 4096  # At a time, so that their masks stay in the processor's cache.
_CERTAIN = 1e300  # A lead over a class that is ruled out.


def split(tables: list[Readings]) -> tuple[list[Readings], list[Readings]]:
    """Two groups of tables with about as many joint readings each, the larger first."""
    groups: tuple[list[Readings], list[Readings]] = ([], [])
    for table in sorted(tables, key=lambda table: -len(table[0])):
        min(groups, key=_joint_readings).append(table)
    return groups if _joint_readings(groups[0]) >= _joint_readings(groups[1]) else (groups[1], groups[0])


def _joint_readings(tables: list[Readings]) -> int:
    return math.prod(len(chances) for chances, _ in tables)


def work(tables: list[Readings], classes: int) -> float:
    """Roughly the nanoseconds of one core that `cross` needs."""
    if _joint_readings(tables) > 1e30:
        return math.inf
    left, right = map(_joint_readings, split(tables))
    return classes**2 * (left * math.ceil(right / _WORD) * 2 + (left + right) * 30)


def cross(tables: list[Readings], bias: Floats) -> Floats:
    """The confusion matrix, from merged tables."""
    classes = len(bias)
    left_tables, right_tables = split(tables)
    left = _tabulated(left_tables, bias)
    right = _tabulated(right_tables, np.zeros(classes))
    count = len(left[0])
    pieces = 1 if count * len(right[0]) < 1e5 else CORES * math.ceil(count / _LEFT_ROWS / CORES)
    order, leads = _sorted_leads(right[1])

    def piece(first: int) -> Floats:
        # Every piece takes an even share of each kind of reading, so that they finish together.
        chances, scores = left[0][first::pieces].copy(), left[1][first::pieces].copy()
        left_order, left_leads = _sorted_leads(scores)
        entries = _entries(left_leads, order, leads)
        return _cross(chances, scores, left_order, right[0], right[1], entries)

    return np.sum(in_parallel(piece, range(min(pieces, count))), axis=0)  # type: ignore[no-any-return]


def _tabulated(tables: list[Readings], bias: Floats) -> Readings:
    classes = len(bias)
    chances, scores = np.ones((1, classes)), bias[None]
    for more_chances, more_scores in tables:
        chances = (chances[:, None] * more_chances).reshape(-1, classes)
        scores = (scores[:, None] + more_scores).reshape(-1, classes)
    # Readings that favour the same class sit together, which leaves most masks empty.
    order = np.argsort(scores.argmax(axis=1), kind="stable")
    order = order[chances[order].any(axis=1)]
    return chances[order], scores[order]


def _sorted_leads(scores: Floats) -> tuple[Integers, Floats]:
    """For each pair of classes j < k, the readings in order of j's lead over k, and those leads."""
    first, second = np.triu_indices(scores.shape[1], 1)
    by_class = np.maximum(scores.T, -_CERTAIN)
    leads = by_class[first] - by_class[second]
    order = leads.argsort(axis=1)
    return order.astype(np.uint32), np.take_along_axis(leads, order, axis=1)


@kernel
def _entries(left_leads: Floats, right_order: Integers, right_leads: Floats) -> Integers:
    """Per pair and right-hand reading: how far along the left j starts to keep up, and k stops."""
    pairs, count = left_leads.shape
    entries = np.empty((pairs, 2, right_leads.shape[1]), np.uint32)
    for pair in range(pairs):
        start = stop = 0
        for rank in range(right_leads.shape[1] - 1, -1, -1):
            lead = right_leads[pair, rank]
            while start < count and left_leads[pair, start] + lead < -TIE:
                start += 1
            while stop < count and left_leads[pair, stop] + lead <= TIE:
                stop += 1
            entries[pair, 0, right_order[pair, rank]] = start
            entries[pair, 1, right_order[pair, rank]] = stop
    return entries


@kernel
def _cross(
    chances: Floats,
    scores: Floats,
    order: Integers,
    right_chances: Floats,
    right_scores: Floats,
    entries: Integers,
) -> Floats:
    count, classes = chances.shape
    decided = np.zeros((classes + 1, classes))  # By decision, then truth. The last row is "all ruled out".
    wins = np.empty((classes, count), np.uint64)
    events = np.zeros((2, count + 1), np.uint64)
    sums = np.zeros((8, 256, classes))
    for first in range(0, len(right_chances), _WORD):
        width = min(_WORD, len(right_chances) - first)
        _fill_byte_sums(sums, right_chances[first : first + width])
        for j in range(classes):
            alive = np.uint64(0)
            for bit in range(width):
                if right_scores[first + bit, j] > -np.inf:
                    alive |= np.uint64(1) << np.uint64(bit)
            for row in range(count):
                wins[j, row] = alive if scores[row, j] > -np.inf else np.uint64(0)
        pair = 0
        for j in range(classes):
            for k in range(j + 1, classes):
                _narrow(wins[j], wins[k], order[pair], entries[pair, :, first : first + width], events)
                pair += 1
        _add_wins(decided, wins, chances, sums, ~np.uint64(0) >> np.uint64(_WORD - width))
    for j in range(classes):
        for i in range(classes):
            decided[j, i] += decided[classes, i] / classes
    return decided[:classes].T


@kernel
def _fill_byte_sums(sums: Floats, chances: Floats) -> None:
    """The total chance, by class, of every subset of each eight readings."""
    for reading in range(len(chances)):
        byte, bit = reading // 8, 1 << reading % 8
        for subset in range(bit):
            for i in range(chances.shape[1]):
                sums[byte, bit + subset, i] = sums[byte, subset, i] + chances[reading, i]


@kernel
def _narrow(first: Integers, second: Integers, order: Integers, entries: Integers, events: Integers) -> None:
    """Clear from two classes' masks the readings on which each falls behind the other."""
    for bit in range(entries.shape[1]):
        events[0, entries[0, bit]] |= np.uint64(1) << np.uint64(bit)
        events[1, entries[1, bit]] |= np.uint64(1) << np.uint64(bit)
    started = stopped = np.uint64(0)
    for rank in range(len(order)):
        started |= events[0, rank]
        stopped |= events[1, rank]
        first[order[rank]] &= started
        second[order[rank]] &= ~stopped
    for bit in range(entries.shape[1]):
        events[0, entries[0, bit]] = events[1, entries[1, bit]] = 0


@kernel
def _add_wins(decided: Floats, wins: Integers, chances: Floats, sums: Floats, whole: np.uint64) -> None:
    classes, count = wins.shape
    for row in range(count):
        won = tied = np.uint64(0)
        for j in range(classes):
            tied |= won & wins[j, row]
            won |= wins[j, row]
        for j in range(classes + 1):
            mask = wins[j, row] & ~tied if j < classes else whole & ~won
            if mask:
                b0, b1, b2, b3 = mask & 255, mask >> 8 & 255, mask >> 16 & 255, mask >> 24 & 255
                b4, b5, b6, b7 = mask >> 32 & 255, mask >> 40 & 255, mask >> 48 & 255, mask >> 56 & 255
                for i in range(classes):
                    low = (sums[0, b0, i] + sums[1, b1, i]) + (sums[2, b2, i] + sums[3, b3, i])
                    high = (sums[4, b4, i] + sums[5, b5, i]) + (sums[6, b6, i] + sums[7, b7, i])
                    decided[j, i] += chances[row, i] * (low + high)
        if tied:
            _share_ties(decided, wins[:, row], tied, chances[row], sums)


@kernel
def _share_ties(decided: Floats, wins: Integers, tied: np.uint64, chances: Floats, sums: Floats) -> None:
    while tied:
        # Take together all the readings that tie the same classes as the lowest tied bit does.
        lowest, alike, winners = tied & (~tied + np.uint64(1)), tied, 0
        for j in range(len(wins)):
            alike &= wins[j] if wins[j] & lowest else ~wins[j]
            winners += (wins[j] & lowest) != 0
        for i in range(len(wins)):
            total = 0.0
            for byte in range(8):
                total += sums[byte, alike >> np.uint64(8 * byte) & np.uint64(255), i]
            for j in range(len(wins)):
                if wins[j] & lowest:
                    decided[j, i] += chances[i] * total / winners
        tied &= ~alike
