"""The SQLite file that holds drafts."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_SCHEMA = """
CREATE TABLE IF NOT EXISTS drafts (
    id TEXT PRIMARY KEY,
    touched REAL NOT NULL,
    version INTEGER NOT NULL DEFAULT 0,    -- Counts every change, an undo too.
    cursor INTEGER NOT NULL DEFAULT 0,     -- The current revision.
    run_tab TEXT NOT NULL DEFAULT '',      -- The tab that has made every change since run_start.
    run_start INTEGER NOT NULL DEFAULT 0,
    gesture TEXT,                          -- Edits of one gesture share a revision.
    renames TEXT NOT NULL DEFAULT '[]',
    pinned_digest TEXT,
    pinned_at INTEGER,
    file_name TEXT NOT NULL,
    path TEXT,                             -- Only ever a path from the command line.
    saved_digest TEXT
);
-- Large values sit apart from the row that every edit rewrites.
CREATE TABLE IF NOT EXISTS attachments (
    draft TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (draft, name)
);
CREATE TABLE IF NOT EXISTS revisions (
    draft TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    name TEXT NOT NULL,
    study BLOB NOT NULL,
    PRIMARY KEY (draft, number)
);
CREATE TABLE IF NOT EXISTS receipts (
    draft TEXT NOT NULL REFERENCES drafts ON DELETE CASCADE,
    tab TEXT NOT NULL,
    number INTEGER NOT NULL,               -- The tab's last edit to be answered, so that a resend does nothing.
    answer TEXT NOT NULL,
    PRIMARY KEY (draft, tab)
);
PRAGMA user_version = 1;
"""


def data_folder() -> Path:
    return Path(os.environ.get("TRADESPACE_HOME") or platformdirs.user_data_path("tradespace", appauthor=False))


class StorageError(OSError):
    """The drafts could not be read or written. The message names the cause and the remedy."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._writing = threading.Lock()  # SQLite's own wait for a writer sleeps in coarse steps.
        with self._explained():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection().executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self.path, timeout=20, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
            self._local.connection = connection
        return self._local.connection  # type: ignore[no-any-return]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._connection() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is on the disk whole, or not at all."""
        with self._writing, self._explained(), self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            damaged = getattr(error, "sqlite_errorcode", 0) & 255 in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            remedy = (
                "Move that file aside and start again; your saved study files are unaffected."
                if damaged
                else "Check that the disk has room and that the folder can be written."
            )
            raise StorageError(f"The drafts in {self.path} cannot be used: {error}. {remedy}") from error
