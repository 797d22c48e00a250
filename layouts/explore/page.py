"""Explore: the tests on the left, the answer on top, and the thing being edited below it."""

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Study, Test
from classifier.model.uses import SensorName, Use, looks_by_sensor
from layouts import controls
from layouts.components import View, panel, picked

TESTS, RESULTS, TABS, EDITOR, SENSORS = "tests", "results", "tabs", "editor", "sensors"

# A tab may have several views, which then go by their own keys.
TEST_VIEWS = {
    "histograms": {"histograms": "Bars", "numbers": "Numbers"},
    "errors": {"errors": "Error matrices", "looks": "Looks"},
}
TEST_TABS = [view for views in TEST_VIEWS.values() for view in views]
RESULT_TABS = ["each", "rule", "simulation", "history"]
_TABS = {
    "histograms": "Histograms",
    "errors": "Readings",
    "each": "Each class",
    "rule": "Rule",
    "simulation": "Simulation",
}


def page() -> Component:
    editor = html.Div([panel(EDITOR), panel(SENSORS, "sensors")], className="editor")
    return html.Div(
        [
            panel(TESTS, "card tests"),
            panel(RESULTS, "card results"),
            html.Div([panel(TABS), editor], className="card workbench"),
        ],
        className="explore",
    )


def chosen_tab(view: View) -> str:
    return picked(view, "tab", [*TEST_TABS, *RESULT_TABS])


def tabs(view: View) -> Component:
    chosen = chosen_tab(view)
    tab = next((name for name, views in TEST_VIEWS.items() if chosen in views), chosen)
    switch = controls.choice("View", "tab", TEST_VIEWS[tab], chosen) if tab in TEST_VIEWS else None
    return html.Div([controls.choice("Editors and results", "tab", _TABS, tab, "tabs"), switch], className="tab-bar")


def chosen_test(study: Study, view: View) -> Test | None:
    return next(
        (test for test in study.tests if test.name == view.get("test")), study.tests[0] if study.tests else None
    )


def grade_key(suite: str, test: str) -> str:
    return f"grade\n{suite}\n{test}"


def shown_sensors(study: Study, test: Test, view: View, in_use: list[Use | None]) -> list[SensorName]:
    """For each suite that makes a test, the grade that the user picked, or else the one being compared."""
    shown: list[SensorName] = []
    sensors = [sensor for use in in_use if use for sensor in looks_by_sensor(use)]
    for suite in study.suites:
        if sensor := suite.sensors.get(test.name):
            compared = [use[1] for use in sensors if isinstance(use, tuple) and use[0] == suite.name]
            grade = view.get(grade_key(suite.name, test.name), compared[0] if compared else None)
            shown.append((suite.name, grade) if grade in sensor.grades else suite.name)
    return shown
