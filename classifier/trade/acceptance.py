"""An acceptance test: how many objects to try, and how many may fail, to show that a design meets each demand."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from classifier.inference import requirements
from classifier.inference.measures import UNDECIDED, Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.arrays import Floats, Integers

POWER = 0.9  # The chance of passing that a trial is sized for.
_NOMINAL = 1.5  # With no demand: the error to show, as a multiple of the design's own.


@dataclass(frozen=True)
class Trial:
    """A design that only just misses the demand passes no more often than the confidence leaves."""

    demand: Demand
    tries: int  # Objects; or for a diagonal product, sets of one from each class. Zero if no number would do.
    may_fail: float  # Of those. For an expected loss, the total loss that is allowed.
    chance: float  # That this design passes, if its rates are as found.
    mixture: dict[str, float]  # How the tries divide among the classes.

    @property
    def objects(self) -> dict[str, float]:
        """The number of each class to expect."""
        return {name: self.tries * share for name, share in self.mixture.items()}


def trials(study: Study, result: Result) -> list[Trial]:
    """One for each of the study's demands, on objects of its own. With no demand, one of a modest accuracy."""
    always_decides = result.rule.shape[1] == len(result.classes)  # That needs no trial to show.
    stated = requirements.without_margin(study.requirements)
    asked = [each for each in stated if not (always_decides and each.measure.name == UNDECIDED)]
    nominal = max(1 - typed.rounded(_NOMINAL * max(1 - result.accuracy, 0.005), 2), result.accuracy / 2)
    asked = asked or [Demand(Measure("accuracy"), typed.rounded(nominal, 4), 0)]
    return [_trial(study, result, part) for demand in asked for part in _parts(demand, result)]


def _parts(demand: Demand, result: Result) -> Iterator[Demand]:
    """A weakest class is shown by showing every class. Each needs only the same confidence, since all must pass."""
    if demand.measure.name == "weakest_class":
        yield from (Demand(Measure("detection", name), demand.bound, 0) for name in result.classes)
    else:
        yield demand


def _mixture(measure: Measure, result: Result) -> Floats:
    if measure.of_class is not None:
        place = result.classes.index(measure.of_class)
        return np.eye(len(result.classes))[place] if measure.name == "detection" else result.rivals[:, place]
    return np.ones(len(result.classes)) if measure.name == "diagonal_product" else result.priors


def _trial(study: Study, result: Result, demand: Demand) -> Trial:
    measure, risk = demand.measure, 1 - study.report.confidence
    sizes = np.arange(1, study.report.most_tried + 1)
    own, allowed = measure.shortfall(measure.of(result)), measure.shortfall(demand.bound)
    if measure.name == "miss_cost":
        # Bentkus (2004): a sum of bounded losses is in its tail at most e times as often as a binomial one.
        worst = float(result.stated_losses.max()) or 1
        failures = _most_failures(sizes, allowed / worst, risk / np.e)
        may_fail = worst * failures
        variance = np.nansum(result.priors @ (result.outcomes * result.stated_losses**2)) - own**2
        chances = special.ndtr((may_fail - sizes * own) / np.sqrt(sizes * max(variance, 1e-300)))
    else:
        may_fail = failures = _most_failures(sizes, allowed, risk)
        chances = special.bdtr(failures.clip(0), sizes, np.clip(own, 0, 1))
    mixture = {
        name: share for name, share in zip(result.classes, _mixture(measure, result).tolist(), strict=True) if share
    }
    chances = np.where(failures < 0, -1, np.nan_to_num(chances))
    best = int(np.argmax(chances >= POWER) if chances.max() >= POWER else chances.argmax())
    if chances[best] < 0:
        return Trial(demand, 0, 0, 0, mixture)
    return Trial(demand, int(sizes[best]), float(may_fail[best]), float(chances[best]), mixture)


def _most_failures(sizes: Integers, rate: float, risk: float) -> Integers:
    """For each size, the most that a design failing at this rate stays within no more often than the risk; or −1."""
    if rate >= 1:
        return sizes
    low, high = np.full(len(sizes), -1), sizes
    while (high - low > 1).any():
        middle = (low + high) // 2
        rare = (middle < 0) | (special.bdtr(middle.clip(0), sizes, max(rate, 0)) <= risk)
        low, high = np.where(rare, middle, low), np.where(rare, high, middle)
    return low
