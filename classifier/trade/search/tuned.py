"""The cheapest design that some rule makes meet an aim.

Designs are taken in order of cost. Each that fails leaves a proof, which rules out most of the rest untuned.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.support.arrays import Floats, Integers
from classifier.trade.rules.criteria import Tangent
from classifier.trade.rules.tuning import Aim, Tuning
from classifier.trade.search.scorer import Scorer
from classifier.trade.search.screen import Screen

_WORK = 2e10  # For all the tunings, in rough nanoseconds.
_FIRST_BATCH = 1000  # Designs. Each batch is four times the last.
_MOST_PROOFS = 3  # That a new batch is screened by.
_MOST_ALIKE = 4  # Designs of the least cost that are tuned, for the best merit among them.
_MOST_CLOSEST = 4
_SLOW_SCORE = 3e8


class TunedSearch:
    def __init__(
        self,
        scorer: Scorer,
        aim: Aim,
        merit: str,
        front: Sequence[Result],
        every: Integers | None,
        budget: float,
        offer: Callable[[Result], None],
    ) -> None:
        """`every` lists the space's designs, unless there are too many."""
        self._scorer, self._space, self._aim, self._merit = scorer, scorer.space, aim, merit
        self._front = [each for each in front if each.cost <= budget]
        self._every, self._budget, self._offer = every, budget, offer
        self._screen, self._spare = Screen(scorer, aim), _WORK
        self._proofs: list[Tangent] = []
        self._tunings: dict[Design, Tuning] = {}
        self._seen: list[tuple[Integers, Floats]] = []  # Designs that were screened, and their likely slacks.
        self.complete = every is not None  # Whether every cheaper design has been ruled out.

    def cheapest(self) -> list[Result]:
        """Those found that meet the aim, of the least cost. Empty if none was."""
        hopeful = self._along_the_front()
        for ceiling in (*(each.cost for each in hopeful[:1]), self._budget):
            if found := self._in_order_of_cost(ceiling, [each.design for each in hopeful]):
                return found
        return []

    def closest(self) -> Result | None:
        """Once `cheapest` has found none: the design and rule that come nearest."""
        if not self._seen:
            return None
        rows, slacks = (np.concatenate(each) for each in zip(*self._seen, strict=True))
        rows = rows[np.argsort(-slacks, kind="stable")[:2000]]
        first, proof = self._tuning(self._space.design(rows[0])).closest()
        results = [first]
        slacks = self._screen.bounds(rows, proof, self._screen.bounds(rows[:1], proof)[0][0])[0]
        for row in rows[np.lexsort((self._space.costs(rows), -slacks.round(4)))[:_MOST_CLOSEST]]:
            results.append(self._tuning(self._space.design(row)).closest()[0])
        best = max(map(self._aim.slack, results))
        near = [each for each in results if self._aim.slack(each) >= best - 1e-3 * max(1, abs(best))]
        return min(near, key=lambda each: each.cost)

    def _tuning(self, design: Design) -> Tuning:
        if design not in self._tunings:
            trials, score = (
                self._scorer.trials(design, self._aim.demands),
                partial(self._scorer.score, asked=self._aim.demands),
            )
            cautious = self._every is None and self._scorer.work(self._space.nearest(design)) > _SLOW_SCORE
            # Only the latest few are kept, since each holds its trials.
            self._tunings = dict([*self._tunings.items()][-8:])
            self._tunings[design] = Tuning(
                self._scorer.population, design, trials, self._aim, score, self._scorer.progress, cautious
            )
        return self._tunings[design]

    def _promises(self, design: Design) -> bool:
        """Whether some rule might do. If none will, that leaves a proof."""
        tuning = self._tuning(design)
        reach = tuning.promise(self._proofs[-1:])
        self._spare -= tuning.work
        if not self._proofs or reach.proof is not self._proofs[-1]:
            self._proofs.append(reach.proof)
        return reach.upper >= -tuning.noise - 1e-4

    def _along_the_front(self) -> list[Result]:
        """The front from where it begins to show promise. Halving toward that point leaves proofs that suit it."""
        low, high = 0, len(self._front)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if self._promises(self._front[middle].design) else (middle + 1, high)
        if not self._proofs:
            self._promises(self._space.design(self._space.usable(self._space.starts())[0]))
        return self._front[low:]

    def _in_order_of_cost(self, ceiling: float, fallbacks: Sequence[Design]) -> list[Result]:
        found: list[Result] = []
        for design in self._survivors(ceiling):
            if found and (design.cost > found[0].cost + 1e-9 or len(found) == _MOST_ALIKE or self._every is None):
                break
            if self._spare < 0:
                self.complete = False
                return found or next(([each] for design in fallbacks if (each := self._met(design))), [])
            if self._promises(design) and (result := self._met(design)):
                found.append(result)
        return found

    def _met(self, design: Design) -> Result | None:
        tuning = self._tuning(design)
        before, result = tuning.work, tuning.meeting(self._merit)
        self._spare -= tuning.work - before
        if result:
            self._offer(result)
        return result

    def _survivors(self, ceiling: float) -> Iterator[Design]:
        """In order of cost, those not yet seen that no proof rules out, new proofs included."""
        rows = self._every if self._every is not None else self._explored
        costs, floor = (
            self._space.costs(rows),
            max((self._space.costs(each).max() for each, _ in self._seen), default=-1),
        )
        chosen = np.flatnonzero((costs > floor) & (costs <= ceiling + 1e-9))
        chosen = chosen[np.argsort(costs[chosen], kind="stable")]
        starts = _FIRST_BATCH * (4 ** np.arange(1, 8) - 1) // 3
        for batch in (rows[each] for each in np.split(chosen, starts) if len(each)):
            slacks, alive = np.full(len(batch), np.inf), np.arange(len(batch))
            self._seen.append((batch, slacks))
            used = max(0, len(self._proofs) - _MOST_PROOFS)
            while len(alive):
                for proof in reversed(self._proofs[used:]):
                    likely, most = self._screen.bounds(batch[alive], proof)
                    slacks[alive] = np.minimum(slacks[alive], likely)
                    if not len(alive := alive[most >= 0]):
                        break
                else:
                    used = len(self._proofs)
                    # Of designs that cost the same, the likeliest goes first.
                    alive = alive[np.lexsort((-slacks[alive], self._space.costs(batch[alive])))]
                    yield self._space.design(batch[alive[0]])
                    alive = alive[1:]

    @cached_property
    def _explored(self) -> Integers:
        front = np.array([self._space.nearest(each.design) for each in self._front] or self._space.starts())
        seeds = np.unique(np.concatenate([self._space.starts(), self._space.usable(front)]), axis=0)
        rows = np.concatenate([front, self._screen.explored(seeds, self._proofs[-1])])
        return self._space.usable(np.unique(rows, axis=0))
