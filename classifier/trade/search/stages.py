"""The rough stages of a search: enumerating every design, or a beam of them, and racing those that could matter."""

from collections.abc import Callable
from functools import partial

import numpy as np

from classifier.support.arrays import Integers
from classifier.trade.search import beam
from classifier.trade.search.candidates import Candidates, evenly_spaced
from classifier.trade.search.goals import Goal
from classifier.trade.search.scorer import LARGEST_SAMPLE, Scorer

# Work is counted, so that results repeat: a sample's in products of odds, and a final score's as `evaluate` does.
_ENUMERATION_WORK, _RACE_WORK = 6e9, 3e9
BEAMS = ((1, 1, 8e8), (3, 8, 8e9))  # Each pass's least and greatest width, and its work.
_MANY_SUBTYPES = 20
_ENUMERATED_AT_ONCE = 50_000

Watcher = Callable[[Candidates, float], None]  # Told the best rough scores so far, and the share of the stage done.


def enumerated(scorer: Scorer, goal: Goal, watch: Watcher) -> Candidates:
    rows = scorer.space.distinct_designs()
    affordable = _ENUMERATION_WORK / len(rows) / scorer.draw_work
    # A small sample already rules most designs out, and the rest race for less than a larger one would take.
    drawn = scorer.draw(min(2048, affordable, max(128, affordable / 8)), 1, False)
    chunks, parts = np.array_split(rows, -(-len(rows) // _ENUMERATED_AT_ONCE)), []
    for chunk in chunks:
        parts.append(scorer.rough(drawn, goal, chunk))
        watch(parts[0], len(parts) / len(chunks))
    return Candidates.joined(parts)


def _heuristic_share(scorer: Scorer) -> float:
    """Of the work allowed. With few subtypes a draw takes less, and more draws would hardly part the designs better."""
    return min(1, scorer.subtypes / _MANY_SUBTYPES)


def explored(scorer: Scorer, goal: Goal, seeds: Integers, lap: int, watch: Watcher) -> Candidates:
    (least_width, widest, work), space = BEAMS[lap], scorer.space
    work *= _heuristic_share(scorer)
    sweep = len(space.options) * len(space.choices)  # Designs tried on one way from small to large.
    drawn = scorer.draw(min(4096, work / (sweep * least_width * scorer.draw_work)), 1 + lap, goal.weighs_classes)
    affordable = work / (drawn.counts.sum() * len(drawn.likelihoods))
    width = int(np.clip(affordable / sweep, least_width, widest))
    allowance = max(2 * affordable, 20 * len(space.options))
    rounds = beam.explore(space, seeds, partial(scorer.rough, drawn, goal), goal.surrogates, width, allowance)
    for done, pool in enumerate(rounds, 1):
        watch(pool, 1 - (59 / 60) ** done)
    return pool


def raced(scorer: Scorer, goal: Goal, pool: Candidates, listed: bool, watch: Watcher) -> tuple[Candidates, bool]:
    """The designs that still have promise on ever larger samples, and whether there was room for them all."""
    lap, complete, weighed = 0, True, goal.weighs_classes and not listed
    work = _RACE_WORK * (1 if listed else _heuristic_share(scorer))
    while True:
        watch(pool, 1 - 0.7**lap)
        promise, lap = goal.promise(pool), lap + 1
        most = max(200, int(work / min(4 * pool.draws, LARGEST_SAMPLE) / scorer.draw_work / 2))
        contending = np.flatnonzero(promise > 0)
        if len(contending) > most and goal.settles_in_order:
            return pool.subset(contending), complete
        complete &= len(contending) <= most
        pool = pool.subset(np.sort(contending[np.lexsort((pool.costs[contending], -promise[contending]))[:most]]))
        if scorer.memory.choosing or not _worth_racing(scorer, goal, pool, work):
            return pool, complete
        drawn = scorer.draw(4 * pool.draws, len(BEAMS) + lap, weighed)
        if drawn.draws <= pool.draws:
            return pool, complete
        pool = scorer.rough(drawn, goal, pool.rows[np.lexsort(pool.rows.T[::-1])])


def _worth_racing(scorer: Scorer, goal: Goal, pool: Candidates, work: float) -> bool:
    """Whether a larger sample costs less than final scores of the near misses that it would remove."""
    near = np.delete(np.arange(len(pool.rows)), goal.leaders(pool))
    rescoring = len(near) * np.mean([scorer.work(row) for row in pool.rows[evenly_spaced(near, 12)]] or [0])
    racing = 4 * pool.draws * scorer.draw_work * (len(pool.rows) / 2 + 2 * len(scorer.space.options))
    return bool(racing < min(rescoring / 2, 2 * work))
