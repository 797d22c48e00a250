"""The exact confusion matrix under miss costs, many joint readings at a time.

The tests are split into two halves, left and right, and each half's joint readings are tabulated.
Class j keeps up with class k on a pair of them when j's lead on the left covers k's lead on the right.
Sorting both halves by that lead turns the comparisons into bit masks, 64 right-hand readings at a time;
j wins where all its masks agree, and a mask's probability is looked up a byte at a time.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from classifier.inference.likelihoods import Model
from classifier.inference.problem import Problem
from classifier.inference.rule import LAST_RESORT, TIE
from classifier.inference.solvers import clustering, halves
from classifier.support import lanes
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import CORES, in_parallel, kernel
from classifier.support.lanes import LANES
from classifier.support.ranking import ranking

_WORD = 64
_BITS = 8  # Of a mask, that are looked up at a time.
_PARTS = _WORD // _BITS
_SUBSETS = _PARTS << _BITS
_LEFT_ROWS = 4096  # At a time, so that their masks stay in the processor's cache.
_CERTAIN = 1e300  # A lead over a class that is ruled out.


def work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core that `solve` needs. Leads add up only under miss costs, with no subtypes."""
    if not len(problem.rule.log_weights) or problem.model.split:
        return math.inf
    left, right = halves.sizes(_with_last_resorts(problem)[0])
    return float(problem.classes**2 * (left * np.ceil(right / _WORD) * 2 + (left + right) * 30))


def solve(problem: Problem) -> Floats:
    """From here on, arrays are classes by joint readings."""
    (left_chances, left_scores), (right_chances, right_scores) = halves.tabulated(*_with_last_resorts(problem))
    count, clustered = left_chances.shape[1], clustering.order(right_scores, _WORD)
    right_chances, right_scores = lanes.padded(right_chances.T[clustered], 0), right_scores.take(clustered, axis=1)
    pieces = 1 if count * len(clustered) < 1e5 else CORES * math.ceil(count / _LEFT_ROWS / CORES)
    right_leads = _leads(right_scores)

    def piece(first: int) -> Floats:
        # Every piece takes an even share of each kind of reading, so that they finish together.
        chances, scores = lanes.padded(left_chances.T[first::pieces], 0), left_scores[:, first::pieces].copy()
        leads, order = _leads(scores)
        return _cross(chances, scores, order, right_chances, right_scores, _entries(leads, order, *right_leads))

    return np.asarray(np.sum(in_parallel(piece, range(min(pieces, count))), axis=0))


def _with_last_resorts(problem: Problem) -> tuple[Model, Floats]:
    """The model and the log weights, such that sums alone put a class that costs nothing to miss in its place."""
    log_weights = problem.rule.log_weights
    free = log_weights == -np.inf
    if not free.any():
        return problem.model, log_weights
    tables = (
        replace(each, scores=np.where(free & (each.scores > -np.inf), 0, each.scores)) for each in problem.model.tables
    )
    return replace(problem.model, tables=tuple(tables)), np.where(free, LAST_RESORT, log_weights)


def _leads(scores: Floats) -> tuple[Floats, Integers]:
    """For each pair of classes j < k, j's lead over k on each reading, and the readings in order of that lead."""
    leads = _differences(scores)
    return leads, ranking(leads)


@kernel
def _differences(scores: Floats) -> Floats:
    (classes, count), pair = scores.shape, 0
    leads = np.empty((classes * (classes - 1) // 2, count))
    for j in range(classes):
        for k in range(j + 1, classes):
            for reading in range(count):
                leads[pair, reading] = max(scores[j, reading], -_CERTAIN) - max(scores[k, reading], -_CERTAIN)
            pair += 1
    return leads


@kernel
def _entries(left_leads: Floats, left_order: Integers, right_leads: Floats, right_order: Integers) -> Integers:
    """Per pair and right-hand reading: how far along the left j starts to keep up, and k stops."""
    pairs, count = left_leads.shape
    entries, left = np.empty((pairs, 2, right_leads.shape[1]), np.uint32), np.full(count + 1, np.inf)
    for pair in range(pairs):
        for rank in range(count):
            left[rank] = left_leads[pair, left_order[pair, rank]]
        start = stop = 0
        for reading in right_order[pair, ::-1]:
            lead = right_leads[pair, reading]
            while left[start] + lead < -TIE:
                start += 1
            # A long ranking may be slightly out of order.
            while start and left[start - 1] + lead >= -TIE:
                start -= 1
            while stop and left[stop - 1] + lead > TIE:
                stop -= 1
            stop = max(start, stop)
            while left[stop] + lead <= TIE:
                stop += 1
            entries[pair, 0, reading], entries[pair, 1, reading] = start, stop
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
    """Here and below, chances are readings by classes, padded to whole lanes."""
    classes, count = scores.shape
    decided = np.zeros((classes + 1, chances.shape[1]))  # By decision, then truth. The last row is "all ruled out".
    wins = np.empty((classes + 1, count), np.uint64)
    events = np.zeros((2, count + 1), np.uint64)
    sums = np.zeros((chances.shape[1] // LANES * _SUBSETS, LANES))
    for first in range(0, len(right_chances), _WORD):
        width = min(_WORD, len(right_chances) - first)
        _fill_subset_sums(sums, right_chances[first : first + width])
        for j in range(classes):
            alive = np.uint64(0)
            for bit in range(width):
                if right_scores[j, first + bit] > -np.inf:
                    alive |= np.uint64(1) << np.uint64(bit)
            for row in range(count):
                wins[j, row] = alive if scores[j, row] > -np.inf else np.uint64(0)
        pair = 0
        for j in range(classes):
            for k in range(j + 1, classes):
                _narrow(wins[j], wins[k], order[pair], entries[pair, :, first : first + width], events)
                pair += 1
        _add_wins(decided, wins, chances, sums, ~np.uint64(0) >> np.uint64(_WORD - width))
    for j in range(classes):
        for i in range(classes):
            decided[j, i] += decided[classes, i] / classes
    return decided[:classes, :classes].T


@kernel
def _fill_subset_sums(sums: Floats, chances: Floats) -> None:
    """The total chance of every subset of each few readings, for each lane of classes in turn."""
    for i in range(0, chances.shape[1], LANES):
        for reading in range(len(chances)):
            start, bit = i // LANES * _SUBSETS + (reading // _BITS << _BITS), 1 << reading % _BITS
            chance = lanes.load(chances, reading, i)
            for subset in range(start, start + bit):
                lanes.store(sums, subset + bit, 0, lanes.load(sums, subset, 0) + chance)


@kernel
def _narrow(first: Integers, second: Integers, order: Integers, entries: Integers, events: Integers) -> None:
    """Clear from two classes' masks the readings on which each falls behind the other."""
    for bit in range(entries.shape[1]):
        events[0, entries[0, bit]] |= np.uint64(1) << np.uint64(bit)
        events[1, entries[1, bit]] |= np.uint64(1) << np.uint64(bit)
    # Outside the ranks where a mask changes, one class wins the whole word.
    low, high = entries[0].min(), entries[1].max()
    for row in order[:low]:
        first[row] = 0
    started = stopped = np.uint64(0)
    for rank in range(low, high):
        started |= events[0, rank]
        stopped |= events[1, rank]
        first[order[rank]] &= started
        second[order[rank]] &= ~stopped
    for row in order[high:]:
        second[row] = 0
    for bit in range(entries.shape[1]):
        events[0, entries[0, bit]] = events[1, entries[1, bit]] = 0


@kernel
def _add_wins(decided: Floats, wins: Integers, chances: Floats, sums: Floats, whole: np.uint64) -> None:
    """The last row of `wins` is room for the readings that no class wins."""
    classes, count = len(wins) - 1, len(chances)
    tied, won = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
    for j in range(classes):
        for row in range(count):
            tied[row] |= won[row] & wins[j, row]
            won[row] |= wins[j, row]
    for row in range(count):
        wins[classes, row] = whole & ~won[row]
    for row in range(count):
        if tied[row]:
            _share_ties(decided, wins, row, tied[row], chances, sums)
    full, partial, one = np.empty(count, np.uint32), np.empty(count, np.uint32), np.uint64(1)
    for j in range(classes + 1):
        masks, anything = wins[j], np.uint64(0)
        for row in range(count):
            masks[row] &= ~tied[row]
            anything |= masks[row]
        if not anything:
            continue
        # Rows are listed without branching, since which of them a class wins cannot be predicted.
        fulls = partials = np.uint64(0)
        for row in range(count):
            mask = masks[row]
            full[fulls] = partial[partials] = row
            fulls += np.uint64(mask == whole)
            partials += np.uint64(mask - one < whole - one)  # An empty mask wraps round.
        for entry in range(partials):
            masks[entry] = masks[partial[entry]]
        for i in range(0, chances.shape[1], LANES):
            in_full = in_part = lanes.repeated(0)
            for entry in range(fulls):
                in_full = in_full + lanes.load(chances, full[entry], i)
            for entry in range(partials):
                in_part = in_part + lanes.load(chances, partial[entry], i) * _chance(sums, i, masks[entry])
            lanes.store(decided, j, i, lanes.load(decided, j, i) + in_full * _chance(sums, i, whole) + in_part)


@kernel
def _chance(sums: Floats, i: int, mask: np.uint64) -> Any:
    """Of a mask's readings, under one lane of classes."""
    start = i * (_SUBSETS // LANES)
    total = lanes.repeated(0)
    for part in range(_PARTS):
        subset = np.int64(mask >> np.uint64(_BITS * part)) & (1 << _BITS) - 1
        total = total + lanes.load(sums, start + (part << _BITS) + subset, 0)
    return total


@kernel
def _share_ties(decided: Floats, wins: Integers, row: int, tied: np.uint64, chances: Floats, sums: Floats) -> None:
    classes = len(wins) - 1
    while tied:
        # Take together all the readings that tie the same classes as the lowest tied bit does.
        lowest, alike, winners = tied & (~tied + np.uint64(1)), tied, 0
        for j in range(classes):
            alike &= wins[j, row] if wins[j, row] & lowest else ~wins[j, row]
            winners += (wins[j, row] & lowest) != 0
        for j in range(classes):
            if wins[j, row] & lowest:
                for i in range(0, chances.shape[1], LANES):
                    share = lanes.load(chances, row, i) * _chance(sums, i, alike) * lanes.repeated(1 / winners)
                    lanes.store(decided, j, i, lanes.load(decided, j, i) + share)
        tied &= ~alike
