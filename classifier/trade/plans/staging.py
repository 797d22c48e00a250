"""The best way to deal a design's tests into a few stages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations, product

import numpy as np

from classifier.inference.plans import planner
from classifier.inference.plans.task import Stages, Task
from classifier.inference.plans.thresholds import Objects
from classifier.support.kernels import side_by_side
from classifier.support.progress import Progress

_EXACT_WORK, _SAMPLE_WORK = 1.5e9, 1.5e9  # In rough nanoseconds.
_MOST_LISTED, _FEWEST_FINALISTS, _OBJECTS = 2500, 3, 8192
_Deal = tuple[int, ...]  # Each test's stage.


def best(task: Task, count: int, progress: Progress) -> Stages:
    """Deals are ranked on one set of simulated objects, and as many of the first as there is time for are planned."""
    tests, objects = len(task.test_costs), Objects.of(task, _OBJECTS)
    count, affordable = min(count, tests), _SAMPLE_WORK / (len(objects.weights) * (150 + tests * len(task.prior)))

    @cache
    def value(deal: _Deal) -> float:
        progress(min(0.8 * value.cache_info().currsize / affordable, 0.8))
        return objects.fitted(_stages(deal, count)).value if len({*deal}) == count else np.inf

    if count**tests <= _MOST_LISTED:
        deals = [*product(range(count), repeat=tests)]
    else:
        deals = sorted(_starts(task, count), key=value)
        for deal in deals[:3]:
            while value.cache_info().currsize < affordable:
                for other in _neighbours(deal, count):
                    deals.append(other)
                    if value(other) < value(deal) or value.cache_info().currsize >= affordable:
                        break
                if value(other) >= value(deal):
                    break
                deal = other
    ranked = sorted((deal for deal in dict.fromkeys(deals) if value(deal) < np.inf), key=value)
    finalists, spare = list[Task](), _EXACT_WORK
    while ranked and (spare > 0 or len(finalists) < _FEWEST_FINALISTS):
        finalists.append(replace(task, stages=_stages(ranked.pop(0), count)))
        spare -= 1e6 + planner.work(finalists[-1])
    values = side_by_side(lambda each: planner.policy(each, progress).value, finalists)
    return finalists[int(np.argmin(values))].stages or ()


def _stages(deal: _Deal, count: int) -> Stages:
    return tuple(tuple(test for test, own in enumerate(deal) if own == stage) for stage in range(count))


def _starts(task: Task, count: int) -> Iterator[_Deal]:
    """The cheapest tests first, with and without their suites' costs, cut in various places."""
    tests = len(task.test_costs)
    places = np.unique(np.linspace(1, tests - 1, max(count - 1, 9 if count <= 3 else 0)).round().astype(int)).tolist()
    for costs in ([task.cost_of([test]) for test in range(tests)], task.test_costs):
        ranks = np.argsort(np.argsort(costs, kind="stable"))
        for cuts in combinations(places, count - 1):
            yield tuple(np.searchsorted(cuts, ranks, "right").tolist())


def _neighbours(deal: _Deal, count: int) -> Iterator[_Deal]:
    """One test moved, and then two swapped. The order depends on the deal, so that every test gets its turn."""
    order = np.random.default_rng(deal).permutation(len(deal)).tolist()
    for test, stage in product(order, range(count)):
        if stage != deal[test]:
            yield (*deal[:test], stage, *deal[test + 1 :])
    for first, second in permutations(order, 2):
        if deal[first] < deal[second]:
            yield tuple(deal[{first: second, second: first}.get(test, test)] for test in range(len(deal)))
