"""Edits of resources, and of how costs are paid."""

from classifier.support import typed
from classifier.support.errors import StudyError, quoted
from classifier.workspace.edits import restructuring
from classifier.workspace.edits.base import Operation, Workpiece


def set_resource(work: Workpiece) -> None:
    """The path leads to a suite or a sensor, and the field names the resource."""
    if str(work.value).strip():
        work.target["resources"][work.fields["name"]] = typed.number(work.value)


def add_resource(work: Workpiece) -> None:
    name = work.fields.get("name", "").strip()
    if not name or name in work.study.resource_names:
        raise StudyError("Type a name that no other resource has, such as Mass (kg).")
    if not work.study.suites:
        raise StudyError("There is no suite to use a resource. Add one first.")
    for suite in work.document["suites"]:
        suite["resources"][name] = 0


def delete_resource(work: Workpiece) -> str:
    for each in restructuring.priced(work.document):
        each["resources"].pop(work.value, None)
    restructuring.drop_orphaned_limits(work.document)
    return f"Deleted the resource {quoted(work.value)}. Undo (Ctrl+Z) brings it back."


def pay_per_use(work: Workpiece) -> str:
    for each in restructuring.priced(work.document):
        each["cost"], each["use_cost"] = 0, each["use_cost"] + each["cost"]
    return "Every purchase cost is now paid on each use. Undo (Ctrl+Z) puts them back."


OPERATIONS: tuple[Operation, ...] = (set_resource, add_resource, delete_resource, pay_per_use)
