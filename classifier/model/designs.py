"""Designs: what is bought, how it is used, and what that costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from classifier.model.costs import Costs
from classifier.model.losses import Losses, as_rule, of_rule
from classifier.model.settings import OwnRule, Plan
from classifier.model.study import Study, named, require_study
from classifier.model.uses import FrozenDict, SensorName, Use, checked_use, use_label
from classifier.support.errors import StudyError, listing, quoted, unknown

Uses = Mapping[str, Use]  # A sensor for each of some tests.
DesignLike = str | Mapping[str, str | Sequence[str | Mapping[str, Any]]]


class Design(FrozenDict, dict[str, Use]):
    """Sensors for some tests, in the study's order; the rule that decides from their readings; and perhaps a plan."""

    costs: Costs
    classes: tuple[str, ...]  # Of the study that it was made for, which are the rows and columns of its losses.
    losses: Losses | None  # Of its own rule. None stands for whichever rule the study states.
    plan: Plan | None  # None makes every test on every object.

    def __init__(
        self, uses: Uses, costs: Costs, classes: tuple[str, ...], losses: Losses | None = None, plan: Plan | None = None
    ) -> None:
        super().__init__(uses)
        plan = plan.over([*uses], costs.of_suites) if plan and uses else None
        vars(self).update(costs=costs, classes=classes, losses=losses, plan=plan)

    @classmethod
    def of(cls, study: Study, uses: Uses, losses: Losses | None = None, plan: Plan | None = None) -> Design:
        for name in uses.keys() - {*study.test_names}:
            study.test(name)
        ordered = {name: uses[name] for name in study.test_names if name in uses}
        return cls(ordered, Costs.of(study, ordered), study.class_names, losses, plan)

    @property
    def cost(self) -> float:
        """Over the system's life, if every test is made. A plan's result has what it is expected to cost."""
        return self.costs.total(self.costs.use)

    def losses_in(self, study: Study) -> Losses | None:
        """Its rule follows the classes' names into a study that has them in another order."""
        if self.losses is None or self.classes == study.class_names:
            return self.losses
        if {*self.classes} != {*study.class_names} or len(self.losses) != len(self.classes):
            raise StudyError(
                f"This design's rule was made for other classes: {listing(map(quoted, self.classes), most=6)}. "
                "Give only its sensors: dict(design)."
            )
        order = [*map(self.classes.index, study.class_names)]
        return tuple((*(self.losses[i][j] for j in order), *self.losses[i][len(order) :]) for i in order)

    def with_sensors(self, study: Study, uses: Uses) -> Design:
        return Design.of(study, uses, self.losses_in(study), self.plan)

    def with_losses(self, losses: Losses | None) -> Design:
        return Design(self, self.costs, self.classes, losses, self.plan)

    def with_plan(self, plan: Plan | None) -> Design:
        return Design(self, self.costs, self.classes, self.losses, plan)

    def label(self, most: int = 100) -> str:
        """Its tests, by sensor."""
        by_use: dict[str, list[str]] = {}
        for test, use in self.items():
            by_use.setdefault(use_label(use), []).append(test)
        return "; ".join(f"{use}: {listing(tests, most=most)}" for use, tests in by_use.items())

    def __eq__(self, other: object) -> bool:
        carried = getattr(other, "losses", None), getattr(other, "plan", None)
        same_classes = self.losses is None or self.classes == getattr(other, "classes", None)
        return super().__eq__(other) is True and (self.losses, self.plan) == carried and same_classes

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((frozenset(self.items()), self.losses, self.plan))

    def __reduce__(self) -> tuple[Any, ...]:
        return Design, (dict(self), self.costs, self.classes, self.losses, self.plan)


def carried(study: Study, design: Design) -> dict[str, Any]:
    """Its rule and its plan as a study stores them, beside its sensors."""
    rule = {"rule": as_rule(study, design.losses_in(study)).document()} if design.losses else {}
    return rule | ({"plan": design.plan.document()} if design.plan else {})


def restored(study: Study, sensors: DesignLike, rule: Any = None, plan: Any = None) -> Design:
    """From what `carried` gave."""
    own = of_rule(study, OwnRule.checked(rule)) if rule else None
    return Design.of(study, resolve(study, sensors), own, Plan.checked(plan) if plan else None)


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
    return design.with_sensors(study, uses) if isinstance(design, Design) else Design.of(study, uses)


def _by_name(study: Study, name: str) -> Design:
    if any(suite.name == name for suite in study.suites):
        return Design.of(study, dict.fromkeys(study.suite(name).sensors, name))
    if name in study.design_names:
        saved = named(study.designs, name, "design")
        return Design.of(study, saved.uses, of_rule(study, saved.rule), saved.plan)
    if name not in ("A", "B"):
        raise unknown("suite or saved design", name, study.design_names)
    return side_design(study, name.lower())


def side_design(study: Study, letter: str) -> Design:
    """One side of the comparison: a named design, less some tests, with some sensors swapped."""
    side = getattr(study.comparison, letter)
    whole = resolve(study, study.comparison.bases(study.design_names)[letter] or {})
    uses = {test: use for test, use in (whole | side.swaps).items() if test not in side.without}
    losses = whole.losses if side.rule is None else of_rule(study, side.rule)
    return Design.of(study, uses, losses, whole.plan if side.plan is None else side.plan or None)


def _use(test: str, use: object) -> Use:
    try:
        return checked_use(use)
    except StudyError as error:
        raise StudyError(f"Test {quoted(test)}: {error}") from None


def options(study: Study, test: str) -> list[SensorName]:
    """Every sensor that could make a test: each suite's, in each grade."""
    found: list[SensorName] = []
    for suite in study.suites:
        if sensor := suite.sensors.get(test):
            found += [suite.name, *((suite.name, grade) for grade in sensor.grades)]
    return found
