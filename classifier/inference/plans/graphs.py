"""A plan in free order: a graph, in which each node names a test and each of its readings leads to a node."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.inference.joint import Measured
from classifier.inference.plans.alphabets import Alphabet
from classifier.support.arrays import Integers
from classifier.support.kernels import kernel

STOP = -1


@dataclass(frozen=True, eq=False)
class Graph:
    """A node comes after all those that it leads to."""

    alphabets: Sequence[Alphabet]
    tests: Integers  # By node.
    starts: Integers  # Of each node's children, which are in the order of its test's letters.
    children: Integers
    root: int
    value: float

    def children_of(self, node: int) -> Integers:
        return self.children[self.starts[node] :][: len(self.alphabets[self.tests[node]].directions)]

    def steps(self, measured: Measured) -> Integers:
        pairs = zip(self.alphabets, measured, strict=True)
        letters = np.array([each.letters(scores).astype(np.int16).take(rows) for each, (scores, rows) in pairs])
        return _followed(self.root, self.tests, self.starts, self.children, letters)


@kernel
def _followed(root: int, tests: Integers, starts: Integers, children: Integers, letters: Integers) -> Integers:
    steps = np.zeros(letters.shape, np.int16)
    for case in range(letters.shape[1]):
        node, step = root, 0
        while node != STOP:
            step += 1
            steps[tests[node], case] = step
            node = children[starts[node] + letters[tests[node], case]]
    return steps
