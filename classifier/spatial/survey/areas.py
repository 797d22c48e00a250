"""The cells that a map is made of: a lattice inside an outline, or the rows of a grid of features."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from classifier.files.outline_file import Outline
from classifier.spatial.survey import lattices, outlines
from classifier.spatial.survey.rows import PointRows
from classifier.spatial.survey.unlabelled import Sites
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import StudyError, counted, listing

SIDE = 100  # Cells along a map's longer side.
_MOST_DRAWN = 160
_NEARLY_ALL = 0.9
_SLACK = 0.02  # Of an outline's breadth, by which a sample on its edge may lie outside.


@dataclass(frozen=True, eq=False)
class Area:
    coordinates: Floats  # Of the cells' centres. Longitudes run on across the date line.
    features: Floats
    steps: Floats | None  # A cell's width and height, unless the cells are strewn irregularly.
    outline: Any = None
    remarks: tuple[str, ...] = ()
    own: bool = False  # Whether the outline is the points'.
    partial: bool = False  # Whether a grid leaves out much of the ground.
    crs: str = ""  # The EPSG code that the outline's file declares.

    @property
    def given_outline(self) -> Any:
        """None unless the user gave one."""
        return None if self.own else self.outline

    def rows_outside(self, points: PointRows) -> list[int]:
        """Those of the samples that lie outside a given outline."""
        if (outline := self.given_outline) is None:
            return []
        places = shapely.points(points.surface.unbroken(points.coordinates))
        shapely.prepare(outline)
        return [*map(int, points.lines[~shapely.dwithin(outline, places, _SLACK * outline.area**0.5)])]

    def picture(self, aspect: float) -> tuple[Floats, Floats, Integers]:
        """Even steps along x and y, and the cell to draw at each: −1 for none. A fine grid is thinned."""
        tree = KDTree(self.coordinates * [1, aspect])
        low, high = self.coordinates.min(axis=0), self.coordinates.max(axis=0)
        finest = ((high - low) * [1, aspect]).max() / _MOST_DRAWN / np.array([1, aspect])
        if self.steps is None:
            apart = np.asarray(tree.query(tree.data[:: 1 + tree.n // 2000], [min(5, tree.n)])[0])
            steps, reach = finest, max(float(np.median(apart)), finest[0])
        else:
            steps, reach = self.steps * np.ceil(finest / self.steps).clip(1), 0.3 * (self.steps * [1, aspect]).min()
        xs, ys = (np.arange(*ends) for ends in zip(low, high + steps / 2, steps, strict=True))
        spots = np.stack(np.meshgrid(xs, aspect * ys), axis=2)
        found = np.asarray(tree.query(spots, distance_upper_bound=reach)[1])
        return xs, ys, np.where(found == tree.n, -1, found)


def area_of(points: PointRows, outline: Outline | None = None, grid: Sites | None = None) -> Area:
    """Without either, the points' own outline."""
    shape = None
    unbroken: Any = points.surface.unbroken
    if outline:
        require_near(points, shapely.get_coordinates(outline.shape), "outline")
        shape = shapely.make_valid(shapely.transform(outline.shape, unbroken))
    area = _of_grid(points, grid, shape) if grid else _of_outline(points, shape)
    return replace(area, crs=outline.crs) if outline else area


def _of_outline(points: PointRows, outline: Any) -> Area:
    if own := outline is None:
        outline = outlines.around(points.surface.unbroken(points.coordinates))
    centres, steps = outlines.cells(outline, SIDE, points.surface.aspect)
    centres = centres[np.abs(centres[:, 1]) < 90] if points.surface.geographic else centres
    if len(centres) < 10:
        raise StudyError("The outline is too thin to hold a map’s cells. Give a grid of sites instead.")
    return Area(centres, np.full((len(centres), points.features.shape[1]), np.nan), steps, outline, own=own)


def _of_grid(points: PointRows, grid: Sites, outline: Any) -> Area:
    kept = grid.placed
    require_near(points, grid.coordinates[kept], "grid")
    remarks = [f"Left out for lack of coordinates: {counted(int((~kept).sum()), 'row')}."] * (not kept.all())
    coordinates = points.surface.unbroken(grid.coordinates)
    if outline is not None:
        shapely.prepare(outline)
        kept &= shapely.contains_xy(outline, *coordinates.T)
    if len(np.unique(coordinates[kept][:1000], axis=0)) < 4:
        raise StudyError(f"The grid has under four cells{' inside the outline' * (outline is not None)}. Give more.")
    remarks += [f"The grid has no {listing(grid.absent, 'or')}, so the map does without."] * bool(grid.absent)
    counts = {text: int((rows & kept).sum()) for text, rows in grid.remarks.items()}
    remarks += [f"In {counted(count, 'cell')} of the grid, {text}." for text, count in counts.items() if count]
    cells, steps = coordinates[kept], lattices.steps(coordinates[kept])
    gap = _gap(points, cells, steps, outline)
    return Area(cells, grid.features[kept], steps, outline, (*[gap] * bool(gap), *remarks), partial=bool(gap))


def _gap(points: PointRows, cells: Floats, steps: Floats | None, outline: Any) -> str:
    if outline is not None and (share := _covered(cells, steps) / outline.area) < _NEARLY_ALL:
        return f"The grid covers only {share:.0%} of the outline. The rest is not mapped or scored."
    if outline is None and (share := _beyond(points, cells)) > 1 - _NEARLY_ALL:
        return f"{share:.0%} of the samples lie beyond the grid. Their ground is not mapped or scored."
    return ""


def _beyond(points: PointRows, cells: Floats) -> float:
    x, y = points.surface.unbroken(points.coordinates).T
    return float(1 - shapely.contains_xy(outlines.around(cells), x, y).mean())


def _covered(cells: Floats, steps: Floats | None) -> float:
    return float(outlines.around(cells).area if steps is None else len(cells) * steps.prod())


def require_near(points: PointRows, coordinates: Floats, what: str) -> None:
    """A file in another coordinate system would otherwise give a map that knows nothing."""
    if not len(coordinates):
        raise StudyError(f"No row of the {what} has both coordinates. Check its columns.")
    surface = points.surface
    possible = not surface.geographic or (np.abs(coordinates) <= [360, 90]).all()
    own, other = (surface.unbroken(each) for each in (points.coordinates, coordinates))
    room = np.ptp(own, axis=0).max()
    if (
        possible
        and (other.min(axis=0) < own.max(axis=0) + room).all()
        and (other.max(axis=0) > own.min(axis=0) - room).all()
    ):
        return
    raise StudyError(
        f"The {what} lies around {_middle(coordinates)}, and the points around {_middle(own)}. "
        "Save it in the points’ coordinate system."
    )


def _middle(coordinates: Floats) -> str:
    x, y = (coordinates.min(axis=0) + coordinates.max(axis=0)) / 2
    return f"({x:.7g}, {y:.7g})"
