"""The best stopping rules for given stages, by recursion over their joint readings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.inference.joint import Measured
from classifier.inference.plans.task import WORTHWHILE, Task
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.kernels import CORES, in_parallel, vector_kernel

_MOST_VALUES = 8e6  # Beliefs times subtypes, before the last stage.
_BLOCK, _THREAD_WORK = 512, 1e6


@dataclass(frozen=True, eq=False)
class ExactStages:
    task: Task
    going: list[Flags]  # For each stage: whether it is made, by the joint letters of all the tests before it.
    value: float

    def steps(self, measured: Measured) -> Integers:
        readings = [*measured]
        task, cases = self.task, np.arange(len(readings[0][1]))
        steps, letters = np.zeros((len(readings), len(cases)), np.int16), dict[int, Integers]()
        for number, stage in enumerate(task.stages or ()):
            cases = cases[self.goes_on(number, {test: each[cases] for test, each in letters.items()}, len(cases))]
            steps[np.ix_(np.array(stage), cases)] = number + 1
            for test in stage if number + 1 < len(self.going) else ():
                letters[test] = task.alphabets[test].letters(readings[test][0]).take(readings[test][1])
        return steps

    def goes_on(self, stage: int, letters: dict[int, Integers], cases: int) -> Flags:
        """After a blank that the model does not expect, it is worked out afresh."""
        alphabets, joint, blank = self.task.alphabets, np.zeros(cases, np.int64), np.zeros(cases, bool)
        for test, each in letters.items():
            joint, blank = joint * alphabets[test].size + each, blank | (each == alphabets[test].size)
        going = self.going[stage][np.where(blank, 0, joint)]
        if blank.any():
            distinct, places = np.unique([each[blank] for each in letters.values()], axis=1, return_inverse=True)
            read = (alphabets[test].likelihoods[each] for test, each in zip(letters, distinct, strict=True))
            going[blank] = _values(self.task, stage, math.prod(read, start=self.task.prior))[1][places.ravel()]
        return going


def work(task: Task) -> float:
    """Roughly the nanoseconds of one core that `best` needs, at most."""
    if not task.stages or not task.has_every_reading:
        return math.inf
    *before, last = (math.prod(float(task.alphabets[test].size) for test in stage) for stage in task.stages)
    beliefs, subtypes = math.prod(before), len(task.prior)
    if beliefs * subtypes > _MOST_VALUES:
        return math.inf
    return beliefs * (last * (2 + task.stakes.size / 8) + 20 * subtypes + 2 * task.stakes.size)


def best(task: Task) -> ExactStages:
    going: list[Flags] = []
    value = _values(task, 0, task.prior[None], going, np.zeros(1, np.int64), 1)[0][0]
    return ExactStages(task, going[::-1], float(value))


def joint(tables: Sequence[Floats], start: Floats) -> Floats:
    """Every row of `start` times every joint reading of some tables, with the last table's changing fastest."""
    for table in tables:
        start = (start[:, None] * table).reshape(-1, table.shape[1])
    return start


def outer_count(sizes: Sequence[int], rows: int) -> int:
    """How many of the last stage's tests to put with the rows before it, so that neither side is too large."""
    count = 0
    while math.prod(sizes[count:]) > max(8192, rows * math.prod(sizes[: count + 1])) and count + 1 < len(sizes):
        count += 1
    return count


def _values(
    task: Task,
    number: int,
    beliefs: Floats,
    going: list[Flags] | None = None,
    at: Integers | None = None,
    size: int = 0,
) -> tuple[Floats, Flags]:
    """Of some beliefs before a stage, and whether each goes on. Given their numbers, it records that in `going`."""
    assert task.stages
    stopping = (beliefs @ task.stakes.T).min(axis=1)
    if number == 0 and task.must_start(task.stages[0]):
        stopping = np.full(len(beliefs), np.inf)
    values = beliefs.sum(axis=1) * task.stage_costs(task.stages)[number]
    hopeful = np.flatnonzero(values < stopping)
    tables = [task.alphabets[test].chances for test in task.stages[number]]
    if number + 1 == len(task.stages):
        values[hopeful] += _after_the_last(task.stakes, beliefs[hopeful], tables)
    else:
        width = math.prod(map(len, tables))
        places = None if at is None else (at[hopeful, None] * width + np.arange(width)).ravel()
        after = _values(task, number + 1, joint(tables, beliefs[hopeful]), going, places, size * width)[0]
        values[hopeful] += after.reshape(-1, width).sum(axis=1)
    goes = values < stopping * WORTHWHILE
    if going is not None:
        going.append(np.zeros(size, bool))
        going[-1][at] = goes
    return np.where(goes, values, stopping), goes


def _after_the_last(stakes: Floats, beliefs: Floats, tables: Sequence[Floats]) -> Floats:
    if not len(beliefs):
        return np.zeros(0)
    count = outer_count([*map(len, tables)], len(beliefs))
    rows, columns = joint(tables[:count], beliefs), joint(tables[count:], np.ones((1, stakes.shape[1]))).T.copy()
    pieces = np.array_split(rows, CORES if rows.size * columns.shape[1] > _THREAD_WORK else 1)
    risks = np.concatenate(in_parallel(lambda some: _least_risks(stakes, some, columns), pieces))
    return np.asarray(risks.reshape(len(beliefs), -1).sum(axis=1))


@vector_kernel
def _least_risks(stakes: Floats, beliefs: Floats, chances: Floats) -> Floats:
    """For each belief, the sum over some readings (columns) of the least risk after each."""
    (outcomes, subtypes), found = stakes.shape, np.zeros(len(beliefs))
    risks, least = np.empty(_BLOCK), np.empty(_BLOCK)
    for first in range(0, chances.shape[1], _BLOCK):
        block = chances[:, first : first + _BLOCK].copy()
        size = block.shape[1]
        for row, belief in enumerate(beliefs):
            for j in range(outcomes):
                # Five subtypes at a time, since it is the passes through memory that take the time.
                for k in range(0, subtypes, 5):
                    last = subtypes - 1
                    m, n, o, p = min(k + 1, last), min(k + 2, last), min(k + 3, last), min(k + 4, last)
                    a, b = stakes[j, k] * belief[k], stakes[j, m] * belief[m] * (m > k)
                    c, d = stakes[j, n] * belief[n] * (n > m), stakes[j, o] * belief[o] * (o > n)
                    e, kept = stakes[j, p] * belief[p] * (p > o), 1.0 * (k > 0)
                    for x in range(size):
                        more = a * block[k, x] + b * block[m, x] + c * block[n, x] + d * block[o, x] + e * block[p, x]
                        risks[x] = (risks[x] if kept else 0.0) + more
                for x in range(size):
                    least[x] = risks[x] if j == 0 or risks[x] < least[x] else least[x]
            total = 0.0
            for x in range(size):
                total += least[x]
            found[row] += total
    return found
