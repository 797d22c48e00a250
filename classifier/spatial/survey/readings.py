"""The numbers that a table has for a survey's coordinates and features."""

from dataclasses import dataclass

import numpy as np

from classifier.files.tables import placeholders
from classifier.files.tables.cells import BLANK
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable
from classifier.model.sources import PointsRecipe, Source
from classifier.spatial.survey.columns import named_coordinates
from classifier.support.arrays import Flags, Floats
from classifier.support.errors import StudyError, quoted

_MOST_LEVELS = 40


@dataclass(frozen=True)
class Feature:
    """A column of numbers, or one of labels, which gives an indicator for each label but the first."""

    column: str
    log: bool = False
    unit: str = ""
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: Column, log: bool) -> Feature:
        if column.numeric:
            return cls(column.name, log, column.unit or column.header_unit)
        if not 2 <= len(levels := column.labels[1]) <= _MOST_LEVELS:
            raise StudyError(
                f"{quoted(column.name)} holds neither numbers nor from 2 to {_MOST_LEVELS} labels. "
                "Leave it out of the features."
            )
        return cls(column.name, levels=tuple(levels))

    @property
    def names(self) -> list[str]:
        return [f"{self.column} is {each}" for each in self.levels[1:]] or ["log " * self.log + self.column]

    def column_in(self, table: DataTable) -> Column | None:
        return table.find(self.column) or table.find_measure(self.column, self.unit)


@dataclass(frozen=True, eq=False)
class Reading:
    """One column's values, with NaN wherever there is none to use."""

    name: str
    values: Floats  # Rows by one; or by the indicators of a column of labels.
    placeholders: dict[float, Flags]
    unreadable: Flags
    without_logarithm: Flags


def numbers(column: Column, recipe: PointsRecipe, unit: str = "", log: bool = False) -> Reading:
    values = column.measurements(unit).values
    marked = _marked(values, column.name, recipe)
    unreadable = (np.abs(values) >= 1e100) & ~marked
    usable = np.where(marked | unreadable, np.nan, values)
    found = {float(each): values == each for each in np.unique(values[marked])}
    without_logarithm = (usable <= 0) & log
    usable = np.log(np.where(without_logarithm, np.nan, usable)) if log else usable
    return Reading(column.name, usable[:, None], found, unreadable, without_logarithm)


def of_feature(column: Column, feature: Feature, recipe: PointsRecipe) -> Reading:
    if not feature.levels:
        return numbers(column, recipe, feature.unit, feature.log)
    codes, missing = column.places(feature.levels)
    values = np.where(codes[:, None] == BLANK, np.nan, np.eye(len(feature.levels))[codes, 1:])
    return Reading(column.name, values, {}, (codes == BLANK) & ~missing, np.zeros(len(codes), bool))


def coordinates_in(table: DataTable, recipe: PointsRecipe) -> list[Reading]:
    """Of another table than the points': by the same names, or else by usual ones such as X and Y."""
    names = [recipe.x, recipe.y]
    if not all(map(table.find, names)):
        usual = named_coordinates([column.name for column in table.columns if column.numeric])
        if len(usual) < 2:
            where = table.file.file if table.file else "The table"
            raise StudyError(f"{where} has no coordinates. Name its columns {quoted(recipe.x)} and {quoted(recipe.y)}.")
        names = [usual["x"], usual["y"]]
    return [numbers(table.column(name), recipe) for name in names]


def stacked(readings: list[Reading], rows: int) -> Floats:
    return np.column_stack([np.empty((rows, 0)), *(each.values for each in readings)])


def _marked(values: Floats, column: str, recipe: PointsRecipe) -> Flags:
    """Which values are the user's placeholders, or usual ones that cannot belong with the other values."""
    marked = Source(column=column, continuous=True, missing=recipe.missing).marks(values)
    if not recipe.usual_missing:
        return marked
    rest = np.where(marked, np.nan, values)
    return marked | Source(column=column, continuous=True, missing=tuple(placeholders.suspected(rest))).marks(values)
