import pytest

import classifier
from classifier import drafts as module
from classifier import study_file
from classifier.database import StorageError
from classifier.drafts import Drafts, MissingDraftError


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


def test_a_tab_may_run_ahead_of_its_answers_but_not_behind_another_tab(drafts, draft):
    drafts.submit(draft, "one", 1, 0, {"op": "rename", "path": ["classes", "Coin"], "value": "Dime"})
    assert drafts.submit(draft, "one", 2, 0, prior(5))["changed"]
    assert "Another tab" in drafts.submit(draft, "two", 1, 0, prior(6, "Dime"))["error"]
    assert drafts.submit(draft, "two", 2, 2, prior(7, "Slug"))["changed"]
    assert "Another tab" in drafts.submit(draft, "one", 3, 2, prior(8, "Dime"))["error"]
    assert [each.prior for each in drafts.get(draft).study.classes] == [5, 7, 1]


def test_one_gesture_is_one_revision_and_undo_returns_to_the_file(drafts, draft):
    for number in (1, 2, 3):
        drafts.submit(draft, "tab", number, 0, prior(number, gesture="drag"))
    assert drafts.get(draft).unsaved
    drafts.submit(draft, "tab", 4, 0, {"op": "undo"})
    assert not drafts.get(draft).unsaved
    drafts.submit(draft, "tab", 5, 0, {"op": "redo"})
    assert drafts.get(draft).study.classes[0].prior == 3


def test_old_revisions_are_pruned_but_not_the_pin(drafts, draft, vending, monkeypatch):
    monkeypatch.setattr(module, "KEPT_REVISIONS", 20)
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
        "path": ["tests", "Material", "histograms", "Slug", 0],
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
