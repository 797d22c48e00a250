"""Whether a design survives its histograms and sensors being other than stated. The rule always stays as stated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier import designs, likelihoods
from classifier.arrays import Floats, normalised
from classifier.merits import MERITS
from classifier.readings import reading_chances
from classifier.result import Result
from classifier.study import Study, Test
from classifier.trade.scoring import Progress, Variations, ignore, scaled


def redrawn(study: Study, test: Test, count: int) -> Floats:
    """True histograms around the stated ones: draws by classes by states. Every design meets the same draws."""
    doubt = study.doubt
    centre = (1 - doubt.room) * study.probabilities(test) + doubt.room / test.size
    random = np.random.default_rng([doubt.seed, study.test_names.index(test.name)])
    return normalised(random.standard_gamma(doubt.observations * centre, (count, *centre.shape)) + 1e-300 * centre)


def redraws(study: Study, design: designs.Design, progress: Progress = ignore) -> list[Result]:
    """A design's result under each redrawn truth."""
    count = study.doubt.redraws
    varied = Variations(study, design, count, progress, work=1e9)
    chances = {test: reading_chances(study.test(test), varied.sensor(test)) for test in varied.uses}
    # Single precision keeps the largest studies' draws small.
    truths = {test: redrawn(study, study.test(test), count).astype(np.float32) for test in varied.uses}
    return [
        varied.score({test: varied.unknown(test, truths[test][n] @ chances[test]) for test in varied.uses}, False)
        for n in range(count)
    ]


def chance_of_beating(first: Sequence[Result], second: Sequence[Result], merit: str) -> float:
    """On paired draws. A tie counts half."""
    gaps = MERITS[merit].sign * np.array([a.merit(merit) - b.merit(merit) for a, b in zip(first, second, strict=True)])
    return float((np.sign(gaps.round(12)).mean() + 1) / 2)


@dataclass(frozen=True)
class Swing:
    """How far one doubt moves a merit, down and up."""

    test: str
    of_class: str | None  # None for the test's sensor.
    low: float
    high: float


def swings(study: Study, design: designs.Design, merit: str, progress: Progress = ignore) -> tuple[Result, list[Swing]]:
    """The stated result, and the swings, widest first.

    A histogram swings between its 5th and 95th percentiles, and a sensor between a smaller and a larger error.
    """
    tests = [study.test(name) for name in designs.resolve(study, design)]
    varied = Variations(study, design, sum(test.size + 2 for test in tests) + 1, progress, work=3e9)
    stated, found = varied.score(), []
    for test in tests:
        sensor = varied.sensor(test.name)
        # Detection is linear in a class's true histogram, so one score for each state covers every redraw.
        by_state = [
            varied.score({test.name: varied.unknown(test.name, np.tile(row, (len(study.classes), 1)))}, False).detection
            for row in reading_chances(test, sensor)
        ]
        moves = ((redrawn(study, test, 400) - study.probabilities(test)) * np.transpose(by_state)).sum(axis=2)
        for position, (name, ends) in enumerate(
            zip(study.class_names, np.quantile(moves, [0.05, 0.95], axis=0).T, strict=True)
        ):
            detections = (stated.detection + np.outer(ends, np.arange(len(study.classes)) == position)).clip(0, 1)
            found.append(
                Swing(
                    test.name,
                    name,
                    *sorted(MERITS[merit].of(detections, study.priors, study.miss_costs) - stated.merit(merit)),
                )
            )
        missed = (
            _missing_specification(varied, [test.name], factor) for factor in (study.doubt.worse, 1 / study.doubt.worse)
        )
        found.append(Swing(test.name, None, *sorted(each.merit(merit) - stated.merit(merit) for each in missed)))
    return stated, sorted(found, key=lambda swing: swing.low - swing.high)


def _missing_specification(varied: Variations, tests: Sequence[str], factor: float) -> Result:
    def true(test: Test) -> Floats:
        return likelihoods.likelihood(varied.study, test, scaled(varied.sensor(test.name), factor, test.size))

    return varied.score({test: varied.unknown(test, true(varied.study.test(test))) for test in tests}, False)


def losses(study: Study, design: designs.Design, progress: Progress = ignore) -> dict[str, Result]:
    """A design's result as specified, and under each mismatch of the rule and the sensors."""
    varied, worse = Variations(study, design, 4, progress), study.doubt.worse
    known, ignored = (
        {test: varied.known(test, scaled(varied.sensor(test), factor, study.test(test).size)) for test in varied.uses}
        for factor in (worse, 0)
    )
    naive = {
        test: likelihoods.Table(table.position, table.chances, ignored[test].scores)
        for test, table in varied.tables.items()
    }
    return {
        "As specified": varied.score(),
        f"Errors {worse:g} times as large, and the rule knows": varied.score(known),
        f"Errors {worse:g} times as large, and the rule does not know": _missing_specification(
            varied, [*varied.uses], worse
        ),
        "The rule ignores measurement error": varied.score(naive, False),
    }
