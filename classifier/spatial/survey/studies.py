"""Spatial studies, and the recipe that a newly chosen table of points starts with."""

from pathlib import PurePosixPath

from classifier.files.tables.reading import DataTable
from classifier.model.sources import PointsRecipe, TableFile
from classifier.model.spatial_settings import SpatialSettings
from classifier.model.study import Study
from classifier.spatial.survey.columns import likely_columns
from classifier.support import limits


def name_for(origin: TableFile) -> str:
    return " ".join(PurePosixPath(origin.file).stem.split())[: limits.NAME_LENGTH].strip() or "Survey"


def study_of(recipe: PointsRecipe, layout: SpatialSettings, name: str | None = None) -> Study:
    sections = {"points": recipe.document(), "spatial": layout.document()}
    return Study.checked({"kind": "spatial", "name": name or name_for(recipe), **sections})


def suits(recipe: PointsRecipe, table: DataTable) -> bool:
    """Whether the table has the recipe's coordinates and label, as one with further samples would."""
    return all(name and table.find(name) for name in (recipe.x, recipe.y, recipe.label))


def recipe_for(table: DataTable, earlier: PointsRecipe | None = None, label: str | None = None) -> PointsRecipe:
    """The earlier choices, if they suit the table. Otherwise, its likely columns."""
    limits.require_at_most(len(table.lines), limits.POINTS, "points")  # Before the work of guessing its columns.
    if earlier is None or not suits(earlier, table):
        return PointsRecipe.checked(table.origin.document() | likely_columns(table, label))
    features = tuple(filter(table.find, earlier.features))
    lost = {"feature": features, "log": tuple(filter(table.find, earlier.logged))}
    return earlier.model_copy(update=dict(table.origin) | (lost if features != earlier.features else {}))
