"""DeMoyer and Fellers' own procedure: draw a true value, measure it, bin it and decide."""

import math

import numpy as np

from classifier.inference import likelihoods
from classifier.inference.evaluation import whole_number
from classifier.inference.result import Result, from_counts, normal_quantile
from classifier.model import designs
from classifier.model.readings import measure
from classifier.model.sensors import draw_rows
from classifier.model.study import Study
from classifier.support import limits
from classifier.support.arrays import Floats
from classifier.support.kernels import in_parallel

_BATCH = 50_000


def simulate(
    study: Study, design: designs.Design, runs: int = 500, seed: int = 0, truth: Study | None = None
) -> Result:
    """Count the decisions on `runs` random objects of each class."""
    runs = whole_number(runs, "number of runs", 1, limits.RUNS)
    seed = whole_number(seed, "seed", 0, 2**32 - 1)
    uses = designs.resolve(study, design)
    problem = likelihoods.problem(study, uses, truth)
    classes, world = len(study.classes), truth or study
    limits.require_at_most(runs * classes * len(uses), limits.SIMULATED_READINGS, "simulated readings")
    tests = [world.test(name) for name in uses]
    histograms = [world.probabilities(test) for test in tests]

    def run(first: int) -> Floats:
        random = np.random.default_rng([seed, first])
        true_classes = np.arange(first, min(first + _BATCH, runs * classes)) // runs
        totals = np.zeros((len(true_classes), classes))
        for test, probabilities, table in zip(tests, histograms, problem.tables, strict=True):
            states = draw_rows(probabilities, true_classes, random)
            edges = np.array(test.edges)
            values = random.uniform(edges[states], edges[states + 1]) if test.continuous else states
            totals += table.scores[measure(test, world.sensor(test.name, uses[test.name]), values, random)]
        return likelihoods.tally(true_classes, likelihoods.decision_shares(totals, problem.bias))

    counts = np.sum(in_parallel(run, range(0, runs * classes, _BATCH)), axis=0)
    return from_counts(study, uses, "simulation", counts, truth)


def runs_needed(matrix: Floats, margin: float, confidence: float) -> int:
    """The runs a class that put each cell of a matrix within a margin, each with the given confidence."""
    return max(1, math.ceil((matrix * (1 - matrix)).max() * (normal_quantile(confidence) / margin) ** 2))
