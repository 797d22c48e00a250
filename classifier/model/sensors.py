"""Sensors, and their kinds. A new kind is a class, its entry in `KINDS`, and its field on `Sensor`."""

import math
from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from classifier.model.schema import Amount, Name, Probability, Resources, Section
from classifier.support import limits
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.errors import StudyError, listing

Edges = tuple[float, ...]
ROW_SUM_TOLERANCE = 0.02


class SensorKind(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    continuous: ClassVar[bool]
    perfect: ClassVar[float] = 0

    @abstractmethod
    def summary(self, error: Any) -> str:
        """The error in a few characters."""

    @abstractmethod
    def loosest(self, edges: Edges, states: int) -> float:
        """An error at which the sensor tells little: the far end of a slider or a sweep."""

    def level(self, error: Any) -> float:
        """The error as one number, which a sweep can vary."""
        return float(error)

    def at_level(self, error: Any, level: float, states: int) -> Any:
        return level

    def field_label(self, unit: str) -> str:
        """What the error is called, beside its value or along an axis."""
        return self.name.capitalize()

    def reach(self, error: Any, edges: Edges) -> float:
        """How far a reading can lie from the true value."""
        return 0


class ContinuousKind(SensorKind):
    continuous = True

    @abstractmethod
    def spread(self, error: float, edges: Floats, cuts: Floats) -> Floats:
        """For a true value uniform in each bin (rows), the chance of a reading between each two cuts."""

    @abstractmethod
    def between(self, error: float, values: Floats, cuts: Floats) -> Floats:
        """For each true value (rows), the chance of a reading between each two cuts."""

    @abstractmethod
    def kinks(self, error: float, cuts: Floats) -> Floats:
        """True values between which those chances are smooth enough for a low polynomial to follow."""

    @abstractmethod
    def measure(self, error: float, values: Floats, random: np.random.Generator) -> Floats:
        """One random reading of each true value."""

    @abstractmethod
    def span(self, error: float, low: float, high: float) -> tuple[float, float]:
        """The least and greatest readings that true values from low to high can give."""

    @abstractmethod
    def deviation(self, value: float) -> float:
        """The standard deviation of a reading of a value, per unit of error."""

    def loosest(self, edges: Edges, states: int) -> float:
        return float(f"{(edges[-1] - edges[0]) / 2:.2g}")


class Tolerance(ContinuousKind):
    """Uniform on y ± e·|y|: DeMoyer and Fellers' equation 8, with the limits that they leave out."""

    name, label = "tolerance", "± a share of the value"

    def summary(self, error: float) -> str:
        return f"±{100 * error:.4g}%"

    def loosest(self, edges: Edges, states: int) -> float:
        return 1

    def reach(self, error: float, edges: Edges) -> float:
        return error * max(abs(edges[0]), abs(edges[-1]))

    def measure(self, error: float, values: Floats, random: np.random.Generator) -> Floats:
        return values + error * np.abs(values) * random.uniform(-1, 1, len(values))

    def deviation(self, value: float) -> float:
        return abs(value) / math.sqrt(3)

    def between(self, error: float, values: Floats, cuts: Floats) -> Floats:
        return _uniform_between(values, error * np.abs(values), cuts)

    def kinks(self, error: float, cuts: Floats) -> Floats:
        """Past each, the chances go as 1/y, so the steps double from there."""
        corners = np.concatenate([cuts / (1 + error), cuts / (1 - error) if error != 1 else cuts])
        sizes = np.abs(corners[corners != 0])
        doubling = 2.0 ** np.arange(np.floor(np.log2(sizes.min())), np.log2(sizes.max())) if error > 0.3 else sizes[:0]
        return np.concatenate([[0], corners, doubling, -doubling])

    def span(self, error: float, low: float, high: float) -> tuple[float, float]:
        return min(y - error * abs(y) for y in (low, high)), max(y + error * abs(y) for y in (low, high))

    def spread(self, error: float, edges: Floats, cuts: Floats) -> Floats:
        positive, negative = np.maximum(edges, 0)[:, None], np.maximum(-edges, 0)[:, None]
        length = self._between(error, positive[:-1], positive[1:], cuts)
        length -= self._between(error, negative[1:], negative[:-1], -cuts)
        chance = length / np.diff(edges)[:, None]
        # Rounding must not make an impossible reading possible.
        return np.where(chance > 1e-14, chance, 0)

    @staticmethod
    def _between(error: float, low: Floats, high: Floats, cuts: Floats) -> Floats:
        """Steps across the cuts in ∫ P(reading < cut | y) dy from low to high, both at least zero."""
        with np.errstate(all="ignore"):
            rising = np.where(cuts >= 0, cuts / (1 + error), -cuts / (error - 1) if error > 1 else np.inf)
            start = np.clip(rising, low, high)
            end = np.clip(cuts / (1 - error), start, high) if error < 1 else np.maximum(high, start)
            logarithm = np.where(start > 0, cuts * np.log1p((end - start) / start), 0)
            partial = np.where(end > start, (logarithm - (1 - error) * (end - start)) / (2 * error), 0)
        return np.diff(np.where(cuts >= 0, start - low, 0) + partial)


class AdditiveKind(ContinuousKind):
    """A symmetric error that does not depend on the true value."""

    def field_label(self, unit: str) -> str:
        return self.name.replace("_", " or ").capitalize() + (f" ({unit})" if unit else "")

    @abstractmethod
    def mean_tail(self, error: float, distance: Floats, width: Floats) -> Floats:
        """The chance that the noise passes a cut, for a true value uniform in a bin at some distance from it."""

    def spread(self, error: float, edges: Floats, cuts: Floats) -> Floats:
        """No cut lies within a bin. Both tails are taken from their own side, so that neither cancels to zero."""
        low, high = edges[:-1, None], edges[1:, None]
        below = cuts < (low + high) / 2
        tails = self.mean_tail(error, np.where(below, low - cuts, cuts - high).clip(0, 1e150), high - low)
        return np.asarray(np.diff(np.where(below, 0.0, 1.0)) + np.diff(np.where(below, tails, -tails)))


class PlusMinus(AdditiveKind):
    name, label = "plus_minus", "± a fixed amount"

    def summary(self, error: float) -> str:
        return f"±{error:.4g}"

    def reach(self, error: float, edges: Edges) -> float:
        return error

    def measure(self, error: float, values: Floats, random: np.random.Generator) -> Floats:
        return values + error * random.uniform(-1, 1, len(values))

    def deviation(self, value: float) -> float:
        return 1 / math.sqrt(3)

    def between(self, error: float, values: Floats, cuts: Floats) -> Floats:
        return _uniform_between(values, np.full(len(values), error), cuts)

    def kinks(self, error: float, cuts: Floats) -> Floats:
        return np.concatenate([cuts - error, cuts + error])

    def span(self, error: float, low: float, high: float) -> tuple[float, float]:
        return low - error, high + error

    def mean_tail(self, error: float, distance: Floats, width: Floats) -> Floats:
        # An edge that rounding puts a hair inside the reach is outside it.
        reach = np.where(distance < error * (1 - 1e-12), error - distance, 0)
        within = np.minimum(reach, width)
        return np.asarray(within / width * (reach - within / 2) / (2 * error))


class Sigma(AdditiveKind):
    name, label = "sigma", "Normal error"

    def summary(self, error: float) -> str:
        return f"σ {error:.4g}"

    def reach(self, error: float, edges: Edges) -> float:
        return 8 * error

    def measure(self, error: float, values: Floats, random: np.random.Generator) -> Floats:
        return values + error * random.standard_normal(len(values))

    def deviation(self, value: float) -> float:
        return 1

    def span(self, error: float, low: float, high: float) -> tuple[float, float]:
        return low - 6 * error, high + 6 * error

    def between(self, error: float, values: Floats, cuts: Floats) -> Floats:
        from scipy.special import ndtr

        z = (cuts - values[:, None]) / error
        return np.where(z[:, :-1] > 0, -np.diff(ndtr(-z)), np.diff(ndtr(z)))

    def kinks(self, error: float, cuts: Floats) -> Floats:
        return np.asarray(error * np.unique(np.round(cuts / error)[:, None] + np.arange(-8, 9)))

    def mean_tail(self, error: float, distance: Floats, width: Floats) -> Floats:
        from scipy.special import erfcx, ndtr

        def excess(z: Floats) -> Floats:
            return np.asarray(np.exp(-z * z / 2) * (math.tau**-0.5 - z * erfcx(z / math.sqrt(2)) / 2))

        near, far = (np.minimum(each, 40 * error) / error for each in (distance, distance + width))
        # In a bin far narrower than the noise the integral's two ends would cancel, and Simpson's rule is exact.
        narrow = width < 1e-3 * error
        simpson = (ndtr(-near) + 4 * ndtr(-(near + far) / 2) + ndtr(-far)) / 6
        return np.where(narrow, simpson, (excess(near) - excess(far)) * error / np.where(narrow, 1, width))


class DiscreteKind(SensorKind):
    continuous = False
    perfect = 1

    @abstractmethod
    def matrix(self, error: Any, states: int) -> Floats:
        """True states by readings."""

    def loosest(self, edges: Edges, states: int) -> float:
        return 1 / states


class Accuracy(DiscreteKind):
    name, label = "accuracy", "Chance of being right"

    def summary(self, error: float) -> str:
        return f"{100 * error:.4g}%"

    def field_label(self, unit: str) -> str:
        return "Chance right"

    def matrix(self, error: float, states: int) -> Floats:
        return np.where(np.eye(states), error, (1 - error) / (states - 1)) if states > 1 else np.ones((1, 1))


class Matrix(DiscreteKind):
    name, label = "matrix", "An error matrix"

    def summary(self, error: Any) -> str:
        return f"≈{100 * self.level(error):.3g}%"

    def field_label(self, unit: str) -> str:
        return "Mean chance right"

    def level(self, error: Any) -> float:
        return float(normalised(error).diagonal().mean())

    def at_level(self, error: Any, level: float, states: int) -> Any:
        """Mistakes keep their pattern as they shrink toward none, and even out as they grow toward guessing."""
        now = self.level(error)
        end = Accuracy().matrix(1 if level >= now else min(level, 1 / states), states)
        share = (level - now) / (end[0, 0] - now) if abs(end[0, 0] - now) > 1e-12 else 0
        return tuple(map(tuple, ((1 - share) * normalised(error) + share * end).tolist()))

    def matrix(self, error: Any, states: int) -> Floats:
        return normalised(error)


KINDS: dict[str, SensorKind] = {kind.name: kind for kind in (Tolerance(), PlusMinus(), Sigma(), Accuracy(), Matrix())}


class Sensor(Section):
    tolerance: Amount | None = None
    plus_minus: Amount | None = None
    sigma: Amount | None = None
    accuracy: Probability | None = None
    matrix: tuple[tuple[Amount, ...], ...] | None = None
    availability: Probability = 1
    cost: Amount = 0  # To buy.
    use_cost: Amount = 0  # For each look at an object.
    resources: Resources = Field(default_factory=dict)
    most_looks: Annotated[int, Field(ge=1, le=limits.LOOKS)] = 1  # That a search may take.
    persistence: Probability = 0  # The chance that all its looks at an object repeat the first.
    grades: Annotated[dict[Name, Sensor], Field(max_length=limits.GRADES)] = Field(default_factory=dict)

    @property
    def kind(self) -> SensorKind:
        return next(kind for kind in KINDS.values() if getattr(self, kind.name) is not None)

    @property
    def error(self) -> Any:
        """The value of whichever field gives this sensor its kind."""
        return getattr(self, self.kind.name)

    @property
    def reading_key(self) -> tuple[Any, ...]:
        """All that its readings depend on."""
        return self.kind.name, self.error, self.availability, self.persistence

    @property
    def error_free(self) -> bool:
        return self.kind.level(self.error) == self.kind.perfect

    @property
    def flawless(self) -> bool:
        """Whether it always gives the true value."""
        return self.error_free and self.availability == 1

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise StudyError(f"Give exactly one of {listing(KINDS, 'or')}.")
        if any(grade.grades for grade in self.grades.values()):
            raise StudyError("A grade cannot have grades of its own. List them all on the sensor.")
        for number, row in enumerate(self.matrix or (), 1):
            if abs(sum(row) - 1) > ROW_SUM_TOLERANCE + 1e-12:
                raise StudyError(f"Matrix row {number} sums to {sum(row):g}. Make it sum to 1.")
        return self


Looks = tuple[tuple[Sensor, int], ...]  # At one test: each sensor, and how many times it looks.


def _uniform_between(values: Floats, reaches: Floats, cuts: Floats) -> Floats:
    reaches = reaches[:, None].clip(1e-300)
    return np.asarray(np.diff((cuts - values[:, None]).clip(-reaches, reaches)) / (2 * reaches))


def overlap(edges: Floats, cuts: Floats) -> Floats:
    """The share of each bin (rows) that lies between each two cuts."""
    low, high = edges[:-1, None], edges[1:, None]
    return np.asarray(np.diff(np.clip(cuts, low, high)) / (high - low))


def draw_rows(probabilities: Floats, rows: Integers, random: np.random.Generator) -> Integers:
    """One random column for each of the given rows of a table of probabilities."""
    columns = probabilities.shape[1]
    cumulative = probabilities.cumsum(axis=1)
    stacked = cumulative / cumulative[:, -1:] + 2 * np.arange(len(probabilities))[:, None]
    found = np.searchsorted(stacked.ravel(), 2 * rows + random.random(len(rows)), side="right")
    return np.asarray(np.minimum(found - rows * columns, columns - 1))
