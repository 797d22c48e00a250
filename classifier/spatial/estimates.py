"""A fitted field's four parameters, each with the 95% interval of its profile likelihood."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from classifier.spatial import estimation
from classifier.spatial.estimation import Field
from classifier.spatial.profile import CUT, NUGGET_GRID, Profile
from classifier.support import typed
from classifier.support.arrays import Flags, Floats

Ends = tuple[float | None, float | None]

_GREATEST_SEPARATION = 1e3  # That a set-up can have.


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


def estimates_of(profile: Profile, spacing: float) -> dict[str, Estimate]:
    """As a set-up has them, with the range in units of `spacing`."""
    field = profile.field
    deviation = math.sqrt(field.variance * (1 - field.nugget))
    values = {
        "separation": min(float(np.ptp(field.means)) / deviation, _GREATEST_SEPARATION),
        "noise": _noise(field.nugget),
        "range": field.range / spacing,
        "clustering": field.clustering,
    }
    ends = _feature_ends(profile, spacing) | {"clustering": _clustering_ends(field)}
    return {name: _rounded(value, ends[name]) for name, value in values.items()}


def _rounded(value: float, ends: Ends) -> Estimate:
    low, high = (None if end is None else typed.rounded(end, 3) for end in ends)
    return Estimate(typed.rounded(value, 3), low, high)


def _noise(nugget: float) -> float:
    return math.sqrt(nugget / (1 - nugget))


def _feature_ends(profile: Profile, spacing: float) -> dict[str, Ends]:
    """Each parameter's extremes over the ranges and nuggets whose deviance is within the cut of the least."""
    field = profile.field
    if not any(np.ptp(field.feature[side]) for side in (field.first, ~field.first)):
        # The label fixes the feature, and leaves no field to fit.
        return {"separation": (_GREATEST_SEPARATION, None), "noise": (None, None), "range": (None, None)}
    plausible = profile.slack >= 0
    shortest, longest = _ends(profile.ranges / spacing, np.asarray(plausible.any(axis=1)))
    quietest, noisiest = _ends(np.array([*map(_noise, NUGGET_GRID)]), np.asarray(plausible.any(axis=0)))
    least, greatest = _separation_extremes(profile)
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


def _separation_extremes(profile: Profile) -> tuple[float, float]:
    """What a range and a nugget leave of the cut is spent on the means and the variance, as normal errors."""
    grid, slack = profile.grid, profile.slack
    gap = np.abs(grid.means[..., 0] - grid.means[..., 1]) / np.sqrt(grid.variance)
    reach = np.sqrt(slack.clip(0) * (grid.gap_variance + gap**2 / (2 * profile.freedom)))
    field_share = np.sqrt(1 - NUGGET_GRID)
    lows, highs = ((gap + sign * reach) / field_share for sign in (-1, 1))
    return float(lows[slack >= 0].min()), float(highs[slack >= 0].max())


def _clustering_ends(field: Field) -> Ends:
    agreement = estimation.agreement(field.tree, field.first)
    # Two neighbours each serve to predict the other, so the regression counts their evidence twice.
    allowed = estimation.label_deviance(field.clustering, agreement) + 2 * CUT

    def excess(clustering: float) -> float:
        return estimation.label_deviance(clustering, agreement) - allowed

    low, high = (
        float(optimize.brentq(excess, field.clustering, limit, xtol=1e-4)) if excess(limit) > 0 else None
        for limit in estimation.CLUSTERINGS
    )
    return low, high
