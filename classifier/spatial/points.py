"""A user's own points: their spatial parameters, and how well each rule classifies them."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier import limits, typed
from classifier.arrays import Flags, Floats
from classifier.data.columns import BLANK, QuestionError, positions
from classifier.data.folds import fold_numbers
from classifier.data.reading import DataTable, TableSource, read_table
from classifier.errors import StudyError, quoted, unknown
from classifier.settings import PointsRecipe
from classifier.spatial import estimation
from classifier.spatial.settings import Setup
from classifier.spatial.simulation import Check, discriminant

_EARTH_KM = 6371.0
_LATTICE_REACH = (1 + math.sqrt(2)) / 2  # The mean distance to a unit lattice's eight nearest points.
_LONGITUDE, _LATITUDE = (
    re.compile(rf"(?i)(^|[^a-z])({names})($|[^a-z])") for names in ("lon|long|lng|longitude", "lat|latitude")
)
_LEAST_POINTS, _LEAST_OF_A_CLASS, _MAP_SIDE = 20, 4, 50
RULES = ("The spatial rule", "The feature alone", "The nearest neighbour’s label")


@dataclass(frozen=True, eq=False)
class PointsFit:
    recipe: PointsRecipe
    geographic: bool
    coordinates: Floats  # As given: x and y, or longitude and latitude.
    field: estimation.Field
    spacing: float  # Of the lattice that has neighbours as near as these points do. In km, if geographic.
    errors: dict[str, Check]  # By rule, on held-out points.
    wrong: Flags  # Of the spatial rule, for each point.
    folds: int
    set_aside: list[int]  # Rows that lack a coordinate, the feature or the label.

    @property
    def parameters(self) -> dict[str, float]:
        """As a set-up has them, with the range in lattice spacings."""
        field = self.field
        deviation = math.sqrt(field.variance * (1 - field.nugget))
        found = {
            "separation": min(float(np.ptp(field.means)) / deviation, 1e3),
            "noise": math.sqrt(field.nugget / (1 - field.nugget)),
            "range": field.range / self.spacing,
            "clustering": field.clustering,
        }
        return {name: typed.rounded(value, 3) for name, value in found.items()}

    def error_map(self) -> tuple[Floats, Floats, Floats]:
        """Steps along x and y, and the rule's error at each: NaN far from every point."""
        xs, ys = np.linspace(self.coordinates.min(axis=0), self.coordinates.max(axis=0), _MAP_SIDE).T
        places = _places(np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2), self.geographic)
        near = self.field.tree.query(places)[0] < 1.5 * self.spacing
        return xs, ys, np.where(near, self.field.error(places), np.nan).reshape(_MAP_SIDE, _MAP_SIDE)

    def as_dict(self) -> dict[str, Any]:
        scores = {
            rule: {"error": check.rate, "standard_error": check.standard_error} for rule, check in self.errors.items()
        }
        return self.parameters | {
            "spacing": self.spacing,
            "points": len(self.wrong),
            "set_aside": self.set_aside,
            "held_out": scores,
        }


def fit_points(
    data: TableSource,
    x: str,
    y: str,
    feature: str,
    label: str,
    positive: object,
    log: bool = False,
    geographic: bool | None = None,
    setup: Setup | None = None,
) -> PointsFit:
    """`positive` is the label of class 1, against all others. `setup` gives the correlation model."""
    table = read_table(data)
    chosen = {
        "x": x,
        "y": y,
        "feature": feature,
        "label": label,
        "positive": str(positive),
        "log": log,
        "geographic": geographic,
    }
    return from_recipe(table, PointsRecipe.checked(table.origin.document() | chosen), setup or Setup())


def from_recipe(table: DataTable, recipe: PointsRecipe, shape: Setup) -> PointsFit:
    limits.require_at_most(len(table.lines), limits.POINTS, "points")
    numbers = np.column_stack([table.column(name).numbers for name in (recipe.x, recipe.y, recipe.feature)])
    codes, labels = table.column(recipe.label).labels
    if (positive := positions([recipe.positive], labels)[0]) == BLANK:
        raise unknown("label", recipe.positive, labels)
    whole = (np.abs(numbers) < 1e100).all(axis=1) & (codes != BLANK)
    coordinates, feature, first = numbers[whole, :2], numbers[whole, 2], codes[whole] == positive
    if len(first) < _LEAST_POINTS or min(first.sum(), (~first).sum()) < _LEAST_OF_A_CLASS:
        raise StudyError(
            f"There are {first.sum()} usable points of {quoted(recipe.positive)} and {(~first).sum()} others. "
            f"Give {_LEAST_POINTS} or more, with {_LEAST_OF_A_CLASS} of each."
        )
    if recipe.log and feature.min() <= 0:
        raise StudyError(
            f"{quoted(recipe.feature)} is {feature.min():g} in row {table.lines[whole][feature.argmin()]}, which has "
            "no logarithm. Turn the transform off."
        )
    if not np.ptp(feature) or not np.ptp(coordinates, axis=0).all():
        raise StudyError("The feature, or a coordinate, is the same at every point. Choose other columns.")
    geographic = _is_geographic(recipe, coordinates)
    places, feature = _places(coordinates, geographic), np.log(feature) if recipe.log else feature
    field, folds = estimation.fit(shape, places, feature, first), 20 if len(first) <= 300 else 5
    wrong = _held_out_decisions(shape, places, feature, first, folds) != first
    reach = estimation.nearest(field.tree, places, estimation.NEIGHBOURS + 1)[0][:, 1:].mean(axis=1)
    spacing = float(np.median(reach) or reach.mean() or field.range) / _LATTICE_REACH
    errors = {rule: Check(int(each.sum()), len(first)) for rule, each in zip(RULES, wrong, strict=True)}
    return PointsFit(
        recipe, geographic, coordinates, field, spacing, errors, wrong[0], folds, table.lines[~whole].tolist()
    )


def _is_geographic(recipe: PointsRecipe, coordinates: Floats) -> bool:
    if _LATITUDE.search(recipe.x) or _LONGITUDE.search(recipe.y):
        raise StudyError(
            f"x is {quoted(recipe.x)} and y is {quoted(recipe.y)}. Give longitude as x, and latitude as y."
        )
    named = bool(_LONGITUDE.search(recipe.x) or _LATITUDE.search(recipe.y))
    possible = bool((np.abs(coordinates) <= [360, 90]).all())
    if named and possible:
        return True
    if recipe.geographic and not possible:
        raise StudyError("These coordinates are too large for degrees. Read them as plane coordinates.")
    if (
        recipe.geographic is None
        and (np.abs(coordinates).max(axis=0) <= [360, 360]).all()
        and np.abs(coordinates).max(axis=0).min() <= 90
    ):
        raise QuestionError(
            "These coordinates could be degrees. Say whether they are longitude and latitude, or on a plane.",
            "geographic",
        )
    return bool(recipe.geographic)


def _places(coordinates: Floats, geographic: bool) -> Floats:
    """Degrees become points on a globe, in km. Chords keep every correlation model valid, and cross the date line."""
    if not geographic:
        return coordinates
    longitude, latitude = np.radians(coordinates).T
    return np.asarray(
        _EARTH_KM
        * np.column_stack(
            [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
        )
    )


def _held_out_decisions(shape: Setup, places: Floats, feature: Floats, first: Flags, folds: int) -> Flags:
    """Each rule's decision for each point, with everything fitted without that point's fold."""
    numbers, decisions = fold_numbers(first.astype(np.intp), None, folds), np.empty((len(RULES), len(first)), bool)
    for fold in range(folds):
        held, known = numbers == fold, numbers != fold
        values, labels = feature[known], first[known]
        field = estimation.fit(shape, places[known], values, labels)
        means = (values[labels].mean(), values[~labels].mean())
        variance = max(np.var(values - np.where(labels, *means), ddof=2), 1e-300)
        alone = discriminant(feature[held], *means, float(variance), math.log(labels.sum() / (~labels).sum())) >= 0
        decisions[:, held] = field.decide(places[held], feature[held]), alone, labels[field.tree.query(places[held])[1]]
    return decisions
