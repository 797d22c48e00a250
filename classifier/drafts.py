"""Drafts: every edit of a study, kept as revisions, with undo, a pinned baseline and saving."""

import hashlib
import json
import secrets
import sqlite3
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from classifier import edits, study_file
from classifier.database import Database
from classifier.errors import StudyError
from classifier.memo import Memo
from classifier.study import FORMAT, Study

KEPT_REVISIONS = 500
KEPT_BYTES = 50_000_000
UNTOUCHED_LIFE = 30 * 86_400  # Seconds for which a draft that was only looked at is kept.

Answer = dict[str, Any]

_studies = Memo(8)  # Every panel reads the study that an edit has just validated.


class MissingDraftError(StudyError):
    def __init__(self) -> None:
        super().__init__("This draft does not exist, or was deleted. Open a study or an example.")


@dataclass(frozen=True)
class Draft:
    id: str
    version: int
    study: Study
    digest: str
    pinned: Study | None
    can_undo: bool
    can_redo: bool
    file_name: str
    saved_digest: str | None  # Of the study in its file. None until it has one.

    @property
    def unsaved(self) -> bool:
        return self.digest != self.saved_digest


@dataclass(frozen=True)
class DraftSummary:
    id: str
    name: str
    touched: float
    unsaved: bool


def _packed(study: Study) -> tuple[str, bytes]:
    text = to_json({"format": FORMAT, **study.document()})
    packed = zlib.compress(text, 1)
    _studies.put(packed, study)
    return hashlib.sha256(text).hexdigest(), packed


def _unpacked(packed: bytes) -> Study:
    return _studies.get(packed, lambda: Study.checked(from_json(zlib.decompress(packed))))


def _row(database: sqlite3.Connection, draft: str) -> sqlite3.Row:
    query = "SELECT * FROM drafts JOIN revisions ON draft = id AND number = cursor WHERE id = ?"
    if (row := database.execute(query, [draft]).fetchone()) is None:
        raise MissingDraftError
    return row  # type: ignore[no-any-return]


def _update(database: sqlite3.Connection, draft: str, **columns: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in columns)
    database.execute(f"UPDATE drafts SET {assignments} WHERE id = ?", [*columns.values(), draft])


def _attach(database: sqlite3.Connection, draft: str, name: str, content: str | bytes) -> None:
    database.execute("INSERT OR REPLACE INTO attachments VALUES (?, ?, ?)", [draft, name, content])


def _attachment(database: sqlite3.Connection, draft: str, name: str) -> Any:
    return database.execute("SELECT content FROM attachments WHERE draft = ? AND name = ?", [draft, name]).fetchone()[0]


def _has_revision(database: sqlite3.Connection, draft: str, number: int) -> bool:
    return bool(database.execute("SELECT 1 FROM revisions WHERE draft = ? AND number = ?", [draft, number]).fetchone())


class Drafts:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "drafts.sqlite")
        with self.database.writing() as database:
            abandoned = "version = 0 AND saved_digest IS NOT NULL AND touched < ?"
            database.execute(f"DELETE FROM drafts WHERE {abandoned}", [time.time() - UNTOUCHED_LIFE])

    def create(self, study: Study, file_name: str, text: str = "", path: Path | None = None) -> str:
        """A new draft's id. `text` is that of the study's file, and `path` where Save may write."""
        draft, (digest, packed) = secrets.token_urlsafe(16), _packed(study)
        with self.database.writing() as database:
            database.execute(
                "INSERT INTO drafts (id, touched, file_name, path, saved_digest) VALUES (?, ?, ?, ?, ?)",
                [draft, time.time(), file_name, path and str(path), digest if text else None],
            )
            database.execute("INSERT INTO revisions VALUES (?, 0, ?, ?, ?)", [draft, digest, study.name, packed])
            _attach(database, draft, "text", text)
        return draft

    def get(self, draft: str) -> Draft:
        with self.database.reading() as database:
            row = _row(database, draft)
            pinned = _attachment(database, draft, "pinned") if row["pinned_digest"] else None
            before, after = (_has_revision(database, draft, row["cursor"] + step) for step in (-1, 1))
        study, baseline = _unpacked(row["study"]), pinned and _unpacked(pinned)
        return Draft(
            draft, row["version"], study, row["digest"], baseline, before, after, row["file_name"], row["saved_digest"]
        )

    def version(self, draft: str) -> int:
        with self.database.reading() as database:
            return int(_row(database, draft)["version"])

    def since_pin(self, draft: str, most: int) -> list[Study]:
        """The latest revisions from the pinned one to the current one, oldest first."""
        with self.database.reading() as database:
            row = _row(database, draft)
            first = max(row["pinned_at"] or 0, row["cursor"] - most)
            query = "SELECT study FROM revisions WHERE draft = ? AND number BETWEEN ? AND ? ORDER BY number"
            found = database.execute(query, [draft, first, row["cursor"]]).fetchall()
        return [_unpacked(each["study"]) for each in found]

    def summaries(self, drafts: Sequence[str]) -> list[DraftSummary]:
        """Those of the given drafts that exist, the latest first."""
        with self.database.reading() as database:
            rows = database.execute(
                "SELECT id, name, touched, digest IS NOT saved_digest FROM drafts JOIN revisions "
                "ON draft = id AND number = cursor WHERE id IN (SELECT value FROM json_each(?)) ORDER BY touched DESC",
                [json.dumps(drafts)],
            )
            return [DraftSummary(*row) for row in rows]

    def delete(self, draft: str) -> None:
        with self.database.writing() as database:
            database.execute("DELETE FROM drafts WHERE id = ?", [draft])

    def submit(self, draft: str, tab: str, number: int, base: int, edit: Mapping[str, Any]) -> Answer:
        """Apply a tab's numbered edit once, however often it is sent. `base` is the version that it saw."""
        with self.database.writing() as database:
            row = _row(database, draft)
            receipt = database.execute("SELECT * FROM receipts WHERE draft = ? AND tab = ?", [draft, tab]).fetchone()
            if receipt and number <= receipt["number"]:
                return json.loads(receipt["answer"]) if number == receipt["number"] else {}
            own_run = row["run_tab"] == tab
            try:
                if base != row["version"] and not (own_run and base >= row["run_start"]):
                    raise StudyError(
                        "Another tab had changed this draft, so this edit was not made. The page is up to date now: "
                        "make it again."
                    )
                columns, answer = _perform(database, row, dict(edit))
            except StudyError as error:
                columns, answer = {}, {"error": str(error)}
            if columns:
                run = {"run_tab": tab, "run_start": row["run_start" if own_run else "version"]}
                columns = {"gesture": None, "version": row["version"] + 1, "touched": time.time()} | run | columns
                _update(database, draft, **columns)
            answer["changed"] = bool(columns)
            database.execute(
                "INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)", [draft, tab, number, json.dumps(answer)]
            )
            return answer

    def save(self, draft: str, writable: Path | None) -> Answer:
        """Write a draft to its file, if that is `writable` and unchanged. Otherwise give text to download."""
        with self.database.writing() as database:
            row, original = _row(database, draft), _attachment(database, draft, "text")
            text = study_file.dumps(_unpacked(row["study"]), original)
            answer = {"file_name": row["file_name"], "text": text}
            if writable and row["path"] == str(writable):
                try:
                    # The file already holds this text if the server was stopped in the middle of a save.
                    if writable.exists() and study_file.read_text(writable) not in (original, text):
                        raise StudyError(f"{writable.name} has changed since it was opened, and is left as it is.")
                    study_file.write_atomically(writable, text.encode())
                except StudyError as error:
                    return answer | {"notice": f"{error} Your study is downloaded instead."}
                answer = {"notice": f"Saved to {writable.name}."}
                _attach(database, draft, "text", text)
            _update(database, draft, saved_digest=row["digest"], touched=time.time())
        return answer


def _perform(database: sqlite3.Connection, row: sqlite3.Row, edit: dict[str, Any]) -> tuple[dict[str, object], Answer]:
    """The columns of the draft that an edit changes, and the answer to it."""
    draft, cursor = row["id"], row["cursor"]
    match edit.get("op"):
        case "undo" | "redo" as direction:
            wanted = cursor + (1 if direction == "redo" else -1)
            return {"cursor": wanted} if _has_revision(database, draft, wanted) else {}, {}
        case "pin":
            _attach(database, draft, "pinned", row["study"])
            return {"pinned_digest": row["digest"], "pinned_at": cursor}, {}
        case "unpin":
            return {"pinned_digest": None, "pinned_at": None}, {}
    gesture, before = edit.pop("gesture", None), _unpacked(row["study"])
    edited = edits.apply(before, edit, json.loads(row["renames"]))
    digest, packed = _packed(edited.study)
    if digest == row["digest"]:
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
            "renames": json.dumps(edited.renames),
            "pinned_at": pinned_at,
        },
        {"notice": edited.notice, "new_test": new_tests[0] if new_tests else None},
    )
