"""A floating beam search, for spaces too large to list.

It keeps the designs on and just behind the cost–score front, and from each tries every single change: adding,
dropping or regrading one test. It steers by smooth scores, since a merit such as the diagonal product is flat
at zero over most small designs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from classifier.arrays import Floats, Integers
from classifier.trade import sample
from classifier.trade.pool import Pool, steps
from classifier.trade.space import OFF, Space

WEIGHED_MERITS = ("accuracy", "miss_cost")

# Scores designs, given both as rows and with their options in the order that is quickest to multiply.
Scorer = Callable[[Integers, Integers], Pool]


@dataclass(frozen=True)
class Beam:
    width: int
    merit: str
    modelled: bool  # Whether the sample comes from the model, rather than from real rows.

    def guides(self, pool: Pool) -> list[Floats]:
        """The scores whose fronts are followed."""
        soft, weights = pool.measures[:, sample.SOFT].astype(float), pool.study.priors * pool.study.miss_costs
        found: list[Floats]
        if self.merit in WEIGHED_MERITS:
            # Under the model, the winner's mean posterior is the accuracy itself, with far less noise than a count.
            sure = pool.measures[:, sample.CONFIDENCE] @ weights
            found = [sure] if self.modelled else [pool.value(self.merit), soft @ weights]
        else:
            found = [
                np.log(soft + 1e-30).mean(axis=1),
                pool.value(self.merit, pool.measures[:, sample.DETECTION] + 0.05 * soft),
            ]
        return [*found, pool.margin().clip(max=0)] if pool.wanted.demanding else found

    def kept(self, pool: Pool) -> Pool:
        """The designs on the first few fronts of each guide. The narrowest beam follows only the first."""
        chosen = []
        for guide in self.guides(pool)[: 1 if self.width == 1 else None]:
            left = np.arange(len(guide))
            for _ in range(self.width):
                front = steps(pool.costs[left], guide[left])
                chosen.append(left[front])
                left = np.delete(left, front)
        return pool.subset(np.unique(np.concatenate(chosen)))


def explore(space: Space, seeds: Integers, score: Scorer, beam: Beam, allowance: float) -> Iterator[Pool]:
    """The beam after each round, until none of it is left to expand or the allowance of designs is spent."""
    pool = score(seeds, seeds)
    seen, expanded = {row.tobytes() for row in seeds}, set[bytes]()
    parents = seeds
    while len(parents) and len(seen) <= allowance:
        expanded |= {row.tobytes() for row in parents}
        if children := [pair for parent in parents for pair in _neighbours(space, parent, seen)]:
            pool = Pool.joined([pool, score(*map(np.array, zip(*children, strict=True)))])
        pool = beam.kept(pool.subset(pool.sizes > 0))
        yield pool
        # The cheapest go first, so that dearer designs are built on ones that have settled.
        waiting = [n for n in np.argsort(pool.costs, kind="stable") if pool.rows[n].tobytes() not in expanded]
        parents = pool.rows[waiting[: beam.width + len(waiting) // 40]]


def _neighbours(space: Space, parent: Integers, seen: set[bytes]) -> Iterator[tuple[Integers, Integers]]:
    for place in sorted(range(len(parent)), key=lambda place: (parent[place] != OFF, -place)):
        for option in space.choices[place]:
            child = parent.copy()
            child[place] = option
            if child.tobytes() not in seen and child.max() != OFF:
                seen.add(child.tobytes())
                # With the changed test last, children that add a test share all of their parent's work.
                quickest = np.append(child, np.int16(option))
                quickest[place] = OFF
                yield child, quickest
