"""Another table's sites, to classify or to map: their coordinates, and whichever features they have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from classifier.files.tables.cells import BLANK
from classifier.files.tables.reading import DataTable
from classifier.spatial.survey import readings
from classifier.spatial.survey.rows import PointRows
from classifier.spatial.survey.rule import Rule
from classifier.support import limits
from classifier.support.arrays import Flags, Floats
from classifier.support.errors import StudyError

_MOST_STRANGE = 1 / 3  # Of a feature's values. With more, it is not what the samples measured.


@dataclass(frozen=True, eq=False)
class Sites:
    coordinates: Floats  # NaN where a row has none.
    features: Floats
    remarks: dict[str, Flags]  # What was amiss, and in which rows.
    absent: list[str]  # The features that the table has no column for.

    @property
    def placed(self) -> Flags:
        return np.asarray(~np.isnan(self.coordinates).any(axis=1))


def sites_in(table: DataTable, points: PointRows, rule: Rule) -> Sites:
    count = len(table.lines)
    limits.require_at_most(count, limits.MAP_CELLS, "sites")
    values = count * (len(points.classes) + points.features.shape[1])
    limits.require_at_most(values, limits.MAP_VALUES, "sites times classes and features")
    coordinates = readings.stacked(readings.coordinates_in(table, points.recipe), count)
    if points.surface.geographic and (np.abs(coordinates) > [360, 90]).any():
        raise StudyError("The points are in degrees, and these coordinates are too large for those. Convert them.")
    columns: list[Floats] = [np.empty((count, 0))]
    remarks, absent = {}, []
    for feature in points.measures:
        if (column := feature.column_in(table)) is None:
            absent.append(feature.column)
            columns.append(np.full((count, len(feature.names)), np.nan))
            continue
        reading = readings.of_feature(column, feature, points.recipe)
        columns.append(reading.values)
        for value, rows in reading.placeholders.items():
            remarks[f"{feature.column} is the placeholder {f'{value:g}'.replace('-', '−')}, and left out"] = rows
        remarks[f"{feature.column} is unreadable, and left out"] = reading.unreadable
        remarks[f"{feature.column} has no logarithm, and is left out"] = reading.without_logarithm
    features = np.column_stack(columns)
    for name, values, strange in zip(points.feature_names, features.T, rule.strange(features).T, strict=True):
        given = ~np.isnan(values)
        if strange.sum() > max(_MOST_STRANGE * given.sum(), 5):
            values[:] = np.nan
            remarks[f"{name} is left out, since it is mostly far outside the samples’ values. Check its unit"] = given
        else:
            remarks[f"{name} is far outside the samples’ values"] = strange
    return Sites(coordinates, features, {text: rows for text, rows in remarks.items() if rows.any()}, absent)


def decisions(table: DataTable, points: PointRows, rule: Rule) -> pd.DataFrame:
    """By the table's row numbers, as `classify_table` gives them."""
    sites = sites_in(table, points, rule)
    placed, chances = sites.placed, np.full((len(table.lines), len(points.classes)), np.nan)
    chances[placed] = rule.posteriors(points.surface.places(sites.coordinates[placed]), sites.features[placed])
    remarks = np.full(len(chances), "", dtype=object)
    for text, rows in (sites.remarks | {"No coordinates": ~placed}).items():
        remarks[rows] += f"{text}. "
    decided = pd.Categorical.from_codes(np.where(placed, chances.argmax(axis=1), BLANK), pd.Index(points.classes))
    index = pd.Index(table.lines, name="row")
    by_class = {f"P({name})": each for name, each in zip(points.classes, chances.T, strict=True)}
    return pd.DataFrame({"decision": decided, "remark": pd.Series(remarks, index, dtype=object), **by_class}, index)
