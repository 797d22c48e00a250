"""A field's likelihood over all the ranges and nuggets that come near to fitting its points."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline

from classifier.spatial.estimation import Field
from classifier.spatial.likelihood import LOG_RANGES, NUGGETS, Likelihood, Trial
from classifier.support.arrays import Floats

CUT = 3.841  # The 95% point of χ² with one degree of freedom: how far the deviance may rise.
NUGGET_GRID: Floats = special.expit(np.linspace(special.logit(NUGGETS[0]), special.logit(NUGGETS[1]), 400))
_FIRST_STEP, _GROWTH, _LONGEST_STEP = 0.05, 1.7, 0.6  # In the logarithm of the range.
_FINE_RANGES = 200


@dataclass(frozen=True, eq=False)
class Profile:
    field: Field  # The best fit.
    ranges: Floats
    grid: Trial  # By range and nugget.
    slack: Floats  # How far each of those is within the cut. Below zero, the points rule it out.
    freedom: int


def profile_of(field: Field) -> Profile:
    likelihood = Likelihood(field.shape, field.tree, field.feature, field.first)
    cut = CUT * likelihood.repetition
    fitted = float(np.clip(round(math.log(field.range / likelihood.extent), 6), *LOG_RANGES))
    log_ranges, grid = _filled(_walk(likelihood, fitted, cut))
    ranges, least = likelihood.extent * np.exp(log_ranges), grid.deviance.min()
    # The fitter's simplex can stall at a limit, or on one of the spherical model's lesser peaks.
    if likelihood.at(fitted, field.nugget).deviance > least + cut / 2:
        row, column = np.argwhere(grid.deviance == least)[0]
        length, nugget = float(ranges[row]), float(NUGGET_GRID[column])
        best = likelihood.at(log_ranges[row], nugget)
        field = replace(field, means=best.means, variance=float(best.variance), range=length, nugget=nugget)
    return Profile(field, ranges, grid, least + cut - grid.deviance, likelihood.freedom)


def _walk(likelihood: Likelihood, start: float, cut: float) -> dict[float, Trial]:
    """Every nugget, by log range. The steps go each way to a limit of the search, or well past the cut."""
    trials = {start: likelihood.over(start, NUGGET_GRID)}

    def rise(place: float) -> float:
        return float(trials[place].deviance.min() - min(trial.deviance.min() for trial in trials.values()))

    for limit in LOG_RANGES:
        place, step = start, _FIRST_STEP
        while place != limit and rise(place) < 2 * cut:
            place = limit if abs(limit - place) < 1.5 * step else place + math.copysign(step, limit - place)
            trials[place] = likelihood.over(place, NUGGET_GRID)
            step = min(step * _GROWTH, _LONGEST_STEP)
    return trials


def _filled(trials: dict[float, Trial]) -> tuple[Floats, Trial]:
    """Finer log ranges, and the trials interpolated to them."""
    tried = sorted(trials)
    fine, rows = np.linspace(tried[0], tried[-1], _FINE_RANGES), [trials[place] for place in tried]

    def spline(values: list[Floats]) -> Floats:
        return np.asarray(CubicSpline(tried, np.array(values))(fine))

    return fine, Trial(
        spline([row.deviance for row in rows]),
        spline([row.means for row in rows]),
        np.exp(spline([np.log(row.variance) for row in rows])),
        np.exp(spline([np.log(row.gap_variance) for row in rows])),
    )
