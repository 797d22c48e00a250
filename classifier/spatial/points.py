"""A user's own points: their spatial parameters, and how well each rule classifies them."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from classifier.data.folds import fold_numbers
from classifier.files.tables.reading import DataTable, TableSource, read_table
from classifier.model.sources import PointsRecipe
from classifier.model.spatial_settings import Setup
from classifier.spatial import estimation
from classifier.spatial.coordinates import are_geographic, places_of
from classifier.spatial.estimates import Estimate, estimates_of
from classifier.spatial.missing import Missing, as_texts
from classifier.spatial.point_rows import Placeholder, PointRows, usable_rows
from classifier.spatial.profile import profile_of
from classifier.spatial.simulation import Check, discriminant
from classifier.support import limits
from classifier.support.arrays import Flags, Floats
from classifier.support.errors import StudyError, quoted

_LATTICE_REACH = (1 + math.sqrt(2)) / 2  # The mean distance to a unit lattice's eight nearest points.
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
    placeholders: list[Placeholder]  # Which account for some of those rows.
    estimates: dict[str, Estimate]  # By parameter, as a set-up has them, with the range in lattice spacings.

    @property
    def parameters(self) -> dict[str, float]:
        """A set-up that fits the points. Those in `undetermined` are not estimates: other values fit too."""
        return {name: estimate.value for name, estimate in self.estimates.items()}

    @property
    def undetermined(self) -> list[str]:
        return [name for name, estimate in self.estimates.items() if not estimate.determined]

    def error_map(self) -> tuple[Floats, Floats, Floats]:
        """Steps along x and y, and the rule's error at each: NaN far from every point."""
        xs, ys = np.linspace(self.coordinates.min(axis=0), self.coordinates.max(axis=0), _MAP_SIDE).T
        places = places_of(np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2), self.geographic)
        near = self.field.tree.query(places)[0] < 1.5 * self.spacing
        return xs, ys, np.where(near, self.field.error(places), np.nan).reshape(_MAP_SIDE, _MAP_SIDE)

    def as_dict(self) -> dict[str, Any]:
        scores = {
            rule: {"error": check.rate, "standard_error": check.standard_error} for rule, check in self.errors.items()
        }
        return self.parameters | {
            "undetermined": self.undetermined,
            "intervals": {name: {"low": each.low, "high": each.high} for name, each in self.estimates.items()},
            "columns": self.recipe.columns,
            "spacing": self.spacing,
            "points": len(self.wrong),
            "set_aside": self.set_aside,
            "placeholders": [asdict(each) for each in self.placeholders],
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
    missing: Missing = None,
    usual_missing: bool = True,
) -> PointsFit:
    """`positive` is the label of class 1, against all others. `setup` gives the correlation model.

    `missing` are numbers that stand for no value in a coordinate or the feature. The usual ones, such as −9999,
    are set aside as well, unless `usual_missing` is false.
    """
    table = read_table(data)
    chosen = {
        "x": x,
        "y": y,
        "feature": feature,
        "label": label,
        "positive": str(positive),
        "log": log,
        "geographic": geographic,
        "missing": as_texts(missing),
        "usual_missing": usual_missing,
    }
    return from_recipe(table, PointsRecipe.checked(table.origin.document() | chosen), setup or Setup())


def from_recipe(table: DataTable, recipe: PointsRecipe, shape: Setup) -> PointsFit:
    limits.require_at_most(len(table.lines), limits.POINTS, "points")
    # A column may have been given by its number, or in another case.
    recipe = recipe.model_copy(update={role: table.column(name).name for role, name in recipe.columns.items()})
    recipe.require_four_columns()
    rows = usable_rows(table, recipe)
    _require_enough(rows, recipe)
    geographic = are_geographic(recipe, rows.coordinates)
    places, first = places_of(rows.coordinates, geographic), rows.first
    feature = np.log(rows.feature) if recipe.log else rows.feature
    profile = profile_of(estimation.fit(shape, places, feature, first))
    field, folds = profile.field, 20 if len(first) <= 300 else 5
    wrong = _held_out_decisions(shape, places, feature, first, folds) != first
    reach = estimation.nearest(field.tree, places, estimation.NEIGHBOURS + 1)[0][:, 1:].mean(axis=1)
    spacing = float(np.median(reach) or reach.mean() or field.range) / _LATTICE_REACH
    return PointsFit(
        recipe=recipe,
        geographic=geographic,
        coordinates=rows.coordinates,
        field=field,
        spacing=spacing,
        errors={rule: Check(int(each.sum()), len(first)) for rule, each in zip(RULES, wrong, strict=True)},
        wrong=wrong[0],
        folds=folds,
        set_aside=rows.set_aside,
        placeholders=rows.placeholders,
        estimates=estimates_of(profile, spacing),
    )


def _require_enough(rows: PointRows, recipe: PointsRecipe) -> None:
    first, feature = rows.first, rows.feature
    if len(first) < _LEAST_POINTS or min(first.sum(), (~first).sum()) < _LEAST_OF_A_CLASS:
        raise StudyError(
            f"There are {first.sum()} usable points of {quoted(recipe.positive)} and {(~first).sum()} others. "
            f"Give {_LEAST_POINTS} or more, with {_LEAST_OF_A_CLASS} of each."
        )
    if recipe.log and feature.min() <= 0:
        raise StudyError(
            f"{quoted(recipe.feature)} is {feature.min():g} in row {rows.lines[feature.argmin()]}, which has "
            "no logarithm. Turn the transform off, or name that value as a placeholder."
        )
    if not np.ptp(feature) or not np.ptp(rows.coordinates, axis=0).all():
        raise StudyError("The feature, or a coordinate, is the same at every point. Choose other columns.")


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
