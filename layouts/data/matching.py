"""Menus that match a table's columns to a study's tests."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from dash.development.base_component import Component

from classifier.model.designs import Uses
from classifier.model.study import Study
from classifier.model.uses import each_look
from layouts import controls
from layouts.data import uploads
from layouts.views import View

if TYPE_CHECKING:
    from classifier.files.tables.reading import DataTable

_MOST_OPTIONS = 20_000  # In all of a page's menus together. Past that, names are typed.


def chosen_columns(study: Study, view: View, key: str, table: DataTable) -> dict[str, str]:
    """By test, where the user has chosen. An empty name is for no column."""
    found = {test: uploads.chosen(view, key, "column", test) for test in study.test_names}
    return {test: name for test, name in found.items() if name == "" or (name and table.find(name))}


def column_menus(
    study: Study, view: View, key: str, table: DataTable, tests: Iterable[str], several_looks: Uses | None = None
) -> Mapping[str, Component]:
    from classifier.data import look_columns, recipes

    chosen = chosen_columns(study, view, key, table)
    columns, tests = recipes.columns_for(study, table, chosen), [*tests]
    options = {"": "No column", **{name: name for name in table.names}}

    def menu(test: str) -> Component:
        label, action = f"Column for {test}", controls.into(uploads.key(view, key, "column", test))
        now = columns[test].name if test in columns else ""
        if test not in (*columns, *chosen) and several_looks and len(each_look(several_looks[test])) > 1:
            now = next((each.name for each in look_columns.numbered(table, [test])), "")
        if len(tests) * len(options) > _MOST_OPTIONS:
            return controls.text(label, now, action, placeholder="No column")
        return controls.select(label, now, options, action)

    return {test: menu(test) for test in tests}
