"""The list of tests, with each side's switch and sensor."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model import designs
from classifier.model.sides import ComparedDesign
from classifier.model.study import Study, Test
from classifier.model.uses import each_look, use_label
from layouts import controls
from layouts.components import View, note, row, side_chip
from layouts.controls import button, command, edit, show
from layouts.explore.page import TEST_TABS, chosen_tab, chosen_test

_PAGE, _WITHOUT_SEARCH = 60, 15


def _matching(study: Study, view: View) -> list[Test]:
    search = str(view.get("find") or "").casefold() if len(study.tests) > _WITHOUT_SEARCH else ""
    return [test for test in study.tests if search in test.name.casefold()]


def listed(study: Study, view: View) -> list[Test]:
    """The first tests that match the search, and the chosen one."""
    matching, chosen = _matching(study, view), chosen_test(study, view)
    return matching[:_PAGE] + [test for test in matching[_PAGE:] if test is chosen]


def tests(study: Study, sides: Sequence[ComparedDesign], view: View) -> list[Any]:
    chosen, shown = chosen_test(study, view), listed(study, view)
    hidden = len(_matching(study, view)) - len(shown)
    tab = {} if chosen_tab(view) in TEST_TABS else {"tab": "histograms"}
    header = html.Tr([html.Th("Test", scope="col"), *(html.Th(side_chip(study, side), scope="col") for side in sides)])
    lines = [_line(study, test, sides, test is chosen, tab) for test in shown]
    return [
        html.H2("Compare two designs"),
        *(side_picker(study, side) for side in sides),
        controls.text("Find a test", view.get("find", ""), controls.into("find"), placeholder="Find a test")
        if len(study.tests) > _WITHOUT_SEARCH
        else None,
        html.Div(html.Table([html.Thead(header), html.Tbody(lines)], className="test-list"), className="test-scroll"),
        note(f"{hidden} more: type part of a name to find one.") if hidden else None,
        row(
            button("+ Test", command("openDialog", dialog="add-test"), "Add a test"),
            button("+ Suite", show(tab="suites"), "Add a suite"),
            button("Classes…", show(tab="classes")),
        ),
    ]


def side_picker(study: Study, side: ComparedDesign) -> Component:
    letter, path = side.side.upper(), ("comparison", side.side)
    names = {name: side.name if name == side.base else name for name in study.design_names}
    picker = controls.select(f"Design {letter}", side.base, names, edit("choose_design", *path))
    reset = button(
        "Reset", edit("choose_design", *path, value=side.base), f"Reset design {letter}", "quiet", not side.changed
    )
    return row(side_chip(study, side), picker, reset, style="side")


def _line(study: Study, test: Test, sides: Sequence[ComparedDesign], chosen: bool, tab: View) -> Component:
    name = button(test.name, show(test=test.name, **tab), style="test-name", aria_pressed=chosen)
    offered = [
        *designs.options(study, test.name),
        *(side.offered[test.name] for side in sides if test.name in side.offered),
    ]
    options = {use: (_summary(study, test, use), use_label(use)) for use in offered}
    cells = [html.Td(_switch(test, side, options)) for side in sides]
    return html.Tr([html.Th(name, scope="row", title=test.name), *cells], className="chosen" if chosen else "")


def _summary(study: Study, test: Test, use: Any) -> str:
    (sensor, count), *others = study.looks(test.name, use)
    return f"{len(each_look(use))} looks" if others or count > 1 else sensor.kind.summary(sensor.error)


def _switch(test: Test, side: ComparedDesign, options: dict[Any, tuple[str, str]]) -> Any:
    if not options:
        return "no sensor"
    path, where, use = ("comparison", side.side), f"{test.name} in {side.side.upper()}", side.offered[test.name]
    switch = controls.field(
        "checkbox", f"Use {where}", test.name in side.design, edit("switch_test", *path, test=test.name)
    )
    if len(options) == 1:
        return [switch, html.Span(options[use][0], className="only")]
    choices = {each: "  ".join(texts) for each, texts in options.items()}
    action = edit("swap_sensor", *path, test=test.name)
    return [switch, controls.select(f"Sensor for {where}", use, choices, action, brief=options[use][0])]
