"""Scoring many designs at once on one sample. These scores only steer: results are scored again."""

from functools import reduce
from itertools import product

import numpy as np

from classifier.inference.rule import Rule
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import CORES, in_parallel
from classifier.support.progress import Progress
from classifier.trade.search.odds import ALARMS, COUNTED_RISK, RATES, RISK, measured, steps
from classifier.trade.search.sample import Sample

_BATCH_WORK = 6e8
_LAST_RESORT = 1e-12  # The weight of a class that costs nothing to miss, which still beats one that is ruled out.


def score(sample: Sample, rows: Integers, rule: Rule, alarms: bool, smooth: bool, progress: Progress) -> Floats:
    """The first few measures of each design: designs by measures by classes.

    False alarms and the smooth scores are measured only if asked for. A design is quickest when it starts with the
    same options as the last.
    """
    weights = (rule.class_weights / rule.class_weights.max()).clip(_LAST_RESORT)
    measures = 6 if not len(rule.log_weights) else 4 if smooth else 1 + alarms
    return _in_batches(
        sample, rows, weights, _gains(rule), rule.priors, measures, ALARMS if alarms else RATES, progress
    )


def risks(sample: Sample, rows: Integers, weights: Floats, modelled: bool, progress: Progress) -> tuple[Floats, Floats]:
    """Each design's expected loss under the rule with some weights, and its standard error.

    Under the model each draw gives its posterior loss, which varies far less than a count would. Real rows are counted.
    """
    sources, scale = len(sample.counts), weights.max() or 1
    table = np.zeros((sources, len(distinct := np.unique(weights, axis=1).T)), np.float32)
    table[: len(weights)] = distinct.T / scale
    found = _in_batches(
        sample, rows, np.ones(sources), table, 1.0 * sample.counts, 2, RISK if modelled else COUNTED_RISK, progress
    )
    sums, squares = found.astype(float).swapaxes(0, 1)
    return scale * sums.sum(axis=1), scale * np.sqrt(
        (squares / sample.counts**2 - sums**2 / sample.counts).clip(0).sum(axis=1)
    )


def _in_batches(
    sample: Sample,
    rows: Integers,
    weights: Floats,
    table: Floats,
    priors: Floats,
    measures: int,
    task: int,
    progress: Progress,
) -> Floats:
    starts, subtypes = np.cumsum([0, *sample.counts]), len(sample.likelihoods)
    draws = sample.readings, sample.likelihoods, starts, sample.starts, sample.references
    # Each batch first works out every option's odds, so the cores share out its draws rather than its designs.
    batches = np.array_split(rows, -(-len(rows) // max(200, int(_BATCH_WORK / (starts[-1] * subtypes)))))

    def batch(work: tuple[Integers, int]) -> Floats:
        progress()
        some, turn = work
        arguments = *steps(some), turn, CORES, *draws, weights.astype(np.float32), table, priors, measures, task
        return measured(*arguments)

    parts = in_parallel(batch, product(batches, range(CORES)))
    return np.concatenate([reduce(np.add, parts[at : at + CORES]) for at in range(0, len(parts), CORES)])


def _gains(rule: Rule) -> Floats:
    """The share of each class's greatest loss that each outcome avoids. Empty for miss costs, which need none."""
    if len(rule.log_weights):
        return np.zeros((0, 0), np.float32)
    return np.asarray(1 - rule.weights / rule.class_weights.clip(1e-300)[:, None], np.float32)
