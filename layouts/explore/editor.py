"""What the editor shows under each tab."""

from collections.abc import Callable, Sequence
from typing import Any

from classifier.model.study import Test
from classifier.model.uses import SensorName
from classifier.workspace.analysis import Analysis
from layouts.components import View, note
from layouts.explore import evidence, histograms, looks, page, rule, sensors, tests


def _shown(analysis: Analysis, test: Test, view: View) -> list[SensorName]:
    return page.shown_sensors(analysis.study, test, view, [side.design.get(test.name) for side in analysis.sides])


def editor(analysis: Analysis, view: View, since_pin: Callable[[], Sequence[Analysis]]) -> Any:
    study = analysis.study
    match page.chosen_tab(view), page.chosen_test(study, view):
        case "rule", _:
            return rule.rule(analysis, view)
        case "each", _:
            return evidence.each_class(analysis)
        case "simulation", _:
            return evidence.simulation(analysis, view)
        case "history", _:
            return evidence.history(since_pin())
        case "numbers", Test() as test:
            return histograms.numbers(study, test, view)
        case "errors", Test() as test:
            return sensors.error_matrices(study, test, _shown(analysis, test, view))
        case "looks", Test() as test:
            return looks.chart(analysis, test, view)
        case _, Test() as test:
            return histograms.chart(study, test, _shown(analysis, test, view), view)
    return note("This study has no tests yet. Add one on Study.")


def beside(analysis: Analysis, view: View) -> Any:
    """The chosen test's sensors, under the tabs that are about one test."""
    test = page.chosen_test(analysis.study, view)
    if test and page.chosen_tab(view) == "looks":
        return looks.settings(analysis, test)
    if test and page.chosen_tab(view) in page.TEST_TABS:
        return sensors.sensors(
            analysis.study, test, _shown(analysis, test, view), tests.shown_sides(analysis.study, analysis.sides, view)
        )
    return None
