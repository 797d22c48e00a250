"""A survey's map: each cell's chances, the error to expect, and where to sample next."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from classifier.files.study_file import FilePath
from classifier.files.tables import header
from classifier.files.tables.reading import TableSource, read_table
from classifier.spatial.survey import areas, readings, sites, uncertainty
from classifier.spatial.survey.areas import Area
from classifier.spatial.survey.columns import names_rows
from classifier.spatial.survey.rows import PointRows
from classifier.spatial.survey.rule import Rule
from classifier.support import limits, notebook
from classifier.support.arrays import Floats, Integers, normalised
from classifier.support.errors import StudyError, quoted
from classifier.support.progress import Progress, ignore

if TYPE_CHECKING:
    from classifier.spatial.survey.points import PointsFit

_RANKED = 30  # Sites that an outlook starts with.


@dataclass(frozen=True, eq=False)
class Outlook:
    """The map's expected error after so many more samples, from none."""

    samples: Integers
    errors: Floats

    def samples_needed(self, target: float) -> int | None:
        """None if the most that were tried fall short."""
        if not 0 < target < 1:
            raise StudyError(f"The target error cannot be {quoted(target)}. Give a share between 0 and 1.")
        if target < self.errors[-1]:
            return None
        return int(np.ceil(np.expm1(np.interp(-target, -self.errors, np.log1p(self.samples))) - 1e-9))


@dataclass(frozen=True, eq=False, repr=False)
class SurveyMap:
    fit: PointsFit
    area: Area
    chances: Floats  # Cells by classes.

    @classmethod
    def of(cls, fit: PointsFit, area: Area) -> SurveyMap:
        return cls(fit, area, fit.rule.posteriors(fit.rows.surface.places(area.coordinates), area.features))

    @property
    def points(self) -> PointRows:
        return self.fit.rows

    @property
    def rule(self) -> Rule:
        return self.fit.rule

    @cached_property
    def decided(self) -> Integers:
        return np.asarray(self.chances.argmax(axis=1))

    @cached_property
    def errors(self) -> Floats:
        """Each cell's chance of being wrong."""
        return np.asarray(1 - self.chances.max(axis=1))

    @cached_property
    def shares(self) -> Floats:
        """Each cell's share of the ground."""
        return normalised(self.points.surface.areas(self.area.coordinates))

    @property
    def error(self) -> float:
        """The share of the ground that is expected to be wrong."""
        return float(self.shares @ self.errors)

    @cached_property
    def standard_error(self) -> float:
        """Of `error`, as an estimate of the share of the ground that this map has wrong."""
        rows, wrong = self.rule.mistakes(self.area.features)
        tuning = uncertainty.of_tuning(self.rule.samples.places[rows, :2], wrong, len(rows) / len(np.unique(rows)))
        return math.hypot(self.error * tuning, uncertainty.of_unseen_ground(self._ground, self.chances, self.shares))

    @property
    def measured(self) -> float:
        """The share of the ground that has a feature."""
        return float(self.shares @ (~np.isnan(self.area.features)).any(axis=1))

    @cached_property
    def picture(self) -> tuple[Floats, Floats, Integers]:
        return self.area.picture(self.points.surface.aspect)

    def frame(self) -> pd.DataFrame:
        """A row for each cell."""
        classes = self.points.classes
        decided = pd.Categorical.from_codes(self.decided, pd.Index(classes))
        chances = {f"P({name})": each for name, each in zip(classes, self.chances.T, strict=True)}
        return self._with_coordinates(
            self.area.coordinates, {"class": decided, "chance of error": self.errors, **chances}
        )

    def next_sites(
        self, count: int = 10, candidates: TableSource | None = None, *, progress: Progress = ignore
    ) -> pd.DataFrame:
        """Best first: what each takes off the map's error, given those before it, and the error that is then left.

        They are chosen among the map's cells or the rows of `candidates`, which then give their `row` and any name.
        """
        count, surface = limits.whole_number(count, "number of sites", 1, limits.NEXT_SITES), self.points.surface
        coordinates, about = (self.area.coordinates, {}) if candidates is None else places_in(candidates, self.points)
        ranked = [*sites.ranked(self._ground, surface.places(coordinates), count, progress)]
        if not ranked:
            raise StudyError("Every site that could be chosen is already sampled. Give others.")
        chosen, gains = (np.array(each) for each in zip(*ranked, strict=True))
        columns = {"gain": gains, "error after": (self.error - gains.cumsum()).clip(0)}
        frame = self._with_coordinates(
            coordinates[chosen], columns | {name: each[chosen] for name, each in about.items()}, as_given=bool(about)
        )
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="rank"))

    def outlook(self, chosen: pd.DataFrame | None = None) -> Outlook:
        """It starts with the `chosen` sites of `next_sites`, and goes on anywhere on the map."""
        chosen = self.next_sites(_RANKED) if chosen is None else chosen
        places = self.points.surface.places(chosen.iloc[:, :2].to_numpy())
        steps = [(0, self.error), *enumerate(chosen.iloc[:, 3], 1), *sites.outlook(self._ground, places)]
        samples, errors = (np.array(each) for each in zip(*steps, strict=True))
        return Outlook(samples, np.minimum.accumulate(errors))

    def samples_needed(self, target: float) -> int | None:
        """How many more samples would bring the error down to a target. None if more alone would not."""
        return self.outlook().samples_needed(target)

    def save(self, path: FilePath, next_sites: pd.DataFrame | None = None, crs: str = "") -> None:
        """As a GeoPackage of the cells, the samples and any next sites.

        `crs` is such as "EPSG:28992". By default, it is the one that the outline's file declares.
        """
        from classifier.files.study_file import write_atomically
        from classifier.spatial.survey import geopackage

        if not str(path).lower().endswith(".gpkg"):
            raise StudyError(f"A map is saved as a GeoPackage. End {path} in .gpkg, or write `frame()` as CSV.")
        write_atomically(path, geopackage.content(self, next_sites, crs))

    def __repr__(self) -> str:
        return f"A map of {len(self.chances):,} cells, with an error of {self.error:.3f} ± {self.standard_error:.3f}"

    def _repr_html_(self) -> str:
        mapped = np.bincount(self.decided, self.shares, len(self.points.classes))
        shares = {"share of the map": mapped, "expected share of the ground": self.shares @ self.chances}
        return notebook.shown(repr(self), pd.DataFrame(shares, pd.Index(self.points.classes, name="class")))

    @cached_property
    def _ground(self) -> sites.Ground:
        labels = self.rule.labels_with_drift if self.measured > 0.5 else self.rule.labels_alone
        cells = self.points.surface.places(self.area.coordinates)
        return sites.Ground(labels.field.structure, self.points.places, cells, self.shares * self.errors)

    def _with_coordinates(
        self, coordinates: Floats, columns: dict[str, object], as_given: bool = False
    ) -> pd.DataFrame:
        x, y = coordinates.T
        if self.points.surface.geographic and not as_given:
            west = 0 if self.points.coordinates[:, 0].max() > 180 else -180
            x = np.where((x < west) | (x > west + 360), (x - west) % 360 + west, x)
        names = header.distinct_names([self.points.recipe.x, self.points.recipe.y, *columns])
        return pd.DataFrame(dict(zip(names, (x, y, *columns.values()), strict=True)))


def places_in(candidates: TableSource, points: PointRows) -> tuple[Floats, dict[str, Any]]:
    """The coordinates of the rows that have them; and those rows' numbers, and any column that names them."""
    table = read_table(candidates)
    limits.require_at_most(len(table.lines), limits.MAP_CELLS, "sites")
    coordinates = readings.stacked(readings.coordinates_in(table, points.recipe), len(table.lines))
    placed = ~np.isnan(coordinates).any(axis=1)
    areas.require_near(points, coordinates[placed], "list of sites")
    naming = next((each for each in table.columns if names_rows(each)), None)
    names = {"name": naming.cells[placed].astype(object)} if naming else {}
    return coordinates[placed], {"row": table.lines[placed]} | names
