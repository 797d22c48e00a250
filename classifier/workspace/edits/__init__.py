"""Edits: pure functions from a study to a study, named by plain values so that a browser can queue them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from classifier.model.study import Study
from classifier.support.errors import unknown
from classifier.workspace.edits import (
    comparison,
    costs,
    decision,
    histograms,
    members,
    plans,
    prices,
    sensors,
    settings,
    spatial,
    subtypes,
    survey,
    values,
)
from classifier.workspace.edits.base import Edit, Memory, Operation, Workpiece
from classifier.workspace.edits.members import new_study

__all__ = ["Edited", "Memory", "apply", "new_study"]

OPERATIONS: dict[str, Operation] = {
    operation.__name__: operation
    for module in (
        values,
        members,
        subtypes,
        histograms,
        sensors,
        decision,
        comparison,
        plans,
        costs,
        prices,
        settings,
        spatial,
        survey,
    )
    for operation in module.OPERATIONS
}


@dataclass(frozen=True)
class Edited:
    study: Study
    notice: str  # What else happened, if the user would not expect it.
    memory: Memory  # For the next edit.


def apply(study: Study, edit: Mapping[str, Any], memory: Memory | None = None) -> Edited:
    """The study after an edit, or a StudyError."""
    asked = Edit.checked(edit)
    if asked.op not in OPERATIONS:
        raise unknown("edit", asked.op, OPERATIONS)
    work = Workpiece(study, asked, memory or Memory())
    notice = OPERATIONS[asked.op](work)
    edited = _sharing_tests(Study.checked(work.document), study)
    if decision.first_to_differ(study, edited):
        edited, notice = decision.ranked_by_losses(edited), f"{notice or ''} {decision.RANKED_BY_LOSSES}".strip()
    return Edited(edited, notice or "", Memory(work.renames, *work.typed))


def _sharing_tests(study: Study, earlier: Study) -> Study:
    """A test that has not changed stays the same object, so that it need not be compared or digested again."""
    old = {test.name: test for test in earlier.tests}
    tests = (old[test.name] if test == old.get(test.name) else test for test in study.tests)
    return study.model_copy(update={"tests": tuple(tests)})
