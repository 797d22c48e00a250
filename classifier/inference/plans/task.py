"""All that a plan is made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.inference.likelihoods import Model
from classifier.inference.plans.alphabets import Alphabet
from classifier.inference.rule import Rule
from classifier.model.costs import Costs
from classifier.model.designs import Design
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel
from classifier.support.memo import digest

MOST_LETTERS = 2000  # Of a test, in a plan that is exact.
WORTHWHILE = 1 - 1e-12  # Going on must beat stopping by more than rounding.
Stages = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, eq=False)
class Task:
    """Tests go by their places in the design. A belief is the chance of each subtype and of the readings so far."""

    model: Model  # As it is believed.
    rule: Rule
    price: float
    test_costs: Floats
    suite_costs: Floats  # With their tolls.
    suites: Integers  # For each test: a bit for each suite that it uses.
    stages: Stages | None
    trials: int
    tolled: int  # A bit for each suite that has a toll.

    @classmethod
    def of(cls, model: Model, rule: Rule, design: Design) -> Task:
        plan, costs, places = design.plan, design.costs, {test: place for place, test in enumerate(design)}
        assert plan is not None
        return cls(
            model,
            rule,
            plan.price,
            np.array([*costs.of_tests.values()], float),
            np.array([cost + plan.tolls.get(suite, 0) for suite, cost in costs.of_suites.items()], float),
            suite_bits(costs),
            None if plan.stages is None else tuple(tuple(map(places.__getitem__, stage)) for stage in plan.stages),
            plan.trials,
            sum(1 << place for place, suite in enumerate(costs.of_suites) if suite in plan.tolls),
        )

    @cached_property
    def key(self) -> str:
        return digest(self)

    @cached_property
    def prior(self) -> Floats:
        return np.asarray(self.rule.priors[self.model.subtypes.owners] * self.model.subtypes.shares)

    @cached_property
    def stakes(self) -> Floats:
        """The price of each outcome (rows), for each subtype."""
        return np.ascontiguousarray(self.price * self.rule.losses[self.model.subtypes.owners].T)

    @cached_property
    def alphabets(self) -> list[Alphabet]:
        return [Alphabet.of(table, MOST_LETTERS) for table in self.model.tables]

    @property
    def has_every_reading(self) -> bool:
        return all(table.distinct <= MOST_LETTERS for table in self.model.tables)

    def must_start(self, tests: Iterable[int]) -> bool:
        """A toll only rations its suite. It must not put a plan off starting with tests that are clear of it."""
        return bool(self.tolled) and not any(self.suites[test] & self.tolled for test in tests)

    def cost_of(self, tests: Iterable[int]) -> float:
        """Of making them all on one object."""
        made = [*tests]
        suites = np.bitwise_or.reduce(self.suites[made], initial=0)
        return float(self.test_costs[made].sum() + shared_cost(suites, self.suite_costs))

    def stage_costs(self, stages: Stages) -> Floats:
        """A suite is paid for in the first stage that uses it."""
        return np.diff([self.cost_of(sum(stages[:count], ())) for count in range(len(stages) + 1)])


def suite_bits(costs: Costs) -> Integers:
    bits = dict.fromkeys(costs.of_tests, 0)
    for place, suite in enumerate(costs.of_suites):
        for test in costs.members[suite]:
            bits[test] |= 1 << place
    return np.array([*bits.values()], np.int64)


@kernel
def shared_cost(suites: int, suite_costs: Floats) -> float:
    """Of the suites whose bits are set."""
    total, place = 0.0, 0
    while suites >> place:
        total += suite_costs[place] * (suites >> place & 1)
        place += 1
    return total
