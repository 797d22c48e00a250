"""Whether designs meet a study's requirements, and by how much."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from classifier.inference.measures import UNDECIDED, Measure, Rates
from classifier.inference.result import Result
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.arrays import Floats

_ROUNDING = 1e-9
_ROW_NOISE, _ESTIMATE_NOISE = 2, 3  # Standard errors, within which other rows or draws could well reverse a verdict.


@dataclass(frozen=True)
class Demand:
    """A bound on one measure of a design's performance."""

    measure: Measure
    bound: float
    spare: float

    def gap[Value: (float, Floats)](self, value: Value) -> Value:
        """By how much it is exceeded. Rounding is forgiven in proportion, since a rate may be very near 0 or 1."""
        nearness = min(self.bound, abs(self.measure.shortfall(self.bound)))
        rounding = _ROUNDING * nearness + (1e-15 if self.measure.sign < 0 or self.bound > 0.5 else 0)
        return self.measure.sign * (value - self.bound) - self.spare + rounding

    def shortfall_of(self, result: Result) -> float:
        return self.measure.shortfall(self.measure.of(result))

    @property
    def threshold(self) -> float:
        """The bound with the margin to spare, which is what a design must reach."""
        return typed.rounded(self.bound + self.measure.sign * self.spare, 15)

    @property
    def allowance(self) -> float:
        """How far from perfect a design may be. It is the scale on which gaps compare."""
        return max(self.measure.shortfall(self.threshold), 1e-15)

    @property
    def limit(self) -> str:
        return f"at {'least' if self.measure.sign > 0 else 'most'} {_as_typed(self.bound)}"

    def __str__(self) -> str:
        return f"{self.measure} of {self.limit}" + (f" with {_as_typed(self.spare)} to spare" if self.spare else "")


def _as_typed(rate: float) -> str:
    """Never in powers of ten, so that it reads on the same scale as the rates beside it."""
    return np.format_float_positional(rate, trim="-") if rate >= 1e-12 else typed.shown(rate)


def demands(wanted: Requirements) -> list[Demand]:
    bounds = {
        Measure(wanted.merit): wanted.required_merit,
        **{Measure("detection", name): least for name, least in wanted.least_detection.items()},
        **{Measure("false_alarm", name): most for name, most in wanted.greatest_false_alarm.items()},
        Measure(UNDECIDED): wanted.greatest_undecided,
    }
    return [Demand(measure, bound, wanted.margin) for measure, bound in bounds.items() if bound is not None]


def margin(study: Study, wanted: Requirements, rates: Rates) -> Floats:
    """The least gap of any demand, of which there must be one."""
    gaps = [demand.gap(demand.measure.of_rates(study, rates)) for demand in demands(wanted)]
    return np.asarray(np.min(gaps, axis=0))


def result_margin(wanted: Requirements, result: Result) -> float:
    return min((demand.gap(demand.measure.of(result)) for demand in demands(wanted)), default=0)


def all_met(asked: Iterable[Demand], result: Result) -> bool:
    return all(each.gap(each.measure.of(result)) >= 0 for each in asked)


def meets(wanted: Requirements, result: Result) -> bool:
    """Every demand on performance, whatever the cost."""
    return result_margin(wanted, result) >= 0


def greatest_cost(wanted: Requirements) -> float:
    return np.inf if wanted.budget is None else wanted.budget + _ROUNDING


def affordable(wanted: Requirements, cost: float) -> bool:
    return cost <= greatest_cost(wanted)


@dataclass(frozen=True)
class Overrun:
    name: str  # Of a resource, or of a suite whose capacity is passed.
    limit: float
    value: float
    is_capacity: bool


def overruns(wanted: Requirements, result: Result) -> list[Overrun]:
    used, shares = result.design.costs.resources, result.loads if wanted.capacity else {}
    every = [Overrun(name, limit, used.get(name, 0), False) for name, limit in wanted.limits.items()]
    every += [Overrun(suite, limit, shares.get(suite, 0), True) for suite, limit in wanted.capacity.items()]
    return [each for each in every if each.value > each.limit * (1 + _ROUNDING)]


def permitted(wanted: Requirements, result: Result) -> bool:
    """The budget, the resources and the capacities, whatever the performance."""
    return affordable(wanted, result.cost) and not overruns(wanted, result)


def missed(wanted: Requirements, result: Result) -> list[Demand]:
    return [demand for demand in demands(wanted) if demand.gap(demand.measure.of(result)) < 0]


def tightest(wanted: Requirements, result: Result) -> Demand | None:
    """The demand that a result comes closest to missing, or misses most."""
    return min(demands(wanted), key=lambda demand: demand.gap(demand.measure.of(result)), default=None)


def satisfied(wanted: Requirements, result: Result) -> bool:
    return meets(wanted, result) and permitted(wanted, result)


def straddled(asked: Iterable[Demand], result: Result) -> bool:
    """Whether a result meets some demands, or misses them, by too little to be sure."""
    reach = _ESTIMATE_NOISE if result.modelled else _ROW_NOISE
    gaps = [(each.gap(each.measure.of(result)), reach * each.measure.error(result)) for each in asked]
    return all(gap + noise >= 0 for gap, noise in gaps) and any(gap - noise < 0 for gap, noise in gaps)


def within_noise(wanted: Requirements, result: Result) -> bool:
    return not result.exact and permitted(wanted, result) and straddled(demands(wanted), result)


def without_margin(wanted: Requirements) -> list[Demand]:
    """The demands that redraws are judged by. A safety margin is there to be used up."""
    return demands(wanted.model_copy(update={"margin": 0}))


def with_demands(wanted: Requirements, asked: Iterable[Demand]) -> Requirements:
    """With some bounds added or replaced. The requirements' own margin then applies to them."""
    for each in asked:
        measure = each.measure
        if measure.of_class is None:
            change: dict[str, object] = {"required_merit" if measure.is_merit else "greatest_undecided": each.bound}
        else:
            field = "least_detection" if measure.name == "detection" else "greatest_false_alarm"
            change = {field: getattr(wanted, field) | {measure.of_class: each.bound}}
        wanted = wanted.model_copy(update=change)
    return wanted
