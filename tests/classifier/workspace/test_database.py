"""The drafts' file in hard places: a network folder, several processes, and a file that is taken away."""

import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
from support import ROOT

from classifier.workspace.database import Database, StorageError


def add(database, name):
    with database.writing() as connection:
        connection.execute("INSERT INTO drafts (id, touched, file_name) VALUES (?, 0, '')", [name])


def names(database):
    with database.reading() as connection:
        return sorted(row["id"] for row in connection.execute("SELECT id FROM drafts"))


def with_write_ahead_log(path):
    """An earlier version's open connection, with a draft that is only in the log."""
    Database(path)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(
        "PRAGMA journal_mode = WAL; INSERT INTO drafts (id, touched, file_name) VALUES ('old', 0, '');"
    )
    return closing(connection)


@pytest.fixture
def left_by_a_killed_earlier_version(tmp_path):
    with with_write_ahead_log(tmp_path / "running" / "drafts.sqlite"):
        shutil.copytree(tmp_path / "running", tmp_path / "killed")
    assert (tmp_path / "killed" / "drafts.sqlite-wal").stat().st_size
    return tmp_path / "killed" / "drafts.sqlite"


def lose_shared_memory(monkeypatch):
    """As in a network folder. SQLite's dot-file layer has none."""
    connect = sqlite3.connect
    try:
        connect("file::memory:?vfs=unix-dotfile", uri=True).close()
    except sqlite3.OperationalError:
        pytest.skip("This SQLite has no dot-file layer.")
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(f"{path.as_uri()}?vfs=unix-dotfile", uri=True, **options)
    )


def test_drafts_use_no_shared_memory(tmp_path):
    add(database := Database(tmp_path / "drafts.sqlite"), "new")
    assert names(database) == ["new"]
    assert not [*tmp_path.glob("*-shm"), *tmp_path.glob("*-wal")]


@pytest.mark.parametrize("on_a_network", [False, True])
def test_an_earlier_versions_log_is_folded_in(left_by_a_killed_earlier_version, on_a_network, monkeypatch):
    if on_a_network:
        lose_shared_memory(monkeypatch)
    add(database := Database(left_by_a_killed_earlier_version), "new")
    assert names(database) == ["new", "old"]
    assert not [*database.path.parent.glob("*-wal")]


def test_an_earlier_version_that_is_still_running_shares_the_drafts(tmp_path):
    with with_write_ahead_log(tmp_path / "drafts.sqlite") as earlier:
        add(database := Database(tmp_path / "drafts.sqlite"), "new")
        assert names(database) == ["new", "old"]
        assert earlier.execute("SELECT count(*) FROM drafts").fetchone() == (2,)


def test_a_first_start_waits_for_one_that_is_making_the_file(tmp_path):
    other = sqlite3.connect(tmp_path / "drafts.sqlite", isolation_level=None, check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.5, other.close).start()
    assert names(Database(tmp_path / "drafts.sqlite")) == []


@pytest.mark.parametrize("upgrading", [False, True])
def test_starts_at_the_same_moment_all_succeed(tmp_path, left_by_a_killed_earlier_version, upgrading):
    paths = [tmp_path / str(attempt) / "drafts.sqlite" for attempt in range(25)]
    for path in paths if upgrading else ():
        shutil.copytree(left_by_a_killed_earlier_version.parent, path.parent)
    script = (
        "import sys; from pathlib import Path; from classifier.workspace.database import Database\n"
        "for line in sys.stdin:\n"
        "    with Database(Path(line.strip())).writing() as connection:\n"
        "        connection.execute('INSERT INTO drafts (id, touched, file_name) VALUES (?, 0, 0)', sys.argv[1:])\n"
        "    print('started', flush=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with ExitStack() as stack:
        starts = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", script, name], **pipes)) for name in "abc"
        ]
        for path in paths:
            for start in starts:
                print(path, file=start.stdin, flush=True)
            assert [start.stdout.readline() for start in starts] == ["started\n"] * 3
            assert names(Database(path)) == ["a", "b", "c", *["old"] * upgrading]


def test_a_lock_is_not_blamed_on_the_disk(tmp_path):
    database = Database(tmp_path / "drafts.sqlite")
    with database.reading() as connection:
        connection.execute("PRAGMA busy_timeout = 0")
    with Database(database.path).writing(), pytest.raises(StorageError, match="Another program is holding"):
        add(database, "new")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open file be deleted.")
def test_nothing_is_written_to_a_file_that_was_deleted_or_replaced(tmp_path):
    add(database := Database(tmp_path / "drafts.sqlite"), "first")
    shutil.copy(database.path, backup := tmp_path / "backup")
    database.path.unlink()
    with pytest.raises(StorageError, match="deleted or moved"):
        add(database, "refused")
    backup.rename(database.path)
    add(database, "second")
    assert names(Database(database.path)) == ["first", "second"]
