"""Whether a design survives its histograms and sensors being other than stated. The rule always stays as stated."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand, without_margin
from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.merits import MERITS
from classifier.model.settings import Requirements
from classifier.model.study import Study, Test
from classifier.model.subtypes import Subtypes
from classifier.support import limits
from classifier.support.arrays import Floats, normalised
from classifier.support.kernels import in_parallel
from classifier.support.progress import Progress, ignore
from classifier.trade.variations import PRECISION, Swaps, Variations

if TYPE_CHECKING:
    from classifier.trade.correlation import Factor

_FIRST_REDRAWS = 20
_UNNOTICED = 0.04  # An estimate's error, times √observations. It is a twelfth of the doubt in a chance of one half.
_RAKES = 8
_STEP = 0.25  # Of the way to one state, by which the slope of a class with subtypes is taken.


def _stream(study: Study, test: str) -> np.random.Generator:
    """Each test has its own, so that every design meets the same draws."""
    return np.random.default_rng([study.doubt.seed, study.test_names.index(test)])


def _dirichlet(random: np.random.Generator, observations: float, centre: Floats, count: int) -> Floats:
    return normalised(random.standard_gamma(observations * centre, (count, *centre.shape)) + 1e-300 * centre)


def redrawn(study: Study, test: Test, count: int, stream: np.random.Generator | None = None) -> Floats:
    """True histograms around the stated ones: draws by classes by states."""
    doubt = study.doubt
    centre = (1 - doubt.room) * study.probabilities(test) + doubt.room / test.size
    return _dirichlet(stream or _stream(study, test.name), doubt.observations, centre, count)


def redraws(study: Study, design: DesignLike, progress: Progress = ignore) -> list[Result]:
    """A design's result under each redrawn truth."""
    return _redraws(study, design, study.doubt.redraws, progress, work=2.5e8 if _is_wide(study) else 1e9)


def first_redraws(study: Study, design: DesignLike, progress: Progress = ignore) -> list[Result]:
    """The first few of those, roughly, to look at in the meantime."""
    return _redraws(study, design, _FIRST_REDRAWS, progress, work=5e5)


def _precision(study: Study) -> float:
    return float(np.clip(_UNNOTICED / study.doubt.observations**0.5, PRECISION, 3 * PRECISION))


def _is_wide(study: Study) -> bool:
    """Whether the doubt hides the error of a quick estimate, so that a slow exact sum would add nothing."""
    return _precision(study) > PRECISION


def _redraws(study: Study, design: DesignLike, count: int, progress: Progress, work: float) -> list[Result]:
    """Under wide doubt, each estimate has its own points, and its error is lost in the spread. Otherwise they share."""
    doubt = study.doubt
    varied = Variations(study, design, count, progress, work, _precision(study))
    chances = {test: varied.chances(test) for test in varied.design}
    streams, results = {test: _stream(study, test) for test in varied.design}, list[Result]()

    stated = {test: study.subtype_probabilities(study.test(test)) for test in varied.design}
    factor = _factor(study)

    def score(case: tuple[int, Sequence[Floats]]) -> Result:
        (number, truths), found = case, {}
        for test, truth in zip(chances, truths, strict=True):
            true = _moved(varied.subtypes, stated[test], truth, doubt.room)
            true = factor.histograms(study, study.test(test), true) if factor else true
            found[test] = varied.unknown(test, true @ chances[test])
        return varied.score(found, factor.subtypes if factor else None, number * _is_wide(study))

    # A few at a time, since the largest studies' redraws would not all fit in memory.
    for first in range(0, count, _FIRST_REDRAWS):
        some = min(_FIRST_REDRAWS, count - first)
        drawn = [redrawn(study, study.test(test), some, stream) for test, stream in streams.items()]
        results += in_parallel(score, [(1 + first + n, [each[n] for each in drawn]) for n in range(some)])
    if doubt.prior_observations is None:
        return results
    shares = _dirichlet(
        np.random.default_rng([doubt.seed, limits.TESTS]), doubt.prior_observations, study.priors, count
    )
    return [replace(result, priors=priors) for result, priors in zip(results, shares, strict=True)]


def _factor(study: Study) -> Factor | None:
    if not study.doubt.correlation:
        return None
    from classifier.trade.correlation import Factor

    return Factor.of(study, study.doubt.correlation)


def _moved(subtypes: Subtypes, stated: Floats, targets: Floats, room: float) -> Floats:
    """A class is doubted as much whether or not it is split, so its subtypes move together."""
    return subtypes.raked((1 - room) * stated + room / stated.shape[1], targets, _RAKES) if subtypes.split else targets


def gaps(asked: Sequence[Demand], results: Sequence[Result]) -> Floats:
    """By how much each demand (rows) is exceeded in each redraw."""
    return np.array([[demand.gap(demand.measure.of(each)) for each in results] for demand in asked])


def passing_share(wanted: Requirements, results: Sequence[Result]) -> float:
    return float((gaps(without_margin(wanted), results) >= 0).all(axis=0).mean())


def chance_of_beating(first: Sequence[Result], second: Sequence[Result], merit: str) -> float:
    """On paired draws. A tie counts half."""
    pairs = [(a.merit(merit), b.merit(merit)) for a, b in zip(first, second, strict=True)]
    outcomes = [0 if abs(a - b) <= MERITS[merit].rounding(max(a, b)) else np.sign(a - b) for a, b in pairs]
    return float((MERITS[merit].sign * np.mean(outcomes) + 1) / 2)


@dataclass(frozen=True)
class Swing:
    """How far one doubt moves a measure, down and up."""

    test: str
    of_class: str | None  # None for the test's sensor.
    low: float
    high: float


def swings(
    study: Study, design: DesignLike, merit: str | Measure, progress: Progress = ignore
) -> tuple[Result, list[Swing]]:
    """The stated result, and the swings, widest first.

    A histogram swings between its 5th and 95th percentiles, and a sensor between a smaller and a larger error.
    """
    tests = [study.test(name) for name in designs.resolve(study, design)]
    measure = Measure(merit) if isinstance(merit, str) else merit
    varied = Variations(study, design, sum(test.size + 2 for test in tests) + 1, progress, work=3e9)
    stated, found, worse = varied.score(), list[Swing](), study.doubt.worse
    for test in tests:
        found += _histogram_swings(varied, test, stated, measure)
        missed = (varied.score(_unknowingly_scaled(varied, [test.name], factor)) for factor in (worse, 1 / worse))
        found.append(Swing(test.name, None, *sorted(measure.of(each) - measure.of(stated) for each in missed)))
    return stated, sorted(found, key=lambda swing: swing.low - swing.high)


def _histogram_swings(varied: Variations, test: Test, stated: Result, measure: Measure) -> Iterator[Swing]:
    """A class's row of the matrix is linear in its true histogram, so one score for each state covers every redraw.

    With subtypes that is only nearly so.
    """
    study, classes, subtypes = varied.study, len(varied.study.classes), varied.subtypes
    histograms, by_class = study.subtype_probabilities(test), study.probabilities(test)
    step, chances = _STEP if subtypes.split else 1, varied.chances(test.name)

    def toward(state: Floats) -> Swaps:
        true = _moved(subtypes, histograms, (1 - step) * by_class + step * state, study.doubt.room)
        return {test.name: varied.unknown(test.name, true @ chances)}

    slopes = np.array([each.outcomes for each in varied.scores(toward, np.eye(test.size))]) / step
    shifts = redrawn(study, test, 400) - by_class
    rivals, false_alarm, loss, undecided = stated.rivals, stated.false_alarm, stated.loss, stated.undecided
    for i, name in enumerate(study.class_names):
        moves, own = shifts[:, i] @ slopes[:, i], np.arange(classes) == i  # The first is redraws by outcomes.
        moved = SimpleNamespace(
            detection=(stated.detection + moves[:, :classes] * own).clip(0, 1),
            false_alarm=false_alarm + moves[:, :classes] * rivals[i],
            loss=loss + np.outer(moves @ stated.stated_losses[i], own),
            undecided=undecided + np.outer(moves[:, classes:].sum(axis=1), own),
        )
        values = measure.of_rates(study, moved)
        yield Swing(test.name, name, *(np.quantile(values, [0.05, 0.95]) - measure.of(stated)))


def _unknowingly_scaled(varied: Variations, tests: Iterable[str], factor: float) -> Swaps:
    return {test: varied.unknown(test, varied.likelihood(test, varied.scaled(test, factor))) for test in tests}


def losses(study: Study, design: DesignLike, progress: Progress = ignore) -> dict[str, Result]:
    """A design's result as specified, and under each mismatch of the rule and the sensors."""
    varied, worse = Variations(study, design, 4, progress), study.doubt.worse
    perfect, larger = varied.all_scaled(0), f"Errors {worse:g} times as large"
    naive = {test: replace(table, scores=perfect[test].scores, believed=False) for test, table in varied.tables.items()}
    return {
        "As specified": varied.score(),
        f"{larger}, and the rule knows": varied.score(varied.all_scaled(worse)),
        f"{larger}, and the rule does not know": varied.score(_unknowingly_scaled(varied, varied.design, worse)),
        "The rule ignores measurement error": varied.score(naive),
    }
