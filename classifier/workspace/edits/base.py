"""An edit, and the copy of a study that it works on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field, StrictInt, StrictStr

from classifier.model.schema import Section
from classifier.model.study import Study, Test
from classifier.support import typed
from classifier.support.errors import StudyError, unknown

Renames = Sequence[Sequence[str]]  # Each is a kind of member, its old name and its new one.

# The kind of member whose names key each collection.
KEYED_BY = {
    "classes": "class",
    "histograms": "class",
    "subtypes": "subtype",
    "tests": "test",
    "sensors": "test",
    "uses": "test",
    "swaps": "test",
    "states": "state",
    "suites": "suite",
    "grades": "grade",
    "designs": "design",
}


class Edit(Section):
    """`path` leads to the part to change, naming members as in ["tests", "Length", "unit"]."""

    op: str
    path: tuple[StrictStr | StrictInt, ...] = ()
    value: Any = None
    fields: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class Memory:
    """What an edit knows of those just before it."""

    renames: Renames = ()  # They lead to members that were renamed while the edit waited.
    group: Sequence[str] = ()  # The shares of one whole that are being typed, such as a matrix row.
    typed: Sequence[int] = ()  # Those typed so far, the latest last.


class Workpiece:
    """A study's plain document, and the place in it that an edit points to."""

    def __init__(self, study: Study, edit: Edit, memory: Memory) -> None:
        self.study, self.value, self.fields, self.memory = study, edit.value, edit.fields, memory
        self.renames = memory.renames
        self.typed: tuple[Sequence[str], Sequence[int]] = (), ()
        self.document = study.model_dump(mode="json")
        self.path: list[Any] = []  # With every member under its present name.
        self.parent: Any = [self.document]
        self.key: Any = 0
        self.collection = ""  # The field that the target is a member of, if it is a member.
        for step in edit.path:
            self.enter(step)

    def enter(self, step: str | int) -> None:
        field = "" if self.collection or not self.path else self.path[-1]
        self.parent, self.collection = self.target, field if field in KEYED_BY else ""
        if self.collection:
            names = member_names(self.parent or ())
            step = self.present_name(KEYED_BY[self.collection], step, names)
            self.key = names.index(step) if isinstance(self.parent, list) else step
        elif step in (
            range(len(self.parent))
            if isinstance(self.parent, list)
            else self.parent
            if isinstance(self.parent, dict)
            else ()
        ):
            self.key = step
        else:
            raise StudyError("That part of the study is no longer there. Make the edit again.")
        self.path.append(step)

    def present_name(self, kind: str, name: Any, names: Sequence[str]) -> str:
        # An old name that is in use again no longer leads to the member that once had it.
        self.renames = [each for each in self.renames if each[0] != kind or each[1] not in names]
        for renamed, old, new in self.renames:
            if name not in names and (renamed, old) == (kind, name):
                name = new
        if name not in names:
            raise unknown(kind, name, names)
        return str(name)

    @property
    def target(self) -> Any:
        return self.parent[self.key]

    @target.setter
    def target(self, value: Any) -> None:
        self.parent[self.key] = value

    @property
    def test(self) -> Test:
        """The test that the path leads into, or whose sensor it leads into."""
        return self.study.test(self.path[1 if self.path[0] == "tests" else 3])

    def state_number(self, state: str) -> int:
        labels = self.test.state_labels
        return labels.index(self.present_name("state", state, labels))

    def numbers(self, *fields: str) -> list[float]:
        for field in fields:
            if not self.fields.get(field, "").strip():
                raise StudyError(f"The field “{field}” is empty. Type a number in it.")
        return typed.numbers([self.fields[field] for field in fields])


Operation = Callable[[Workpiece], str | None]


def member_names(collection: Any) -> list[str]:
    return [member["name"] if isinstance(member, dict) else member for member in collection]
