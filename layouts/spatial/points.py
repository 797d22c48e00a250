"""The tab for a user's own points."""

from typing import TYPE_CHECKING, Any

from dash.development.base_component import Component

from classifier.analysis import Analysis
from classifier.errors import StudyError
from classifier.settings import PointsRecipe, TableFile
from layouts import controls
from layouts.components import View, columns, exhibit, fault, note, picked, row, stack
from layouts.controls import button, edit, labelled, named, upload
from layouts.data import uploads

if TYPE_CHECKING:
    from classifier.data.reading import DataTable

KEY = "points"


def own_points(analysis: Analysis, view: View) -> Any:
    recipe = analysis.study.points
    origin = uploads.origin(view, KEY) or recipe
    choose = row(
        button("Choose a table of points…", upload(into=KEY)),
        note(origin.file if origin else "It needs two coordinates, a feature and a label for each point."),
        style="centred",
    )
    if origin is None:
        return choose
    parts: list[Component | None] = [choose]
    try:
        table = analysis.table(origin)
        parts += [
            uploads.reading_options(view, KEY, table) if view.get(KEY) else None,
            _columns(table, origin, recipe, view),
        ]
        if recipe and recipe.sha256 == origin.sha256:
            parts += _results(analysis)
    except StudyError as error:
        parts += [fault(str(error)), uploads.reading_options(view, KEY) if len(parts) == 1 and view.get(KEY) else None]
    return stack(*parts)


def _columns(table: "DataTable", origin: TableFile, recipe: PointsRecipe | None, view: View) -> Component:
    from classifier.data import recipes

    numeric = [column.name for column in table.columns if column.numeric]
    if len(numeric) < 3:
        raise StudyError("The table needs three columns of numbers: two coordinates and a feature.")
    chosen = (
        recipe.model_dump()
        if recipe and recipe.sha256 == origin.sha256
        else dict(zip(("x", "y", "feature"), numeric, strict=False))
    )
    discrete = [column.name for column in table.columns if column.guess[0] == "discrete"]
    label = picked(view, "point label", [chosen.get("label") or recipes.likely_label(table), *discrete])
    labels = [*recipes.label_counts(table.column(label))]
    systems = {"": "As their names say", "plane": "On a plane", "degrees": "Longitude and latitude"}
    system = "" if chosen.get("geographic") is None else "degrees" if chosen["geographic"] else "plane"
    return controls.form(
        edit("choose_points", value=table.origin.document() | {"label": label}),
        "Estimate",
        *(
            labelled(caption, controls.select(f"Column for {key}", chosen[key], numeric, named(key)))
            for key, caption in (("x", "x"), ("y", "y"), ("feature", "Feature"))
        ),
        labelled(
            "Transform",
            controls.select(
                "Transform", "log" if chosen.get("log") else "", {"": "None", "log": "Logarithm"}, named("log")
            ),
        ),
        labelled(
            "Label",
            controls.select(
                "Column for the label", label, dict.fromkeys([*discrete, label]).keys(), controls.into("point label")
            ),
        ),
        labelled(
            "Class 1 is", controls.select("Class 1 is", picked(chosen, "positive", labels), labels, named("positive"))
        ),
        labelled("Coordinates", controls.select("Coordinates", system, systems, named("geographic"))),
        primary=True,
    )


def _results(analysis: Analysis) -> list[Component]:
    adopt = button(
        "Use these for the heatmap", edit("adopt_estimates", value=analysis.points().parameters), style="quiet"
    )
    return [
        columns(exhibit(analysis, "point_rules"), exhibit(analysis, "point_estimates", adopt)),
        columns(exhibit(analysis, "points_map"), exhibit(analysis, "area_map")),
    ]
