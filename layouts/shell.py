"""What surrounds every page: the header, its dialogs and the export menu."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from classifier.files.study_file import example_names
from classifier.workspace.drafts import Draft, DraftSummary
from layouts import controls
from layouts.components import grid, heading, note, panel, row
from layouts.controls import attributes, button, command, edit, form, labelled, named
from layouts.figures.base import SIZES

ROUTE = "route"  # A store that assets/draft.js sets.
PAGE, SHOWN_PAGE, HEADER, RECENT = "page", "shown-page", "header", "recent"


def shell() -> Component:
    return html.Div(
        [
            dcc.Store(id=ROUTE),
            dcc.Store(id=SHOWN_PAGE),
            html.Header([html.H1("Tradespace"), panel(HEADER)]),
            html.Main(id=PAGE),
            _dialog("new-study", "A new study", _new_study()),
            _dialog(
                "add-test",
                "Add a test",
                form(edit("add", "tests"), "Add test", *_test_fields("name", "Name"), style="stack", primary=True),
            ),
            _dialog("studies", "Examples and recent drafts", row(*map(_example, example_names())), panel(RECENT)),
            _dialog("export", "Export", *_export()),
        ]
    )


def header(draft: Draft | None, pages: Mapping[str, str], page: str) -> list[Any]:
    query = f"?draft={draft.id}" if draft else ""
    links = [
        html.A(
            label,
            href=f"/{name}{query}",
            **attributes(data_do=command("go", page=name), aria_current="page" if name == page else None),
        )
        for name, label in pages.items()
    ]
    name = draft.study.name if draft else "No study"
    return [
        html.Nav(links, **attributes(aria_label="Pages")),
        html.Div(
            [
                html.B(name, title=name),
                html.Span(
                    _file_status(draft) if draft else "",
                    id="file-status",
                    title=draft.file_name if draft else None,
                    className="unsaved" if draft and draft.unsaved else "",
                ),
            ],
            className="study-name",
        ),
        button("Studies", command("browse"), "Studies: examples and recent drafts"),
        button("New", command("openDialog", dialog="new-study")),
        button("Open", command("open")),
        button("Save", command("save"), disabled=not draft),
        button("↶", edit("undo"), "Undo", "icon", not (draft and draft.can_undo)),
        button("↷", edit("redo"), "Redo", "icon", not (draft and draft.can_redo)),
    ]


def _file_status(draft: Draft) -> str:
    if not draft.saved_digest:
        return "Not yet saved to a file"
    return "Differs from its file" if draft.unsaved else "Same as its file"


def recent(drafts: Sequence[DraftSummary]) -> list[Any]:
    lines = [
        [
            button(draft.name, command("reopen", draft=draft.id), style="quiet name"),
            f"{datetime.fromtimestamp(draft.touched):%Y-%m-%d %H:%M}",
            "Has unsaved changes" if draft.unsaved else "",
            button(
                "Delete",
                command("discard", draft=draft.id, name=draft.name),
                f"Delete draft {draft.name}",
                "quiet danger",
            ),
        ]
        for draft in drafts
    ]
    return [
        grid(["Recent draft", "Last changed", "", ""], lines),
        note("Every edit is kept in its draft at once, on this computer."),
    ]


def left_unsaved(draft: DraftSummary) -> str:
    when = datetime.fromtimestamp(draft.touched)
    return f"This file has a draft with unsaved edits, last changed on {when:%Y-%m-%d} at {when:%H:%M}."


def _example(name: str) -> Component:
    return button(name.replace("-", " ").capitalize(), command("example", name=name))


def _dialog(name: str, title: str, *content: Any) -> Component:
    close = button("✕", command("closeDialog"), "Close", "icon")
    return html.Dialog([*content, heading(title, close)], id=name, **attributes(aria_label=title))


def _test_fields(key: str, caption: str) -> list[Component]:
    kinds = {"continuous": "a quantity, in bins", "discrete": "one of several states"}
    return [
        row(
            labelled(caption, controls.text(caption, "", named(key), placeholder="Length"), wide=True),
            labelled("It measures", controls.select("It measures", "continuous", kinds, named("kind"))),
        ),
        row(
            labelled(
                "Bin edges, or states",
                controls.text(
                    "Bin edges, or states", "", named("outcomes"), placeholder="0, 5, 10, 20    or    Yes, No"
                ),
                wide=True,
            ),
            labelled("Unit", controls.text("Unit of the test", "", named("unit"), size=8)),
        ),
    ]


def _new_study() -> Component:
    return form(
        command("create"),
        "Create study",
        labelled("Name", controls.text("Study name", "", named("name")), wide=True),
        labelled(
            "The question, for the report",
            controls.text("Its question", "", named("question"), placeholder="Optional"),
            wide=True,
        ),
        labelled(
            "1. The classes to tell apart, one to a line or between commas",
            controls.field("textarea", "Classes", "", named("classes"), rows=3),
            wide=True,
        ),
        *_test_fields("test", "2. A first test"),
        labelled(
            "3. A first suite of sensors",
            controls.text("A first suite", "", named("suite"), placeholder="Baseline"),
            wide=True,
        ),
        note("All of it can be changed later, on Study."),
        style="stack",
        primary=True,
    )


def _export() -> list[Component]:
    def download(kind: str) -> Component:
        return button(kind.upper(), command("exportAs", format=kind))

    sizes = {name: size.label for name, size in SIZES.items()}
    return [
        row(
            labelled("As a picture, for a", controls.select("Size", "page", sizes, named("size")), wide=True),
            *map(download, ("png", "svg", "pdf")),
            style="pictures",
        ),
        row(
            html.Span("Its numbers", className="note"),
            download("csv"),
            button("Copy as cells", command("exportAs", format="cells")),
            button("Copy as LaTeX", command("exportAs", format="latex")),
            style="centred",
        ),
        form(
            command("pinFigure"),
            "Pin to the report",
            labelled("For the report, with a caption", controls.text("Caption", "", named("caption")), wide=True),
        ),
    ]
