"""From observed values to a test's edges and smoothed histograms."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from classifier.files.tables.measurements import Measurements, shares_beyond
from classifier.model.readings import bin_values
from classifier.model.sources import DataRecipe
from classifier.model.study import Test
from classifier.support.arrays import Floats, Integers, normalised

_BORROWED_ROWS, _BELL_ROWS, _SPREAD_ROWS = 1, 10, 10  # What each kind of smoothing is worth; the bell's is for a bin.
_MOST_LIMITS = 4
_MOST_SORTED = 50_000  # Values that the edges are placed by.


def edges(measured: Measurements, truth: Integers, bins: int | None) -> list[float]:
    """Round numbers that part the rows about equally, with each class counting alike. Skew does not matter."""
    values = measured.nudged
    low, high = float(values.min()), float(values.max())
    weights = 1 / np.bincount(truth)[truth]
    bins = bins or int(np.clip(round(2 * (weights.sum() ** 2 / (weights**2).sum()) ** (1 / 3)), 3, 24))
    step = max(1, len(values) // _MOST_SORTED)
    distinct, places = np.unique(values[::step], return_inverse=True)
    shares = normalised(np.bincount(places, weights[::step])).cumsum()[:-1]
    inner = []
    if len(shares):
        gaps = np.unique([np.abs(shares - share).argmin() for share in np.arange(1, bins) / bins])
        # An edge may drift a tenth of a bin's rows to reach a rounder number.
        lows = np.searchsorted(shares, shares[gaps] - 0.1 / bins)
        highs = np.searchsorted(shares, shares[gaps] + 0.1 / bins, "right")
        inner = sorted({_roundest(distinct[first], distinct[last]) for first, last in zip(lows, highs, strict=True)})
    # A limit such as "<10" is an edge, so that the rows beyond it fall whole in their own bins.
    commonest = sorted(measured.limits(), key=lambda each: -len(each[2]))[:_MOST_LIMITS]
    inner = sorted({*inner, *(float(limit) for limit, _, _ in commonest)})
    inner = [edge for edge in inner if low < edge <= high]
    # The outer edges leave room for values a little beyond those seen.
    spare = (high - low) / bins or abs(low) or 1
    start = _roundest(low - 1.5 * spare, low - spare / 2)
    return [max(start, 0) if low >= 0 else start, *inner, _roundest(high + spare / 2, high + 1.5 * spare)]


def outer_edges(edges: Sequence[float], measured: Measurements) -> tuple[float, float]:
    """The first and last edges, moved out to round numbers where values lie past them."""
    least, greatest = float(np.nanmin(measured.nudged)), float(np.nanmax(measured.nudged))
    spare = (max(greatest, edges[-1]) - min(least, edges[0])) / 10
    low = edges[0] if least >= edges[0] else _roundest(least - spare, least - spare / 100)
    high = edges[-1] if greatest <= edges[-1] else _roundest(greatest, greatest + spare)
    return max(low, 0) if min(least, edges[0]) >= 0 else low, high


def _roundest(low: float, high: float) -> float:
    """The number with the fewest figures above low and up to high."""
    if low < 0 <= high or high <= low:
        return 0.0 if high > low else float(high)
    largest = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(largest, max(largest - 17, -300), -1):
        for unit in (10.0**power, 10.0**power / 2):
            if low < (number := float(f"{round((low + high) / 2 / unit) * unit:.15g}")) <= high:
                return number
    return float(high)


def counts(test: Test, measured: Measurements, truth: Integers, classes: int) -> Floats:
    """Rows by class and state. A row beyond a limit is shared among the bins on that side."""
    known = ~np.isnan(measured.values)
    if measured.sides is not None:
        known &= measured.sides == 0
    values = measured.values[known]
    states = bin_values(test, values) - test.has_outer_readings if test.continuous else values.astype(np.intp)
    inside = (states >= 0) & (states < test.size)
    cells = np.bincount((truth[known] * test.size + states)[inside], minlength=classes * test.size)
    found = cells.reshape(classes, test.size).astype(float)
    for limit, side, rows in measured.limits():
        if (shares := shares_beyond(test, limit, side)).any():
            found += np.outer(np.bincount(truth[rows], minlength=classes), normalised(shares))
    return found


def smoothed(seen: Floats, ordered: bool, smoothing: float) -> Floats:
    """Counts, with a little borrowed from all classes. Bins are also drawn toward a bell, more so with few rows."""
    rows = seen.sum(axis=1, keepdims=True)
    if not rows.any():
        return np.ones_like(seen)
    pooled = normalised(seen[rows[:, 0] > 0]).mean(axis=0)
    if ordered and seen.shape[1] > 2:
        bell = smoothing * _BELL_ROWS * seen.shape[1]
        seen = rows * (seen + bell * _bells(seen, pooled)) / (rows + bell)
    return np.asarray(seen + _BORROWED_ROWS * smoothing * pooled)


def _bells(seen: Floats, pooled: Floats) -> Floats:
    """A normal curve for each class, on a scale that evens out the bins, so that skew does not bend it."""
    cuts = ndtri(np.concatenate([[0], (0.02 + 0.96 * pooled.cumsum())[:-1], [1]]))
    centres, rows = ndtri(0.02 + 0.96 * (pooled.cumsum() - pooled / 2)), seen.sum(axis=1, keepdims=True)
    means = seen @ centres[:, None] / np.maximum(rows, 1)
    squares = (seen * (centres - means) ** 2).sum(axis=1, keepdims=True)
    # A small class takes its spread from the others.
    variances = (squares + _SPREAD_ROWS * squares.sum() / rows.sum()) / (np.maximum(rows, 1) - 1 + _SPREAD_ROWS) + 0.01
    return np.asarray(np.diff(ndtr((cuts - means) / np.sqrt(variances))))


def fitted_test(
    name: str,
    measured: Measurements,
    truth: Integers,
    classes: Sequence[str],
    states: Sequence[str] | None,
    recipe: DataRecipe,
) -> Test:
    """Its weights are smoothed counts of rows."""
    shape: dict[str, object] = {"states": states}
    if states is None:
        known = ~np.isnan(measured.values)
        shape = {"edges": edges(measured[known], truth[known], recipe.bins) if known.any() else [0, 1]}
    binned = Test.checked({"name": name, **shape, "histograms": {}})
    weights = smoothed(counts(binned, measured, truth, len(classes)), states is None, recipe.smoothing)
    histograms = {
        each: [float(f"{weight:.4g}") for weight in row] for each, row in zip(classes, weights.tolist(), strict=True)
    }
    return Test.checked({"name": name, **shape, "histograms": histograms})


def stretched(test: Test, measured: Measurements) -> Test:
    """With its end bins widened to take in the values."""
    if not test.edges or np.isnan(measured.values).all():
        return test
    low, high = outer_edges(test.edges, measured)
    return test.model_copy(update={"edges": (low, *test.edges[1:-1], high)})


def with_rows(test: Test, measured: Measurements, truth: Integers) -> Test:
    """A fitted test, once taught more rows. Its inner edges stay where they are."""
    test = stretched(test, measured)
    weights = np.array([*test.histograms.values()]) + counts(test, measured, truth, len(test.histograms))
    return test.model_copy(update={"histograms": dict(zip(test.histograms, map(tuple, weights.tolist()), strict=True))})
