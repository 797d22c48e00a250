"""The two designs under comparison, A and B."""

from dataclasses import dataclass
from typing import NamedTuple

from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.settings import Pin
from classifier.model.study import Study
from classifier.model.uses import Use


@dataclass(frozen=True)
class ComparedDesign:
    side: str
    base: str | None
    design: Design
    offered: dict[str, Use]  # The sensor that each test uses, or would use if it were switched on.
    changed: bool
    name: str

    @property
    def title(self) -> str:
        return f"{self.side.upper()}: {self.name}"


class Sides(NamedTuple):
    a: ComparedDesign
    b: ComparedDesign

    @classmethod
    def of(cls, study: Study) -> Sides:
        spare: dict[str, Use] = {test: found[0] for test in study.test_names if (found := designs.options(study, test))}
        return cls(_compared(study, "a", spare), _compared(study, "b", spare))

    @property
    def distinct(self) -> tuple[ComparedDesign, ...]:
        """Only the first, if the two are the same design."""
        return (self.a,) if self.a.design == self.b.design else (self.a, self.b)


def _compared(study: Study, letter: str, spare: dict[str, Use]) -> ComparedDesign:
    side, base = getattr(study.comparison, letter), study.comparison.bases(study.design_names)[letter]
    whole, design = designs.resolve(study, base or {}), designs.side_design(study, letter)
    planned = design.with_plan(None) == whole
    changed = side.name or (f"{base}, planned" if planned else f"Modified {base}")
    name = "No sensors" if base is None else base if design == whole else changed
    return ComparedDesign(letter, base, design, spare | whole | side.swaps, design != whole, name)


def every_design(study: Study) -> dict[str, Design]:
    """The designs that have a name, and then A and B where they differ from those."""
    named = {name: designs.resolve(study, name) for name in study.design_names}
    return named | {side.title: side.design for side in Sides.of(study) if side.changed}


def as_pinned(study: Study, pin: Pin) -> Study:
    """The study with the compared designs that a figure was pinned for."""
    sides = {
        letter: side.model_copy(
            update={
                "without": tuple(test for test in study.test_names if test not in side.swaps),
                "plan": side.plan or False,
            }
        )
        for letter, side in pin.sides.items()
    }
    for side in sides.values():
        designs.resolve(study, side.swaps)
    return study.model_copy(update={"comparison": study.comparison.model_copy(update=sides)})  # type: ignore[arg-type]
