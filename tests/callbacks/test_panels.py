"""Slow panels, drawn in the background."""

from dataclasses import replace

import pytest

import classifier
from callbacks.panels import Visit, WaitingError
from callbacks.workspace import Workspace
from classifier.workspace.drafts import Drafts
from classifier.workspace.table_store import TableStore


def test_each_result_of_a_search_is_drawn_anew_even_where_the_last_was_freed(vending, tmp_path):
    workspace = Workspace(Drafts(tmp_path), TableStore(tmp_path), "vending")
    visit = Visit(workspace, workspace.drafts.create(vending, "vending.toml"), {}, rough=False)
    found = classifier.search(vending)
    drawn = [
        visit.in_background("panel", lambda analysis: analysis.search.found.designs, replace(found, designs=n))
        for n in range(20)
    ]
    assert drawn == [*range(20)]


def test_a_panel_whose_job_a_late_request_displaces_waits_and_is_drawn_after_all(vending, tmp_path):
    workspace = Workspace(Drafts(tmp_path), TableStore(tmp_path), "vending")
    draft = workspace.drafts.create(vending, "vending.toml")

    def overtaken(analysis):
        Visit(workspace, draft, {"serial": 1}, rough=False).in_background("panel", lambda _: "old")
        analysis.effort.progress()

    with pytest.raises(WaitingError):
        Visit(workspace, draft, {"serial": 2}, rough=False).in_background("panel", overtaken)
    assert Visit(workspace, draft, {"serial": 2}, rough=False).in_background("panel", lambda _: "new") == "new"
