"""Demands and merits as concave functions of a table of outcomes, which is what makes tuning a convex problem."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.inference.measures import UNDECIDED, Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Population
from classifier.model.merits import MERITS, gradient
from classifier.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Tangent:
    """A linear function of the outcomes that a criterion never exceeds: a constant, less their weighted sum.

    The rule with these weights makes it greatest. So if even that rule leaves it below zero, no rule will do.
    """

    constant: float
    weights: Floats  # True classes by outcomes, and never negative.

    def at(self, outcomes: Floats) -> float:
        return self.constant - float(np.vdot(self.weights, outcomes))

    def halfway_to(self, other: Tangent) -> Tangent:
        return Tangent((self.constant + other.constant) / 2, (self.weights + other.weights) / 2)


@dataclass(frozen=True, eq=False)
class Criterion:
    """Its slack is how far a measure passes its threshold, as a share of the error that it is allowed."""

    population: Population
    measure: Measure
    threshold: float
    scale: float
    offset: float = 0  # Of slack, held in reserve.

    @classmethod
    def of(cls, population: Population, demand: Demand) -> Criterion:
        return cls(population, demand.measure, demand.threshold, demand.allowance)

    @classmethod
    def of_merit(cls, population: Population, merit: str) -> Criterion:
        """To be made as great as it can."""
        scale = float(population.priors @ population.losses.max(axis=1)) if MERITS[merit].rate == "loss" else 1
        return cls(population, Measure(merit), float(MERITS[merit].sign > 0), scale)

    @property
    def curved(self) -> bool:
        return self.measure.is_merit and MERITS[self.measure.name].rate == "detection"

    @cached_property
    def _misses(self) -> Floats:
        return np.asarray(1 - np.eye(*self.population.losses.shape))

    @cached_property
    def _errors(self) -> Floats:
        """What each outcome adds to the shortfall of a measure that is linear."""
        priors, errors = self.population.priors, np.zeros(self.population.losses.shape)
        if self.measure.is_merit:
            return priors[:, None] * self.population.losses
        if self.measure.name == UNDECIDED:
            errors[:, len(priors) :] = priors[:, None]
            return errors
        at = self.population.classes.index(str(self.measure.of_class))
        if self.measure.name == "detection":
            errors[at] = self._misses[at]
        else:
            errors[:, at] = priors * self._misses[:, at] / (priors @ self._misses[:, at])
        return errors

    def slack(self, outcomes: Floats) -> float:
        if not self.curved:
            shortfall = float(np.vdot(self._errors, outcomes))
            return (self.measure.shortfall(self.threshold) - shortfall) / self.scale - self.offset
        merit, rates = MERITS[self.measure.name], (outcomes.diagonal(), self.population.priors)
        if merit.logarithm:
            return float(merit.logarithm(*rates)) - math.log(max(self.threshold, 1e-300)) - self.offset
        return (float(merit.of(*rates)) - self.threshold) / self.scale - self.offset

    def tangent(self, outcomes: Floats) -> Tangent:
        if self.curved:
            merit = MERITS[self.measure.name]
            slopes = gradient(merit.logarithm or merit.of, outcomes.diagonal(), self.population.priors).clip(0)
            weights = slopes[:, None] * self._misses / (1 if merit.logarithm else self.scale)
            return Tangent(self.slack(outcomes) + float(np.vdot(weights, outcomes)), weights)
        return Tangent(self.slack(0 * outcomes), self._errors / self.scale)

    def slack_of(self, error: float) -> float:
        """What an error in the measure comes to."""
        relative = self.curved and MERITS[self.measure.name].logarithm
        return error / (max(self.threshold, 1e-300) if relative else self.scale)
