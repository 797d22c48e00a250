"""A fitted field's four parameters, each with the 95% interval of its profile likelihood."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special
from scipy.interpolate import CubicSpline

from classifier import typed
from classifier.arrays import Flags, Floats
from classifier.spatial import estimation
from classifier.spatial.estimation import Field
from classifier.spatial.likelihood import LOG_RANGES, NUGGETS, Likelihood, Trial

Ends = tuple[float | None, float | None]

_CUT = 3.841  # The 95% point of χ² with one degree of freedom: how far the deviance may rise.
_GREATEST_SEPARATION = 1e3  # That a set-up can have.
_NUGGET_GRID = special.expit(np.linspace(*special.logit(NUGGETS), 400))
_FIRST_STEP, _GROWTH, _LONGEST_STEP = 0.05, 1.7, 0.6  # In the logarithm of the range.
_FINE_RANGES = 200


@dataclass(frozen=True)
class Estimate:
    """An end of the interval is None where the points set no limit on that side."""

    value: float  # The best fit. If it is not determined, it is only one of many that fit.
    low: float | None
    high: float | None

    @property
    def determined(self) -> bool:
        return self.low is not None and self.high is not None

    def shown(self, unit: float = 1) -> str:
        return _written(self.value * unit) if self.determined else "undetermined"

    def interval(self, unit: float = 1) -> str:
        """In words, with each end multiplied by `unit`."""
        low, high = (None if end is None else _written(end * unit) for end in (self.low, self.high))
        if low and high:
            return f"{low} to {high}"
        return f"at least {low}" if low else f"at most {high}" if high else "no limit either way"

    def __repr__(self) -> str:
        return f"{self.shown()} ({self.interval()})"


def _written(value: float) -> str:
    return f"{typed.rounded(value, 3):,.10g}".replace("-", "−")


def estimates_of(field: Field, spacing: float) -> dict[str, Estimate]:
    """As a set-up has them, with the range in units of `spacing`."""
    deviation = math.sqrt(field.variance * (1 - field.nugget))
    values = {
        "separation": min(float(np.ptp(field.means)) / deviation, _GREATEST_SEPARATION),
        "noise": _noise(field.nugget),
        "range": field.range / spacing,
        "clustering": field.clustering,
    }
    ends = _feature_ends(field, spacing) | {"clustering": _clustering_ends(field)}
    return {name: _rounded(value, ends[name]) for name, value in values.items()}


def _rounded(value: float, ends: Ends) -> Estimate:
    low, high = (None if end is None else typed.rounded(end, 3) for end in ends)
    return Estimate(typed.rounded(value, 3), low, high)


def _noise(nugget: float) -> float:
    return math.sqrt(nugget / (1 - nugget))


def _feature_ends(field: Field, spacing: float) -> dict[str, Ends]:
    """Each parameter's extremes over the ranges and nuggets whose deviance is within the cut of the least."""
    if not any(np.ptp(field.feature[side]) for side in (field.first, ~field.first)):
        # The label fixes the feature, and leaves no field to fit.
        return {"separation": (_GREATEST_SEPARATION, None), "noise": (None, None), "range": (None, None)}
    likelihood = Likelihood(field.shape, field.tree, field.feature, field.first)
    cut = _CUT * likelihood.repetition
    log_ranges, grid = _grid(likelihood, math.log(field.range / likelihood.extent), cut)
    slack = grid.deviance.min() + cut - grid.deviance
    ranges = likelihood.extent * np.exp(log_ranges) / spacing
    shortest, longest = _ends(ranges, (slack >= 0).any(axis=1))
    quietest, noisiest = _ends(np.array([*map(_noise, _NUGGET_GRID)]), (slack >= 0).any(axis=0))
    least, greatest = _separation_extremes(grid, slack, likelihood.freedom)
    # Noise and separation are measured against the field's deviation. That grows without limit if the range
    # does, and shrinks to nothing if the noise may be everything.
    return {
        "separation": (
            min(least, _GREATEST_SEPARATION) if longest and least > 0 else None,
            greatest if noisiest and greatest < _GREATEST_SEPARATION else None,
        ),
        "noise": (quietest if longest else None, noisiest),
        "range": (shortest, longest),
    }


def _ends(values: Floats, plausible: Flags) -> Ends:
    """The first and last plausible values, unless the search ended there."""
    inside = values[plausible]
    return None if plausible[0] else float(inside[0]), None if plausible[-1] else float(inside[-1])


def _grid(likelihood: Likelihood, fitted: float, cut: float) -> tuple[Floats, Trial]:
    """Log ranges, and trials by range and nugget. They reach each way to a limit, or well past the cut."""
    fitted = float(np.clip(round(fitted, 6), *LOG_RANGES))
    trials = {fitted: likelihood.over(fitted, _NUGGET_GRID)}
    for limit in LOG_RANGES:
        place, step = fitted, _FIRST_STEP
        while place != limit and _rise(trials, place) < 2 * cut:
            place = limit if abs(limit - place) < 1.5 * step else place + math.copysign(step, limit - place)
            trials[place] = likelihood.over(place, _NUGGET_GRID)
            step = min(step * _GROWTH, _LONGEST_STEP)
    tried = sorted(trials)
    fine = np.linspace(tried[0], tried[-1], _FINE_RANGES)

    def filled(values: list[Floats]) -> Floats:
        return np.asarray(CubicSpline(tried, values)(fine))

    rows = [trials[place] for place in tried]
    return fine, Trial(
        filled([row.deviance for row in rows]),
        filled([row.means for row in rows]),
        np.exp(filled([np.log(row.variance) for row in rows])),
        np.exp(filled([np.log(row.gap_variance) for row in rows])),
    )


def _rise(trials: dict[float, Trial], place: float) -> float:
    return float(trials[place].deviance.min() - min(trial.deviance.min() for trial in trials.values()))


def _separation_extremes(grid: Trial, slack: Floats, freedom: int) -> tuple[float, float]:
    """What a range and a nugget leave of the cut is spent on the means and the variance, as normal errors."""
    gap = np.abs(grid.means[..., 0] - grid.means[..., 1]) / np.sqrt(grid.variance)
    reach = np.sqrt(slack.clip(0) * (grid.gap_variance + gap**2 / (2 * freedom)))
    field_share = np.sqrt(1 - _NUGGET_GRID)
    lows, highs = ((gap + sign * reach) / field_share for sign in (-1, 1))
    return float(lows[slack >= 0].min()), float(highs[slack >= 0].max())


def _clustering_ends(field: Field) -> Ends:
    agreement = estimation.agreement(field.tree, field.first)
    # Two neighbours each serve to predict the other, so the regression counts their evidence twice.
    allowed = estimation.label_deviance(field.clustering, agreement) + 2 * _CUT

    def excess(clustering: float) -> float:
        return estimation.label_deviance(clustering, agreement) - allowed

    low, high = (
        float(optimize.brentq(excess, field.clustering, limit, xtol=1e-4)) if excess(limit) > 0 else None
        for limit in estimation.CLUSTERINGS
    )
    return low, high
