"""What an edit, an undo or a pin does to a draft's revisions."""

import json
import sqlite3
from typing import Any

from classifier.model.study import Study
from classifier.support.errors import StudyError
from classifier.workspace import edits
from classifier.workspace.changes import changes, summary
from classifier.workspace.conflicts import Journal
from classifier.workspace.differences import differences
from classifier.workspace.draft_rows import attach, attachment, pack, revision, unpack

KEPT_REVISIONS = 500
KEPT_BYTES = 50_000_000

Answer = dict[str, Any]
Outcome = tuple[dict[str, object], Answer]  # The columns of the draft that an edit changes, and the answer to it.


def perform(
    database: sqlite3.Connection, row: sqlite3.Row, edit: dict[str, Any], tab: str, behind: int | None
) -> Outcome:
    """`behind` is the version that the tab saw, if another has changed the draft since."""
    match edit.get("op"):
        case "undo" | "redo" as direction if behind is not None:
            raise StudyError(f"Another tab had just changed this draft. Look at the page, then {direction} again.")
        case "undo" | "redo" as direction:
            return _step(database, row, tab, direction)
        case "pin":
            attach(database, row["id"], "pinned", row["study"])
            return {"pinned_digest": row["digest"], "pinned_at": row["cursor"]}, {}
        case "unpin":
            return {"pinned_digest": None, "pinned_at": None}, {}
    return _edit(database, row, edit, tab, behind)


def _step(database: sqlite3.Connection, row: sqlite3.Row, tab: str, direction: str) -> Outcome:
    wanted = row["cursor"] + (1 if direction == "redo" else -1)
    if (packed := revision(database, row["id"], wanted)) is None:
        return {}, {"notice": f"There is nothing to {direction}."}
    now, then = unpack(row["study"]), unpack(packed)
    _note_changes(database, row, tab, now, then)
    done, made = ("Redid", changes(now, then)) if direction == "redo" else ("Undid", changes(then, now))
    return {"cursor": wanted}, {"notice": f"{done} this. {summary(made)}."}


def _note_changes(
    database: sqlite3.Connection, row: sqlite3.Row, tab: str, before: Study, after: Study, behind: int | None = None
) -> None:
    journal, made = Journal(attachment(database, row["id"], "journal")), differences(before, after)
    if behind is not None:
        journal.refuse_conflicts(tab, behind, made)
    attach(database, row["id"], "journal", journal.after(tab, row["version"] + 1, made))


def _edit(
    database: sqlite3.Connection, row: sqlite3.Row, edit: dict[str, Any], tab: str, behind: int | None
) -> Outcome:
    draft, cursor = row["id"], row["cursor"]
    gesture, before = edit.pop("gesture", None), unpack(row["study"])
    typing = json.loads(attachment(database, draft, "typing") or "{}")
    shares = typing["shares"] if typing.get("version") == row["version"] else ()
    edited = edits.apply(before, edit, edits.Memory(json.loads(row["renames"]), *shares))
    digest, packed = pack(edited.study)
    if changed := digest != row["digest"]:
        _note_changes(database, row, tab, before, edited.study, behind)
    if edited.memory.group:
        typing = {"version": row["version"] + changed, "shares": [edited.memory.group, edited.memory.typed]}
        attach(database, draft, "typing", json.dumps(typing))
    if not changed:
        return {}, {"notice": edited.notice}
    number = cursor if gesture and gesture == row["gesture"] else cursor + 1
    oldest = number - max(20, min(KEPT_REVISIONS, KEPT_BYTES // len(packed)))
    database.execute("DELETE FROM revisions WHERE draft = ? AND (number >= ? OR number < ?)", [draft, number, oldest])
    database.execute("INSERT INTO revisions VALUES (?, ?, ?, ?, ?)", [draft, number, digest, edited.study.name, packed])
    pinned_at = row["pinned_at"] and min(row["pinned_at"], cursor)
    new_tests = [name for name in edited.study.test_names if name not in before.test_names]
    return (
        {
            "cursor": number,
            "gesture": gesture and str(gesture),
            "renames": json.dumps(edited.memory.renames),
            "pinned_at": pinned_at,
        },
        {"notice": edited.notice, "new_test": new_tests[0] if new_tests else None},
    )
