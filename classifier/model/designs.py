"""Designs: which sensor each test uses, and what that costs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from classifier.model.schema import Use
from classifier.model.settings import Pin
from classifier.model.study import Study, named, require_study, suite_and_grade
from classifier.support.errors import StudyError, quoted, unknown

Uses = dict[str, Use]
Design = str | Mapping[str, str | Sequence[str]]


def resolve(study: Study, design: Design) -> Uses:
    """A design as a checked mapping from test to sensor, in the study's order of tests.

    "A" and "B" are the compared designs, unless a suite or a saved design has that name.
    """
    require_study(study)
    if isinstance(design, str):
        if design in ("A", "B") and design not in study.design_names:
            return compared(study)[design == "B"].uses
        if design not in study.design_names:
            raise unknown("suite or saved design", design, study.design_names)
        if any(suite.name == design for suite in study.suites):
            design = dict.fromkeys(study.suite(design).sensors, design)
        else:
            design = named(study.designs, design, "design").uses
    if not isinstance(design, Mapping):
        raise StudyError(f"{quoted(design)} is not a design. Give a name, or a mapping from tests to suites.")
    uses = {test: _use(test, use) for test, use in design.items()}
    for test, use in uses.items():
        study.sensor(test, use)
    return {name: uses[name] for name in study.test_names if name in uses}


def _use(test: str, use: object) -> Use:
    match use:
        case str():
            return use
        case [str(suite), str(grade)]:
            return suite, grade
    raise StudyError(f"Test {quoted(test)}: {quoted(use)} is not a sensor. Give a suite, or [suite, grade].")


def cost(study: Study, uses: Uses) -> float:
    """The sensors' costs, plus the shared cost of each suite that they come from, once."""
    suites = {suite_and_grade(use)[0] for use in uses.values()}
    costs = [study.sensor(test, use).cost for test, use in uses.items()]
    return math.fsum(costs + [study.suite(name).cost for name in suites])


def options(study: Study, test: str) -> list[Use]:
    """Every sensor that could make a test: each suite's, in each grade."""
    found: list[Use] = []
    for suite in study.suites:
        if sensor := suite.sensors.get(test):
            found += [suite.name, *((suite.name, grade) for grade in sensor.grades)]
    return found


def use_label(use: Use) -> str:
    return use if isinstance(use, str) else f"{use[0]} ({use[1]})"


@dataclass(frozen=True)
class ComparedDesign:
    """One side of the study's comparison."""

    side: str
    base: str | None
    uses: Uses
    offered: Uses  # The sensor that each test uses, or would use if it were switched on.
    changed: bool
    name: str


def compared(study: Study) -> tuple[ComparedDesign, ComparedDesign]:
    """The two designs under comparison: by default the study's first two."""
    return _compared(study, 0), _compared(study, 1)


def every(study: Study) -> dict[str, Uses]:
    """The designs that have a name, and then A and B where they differ from those."""
    named_ones = {name: resolve(study, name) for name in study.design_names}
    return named_ones | {f"{side.side.upper()}: {side.name}": side.uses for side in compared(study) if side.changed}


def compared_bases(study: Study) -> list[str | None]:
    """The named design that each side starts from."""
    names = study.design_names
    return [
        side.design or (names[min(position, len(names) - 1)] if names else None)
        for position, side in enumerate(study.comparison.sides)
    ]


def _compared(study: Study, position: int) -> ComparedDesign:
    side, base = study.comparison.sides[position], compared_bases(study)[position]
    whole = resolve(study, base or {})
    chosen = whole | side.swaps
    uses = {test: chosen[test] for test in study.test_names if test in chosen and test not in side.without}
    spare = {test: found[0] for test in study.test_names if (found := options(study, test))}
    name = "No sensors" if base is None else base if uses == whole else side.name or f"Modified {base}"
    return ComparedDesign("ab"[position], base, uses, spare | chosen, uses != whole, name)


def as_pinned(study: Study, pin: Pin) -> Study:
    """The study with the compared designs that a figure was pinned for."""
    sides = {
        letter: side.model_copy(update={"without": tuple(test for test in study.test_names if test not in side.swaps)})
        for letter, side in pin.sides.items()
    }
    for side in sides.values():
        resolve(study, side.swaps)
    return study.model_copy(update={"comparison": study.comparison.model_copy(update=sides)})  # type: ignore[arg-type]
