"""Knowing the rows of a study that has no stamps, as those saved by 0.1.0 have none.

Its rows are counted into its own bins, and its weights must be those counts as 0.1.0 smoothed them. That smoothing
is a fact about stored files, so it stands here by itself, and `binning.py` is free to change.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from classifier.data import binning
from classifier.data.observations import Observations
from classifier.model.study import Study, Test
from classifier.support.arrays import Floats, normalised


def as_its_rows_left_it(study: Study, test: Test, seen: Observations) -> bool:
    """Given the study's own rows."""
    data = study.data
    assert data is not None
    parts = seen.parts or [seen]
    counts = [_counts(study, test, part) for part in parts if test.name in part.measured]
    if data.fitted(test.name):
        return not test.periodic and np.allclose(_beyond_the_fit(study, test, parts[0]), sum(counts[1:]), atol=1e-6)
    stated, worths = _weights(study, test) - sum(counts), [table.blend for table in data.tables if table.blend]
    as_worth = np.isclose(stated.sum(axis=1, keepdims=True), worths, atol=1e-2).any(axis=1)
    return bool(stated.min() > -1e-3 and (as_worth | ~np.any(counts, axis=(0, 2))).all())


def was_fitted_to(study: Study, test: Test, seen: Observations) -> bool:
    """Whether a test's weights are those that rows would give it, with whole rows added since."""
    added = _beyond_the_fit(study, test, seen)
    return not test.periodic and np.allclose(added, added.round().clip(0), atol=1e-6)


def _weights(study: Study, test: Test) -> Floats:
    return np.array(study.weights(test))


def _counts(study: Study, test: Test, seen: Observations) -> Floats:
    return binning.counts(test, seen.measured[test.name], seen.truth, len(study.classes))


def _beyond_the_fit(study: Study, test: Test, seen: Observations) -> Floats:
    assert study.data is not None
    fitted = _as_first_smoothed(_counts(study, test, seen), test.continuous, study.data.smoothing)
    return np.asarray(_weights(study, test) - [[float(f"{weight:.4g}") for weight in row] for row in fitted.tolist()])


def _as_first_smoothed(counts: Floats, continuous: bool, smoothing: float) -> Floats:
    """Each class is drawn toward a normal curve over the pooled quantiles, and borrows from the pool."""
    rows, bins = counts.sum(axis=1, keepdims=True), counts.shape[1]
    if not rows.any():
        return np.ones_like(counts)
    pooled = normalised(counts[rows[:, 0] > 0]).mean(axis=0)
    if not continuous or bins <= 2:
        return np.asarray(counts + smoothing * pooled)
    centres, some = ndtri(0.02 + 0.96 * (pooled.cumsum() - pooled / 2)), np.maximum(rows, 1)
    means = counts @ centres[:, None] / some
    squares = (counts * (centres - means) ** 2).sum(axis=1, keepdims=True)
    spreads = np.sqrt((squares + 10 * squares.sum() / rows.sum()) / (some - 1 + 10) + 0.01)
    curves = np.diff(ndtr((ndtri([0, *(0.02 + 0.96 * pooled.cumsum())[:-1], 1]) - means) / spreads))
    pull = smoothing * 10 * bins
    return np.asarray(rows * (counts + pull * curves) / (rows + pull) + smoothing * pooled)
