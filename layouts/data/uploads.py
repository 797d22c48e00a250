"""An uploaded table in a tab's view, and the choices made about it there."""

from typing import TYPE_CHECKING, Any

from dash.development.base_component import Component

from classifier.settings import TableFile
from layouts import controls
from layouts.components import View, row
from layouts.controls import labelled

if TYPE_CHECKING:
    from classifier.data.reading import DataTable


def key(view: View, table: str, *choice: str) -> str:
    """Choices are kept by the file's hash, so that another file starts afresh."""
    return "\n".join([view[table]["sha256"][:8], *choice])


def chosen(view: View, table: str, *choice: str, default: Any = None) -> Any:
    return view.get(key(view, table, *choice), default)


def origin(view: View, table: str) -> TableFile | None:
    if not view.get(table):
        return None
    header = {"yes": True, "no": False}.get(chosen(view, table, "header"))
    return TableFile.checked(
        view[table] | {"header": header, **{name: chosen(view, table, name) or None for name in ("sheet", "decimal")}}
    )


def reading_options(view: View, name: str, table: "DataTable | None" = None) -> Component:
    """The answers to a table that can be read in two ways."""

    def option(caption: str, choice: str, options: Any, default: str = "") -> Component:
        return labelled(
            caption,
            controls.select(
                caption, chosen(view, name, choice) or default, options, controls.into(key(view, name, choice))
            ),
        )

    found = "Find out" if table is None else "Found" if table.has_header else "None found"
    return row(
        option("Sheet", "sheet", table.sheets, table.sheet or "") if table and len(table.sheets) > 1 else None,
        option("Header row", "header", {"": found, "yes": "Yes", "no": "No"}),
        option("Decimal mark", "decimal", {"": "Find out", ".": "Point: 1.5", ",": "Comma: 1,5"}),
    )
