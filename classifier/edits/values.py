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


def set_weight(work: Workpiece) -> str | None:
    """A prior, or one bar of a histogram. A field may name the bar's state, in case the states have since moved."""
    if "state" in work.fields:
        labels = work.test.state_labels
        work.key = labels.index(work.present_name("state", work.fields["state"], labels))
    set_number(work)
    if "%" not in str(work.value):
        return None
    priors = [each["prior"] for each in work.document["classes"] if each is not work.parent]
    others = priors if work.key == "prior" else work.parent[: work.key] + work.parent[work.key + 1 :]
    asked, work.target = work.target, percent_weight(work.target, others)
    share = work.target / (work.target + sum(others) or 1)
    return (
        f"Weights are relative, so this is {share:.0%} of the total until the others are set."
        if abs(share - asked) > 0.02
        else None
    )


def percent_weight(fraction: float, others: list[float]) -> float:
    """Weights are relative, so 30% is 0.3 among fractions and 30 among larger numbers."""
    return fraction if max(others, default=0) < 1 else typed.rounded(100 * fraction, 15)


OPERATIONS: tuple[Operation, ...] = (set_value, set_number, set_limit, set_weight)
