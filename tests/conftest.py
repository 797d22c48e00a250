import pytest
from hypothesis import settings

import classifier

pytest.register_assert_rewrite("checks")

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
