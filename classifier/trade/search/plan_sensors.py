"""Which sensors suit a plan's price and rule, by a local search on rough plans."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.support.arrays import Integers
from classifier.support.kernels import side_by_side
from classifier.trade.plans import planning
from classifier.trade.plans.steering import Score
from classifier.trade.search.space import OFF, Space

_AT_ONCE = 2  # Fixed, so that the answer does not depend on the machine.


def completed(space: Space, row: Integers) -> Integers:
    """With each test that it lacks, by the sensor whose subtypes' readings overlap least. A plan need not make it."""

    def overlap(option: int) -> float:
        return float((np.sqrt(space.options[option].table.chances).sum(axis=1) ** 2).sum())

    best = [min((option for option in choices if option != OFF), key=overlap) for choices in space.choices]
    return np.where(row == OFF, best, row).astype(row.dtype)


def pruning(space: Space, score: Score) -> Score:
    """A score that does without any sensor that the plan never uses."""

    def pruned(design: Design) -> Result:
        shares = (result := score(design)).test_shares
        used = {test: use for test, use in design.items() if shares[test] or test in space.restrictions.forced_in}
        return pruned(design.with_sensors(space.study, used)) if 0 < len(used) < len(design) else result

    return pruned


def tried(
    space: Space,
    planned: Callable[[Design], Design],
    score: Score,
    seeds: Sequence[Integers],
    allowance: float,
    penalty: Callable[[Result], float] = lambda result: 0,
) -> list[Result]:
    """The best first. The seeds come first, and then single changes of the leader, until the work is spent."""
    volume, values, seen = space.study.volume or 1, dict[Result, float](), set[bytes]()

    def valued(design: Design) -> tuple[Result, float]:
        result = score(design)
        return result, planning.objective(result, with_tolls=True) + result.purchase_cost / volume + penalty(result)

    def fresh(rows: Iterator[Integers]) -> Iterator[Integers]:
        for row in rows:
            if row.tobytes() not in seen:
                seen.add(row.tobytes())
                yield row

    first, changes, leader = iter(seeds), iter(seeds[:0]), None
    while allowance > 0 and (rows := [*islice(fresh(chain(first, changes)), _AT_ONCE)]):
        batch = [planned(space.design(row)) for row in rows]
        allowance -= sum(planning.work(space.study, each) for each in batch)
        values |= side_by_side(valued, batch)
        if (best := min(values, key=values.__getitem__)) is not leader:
            leader, changes = best, iter(_changes(space, best))
    return sorted((each for each in values if values[each] < np.inf), key=values.__getitem__)


def _changes(space: Space, result: Result) -> Integers:
    """In a random order, but for dropping the least used sensors, which comes first."""
    row, shares = space.nearest(result.design), result.test_shares
    moves = [
        (place, option) for place, choices in enumerate(space.choices) for option in choices if option != row[place]
    ]
    ranks = np.random.default_rng(row.astype(np.int64) + 1).random(len(moves))
    rows = np.tile(row, (len(moves), 1))
    for number, (place, option) in enumerate(moves):
        rows[number, place] = option
        if option == OFF:
            ranks[number] = shares[space.options[row[place]].test]
    return space.usable(rows[np.argsort(ranks)])
