"""The study's tests: their names, their states or bins, and their order."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Study, Test
from classifier.support import typed
from classifier.support.errors import counted
from layouts import controls
from layouts.components import View, columns, grid, heading, note, row, scrolling, stack
from layouts.controls import button, command, edit, form, labelled, named, show
from layouts.explore import tests as listing
from layouts.explore.page import chosen_test


def tests(study: Study, view: View) -> Any:
    adding = row(button("+ Test", command("openDialog", dialog="add-test"), "Add a test"))
    if (chosen := chosen_test(study, view)) is None:
        return [note("A test is something that can be measured or observed. Add the first."), adding]
    lines = [
        html.Tr(
            [
                html.Th(
                    button(test.name, show(test=test.name), style="test-name", aria_pressed=test is chosen), scope="row"
                ),
                html.Td(counted(test.size, "bin" if test.continuous else "state"), className="note"),
            ],
            className="chosen" if test is chosen else "",
        )
        for test in listing.listed(study, view)
    ]
    listed = scrolling(html.Table(html.Tbody(lines), className="test-list set-up"), "Tests", "tall")
    return columns(
        stack(*listing.finder(study, view, listed), adding), stack(*_set_up(study, chosen)), style="narrow-first"
    )


def _set_up(study: Study, test: Test) -> list[Any]:
    path = ("tests", test.name)
    return [
        heading(
            test.name,
            button("Edit its histograms", show(page="explore", tab="histograms", test=test.name), style="quiet"),
            button("Measure it again…", show(page="explore", tab="looks", test=test.name), style="quiet"),
            controls.member_buttons("test", test.name, path),
        ),
        stack(
            row(
                labelled("Name", controls.text("Test name", test.name, edit("rename", *path))),
                labelled("Unit", controls.text("Unit", study.unit(test), edit("set_value", *path, "unit"), size=8))
                if test.edges
                else None,
                labelled(
                    "Notes", controls.text("Test notes", test.notes, edit("set_value", *path, "notes")), wide=True
                ),
            ),
            *(_bins(test, test.edges) if test.edges else _states(test)),
        ),
    ]


def _bins(test: Test, edges: Sequence[float]) -> list[Component]:
    path = ("tests", test.name)
    spacings = {"even": "evenly", "logarithmic": "logarithmically"}
    return [
        row(
            labelled(
                "Bin edges",
                controls.text("Bin edges", ", ".join(map(typed.shown, edges)), edit("set_edges", *path)),
                wide=True,
            )
        ),
        form(
            edit("space_edges", *path),
            "Set edges",
            labelled("Or from", controls.number("Edges from", edges[0], named("from"))),
            labelled("to", controls.number("Edges to", edges[-1], named("to"))),
            labelled("in bins", controls.number("Number of bins", test.size, named("bins"))),
            labelled("spaced", controls.select("Spacing", "even", spacings, named("spacing"))),
        ),
        note("Each class's probability is carried over to new bins by their overlap with the old."),
        controls.check(
            "Periodic: readings wrap from the last edge to the first, as angles do",
            test.periodic,
            edit("set_value", *path, "periodic"),
        ),
    ]


def _states(test: Test) -> list[Component]:
    path = ("tests", test.name, "states")
    lines = [
        [
            controls.text(f"Name of state {n}", state, edit("rename", *path, state)),
            controls.member_buttons("state", state, (*path, state)),
        ]
        for n, state in enumerate(test.state_labels, 1)
    ]
    adding = form(
        edit("add", *path), "Add state", controls.text("New state", "", named("name"), placeholder="New state")
    )
    return [scrolling(grid(["State", ""], lines), "States"), adding]
