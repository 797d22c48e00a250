"""Which way a plan is made: exactly where that is quick, and from simulated objects elsewhere."""

import numpy as np

from classifier.inference.plans import any_order, library, stages
from classifier.inference.plans.policy import Policy
from classifier.inference.plans.task import Task
from classifier.inference.plans.thresholds import Objects
from classifier.support.memo import Memo
from classifier.support.progress import Progress, ignore

_EXACT_WORK = 1e5  # For each trial that the other way would take, in rough nanoseconds.
_SLOW_WORK = 9e8
_FEW_TESTS, _SINGLE_STEPS = 12, 32  # Past the second, tests come a few at a time.
_policies, _slow_policies = Memo(48), Memo(32)  # Apart, so that a search's many rough plans push out no slow one.


def _exact_work(task: Task) -> float:
    return any_order.work(task) if task.stages is None else stages.work(task)


def is_exact(task: Task) -> bool:
    return _exact_work(task) <= _EXACT_WORK * task.trials


def work(task: Task) -> float:
    """Roughly the nanoseconds of one core that making its plan needs."""
    if is_exact(task):
        return 3e5 + _exact_work(task)
    return task.trials * (library.TRIAL_WORK if task.stages is None else 6e3)


def _memo(task: Task) -> Memo:
    return _slow_policies if work(task) > _SLOW_WORK else _policies


def is_ready(task: Task) -> bool:
    return _memo(task).peek(task.key) is not None


def _in_free_order(task: Task, progress: Progress) -> Policy:
    """With many tests a library is too thin to see far ahead, and one fixed order with good stops may do better."""
    graph = library.build(task, progress)
    if len(task.test_costs) <= _FEW_TESTS:
        return graph
    order = library.ranked(task, graph.alphabets)
    later = np.array_split(order[_SINGLE_STEPS:], _SINGLE_STEPS)
    steps = [*order[:_SINGLE_STEPS, None], *filter(len, later)]
    sequence = Objects.of(task, 2**14).fitted(tuple(tuple(each.tolist()) for each in steps))
    judge = Objects.of(task, 2**13, scrambling=1)
    return graph if judge.value_of(graph) <= judge.value_of(sequence) else sequence


def policy(task: Task, progress: Progress = ignore) -> Policy:
    def made() -> Policy:
        if task.stages is None:
            return any_order.best(task) if is_exact(task) else _in_free_order(task, progress)
        return stages.best(task) if is_exact(task) else Objects.of(task).fitted(task.stages)

    return _memo(task).get(task.key, made)
