"""One test's sensors: their kinds, errors, grades and error matrices."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.readings import error_matrix
from classifier.model.sensors import KINDS
from classifier.model.sides import ComparedDesign
from classifier.model.study import Study, Suite, Test
from classifier.model.uses import SensorName, looks_by_sensor, suite_and_grade, use_label
from classifier.workspace.edits.members import unused
from layouts import controls, theme
from layouts.components import chip, heading, note, row, scrolling, side_chip
from layouts.controls import button, edit, labelled, show
from layouts.explore.page import grade_key
from layouts.tables import Table

_MOST_CELLS = 10_000  # Of an error matrix that is drawn; a larger one can still be copied.


def sensor_path(test: Test, use: SensorName) -> tuple[str, ...]:
    suite, grade = suite_and_grade(use)
    return ("suites", suite, "sensors", test.name, *(() if grade is None else ("grades", grade)))


def sensors(study: Study, test: Test, shown: Sequence[SensorName], sides: Sequence[ComparedDesign]) -> list[Any]:
    by_suite = {suite_and_grade(use)[0]: use for use in shown}
    blocks = [
        html.Div(
            _sensor(study, test, suite, by_suite[suite.name], sides)
            if suite.name in by_suite
            else _absent(test, suite),
            className="sensor",
            style={"borderColor": theme.design_colour(study, suite.name)},
        )
        for suite in study.suites
    ]
    return blocks or [note("Add a suite to give this test a sensor.")]


def _absent(test: Test, suite: Suite) -> Component:
    action = edit("add_sensor", "suites", suite.name, value=test.name)
    return heading(suite.name, button("Add", action, f"Add a sensor to {suite.name}", "quiet"))


def _sensors_of(side: ComparedDesign, test: Test) -> list[SensorName]:
    return [*looks_by_sensor(side.design[test.name])] if test.name in side.design else []


def _users(study: Study, test: Test, shown: SensorName, sides: Sequence[ComparedDesign]) -> Component:
    """The compared designs that a change to this sensor would reach."""
    chips = [
        chip(side.side.upper(), theme.side_colours(study)[side.side], f"{side.side.upper()} uses this sensor")
        for side in sides
        if shown in _sensors_of(side, test)
    ]
    return html.Span(chips, className="users")


def _unused_by(study: Study, test: Test, shown: SensorName, sides: Sequence[ComparedDesign]) -> list[Component]:
    """A line for each compared design that has another grade of this sensor, or one to say that neither has any."""
    suite, lines = suite_and_grade(shown)[0], list[Component]()
    for side in sides:
        own = [use for use in _sensors_of(side, test) if suite_and_grade(use)[0] == suite]
        for use in own[:1] if shown not in own else ():
            grade = suite_and_grade(use)[1]
            label = f"Show the grade that {side.side.upper()} uses"
            switch = button("Show", show(**{grade_key(suite, test.name): grade or ""}), label, "quiet")
            words = f" uses the grade {grade or 'Standard'}, not this one."
            lines.append(html.P([side_chip(study, side), words, switch], className="caution"))
    if not lines and all(shown not in _sensors_of(side, test) for side in sides):
        lines.append(note("Neither A nor B uses this sensor." if sides[1:] else "The design leaves this out."))
    return lines


def _sensor(study: Study, test: Test, suite: Suite, use: SensorName, sides: Sequence[ComparedDesign]) -> list[Any]:
    sensor, path, who = study.sensor(test.name, use), sensor_path(test, use), use_label(use)
    kind, grade, base = sensor.kind, suite_and_grade(use)[1], sensor_path(test, suite.name)
    kinds = {name: each.label for name, each in KINDS.items() if each.continuous == test.continuous}
    grades = {"": "Standard", **{name: name for name in suite.sensors[test.name].grades}}
    added = unused("New grade", [*grades])
    if kind.name == "matrix":
        error = row(button("Edit the error matrix", show(tab="errors"), f"Edit the error matrix of {who}"))
    else:
        ends = sorted((kind.perfect, kind.loosest(test.edges or (), test.size)))
        caption = kind.field_label(study.unit(test))
        error = controls.slider(
            caption, f"Error of {who}", sensor.error, (ends[0], ends[1]), edit("set_number", *path, kind.name)
        )
    return [
        heading(
            suite.name,
            _users(study, test, use, sides) if sides[1:] else None,
            button(
                "+ Grade",
                edit("add", *base, "grades", name=added) | show(**{grade_key(suite.name, test.name): added}),
                f"Add a grade to {suite.name}",
                "quiet",
            ),
            button("Remove", edit("delete", *base), f"Remove the {suite.name} sensor", "quiet danger"),
        ),
        controls.choice(f"Grade of {suite.name}", grade_key(suite.name, test.name), grades, grade or "")
        if len(grades) > 1
        else None,
        *_unused_by(study, test, use, sides),
        row(
            controls.text(
                f"Name of the {suite.name} grade",
                grade,
                edit("rename", *path) | controls.into(grade_key(suite.name, test.name)),
                size=9,
            ),
            controls.member_buttons("grade", grade, path),
        )
        if grade
        else None,
        row(
            controls.select(f"Kind of {who}", kind.name, kinds, edit("set_kind", *path)),
            labelled("Cost", controls.number(f"Cost of {who}", sensor.cost, edit("set_number", *path, "cost"))),
            style="inline",
        ),
        row(
            labelled(
                "Each use",
                controls.number(f"Use cost of {who}", sensor.use_cost, edit("set_number", *path, "use_cost")),
                wide=True,
            ),
            style="inline apart",
        )
        if study.has_use_costs
        else None,
        error,
        controls.slider(
            "Availability",
            f"Availability of {who}",
            sensor.availability,
            (0, 1),
            edit("set_number", *path, "availability"),
            hint="The chance that the sensor gives a reading at all.",
        ),
    ]


def error_matrices(study: Study, test: Test, shown: Sequence[SensorName]) -> list[Any]:
    advice = (
        "A continuous sensor's matrix follows from its error."
        if test.continuous
        else "Type in a cell, and the rest of its row gives way; or paste a block."
    )
    blocks = [part for use in shown for part in _error_matrix(study, test, use)]
    return [*blocks, note(f"Rows are true states, and columns readings. {advice}")]


def _error_matrix(study: Study, test: Test, use: SensorName) -> list[Component]:
    sensor = study.sensor(test.name, use)
    path = sensor_path(test, use)
    title = f"{test.name}, as read by {use_label(use)}"
    exact = error_matrix(test, sensor)
    values = sensor.matrix or exact.round(4).tolist()
    copied = Table.of_grid("True state", test.state_labels, test.reading_labels, sensor.matrix or exact).delimited("\t")
    actions = (
        {} if test.continuous else {"cellAction": edit("set_matrix_cell", *path), "paste": edit("paste_matrix", *path)}
    )
    if test.continuous and exact.size > _MOST_CELLS:
        body = note("Too large to show. Copy it to a spreadsheet.")
    else:
        body = scrolling(controls.sheet(title, test.state_labels, test.reading_labels, values, **actions), title)
    return [
        heading(title, controls.copy_button(copied, f"Copy the matrix of {use_label(use)}")),
        body,
    ]
