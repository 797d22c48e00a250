"""One case's readings, as they are typed."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Test
from classifier.model.uses import SensorName, Use, each_look, use_label
from classifier.support.errors import StudyError
from classifier.workspace.analysis import Analysis
from layouts import controls, formats
from layouts.components import View, heading, picked, row
from layouts.controls import button, labelled, show
from layouts.figures import cases
from layouts.views import reading_key


def chosen_side(view: View) -> str:
    return picked(view, "classifier", "ab")


def typed_looks(view: View, test: str, use: Use) -> list[str]:
    return [view.get(reading_key(test, look)) or "" for look in range(len(each_look(use)))]


def given_readings(analysis: Analysis, view: View) -> dict[str, str | list[str]]:
    """A test's looks go as far as the last that is filled in."""
    found: dict[str, str | list[str]] = {}
    for test, use in analysis.design(chosen_side(view))[0].items():
        looks = typed_looks(view, test, use)
        if count := max((look + 1 for look, text in enumerate(looks) if text), default=0):
            found[test] = looks[0] if len(looks) == 1 else looks[:count]
    return found


def readings(analysis: Analysis, view: View) -> list[Any]:
    study, side = analysis.study, chosen_side(view)
    design, designs = analysis.design(side)[0], {each: analysis.design(each)[1] for each in "ab"}
    filled = [
        reading_key(test, n)
        for test, use in design.items()
        for n, text in enumerate(typed_looks(view, test, use))
        if text
    ]
    try:
        wanted = cases.case_of(analysis, side, given_readings(analysis, view)).next if design.plan else []
    except StudyError:
        wanted = []  # The answer says what is wrong, and the field must stay, to be put right.

    def lines(name: str) -> Iterator[Component]:
        """One for each of the test's sensors."""
        test, sensors, typed = study.test(name), each_look(design[name]), typed_looks(view, name, design[name])
        gaps, style = bool(design.plan) or len(sensors) > 1, "inline apart reading" + " wanted" * (name in wanted)
        for sensor in dict.fromkeys(sensors):
            fields = [_field(test, n, sensors, text, gaps) for n, text in enumerate(typed) if sensors[n] == sensor]
            control = fields[0] if len(fields) == 1 else html.Span(fields, className="looks")
            caption = formats.with_unit(study, test) + f", by {use_label(sensor)}" * (len(sensors) > 1)
            yield row(labelled(caption, control, wide=True), style=style)

    tests = chain.from_iterable(design.plan.stages) if design.plan and design.plan.stages else design
    return [
        labelled("The design", controls.select("Design", side, designs, controls.into("classifier")), wide=True),
        heading(
            "Readings", button("Clear", show(**dict.fromkeys(filled, "")), "Clear the readings", "quiet", not filled)
        ),
        *chain.from_iterable(map(lines, tests)),
    ]


def _field(test: Test, look: int, sensors: Sequence[SensorName], value: str, gaps: bool) -> Component:
    """With `gaps`, a look that gave no reading differs from one that is not yet made."""
    name = f"Reading of {test.name}" + f", look {look + 1}, by {use_label(sensors[look])}" * (len(sensors) > 1)
    action = controls.into(reading_key(test.name, look))
    if not test.states:
        return controls.field("number", name, value, action)
    states = (*test.states, *[cases.NO_READING] * gaps)
    return controls.select(name, value, {"": "–", **{state: state for state in states}}, action)
