"""A draft's rows in the database: itself, its revisions and its attachments."""

import hashlib
import sqlite3
import zlib
from typing import Any

from pydantic_core import from_json

from classifier.model.study import FORMAT, Study
from classifier.support.errors import StudyError
from classifier.support.memo import Memo

_studies = Memo(8)  # Every panel reads the study that an edit has just validated.


class MissingDraftError(StudyError):
    def __init__(self) -> None:
        super().__init__("This draft does not exist, or was deleted. Open a study or an example.")


def pack(study: Study) -> tuple[str, bytes]:
    text = b'{"format":%d,' % FORMAT + study.model_dump_json(exclude_defaults=True).encode()[1:]
    packed = zlib.compress(text, 1)
    _studies.put(packed, study)
    return hashlib.sha256(text).hexdigest(), packed


def unpack(packed: bytes) -> Study:
    return _studies.get(packed, lambda: Study.checked(from_json(zlib.decompress(packed))))


def draft_row(database: sqlite3.Connection, draft: str) -> sqlite3.Row:
    query = "SELECT * FROM drafts JOIN revisions ON draft = id AND number = cursor WHERE id = ?"
    if (row := database.execute(query, [draft]).fetchone()) is None:
        raise MissingDraftError
    return row  # type: ignore[no-any-return]


def update(database: sqlite3.Connection, draft: str, **columns: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in columns)
    database.execute(f"UPDATE drafts SET {assignments} WHERE id = ?", [*columns.values(), draft])


def attach(database: sqlite3.Connection, draft: str, name: str, content: str | bytes) -> None:
    database.execute("INSERT OR REPLACE INTO attachments VALUES (?, ?, ?)", [draft, name, content])


def attachment(database: sqlite3.Connection, draft: str, name: str) -> Any:
    found = database.execute("SELECT content FROM attachments WHERE draft = ? AND name = ?", [draft, name]).fetchone()
    return found and found[0]


def revision(database: sqlite3.Connection, draft: str, number: int) -> bytes | None:
    found = database.execute("SELECT study FROM revisions WHERE draft = ? AND number = ?", [draft, number]).fetchone()
    return found and found[0]  # type: ignore[no-any-return]


def has_revision(database: sqlite3.Connection, draft: str, number: int) -> bool:
    return bool(database.execute("SELECT 1 FROM revisions WHERE draft = ? AND number = ?", [draft, number]).fetchone())
