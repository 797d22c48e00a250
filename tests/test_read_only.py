"""Files and folders that cannot be written: whatever only reads goes on, and the rest is refused with the cause."""

import errno
import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from samples import penguins
from support import ROOT

import classifier
from classifier import StudyError
from classifier.files import study_file
from classifier.model.sources import TableFile
from classifier.workspace.drafts import Drafts
from classifier.workspace.table_store import TableStore

folders_have_modes = pytest.mark.skipif(sys.platform == "win32", reason="A folder's mode does nothing on Windows.")


def make_read_only(*folders):
    for folder in folders:
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o555 if path.is_dir() else 0o444)


def command(*arguments, install=ROOT, environment=None):
    """The real command. Root gives up its right to ignore a file's mode."""
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    words = [*as_user, sys.executable, install / "cli.py", *arguments]
    return subprocess.run(words, capture_output=True, text=True, env=environment, timeout=300)


@folders_have_modes
def test_a_read_only_install_and_home_still_evaluate(tmp_path, vending):
    install, home = tmp_path / "install", tmp_path / "user"
    for package in ("classifier", "command_line", "layouts"):
        shutil.copytree(ROOT / package, install / package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "cli.py", install)
    home.mkdir()
    make_read_only(install, home)
    places = ("NUMBA_CACHE_DIR", "TRADESPACE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")
    environment = {name: value for name, value in os.environ.items() if name not in places} | {"HOME": str(home)}
    run = command("evaluate", "vending", "--design", "Mechanical", "--json", install=install, environment=environment)
    assert (run.returncode, run.stderr) == (0, "")
    [result] = json.loads(run.stdout)["results"]
    np.testing.assert_allclose(result["matrix"], classifier.evaluate(vending, "Mechanical").matrix)
    assert not [*home.iterdir(), *install.rglob("__pycache__")]


@folders_have_modes
def test_a_read_only_data_folder_gives_its_tables_and_takes_no_more(tmp_path):
    penguins().to_csv(table := tmp_path / "birds.csv", index=False)
    fit = ["fit", table, "--label", "species", "--output", study := tmp_path / "birds.toml", "--replace"]
    assert command(*fit).returncode == 0
    scores = command("evaluate", study, "--json").stdout
    assert "prediction" in json.loads(scores)["results"][0]
    make_read_only(tmp_path / "home")
    assert command("evaluate", study, "--json").stdout == scores
    again = command(*fit)
    assert again.returncode == 0
    assert "read-only" in again.stderr
    assert "room" not in again.stderr


def test_a_table_is_read_though_its_use_cannot_be_noted(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    store = TableStore(tmp_path)
    origin = TableFile(file="rows.csv", sha256=store.add(io.BytesIO(b"mass,kind\n1,a\n2,b\n")))
    store.keep(origin)
    monkeypatch.setattr(os, "utime", refuse)
    monkeypatch.setattr(os, "replace", refuse)
    store.keep(origin)
    assert store.table(origin) is store.table(origin)


@folders_have_modes
@pytest.mark.parametrize("used_before", [False, True])
def test_the_dashboard_names_a_read_only_data_folder(tmp_path, used_before):
    (home := tmp_path / "home").mkdir()
    if used_before:
        Drafts(home)
    make_read_only(home)
    run = command("serve", "--no-browser", "--port", "0")
    assert run.returncode == 2
    assert all(part in run.stderr for part in (str(home), "read-only", "TRADESPACE_HOME"))
    assert not any(part in run.stderr for part in ("Traceback", "room"))


def test_a_read_only_study_file_is_not_replaced(tmp_path, vending, satellite):
    classifier.save(vending, path := tmp_path / "signed.toml")
    path.chmod(0o444)
    with pytest.raises(StudyError, match="it is read-only"):
        classifier.save(satellite, path)
    assert [*tmp_path.iterdir()] == [path]
    drafts = Drafts(tmp_path / "home")
    answer = drafts.save(drafts.create(satellite, path.name, study_file.read_text(path), path), path)
    assert "it is read-only" in answer["notice"]
    assert study_file.loads(answer["text"]) == satellite
    assert classifier.load(path) == vending


def test_only_a_file_is_saved_over(tmp_path, vending):
    with pytest.raises(StudyError, match="a folder"):
        classifier.save(vending, tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(StudyError, match="Check the path"):
        classifier.save(vending, tmp_path / "file" / "study.toml")
