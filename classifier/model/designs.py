"""Designs: what is bought, how it is used, and what that costs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from classifier.model.losses import Losses, of_rule
from classifier.model.schema import Use
from classifier.model.study import Study, named, require_study, suite_and_grade
from classifier.support.errors import StudyError, listing, quoted, unknown

Uses = Mapping[str, Use]  # A sensor for each of some tests.
DesignLike = str | Mapping[str, str | Sequence[str]]


class Charge(NamedTuple):
    """What is paid for: a suite's sensor for a test or, with no test, what the suite's sensors share."""

    suite: str
    test: str | None = None


def bill(study: Study, uses: Uses) -> dict[Charge, float]:
    """Each charge is paid once, however many sensors bring it."""
    charges: dict[Charge, float] = {}
    for test, use in uses.items():
        suite = study.suite(suite_and_grade(use)[0])
        charges |= {Charge(suite.name, test): study.sensor(test, use).cost, Charge(suite.name): suite.cost}
    return charges


class Design(dict[str, Use]):
    """A sensor for each of some tests, in the study's order, and the rule that decides from their readings.

    It is frozen. It is a dict so that JSON, pandas and a study's sections all take it as it is.
    """

    cost: float
    losses: Losses | None  # Of its own rule. None stands for whichever rule the study states.

    def __init__(self, uses: Uses, cost: float, losses: Losses | None = None) -> None:
        super().__init__(uses)
        vars(self).update(cost=cost, losses=losses)

    @classmethod
    def of(cls, study: Study, uses: Uses, losses: Losses | None = None) -> "Design":
        cost = math.fsum(bill(study, uses).values())
        return cls({name: uses[name] for name in study.test_names if name in uses}, cost, losses)

    def with_sensors(self, study: Study, uses: Uses) -> "Design":
        return Design.of(study, uses, self.losses)

    def with_losses(self, losses: Losses | None) -> "Design":
        return Design(self, self.cost, losses)

    def label(self, most: int = 100) -> str:
        """Its tests, by sensor."""
        by_use: dict[str, list[str]] = {}
        for test, use in self.items():
            by_use.setdefault(use_label(use), []).append(test)
        return "; ".join(f"{use}: {listing(tests, most=most)}" for use, tests in by_use.items())

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True and self.losses == getattr(other, "losses", None)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((frozenset(self.items()), self.losses))

    def __reduce__(self) -> tuple[Any, ...]:
        return Design, (dict(self), self.cost, self.losses)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A design is frozen. Make another, as in design | {test: suite}.")

    __setitem__ = __delitem__ = __setattr__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def resolve(study: Study, design: DesignLike) -> Design:
    """A design from its name or its sensors, checked against a study and at that study's prices.

    "A" and "B" are the compared designs, unless a suite or a saved design has that name.
    """
    require_study(study)
    if isinstance(design, str):
        return _by_name(study, design)
    if not isinstance(design, Mapping):
        raise StudyError(f"{quoted(design)} is not a design. Give a name, or a mapping from tests to suites.")
    uses = {test: _use(test, use) for test, use in design.items()}
    return Design.of(study, uses, design.losses if isinstance(design, Design) else None)


def _by_name(study: Study, name: str) -> Design:
    if any(suite.name == name for suite in study.suites):
        return Design.of(study, dict.fromkeys(study.suite(name).sensors, name))
    if name in study.design_names:
        saved = named(study.designs, name, "design")
        return Design.of(study, saved.uses, of_rule(study, saved.rule))
    if name not in ("A", "B"):
        raise unknown("suite or saved design", name, study.design_names)
    return side_design(study, name.lower())


def side_design(study: Study, letter: str) -> Design:
    """One side of the comparison: a named design, less some tests, with some sensors swapped."""
    side = getattr(study.comparison, letter)
    whole = resolve(study, study.comparison.bases(study.design_names)[letter] or {})
    uses = {test: use for test, use in (whole | side.swaps).items() if test not in side.without}
    return Design.of(study, uses, whole.losses if side.rule is None else of_rule(study, side.rule))


def _use(test: str, use: object) -> Use:
    match use:
        case str():
            return use
        case [str(suite), str(grade)]:
            return suite, grade
    raise StudyError(f"Test {quoted(test)}: {quoted(use)} is not a sensor. Give a suite, or [suite, grade].")


def options(study: Study, test: str) -> list[Use]:
    """Every sensor that could make a test: each suite's, in each grade."""
    found: list[Use] = []
    for suite in study.suites:
        if sensor := suite.sensors.get(test):
            found += [suite.name, *((suite.name, grade) for grade in sensor.grades)]
    return found


def use_label(use: Use) -> str:
    return use if isinstance(use, str) else f"{use[0]} ({use[1]})"
