"""Each test has a small package of its own around the real cache, and runs it in fresh processes."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

from classifier.support.kernel_cache import KEPT_VERSIONS

SOURCES = {
    "__init__.py": "",
    "constants.py": "STEP = 1",
    "callee.py": """
from classifier.constants import STEP
from classifier.support.kernels import kernel
@kernel
def stepped(x): return x + STEP
""",
    "caller.py": """
from classifier.callee import stepped
from classifier.support.kernels import kernel
@kernel
def doubled(x): return 2 * stepped(x)
print(doubled(10), "loaded" if doubled.stats.cache_hits else "compiled")
""",
}


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "classifier"
    shutil.copytree(ROOT / "classifier" / "support", folder / "support")
    for name, source in SOURCES.items():
        (folder / name).write_text(source)
    return folder


def run(package):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-m", "classifier.caller"]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


@pytest.mark.parametrize(
    ("name", "old", "new", "answer"), [("callee.py", "+", "-", 18), ("constants.py", "1", "5", 30)]
)
def test_a_kernel_is_kept_until_anything_that_it_uses_changes(package, name, old, new, answer):
    assert [run(package), run(package)] == ["22 compiled", "22 loaded"]
    before = (package / name).stat()
    (package / name).write_text(SOURCES[name].replace(old, new))
    os.utime(package / name, ns=(before.st_atime_ns, before.st_mtime_ns))  # Installers may fix the dates.
    assert run(package) == f"{answer} compiled"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(package, suffix):
    run(package)
    for path in package.parent.rglob(f"*.{suffix}"):
        os.truncate(path, path.stat().st_size // 2)
    assert [run(package), run(package)] == ["22 compiled", "22 loaded"]


def test_kernels_run_where_no_cache_can_be_made(package):
    (package.parent / "cache").write_text("A file is in the way.")
    assert run(package) == "22 compiled"


def test_only_the_latest_versions_are_kept(package):
    versions = package.parent / "cache" / "tradespace-kernels"
    for age in range(1, 20):
        (versions / f"age {age}").mkdir(parents=True)
        os.utime(versions / f"age {age}", (1e9 - 10 * age,) * 2)
    run(package)
    assert {each.name for each in versions.glob("age *")} == {f"age {age}" for age in range(1, KEPT_VERSIONS)}
    assert run(package) == "22 loaded"
