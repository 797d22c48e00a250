import os

import pytest
from hypothesis import settings
from samples import field_points, penguins

import classifier

pytest.register_assert_rewrite("checks")

# For the processes that run the tests. They fill every core, where the libraries' idle threads would only spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

# Seeded, and untimed, since a kernel compiles on its first call.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TRADESPACE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def satellite():
    return classifier.example("satellite")


@pytest.fixture(scope="session")
def vending():
    return classifier.example("vending")


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """A working folder with the tables that the docs' examples name."""
    monkeypatch.chdir(tmp_path)
    penguins()[::2].to_csv("birds.csv", index=False)
    penguins()[1::2].to_csv("more-birds.csv", index=False)
    field_points(60).to_csv("points.csv", index=False)
    return tmp_path
