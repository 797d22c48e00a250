"""Stopping rules for stages too large to sum: a threshold on the risk of each outcome, fitted to simulated objects."""

from dataclasses import dataclass, field

import numpy as np

from classifier.inference.joint import Measured
from classifier.inference.plans.policy import Policy, as_made
from classifier.inference.plans.task import WORTHWHILE, Stages, Task, shared_cost
from classifier.inference.solvers.blocks import relative_likelihoods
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

    def steps(self, measured: Measured) -> Integers:
        readings = [*measured]
        cases = np.arange(len(readings[0][1]))
        steps, scores = np.zeros((len(readings), len(cases)), np.int16), np.zeros((len(cases), len(self.task.prior)))
        for number, stage in enumerate(self.stages):
            leading, risk = _risks(self.task, scores)
            cases, scores = cases[going := risk > self.limits[number, leading]], scores[going]
            steps[np.ix_(np.array(stage), cases)] = number + 1
            for test in stage if number + 1 < len(self.stages) else ():
                scores += readings[test][0].take(readings[test][1][cases], axis=0)
        return steps


def _risks(task: Task, scores: Floats) -> tuple[Integers, Floats]:
    """Each case's leading outcome, and what it would be expected to lose. Scores are cases by subtypes."""
    beliefs = relative_likelihoods(scores.T.copy()) * task.prior[:, None]
    expected = task.stakes @ beliefs / beliefs.sum(axis=0).clip(1e-300)
    return expected.argmin(axis=0), expected.min(axis=0)


@dataclass(frozen=True, eq=False)
class Objects:
    """With every test's reading, so that all stagings meet the same ones."""

    task: Task
    readings: list[tuple[Floats, Integers]]
    weights: Floats
    _risks: Memo = field(default_factory=lambda: Memo(256))

    @classmethod
    def of(cls, task: Task, most: int = 2**16, scrambling: int = 0) -> Objects:
        model, classes = task.model, len(task.rule.priors)
        wanted = min(most, task.trials * _VALUES_A_TRIAL / len(model.tables) / len(task.prior))
        each = 2 ** int(np.log2(max(64, wanted / classes)))
        sources = Sources(model.subtypes, [t.position for t in model.tables], [t.chances for t in model.tables])
        drawn = sources.draw(np.full(classes, each), 3, np.array([scrambling]))
        readings = [(table.scores, rows) for table, rows in zip(model.tables, drawn, strict=True)]
        return cls(task, readings, np.repeat(task.rule.priors / each, each))

    def _after(self, stages: Stages) -> list[tuple[Integers, Floats, Integers]]:
        """Before each stage and after the last, with the objects' order: by leading outcome, the riskiest first."""
        scores, added, found = np.zeros((len(self.weights), len(self.task.prior))), 0, []
        tests = sum(stages, ())
        for count in np.cumsum([0, *map(len, stages)]).tolist():
            if (known := self._risks.peek(key := frozenset(tests[:count]))) is None:
                for test in tests[added:count]:
                    scores += self.readings[test][0].take(self.readings[test][1], axis=0)
                (leading, risk), added = _risks(self.task, scores), count
                self._risks.put(key, known := (leading, risk, np.argsort(leading - risk / (2 * risk.max() + 1e-300))))
            found.append(known)
        return found

    def value_of(self, policy: Policy) -> float:
        steps = policy.steps(self.readings)
        scores = sum(table.take(rows, axis=0) for table, rows in as_made(self.readings, steps))
        suites, places = np.unique(np.bitwise_or.reduce(self.task.suites[:, None] * (steps > 0)), return_inverse=True)
        shared = np.array([shared_cost(each, self.task.suite_costs) for each in suites])[places]
        return float(
            self.weights @ (_risks(self.task, np.asarray(scores))[1] + self.task.test_costs @ (steps > 0) + shared)
        )

    def fitted(self, stages: Stages) -> ThresholdStages:
        """Last stage first, as Longstaff and Schwartz stop an option: each object's own outcome values going on."""
        costs, outcomes = self.task.stage_costs(stages), self.task.rule.losses.shape[1]
        after = self._after(stages)
        values, limits = after[-1][1], np.empty((len(stages), outcomes))
        for number in reversed(range(len(stages))):
            leading, risk, order = after[number]
            gains = self.weights * (risk * WORTHWHILE - costs[number] - values)
            groups = np.split(order, np.searchsorted(leading[order], np.arange(1, outcomes)))
            limits[number] = [_best_cut(risk[group], gains[group]) for group in groups]
            if number == 0 and self.task.must_start(stages[0]):
                limits[0] = -1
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
