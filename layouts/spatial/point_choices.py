"""The choices about a table of points: a form at first, and then fields that edit the study as they change."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.sources import PointsRecipe
from classifier.support.errors import StudyError
from layouts import controls
from layouts.components import View, picked, row
from layouts.controls import Json, edit, labelled, named

if TYPE_CHECKING:
    from classifier.files.tables.reading import DataTable

_ANSWERS = {True: "yes", False: "no", None: ""}


def first_form(table: "DataTable", view: View, label_key: str) -> Component:
    """The label is kept in the view, since the choices of class 1 follow it."""
    from classifier.spatial.point_columns import label_columns, likely_columns

    if sum(column.numeric for column in table.columns) < 3:
        raise StudyError("The table needs three columns of numbers: two coordinates and a feature.")
    likely, candidates = likely_columns(table), label_columns(table)
    if not candidates:
        raise StudyError("No column holds a few labels. Add one that names each point’s class.")
    label = picked(view, label_key, [likely["label"] or candidates[-1], *candidates])
    origin = table.origin.document()
    proposed = PointsRecipe.checked(origin | likely | {"label": label, "positive": _labels(table, label)[0]})
    label_menu = controls.select("Column for the label", label, candidates, controls.into(label_key))
    form = controls.form(
        edit("choose_points", value=origin | {"label": label}),
        "Estimate",
        *_fields(table, proposed, label_menu, named),
        primary=True,
    )
    # A form's fields hold what was chosen in them until their key changes.
    return html.Div(form, key=str(origin))


def of_recipe(table: "DataTable", recipe: PointsRecipe) -> Component:
    """With nothing to submit, these never differ from the results below them."""
    from classifier.spatial.point_columns import label_columns

    def change(name: str) -> Json:
        return edit("change_points", "points", name)

    with_class = {(name, _labels(table, name)[0]): name for name in label_columns(table) if name != recipe.label}
    chosen = (recipe.label, recipe.positive)
    label_menu = controls.select("Column for the label", chosen, {chosen: recipe.label} | with_class, change("label"))
    return row(*_fields(table, recipe, label_menu, change))


def _fields(
    table: "DataTable", recipe: PointsRecipe, label_menu: Component, action: Callable[[str], Json]
) -> list[Component]:
    def menu(caption: str, name: str, options: Mapping[str, str], label: str = "", **props: Any) -> Component:
        value = getattr(recipe, name)
        shown = value if isinstance(value, str) else _ANSWERS[value]
        offered = options if shown in options else {shown: shown or "Choose…", **options}
        return labelled(caption, controls.select(label or caption, shown, offered, action(name), **props))

    numeric = {column.name: column.name for column in table.columns if column.numeric}
    classes = {label: label for label in _labels(table, recipe.label)}
    missing = controls.text("Other placeholders", "; ".join(recipe.missing), action("missing"), size=10)
    return [
        menu("x", "x", numeric, "Column for x"),
        menu("y", "y", numeric, "Column for y"),
        menu("Feature", "feature", numeric, "Column for feature"),
        menu("Transform", "log", {"no": "None", "yes": "Logarithm"}),
        labelled("Label", label_menu),
        menu("Class 1 is", "positive", classes, key=f"classes of {recipe.label}"),
        menu(
            "Coordinates", "geographic", {"": "As their names say", "no": "On a plane", "yes": "Longitude and latitude"}
        ),
        menu("−9999 and the like", "usual_missing", {"yes": "Set aside", "no": "Keep"}),
        labelled("Other placeholders", missing, hint="Numbers that stand for no value, in x, y or the feature."),
    ]


def _labels(table: "DataTable", column: str) -> list[str]:
    from classifier.data import recipes

    return [*recipes.label_counts(table.column(column))]
