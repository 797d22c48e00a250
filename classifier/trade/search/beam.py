"""A floating beam search, for spaces too large to list.

It keeps the designs on and just behind the cost–score front, and from each tries every single change: adding,
dropping or regrading one test.
"""

from collections.abc import Callable, Iterator

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel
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
    pool, changes = score(seeds, seeds), _Changes(space)
    seen, expanded, width_of_row = set(changes.keys(seeds)), set[int](), seeds.shape[1]
    parents, allowance = seeds, min(allowance, _MOST_CELLS / width_of_row)
    while len(parents) and (not expanded or len(seen) <= allowance):
        expanded.update(changes.keys(parents))
        most = max(1, int(_ROUND_CELLS / width_of_row / len(parents)))
        children = [changes.neighbours(parent, seen, most) for parent in parents]
        rows, quickest = map(np.concatenate, zip(*children, strict=True))
        if (within := space.within_limits(rows)).any():
            pool = Candidates.joined([pool, score(rows[within], quickest[within])])
        pool = _kept(pool.subset(pool.sizes > 0), surrogates, width)
        yield pool
        # The cheapest go first, so that dearer designs are built on ones that have settled.
        keys = changes.keys(pool.rows)
        waiting = [n for n in np.argsort(pool.costs, kind="stable").tolist() if keys[n] not in expanded]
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


class _Changes:
    """Every single change to a design. A design's key is the sum of a random number for each of its options."""

    def __init__(self, space: Space) -> None:
        every = [(place, option) for place, choices in enumerate(space.choices) for option in choices]
        self._places, self._options = np.array(sorted(every, key=lambda change: -change[0])).T
        self._marks = np.append(np.random.default_rng(0).integers(1, 2**63, len(space.options)), 0)
        # For each place, an order of all: the other half, the other quarter and so on. Neighbours' orders start alike.
        apart = np.arange(len(space.choices))[:, None] ^ np.arange(len(space.choices))
        self._orders = np.argsort(-np.frexp(apart)[1], axis=1, kind="stable")

    def keys(self, rows: Integers) -> list[int]:
        return [*self._marks[rows].sum(axis=1).tolist()]

    def neighbours(self, parent: Integers, seen: set[int], most: int) -> tuple[Integers, Integers]:
        """Those that are new or, if there are too many, a sample of them."""
        chosen = np.argsort(parent[self._places] != OFF, kind="stable")
        if len(chosen) > most:
            chosen = chosen[np.sort(np.random.default_rng(len(seen)).choice(len(chosen), most, False))]
        places, options = self._places[chosen], self._options[chosen]
        keys = (self._marks[parent].sum() - self._marks[parent[places]] + self._marks[options]).tolist()
        new = np.array([key != 0 and key not in seen for key in keys])
        seen.update(keys)
        return _changed(parent, np.sort(parent), places[new], options[new], self._orders)


@kernel
def _changed(
    parent: Integers, ordered: Integers, places: Integers, options: Integers, orders: Integers
) -> tuple[Integers, Integers]:
    """A child shares the work of its first tests with the one before. One that adds a test shares all its parent's."""
    rows = np.empty((len(places), len(parent)), parent.dtype)
    quickest = np.empty_like(rows)
    for child, place in enumerate(places):
        for at in range(len(parent)):
            rows[child, at] = parent[at]
        for at in range(len(parent) - 1):
            quickest[child, at] = ordered[at + 1] if parent[place] == OFF else parent[orders[place, at]]
        rows[child, place] = quickest[child, -1] = options[child]
    return rows, quickest
