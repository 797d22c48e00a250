"""The best plan in free order, by dynamic programming over every set of partial readings."""

import math

import numpy as np

from classifier.inference.plans.graphs import STOP, Graph
from classifier.inference.plans.task import WORTHWHILE, Task, shared_cost
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel

MOST_STATES = 6_000_000


def work(task: Task) -> float:
    """Roughly the nanoseconds of one core that `best` needs."""
    if not task.has_every_reading or len(task.model.tables) > 20:
        return math.inf
    states = math.prod(len(each.likelihoods) + 1 for each in task.alphabets)
    return states * (20 + 2 * len(task.alphabets) + task.stakes.size) if states <= MOST_STATES else math.inf


def best(task: Task) -> Graph:
    alphabets = task.alphabets
    starts = np.cumsum([0, *(len(each.likelihoods) for each in alphabets)])
    # A state has a digit for each test: zero until it is made, and then one more than its letter.
    strides = np.cumprod([1, *(np.diff(starts) + 1)])
    likelihoods, sizes = np.concatenate([each.likelihoods for each in alphabets]), np.array([a.size for a in alphabets])
    costs = task.test_costs, task.suite_costs, task.suites
    actions, value = _actions(task.prior, task.stakes, likelihoods, starts, sizes, strides, *costs)
    return Graph(alphabets, *_graph(actions, np.diff(starts), strides), value)


@kernel
def _actions(
    prior: Floats,
    stakes: Floats,
    likelihoods: Floats,
    starts: Integers,
    sizes: Integers,
    strides: Integers,
    test_costs: Floats,
    suite_costs: Floats,
    suites: Integers,
) -> tuple[Integers, float]:
    """Each state's next test, and the first state's value. A reading only raises a state's number."""
    tests, subtypes = len(sizes), len(prior)
    values, actions = np.empty(strides[-1]), np.full(strides[-1], STOP, np.int8)
    digits, changed = np.diff(starts), tests - 1
    beliefs, paid = np.empty((tests + 1, subtypes)), np.zeros(tests + 1, np.int64)  # From each test to the last.
    beliefs[tests] = prior
    for state in range(strides[-1] - 1, -1, -1):
        for test in range(changed, -1, -1):
            paid[test] = paid[test + 1] | (suites[test] if digits[test] else 0)
            for k in range(subtypes):
                chance = likelihoods[starts[test] + digits[test] - 1, k] if digits[test] else 1.0
                beliefs[test, k] = beliefs[test + 1, k] * chance
        least, mass = np.inf, 0.0
        for k in range(subtypes):
            mass += beliefs[0, k]
        for j in range(len(stakes)):
            risk = 0.0
            for k in range(subtypes):
                risk += stakes[j, k] * beliefs[0, k]
            least = min(least, risk)
        for test in range(tests):
            if not digits[test]:
                value = mass * (test_costs[test] + shared_cost(suites[test] & ~paid[0], suite_costs))
                for letter in range(1, sizes[test] + 1 if value < least else 0):
                    value += values[state + letter * strides[test]]
                if value < least * WORTHWHILE:
                    least, actions[state] = value, test
        values[state], changed = least, 0
        while changed < tests - 1 and not digits[changed]:
            digits[changed] = starts[changed + 1] - starts[changed]
            changed += 1
        digits[changed] -= 1
    return actions, values[0]


@kernel
def _graph(actions: Integers, letters: Integers, strides: Integers) -> tuple[Integers, Integers, Integers, int]:
    """Of the states that the plan can reach and goes on from."""
    reached, count, edges = np.zeros(len(actions), np.bool_), 0, 0
    reached[0] = True
    for state, test in enumerate(actions):
        if reached[state] and test != STOP:
            count, edges = count + 1, edges + letters[test]
            for letter in range(1, letters[test] + 1):
                reached[state + letter * strides[test]] = True
    tests, starts, children = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(edges, np.int32)
    nodes, node, edge = np.full(len(actions), STOP, np.int32), 0, 0
    for state in range(len(actions) - 1, -1, -1):
        test = actions[state]
        if reached[state] and test != STOP:
            nodes[state], tests[node], starts[node] = node, test, edge
            for letter in range(letters[test]):
                children[edge + letter] = nodes[state + (letter + 1) * strides[test]]
            node, edge = node + 1, edge + letters[test]
    return tests, starts, children, int(nodes[0])
