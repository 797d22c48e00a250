"""DeMoyer and Fellers' own procedure: draw a true value, measure it, bin it and decide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.plans.policy import as_made
from classifier.inference.problem import Problem
from classifier.inference.result import Result, normal_quantile
from classifier.model.looks import measure
from classifier.model.sensors import Looks, draw_rows
from classifier.model.study import Test
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import in_parallel

_BATCH, _MOST_READINGS = 50_000, 10_000_000


@dataclass(frozen=True, eq=False)
class TrueTest:
    """One test as it really is. It makes its readings without the model's tables, and so checks them."""

    test: Test
    looks: Looks
    histograms: Floats  # Subtypes by states.

    def readings(self, subtypes: Integers, random: np.random.Generator) -> Integers:
        states, edges = draw_rows(self.histograms, subtypes, random), np.array(self.test.edges)
        values = random.uniform(edges[states], edges[states + 1]) if self.test.continuous else states
        return measure(self.test, self.looks, values, random)


def drawn_subtypes(subtypes: Subtypes, classes: Integers, random: np.random.Generator) -> Integers:
    """One for each of some objects, given their classes."""
    if not subtypes.split:
        return classes
    return draw_rows(subtypes.shares * (np.arange(subtypes.classes)[:, None] == subtypes.owners), classes, random)


def solve(problem: Problem, measurements: Sequence[TrueTest], runs: int, seed: int) -> Result:
    """There is a measurement for each of the model's tables."""
    objects, policy = runs * problem.classes, problem.policy
    batch = min(_BATCH, _MOST_READINGS // max(len(measurements), 1))

    def run(first: int) -> Floats:
        random = np.random.default_rng([seed, first])
        true_classes = np.arange(first, min(first + batch, objects)) // runs
        subtypes = drawn_subtypes(problem.model.true_subtypes, true_classes, random)
        measured = [
            (table.scores, each.readings(subtypes, random))
            for table, each in zip(problem.model.tables, measurements, strict=True)
        ]
        steps = policy.steps(measured) if policy else None
        measured = measured if steps is None else as_made(measured, steps)
        decisions = problem.rule.decide(joint_scores(problem.model.subtypes, len(true_classes), measured))
        return problem.population.tally(problem.design, true_classes, decisions, steps)

    counts = np.sum(in_parallel(run, range(0, objects, batch)), axis=0)
    return problem.population.counted(problem.design, "simulation", counts)


def runs_needed(matrix: Floats, margin: float, confidence: float) -> int:
    """The runs a class that put each cell of a matrix within a margin, each with the given confidence."""
    return max(1, math.ceil((matrix * (1 - matrix)).max() * (normal_quantile(confidence) / margin) ** 2))
