"""What release 0.1.0 (d94e4d3) wrote still opens, whole, and its documented programs still run.

Its own code made every file in 0.1.0/, from generated rows. They must never be edited or saved again.
"""

import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from documented import run_commands, run_python

import classifier
from classifier import StudyError
from classifier.data import binning
from classifier.workspace.analysis import Analysis
from classifier.workspace.drafts import Drafts
from classifier.workspace.table_store import TableStore
from layouts.report import content

RELEASE = Path(__file__).parent / "0.1.0"
ANSWERS = json.loads((RELEASE / "answers.json").read_text())


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(RELEASE / "home", tmp_path / "home")


def opened(name, home):
    return Analysis(classifier.load(RELEASE / f"{name}.toml"), TableStore(home))


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part, strict=True))
    return whole == part


@pytest.mark.parametrize("name", ANSWERS["matrices"])
def test_a_study_keeps_every_field_and_its_matrix(name, tmp_path):
    study = classifier.load(path := RELEASE / f"{name}.toml")
    classifier.save(study, again := tmp_path / "again.toml")
    assert holds(classifier.load(again).model_dump(mode="json"), tomllib.loads(path.read_text(encoding="utf-8")))
    np.testing.assert_allclose(
        classifier.evaluate(study, study.suites[0].name).matrix, ANSWERS["matrices"][name], atol=1e-11
    )


def test_its_pins_and_its_points_are_drawn(home):
    sections = {each.title: each.blocks for each in content.build(opened("complete", home)).sections}
    shown = [block.figure.note if hasattr(block, "figure") else block.text for block in sections["Further figures"]]
    pins = tomllib.loads((RELEASE / "complete.toml").read_text())["report"]["pins"]
    assert [re.search(r"A pinned (\w+)\.", each)[1] for each in shown] == [pin["kind"] for pin in pins]
    titles = [block.figure.title for block in sections["Spatial error rates"] if hasattr(block, "figure")]
    assert {"Map of soil", "Held-out error of each rule", "Estimated from the points"} <= {*titles}


@pytest.mark.parametrize(("name", "rows"), [("fitted", 90), ("taught", 45)])
def test_a_study_knows_its_stored_rows_whatever_the_binning_now_is(home, monkeypatch, name, rows):
    monkeypatch.setattr(binning, "edges", lambda measured, truth, bins: [-1e3, 11, 1e3])
    monkeypatch.setattr(binning, "smoothed", lambda seen, ordered, smoothing: seen + 1)
    analysis = opened(name, home)
    assert len(analysis.tables.rows.usable.seen.truth) == rows
    with pytest.raises(StudyError, match="already learnt"):
        classifier.learn(analysis.study, analysis.tables.read(analysis.study.data), analysis.study.data.label)


def test_a_study_that_was_edited_after_its_fit_is_not_called_held_out(home):
    analysis = opened("edited", home)
    assert analysis.compared[0].modelled
    assert 'histograms of "width" are not as fitted' in analysis.tables.rows.obstacle


def test_drafts_keep_their_history_their_baseline_and_their_comments(home):
    drafts, edited = Drafts(home), ANSWERS["drafts"]["edited"]
    assert drafts.get(ANSWERS["drafts"]["fitted"]).study == classifier.load(RELEASE / "fitted.toml")
    draft = drafts.get(edited)
    assert (draft.study.test_names[0], draft.pinned.test_names[0], draft.pinned.classes[1].prior) == (
        "Mass",
        "Weight",
        3,
    )
    assert drafts.submit(edited, "tab", 5, 0, {"op": "undo"}) == {"changed": True}  # A resend, which does nothing.
    drafts.submit(edited, "tab", 6, draft.version, {"op": "redo"})
    assert drafts.get(edited).study.suite("Mechanical").cost == 9
    assert drafts.save(edited, None)["text"].startswith("# Checked by the lab.")
    for number in (7, 8, 9):
        drafts.submit(edited, "tab", number, draft.version, {"op": "undo"})
    assert drafts.get(edited).study == classifier.load(RELEASE / "complete.toml")


def test_its_documented_python_runs(example_files):
    assert run_python([RELEASE / "python.md"])["case"].decision == "Coin"


def test_its_documented_commands_run(example_files):
    run_commands([RELEASE / "python.md"])
    assert (example_files / "report.html").exists()
