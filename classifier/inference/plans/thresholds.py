"""Stopping rules for stages too large to sum: a threshold on the risk of each outcome, fitted to simulated objects."""

from dataclasses import dataclass, field

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.plans.policy import Readings
from classifier.inference.plans.task import WORTHWHILE, Stages, Task
from classifier.inference.solvers.sources import Sources
from classifier.support.arrays import Floats, Integers
from classifier.support.memo import Memo

_VALUES_A_TRIAL = 1000  # Objects times tests times subtypes.


@dataclass(frozen=True, eq=False)
class ThresholdStages:
    task: Task
    stages: Stages
    limits: Floats  # Stages by outcomes: the risk of the leading outcome, above which that stage is made.
    value: float
    optimal: bool = False

    def steps(self, readings: Readings) -> Integers:
        cases = np.arange(len(readings[0][1]))
        steps = np.zeros((len(readings), len(cases)), np.int16)
        for number, stage in enumerate(self.stages):
            before = [(readings[test][0], readings[test][1][cases]) for test in sum(self.stages[:number], ())]
            leading, risk = _risks(self.task, before, len(cases))
            cases = cases[risk > self.limits[number, leading]]
            steps[np.ix_(np.array(stage), cases)] = number + 1
        return steps


def _risks(task: Task, readings: Readings, cases: int) -> tuple[Integers, Floats]:
    """Each case's leading outcome, and what it would be expected to lose."""
    posteriors = np.nan_to_num(task.rule.posteriors(joint_scores(task.model.subtypes, cases, readings)))
    expected = posteriors.T @ task.rule.losses
    leading = expected.argmin(axis=1)
    return leading, task.price * expected[np.arange(cases), leading]


@dataclass(frozen=True, eq=False)
class Objects:
    """With every test's reading, so that all stagings meet the same ones."""

    task: Task
    readings: Readings
    weights: Floats
    _risks: Memo = field(default_factory=lambda: Memo(256))

    @classmethod
    def of(cls, task: Task, most: int = 2**16) -> "Objects":
        model, classes = task.model, len(task.rule.priors)
        wanted = min(most, task.trials * _VALUES_A_TRIAL / len(model.tables) / len(task.prior))
        each = 2 ** int(np.log2(max(64, wanted / classes)))
        sources = Sources(model.subtypes, [t.position for t in model.tables], [t.chances for t in model.tables])
        drawn = sources.draw(np.full(classes, each), 3, np.array([0]))
        readings = [(table.scores, rows) for table, rows in zip(model.tables, drawn, strict=True)]
        return cls(task, readings, np.repeat(task.rule.priors / each, each))

    def _after(self, tests: tuple[int, ...]) -> tuple[Integers, Floats, Integers]:
        """With the objects' order: by leading outcome, and then the riskiest first."""

        def ordered() -> tuple[Integers, Floats, Integers]:
            leading, risk = _risks(self.task, [self.readings[test] for test in sorted(tests)], len(self.weights))
            return leading, risk, np.argsort(leading - risk / (2 * risk.max() + 1e-300))

        return self._risks.get(frozenset(tests), ordered)

    def fitted(self, stages: Stages) -> ThresholdStages:
        """Last stage first, as Longstaff and Schwartz stop an option: each object's own outcome values going on."""
        costs, outcomes = self.task.stage_costs(stages), self.task.rule.losses.shape[1]
        values, limits = self._after(sum(stages, ()))[1], np.empty((len(stages), outcomes))
        for number in reversed(range(len(stages))):
            leading, risk, order = self._after(sum(stages[:number], ()))
            gains = self.weights * (risk * WORTHWHILE - costs[number] - values)
            groups = np.split(order, np.searchsorted(leading[order], np.arange(1, outcomes)))
            limits[number] = [_best_cut(risk[group], gains[group]) for group in groups]
            values = np.where(risk > limits[number, leading], costs[number] + values, risk)
        return ThresholdStages(self.task, stages, limits, float(self.weights @ values))


def _best_cut(falling: Floats, gains: Floats) -> float:
    """The risk above which going on gains most in all."""
    ends = np.flatnonzero(np.diff(falling, append=-np.inf) < -1e-9 * falling)
    totals = gains.cumsum()[ends]
    if not len(ends) or totals.max() <= 0:
        return np.inf
    last = ends[totals.argmax()]
    return float(falling[last] + (falling[last + 1] if last + 1 < len(falling) else 0)) / 2
