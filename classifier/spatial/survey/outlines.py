"""The ground that a map covers, and its cells."""

import math
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from classifier.support import typed
from classifier.support.arrays import Floats


def around(coordinates: Floats) -> Any:
    """The convex hull, widened by half the spacing that the points would have if they were spread evenly."""
    hull: Any = shapely.convex_hull(shapely.linestrings(coordinates))
    spacing = max(math.sqrt(hull.area / len(coordinates)), hull.length / len(coordinates) / 2)
    return shapely.buffer(hull, spacing / 2, quad_segs=3)


def cells(outline: Any, side: int, aspect: float = 1) -> tuple[Floats, Floats]:
    """The centres of the cells inside, and a cell's width and height. `aspect` is a unit of y's length, in x's.

    An outline that fills little of its box, such as a river's, gets finer cells.
    """
    left, bottom, right, top = outline.bounds
    spans = np.array([right - left, top - bottom])
    longest = max(spans[0], aspect * spans[1]) / side
    width = min(longest, max(math.sqrt(4 * aspect * outline.area) / side, longest / 5))
    steps = np.array([typed.rounded(width, 2), typed.rounded(width / aspect, 2)])
    xs, ys = (
        (np.arange(math.floor(low / step), math.ceil(high / step)) + 0.5) * step
        for low, high, step in zip((left, bottom), (right, top), steps, strict=True)
    )
    centres = np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2).round(3 - math.floor(math.log10(steps.min())))
    shapely.prepare(outline)
    return centres[shapely.contains_xy(outline, *centres.T)], steps


def gaps(coordinates: Floats) -> Floats:
    """From cells all over the points' own outline, to the nearest point."""
    centres = cells(around(coordinates), 25)[0]
    return np.asarray(KDTree(coordinates).query(centres)[0]) if len(centres) else np.zeros(1)
