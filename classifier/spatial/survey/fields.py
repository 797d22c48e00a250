"""Fitting a field's structure: its range, its nugget and, if the points clearly show one, its direction."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import optimize

from classifier.spatial.survey.kriging import Structure
from classifier.spatial.survey.likelihood import Likelihood, Regression
from classifier.support.arrays import Floats

# The search's coordinates, in which the deviance is about equally curved, and their limits.
RANGE, NUGGET, ANISOTROPY, DIRECTION = range(4)
LIMITS = (
    (-9.0, 0.0),  # The logarithm of the range, as a share of the points' extent.
    (0.01, 0.995),  # The root of the nugget.
    (0.0, math.log(20)),  # The logarithm of the anisotropy.
    (-math.inf, math.inf),  # The direction, in radians.
)
_PRICE_OF_A_DIRECTION = 4  # Times log n, in deviance. BIC's 2 sees a direction in many maps that have none.


@dataclass(frozen=True, eq=False)
class Field:
    likelihood: Likelihood
    curve: Floats
    best: Floats  # In the search's coordinates. Two of them if there is no direction.

    @property
    def structure(self) -> Structure:
        return self.structure_at(self.best)

    @property
    def directed(self) -> bool:
        return len(self.best) > ANISOTROPY

    @cached_property
    def regression(self) -> Regression:
        return self.likelihood.at(self.structure)[1]

    @cached_property
    def dispersion(self) -> float:
        return self.likelihood.dispersion(self.structure)

    def structure_at(self, guess: Floats) -> Structure:
        log_range, root_nugget, *turn = guess.tolist()
        anisotropy, direction = (math.exp(turn[0]), math.degrees(turn[1]) % 180) if turn else (1, 0)
        length = self.likelihood.extent * math.exp(log_range)
        return Structure(self.curve, length, root_nugget**2, anisotropy, direction)

    def deviance(self, guess: Floats) -> float:
        return self.likelihood.at(self.structure_at(guess))[0]

    def likeliest_turn(self) -> Floats:
        """A start for a search with a direction. The geometric mean of the two ranges stays as it was."""
        length = min(self.best[RANGE] + math.log(2) / 2, LIMITS[RANGE][1])
        turns = (np.array([length, self.best[NUGGET], math.log(2), angle * math.pi / 4]) for angle in range(4))
        return min(turns, key=self.deviance)


def fit(likelihood: Likelihood, curve: Floats) -> Field:
    deviance = Field(likelihood, curve, np.empty(0)).deviance
    start = min((np.array([length, 0.45]) for length in (-6, -4.5, -3.5, -2.5, -1.5, -0.5)), key=deviance)
    best, least = lowest(deviance, start, LIMITS[:2])
    plain = Field(likelihood, curve, best)
    price, turn = _PRICE_OF_A_DIRECTION * math.log(likelihood.count) * plain.dispersion, plain.likeliest_turn()
    if deviance(turn) > least - price / 10:
        return plain
    best, turned = lowest(deviance, turn, LIMITS)
    return Field(likelihood, curve, best) if turned < least - price else plain


def lowest(
    deviance: Callable[[Floats], float], start: Floats, limits: Sequence[tuple[float, float]]
) -> tuple[Floats, float]:
    """Where a deviance is least, and its value there to about 0.02."""
    first = deviance(start)

    def scaled(guess: Floats) -> float:
        return (deviance(guess) - first) / 100

    options: Any = {"ftol": 5e-5, "gtol": 5e-4, "eps": 1e-4, "maxfun": 200}
    found = optimize.minimize(
        scaled,
        start,
        method="L-BFGS-B",
        bounds=limits,
        options=options,
    )
    return np.asarray(found.x), first + 100 * float(found.fun)
