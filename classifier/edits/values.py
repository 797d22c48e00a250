"""Edits that set one value."""

from classifier import typed
from classifier.edits.base import Operation, Workpiece


def set_value(work: Workpiece) -> None:
    work.target = work.value


def set_number(work: Workpiece) -> None:
    """A cleared field changes nothing."""
    if str(work.value).strip():
        work.target = typed.number(work.value)


def set_limit(work: Workpiece) -> None:
    """A cleared field lifts the limit."""
    work.target = typed.number(work.value) if str(work.value).strip() else None


def set_weight(work: Workpiece) -> None:
    """A prior, or one bar of a histogram."""
    set_number(work)
    if "%" in str(work.value):
        priors = [each["prior"] for each in work.document["classes"] if each is not work.parent]
        others = priors if work.key == "prior" else work.parent[: work.key] + work.parent[work.key + 1 :]
        work.target = percent_weight(work.target, others)


def percent_weight(fraction: float, others: list[float]) -> float:
    """Weights are relative, so 30% is 0.3 among fractions and 30 among larger numbers."""
    return fraction if max(others, default=0) < 1 else typed.rounded(100 * fraction, 15)


OPERATIONS: tuple[Operation, ...] = (set_value, set_number, set_limit, set_weight)
