"""A fitted field's parameters, each with the 95% interval of its profile likelihood."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.spatial.survey import profile
from classifier.spatial.survey.fields import ANISOTROPY, DIRECTION, LIMITS, NUGGET, RANGE, Field, lowest
from classifier.spatial.survey.likelihood import Regression
from classifier.spatial.survey.profile import CUT, Ends
from classifier.support import typed
from classifier.support.arrays import Floats


@dataclass(frozen=True)
class Estimate:
    """An end of the interval is None where the points set no limit on that side."""

    value: float  # The best fit. If it is not determined, it is only one of many that fit.
    low: float | None
    high: float | None

    @property
    def determined(self) -> bool:
        return self.low is not None and self.high is not None

    def shown(self, unit: float = 1) -> str:
        return _written(self.value * unit) if self.determined else "undetermined"

    def interval(self, unit: float = 1) -> str:
        """In words, with each end multiplied by `unit`."""
        low, high = (None if end is None else _written(end * unit) for end in (self.low, self.high))
        if low and high:
            return f"{low} to {high}"
        return f"at least {low}" if low else f"at most {high}" if high else "no limit either way"

    def __repr__(self) -> str:
        return f"{self.shown()} ({self.interval()})"


def _written(value: float) -> str:
    return f"{typed.rounded(value, 3):,.10g}".replace("-", "−")


def estimate(value: float, ends: Ends, spelt: Callable[[float], float] = float) -> Estimate:
    """`spelt` turns the search's coordinate into the parameter."""
    low, high = (None if end is None else typed.rounded(spelt(end), 3) for end in ends)
    return Estimate(typed.rounded(spelt(value), 3), low, high)


@dataclass(frozen=True, eq=False)
class Intervals:
    """Each is worked out when it is first wanted."""

    field: Field

    def range(self, unit: float = 1) -> Estimate:
        extent = self.field.likelihood.extent / unit
        return estimate(self.field.best[RANGE], self.range_ends, lambda end: extent * math.exp(end))

    @cached_property
    def range_ends(self) -> Ends:
        return self._ends(self.field.best, RANGE)

    @cached_property
    def root_nugget_ends(self) -> Ends:
        return self._ends(self.field.best, NUGGET, 0.05)

    @property
    def nugget(self) -> Estimate:
        low, high = self.root_nugget_ends
        return estimate(self.field.best[NUGGET], (low or (0 if high else None), high), lambda end: round(end**2, 3))

    @cached_property
    def anisotropy(self) -> Estimate:
        """Without a direction it is taken as 1, and its interval says how much of one the points could hide."""
        if self.field.directed:
            low, high = self._ends(self.field.best, ANISOTROPY)
            return estimate(self.field.best[ANISOTROPY], (low or 0, high), math.exp)
        turned = lowest(self.field.deviance, self.field.likeliest_turn(), LIMITS)[0]
        return estimate(0, (0, self._ends(turned, ANISOTROPY)[1]), math.exp)

    @cached_property
    def direction(self) -> Estimate:
        """Its ends may lie past 0 or 180, so that the lower is the lower."""
        if not self.field.directed:
            return Estimate(0, None, None)
        angle, (low, high) = self.field.best[DIRECTION], self._ends(self.field.best, DIRECTION)
        turns = math.degrees(angle) - math.degrees(angle) % 180
        ends = (None, None) if low is None or high is None else (low, high)
        return estimate(angle, ends, lambda end: round(math.degrees(end) - turns))

    def sill(self, response: int | None, unit: float = 1) -> Estimate:
        """The whole variance of one response, or of them all. It grows without limit if the range does."""

        def variance(fit: Regression) -> float:
            return float(fit.covariance.trace() if response is None else fit.covariance[response, response])

        def excess(value: float, fit: Regression, nugget: float) -> float:
            ratio = variance(fit) / value
            return (
                fit.freedom
                * (self.field.likelihood.responses if response is None else 1)
                * (ratio - 1 - math.log(ratio))
            )

        fitted = variance(self.field.regression)
        low, high = self.of_derived(fitted, excess, (fitted / 1e4, fitted * 1e4))
        return estimate(fitted, (low, None if self.range_ends[1] is None else high), lambda end: end * unit)

    def of_derived(
        self, value: float, excess: Callable[[float, Regression, float], float], limits: tuple[float, float]
    ) -> Ends:
        """For a positive quantity. `excess` is the deviance that a value adds, given a regression and a nugget."""
        field = self.field

        def deviance(guess: Floats) -> float:
            structure = field.structure_at(guess[:-1])
            found, fit = field.likelihood.at(structure)
            return found + excess(math.exp(guess[-1]), fit, structure.nugget)

        bounds = [*LIMITS[: len(field.best)], (math.log(limits[0]), math.log(limits[1]))]
        best = np.append(field.best, np.clip(math.log(max(value, 1e-300)), *bounds[-1]))
        low, high = profile.ends(deviance, best, bounds, len(field.best), CUT * field.dispersion)
        return None if low is None else math.exp(low), None if high is None else math.exp(high)

    def _ends(self, best: Floats, which: int, step: float = 0.15) -> Ends:
        limits = [*LIMITS[: len(best)]]
        if which == DIRECTION:
            limits[which] = best[which] - math.pi / 2, best[which] + math.pi / 2
        return profile.ends(self.field.deviance, best, limits, which, CUT * self.field.dispersion, step)
