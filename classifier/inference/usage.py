"""What a plan does with the objects of each class: which tests they get, and where they stop."""

from dataclasses import dataclass

import numpy as np

from classifier.inference.plans.task import suite_bits
from classifier.model.costs import Costs
from classifier.model.designs import Design
from classifier.support.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Usage:
    """Rows are true classes. A class with no rows is NaN."""

    made: Floats  # By test, in the design's order.
    reached: Floats  # By suite, in the order of the design's costs.
    stopped: Floats  # By the number of tests made, from none.
    right: Floats  # Likewise, and decided rightly there.

    def cost(self, costs: Costs) -> Floats:
        """Expected, for an object of each class."""
        return np.asarray(self.made @ [*costs.of_tests.values()] + self.reached @ [*costs.of_suites.values()])


def suites_reached(costs: Costs, made: Flags) -> Flags:
    """Suites by cases, from tests by cases."""
    bits = suite_bits(costs)
    return np.array([made[bits >> place & 1 > 0].any(axis=0) for place in range(len(costs.of_suites))])


def case_costs(costs: Costs, made: Flags) -> Floats:
    return np.asarray([*costs.of_tests.values()] @ made + [*costs.of_suites.values()] @ suites_reached(costs, made))


def tallied(costs: Costs, weights: Floats, made: Flags, decisions: Floats) -> Floats:
    """Classes by outcomes, and then by the columns of `Usage`. The arguments are by cases."""
    lengths, ends = made.sum(axis=0), len(made) + 1
    stopped = [np.bincount(lengths, each, ends) for each in weights]
    right = [np.bincount(lengths, each, ends) for each in weights * decisions[: len(weights)]]
    return np.hstack([weights @ np.vstack([decisions, made, suites_reached(costs, made)]).T, stopped, right])


def apart(design: Design, sums: Floats) -> tuple[Floats, Usage | None]:
    """The outcomes' columns of some tallies, and a plan's usage from the rest."""
    if design.plan is None:
        return sums, None
    tests, suites = len(design), len(design.costs.of_suites)
    outcomes, *columns = np.split(sums, -np.cumsum([tests + 1, tests + 1, suites, tests])[::-1], axis=-1)
    with np.errstate(invalid="ignore"):
        return outcomes, Usage(*((each / outcomes.sum(axis=-1, keepdims=True)).clip(0, 1) for each in columns))
