"""The SQLite file that holds drafts.

It has a rollback journal, since a write-ahead log needs shared memory, which a network folder cannot give.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from classifier.support import file_errors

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

_ELSEWHERE = "Or set TRADESPACE_HOME to another folder."
_DAMAGED = "Move that file aside and start again; your saved study files are unaffected."
_NOT_WRITABLE = f"Check that the file and its folder are not read-only. {_ELSEWHERE}"
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program is holding that file. Close it, or wait until it has finished.",
    sqlite3.SQLITE_CANTOPEN: _NOT_WRITABLE,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "Check that the disk has room.",
    sqlite3.SQLITE_IOERR: "Check that the disk has room, and is still connected.",
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _NOT_WRITABLE,
}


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
            _leave_write_ahead_log(path)
            with closing(_connect(path)) as connection:
                # With the lock taken first, a second start waits its turn instead of failing halfway.
                connection.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")

    def _connection(self) -> sqlite3.Connection:
        """This thread's connection to the file that is now at the path. One to a deleted file would still answer."""
        try:
            file = self.path.stat().st_ino
        except FileNotFoundError:
            raise StorageError(
                f"The drafts in {self.path} have been deleted or moved, or their drive is disconnected. "
                "Put them back, or start Tradespace again and open a saved study file."
            ) from None
        if getattr(self._local, "file", None) != file:
            self._local.connection, self._local.file = _connect(self.path), file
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
        except StorageError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            self._local.file = None  # A connection does not outlive a network drive's outage, so make a new one.
            raise StorageError(f"The drafts in {self.path} cannot be used: {_cause(error)}") from error


def _cause(error: sqlite3.DatabaseError | OSError) -> str:
    if isinstance(error, OSError):
        return f"{file_errors.cause(error)} {_ELSEWHERE}"
    primary_code = getattr(error, "sqlite_errorcode", 0) & 255
    return f"{error}. {_REMEDIES.get(primary_code, 'Start Tradespace again.')}"


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=20, isolation_level=None)
    connection.row_factory = sqlite3.Row
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
    # Reusing the journal is quicker than making one for each edit. SQLite refuses while another process has the
    # file open with a write-ahead log, and this connection then shares that log.
    with suppress(sqlite3.OperationalError):
        connection.executescript("PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 1000000;")
    return connection


def _leave_write_ahead_log(path: Path) -> None:
    """Fold in the log of an earlier version, unless it is in use. An exclusive lock needs no shared memory."""
    with closing(sqlite3.connect(path, timeout=0)) as connection, suppress(sqlite3.OperationalError):
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE;")
