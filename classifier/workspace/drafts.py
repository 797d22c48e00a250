"""Drafts: every edit of a study, kept as revisions, with undo, a pinned baseline and saving."""

import json
import logging
import secrets
import sqlite3
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from classifier.files import study_file
from classifier.model.study import Study
from classifier.support.errors import StudyError
from classifier.workspace.database import Database
from classifier.workspace.draft_rows import attach, attachment, draft_row, has_revision, pack, unpack, update
from classifier.workspace.edits.base import Renames
from classifier.workspace.revisions import Answer, perform

UNTOUCHED_LIFE = 30 * 86_400  # Seconds for which a draft that was only looked at is kept.


_FAULT = "That edit was not made, through a fault in Tradespace. Your study is safe; the terminal has the details."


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
    renames: Renames  # The latest ones.

    @property
    def unsaved(self) -> bool:
        return self.digest != self.saved_digest


@dataclass(frozen=True)
class DraftSummary:
    id: str
    name: str
    touched: float
    unsaved: bool


class Drafts:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "drafts.sqlite")
        with self.database.writing() as database:
            abandoned = "version = 0 AND saved_digest IS NOT NULL AND touched < ?"
            database.execute(f"DELETE FROM drafts WHERE {abandoned}", [time.time() - UNTOUCHED_LIFE])

    def create(self, study: Study, file_name: str, text: str = "", path: Path | None = None) -> str:
        """A new draft's id. `text` is that of the study's file, and `path` where Save may write."""
        draft, (digest, packed) = secrets.token_urlsafe(16), pack(study)
        with self.database.writing() as database:
            database.execute(
                "INSERT INTO drafts (id, touched, file_name, path, saved_digest) VALUES (?, ?, ?, ?, ?)",
                [draft, time.time(), file_name, path and str(path), digest if text else None],
            )
            database.execute("INSERT INTO revisions VALUES (?, 0, ?, ?, ?)", [draft, digest, study.name, packed])
            attach(database, draft, "text", text)
        return draft

    def get(self, draft: str) -> Draft:
        with self.database.reading() as database:
            row = draft_row(database, draft)
            pinned = attachment(database, draft, "pinned") if row["pinned_digest"] else None
            before, after = (has_revision(database, draft, row["cursor"] + step) for step in (-1, 1))
        study, baseline = unpack(row["study"]), pinned and unpack(pinned)
        file = row["file_name"], row["saved_digest"]
        return Draft(
            draft, row["version"], study, row["digest"], baseline, before, after, *file, json.loads(row["renames"])
        )

    def left_unsaved(self, path: Path) -> DraftSummary | None:
        """A file's latest draft with any edits, if those never reached the file."""
        with self.database.reading() as database:
            query = "SELECT id FROM drafts WHERE path = ? AND version > 0 ORDER BY touched DESC LIMIT 1"
            latest = [row["id"] for row in database.execute(query, [str(path)])]
        return next((each for each in self.summaries(latest) if each.unsaved), None)

    def version(self, draft: str) -> int:
        with self.database.reading() as database:
            return int(draft_row(database, draft)["version"])

    def since_pin(self, draft: str, most: int) -> list[Study]:
        """The latest revisions from the pinned one to the current one, oldest first."""
        with self.database.reading() as database:
            row = draft_row(database, draft)
            first = max(row["pinned_at"] or 0, row["cursor"] - most)
            query = "SELECT study FROM revisions WHERE draft = ? AND number BETWEEN ? AND ? ORDER BY number"
            found = database.execute(query, [draft, first, row["cursor"]]).fetchall()
        return [unpack(each["study"]) for each in found]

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
            row = draft_row(database, draft)
            receipt = database.execute("SELECT * FROM receipts WHERE draft = ? AND tab = ?", [draft, tab]).fetchone()
            if receipt and number <= receipt["number"]:
                return json.loads(receipt["answer"]) if number == receipt["number"] else {}
            own_run = row["run_tab"] == tab
            up_to_date = base == row["version"] or (own_run and base >= row["run_start"])
            try:
                columns, answer = perform(database, row, dict(edit), tab, None if up_to_date else base)
            except StudyError as error:
                columns, answer = {}, {"error": str(error)}
            except sqlite3.Error:
                raise
            except Exception:
                # The edits queued behind this one must still be made.
                logging.getLogger(__name__).exception("The edit %s failed", edit.get("op"))
                columns, answer = {}, {"error": _FAULT}
            if columns:
                run = {"run_tab": tab, "run_start": row["run_start" if own_run else "version"]}
                columns = {"gesture": None, "version": row["version"] + 1, "touched": time.time()} | run | columns
                update(database, draft, **columns)
            answer["changed"] = bool(columns)
            database.execute(
                "INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)", [draft, tab, number, json.dumps(answer)]
            )
            return answer

    def save(self, draft: str, writable: Path | None) -> Answer:
        """Write a draft to its file, if that is `writable` and unchanged. Otherwise give text to download."""
        with self.database.writing() as database:
            row, original = draft_row(database, draft), attachment(database, draft, "text")
            text = study_file.dumps(unpack(row["study"]), original)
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
                attach(database, draft, "text", text)
            update(database, draft, saved_digest=row["digest"], touched=time.time())
        return answer
