"""The panels of Explore."""

from typing import Any

from callbacks.panels import Panels, Visit
from classifier.files.study_file import example_names
from classifier.workspace.analysis import Analysis
from layouts.explore import editor, page, results, tests

_LISTED_EDITS = 12


def _results(visit: Visit) -> Any:
    pinned = visit.draft.pinned
    return results.results(visit.analysis, visit.analysis.of_study(pinned) if pinned else None, visit.view)


def _since_pin(visit: Visit) -> list[Analysis]:
    studies = visit.workspace.drafts.since_pin(visit.draft_id, _LISTED_EDITS) if visit.draft.pinned else []
    return [*map(visit.analysis.of_study, studies)]


def _is_example(visit: Visit) -> bool:
    return visit.draft.file_name.removesuffix(".toml") in example_names()


PANELS: Panels = {
    page.RESULTS: _results,
    page.TESTS: lambda visit: tests.tests(visit.study, visit.analysis.sides, visit.view, _is_example(visit)),
    page.TABS: lambda visit: page.tabs(visit.view),
    page.EDITOR: lambda visit: editor.editor(visit.analysis, visit.view, lambda: _since_pin(visit)),
    page.SENSORS: lambda visit: editor.beside(visit.analysis, visit.view),
}
