"""Deciding draws, and counting each for every true class by that class's share of its likelihood.

Scores here are rows: draws by classes, padded to whole lanes with −∞.
"""

import numpy as np

from classifier.inference.rule import TIE, Rule, fill_preferences
from classifier.support import lanes
from classifier.support.arrays import Floats
from classifier.support.kernels import kernel, quick_exp
from classifier.support.lanes import LANES

BLOCK = 256  # Draws at a time, which stay in the processor's cache.
_NEGLIGIBLE = -48.0  # A log share that vanishes beside the rarest error that may be asked for.


def tallied(rule: Rule, scores: Floats, sources: Floats, scramblings: int) -> Floats:
    """Scramblings by true classes by outcomes, from the draws of each in turn."""
    return _tallied(scores, sources, scramblings, rule.weights, rule.log_weights)


@kernel
def _tallied(scores: Floats, sources: Floats, scramblings: int, weights: Floats, log_weights: Floats) -> Floats:
    (classes, outcomes), draws = weights.shape, len(scores) // scramblings
    decided = np.zeros((scramblings, outcomes, scores.shape[1]))
    for scrambling in range(scramblings):
        for first in range(scrambling * draws, (scrambling + 1) * draws, BLOCK):
            last = min(first + BLOCK, (scrambling + 1) * draws)
            add_decisions(decided[scrambling], scores[first:last], sources[first:last], weights, log_weights)
    return decided[:, :, :classes].transpose(0, 2, 1)


@kernel
def add_decisions(decided: Floats, scores: Floats, sources: Floats, weights: Floats, log_weights: Floats) -> None:
    """`decided` is outcomes by true classes, padded likewise. The sources start with the classes."""
    (classes, outcomes), draws = weights.shape, len(scores)
    by_class, preferences = np.empty((classes, draws)), np.empty((outcomes, draws))
    for i in range(classes):
        for draw in range(draws):
            by_class[i, draw] = scores[draw, i]
    fill_preferences(preferences, by_class, weights, log_weights)
    least, winners, winner = np.full(draws, -np.inf), np.zeros(draws, np.int64), np.zeros(draws, np.int64)
    for j in range(outcomes):
        for draw in range(draws):
            preference = preferences[j, draw] - TIE
            least[draw] = preference if preference > least[draw] else least[draw]
    for j in range(outcomes):
        for draw in range(draws):
            wins = preferences[j, draw] >= least[draw]
            winners[draw] += wins
            winner[draw] = j if wins else winner[draw]
    odds, totals = _odds(sources)
    for draw in range(draws):
        share = lanes.repeated(1 / (totals[draw] * winners[draw]))
        for j in range(winner[draw] if winners[draw] == 1 else 0, winner[draw] + 1):
            if preferences[j, draw] >= least[draw]:
                for i in range(0, decided.shape[1], LANES):
                    lanes.store(decided, j, i, lanes.load(decided, j, i) + share * lanes.load(odds, draw, i))


@kernel
def _odds(sources: Floats) -> tuple[Floats, Floats]:
    """Against each draw's likeliest source, and their totals."""
    draws, width = sources.shape
    odds, totals = np.empty((draws, width)), np.empty(draws)
    for draw in range(draws):
        best = lanes.load(sources, draw, 0)
        for i in range(LANES, width, LANES):
            best = lanes.larger(best, lanes.load(sources, draw, i))
        shift = lanes.repeated(-lanes.greatest(best))
        for i in range(0, width, LANES):
            lanes.store(odds, draw, i, lanes.load(sources, draw, i) + shift)
    flat = odds.reshape(-1)
    for place in range(len(flat)):
        flat[place] = quick_exp(flat[place]) * (flat[place] > _NEGLIGIBLE)
    for draw in range(draws):
        total = lanes.load(odds, draw, 0)
        for i in range(LANES, width, LANES):
            total = total + lanes.load(odds, draw, i)
        totals[draw] = lanes.total(total)
    return odds, totals
