"""How likely a class must be before a rule decides it."""

import highspy
import numpy as np

from classifier.support.arrays import Floats
from classifier.trade.rules.programme import quiet_solver


def of_class(losses: Floats, at: int) -> tuple[float, float]:
    """The chance below which it is never decided, and that above which it always is. Between, its rivals matter."""
    sure = always(losses, at)
    return min(_least_chance(_savings(losses, at), at), sure), sure


def always(losses: Floats, at: int) -> float:
    return float(_break_even(losses, at).max())


def alike(lowest: float, always: float) -> bool:
    """Whether they are near enough to be told as one."""
    return lowest >= 0.98 * always


def is_plain(losses: Floats, at: int) -> bool:
    """Whether one threshold decides a class, whatever its rivals."""
    chances = _break_even(losses, at)
    return bool(np.ptp(chances) <= 1e-3 * chances.max())


def _break_even(losses: Floats, at: int) -> Floats:
    """By other class and other outcome: the chance at which deciding it loses as much as that outcome."""
    savings = _savings(losses, at)
    gained, risked = savings[at], -np.delete(savings, at, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(gained < 0, 1.0, np.where(risked > 0, risked / (risked + gained), 0))


def _savings(losses: Floats, at: int) -> Floats:
    """By true class, of deciding one class rather than each other outcome."""
    return np.delete(losses - losses[:, [at]], at, axis=1)


def _least_chance(savings: Floats, at: int) -> float:
    highs, classes = quiet_solver(), len(savings)
    highs.addVars(classes, np.zeros(classes), np.ones(classes))
    highs.changeColCost(at, 1)
    columns = np.arange(classes, dtype=np.int32)
    highs.addRow(1, 1, classes, columns, np.ones(classes))
    for saving in savings.T:
        highs.addRow(0, np.inf, classes, columns, saving / (np.abs(saving).max() or 1))
    highs.run()
    return (
        float(highs.getSolution().col_value[at]) if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal else 1
    )
