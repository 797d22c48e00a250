"""Controls. Each carries what it does as data, which assets/ turns into a queued edit or a change of view."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.support import limits, typed
from layouts.tables import Table

Json = dict[str, Any]
Path = Sequence[str | int]


class _Native(Component):
    """A component of assets/fields.js, graph.js or panels.js."""

    _namespace = "tradespace"

    def __init__(self, kind: str, /, **props: Any) -> None:
        self._type, self._prop_names = kind, list(props)
        self._valid_wildcard_attributes: list[str] = []
        super().__init__(**props)  # type: ignore[no-untyped-call]


def serialised(content: Any) -> str:
    """A NaN is refused here, since a browser would drop the whole panel without a word."""
    return json.dumps(content, default=lambda each: each.to_plotly_json(), separators=(",", ":"), allow_nan=False)


def self_filling(name: str) -> Component:
    return _Native("Panel", name=name)


def edit(op: str, /, *path: str | int, value: Any = None, **fields: str) -> Json:
    """An action that edits the study; see `classifier.workspace.edits`."""
    asked = {"op": op, "path": path, "value": value, "fields": fields}
    return {"edit": {key: part for key, part in asked.items() if part not in (None, (), {})}}


def show(**view: Any) -> Json:
    """An action that changes what this tab shows, and not the study."""
    return {"view": view}


def into(key: str) -> Json:
    """A field's action: put its value in the view."""
    return {"into": key}


def named(name: str) -> Json:
    """A field's action: wait in a form until that is submitted."""
    return {"name": name}


def command(name: str, /, **details: Any) -> Json:
    """An action from the table in assets/commands.js."""
    return {"command": name, **details}


def fresh(action: Json) -> Json:
    """An action that carries something computed. A click waits until the page shows every edit before it."""
    return action | {"fresh": True}


def upload(**details: Any) -> Json:
    """An action that stores a table, and puts it `into` the view or sends it to the route `then`."""
    return command("upload", limit=limits.TABLE_BYTES, **details)


def request(route: str, page: str | None = None, /, **body: Any) -> Json:
    """An action that posts to one of the draft's routes."""
    return command("request", route=route, body=body, page=page)


def blocking(action: Json) -> Json:
    """A request that ends in an edit. What the user does next waits for it."""
    return action | {"blocking": True}


def request_with_view(route: str, page: str | None = None, /, **body: Any) -> Json:
    """It also posts the view, as it is at the click."""
    return request(route, page, **body) | {"withView": True}


def attributes(**values: Any) -> dict[str, Any]:
    """Keywords such as `aria_label` as HTML attributes. Structured values become JSON."""
    return {
        name.replace("_", "-"): json.dumps(value) if isinstance(value, dict | list | bool) else value
        for name, value in values.items()
        if value is not None
    }


def field(kind: str, label: str, value: Any, action: Json, **props: Any) -> Component:
    return _Native("Field", kind=kind, label=label, value=value, action=action, **props)


def text(label: str, value: str, action: Json, **props: Any) -> Component:
    return field("text", label, value, action, **props)


def number(label: str, value: float | None, action: Json, **props: Any) -> Component:
    return field("number", label, "" if value is None else typed.shown(value), action, **props)


def select(label: str, value: Any, options: Mapping[Any, str] | Iterable[str], action: Json, **props: Any) -> Component:
    choices = options.items() if isinstance(options, Mapping) else ((name, name) for name in options)
    return field("select", label, value, action, options=list(choices), **props)


def labelled(caption: str, *controls: Any, hint: str | None = None, wide: bool = False) -> Component:
    return html.Label([html.Span(caption, title=hint), *controls], className="labelled wide" if wide else "labelled")


def check(caption: str, value: bool, action: Json) -> Component:
    return html.Label([field("checkbox", caption, value, action), caption], className="check")


def slider(
    caption: str, label: str, value: float, ends: tuple[float, float], action: Json, hint: str | None = None
) -> Component:
    """A slider with a box beside it, which takes any value, on a step or past the ends."""
    low, high = min(ends[0], value), max(ends[1], value)
    step = 10.0 ** math.floor(math.log10((high - low or 1) / 40))
    start = typed.rounded(math.floor(low / step + 1e-9) * step, 12)
    track = field("range", f"{label}, slider", value, action, min=start, max=high, step=step)
    return html.Div([html.Span(caption, title=hint), track, number(label, value, action)], className="slider")


def button(
    caption: Any, action: Json, label: str | None = None, style: str = "", disabled: bool = False, **more: Any
) -> Component:
    extra = attributes(data_do=action, aria_label=label, **more)
    return html.Button(caption, type="button", title=label, className=style, disabled=disabled, **extra)


def choice(label: str, key: str, options: Mapping[Any, str], chosen: Any, style: str = "segments") -> Component:
    """A row of buttons that set one key of the view."""
    buttons = [
        button(caption, show(**{key: value}), aria_pressed=value == chosen) for value, caption in options.items()
    ]
    return html.Div(buttons, className=style, role="group", **attributes(aria_label=label))


def copy_button(text: str, label: str) -> Component:
    return button("Copy", fresh(command("copy", text=text)), label, "quiet")


def form(action: Json, submit: str, *controls: Any, style: str = "row", primary: bool = False) -> Component:
    """Its named fields become the action's fields."""
    go = html.Button(submit, type="submit", className="primary" if primary else "")
    return html.Form([*controls, go], className=style, **attributes(data_submit=action))


def sheet(
    label: str, rows: Sequence[str], columns: Sequence[str], values: Iterable[Iterable[float]], **actions: Any
) -> Component:
    """A grid of numbers to type in or paste over. Without actions it is only to read."""
    cells = [[typed.shown(value) for value in row] for row in values]
    return _Native("Sheet", label=label, rows=list(rows), columns=list(columns), cells=cells, **actions)


def plot_of(figure: Json, config: Json, height: int) -> Component:
    return _Native("Graph", figure=figure, config=config, height=height)


def sortable(table: Table, actions: Sequence[Json] | None, chosen: int | None) -> Component:
    keys = [[value if value == value else None for value in row] for row in table.rows]  # JSON has no NaN.
    content = {"header": list(table.header), "cells": table.shown(), "keys": keys, "numeric": table.numeric}
    return _Native("SortableTable", actions=actions, chosen=chosen, **content)


def member_buttons(kind: str, name: str, path: Path) -> Component:
    """Move, duplicate and delete."""
    return html.Span(
        [
            button("↑", edit("move", *path, value=-1), f"Move {kind} {name} up", "icon"),
            button("↓", edit("move", *path, value=1), f"Move {kind} {name} down", "icon"),
            button("Duplicate", edit("duplicate", *path), f"Duplicate {kind} {name}", "quiet"),
            button("Delete", edit("delete", *path), f"Delete {kind} {name}", "quiet danger"),
        ],
        className="member-buttons",
    )
