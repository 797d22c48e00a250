"""The points as a layout's set-up would have them, so that they can be placed on its heatmap."""

import math

import numpy as np
from scipy import optimize, special

from classifier.spatial.survey import profile
from classifier.spatial.survey.estimates import Estimate, estimate
from classifier.spatial.survey.evidence import Features
from classifier.spatial.survey.fields import NUGGET
from classifier.spatial.survey.kriging import nearest
from classifier.spatial.survey.likelihood import Regression
from classifier.spatial.survey.samples import Samples
from classifier.support.arrays import Floats

_NEIGHBOURS = 8
_LATTICE_REACH = (1 + math.sqrt(2)) / 2  # The mean distance to a unit lattice's eight nearest points.
_SEPARATIONS, _CLUSTERINGS = (1e-3, 1e3), (-10.0, 10.0)  # That a set-up can have.


def spacing(samples: Samples) -> float:
    """Of the lattice whose neighbours are as near as these points'."""
    reach = nearest(samples.tree, samples.places, _NEIGHBOURS + 1)[0][:, 1:].mean(axis=1)
    return float(np.median(reach) or reach.mean() or np.ptp(samples.places, axis=0).max()) / _LATTICE_REACH


def clustering(samples: Samples) -> Estimate:
    """By logistic regression of each label on its neighbours'."""
    near = nearest(samples.tree, samples.places, _NEIGHBOURS + 1)[1]
    # Where points coincide, a point need not come first among its own neighbours.
    itself_last = np.argsort(near == np.arange(len(near))[:, None], axis=1, kind="stable")
    others = np.take_along_axis(near, itself_last, axis=1)[:, :_NEIGHBOURS]
    shares = sum(samples.indicators[each] for each in others.T) / _NEIGHBOURS
    against = shares - (shares * samples.indicators).sum(axis=1, keepdims=True)

    def deviance(guess: Floats | float) -> float:
        return float(2 * np.sum(special.logsumexp(guess * against, axis=1)))

    best = float(optimize.minimize_scalar(deviance, bounds=_CLUSTERINGS, method="bounded").x)
    # Two neighbours each serve to predict the other, so the regression counts their evidence twice.
    return estimate(best, profile.ends(deviance, np.array([best]), [_CLUSTERINGS], 0, 2 * profile.CUT))


def of_features(features: Features, unit: float) -> dict[str, Estimate]:
    """With the range in units of `unit`.

    Noise and separation are measured against the field's deviation. That grows without limit if the range does,
    and shrinks to nothing if the noise may be everything.
    """
    field, intervals = features.field, features.intervals
    if field.regression.covariance.trace() < 1e-6:  # The label fixes the features, and leaves no field to fit.
        unknown = Estimate(1, None, None)
        return {"separation": Estimate(_SEPARATIONS[1], _SEPARATIONS[1], None), "noise": unknown, "range": unknown}
    length, (quietest, noisiest) = intervals.range(unit), intervals.root_nugget_ends
    bounded = length.high is not None
    separation, (least, greatest) = _separation(features)
    found = {
        "separation": estimate(separation, (least if bounded else None, greatest if noisiest else None)),
        "noise": estimate(field.best[NUGGET], (quietest if bounded else None, noisiest), _noise),
        "range": length,
    }
    return found | ({"anisotropy": intervals.anisotropy, "direction": intervals.direction} if field.directed else {})


def _noise(root_nugget: float) -> float:
    return root_nugget / math.sqrt(1 - root_nugget**2)


def _separation(features: Features) -> tuple[float, profile.Ends]:
    """Of the two classes that are most alike. The means and the variance enter as normal errors."""
    fitted, classes = features.field.regression, np.eye(features.samples.indicators.shape[1])

    def gap(fit: Regression, contrast: Floats) -> float:
        apart = contrast @ fit.coefficients
        return math.sqrt(apart @ np.linalg.solve(fit.covariance, apart))

    contrasts = (first - second for place, first in enumerate(classes) for second in classes[:place])
    contrast = min(contrasts, key=lambda each: gap(fitted, each))

    def excess(value: float, fit: Regression, nugget: float) -> float:
        found = gap(fit, contrast)
        variance = contrast @ fit.uncertainty @ contrast + found**2 / (2 * fit.freedom)
        return float((found - value * math.sqrt(1 - nugget)) ** 2 / variance)

    value = min(gap(fitted, contrast) / math.sqrt(1 - features.field.structure.nugget), _SEPARATIONS[1])
    return value, features.intervals.of_derived(value, excess, _SEPARATIONS)
