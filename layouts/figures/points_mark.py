"""Where a user's points lie on the heatmap, as far as they tell."""

from typing import TYPE_CHECKING

from classifier.spatial import Rates
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, listing
from classifier.workspace.analysis import Analysis
from layouts import theme
from layouts.figures.base import Json, scatter

if TYPE_CHECKING:
    from classifier.spatial.survey.estimates import Estimate
    from classifier.spatial.survey.points import PointsFit


def fitted_points(analysis: Analysis) -> PointsFit | None:
    """None without points that have a feature, or if they cannot be fitted: their own view gives the reason."""
    try:
        return analysis.survey.fit() if analysis.study.points and analysis.study.points.features else None
    except StudyError:
        return None


def traces(fit: PointsFit, rates: Rates) -> list[Json]:
    """A box for the two intervals, and a star only if the points determine both parameters."""
    across, up = fit.estimates[rates.x], fit.estimates[rates.y]
    (left, right), (bottom, top) = _span(across, rates.x_values), _span(up, rates.y_values)
    undetermined = [name for name in (rates.x, rates.y) if name in fit.undetermined]
    box = scatter(
        [left, right, right, left, left],
        [bottom, bottom, top, top, bottom],
        f"Your points: {listing(undetermined)} undetermined" if undetermined else "95% intervals",
        line={"color": theme.ACCENT, "width": 2, "dash": "dash"},
        hoverinfo="skip",
    )
    if undetermined:
        return [box]
    star = {"symbol": "star", "size": 22, "color": theme.ACCENT, "line": {"color": "#fff", "width": 1}}
    return [scatter([across.value], [up.value], "Your points", "markers", marker=star, hoverinfo="skip"), box]


def _span(estimate: Estimate, steps: Floats) -> tuple[float, float]:
    """An open end runs off the plot."""
    beyond = float(steps[-1] - steps[0])
    low = min(float(steps[0]), estimate.value) - beyond if estimate.low is None else estimate.low
    high = max(float(steps[-1]), estimate.value) + beyond if estimate.high is None else estimate.high
    return low, high


def note(fit: PointsFit) -> str:
    found = (f"{name} {estimate!r}" for name, estimate in fit.estimates.items())
    return f"Your points give {listing(found)}. The dashed box spans their intervals. Marks may lie off the plot."


def caveat(analysis: Analysis) -> str:
    """A sentence to follow a verdict, if the chosen cell took values that the points do not determine."""
    if not (fit := fitted_points(analysis)):
        return ""
    taken = [name for name in fit.undetermined if getattr(analysis.study.spatial.a, name) == fit.parameters[name]]
    if not taken:
        return ""
    return f" Your points leave the {listing(taken)} undetermined: other values fit them too, and give other rates."
