"""Edits that set one value."""

from classifier.support import typed
from classifier.workspace.edits import shares
from classifier.workspace.edits.base import Operation, Workpiece


def set_value(work: Workpiece) -> None:
    work.target = work.value


def set_number(work: Workpiece) -> None:
    """A cleared field changes nothing."""
    if str(work.value).strip():
        work.target = typed.number(work.value)


def set_limit(work: Workpiece) -> None:
    """A cleared field lifts the limit."""
    work.target = typed.number(work.value) if str(work.value).strip() else None


def set_weight(work: Workpiece) -> str | None:
    """The path leads to a prior, or to a histogram whose state a field names. A percentage is a share of the whole."""
    if "state" in work.fields:
        work.enter(work.state_number(work.fields["state"]))
    if "%" not in str(work.value):
        set_number(work)
        return None
    share, study = typed.number(work.value), work.study
    if work.key != "prior":
        weights, whole = shares.on_a_scale(work.parent)
        work.parent[:], notice = shares.typed_share(
            work, work.path[:-1], work.test.state_labels, weights, work.key, share, whole
        )
        return notice
    weights, whole = shares.on_a_scale([each.prior for each in study.classes])
    place = study.class_names.index(work.path[1])
    priors, notice = shares.typed_share(work, ("classes",), study.class_names, weights, place, share, whole)
    for each, prior in zip(work.document["classes"], priors, strict=True):
        each["prior"] = prior
    return notice


OPERATIONS: tuple[Operation, ...] = (set_value, set_number, set_limit, set_weight)
