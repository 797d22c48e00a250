"""The lattice that a grid's rows lie on, if they lie on one."""

import numpy as np
from scipy.spatial import KDTree

from classifier.spatial.survey.kriging import nearest
from classifier.support.arrays import Floats

_SLACK = 0.2  # Of a step, by which rounding may have moved a coordinate.
_NEARLY_ALL = 0.9


def steps(coordinates: Floats) -> Floats | None:
    """A cell's width and height, if the lattice runs along x and y."""
    found = []
    for values in (np.unique(each) for each in coordinates.T):
        # One column's coordinate may differ between rows in its last digits.
        values = values[np.diff(values, prepend=-np.inf) > 1e-7 * np.ptp(values)]
        if len(values) < 2:
            return None
        gaps = np.diff(values)
        step = np.ptp(values) / np.round(gaps / gaps[gaps < 1.6 * gaps.min()].mean()).sum()
        places = (values - values[0]) / step
        if np.abs(places - places.round()).max() > _SLACK:
            return None
        found.append(step)
    room = np.prod(np.ptp(coordinates, axis=0) / found + 1)
    return np.array(found) if room < 100 * len(coordinates) else None


def squares(coordinates: Floats, geographic: bool) -> Floats | None:
    """Cells by corners by x and y, if the lattice is square but turned, as a projected one is in degrees."""
    shrinking = np.cos(np.radians(coordinates[:, 1])).clip(0.01) if geographic else np.ones(len(coordinates))
    tree = KDTree(coordinates * [np.median(shrinking), 1])
    near = nearest(tree, tree.data, 6)[1]
    # As complex numbers, in which a unit east is as long as a unit north.
    x, y = np.moveaxis(coordinates[near[:, 1:]] - coordinates[:, None], 2, 0)
    offsets = x * shrinking[:, None] + 1j * y
    usual, sides = np.median(np.abs(offsets), axis=0), offsets[:, 0]
    whole = np.abs(np.abs(sides) - usual[0]) < _SLACK * usual[0]
    if whole.mean() < _NEARLY_ALL or len(usual) < 5 or abs(usual[4] / usual[0] - 2**0.5) > _SLACK:
        return None
    sides = sides[whole][KDTree(tree.data[whole]).query(tree.data)[1]]  # A cell that stands apart copies the nearest.
    corners = sides[:, None] * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2
    return np.asarray(coordinates[:, None] + np.stack([corners.real / shrinking[:, None], corners.imag], axis=2))
