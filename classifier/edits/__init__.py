"""Edits: pure functions from a study to a study, named by plain values so that a browser can queue them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from classifier.edits import comparison, histograms, members, sensors, settings, spatial, values
from classifier.edits.base import Edit, Operation, Renames, Workpiece
from classifier.edits.members import new_study
from classifier.errors import StudyError, unknown
from classifier.study import Study

__all__ = ["Edited", "Renames", "apply", "new_study"]

OPERATIONS: dict[str, Operation] = {
    operation.__name__: operation
    for module in (values, members, histograms, sensors, comparison, settings, spatial)
    for operation in module.OPERATIONS
}


@dataclass(frozen=True)
class Edited:
    study: Study
    notice: str  # What else happened, if the user would not expect it.
    renames: Renames


def apply(study: Study, edit: Mapping[str, Any], renames: Renames = ()) -> Edited:
    """The study after an edit, or a StudyError. `renames` finds members renamed while the edit waited."""
    asked = Edit.checked(edit)
    if asked.op not in OPERATIONS:
        raise unknown("edit", asked.op, OPERATIONS)
    work = Workpiece(study, asked, renames)
    try:
        notice = OPERATIONS[asked.op](work)
    except StudyError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # The place was of another kind when the edit was made, as when a sensor has since changed its kind.
        raise StudyError("That edit does not fit the study as it now stands. Make it again.") from error
    return Edited(Study.checked(work.document), notice or "", work.renames)
