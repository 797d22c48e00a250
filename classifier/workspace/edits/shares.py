"""Typing shares of a whole one at a time: a matrix row's chances, or weights given as percentages."""

from collections.abc import Mapping, Sequence

from classifier.support import typed
from classifier.support.errors import StudyError, listing, quoted
from classifier.workspace.edits.base import Workpiece


def with_given(
    values: Sequence[float], given: Mapping[int, float], whole: float, held: Sequence[int] = ()
) -> list[float]:
    """The other values give way in proportion, so that all still add up to the whole."""
    fixed = {place: values[place] for place in held} | dict(given)
    rest = [place for place in range(len(values)) if place not in fixed]
    spare, weight = max(whole - sum(fixed.values()), 0), sum(values[place] for place in rest)
    moved = {place: spare * (values[place] / weight if weight else 1 / len(rest)) for place in rest}
    figures = 6 if len(rest) > 1 else 12
    return [fixed[n] if n in fixed else typed.rounded(round(moved[n], 13), figures) for n in range(len(values))]


def typed_share(
    work: Workpiece,
    group: Sequence[object],
    names: Sequence[str],
    values: Sequence[float],
    place: int,
    share: float,
    whole: float,
) -> tuple[list[float], str]:
    """The values with one share typed, and a notice. Those typed just before it give way last, so that all stay."""
    if not 0 <= share <= 1:
        raise StudyError(f"{typed.shown(share)} is not a probability. Use 0 to 1, or a percentage up to 100%.")
    value, key = typed.rounded(share * whole, 15), [*map(str, group)]
    recent = [each for each in work.memory.typed if each != place] if work.memory.group == key else []
    # Every class and subtype must keep something, while a state may be left with nothing.
    held, room = list[int](), whole - value + (-1e-9 if group[0] == "classes" else 1e-9)
    for each in reversed(recent):
        if len(held) + 2 < len(values) and values[each] <= room:
            held, room = [*held, each], room - values[each]
    result = with_given(values, {place: value}, whole, held)
    work.typed = key, [*recent, place]
    moved = [quoted(names[each]) for each in recent if abs(result[each] - values[each]) > 1e-9]
    return result, f"{listing(moved, most=4)} gave way, since the shares must add up to 100%." if moved else ""


def on_a_scale(weights: Sequence[float]) -> tuple[list[float], float]:
    """Relative weights as parts of 1, if that is how they stand, and otherwise of 100."""
    total = sum(weights)
    whole = 1 if abs(total - 1) < 0.02 else 100
    if abs(total / whole - 1) < 1e-4:
        return [*weights], whole
    return [typed.rounded(weight * whole / total, 6) for weight in weights], whole
