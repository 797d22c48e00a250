"""Every place in a study that refers to one of its members by name.

A study is checked against this list, and a rename or a deletion is carried through it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

MemberKind = Literal["class", "test", "suite", "design"]
Holding = Literal["keys", "values", "items", "name", "uses"]  # Uses are tests as keys, and their sensors as values.


@dataclass(frozen=True)
class Reference:
    kind: MemberKind
    path: str  # Fields between dots, with * for each member of a list or a table.
    holding: Holding
    checked: bool = True  # A pin that is stale says so when it is drawn, and a stale stamp is never read.


_RULES = ("designs.*.rule", "comparison.*.rule", "report.pins.*.sides.*.rule", "report.pins.*.settings.rule")


def _in_rule(path: str) -> Iterator[Reference]:
    return (
        Reference("class", f"{path}.{each}", "keys", checked=not path.startswith("report"))
        for each in ("miss_costs", "no_decision", "losses.*", "losses")
    )


def _in_plan(path: str, checked: bool = True) -> tuple[Reference, ...]:
    return Reference("test", f"{path}.stages.*", "items", checked), Reference("suite", f"{path}.tolls", "keys", checked)


REFERENCES = (
    Reference("class", "decision.losses.*", "keys"),
    Reference("class", "decision.losses", "keys"),
    *(each for path in _RULES for each in _in_rule(path)),
    Reference("class", "tests.*.histograms", "keys"),
    Reference("class", "requirements.least_detection", "keys"),
    Reference("class", "requirements.greatest_false_alarm", "keys"),
    Reference("class", "data.classes", "values"),
    Reference("class", "data.lessons.*.classes", "values"),
    Reference("class", "report.pins.*.settings.of_class", "name", checked=False),
    Reference("test", "suites.*.sensors", "keys"),
    Reference("test", "designs.*.uses", "uses"),
    Reference("test", "comparison.*.swaps", "uses"),
    Reference("test", "comparison.*.without", "items"),
    Reference("test", "requirements.forced", "keys"),
    Reference("test", "data.tests", "keys"),
    Reference("test", "data.lessons.*.tests", "keys"),
    Reference("test", "data.copies", "keys"),
    Reference("test", "data.copies", "values"),
    Reference("test", "data.stamps", "keys", checked=False),
    Reference("test", "report.pins.*.sides.*.swaps", "uses", checked=False),
    Reference("test", "report.pins.*.settings.design", "uses", checked=False),
    Reference("test", "report.pins.*.settings.selected", "uses", checked=False),
    Reference("test", "report.pins.*.settings.readings", "keys", checked=False),
    Reference("test", "report.pins.*.settings.test", "name", checked=False),
    Reference("test", "report.pins.*.settings.other_test", "name", checked=False),
    *_in_plan("designs.*.plan"),
    *_in_plan("comparison.*.plan"),
    *_in_plan("report.pins.*.sides.*.plan", checked=False),
    *_in_plan("report.pins.*.settings.plan", checked=False),
    Reference("suite", "requirements.barred_suites", "items"),
    Reference("suite", "requirements.capacity", "keys"),
    Reference("design", "comparison.*.design", "name"),
    Reference("design", "report.pins.*.sides.*.design", "name", checked=False),
    Reference("design", "report.pins.*.settings.design", "name", checked=False),
)


@dataclass(frozen=True)
class Mention:
    """One place that a reference leads to."""

    reference: Reference
    path: tuple[Any, ...]
    owner: Any  # The section or table whose field holds the names.
    value: Any

    @property
    def names(self) -> list[str]:
        holding = self.reference.holding
        return [self.value] if holding == "name" else [*(self.value.values() if holding == "values" else self.value)]


def mentions(study: Any, *kinds: MemberKind) -> Iterator[Mention]:
    """In a study, or in its plain document."""
    for reference in (each for each in REFERENCES if each.kind in kinds):
        for path, owner, value in _places(study, reference.path.split("."), ()):
            # A pin's design is either a name or uses.
            if isinstance(value, str) == (reference.holding == "name"):
                yield Mention(reference, path, owner, value)


def rule_holders(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Whatever has a rule of its own."""
    return [owner for path in _RULES for _, owner, _ in _places(document, path.split("."), ())]


def _places(owner: Any, steps: list[str], path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    members: dict[Any, Any]
    if isinstance(owner, list | tuple):
        members = dict(enumerate(owner))
    else:
        members = owner if isinstance(owner, dict) else vars(owner)
    for key in members if steps[0] == "*" else steps[:1]:
        if value := members.get(key):
            yield from _places(value, steps[1:], (*path, key)) if steps[1:] else [((*path, key), owner, value)]
