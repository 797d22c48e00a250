"""How accurate each sensor of a design must be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from classifier import designs
from classifier.arrays import Floats
from classifier.errors import StudyError, quoted, unknown
from classifier.likelihoods import logarithm
from classifier.merits import MERITS
from classifier.readings import error_matrix
from classifier.result import Result
from classifier.settings import Requirements
from classifier.study import Study
from classifier.trade import requirements
from classifier.trade.scoring import Progress, Variations, at_level, ignore, scaled

POINTS = 20
DEFAULT_LOSS = 0.01  # Of merit, allowed where the study demands nothing.
_MOST_FACTOR = 10
_HALVINGS = 6


@dataclass(frozen=True, eq=False)
class Curve:
    """A design's results as one sensor's error runs from perfect to loose."""

    test: str
    current: float
    levels: Floats
    results: list[Result]


def _levels(varied: Variations, test: str, count: int) -> Floats:
    if test not in varied.uses:
        raise unknown("test in this design called", test, varied.uses)
    sensor, measured = varied.sensor(test), varied.study.test(test)
    kind, level = sensor.kind, sensor.kind.level(sensor.error)
    far = max(kind.loosest(measured.edges or (), measured.size), level, key=lambda each: abs(each - kind.perfect))
    return np.linspace(kind.perfect, far, count)


def _score(varied: Variations, levels: dict[str, float]) -> Result:
    changed = {
        test: at_level(varied.sensor(test), level, varied.study.test(test).size) for test, level in levels.items()
    }
    return varied.score({test: varied.known(test, sensor) for test, sensor in changed.items()})


def curves(study: Study, design: designs.Design, progress: Progress = ignore) -> list[Curve]:
    varied = Variations(study, design, POINTS * len(designs.resolve(study, design)), progress)
    found = []
    for test in varied.uses:
        sensor, levels = varied.sensor(test), _levels(varied, test, POINTS)
        found.append(
            Curve(test, sensor.kind.level(sensor.error), levels, [_score(varied, {test: level}) for level in levels])
        )
    return found


def pair(
    study: Study, design: designs.Design, first: str, second: str, progress: Progress = ignore
) -> tuple[Floats, Floats, list[list[Result]]]:
    """Two sensors' errors, and the results with a row for each of the second's."""
    if first == second:
        raise StudyError(f"Both sensors measure {quoted(first)}. Choose two different tests.")
    varied = Variations(study, design, 11**2, progress)
    xs, ys = _levels(varied, first, 11), _levels(varied, second, 11)
    return xs, ys, [[_score(varied, {first: x, second: y}) for x in xs] for y in ys]


@dataclass(frozen=True)
class Limit:
    """The loosest error that meets the requirements, along with every tighter one that was tried."""

    loosest: float | None  # None if even a perfect sensor falls short.
    unbounded: bool  # Whether the requirements hold to the end of the sweep.
    coarse_bins: bool = False  # Whether the bins hide what a finer sensor would see.


@dataclass(frozen=True)
class Limits:
    demands: Requirements
    each: dict[str, Limit]  # With the other sensors as they are.
    together: Limit  # As a multiple of every sensor's error.
    error: float  # The merit's standard error in the scores behind these.


def loosest(study: Study, design: designs.Design, progress: Progress = ignore) -> Limits:
    """With no demands in the study, the merit may fall a little from what the design gives now."""
    varied = Variations(study, design, POINTS * (len(designs.resolve(study, design)) + 1), progress, work=7e9)
    wanted, now = study.requirements, varied.score()
    merit = MERITS[wanted.merit]
    if not wanted.demanding:
        merit = MERITS["accuracy"] if merit.sign > 0 and now.merit(merit.name) < 2 * DEFAULT_LOSS else merit
        wanted = Requirements(
            merit=merit.name, required_merit=max(0, round(now.merit(merit.name) - merit.sign * DEFAULT_LOSS, 3))
        )

    def meets(result: Result) -> bool:
        return requirements.result_margin(study, wanted, result) >= -requirements.ROUNDING

    def limit_of(test: str) -> Limit:
        sensor, measured = varied.sensor(test), study.test(test)
        levels = sorted(
            {*_levels(varied, test, POINTS).tolist(), sensor.kind.level(sensor.error)}, reverse=not measured.continuous
        )
        found = _last_passing(levels, lambda level: meets(_score(varied, {test: level})))
        in_own_bin = error_matrix(measured, sensor).diagonal(int(measured.has_outer_readings)).mean()
        coarse = (
            measured.continuous
            and in_own_bin > 0.9
            and abs(_score(varied, {test: 0}).merit(merit.name) - now.merit(merit.name)) < 0.005
        )
        return Limit(found, found == levels[-1], bool(coarse))

    def all_scaled(factor: float) -> Result:
        return varied.score(
            {
                test: varied.known(test, scaled(varied.sensor(test), factor, study.test(test).size))
                for test in varied.uses
            }
        )

    each = {test: limit_of(test) for test in varied.uses}
    factors = [*np.arange(0, 3, 0.25).tolist(), *range(3, _MOST_FACTOR + 1)]
    factor = _last_passing(factors, lambda factor: meets(all_scaled(factor)))
    return Limits(wanted, each, Limit(factor, factor == _MOST_FACTOR), now.merit_error(merit.name))


def _last_passing(levels: Sequence[float], passes: Callable[[float], bool]) -> float | None:
    """Walk to the first failure before halving: a looser error can score better, so halving alone would mislead."""
    good = None
    for bad in levels:
        if not passes(bad):
            break
        good = bad
    if good is None or good == levels[-1]:
        return good
    for _ in range(_HALVINGS):
        middle = float(f"{(good + bad) / 2:.3g}")
        if min(good, bad) < middle < max(good, bad):
            good, bad = (middle, bad) if passes(middle) else (good, middle)
    return good


def operating_curve(
    study: Study, design: designs.Design, of_class: str, progress: Progress = ignore
) -> tuple[Floats, list[Result]]:
    """Multiples of one class's miss cost, and the result of the rule that each gives."""
    if of_class not in study.class_names:
        raise unknown("class", of_class, study.class_names)
    factors, chosen = np.logspace(-3, 3, 25), np.array(study.class_names) == of_class
    varied = Variations(study, design, len(factors), progress)
    # A miss cost of zero has no multiples, so it is varied around the others' mean.
    costs = np.where(chosen & (study.miss_costs == 0), study.miss_costs.mean(), study.miss_costs)
    return factors, [
        varied.score(bias=logarithm(study.priors * costs * np.where(chosen, factor, 1))) for factor in factors
    ]
