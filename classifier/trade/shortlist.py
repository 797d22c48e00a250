"""Which of a race's survivors are worth a final score, given those scored so far."""

from collections.abc import Iterator

import numpy as np

from classifier.result import Result
from classifier.trade import requirements
from classifier.trade.found import CLOSE_COST, signed
from classifier.trade.pool import Pool, steps, thinned

_MOST_LEADERS = 60  # For each purpose.


class Shortlist:
    """Designs in order of cost, skipping each whose hope is below what a cheaper one has really scored."""

    def __init__(self, pool: Pool, merit: str) -> None:
        self._pool, self._merit = pool, merit
        value = pool.value(merit)
        self.order = np.lexsort((-value, pool.costs))
        self._hope, self._hoped_margin = pool.hope(merit), pool.margin(1.5)
        self._rough_best = np.full(pool.sizes.max() + 1, -np.inf)
        np.maximum.at(self._rough_best, pool.sizes, value)
        tops = self.order[value[self.order] == self._rough_best[pool.sizes[self.order]]]
        of_each_size = tops[np.unique(pool.sizes[tops], return_index=True)[1]]
        fronts = steps(pool.costs, value), steps(pool.costs, pool.margin().clip(max=0)), of_each_size
        # Leaders are scored whatever it costs; near misses, while there is work to spare.
        self.leaders = {n for front in fronts for n in thinned(front, _MOST_LEADERS).tolist()}
        self._best = self._best_margin = -np.inf
        self._best_of_size, self._enough = np.full(len(self._rough_best), -np.inf), np.inf

    def __iter__(self) -> Iterator[tuple[float, int]]:
        """The share done, and the next design."""
        for done, n in enumerate(self.order.tolist()):
            if n in self.leaders or self._could_matter(n):
                yield done / len(self.order), n

    def _could_matter(self, n: int) -> bool:
        size, hope = self._pool.sizes[n], self._hope[n]
        of_its_size = max(self._best_of_size[size], self._rough_best[size])
        if hope > min(self._best, of_its_size) + 1e-9 * abs(hope):
            return True
        might_meet = self._hoped_margin[n] >= min(self._best_margin, 0) and self._pool.costs[n] <= self._enough
        return bool(self._pool.wanted.demanding and might_meet)

    def record(self, result: Result) -> None:
        value, size = signed(result, self._merit), len(result.design)
        self._best, self._best_of_size[size] = max(self._best, value), max(self._best_of_size[size], value)
        self._best_margin = max(
            self._best_margin, requirements.result_margin(self._pool.study, self._pool.wanted, result)
        )
        if self._best_margin >= 0:
            self._enough = min(self._enough, result.cost * CLOSE_COST)
