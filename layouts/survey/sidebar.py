"""A survey's choices: its points and their columns, the ground to map, and the next sites."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.sources import PointsRecipe, TableFile
from classifier.support import limits, typed
from classifier.support.errors import StudyError
from classifier.workspace.analysis import Analysis
from layouts import controls
from layouts.components import note, row, scrolling, stack
from layouts.controls import Json, blocking, button, edit, labelled, request
from layouts.data import uploads
from layouts.spatial.sidebar import correlation_model
from layouts.survey.results import absent, choose, choose_points

if TYPE_CHECKING:
    from classifier.files.tables.columns import Column
    from classifier.files.tables.reading import DataTable

_ANSWERS = {True: "yes", False: "no", None: ""}
_MOST_OFFERED = 300  # Columns, as features.


def sidebar(analysis: Analysis) -> list[Any]:
    study, asked = analysis.study, analysis.study.survey
    name = labelled(
        "Name of the study", controls.text("Name of the study", study.name, edit("set_value", "name")), wide=True
    )
    if not (recipe := study.points):
        return [row(name)] if study.kind == "spatial" else []
    table, choices = None, []
    with suppress(StudyError):  # The answer's panel says why.
        choices = _columns(table := analysis.tables.read(recipe), recipe)
    aim = f"{typed.shown(typed.rounded(100 * asked.target, 12))}%" if asked.target else ""
    crs = controls.text("EPSG code", asked.crs, edit("set_value", "survey", "crs"), size=11, placeholder="Auto")
    count = controls.number("How many sites", asked.next_sites, edit("set_number", "survey", "next_sites"))
    target = controls.field("number", "Target error of the map", aim, edit("set_target"), placeholder="Auto")
    return [
        row(name) if study.kind == "spatial" else button("Make this a study of its own", request("survey/alone")),
        _file("Points", recipe.file, choose_points("Choose another…", "quiet")),
        *choices,
        _reading(analysis, recipe, table, not choices and recipe not in absent(analysis).values()),
        html.H2("The map"),
        _optional(
            "Outline",
            "outline",
            asked.outline,
            "None" if asked.grid else "The points’ own",
            "GeoJSON, a GeoPackage, a shapefile, or a table of corners.",
        ),
        _optional(
            "Grid",
            "grid",
            asked.grid,
            "None",
            "A table with a row for each cell: its coordinates, and any of the features.",
        ),
        note("Without a grid of the features’ values, the map cannot use them.")
        if recipe.features and not asked.grid
        else None,
        row(
            labelled("EPSG code", crs, hint="So that QGIS can place the GeoPackage. By default, the outline file’s."),
            style="inline apart",
        ),
        html.H2("Next sites"),
        _optional(
            "Among", "candidates", asked.candidates, "The map’s cells", "A table of the sites that can be reached."
        ),
        row(labelled("How many", count), style="inline apart"),
        row(
            labelled("Target error", target, hint="Such as 0.15 or 15%. By default, one that is within reach."),
            style="inline apart",
        ),
    ]


def _file(caption: str, name: str, *buttons: Component | None, hint: str | None = None) -> Component:
    return html.Div([html.Span(caption, title=hint), html.Span(name, title=name), *buttons], className="file")


def _optional(caption: str, role: str, chosen: TableFile | None, otherwise: str, hint: str) -> Component:
    remove = button("✕", edit("set_value", "survey", role), f"Remove the {role}", "icon danger") if chosen else None
    return _file(
        caption,
        chosen.file if chosen else otherwise,
        remove,
        button("Choose…", choose(role), f"Choose the {role}", "quiet"),
        hint=hint,
    )


def _columns(table: DataTable, recipe: PointsRecipe) -> list[Component]:
    from classifier.spatial.survey.columns import label_columns

    def menu(caption: str, role: str, names: Sequence[str]) -> Component:
        chosen = getattr(recipe, role)
        offered = ({} if chosen in names else {chosen: chosen or "Choose…"}) | {name: name for name in names}
        action = edit("choose_column", "points", role)
        return labelled(caption, controls.select(f"Column for {role}", chosen, offered, action), wide=True)

    numeric, labelling = [column.name for column in table.columns if column.numeric], label_columns(table)
    labels = column.labels[1][: limits.POINT_CLASSES] if recipe.label and (column := table.find(recipe.label)) else []
    classes = {"": "Every label"} | {each: f"{each} or not" for each in filter(None, [*labels, recipe.positive])}
    positive = controls.select("Classes", recipe.positive or "", classes, edit("change_points", "points", "positive"))
    spare = [
        column
        for column in table.columns
        if column.name not in (recipe.x, recipe.y, recipe.label)
        and (column.numeric or column.name in (*labelling, *recipe.features))
    ]
    return [
        row(menu("x, or longitude", "x", numeric), menu("y, or latitude", "y", numeric), style="unbroken"),
        row(
            menu("Label", "label", [*labelling, *(each for each in table.names if each not in labelling)]),
            labelled("Classes", positive, wide=True),
            style="unbroken",
        ),
        _features(spare, table, recipe),
    ]


def _features(spare: Sequence[Column], table: DataTable, recipe: PointsRecipe) -> Component:
    from classifier.spatial.survey.columns import is_skewed

    def line(name: str, column: Column | None) -> Component:
        used, skewed = name in recipe.features, False
        with suppress(StudyError):  # Its decimal mark is in doubt.
            skewed = bool(column and is_skewed(column))
        use = controls.check(name, used, edit("use_feature", column=name, log="yes" * skewed))
        log = controls.field(
            "checkbox", f"Logarithm of {name}", name in recipe.logged, edit("take_logarithm", column=name)
        )
        return html.Div(
            [use, html.Label([log, "log"], className="check") if used and column and column.numeric else None]
        )

    offered = {name: table.find(name) for name in recipe.features if name not in table.names}
    offered |= {each.name: each for n, each in enumerate(spare) if n < _MOST_OFFERED or each.name in recipe.features}
    none = button("Use none", edit("use_no_features"), "Use none of the features", "quiet", not recipe.features)
    return stack(
        html.Div([html.H2("Features"), none], className="heading"),
        scrolling([line(*each) for each in offered.items()], "Features", "features")
        if offered
        else note("The table has no other columns."),
        style="close",
    )


def _reading(analysis: Analysis, recipe: PointsRecipe, table: DataTable | None, in_doubt: bool) -> Component:
    def change(choice: str) -> Json:
        return edit("change_points", "points", choice)

    def menu(caption: str, choice: str, options: dict[str, str]) -> Component:
        return labelled(caption, controls.select(caption, _ANSWERS[getattr(recipe, choice)], options, change(choice)))

    header = "none" if recipe.header is False else str(recipe.header_row or "")
    answers = recipe.reading | {"header": header}
    then = {"then": blocking(request("survey/columns"))}
    missing = controls.text("Other placeholders", "; ".join(recipe.missing), change("missing"), size=10)
    options = stack(
        uploads.reading_menus(answers.get, lambda choice: change(choice) | then, table),
        row(
            menu(
                "Coordinates",
                "geographic",
                {"": "As their names say", "no": "On a plane", "yes": "Longitude and latitude"},
            ),
            menu("−9999 and the like", "usual_missing", {"yes": "Count as blanks", "no": "Are real values"}),
            labelled("Other placeholders", missing, hint="Numbers that stand for no value, with semicolons between."),
        ),
        correlation_model(analysis.study.spatial.a, "a", "The features’ correlation") if recipe.features else None,
    )
    return html.Details([html.Summary("How the points are read"), options], open=in_doubt or not recipe.x)
