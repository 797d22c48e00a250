"""A user's own points: the rule that they teach, how well it does, and the maps that it gives."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from classifier.data.case_tables import beside_its_table
from classifier.files import outline_file
from classifier.files.outline_file import Outline
from classifier.files.tables.reading import DataTable, TableSource, parse, read_file, read_table
from classifier.model.sources import PointsRecipe, TableFile
from classifier.model.spatial_settings import Setup, SpatialSettings
from classifier.model.study import Study, require_study
from classifier.spatial.simulation import Check
from classifier.spatial.survey import areas, as_layout, held_out, kriging, outlines, readings, unlabelled, variograms
from classifier.spatial.survey.estimates import Estimate
from classifier.spatial.survey.maps import SurveyMap, places_in
from classifier.spatial.survey.missing import Missing, as_texts
from classifier.spatial.survey.rows import Placeholder, PointRows, usable_rows
from classifier.spatial.survey.rule import Rule
from classifier.spatial.survey.studies import study_of
from classifier.spatial.survey.variograms import Variogram
from classifier.support import notebook
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import StudyError, counted, listing, quoted, unknown
from classifier.support.memo import Memo
from classifier.support.progress import Progress, ignore

OutlineSource = TableSource | shapely.Geometry | Outline


@dataclass(frozen=True, eq=False, repr=False)
class PointsFit:
    """Each part is worked out when it is first wanted."""

    rows: PointRows
    setup: Setup  # For the model of the features' correlation.
    _held_out: Memo = field(default_factory=lambda: Memo(1))
    _variograms: Memo = field(default_factory=lambda: Memo(8))

    @cached_property
    def rule(self) -> Rule:
        return Rule(self.rows.places, self.rows.features, self.rows.truth, len(self.classes), self._curve)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.rows.classes

    @property
    def set_aside(self) -> list[int]:
        return self.rows.set_aside

    @property
    def placeholders(self) -> list[Placeholder]:
        return self.rows.placeholders

    def predict(self, table: TableSource) -> pd.DataFrame:
        """The table, with a decision, any remark and each class's chance. A site is judged by the features it has."""
        read = read_table(table)
        return beside_its_table(table, read, unlabelled.decisions(read, self.rows, self.rule))

    def map(self, outline: OutlineSource | None = None, grid: TableSource | None = None) -> SurveyMap:
        """Within an outline, or the points' own; on a grid's cells and from its features, if there is one."""
        if isinstance(outline, str | os.PathLike):
            outline = self.outline_in(*read_file(outline))
        elif isinstance(outline, shapely.Geometry):
            outline = outline_file.as_outline([outline])
        elif not isinstance(outline, Outline | None):
            outline = outline_file.of_corners(self._corners(read_table(outline)))
        cells = None if grid is None else unlabelled.sites_in(read_table(grid), self.rows, self.rule)
        return SurveyMap.of(self, areas.area_of(self.rows, outline, cells))

    def outline_in(self, content: bytes, origin: TableFile) -> Outline:
        return outline_file.read(content, origin.file, lambda: self._corners(parse(content, origin)))

    def next_sites(self, count: int = 10, candidates: TableSource | None = None) -> pd.DataFrame:
        """As `SurveyMap.next_sites`, for a map that takes in the points and all the candidates."""
        if candidates is None:
            return self.map().next_sites(count)
        table = read_table(candidates)
        every = np.concatenate([self.rows.coordinates, places_in(table, self.rows)[0]])
        return self.map(outlines.around(self.rows.surface.unbroken(every))).next_sites(count, table)

    def held_out(self, progress: Progress = ignore) -> Integers:
        """Rules by points: each one's decision, with everything fitted without the point's fold."""
        rows = self.rows
        return self._held_out.get(
            0, lambda: held_out.decisions(rows.places, rows.features, rows.truth, self._curve, progress)
        )

    @property
    def is_scored(self) -> bool:
        return self._held_out.peek(0) is not None

    @property
    def errors(self) -> dict[str, Check]:
        """By rule, on held-out points."""
        wrong = (self.held_out() != self.rows.truth).sum(axis=1).tolist()
        names = held_out.rule_names(len(self.rows.measures))
        return {name: Check(count, len(self.rows.truth)) for name, count in zip(names, wrong, strict=True)}

    @property
    def wrong(self) -> Flags:
        """Which points the spatial rule gets wrong, held out."""
        return np.asarray(self.held_out()[0] != self.rows.truth)

    @property
    def confusion(self) -> pd.DataFrame:
        """Counts of held-out points, by true class (rows) and the spatial rule's decision."""
        size = len(self.classes)
        counts = np.bincount(self.rows.truth * size + self.held_out()[0], minlength=size**2).reshape(size, size)
        return pd.DataFrame(counts, pd.Index(self.classes, name="truth"), pd.Index(self.classes, name="decision"))

    @property
    def variogram_names(self) -> list[str]:
        """The label; and with features, what they leave of it, and each of them."""
        label = self.rows.recipe.label
        features = [name for name, usable in zip(self.rows.feature_names, self.rule.usable, strict=True) if usable]
        return [label, *features, *[f"{label}, after the features"] * bool(features)]

    def variogram(self, name: str | None = None) -> Variogram:
        """By default, of the label. A feature taken as its logarithm also goes by its column's name."""
        names = self.variogram_names
        name = next((each for each in (name or names[0], f"log {name}") if each in names), name or "")
        if name not in names:
            raise unknown("variogram of", name, names)
        if (place := names.index(name)) in (0, len(names) - 1):
            return self._variograms.get(name, lambda: variograms.of_classes(self.rule, name, with_drift=place > 0))
        return self._variograms.get(name, lambda: variograms.of_feature(self.rule, name, place - 1))

    @cached_property
    def spacing(self) -> float:
        """Of the lattice that has neighbours as near as these points do. In km, on the globe."""
        return as_layout.spacing(self.rule.samples)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """By parameter, as a layout's set-up has them, with the range in spacings. Without features, only one."""
        of_features = as_layout.of_features(self.rule.features, self.spacing) if self.rows.measures else {}
        return of_features | {"clustering": as_layout.clustering(self.rule.samples)}

    @property
    def parameters(self) -> dict[str, float]:
        """A set-up that fits the points. Those in `undetermined` are not estimates: other values fit too."""
        return {name: estimate.value for name, estimate in self.estimates.items()}

    @property
    def undetermined(self) -> list[str]:
        return [name for name, estimate in self.estimates.items() if not estimate.determined]

    def study(self, name: str | None = None) -> Study:
        """A spatial study of these points, to save. By default it is named after their file."""
        return study_of(self.rows.recipe, SpatialSettings(a=self.setup), name)

    def as_dict(self) -> dict[str, Any]:
        recipe = self.rows.recipe
        scores = {
            rule: {"error": check.rate, "standard_error": check.standard_error} for rule, check in self.errors.items()
        }
        return self.parameters | {
            "undetermined": self.undetermined,
            "intervals": {name: {"low": each.low, "high": each.high} for name, each in self.estimates.items()},
            "columns": recipe.model_dump(mode="json", include={"x", "y", "feature", "label"}),
            "logarithms": [*recipe.logged],
            "spacing": self.spacing,
            "points": len(self.rows.truth),
            "classes": [*self.classes],
            "set_aside": self.set_aside,
            "placeholders": [asdict(each) for each in self.placeholders],
            "held_out": scores,
            "confusion": self.confusion.to_numpy().tolist(),
        }

    def __repr__(self) -> str:
        sizes = (len(self.rows.truth), "point"), (len(self.classes), "class"), (len(self.rows.measures), "feature")
        return f"A survey of {listing(counted(*each) for each in sizes)}"

    def _repr_html_(self) -> str:
        errors = {rule: (each.rate, each.standard_error) for rule, each in self.errors.items()}
        scores = pd.DataFrame.from_dict(errors, orient="index", columns=["held-out error", "standard error"])
        return notebook.shown(repr(self), scores, self.confusion)

    @cached_property
    def _curve(self) -> Floats:
        return kriging.curve(self.setup.model, self.setup.smoothness)

    def _corners(self, table: DataTable) -> Floats:
        corners = readings.stacked(readings.coordinates_in(table, self.rows.recipe), len(table.lines))
        if (lacking := np.isnan(corners).any(axis=1)).any():
            raise StudyError(
                f"Row {table.lines[lacking][0]} of the outline lacks a coordinate. Complete it, or delete it."
            )
        return corners


def fit_points(
    data: TableSource,
    x: str,
    y: str,
    feature: str | Sequence[str] | None,
    label: str,
    positive: object = None,
    log: bool | str | Sequence[str] = False,
    geographic: bool | None = None,
    setup: Setup | None = None,
    missing: Missing = None,
    usual_missing: bool = True,
) -> PointsFit:
    """Every label is a class, unless `positive` names one to set against all the others.

    `log` is true to take every feature as its logarithm, or names those to take so. `setup` gives the features'
    correlation model. `missing` are numbers that stand for no value. The usual ones, such as −9999, do as well,
    unless `usual_missing` is false.
    """
    table = read_table(data)
    chosen = {
        "x": x,
        "y": y,
        "feature": () if feature is None else feature if isinstance(feature, str | int) else [*feature],
        "label": label,
        "positive": None if positive is None else str(positive),
        "log": [log] if isinstance(log, str) else log,
        "geographic": geographic,
        "missing": as_texts(missing),
        "usual_missing": usual_missing,
    }
    return _fitted(table, PointsRecipe.checked(table.origin.document() | chosen), setup or Setup())


def fit_study(study: Study, data: TableSource) -> PointsFit:
    """With the columns and the choices that a study has for its points."""
    if (recipe := require_study(study, of_any_kind=True).points) is None:
        raise StudyError(f"{quoted(study.name)} has no points. Use fit_points.")
    table = read_table(data, **recipe.reading)
    return _fitted(table, recipe.model_copy(update=dict(table.origin)), study.spatial.a)


def _fitted(table: DataTable, recipe: PointsRecipe, setup: Setup) -> PointsFit:
    return PointsFit(usable_rows(table, recipe), Setup(model=setup.model, smoothness=setup.smoothness))
