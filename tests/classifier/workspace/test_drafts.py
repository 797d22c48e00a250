import pytest

import classifier
from classifier.files import study_file
from classifier.workspace import edits, revisions
from classifier.workspace.database import StorageError
from classifier.workspace.draft_rows import MissingDraftError
from classifier.workspace.drafts import Drafts


def prior(value, of="Coin", **more):
    return {"op": "set_number", "path": ["classes", of, "prior"], "value": value, **more}


@pytest.fixture
def drafts(tmp_path):
    return Drafts(tmp_path)


@pytest.fixture
def draft(drafts, vending):
    return drafts.create(vending, "vending.toml", study_file.dumps(vending))


def test_a_resent_edit_is_applied_once(drafts, draft):
    for _ in range(2):
        assert drafts.submit(draft, "tab", 1, 0, {"op": "duplicate", "path": ["classes", "Coin"]})["changed"]
    assert len(drafts.get(draft).study.classes) == 4


def test_a_tab_may_run_ahead_of_its_answers_and_behind_another_unless_they_conflict(drafts, draft):
    drafts.submit(draft, "one", 1, 0, {"op": "rename", "path": ["classes", "Coin"], "value": "Dime"})
    assert drafts.submit(draft, "one", 2, 0, prior(5))["changed"]
    assert 'Class "Dime", prior: another tab' in drafts.submit(draft, "two", 1, 0, prior(6))["error"]
    assert drafts.submit(draft, "two", 2, 0, prior(7, "Slug"))["changed"]
    assert drafts.submit(draft, "one", 3, 0, prior(8, "Dime"))["changed"]
    assert "Another tab" in drafts.submit(draft, "two", 3, 0, {"op": "undo"})["error"]
    assert drafts.submit(draft, "two", 4, 4, prior(9, "Dime"))["changed"]
    assert [each.prior for each in drafts.get(draft).study.classes] == [9, 7, 1]


def test_two_tabs_may_edit_one_histogram_or_one_list(drafts, draft):
    for tab, state, suite in (("one", "Nickel", "Mechanical"), ("two", "Brass", "Electronic")):
        weight = {"op": "set_weight", "path": ["tests", "Material", "histograms", "Slug"], "fields": {"state": state}}
        barring = {"op": "include", "path": ["requirements", "barred_suites"], "fields": {"name": suite}}
        assert drafts.submit(draft, tab, 1, 0, weight | {"value": 7})["changed"]
        assert drafts.submit(draft, tab, 2, 0, barring | {"value": False})["changed"]
    study = drafts.get(draft).study
    assert (study.test("Material").histograms["Slug"], len(study.requirements.barred_suites)) == ((7, 0.6, 7), 2)


def test_undo_and_redo_say_what_they_did(drafts, draft):
    assert drafts.submit(draft, "tab", 1, 0, {"op": "undo"})["notice"] == "There is nothing to undo."
    drafts.submit(draft, "tab", 2, 0, {"op": "add", "path": ["classes"], "fields": {"name": "Washer"}})
    assert drafts.submit(draft, "tab", 3, 0, {"op": "undo"})["notice"] == 'Undid this. Class "Washer": added.'
    assert drafts.submit(draft, "tab", 4, 0, {"op": "redo"})["notice"] == 'Redid this. Class "Washer": added.'


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_shares_typed_one_by_one_stay_as_typed(drafts, draft, vending, order):
    states, numbers = vending.test("Material").states, iter(range(1, 99))
    for row in (("0.7", "0.25", "0.05"), ("0.1", "0.2", "0.7")):
        for n in order:
            cell = {"row": "Steel", "column": states[n]}
            path = ["suites", "Mechanical", "sensors", "Material"]
            drafts.submit(
                draft, "tab", next(numbers), 0, {"op": "set_matrix_cell", "path": path, "value": row[n], "fields": cell}
            )
        assert drafts.get(draft).study.sensor("Material", "Mechanical").matrix[1] == tuple(map(float, row))
    for n in order:
        share = {
            "op": "set_weight",
            "path": ["classes", vending.class_names[n], "prior"],
            "value": ["0.5%", "0.5%", "99%"][n],
        }
        drafts.submit(draft, "tab", next(numbers), 0, share)
    assert drafts.get(draft).study.priors.tolist() == pytest.approx([0.005, 0.005, 0.99], rel=1e-9)


def test_a_bug_in_an_edit_is_logged_and_later_edits_are_made(drafts, draft, monkeypatch, caplog):
    monkeypatch.setitem(edits.OPERATIONS, "move", lambda work: None + 1)
    assert "fault in Tradespace" in drafts.submit(draft, "tab", 1, 0, {"op": "move"})["error"]
    assert "TypeError" in caplog.text
    assert drafts.submit(draft, "tab", 2, 0, prior(5))["changed"]


def test_a_files_unsaved_draft_is_found_again(drafts, vending, tmp_path):
    classifier.save(vending, path := tmp_path / "mine.toml")
    draft = drafts.create(vending, path.name, study_file.read_text(path), path)
    assert drafts.left_unsaved(path) is None
    drafts.submit(draft, "tab", 1, 0, prior(2))
    drafts.create(vending, path.name, study_file.read_text(path), path)
    assert drafts.left_unsaved(path).id == draft
    drafts.save(draft, path)
    assert drafts.left_unsaved(path) is None


def test_one_gesture_is_one_revision_and_undo_returns_to_the_file(drafts, draft):
    for number in (1, 2, 3):
        drafts.submit(draft, "tab", number, 0, prior(number, gesture="drag"))
    assert drafts.get(draft).unsaved
    drafts.submit(draft, "tab", 4, 0, {"op": "undo"})
    assert not drafts.get(draft).unsaved
    drafts.submit(draft, "tab", 5, 0, {"op": "redo"})
    assert drafts.get(draft).study.classes[0].prior == 3


def test_old_revisions_are_pruned_but_not_the_pin(drafts, draft, vending, monkeypatch):
    monkeypatch.setattr(revisions, "KEPT_REVISIONS", 20)
    drafts.submit(draft, "tab", 1, 0, {"op": "pin"})
    for number in range(2, 40):
        drafts.submit(draft, "tab", number, 0, prior(number))
    assert len(drafts.since_pin(draft, 100)) == 21
    assert drafts.get(draft).pinned == vending


def test_save_writes_only_the_launch_file_and_only_if_unchanged(drafts, vending, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(("# Mine\n" + study_file.dumps(vending)).replace("\n", "\r\n").encode())
    draft = drafts.create(vending, path.name, study_file.read_text(path), path)
    drafts.submit(draft, "tab", 1, 0, prior(2))
    assert "text" in drafts.save(draft, None)
    assert classifier.load(path) == vending
    assert "text" not in drafts.save(draft, path)
    assert classifier.load(path).classes[0].prior == 2
    assert path.read_text().startswith("# Mine\n")
    path.write_text(theirs := study_file.dumps(vending))
    assert "has changed" in drafts.save(draft, path)["notice"]
    assert path.read_text() == theirs


def test_a_deleted_draft_is_gone(drafts, draft):
    drafts.delete(draft)
    assert drafts.summaries([draft]) == []
    with pytest.raises(MissingDraftError):
        drafts.get(draft)


def test_a_damaged_database_is_explained_and_left_alone(tmp_path):
    (tmp_path / "drafts.sqlite").write_bytes(damage := b"not a database" * 500)
    with pytest.raises(StorageError, match="Move that file aside"):
        Drafts(tmp_path)
    assert (tmp_path / "drafts.sqlite").read_bytes() == damage


def test_a_full_disk_refuses_the_edit_and_keeps_the_draft(drafts, draft, vending):
    with drafts.database.reading() as database:
        database.execute("PRAGMA max_page_count = 1")
    notes = {"op": "set_value", "path": ["notes"], "value": "".join(f"{n**5:x}" for n in range(1500))}
    with pytest.raises(StorageError, match="disk has room"):
        drafts.submit(draft, "tab", 1, 0, notes)
    assert drafts.get(draft).study == vending
    with drafts.database.reading() as database:
        database.execute("PRAGMA max_page_count = 100000")
    assert drafts.submit(draft, "tab", 1, 0, notes)["changed"]


def test_a_queued_edit_never_lands_on_another_member(drafts, draft):
    weight = {
        "op": "set_weight",
        "path": ["tests", "Material", "histograms", "Slug"],
        "value": 7,
        "fields": {"state": "Nickel"},
    }
    queue = [
        {"op": "rename", "path": ["classes", "Coin"], "value": "Old coin"},
        {"op": "add", "path": ["classes"], "fields": {"name": "Coin"}},
        *[{"op": "delete", "path": ["classes", "Coin"]}] * 2,
        {"op": "move", "path": ["tests", "Material", "states", "Nickel"], "value": 1},
        weight,
    ]
    for number, edit in enumerate(queue, 1):
        drafts.submit(draft, "tab", number, 0, edit)
    study = drafts.get(draft).study
    assert study.class_names == ("Old coin", "Slug", "Foreign coin")
    assert study.test("Material").histograms["Slug"] == (0.6, 7, 0.3)
