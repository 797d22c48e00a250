"""One test's histograms: to drag, to type, to paste and to fill; and the test's own set-up."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.schema import Use
from classifier.model.study import Study, Test
from classifier.support import typed
from layouts import controls
from layouts.components import View, export_button, graph, grid, heading, note, row, scrolling, stack
from layouts.controls import edit, form, labelled, named
from layouts.figures import histograms
from layouts.tables import Table

_SHAPES = {"triangle": "low, likely and high", "normal": "a mean and spread", "uniform": "uniform", "copy": "a copy of"}
_SHAPE_FIELDS = {"triangle": ("low", "likely", "high"), "normal": ("mean", "spread")}


def chart(study: Study, test: Test, sensors: Sequence[Use]) -> list[Any]:
    figure = histograms.priors(study, test, sensors)
    strokes = [edit("paint", "tests", test.name, "histograms", name) for name in study.class_names]
    export = export_button(figure.title, "histograms", test=test.name, sensors=sensors)
    return [
        heading(test.name, html.Span("Drag a bar, or sweep across several.", className="note"), export),
        scrolling(graph(figure, data_paint=strokes), "Histograms", "tall"),
    ]


def numbers(study: Study, test: Test, view: View) -> list[Any]:
    classes, path = study.class_names, ("tests", test.name)
    weights = [test.histograms[name] for name in classes]
    copied = Table.of_grid(test.name, classes, test.state_labels, weights).delimited("\t")
    sheet = controls.sheet(
        f"Histograms of {test.name}",
        classes,
        test.state_labels,
        weights,
        rowActions=[edit("set_weight", *path, "histograms", name) for name in classes],
        paste=edit("paste_histograms", *path),
    )
    return [
        heading(f"{test.name}: weights", controls.copy_button(copied, "Copy the histograms")),
        scrolling(sheet, "Weights"),
        note("Weights are relative, so counts and percentages work. Paste a block from a spreadsheet into any cell."),
        _fill(study, test, view),
    ]


def _fill(study: Study, test: Test, view: View) -> Component:
    shapes = {shape: label for shape, label in _SHAPES.items() if test.continuous or shape not in _SHAPE_FIELDS}
    shape = view["shape"] if view.get("shape") in shapes else next(iter(shapes))
    details = [
        labelled(name.capitalize(), controls.number(name.capitalize(), None, named(name)))
        for name in _SHAPE_FIELDS.get(shape, ())
    ]
    if shape == "copy":
        details = [
            labelled(
                "Class", controls.select("Class to copy", study.class_names[0], study.class_names, named("source"))
            )
        ]
    return form(
        edit("fill", "tests", test.name, shape=shape),
        "Fill",
        labelled(
            "Fill the histogram of",
            controls.select("Class to fill", study.class_names[0], study.class_names, named("class")),
        ),
        labelled("from", controls.select("Shape", shape, shapes, controls.into("shape"))),
        *details,
    )


def set_up(study: Study, test: Test) -> list[Any]:
    path = ("tests", test.name)
    return [
        heading(f"{test.name}: set-up", controls.member_buttons("test", test.name, path)),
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
