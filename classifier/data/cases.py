"""Classifying one real case, with its evidence and what to test next."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from classifier.data.case_readings import Interpreted, interpreted, plan_steps, unlikely
from classifier.files.tables.cells import quantity
from classifier.files.tables.columns import Column
from classifier.inference import likelihoods
from classifier.inference.rule import Rule
from classifier.inference.solvers.blocks import relative_likelihoods
from classifier.model import designs
from classifier.model.designs import Design, DesignLike, Uses
from classifier.model.study import Study, Test
from classifier.model.subtypes import Subtypes
from classifier.model.uses import Use, each_look
from classifier.support import typed
from classifier.support.arrays import Floats, normalised
from classifier.support.errors import StudyError, counted, quoted, unknown


@dataclass(frozen=True)
class Case:
    posterior: dict[str, float]  # Without miss costs. Empty if every class is ruled out.
    decision: str | None  # None on a tie, for "no decision", or if every class is ruled out.
    unexplained: list[str]  # Tests whose readings no class can give, which were set aside.
    rivals: tuple[str, str] | None  # The two likeliest classes.
    evidence: dict[str, float]  # By test, for the first rival against the second, in decibans.
    tied: list[str]  # The classes that share the decision, if several do.
    blank: list[str]  # Tests whose readings stand for no value, such as "NA" or a fitted table's placeholder.
    unlikely: bool  # Whether the readings that count are too unlikely under every class.
    subtypes: dict[str, dict[str, float]]  # For each class that has any and is possible: their chances, given it.
    next: list[str]  # The tests that a plan makes now. Empty once it stops, and without a plan.
    made: list[str]  # Those that it has asked for and got so far.
    tried: list[str]  # Every test that was made, with a plan or without, even if it gave no reading.

    @property
    def fits_no_class(self) -> bool:
        return self.unlikely or bool(self.unexplained)


def classify(study: Study, design: DesignLike, readings: Mapping[str, object]) -> Case:
    """The posterior and the decision for one object. A test that is left out, None or blank has no reading.

    To a plan and to `next_tests`, a test that is left out is not yet made. A test with several looks takes a list.
    """
    uses, names = designs.resolve(study, design), study.class_names
    measured, unexplained, blank = dict[str, Interpreted](), list[str](), list[str]()
    if not hasattr(readings, "items"):
        raise StudyError(f"The readings cannot be {quoted(readings)}. Give a mapping from tests to readings.")
    tried, done = list[str](), set[str]()
    for test, reading in readings.items():
        if test not in uses:
            raise unknown("test in this design called", test, uses)
        looks, wanted = _as_looks(test, reading, uses[test]), len(each_look(uses[test]))
        tried += [test] if looks else []
        done |= {test} if len(looks) == wanted else set()
        if any(looks):
            read = interpreted(study, test, uses[test], [_cell(study.test(test), each) for each in looks])
            if read.unexplained[0]:
                unexplained.append(test)
                if read.scores[read.readings[0]].min() < -1e-9:  # Its other looks count.
                    measured[test] = read
            elif read.blank[0]:
                blank.append(test)
            else:
                measured[test] = read
    asked, following = _following(study, uses, measured, done)
    rule, subtypes = Rule.of(study, uses), study.subtypes
    by_test = np.reshape([each.scores[each.readings[0]] for each in measured.values()], (-1, subtypes.size))
    by_subtype = np.log(subtypes.shares) + by_test.sum(axis=0)
    scores = subtypes.summed_logs(by_subtype)[:, None]
    if scores.max() == -np.inf:
        return Case({}, None, unexplained, None, {}, [], blank, True, {}, following, asked, tried)
    winners = np.flatnonzero(rule.decide(scores))
    first, second = np.argsort(-(scores[:, 0] + np.log(study.priors)), kind="stable")[:2]
    evidence = dict(zip(measured, _evidence(subtypes, by_test, first, second).tolist(), strict=True))
    posterior = dict(zip(names, rule.posteriors(scores)[:, 0].tolist(), strict=True))
    decided = [names[each] for each in winners if each < len(names)]
    return Case(
        posterior,
        decided[0] if len(decided) == len(winners) == 1 else None,
        unexplained,
        (names[first], names[second]),
        evidence,
        decided * (len(winners) > 1),
        blank,
        bool(unlikely(subtypes, 1, ((each.rarity, each.readings) for each in measured.values()))[0]),
        _within_classes(study, by_subtype),
        following,
        asked,
        tried,
    )


def _as_looks(test: str, reading: object, use: Use) -> list[str]:
    """None stands for all the looks, and a single reading for the first."""
    wanted = len(each_look(use))
    looks: list[object] = [None] * wanted if reading is None else [reading]
    if isinstance(reading, Iterable) and not isinstance(reading, str | bytes) and getattr(reading, "shape", None) != ():
        looks = [*reading]
    if len(looks) > wanted:
        raise StudyError(
            f"There are {len(looks)} readings of {quoted(test)}, and this design takes {counted(wanted, 'look')} "
            "at it. Give fewer, or give the design more looks."
        )
    return ["" if each is None else str(each).strip() for each in looks]


def _following(
    study: Study, design: Design, measured: Mapping[str, Interpreted], done: set[str]
) -> tuple[list[str], list[str]]:
    """The tests that a plan has asked for and got, in its order, and those that it asks for now."""
    if (found := plan_steps(study, design, measured, 1)) is None:
        return [], []
    steps = found[:, 0].tolist()
    path = sorted(((step, test) for step, test in zip(steps, design, strict=True) if step), key=lambda each: each[0])
    now = min((step for step, test in path if test not in done), default=math.inf)
    got = [test for step, test in path if step <= now and test in done]
    return got, [test for step, test in path if step == now and test not in done]


def _evidence(subtypes: Subtypes, by_test: Floats, first: int, second: int) -> Floats:
    """How far each reading moves the odds of one class against another, given all the other readings."""
    if subtypes.split:
        others = np.where(np.eye(len(by_test))[..., None], 0, by_test).sum(axis=1) + np.log(subtypes.shares)
        with np.errstate(invalid="ignore"):
            given = subtypes.summed_logs(others + by_test, axis=1) - subtypes.summed_logs(others, axis=1)
        # For a class that the others rule out already, the reading counts as it would alone.
        alone = subtypes.summed_logs(by_test + np.log(subtypes.shares), axis=1)
        by_test = np.where(np.isnan(given), alone, given)
    return np.asarray(10 / math.log(10) * (by_test[:, first] - by_test[:, second]))


def _within_classes(study: Study, scores: Floats) -> dict[str, dict[str, float]]:
    return {
        each.name: dict(zip(each.subtypes, normalised(relative_likelihoods(scores[span])).tolist(), strict=True))
        for each, span in zip(study.classes, study.subtypes.spans, strict=True)
        if each.subtypes and scores[span].max() > -np.inf
    }


def _cell(test: Test, text: str) -> Column:
    """With nothing to say what "1,250" means, it is refused."""
    found = quantity(text) if test.continuous else None
    if found and "," in found.number and not typed.decimal_marks([found.number]):
        raise StudyError(f"The {test.name} of {quoted(text)} can be read in two ways. Write it without the comma.")
    return Column(test.name, np.array([text], np.dtypes.StringDType()))


@dataclass(frozen=True)
class NextTest:
    test: str
    bits: float  # The information expected of it.
    gain: float  # The expected rise in the chance that the likeliest class is right.
    cost: float  # Of its use or, with no use costs, its purchase. With its suite's, if that is not yet paid.

    @property
    def value(self) -> float:
        """Bits per unit of cost."""
        return self.bits / self.cost if self.cost else math.inf if self.bits > 1e-12 else 0


def next_tests(study: Study, design: DesignLike, case: Case) -> list[NextTest]:
    """The design's tests not yet made, the best value first."""
    uses, belief = designs.resolve(study, design), np.array([*case.posterior.values()])
    made = {test: uses[test] for test in case.tried if test in uses}
    per_use = study.has_use_costs

    def cost(sensors: Uses) -> float:
        costs = Design.of(study, sensors).costs
        return costs.use if per_use else costs.purchase

    paid = cost(made)
    subtypes = Subtypes.of(case.subtypes.get(each.name, each.subtypes) for each in study.classes)

    def next_test(test: str, use: Use) -> NextTest:
        chances = likelihoods.likelihood(study, study.test(test), study.looks(test, use))
        joint = belief[:, None] * subtypes.pooled(chances)
        apart, possible = np.outer(belief, joint.sum(axis=0)).clip(1e-300), joint > 0
        bits = joint[possible] @ np.log2(joint[possible] / apart[possible])
        gain = joint.max(axis=0).sum() - belief.max()
        # Rounding must not make a test that tells nothing look worth a little, or less than nothing.
        bits, gain = (abs(round(float(each), 12)) for each in (bits, gain))
        return NextTest(test, bits, gain, cost(made | {test: use}) - paid)

    found = [next_test(test, use) for test, use in uses.items() if case.posterior and test not in made]
    return sorted(found, key=lambda each: (-each.value, -each.bits))
