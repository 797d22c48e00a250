"""What if the tests are correlated? Each object gets one hidden factor, which makes it look more or less like a rival.

Every test's normal score has a correlation of √ρ with the factor, and so of ρ with every other test's. Quadrature
over the factor makes subtypes, which add up to the stated histograms.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from classifier.inference.result import Result
from classifier.model.designs import DesignLike
from classifier.model.settings import Doubt
from classifier.model.study import Study, Test, require_study
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.progress import Progress, ignore
from classifier.trade.variations import Variations

_USUAL = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_REACH = 4.5  # Of the factor, in standard deviations.


@dataclass(frozen=True, eq=False)
class Factor:
    correlation: float
    levels: Floats
    subtypes: Subtypes  # Each of the study's, at each level in turn.
    rivals: Integers  # For each of the study's subtypes: the nearest class that is not its own.

    @classmethod
    def of(cls, study: Study, correlation: float) -> Factor:
        levels, own = _levels(correlation, len(study.tests)), study.subtypes
        shares = np.outer(own.shares, normalised(np.exp(-(levels**2) / 2))).ravel()
        return cls(correlation, levels, Subtypes(own.counts * len(levels), shares), _rivals(study))

    def histograms(self, study: Study, test: Test, true: Floats | None = None) -> Floats:
        """By subtype and level. They add up to the study's histograms, or to other true ones."""
        stated = study.subtype_probabilities(test)
        true = stated if true is None else true
        if not self.correlation:
            return true
        evidence = (stated + 1e-12) / (study.probabilities(test)[self.rivals] + 1e-12)
        order = np.argsort(evidence.round(9), axis=1, kind="stable")
        cuts = ndtri(np.take_along_axis(true, order, axis=1).cumsum(axis=1)[:, None, :-1].clip(0, 1))
        below = ndtr((cuts - math.sqrt(self.correlation) * self.levels[:, None]) / math.sqrt(1 - self.correlation))
        found = np.take_along_axis(np.diff(below, prepend=0, append=1), order.argsort(axis=1)[:, None], axis=2)
        # This takes up the quadrature's own error, so that no single test's result moves.
        by_level = Subtypes.weighted(np.full(len(true), len(self.levels)), self.subtypes.shares)
        return by_level.raked(found.reshape(-1, test.size).clip(0), true, 3)


def _levels(correlation: float, tests: int) -> Floats:
    """Evenly spaced, and about as close as all the tests together can place the factor."""
    if not correlation:
        return np.zeros(1)
    step = max(0.25, 1.5 / math.sqrt(1 + min(tests, 20) * correlation / (1 - correlation)))
    steps = math.ceil(_REACH / step)
    return np.arange(-steps, steps + 1) * _REACH / steps


def _rivals(study: Study) -> Integers:
    """By the overlap of the true histograms, so that every design meets the same world."""
    overlaps = np.where(study.subtypes.owners[:, None] == np.arange(len(study.classes)), -np.inf, 0)
    for test in study.tests:
        overlaps += np.log(np.sqrt(study.subtype_probabilities(test)) @ np.sqrt(study.probabilities(test).T) + 1e-12)
    return np.asarray(overlaps.argmax(axis=1))


def scored(varied: Variations, correlation: float) -> Result:
    if not correlation:
        return varied.score()
    study, factor, swaps = varied.study, Factor.of(varied.study, correlation), {}
    for test in map(study.test, varied.design):
        true = factor.histograms(study, test) @ varied.chances(test.name)
        swaps[test.name] = varied.unknown(test.name, true)
    return varied.score(swaps, factor.subtypes)


def curve(study: Study, design: DesignLike, progress: Progress = ignore) -> dict[float, Result]:
    """A design's result at each correlation, the study's own among them. Its rule stays as it is."""
    correlations = sorted({*_USUAL, require_study(study).doubt.correlation})
    varied = Variations(study, design, len(correlations), progress, work=5e8)
    return {each: scored(varied, each) if each else varied.anchor() for each in correlations}


def truth(study: Study, correlation: float) -> Study:
    """The study with correlated tests, to give to `evaluate` or `simulate` as their `truth`."""
    factor = Factor.of(require_study(study), Doubt(correlation=correlation).correlation)

    def by_class(values: Sequence[object]) -> dict[str, dict[str, object]]:
        spans = zip(study.class_names, factor.subtypes.spans, strict=True)
        return {name: {str(number): value for number, value in enumerate(values[span], 1)} for name, span in spans}

    # It is not checked, since the limit on subtypes is for studies that are edited and stored.
    shares = by_class(factor.subtypes.shares.tolist())
    classes = (each.model_copy(update={"subtypes": shares[each.name]}) for each in study.classes)
    tests = (
        test.model_copy(update={"histograms": by_class([*map(tuple, factor.histograms(study, test).tolist())])})
        for test in study.tests
    )
    return study.model_copy(update={"classes": tuple(classes), "tests": tuple(tests)})
