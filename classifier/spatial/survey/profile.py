"""Intervals from a profile likelihood: how far one coordinate can go, while the others follow as they like."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from classifier.spatial.survey.fields import lowest
from classifier.support.arrays import Floats

Ends = tuple[float | None, float | None]  # None where the points set no limit on that side.
Limits = Sequence[tuple[float, float]]
_Tried = tuple[float, float]  # A value, and its reach.

CUT = 3.841  # The 95% point of χ² with one degree of freedom: how far the deviance may rise.
_GROWTH, _CLOSE, _MOST_REFINED = 2.5, 0.02, 5


def ends(
    deviance: Callable[[Floats], float], best: Floats, limits: Limits, which: int, cut: float, step: float = 0.15
) -> Ends:
    least, others = deviance(best), [each for place, each in enumerate(limits) if place != which]

    def end_toward(limit: float) -> float | None:
        followers = np.delete(best, which)

        def reach(value: float) -> float:
            """1 at the end. As the root of the deviance's rise, it is nearly straight."""
            nonlocal followers
            if len(followers):
                followers, found = lowest(lambda rest: deviance(np.insert(rest, which, value)), followers, others)
            else:
                found = deviance(np.array([value]))
            return math.sqrt(max(found - least, 0) / cut)

        return _crossing(reach, float(best[which]), limit, step)

    return end_toward(limits[which][0]), end_toward(limits[which][1])


def _crossing(reach: Callable[[float], float], start: float, limit: float, step: float) -> float | None:
    """Steps outward until `reach` passes 1, and then closes in by secants."""
    inside = outside = start, 0.0
    while outside[1] < 1:
        if (inside := outside)[0] == limit:
            return None
        value = limit if abs(limit - inside[0]) < 1.2 * step else inside[0] + math.copysign(step, limit - start)
        outside, step = (value, reach(value)), step * _GROWTH
    earlier, latest = inside, outside
    for _ in range(_MOST_REFINED):
        value = _secant(earlier, latest, (inside, outside))
        earlier, latest = latest, (value, reach(value))
        inside, outside = (latest, outside) if latest[1] < 1 else (inside, latest)
        if abs(latest[1] - 1) < _CLOSE:
            break
    return _secant(earlier, latest, (inside, outside))


def _secant(first: _Tried, second: _Tried, bracket: tuple[_Tried, _Tried]) -> float:
    """Where the line through two trials reaches 1. If that is outside the bracket, the bracket's own line's."""
    low, high = sorted(each[0] for each in bracket)
    if first[1] != second[1]:
        value = first[0] + (second[0] - first[0]) * (1 - first[1]) / (second[1] - first[1])
        if low <= value <= high or (first, second) == bracket:
            return value
    return _secant(*bracket, bracket)
