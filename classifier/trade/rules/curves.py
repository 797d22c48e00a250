"""What a design would give under every threshold on one class, or under every loss of not deciding."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference.likelihoods import Model
from classifier.inference.rule import Rule
from classifier.model import designs, losses
from classifier.model.designs import DesignLike
from classifier.model.study import Study
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import unknown
from classifier.trade.rules.trials import Trials

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_POINTS = 240
_TIE_BREAK = 1e-4  # Of the stated losses, which choose among the other outcomes.


@dataclass(frozen=True, eq=False)
class OperatingCurve:
    """Deciding one class whenever its chance is above a threshold. No rule does better at the same false alarm."""

    thresholds: Floats
    false_alarm: Floats
    detection: Floats
    area: float
    error: float  # Of a rate of one half, about.


@dataclass(frozen=True, eq=False)
class UndecidedCurve:
    no_decision: Floats  # The loss of not deciding.
    undecided: Floats  # As a share of all objects.
    accuracy: Floats  # Among those that are decided.
    error: float


def _trials(study: Study, design: DesignLike, rows: HeldOut | None) -> tuple[Trials, Floats]:
    """With the posteriors, classes by joint readings."""
    resolved = designs.resolve(study, design).with_plan(None)
    trials = (
        Trials.of_rows(study, resolved, rows) if rows else Trials.of_model(study.class_names, Model.of(study, resolved))
    )
    return trials, np.nan_to_num(Rule.of(study).posteriors(trials.scores), nan=1 / len(study.classes))


def _levels(values: Floats) -> tuple[Integers, Integers, Floats]:
    """The order of rising values; how many lie below each gap between distinct ones; and a value within that gap."""
    order = np.argsort(values, kind="stable")
    rising = values[order]
    below = np.flatnonzero(np.diff(rising) > 1e-6 * rising[1:] * (1 - rising[:-1]).clip(1e-6)) + 1
    return order, below, (rising[below - 1] + rising[below]) / 2


def _spaced(*coordinates: Floats) -> Integers:
    """Points at even steps along a curve."""
    along = np.cumsum(sum(np.abs(np.diff(each, prepend=each[0])) for each in coordinates))
    return np.unique(np.searchsorted(along, np.linspace(0, along[-1], _POINTS)).clip(max=len(along) - 1))


def operating(study: Study, design: DesignLike, of_class: str, rows: HeldOut | None = None) -> OperatingCurve:
    if of_class not in study.class_names:
        raise unknown("class", of_class, study.class_names)
    (trials, posteriors), own = _trials(study, design, rows), np.array(study.class_names) == of_class
    order, below, gaps = _levels(posteriors[own][0])
    detection, false_alarm = (
        np.append(np.cumsum(each[order][::-1])[::-1], 0)[[0, *below, len(order)]].clip(0, 1)
        for each in (trials.chances[own][0], np.average(trials.chances[~own], 0, study.priors[~own]))
    )
    area, thresholds = -float(np.trapezoid(detection, false_alarm)), np.array([0, *gaps, 1])
    kept = _spaced(detection, false_alarm, *np.log10(np.clip([false_alarm, 1 - detection], 1e-13, 1)) / 8)
    return OperatingCurve(thresholds[kept], false_alarm[kept], detection[kept], area, trials.error(0.5) / 2**0.5)


def threshold_rule(study: Study, of_class: str, threshold: float) -> losses.Losses:
    """Decide a class when its chance is above a threshold, and otherwise choose among the rest as the study states."""
    stated, at = losses.stated(study), study.class_names.index(of_class)
    threshold = min(max(threshold, 1e-15), 1 - 1e-15)
    table = _TIE_BREAK * min(threshold, 1 - threshold) * stated / stated.max()
    table[at] += 1 - threshold
    table[:, at] = threshold
    table[at, at] = 0
    return losses.frozen(table)


def undecided(study: Study, design: DesignLike, rows: HeldOut | None = None) -> UndecidedCurve:
    (trials, posteriors), stated = _trials(study, design, rows), losses.stated(study)[:, : len(study.classes)]
    expected, weights = stated.T @ posteriors, study.priors[:, None] * trials.chances
    order, below, gaps = _levels(expected.min(axis=0) / stated.max())
    right = np.take_along_axis(weights, expected.argmin(axis=0)[None], axis=0)[0]
    decided, correct = (np.cumsum(each[order])[[*(below - 1), -1]] for each in (weights.sum(axis=0), right))
    some = np.flatnonzero(decided >= 0.02)
    kept = some[_spaced(decided[some])]
    no_decision = stated.max() * np.append(gaps, 1)
    return UndecidedCurve(
        no_decision[kept], (1 - decided[kept]).clip(0), correct[kept] / decided[kept], trials.error(0.5) / 2**0.5
    )
