"""The rows of a table that make usable points, with an account of the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.files.tables import placeholders
from classifier.files.tables.cells import BLANK, positions
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable
from classifier.model.sources import PointsRecipe
from classifier.spatial.survey import readings
from classifier.spatial.survey.coordinates import Surface, are_geographic
from classifier.spatial.survey.readings import Feature, Reading
from classifier.support import limits, typed
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import StudyError, counted, listing, quoted, unknown

_LEAST_POINTS, _LEAST_OF_A_CLASS, _LEAST_MEASURED = 20, 4, 10
_FAR = 6  # Times as far from the middle as all but a few points.


@dataclass(frozen=True)
class Placeholder:
    """A number that stood for "no value" in a column, and its rows."""

    column: str
    value: float
    rows: list[int]


@dataclass(frozen=True, eq=False)
class PointRows:
    recipe: PointsRecipe
    surface: Surface
    classes: tuple[str, ...]
    measures: tuple[Feature, ...]
    coordinates: Floats  # As given: x and y, or longitude and latitude.
    features: Floats  # NaN where one was not measured.
    truth: Integers
    lines: Integers  # Each point's row in the file.
    set_aside: list[int]  # Rows that lack a coordinate or the label, or are stray.
    lacking: dict[str, list[int]]  # Those rows by the column that they lack, unless a placeholder stands there.
    stray: list[int]  # Those of them that lie far from all the others.
    placeholders: list[Placeholder]
    unreadable: dict[str, list[int]]  # By feature, the rows whose text was taken as a blank.

    @cached_property
    def places(self) -> Floats:
        return self.surface.places(self.coordinates)

    @property
    def feature_names(self) -> list[str]:
        return [name for each in self.measures for name in each.names]


def usable_rows(table: DataTable, recipe: PointsRecipe) -> PointRows:
    limits.require_at_most(len(table.lines), limits.POINTS, "points")
    recipe = _in_the_tables_spelling(table, recipe)
    measures = tuple(Feature.of(table.column(name), name in recipe.logged) for name in recipe.features)
    limits.require_at_most(sum(len(each.names) for each in measures), limits.FEATURES, "features")
    axes = [readings.numbers(table.column(name), recipe) for name in (recipe.x, recipe.y)]
    measured = [readings.of_feature(table.column(each.column), each, recipe) for each in measures]
    codes, labels, unlabelled = _classes(table.column(recipe.label), recipe)
    coordinates, features = (readings.stacked(each, len(codes)) for each in (axes, measured))
    kept = np.asarray(np.isfinite(coordinates).all(axis=1) & (codes != BLANK))
    stray = _stray(coordinates, kept)
    kept &= ~stray
    present, truth = np.unique(codes[kept], return_inverse=True)
    classes = tuple(labels[each] for each in present)
    _require_enough(classes, truth, recipe)
    _require_room(coordinates[kept], features.shape[1], len(classes))
    for reading in measured:
        _require_measured(reading, kept, table.lines)
    marks = [*((each.name, each.placeholders) for each in (*axes, *measured)), (recipe.label, unlabelled)]
    needed = {each.name: np.isnan(each.values[:, 0]) for each in axes} | {recipe.label: codes == BLANK}
    blanks = {name: needed[name] & ~np.any([*found.values()], axis=0) for name, found in marks if name in needed}
    return PointRows(
        recipe=recipe,
        surface=Surface.of(coordinates[kept], are_geographic(recipe, coordinates[kept])),
        classes=classes,
        measures=measures,
        coordinates=coordinates[kept],
        features=features[kept],
        truth=truth,
        lines=table.lines[kept],
        set_aside=table.lines[~kept].tolist(),
        stray=table.lines[stray].tolist(),
        lacking={name: rows for name, blank in blanks.items() if (rows := table.lines[blank].tolist())},
        placeholders=[
            Placeholder(name, value, table.lines[rows].tolist())
            for name, found in marks
            for value, rows in found.items()
        ],
        unreadable={each.name: rows for each in measured if (rows := table.lines[each.unreadable & kept].tolist())},
    )


def _stray(coordinates: Floats, kept: Flags) -> Flags:
    """A row at 0, 0, or one that has lost a digit. More than a very few far rows are a design, and stay."""
    found, few = np.zeros(len(kept), bool), 2 + int(kept.sum()) // 500
    if kept.sum() >= _LEAST_POINTS:
        offsets = np.abs(coordinates[kept] - np.quantile(coordinates[kept], 0.5, axis=0, method="lower"))
        if np.abs(coordinates[kept]).max() <= 360:  # They may be longitudes, either side of the date line.
            offsets = np.minimum(offsets, np.abs(360 - offsets))
        apart = offsets.max(axis=1)
        found[kept] = apart > _FAR * (np.sort(apart)[-1 - few] or np.inf)
    return found


def _in_the_tables_spelling(table: DataTable, recipe: PointsRecipe) -> PointsRecipe:
    """A column may have been given by its number, or in another case."""
    recipe.require_distinct_columns()
    changes: dict[str, object] = {role: table.column(getattr(recipe, role)).name for role in ("x", "y", "label")}
    features = tuple(table.column(name).name for name in recipe.features)
    changes["feature"] = features[0] if isinstance(recipe.feature, str) else features
    if not isinstance(recipe.log, bool):
        changes["log"] = logged = tuple(table.column(name).name for name in recipe.log)
        for name in (each for each in logged if each not in features):
            raise StudyError(f"{quoted(name)} is to be taken as its logarithm, but is not a feature. Add it to them.")
    spelt = recipe.model_copy(update=changes)
    spelt.require_distinct_columns()
    return spelt


def _classes(column: Column, recipe: PointsRecipe) -> tuple[Integers, list[str], dict[float, Flags]]:
    """Each row's class or BLANK, the classes' names, and the placeholders among the labels."""
    codes, labels = column.labels
    positive = BLANK if recipe.positive is None else positions([recipe.positive], labels)[0]
    if recipe.positive is not None and positive == BLANK:
        raise unknown("label", recipe.positive, labels)
    numbers = np.array([*map(_label_number, labels), np.nan])[codes]
    marked = placeholders.are_usual(numbers) & recipe.usual_missing
    marked |= np.isin(numbers, [*map(typed.number, recipe.missing)]) & (numbers < 0)  # A class may well be called 0.
    marked &= codes != positive
    found = {float(each): numbers == each for each in np.unique(numbers[marked])}
    blank = marked | (codes == BLANK)
    if positive == BLANK:
        return np.where(blank, BLANK, codes), labels, found
    others = [labels[each] for each in np.unique(codes[~blank]) if each != positive]
    rest = others[0] if len(others) == 1 else f"not {labels[positive]}"
    return np.where(blank, BLANK, codes != positive), [labels[positive], rest], found


def _label_number(label: str) -> float:
    bare = typed.bare_number(label)
    return typed.to_float(bare, ".") if bare and "," not in bare else np.nan


def _require_enough(classes: tuple[str, ...], truth: Integers, recipe: PointsRecipe) -> None:
    if len(classes) > limits.POINT_CLASSES:
        raise StudyError(
            f"{quoted(recipe.label)} has {len(classes):,} different labels, past the limit of {limits.POINT_CLASSES}. "
            "Choose the column that names each point’s class."
        )
    sizes = np.bincount(truth)
    if len(truth) < _LEAST_POINTS or (sizes >= _LEAST_OF_A_CLASS).sum() < 2:
        shares = listing((f"{size:,} of {quoted(name)}" for name, size in zip(classes, sizes, strict=True)), most=4)
        raise StudyError(
            f"{counted(len(truth), 'row')} {'has' if len(truth) == 1 else 'have'} both coordinates and a label"
            f"{shares and ': '}{shares}. Give {_LEAST_POINTS} or more, with {_LEAST_OF_A_CLASS} in each of two classes."
        )


def _require_room(coordinates: Floats, features: int, classes: int) -> None:
    if not np.ptp(coordinates, axis=0).all():
        raise StudyError("A coordinate is the same at every point. Choose other columns.")
    if features and (needed := 2 * features + classes) > len(coordinates):
        raise StudyError(
            f"{counted(features, 'feature')} and {classes} classes need {needed} points, and there are "
            f"{len(coordinates)}. Use fewer features."
        )


def _require_measured(reading: Reading, kept: Flags, lines: Integers) -> None:
    if (faulty := reading.without_logarithm & kept).any():
        raise StudyError(
            f"{quoted(reading.name)} is zero or less in row {lines[faulty][0]}, and so has no logarithm. "
            "Take it as it is, or name that value as a placeholder."
        )
    values = reading.values[kept & ~np.isnan(reading.values[:, 0])]
    if len(values) < _LEAST_MEASURED:
        raise StudyError(
            f"{quoted(reading.name)} is known at only {counted(len(values), 'point')}. Leave it out of the features."
        )
    if not np.ptp(values, axis=0).any():
        raise StudyError(f"{quoted(reading.name)} is the same at every point. Leave it out of the features.")
