"""The exact matrix and usage of a plan in free order, by following every path through its graph."""

import math

import numpy as np

from classifier.inference.plans.graphs import STOP, Graph
from classifier.inference.plans.task import suite_bits
from classifier.inference.problem import Problem
from classifier.inference.rule import fill_expected_losses
from classifier.inference.solvers.blocks import add_winners
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel

_BLOCK = 128  # Paths of one length that are decided together.


def _letters(problem: Problem, graph: Graph) -> tuple[Integers, Integers]:
    """Of all the tables' readings, and where each table's start."""
    letters = [each.letters(t.merged[1]) for each, t in zip(graph.alphabets, problem.model.tables, strict=True)]
    return np.concatenate(letters), np.cumsum([0, *map(len, letters)])


def work(problem: Problem) -> float:
    """Roughly the nanoseconds of one core that `solve` needs."""
    if not isinstance(graph := problem.policy, Graph):
        return math.inf
    paths = _paths(graph.root, graph.tests, graph.starts, graph.children, *_letters(problem, graph))
    subtypes = problem.model.subtypes.size + problem.model.true_subtypes.size
    return paths * (15 + 2 * subtypes + problem.rule.losses.size / 4)


def solve(problem: Problem) -> Floats:
    graph, model, costs = problem.policy, problem.model, problem.design.costs
    assert isinstance(graph, Graph)
    chances, scores = (np.concatenate(each) for each in zip(*(table.merged for table in model.tables), strict=True))
    both = model.subtypes.joined(model.true_subtypes)
    endings, visits = _followed(
        (graph.root, graph.tests, graph.starts, graph.children),
        *_letters(problem, graph),
        np.hstack([np.exp(scores), chances]),
        both.shares,
        both.starts,
        np.ascontiguousarray(problem.rule.weights),
        suite_bits(costs),
        len(costs.of_suites),
    )
    stopped, right = endings.sum(axis=1), endings.diagonal(axis1=1, axis2=2)
    return np.vstack([endings.sum(axis=0), visits, stopped, right]).T


@kernel
def _paths(
    root: int, tests: Integers, starts: Integers, children: Integers, letters: Integers, tables: Integers
) -> float:
    counts = np.ones(len(tests) + 1)  # The last is for STOP.
    for node in range(root + 1):
        counts[node] = 0
        for row in range(tables[tests[node]], tables[tests[node] + 1]):
            counts[node] += counts[children[starts[node] + letters[row]]]
    return float(counts[root])


@kernel
def _followed(
    graph: tuple[int, Integers, Integers, Integers],
    letters: Integers,
    tables: Integers,
    factors: Floats,
    shares: Floats,
    spans: Integers,
    weights: Floats,
    suites: Integers,
    suite_count: int,
) -> tuple[Floats, Floats]:
    """Lengths by outcomes by classes; and each test and suite by classes. Subtypes are the believed, then the true."""
    (root, tests, starts, children), (classes, outcomes), count = graph, weights.shape, len(suites)
    endings, visits = np.zeros((count + 1, outcomes, classes)), np.zeros((count + suite_count, classes))
    deepest = min(count, 63) + 1
    waiting, filled = np.zeros((deepest, 2, classes, _BLOCK)), np.zeros(deepest, np.int64)
    products, pooled = np.empty((deepest, len(shares))), np.empty(2 * classes)
    nodes, rows, paid = np.empty(deepest, np.int64), np.empty(deepest, np.int64), np.zeros(deepest + 1, np.int64)
    products[0], node, depth = shares, root, 0
    while True:
        mass = 0.0
        for i in range(2 * classes):
            total = 0.0
            for k in range(np.uint64(spans[i]), np.uint64(spans[i + 1])):
                total += products[depth, k]
            pooled[i] = total
            mass += total * (i >= classes)
        if mass and node != STOP:
            test = tests[node]
            nodes[depth], rows[depth], paid[depth + 1] = node, tables[test], paid[depth] | suites[test]
            for i in range(classes):
                visits[test, i] += pooled[classes + i]
            for suite in range(suite_count if paid[depth + 1] != paid[depth] else 0):
                for i in range(classes * ((paid[depth + 1] ^ paid[depth]) >> suite & 1)):
                    visits[count + suite, i] += pooled[classes + i]
        else:
            for i in range(classes):
                waiting[depth, 0, i, filled[depth]] = pooled[i]
                waiting[depth, 1, i, filled[depth]] = pooled[classes + i]
            filled[depth] = (filled[depth] + 1) % _BLOCK
            if not filled[depth]:
                _decide(endings[depth], waiting[depth], weights)
            depth -= 1
        while depth >= 0 and rows[depth] == tables[tests[nodes[depth]] + 1]:
            depth -= 1
        if depth < 0:
            break
        row = rows[depth]
        for k in range(len(shares)):
            products[depth + 1, k] = products[depth, k] * factors[row, k]
        node, rows[depth] = children[starts[nodes[depth]] + letters[row]], row + 1
        depth += 1
    for depth in range(deepest):
        waiting[depth, 1, :, filled[depth] :] = 0
        _decide(endings[depth], waiting[depth], weights)
    return endings, visits


@kernel
def _decide(decided: Floats, waiting: Floats, weights: Floats) -> None:
    classes, outcomes = weights.shape
    expected, least, every = np.empty((outcomes, _BLOCK)), np.empty(_BLOCK), np.arange(outcomes)
    fill_expected_losses(expected, least, waiting[0], weights, np.ones(classes), every, outcomes)
    add_winners(decided, waiting, 1, expected, least, np.empty(outcomes), every, outcomes)
