"""Edits that set one value."""

from classifier.support import typed
from classifier.support.errors import StudyError
from classifier.workspace.edits import shares
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.subtypes import Histogram

# These count things, so a comma in "10,000" can only group thousands.
_COUNTS = ("volume", "runs", "redraws", "observations", "prior_observations", "most_tried")


def _number(work: Workpiece) -> float:
    bare = typed.bare_number(str(work.value))
    if bare and work.key in _COUNTS and not work.collection and not typed.decimal_marks([bare]):
        return typed.number(bare.replace(",", ""))
    return typed.number(work.value)


def set_value(work: Workpiece) -> None:
    work.target = work.value


def set_number(work: Workpiece) -> None:
    """A cleared field changes nothing."""
    if str(work.value).strip():
        work.target = _number(work)


def set_limit(work: Workpiece) -> None:
    """A cleared field lifts the limit."""
    work.target = _number(work) if str(work.value).strip() else None


def set_weight(work: Workpiece) -> str | None:
    """The path leads to a prior, a subtype's share, or a histogram whose state a field names.

    A percentage is a share of the whole.
    """
    if "state" in work.fields:
        return _set_bar(work)
    if "%" not in str(work.value):
        set_number(work)
        return None
    share, study = typed.number(work.value), work.study
    if share == 1:
        raise StudyError("100% would leave nothing for the others. Type less, or delete them.")
    if work.collection == "subtypes":
        (weights, whole), names = shares.on_a_scale([*work.parent.values()]), [*work.parent]
        weights, notice = shares.typed_share(work, work.path[:-1], names, weights, names.index(work.key), share, whole)
        work.parent.update(zip(names, weights, strict=True))
        return notice
    weights, whole = shares.on_a_scale([each.prior for each in study.classes])
    place = study.class_names.index(work.path[1])
    priors, notice = shares.typed_share(work, ("classes",), study.class_names, weights, place, share, whole)
    for each, prior in zip(work.document["classes"], priors, strict=True):
        each["prior"] = prior
    return notice


def _set_bar(work: Workpiece) -> str | None:
    histogram = Histogram.named(work, work.path[-1], work.fields.get("subtype"))
    weights, bar, notice = histogram.get(), work.state_number(work.fields["state"]), None
    if "%" in str(work.value):
        (weights, whole), group = shares.on_a_scale(weights), [*work.path, histogram.subtype]
        share = typed.number(work.value)
        weights, notice = shares.typed_share(work, group, work.test.state_labels, weights, bar, share, whole)
    elif str(work.value).strip():
        weights[bar] = typed.number(work.value)
    return histogram.set(weights) or notice


OPERATIONS: tuple[Operation, ...] = (set_value, set_number, set_limit, set_weight)
