"""Filling a smooth, positive curve from as few computed points as its accuracy allows."""

from collections.abc import Callable

import numpy as np

from classifier.support.arrays import Floats, Integers

_ABSOLUTE, _RELATIVE = 1e-5, 2e-3
_FIRST_POINTS = 7


def filled(compute: Callable[[Integers], Floats], positions: Floats) -> Floats:
    """`compute` at every position, along the first axis.

    Each gap is checked at its middle against a spline through the points so far, and halved again if
    that is off. The middles then join the spline, so the result is well inside the checked error.
    """
    count = len(positions)
    if count < 3 * _FIRST_POINTS or (np.diff(positions) <= 0).any():
        return compute(np.arange(count))
    known = np.linspace(0, count - 1, _FIRST_POINTS).round().astype(int)
    first = compute(known)
    values = np.empty((count, *first.shape[1:]))
    values[known] = first
    gaps = np.column_stack([known[:-1], known[1:]])
    while len(gaps := gaps[gaps[:, 1] - gaps[:, 0] > 1]):
        middles = gaps.sum(axis=1) // 2
        values[middles] = true = compute(middles)
        miss = np.abs(_spline(positions[known], values[known], positions[middles]) - true)
        off = (miss > np.minimum(_ABSOLUTE, _RELATIVE * true + 1e-12)).reshape(len(middles), -1).any(axis=1)
        known = np.union1d(known, middles)
        gaps = np.concatenate(
            [np.column_stack([gaps[off, 0], middles[off]]), np.column_stack([middles[off], gaps[off, 1]])]
        )
    rest = np.setdiff1d(np.arange(count), known)
    values[rest] = _spline(positions[known], values[known], positions[rest])
    return values


def _spline(known: Floats, values: Floats, wanted: Floats) -> Floats:
    from scipy.interpolate import make_interp_spline

    quintic = make_interp_spline(known, np.log(np.maximum(values, 1e-300)), k=5, check_finite=False)
    return np.asarray(np.exp(quintic(wanted).clip(max=0)))
