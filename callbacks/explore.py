"""The panels of Explore."""

from typing import Any

from callbacks.panels import Panels, Visit
from classifier.schema import Use
from classifier.study import Test
from layouts.components import note
from layouts.explore import evidence, histograms, page, results, sensors, structure, tests

_LISTED_EDITS = 12


def _results(visit: Visit) -> Any:
    pinned = visit.draft.pinned
    return results.results(visit.analysis, visit.analyse(pinned) if pinned else None, visit.view)


def _shown(visit: Visit, test: Test) -> list[Use]:
    return page.shown_sensors(
        visit.study, test, visit.view, [side.uses.get(test.name) for side in visit.analysis.sides]
    )


def _sensors(visit: Visit) -> Any:
    test = page.chosen_test(visit.study, visit.view)
    if test and page.chosen_tab(visit.view) in page.TEST_TABS:
        return sensors.sensors(visit.study, test, _shown(visit, test))
    return None


def _history(visit: Visit) -> Any:
    studies = visit.workspace.drafts.since_pin(visit.draft_id, _LISTED_EDITS) if visit.draft.pinned else []
    return evidence.history([visit.analyse(study) for study in studies])


def _bench(visit: Visit) -> Any:
    study, view = visit.study, visit.view
    match page.chosen_tab(view), page.chosen_test(study, view):
        case "classes", _:
            return structure.classes(study)
        case "suites", _:
            return structure.suites(study, visit.analysis.sides)
        case "study", _:
            return structure.notes(study)
        case "each", _:
            return evidence.each_class(visit.analysis)
        case "simulation", _:
            return evidence.simulation(visit.analysis, view)
        case "history", _:
            return _history(visit)
        case "numbers", Test() as test:
            return histograms.numbers(study, test, view)
        case "errors", Test() as test:
            return sensors.error_matrices(study, test, _shown(visit, test))
        case "test", Test() as test:
            return histograms.set_up(test)
        case _, Test() as test:
            return histograms.chart(study, test, _shown(visit, test))
    return note("This study has no tests yet. Add one with + Test.")


PANELS: Panels = {
    page.RESULTS: _results,
    page.TESTS: lambda visit: tests.tests(visit.study, visit.analysis.sides, visit.view),
    page.TABS: lambda visit: page.tabs(visit.view),
    page.BENCH: _bench,
    page.SENSORS: _sensors,
}
