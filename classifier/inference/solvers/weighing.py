"""Deciding draws, and counting each for every true class by that class's share of its likelihood.

Scores here are draws by the columns of a `Layout`, in single precision. That decides all but the close calls, which
the rule itself then decides in double.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from classifier.inference.rule import TIE, Rule, fill_preferences
from classifier.model.subtypes import Subtypes
from classifier.support import lanes
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel
from classifier.support.lanes import LANES

BLOCK = 256  # Draws at a time, which stay in the processor's cache.
_NEGLIGIBLE = np.float32(-48)  # A log share that vanishes beside the rarest error that may be asked for.
_UNSEEN = np.float32(1e-17)  # More than all such shares together.
_ROUNDING, _ZERO, _ONE, _LOWEST = map(np.float32, (2.0**-23, 0, 1, -1e30))
_ONE_MORE = 1 << 16  # Each contender adds this and its own number, so that a sum tells whether it is alone.
_CONTENDERS = np.array([sum(_ONE_MORE + n for n in range(LANES) if bits >> n & 1) for bits in range(1 << LANES)])


class Layout(NamedTuple):
    """Classes go eight to a group, side by side: first each one's first subtype, then its second, and so on."""

    columns: Integers  # Of each subtype.
    groups: Integers  # Where each begins, and where the last ends.
    starts: Integers  # Of each class's subtypes, in their own order.


@lru_cache(maxsize=16)
def _layout(counts: tuple[int, ...]) -> Layout:
    owners, starts = np.repeat(np.arange(len(counts)), counts), np.cumsum([0, *counts])
    groups = LANES * np.cumsum([0, *np.maximum.reduceat(counts, range(0, len(counts), LANES))])
    return Layout(
        groups[owners // LANES] + LANES * (np.arange(len(owners)) - starts[owners]) + owners % LANES, groups, starts
    )


def layout(subtypes: Subtypes) -> Layout:
    return _layout(tuple(subtypes.counts.tolist()))


@kernel
def laid_out(scores: Floats, layout: Layout) -> Floats:
    """From rows by subtypes."""
    wider = np.full((len(scores), layout.groups[-1]), -np.inf)
    for row in range(len(scores)):
        for subtype, column in enumerate(layout.columns):
            wider[row, column] = scores[row, subtype]
    return wider


class Judge(NamedTuple):
    """A rule, as kernels take it."""

    weights: Floats
    log_weights: Floats
    gains: Floats  # Up to 1 in size. Under miss costs, one row of the classes' own; otherwise classes by outcomes.


@lru_cache(maxsize=8)
def judge(rule: Rule) -> Judge:
    scale, simple = rule.weights.max() or 1, len(rule.log_weights)
    gains = lanes.padded(rule.class_weights[None] / scale, 0) if simple else lanes.padded(-rule.weights / scale, -2)
    return Judge(rule.weights, rule.log_weights, gains.astype(np.float32))


@kernel
def _greatest(rows: Floats) -> Floats:
    """Of each row, but finite. Here and below, `while` spares a short loop the set-up that a `range` is given."""
    found = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        best, i = lanes.larger(lanes.load(rows, row, 0), lanes.repeated(_LOWEST)), LANES
        while i < rows.shape[1]:
            best, i = lanes.larger(best, lanes.load(rows, row, i)), i + LANES
        found[row] = lanes.greatest(best)
    return found


@kernel
def to_odds(scores: Floats, groups: Integers) -> Floats:
    """Leaves in the first columns each class's odds against the draw's likeliest subtype, whose score it gives."""
    (draws, width), likeliest, least = scores.shape, _greatest(scores), lanes.repeated(_NEGLIGIBLE)
    for draw in range(draws):
        shift, i = lanes.repeated(-likeliest[draw]), 0
        while i < width:
            lanes.store(scores, draw, i, lanes.exp(lanes.load(scores, draw, i) + shift, least))
            i += LANES
    for draw in range(draws if width > LANES * (len(groups) - 1) else 0):
        for group in range(len(groups) - 1):
            odds, i = lanes.load(scores, draw, groups[group]), groups[group] + LANES
            while i < groups[group + 1]:
                odds, i = odds + lanes.load(scores, draw, i), i + LANES
            lanes.store(scores, draw, group * LANES, odds)
    return likeliest


@kernel
def _preferences(odds: Floats, judge: Judge) -> Floats:
    """Draws by outcomes."""
    draws, gains = len(odds), judge.gains
    found = np.empty((draws, gains.shape[1]), np.float32)
    if len(judge.log_weights):
        for draw in range(draws):
            j = 0
            while j < gains.shape[1]:
                lanes.store(found, draw, j, lanes.load(odds, draw, j) * lanes.load(gains, 0, j))
                j += LANES
        return found
    for draw in range(0, draws, 4):  # Four at a time, since each addition must wait for the last.
        for j in range(0, gains.shape[1], LANES):
            a = b = c = d = lanes.repeated(_ZERO)
            for i in range(len(gains)):
                gain = lanes.load(gains, i, j)
                a, b = a + gain * lanes.repeated(odds[draw, i]), b + gain * lanes.repeated(odds[draw + 1, i])
                c, d = c + gain * lanes.repeated(odds[draw + 2, i]), d + gain * lanes.repeated(odds[draw + 3, i])
            for place, preference in enumerate((a, b, c, d)):
                lanes.store(found, draw + place, j, preference)
    return found


@kernel
def clear_winners(odds: Floats, likeliest: Floats, terms: int, judge: Judge) -> Integers:
    """Each draw's outcome, or −1 if rounding could have changed it. Its scores were sums of so many terms."""
    preferences, winners = _preferences(odds, judge), np.empty(len(odds), np.int32)
    per_nat, fixed = np.float32((terms + 2) * _ROUNDING), np.float32(2e-5 + odds.shape[1] * _ROUNDING)
    limits = _greatest(preferences)
    for draw in range(len(odds)):
        limits[draw] -= abs(limits[draw]) * (fixed - per_nat * (likeliest[draw] + _NEGLIGIBLE)) + _UNSEEN
    for draw in range(len(odds)):
        limit, contenders, j = lanes.repeated(limits[draw]), 0, 0
        while j < preferences.shape[1]:
            bits = np.uint8(lanes.above(lanes.load(preferences, draw, j), limit))
            contenders, j = contenders + _CONTENDERS[bits] + j * (bits > 0), j + LANES
        winners[draw] = contenders - _ONE_MORE if contenders < 2 * _ONE_MORE else -1
    return winners


@kernel
def add_decisions(decided: Floats, winners: Integers, odds: Floats, groups: int) -> Floats:
    """`decided` is outcomes by true classes, and `odds` are of some groups of sources, the classes first.

    Gives each draw's share for odds of 1. Close calls are left out.
    """
    shares = np.empty(len(odds), np.float32)
    for draw in range(len(odds)):
        total, i = lanes.load(odds, draw, 0), LANES
        while i < groups * LANES:
            total, i = total + lanes.load(odds, draw, i), i + LANES
        shares[draw] = _ONE / lanes.total(total)
    for draw in range(len(odds)):
        j, share, i = winners[draw], lanes.repeated(shares[draw]), 0
        while j >= 0 and i < decided.shape[1]:
            lanes.store(decided, j, i, lanes.load(decided, j, i) + lanes.double(share * lanes.load(odds, draw, i)))
            i += LANES
    return shares


@kernel
def add_close_calls(
    decided: Floats, draws: Integers, scores: Floats, odds: Floats, shares: Floats, judge: Judge
) -> None:
    """`scores` is classes by those draws, in double precision."""
    preferences = np.empty((len(decided), len(draws)))
    fill_preferences(preferences, scores, judge.weights, judge.log_weights)
    for case, draw in enumerate(draws):
        least, ties = -np.inf, 0
        for j in range(len(decided)):
            least = max(least, preferences[j, case] - TIE)
        for j in range(len(decided)):
            ties += preferences[j, case] >= least
        for j in range(len(decided)):
            if preferences[j, case] >= least:
                for i in range(len(scores)):
                    decided[j, i] += shares[draw] * odds[draw, i] / ties


@kernel
def close_calls(winners: Integers) -> Integers:
    draws, count = np.empty(len(winners), np.uint32), 0
    for draw in range(len(winners)):
        if winners[draw] < 0:
            draws[count], count = draw, count + 1
    return draws[:count]
