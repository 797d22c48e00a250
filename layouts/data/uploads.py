"""An uploaded table in a tab's view, and the choices made about it there."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from dash.development.base_component import Component

from classifier.model.sources import ENCODINGS, TableFile
from classifier.support.errors import StudyError
from layouts import controls
from layouts.components import View, row
from layouts.controls import Json, labelled

if TYPE_CHECKING:
    from classifier.files.tables.reading import DataTable

_OFFERED_ROWS = 60  # As the header.


def key(view: View, table: str, *choice: str) -> str:
    """Choices are kept by the file's hash, so that another file starts afresh."""
    return "\n".join([view[table]["sha256"][:8], *choice])


def chosen(view: View, table: str, *choice: str, default: Any = None) -> Any:
    return view.get(key(view, table, *choice), default)


def origin(view: View, table: str) -> TableFile | None:
    if not view.get(table):
        return None
    header, prefix = chosen(view, table, "header") or "", key(view, table, "as spelt", "")
    return TableFile.checked(
        {
            **view[table],
            **{name: chosen(view, table, name) or None for name in ("sheet", "decimal", "encoding")},
            "header": False if header == "none" else None,
            "header_row": int(header) if header.isdecimal() else None,
            "as_spelt": [
                each.removeprefix(prefix) for each, ticked in view.items() if each.startswith(prefix) and ticked
            ],
        }
    )


def opened(view: View, table: str) -> TableFile:
    if (found := origin(view, table)) is None:
        raise StudyError("No table is open. Choose one first.")
    return found


def reading_options(view: View, name: str, table: DataTable | None = None) -> Component:
    return reading_menus(
        lambda choice: chosen(view, name, choice), lambda choice: controls.into(key(view, name, choice)), table
    )


def reading_menus(
    answer: Callable[[str], str | None], action: Callable[[str], Json], table: DataTable | None
) -> Component:
    """How a table was read, and the other ways that it could be."""

    def option(caption: str, choice: str, options: Any, default: str = "") -> Component:
        return labelled(caption, controls.select(caption, answer(choice) or default, options, action(choice)))

    found = table.format if table else None
    header = "Find out" if table is None else f"Found: row {table.header_row}" if table.header_row else "Found: none"
    rows = {str(n): f"Row {n}" for n in range(1, max(_OFFERED_ROWS, table.header_row or 0 if table else 0) + 1)}
    encoding = f"Found: {ENCODINGS[found.encoding]}" if found and found.encoding in ENCODINGS else "Find out"
    headers = {"": "Find out" if answer("header") else header, "none": "None", **rows}
    encodings = {"": "Find out" if answer("encoding") else encoding, **ENCODINGS}
    return row(
        option("Sheet", "sheet", found.sheets, found.sheet or "") if found and len(found.sheets) > 1 else None,
        option("Header row", "header", headers),
        option("Decimal mark", "decimal", {"": "Find out", ".": "Point: 1.5", ",": "Comma: 1,5"}),
        None if found and found.sheet else option("Encoding", "encoding", encodings),
    )
