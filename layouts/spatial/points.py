"""The tab for a user's own points."""

from typing import TYPE_CHECKING, Any

from dash.development.base_component import Component

from classifier.model.sources import PointsRecipe, TableFile
from classifier.support.errors import StudyError, listing
from classifier.workspace.analysis import Analysis
from layouts.components import View, columns, exhibit, fault, note, row, stack
from layouts.controls import button, edit, upload
from layouts.data import uploads
from layouts.spatial import point_choices

if TYPE_CHECKING:
    from classifier.files.tables.reading import DataTable

KEY = "points"


def own_points(analysis: Analysis, view: View) -> Any:
    recipe, uploaded = analysis.study.points, uploads.origin(view, KEY)
    origin = uploaded or recipe
    choose = row(
        button("Choose a table of points…", upload(into=KEY)),
        note(origin.file if origin else "It needs two coordinates, a feature and a label for each point."),
        style="centred",
    )
    if origin is None:
        return choose
    parts: list[Component | None] = []
    table = None
    try:
        table = analysis.tables.read(origin)
        if recipe and (not uploaded or _is_read_as(table, recipe)):
            parts.append(point_choices.of_recipe(table, recipe))
            parts += _results(analysis)
        else:
            parts.append(point_choices.first_form(table, view, uploads.key(view, KEY, "point label")))
            if recipe:
                parts.append(note(f"Until you estimate, the heatmap and the report keep the points of {recipe.file}."))
    except StudyError as error:
        parts.append(fault(str(error)))
    return stack(choose, uploads.reading_options(view, KEY, table) if uploaded else None, *parts)


def _is_read_as(table: "DataTable", recipe: PointsRecipe) -> bool:
    """Another sheet of the same file is another table; another name for the file is not."""
    reading = set(TableFile.model_fields) - {"file"}
    return table.origin.model_dump(include=reading) == recipe.model_dump(include=reading)


def _results(analysis: Analysis) -> list[Component]:
    fit = analysis.spatial.points()
    adoption = edit("adopt_estimates", value=fit.parameters, undetermined=listing(fit.undetermined))
    adopt = button("Use these for the heatmap", adoption, style="quiet")
    return [
        columns(exhibit(analysis, "point_rules"), exhibit(analysis, "point_estimates", adopt)),
        columns(exhibit(analysis, "points_map"), exhibit(analysis, "area_map")),
    ]
