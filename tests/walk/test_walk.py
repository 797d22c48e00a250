"""A random walk over the whole product. It uses whatever controls the pages draw, so a new one joins by itself.

WALK_SEEDS=100:140 WALK_STEPS=60 makes it longer. A failure prints its seed and its steps.
"""

import os
import random

import pytest
from checks import CHECKS, Moment
from moves import filled_in, perform, shortcut, usable
from starts import STARTS, Tables
from support import edited
from tab import Tab, controls_in

import app
from callbacks.workspace import Workspace
from classifier.workspace.changes import changes
from classifier.workspace.database import data_folder
from classifier.workspace.drafts import Drafts
from classifier.workspace.table_store import TableStore

SEEDS = range(*map(int, os.environ.get("WALK_SEEDS", f"0:{len(STARTS)}").split(":")))
STEPS = int(os.environ.get("WALK_STEPS", "6"))
# All but the first are made from a page that is out of date, as a quick user's are.
MOVES_A_STEP = int(os.environ.get("WALK_MOVES", "10"))


def by_purpose(panels):
    """So that a rare kind of control is as likely as a common one."""
    found = {}
    for control in filter(usable, controls_in([*panels.values()])):
        found.setdefault(control.purpose, []).append(control)
    return [*found.values()]


def make(user, action, tables):
    """An edit stands even if the command that follows it is refused."""
    edit, rest = {"edit": action.get("edit")}, {key: value for key, value in action.items() if key != "edit"}
    for part in (edit, rest) if "edit" in action else (rest,):
        before, draft = user.study, user.draft
        print(user.name, str(part)[:400])
        answer = perform(user, part, tables)
        print("   ", str(answer)[:300])
        assert "fault in Tradespace" not in answer.get("error", "")
        if "error" in answer:
            assert user.study == before
            return
        if user.draft == draft:
            assert "_" not in " ".join(map(str, changes(before, user.study))), "It shows a key of the file."


@pytest.mark.parametrize("seed", SEEDS)
def test_walk(seed, tmp_path, caplog):
    chance, start = random.Random(seed), [*STARTS][seed % len(STARTS)]
    study = edited(STARTS[start](tmp_path), "set_value", "doubt", "redraws", value=20)
    workspace = Workspace(Drafts(data_folder()), TableStore(data_folder()), start)
    for table in study.files:
        workspace.tables.adopt(tmp_path / table.file)
    client, tables = app.create_app().server.test_client(), Tables(tmp_path, chance)
    tab = Tab(client, workspace, workspace.drafts.create(study, "walk.toml"), "first")
    other = Tab(client, workspace, tab.draft, "second")
    panels = tab.draw_everything()
    for _ in range(STEPS):
        offered, other.draft, other.version = by_purpose(panels), tab.draft, tab.version
        for _ in range(chance.randint(1, MOVES_A_STEP)):
            if chance.random() < 0.25:
                user, action = tab, shortcut(chance, tab, tables)
            else:
                action = filled_in(chance, chance.choice(chance.choice(offered)))
                user = other if "edit" in action and chance.random() < 0.2 else tab
            make(user, action, tables)
        now = Moment(tab, panels := tab.draw_everything(), tmp_path)
        for check in CHECKS[tab.study.kind]:
            check(now)
        assert not [record for record in caplog.records if record.levelname == "ERROR"]
