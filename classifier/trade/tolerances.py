"""How accurate each sensor of a design must be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Population, Result
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.merits import MERITS, telling
from classifier.model.readings import error_matrix
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, quoted, unknown
from classifier.support.kernels import in_parallel
from classifier.support.progress import Progress, ignore
from classifier.trade.variations import Swaps, Variations

_MOST_POINTS, _FEWEST_POINTS, _ALL_POINTS = 20, 5, 400  # Of one sensor's sweep, and of a design's.
DEFAULT_LOSS = 0.01  # Of merit, allowed where the study demands nothing.
_MOST_FACTOR = 10
_HALVINGS = 6
_LOOSEST_WORK = 7e9  # More than a curve's, so that more verdicts are exact.


@dataclass(frozen=True, eq=False)
class Curve:
    """A design's results as one sensor's error runs from perfect to loose."""

    test: str
    current: float
    levels: Floats
    results: list[Result]


def _points(study: Study, design: DesignLike) -> tuple[int, int]:
    """For each sensor, and in all. Among very many, each moves the result too little to need a fine sweep."""
    sensors = len(designs.resolve(study, design))
    points = min(_MOST_POINTS, max(_FEWEST_POINTS, _ALL_POINTS // max(sensors, 1)))
    return points, points * sensors


def _levels(varied: Variations, test: str, count: int) -> Floats:
    if test not in varied.design:
        raise unknown("test in this design called", test, varied.design)
    sensor, measured = varied.sensor(test), varied.study.test(test)
    kind, level = sensor.kind, sensor.kind.level(sensor.error)
    far = max(kind.loosest(measured.edges or (), measured.size), level, key=lambda each: abs(each - kind.perfect))
    return np.linspace(kind.perfect, far, count)


def _at(varied: Variations, levels: dict[str, float]) -> Swaps:
    return {test: varied.known(test, varied.at_level(test, level)) for test, level in levels.items()}


def curves(study: Study, design: DesignLike, progress: Progress = ignore) -> list[Curve]:
    points, count = _points(study, design)
    varied = Variations(study, design, count, progress)

    def curve(test: str) -> Curve:
        sensor, levels = varied.sensor(test), _levels(varied, test, points)
        # The curve passes through the sensor as specified, since between points it can jump.
        distances = np.abs(levels - (current := sensor.kind.level(sensor.error)))
        if distances.min() > 1e-12:
            levels[1 + distances[1:-1].argmin()] = current
        results = varied.scores(lambda level: _at(varied, {test: level}), levels.tolist())
        return Curve(test, current, levels, results)

    return [*map(curve, varied.design)]


def pair(
    study: Study, design: DesignLike, first: str, second: str, progress: Progress = ignore
) -> tuple[Floats, Floats, list[list[Result]]]:
    """Two sensors' errors, and the results with a row for each of the second's."""
    if first == second:
        raise StudyError(f"Both sensors measure {quoted(first)}. Choose two different tests.")
    varied = Variations(study, design, 11**2, progress)
    xs, ys = _levels(varied, first, 11), _levels(varied, second, 11)
    return xs, ys, [varied.scores(partial(_at, varied), [{first: x, second: y} for x in xs]) for y in ys]


@dataclass(frozen=True)
class Limit:
    """A stretch of errors that meets the requirements: from a perfect sensor on, or else nearest the one specified.

    A finer sensor can fail too, since the rule then trades one class's errors against another's differently.
    """

    loosest: float | None  # None if no error that was tried will do.
    unbounded: bool  # Whether the requirements hold to the loose end of the sweep.
    tightest: float | None = None  # None if they hold all the way to a perfect sensor.
    coarse_bins: bool = False  # Whether the bins hide what a finer sensor would see.
    beyond: Limit | None = None  # The stretch around the error specified, if a failure parts it from this one.

    @property
    def nearest(self) -> Limit:
        return self.beyond or self


@dataclass(frozen=True)
class Limits:
    demands: Requirements
    each: dict[str, Limit]  # With the other sensors as they are.
    together: Limit  # As a multiple of every sensor's error.
    error: float  # The merit's standard error in the scores behind these.
    met: bool  # By the sensors as specified.


def loosest(study: Study, design: DesignLike, progress: Progress = ignore) -> Limits:
    """With no demands in the study, the merit may fall a little from what the design gives now."""
    points, count = _points(study, design)
    varied = Variations(study, design, count + _MOST_POINTS, progress, work=_LOOSEST_WORK)
    now = varied.anchor()
    wanted = study.requirements if study.requirements.demanding else _nearly_as_good(now, study.requirements.merit)
    wanted = _with_the_open_side(wanted, now) if varied.design.losses else wanted
    # Other readings send other objects on, which can pass a capacity that the plan keeps to now.
    rationed = varied.design.plan and study.requirements.capacity and not requirements.overruns(study.requirements, now)

    def meets(swapped: Swaps) -> bool:
        result = varied.score(swapped)
        return requirements.meets(wanted, result) and not (
            rationed and requirements.overruns(study.requirements, result)
        )

    def limit_of(test: str) -> Limit:
        sensor, continuous = varied.sensor(test), study.test(test).continuous
        specified = sensor.kind.level(sensor.error)
        levels = sorted({*_levels(varied, test, points).tolist(), specified}, reverse=not continuous)
        found = _passing(levels, specified, lambda level: meets(_at(varied, {test: level})))
        return replace(found, coarse_bins=continuous and _bins_hide_precision(varied, test, now, wanted.merit))

    each = dict(zip(varied.design, in_parallel(limit_of, varied.design), strict=True))
    factors = [*np.arange(0, 3, 0.25).tolist(), *range(3, _MOST_FACTOR + 1)]
    together = _passing(factors, 1, lambda factor: meets(varied.all_scaled(factor)))
    return Limits(wanted, each, together, now.merit_error(wanted.merit), requirements.meets(wanted, now))


def _with_the_open_side(wanted: Requirements, now: Result) -> Requirements:
    """A tuned rule could go on meeting a one-sided demand with useless sensors, by erring ever more the other way."""
    from classifier.trade.rules import one_sided

    for measure in one_sided.open_side(Population(now.classes, now.priors, now.stated_losses), wanted):
        error = one_sided.near(measure.shortfall(measure.of(now))) + wanted.margin
        if error < 1:  # Cut down to 1, it would leave no room for the margin, and fail the design as it stands.
            wanted = requirements.with_demands(wanted, one_sided.limited((measure,), round(error, 3)))
    return wanted


def _nearly_as_good(now: Result, asked: str) -> Requirements:
    """A merit too small to lose that much gives way to accuracy."""
    merit = MERITS[telling(asked, now.merit(asked), negligible=2 * DEFAULT_LOSS)]
    least = round(now.merit(merit.name) - merit.sign * DEFAULT_LOSS, 3)
    return Requirements(merit=merit.name, required_merit=max(0, least))


def _bins_hide_precision(varied: Variations, test: str, now: Result, merit: str) -> bool:
    measured = varied.study.test(test)
    if error_matrix(measured, varied.sensor(test)).diagonal(int(measured.has_outer_readings)).mean() <= 0.9:
        return False
    return abs(varied.score(_at(varied, {test: 0})).merit(merit) - now.merit(merit)) < 0.005


def _passing(levels: Sequence[float], specified: float, passes: Callable[[float], bool]) -> Limit:
    """`levels` run from perfect to loose. If the specified one fails, tighter ones are tried before looser."""
    passes, here = cache(passes), levels.index(specified)

    def around(start: int) -> Limit:
        loosest, tightest = _last_passing(levels[start:], passes), _last_passing(levels[start::-1], passes)
        return Limit(loosest, loosest == levels[-1], None if tightest == levels[0] else tightest)

    if passes(levels[0]):
        parted = passes(specified) and not all(map(passes, levels[:here]))
        return replace(around(0), beyond=around(here) if parted else None)
    start = next((n for n in (*range(here, 0, -1), *range(here + 1, len(levels))) if passes(levels[n])), None)
    return Limit(None, False) if start is None else around(start)


def _last_passing(levels: Sequence[float], passes: Callable[[float], bool]) -> float:
    """The first level passes. This walks to the first failure before halving, since a later one may pass again."""
    failing = next((n for n, level in enumerate(levels) if not passes(level)), None)
    if failing is None:
        return levels[-1]
    good, bad = levels[failing - 1], levels[failing]
    for _ in range(_HALVINGS):
        middle = float(f"{(good + bad) / 2:.3g}")
        if min(good, bad) < middle < max(good, bad):
            good, bad = (middle, bad) if passes(middle) else (good, middle)
    return good
