"""Splitting a class into subtypes, and edits of a histogram that is a class's or one of its subtypes'."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier.model.schema import require_distinct
from classifier.model.study import named
from classifier.model.subtypes import by_subtype, class_weights, with_class_weights
from classifier.support import limits, typed
from classifier.support.errors import StudyError, counted, listing, quoted
from classifier.workspace.edits.base import Operation, Workpiece


@dataclass(frozen=True)
class Histogram:
    """One that is being edited, in the test that the edit's path leads to."""

    work: Workpiece
    of_class: str
    subtype: str | None = None

    @classmethod
    def named(cls, work: Workpiece, of_class: Any, subtype: Any = None) -> Histogram:
        whole = cls(work, work.present_name("class", of_class, work.study.class_names))
        return cls(work, whole.of_class, work.present_name("subtype", subtype, [*whole.shares])) if subtype else whole

    @property
    def shares(self) -> dict[str, float]:
        return named(self.work.study.classes, self.of_class, "class").subtypes

    @property
    def _table(self) -> Any:
        return self.work.document["tests"][self.work.study.test_names.index(self.work.test.name)]["histograms"]

    @property
    def stored(self) -> Any:
        """Of the whole class."""
        return self._table[self.of_class]

    def get(self) -> list[float]:
        return shown_weights(self.stored, self.shares, self.subtype)

    def set(self, weights: list[float]) -> str:
        """A class's subtypes move together with it. This gives a notice if that loses a difference between them."""
        if weights == (before := self.get()):
            return ""
        states = zip(self.work.test.state_labels, before, weights, strict=True)
        emptied = [quoted(state) for state, old, new in states if old and not new]
        lost = emptied and isinstance(self.stored, dict) and not self.subtype
        if self.subtype:
            self._table[self.of_class] = by_subtype(self.stored, self.shares) | {self.subtype: weights}
        else:
            self._table[self.of_class] = with_class_weights(self.stored, self.shares, weights)
        where = listing(emptied, most=3)
        return f"No subtype now has anything at {where}. Only Undo restores how they differed there." if lost else ""


def shown_weights(stored: Any, shares: dict[str, float], subtype: str | None = None) -> list[float]:
    """Those that come from moving or adding up subtypes are cut to six figures."""
    if not isinstance(stored, dict):
        return [*stored]
    return [typed.rounded(each, 6) for each in (stored[subtype] if subtype else class_weights(stored, shares))]


def split_class(work: Workpiece) -> None:
    """The path leads to a class, and the field lists new subtypes. They start like it, so that no result changes."""
    names, shares, name = typed.names(work.fields.get("names", "")), work.target["subtypes"], work.target["name"]
    if not names or len(names) + len(shares) < 2:
        raise StudyError("Name the subtypes, with commas between. A class has two or more, or none.")
    limits.require_at_most(len(names) + len(shares), limits.SUBTYPES, "subtypes")
    require_distinct([*shares, *names], "subtypes")
    for histograms in (test["histograms"] for test in work.document["tests"]):
        if isinstance(histograms[name], dict):
            own = [typed.rounded(each, 12) for each in class_weights(histograms[name], shares)]
            histograms[name] |= dict.fromkeys(names, own)
    shares |= dict.fromkeys(names, typed.rounded(float(np.mean([*shares.values()] or 1)), 3))


def merge_subtypes(work: Workpiece) -> str:
    """The path leads to a class."""
    count, name = counted(len(work.target["subtypes"]), "subtype"), quoted(work.target["name"])
    merge(work.document, work.target)
    return f"Merged {count}. {name} keeps its own histograms, but its tests are now independent."


def merge(document: dict[str, Any], of_class: dict[str, Any]) -> None:
    for histograms in (test["histograms"] for test in document["tests"]):
        histograms[of_class["name"]] = shown_weights(histograms[of_class["name"]], of_class["subtypes"])
    of_class["subtypes"] = {}


OPERATIONS: tuple[Operation, ...] = (split_class, merge_subtypes)
