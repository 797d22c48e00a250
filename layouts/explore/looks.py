"""Measuring one test again: how often each sensor looks, and what that buys."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model import designs
from classifier.model.sides import ComparedDesign
from classifier.model.study import Test
from classifier.model.uses import SensorName, looks_by_sensor, suite_and_grade, use_label
from classifier.workspace.analysis import Analysis
from layouts import controls
from layouts.components import View, exhibit, grid, heading, note, picked, side_chip
from layouts.controls import edit
from layouts.explore.sensors import sensor_path

_FIELDS = {
    "persistence": ("Persistence", "The chance that all its looks repeat the first, and so add nothing."),
    "most_looks": ("Most looks", "That the search on Trade may take."),
}


def chart(analysis: Analysis, test: Test, view: View) -> Any:
    if not (using := [side.side for side in analysis.sides if test.name in side.design]):
        return note(f"Neither A nor B makes {test.name}. Give a sensor a look at it, to see what more would buy.")
    side = picked(view, "looking", using)
    switch = controls.choice("Design in the chart", "looking", {each: each.upper() for each in using}, side)
    own = {use_label(each): each for each in looks_by_sensor(analysis.sides[side == "b"].design[test.name])}
    name = picked(view, "looking sensor", own)
    menu = controls.select("Sensor in the chart", name, own.keys(), controls.into("looking sensor"))
    tools = switch if len(using) > 1 else None, menu if len(own) > 1 else None
    if analysis.study.sensor(test.name, own[name]).flawless:
        return [
            heading(f"Looks at {test.name}", *tools),
            note(f"{name} always reads it rightly, so one look is enough."),
        ]
    return exhibit(analysis, "looks", *tools, test=test.name, design=side, sensors=[own[name]])


def settings(analysis: Analysis, test: Test) -> list[Any]:
    study, sensors = analysis.study, designs.options(analysis.study, test.name)

    def count(side: ComparedDesign, sensor: SensorName) -> Component:
        suite, grade = suite_and_grade(sensor)
        now = looks_by_sensor(side.design[test.name]).get(sensor, 0) if test.name in side.design else 0
        action = edit("set_looks", "comparison", side.side, test=test.name, suite=suite, grade=grade or "")
        return controls.number(f"Looks by {use_label(sensor)} in {side.side.upper()}", now, action)

    def field(sensor: SensorName, name: str) -> Component:
        value, action = (
            getattr(study.sensor(test.name, sensor), name),
            edit("set_number", *sensor_path(test, sensor), name),
        )
        return controls.number(f"{_FIELDS[name][0]} of {use_label(sensor)}", value, action)

    counts = [[use_label(each), *(count(side, each) for side in analysis.sides)] for each in sensors]
    terms = [html.Span(caption, title=hint, className="term") for caption, hint in _FIELDS.values()]
    return [
        html.H2(f"Looks at {test.name}"),
        grid(["Sensor", *(side_chip(study, side) for side in analysis.sides)], counts, "narrow"),
        grid(
            ["Sensor", *terms],
            [[use_label(each), *(field(each, name) for name in _FIELDS)] for each in sensors],
            "narrow",
        ),
        note("All the looks share one true value. Several sensors can look at the same test."),
    ]
