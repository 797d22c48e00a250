"""A floating beam search, for spaces too large to list.

It keeps the designs on and just behind the cost–score front, and from each tries every single change: adding,
dropping or regrading one test.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.trade.search.candidates import Candidates, pareto_front
from classifier.trade.search.space import OFF, Space

# Designs times their tests, in one round and in all. Only a space of thousands of sensors comes near these.
_ROUND_CELLS, _MOST_CELLS = 1e7, 1e8

# Scores designs, given both as rows and with their options in the order that is quickest to multiply.
Scoring = Callable[[Integers, Integers], Candidates]
Surrogates = Callable[[Candidates], list[Floats]]  # The scores whose fronts are followed.


def explore(
    space: Space, seeds: Integers, score: Scoring, surrogates: Surrogates, width: int, allowance: float
) -> Iterator[Candidates]:
    """The beam after each round, until none of it is left to expand or the allowance of designs is spent."""
    pool = score(seeds, seeds)
    seen, expanded, width_of_row = {_key(row) for row in seeds}, set[int](), seeds.shape[1]
    parents, allowance = seeds, min(allowance, _MOST_CELLS / width_of_row)
    while len(parents) and (not expanded or len(seen) <= allowance):
        expanded |= set(map(_key, parents))
        most = max(1, int(_ROUND_CELLS / width_of_row / len(parents)))
        children = [_neighbours(space, parent, seen, most) for parent in parents]
        rows, quickest = map(np.concatenate, zip(*children, strict=True))
        if (within := space.within_limits(rows)).any():
            pool = Candidates.joined([pool, score(rows[within], quickest[within])])
        pool = _kept(pool.subset(pool.sizes > 0), surrogates, width)
        yield pool
        # The cheapest go first, so that dearer designs are built on ones that have settled.
        waiting = [n for n in np.argsort(pool.costs, kind="stable") if _key(pool.rows[n]) not in expanded]
        # But the beam keeps pace with its allowance, which would otherwise run out before it reached the dear ones.
        count, due = width + len(waiting) // 40, (len(seen) / allowance) ** 2 * pool.costs.max(initial=0)
        first = max(0, int(np.searchsorted(pool.costs[waiting], due)) - count)
        parents = pool.rows[waiting[first : first + count]]


def _kept(pool: Candidates, surrogates: Surrogates, width: int) -> Candidates:
    """The designs on the first few fronts of each surrogate. The narrowest beam follows only the first."""
    chosen = []
    for surrogate in surrogates(pool)[: 1 if width == 1 else None]:
        left = np.arange(len(surrogate))
        for _ in range(width):
            front = pareto_front(pool.costs[left], surrogate[left])
            chosen.append(left[front])
            left = np.delete(left, front)
    return pool.subset(np.unique(np.concatenate(chosen)))


def _key(row: Integers) -> int:
    return hash(row.tobytes())


def _neighbours(space: Space, parent: Integers, seen: set[int], most: int) -> tuple[Integers, Integers]:
    """Every single change that is new or, if there are too many, a sample of them."""
    every = sorted(range(len(parent)), key=lambda place: (parent[place] != OFF, -place))
    changes = np.array([(place, option) for place in every for option in space.choices[place]])
    if len(changes) > most:
        changes = changes[np.sort(np.random.default_rng(len(seen)).choice(len(changes), most, False))]
    rows = np.tile(parent, (len(changes), 1))
    rows[np.arange(len(rows)), changes[:, 0]] = changes[:, 1]
    keys = [*map(_key, rows)]
    new = np.array([key not in seen for key in keys]) & (rows != OFF).any(axis=1)
    seen.update(keys)
    rows, places = rows[new], changes[new, 0]
    # A child shares the work of its first tests with the one before. One that adds a test shares all its parent's.
    quickest = np.take_along_axis(rows, _ending_with(len(parent))[places], axis=1)
    adding = parent[places] == OFF
    quickest[adding, :-1] = np.sort(parent)[1:]
    return rows, quickest


@lru_cache(maxsize=2)
def _ending_with(count: int) -> Integers:
    """For each place, an order of all: the other half, the other quarter and so on. Neighbours' orders start alike."""
    apart = np.arange(count)[:, None] ^ np.arange(count)
    return np.argsort(-np.frexp(apart)[1], axis=1, kind="stable")
