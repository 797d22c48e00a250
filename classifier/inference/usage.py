"""What a plan does with the objects of each class: which tests they get, and where they stop."""

from dataclasses import dataclass

import numpy as np

from classifier.inference.plans.task import suite_bits
from classifier.model.costs import Costs
from classifier.model.designs import Design
from classifier.support import lanes
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.kernels import kernel
from classifier.support.lanes import LANES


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
    arrays = np.ascontiguousarray(made), np.ascontiguousarray(decisions)
    sums = _tallied(lanes.padded(weights.T, 0), *arrays, suite_bits(costs), len(costs.of_suites), len(weights))
    return sums[:, : len(weights)].T


@kernel
def _tallied(weights: Floats, made: Flags, decisions: Floats, bits: Integers, suites: int, classes: int) -> Floats:
    """Columns by classes, from weights that are cases by classes."""
    outcomes, tests = len(decisions), len(made)
    stopped = outcomes + tests + suites
    sums, columns = np.zeros((stopped + 2 * (tests + 1), weights.shape[1])), np.empty(tests + suites + 1, np.int64)
    for case in range(len(weights)):
        length = reached = 0
        for test in range(tests):
            columns[length] = outcomes + test
            length, reached = length + made[test, case], reached | bits[test] * made[test, case]
        count = length
        for suite in range(suites):
            columns[count] = outcomes + tests + suite
            count += reached >> suite & 1
        columns[count] = stopped + length
        for i in range(0, weights.shape[1], LANES):
            weight = lanes.load(weights, case, i)
            for place in range(count + 1):
                lanes.store(sums, columns[place], i, lanes.load(sums, columns[place], i) + weight)
            for j in range(outcomes):
                lanes.store(sums, j, i, lanes.load(sums, j, i) + weight * lanes.repeated(decisions[j, case]))
        for i in range(classes):
            sums[stopped + tests + 1 + length, i] += weights[case, i] * decisions[i, case]
    return sums


def apart(design: Design, sums: Floats) -> tuple[Floats, Usage | None]:
    """The outcomes' columns of some tallies, and a plan's usage from the rest."""
    if design.plan is None:
        return sums, None
    tests, suites = len(design), len(design.costs.of_suites)
    outcomes, *columns = np.split(sums, -np.cumsum([tests + 1, tests + 1, suites, tests])[::-1], axis=-1)
    with np.errstate(invalid="ignore"):
        return outcomes, Usage(*((each / outcomes.sum(axis=-1, keepdims=True)).clip(0, 1) for each in columns))
