"""The rows of a table that make usable points, with an account of the others."""

from dataclasses import dataclass

import numpy as np

from classifier.files.tables import placeholders
from classifier.files.tables.cells import BLANK, positions
from classifier.files.tables.reading import DataTable
from classifier.model.sources import PointsRecipe, Source
from classifier.support import typed
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import unknown


@dataclass(frozen=True)
class Placeholder:
    """A number that stood for "no value" in a column, and the rows that it cost."""

    column: str
    value: float
    rows: list[int]


@dataclass(frozen=True, eq=False)
class PointRows:
    coordinates: Floats
    feature: Floats
    first: Flags  # Whether each point is in class 1.
    lines: Integers  # Each point's row in the file.
    set_aside: list[int]
    placeholders: list[Placeholder]


def usable_rows(table: DataTable, recipe: PointsRecipe) -> PointRows:
    codes, labels = table.column(recipe.label).labels
    if (positive := positions([recipe.positive], labels)[0]) == BLANK:
        raise unknown("label", recipe.positive, labels)
    numbers = {name: table.column(name).numbers for name in (recipe.x, recipe.y, recipe.feature)}
    readable = (np.abs([*numbers.values()]) < 1e100).all(axis=0) & (codes != BLANK)
    marks = {name: _marked(values, name, recipe) for name, values in numbers.items()}
    if recipe.usual_missing:
        numbers[recipe.label] = np.array([*map(_label_number, labels), np.nan])[codes]
        marks[recipe.label] = placeholders.are_usual(numbers[recipe.label]) & (codes != positive)
    found = [
        Placeholder(name, float(value), table.lines[numbers[name] == value].tolist())
        for name, marked in marks.items()
        for value in np.unique(numbers[name][marked])
    ]
    kept = readable & ~np.any([*marks.values()], axis=0)
    return PointRows(
        np.column_stack([numbers[recipe.x], numbers[recipe.y]])[kept],
        numbers[recipe.feature][kept],
        codes[kept] == positive,
        table.lines[kept],
        table.lines[~kept].tolist(),
        found,
    )


def _marked(values: Floats, column: str, recipe: PointsRecipe) -> Flags:
    """Which values are the user's placeholders, or usual ones that cannot belong with the other values."""
    marked = Source(column=column, continuous=True, missing=recipe.missing).marks(values)
    if not recipe.usual_missing:
        return marked
    rest = np.where(marked, np.nan, values)
    return marked | Source(column=column, continuous=True, missing=tuple(placeholders.suspected(rest))).marks(values)


def _label_number(label: str) -> float:
    bare = typed.bare_number(label)
    return typed.to_float(bare, ".") if bare and "," not in bare else np.nan
