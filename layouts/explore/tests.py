"""The list of tests, with each side's switch and sensor."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model import designs
from classifier.model.sides import ComparedDesign, Sides
from classifier.model.study import Study, Test
from classifier.model.uses import each_look, use_label
from layouts import controls, words
from layouts.components import View, heading, note, row, side_chip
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


def finder(study: Study, view: View, shown: Component) -> list[Component | None]:
    """Around a list of tests that may be too long to show whole."""
    hidden = len(_matching(study, view)) - len(listed(study, view))
    field = controls.text("Find a test", view.get("find", ""), controls.into("find"), placeholder="Find a test")
    more = note(f"{hidden} more: type part of a name to find one.")
    return [field if len(study.tests) > _WITHOUT_SEARCH else None, shown, more if hidden else None]


def shown_sides(study: Study, sides: Sides, view: View) -> Sequence[ComparedDesign]:
    """A study with one design has a second side only once that is wanted, or differs."""
    return sides if len(study.design_names) > 1 or view.get("varying") else sides.distinct


def tests(study: Study, both: Sides, view: View, is_example: bool) -> list[Any]:
    chosen, sides = chosen_test(study, view), shown_sides(study, both, view)
    tab = {} if chosen_tab(view) in TEST_TABS else {"tab": "histograms"}
    heads = [side_chip(study, side) for side in sides] if sides[1:] else ["Made"]
    header = html.Tr([html.Th(each, scope="col") for each in ("Test", *heads)])
    lines = [_line(study, test, sides, test is chosen, tab) for test in listed(study, view)]
    table = html.Table([html.Thead(header), html.Tbody(lines)], className="test-list")
    pickers = [html.H2("Compare two designs"), *(side_picker(study, side) for side in sides)]
    vary = button("Compare with a variation", show(varying=True), style="quiet")
    return [
        _question(study, is_example),
        *(pickers if sides[1:] else [heading(sides[0].name, vary)]),
        *finder(study, view, html.Div(table, className="test-scroll")),
        row(
            button("+ Test", command("openDialog", dialog="add-test"), "Add a test"),
            button("Classes, suites and costs…", show(page="study", **{"set-up": "classes"}), style="quiet"),
        ),
    ]


def _question(study: Study, is_example: bool) -> Component:
    ways = row(
        button("Try an example", command("browse")),
        button("Build a study", command("openDialog", dialog="new-study")),
        button("Bring a table", show(page="data")),
    )
    return html.Div([html.P(words.question(study), tabIndex=0), ways if is_example else None], className="question")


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
    if others or count > 1:
        return f"{len(each_look(use))} looks"
    error = sensor.kind.summary(sensor.error) + (" error" if test.continuous else " right")
    return "exact" if sensor.error_free else error


def _switch(test: Test, side: ComparedDesign, options: dict[Any, tuple[str, str]]) -> Any:
    if not options:
        return "no sensor"
    path, where, use = ("comparison", side.side), f"{test.name} in {side.side.upper()}", side.offered[test.name]
    switch = controls.field(
        "checkbox", f"Use {where}", test.name in side.design, edit("switch_test", *path, test=test.name)
    )
    if len(options) == 1:
        return [switch, html.Span(options[use][0], className="only") if options[use][0] != "exact" else None]
    choices = {each: "  ".join(texts) for each, texts in options.items()}
    action = edit("swap_sensor", *path, test=test.name)
    return [switch, controls.select(f"Sensor for {where}", use, choices, action, brief=options[use][0])]
