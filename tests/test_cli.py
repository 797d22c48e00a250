import json
import os
import subprocess
import sys

import numpy as np
import pytest
from samples import field_points, penguins
from support import REFERENCE, ROOT

import classifier
import cli


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    penguins().to_csv("birds.csv", index=False)

    def command(*arguments, status=0):
        with pytest.raises(SystemExit) as ending:
            cli.main([*map(str, arguments)])
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.err if status else json.loads(printed.out) if "--json" in arguments else printed.out

    return command


def test_evaluate_gives_every_suite_and_design(run):
    expected = json.loads((REFERENCE / "confusion.json").read_text())["grades.toml"]
    results = run("evaluate", REFERENCE / "grades.toml", "--json")["results"]
    assert [each["name"] for each in results] == ["Inspector", "Best"]
    np.testing.assert_allclose([each["matrix"] for each in results], [each["matrix"] for each in expected], atol=1e-9)
    assert "0.8946  0.0729  0.0325" in run("evaluate", "vending", "--design", "Mechanical")


def test_search_takes_requirements(run):
    found = run("search", "vending", "--detect", "Slug=80%", "--suite", "Electronic", "--json")
    assert found["recommended"]["detection"][1] >= 0.8
    assert set(found["recommended"]["design"].values()) == {"Electronic"}
    assert "No design meets" in run("search", "vending", "--budget", "1")


def test_a_fitted_study_leads_with_held_out_scores_while_its_rows_are_at_hand(run, monkeypatch, tmp_path):
    fitted = run("fit", "birds.csv", "--label", "species", "-o", "birds.toml", "--json")
    [result] = run("evaluate", "birds.toml", "--json")["results"]
    assert (result["method"], result["matrix"]) == ("held out", fitted["held_out"]["matrix"])
    assert result["prediction"]["accuracy"] == fitted["prediction"]["accuracy"]
    monkeypatch.setenv("TRADESPACE_HOME", str(tmp_path / "elsewhere"))
    assert "model’s predictions, which can be far from real rows’ scores" in run("evaluate", "birds.toml")
    assert "did not choose it" in run("search", "birds.toml", "--data", "birds.csv")
    decided = run("classify", "birds.toml", "birds.csv", "--design", "As recorded", "--json")
    assert np.mean([each["decision"] for each in decided] == penguins().species) > 0.94


def test_fit_never_overwrites_another_study_unasked(run, vending):
    classifier.save(vending, "mine.toml")
    assert "--replace" in run("fit", "birds.csv", "--label", "species", "-o", "mine.toml", status=2)
    assert "also an input" in run("fit", "birds.csv", "--label", "species", "-o", "birds.csv", "--replace", status=2)
    assert classifier.load("mine.toml") == vending


def test_spatial(run):
    [cell] = run(
        "spatial",
        "--separation",
        1.5,
        "--ranges",
        2,
        "--clusterings",
        1.2,
        "--noise",
        0.7,
        "--check",
        100_000,
        "--json",
    )["setups"][0]["cells"]
    assert cell["expected"] == pytest.approx(0.2282271, abs=2e-5)
    assert abs(cell["simulated"] - cell["expected"]) < 4 * cell["simulated_error"]
    assert "noise \\ range" in run("spatial", "--noise", "0,1", "--sites", "1,0; 0,1; -1,0", "--model", "matern")
    field_points(60).to_csv("points.csv", index=False)
    assert run("spatial", "--points", "points.csv", "--positive", "wet", "--json")["points"] == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "satelite"], 'Did you mean "satellite"'),
        (["evaluate", "absent.toml"], "Cannot read"),
        (["evaluate", "birds.csv"], "not valid TOML"),
        (["serve", "absent.toml"], "Cannot read"),
        (["spatial", "--ranges", "0"], "too small"),
        (["fit", "birds.csv", "--label", "specie", "-o", "x.toml"], 'Did you mean "species"'),
        (["report", "vending", "-o", "report.doc"], ".html, .pdf or .xlsx"),
        (["report", "vending", "-o", "absent/report.html"], "Cannot write"),
    ],
)
def test_bad_input_exits_with_two_and_a_message(run, arguments, message):
    assert message in run(*arguments, status=2)


def test_without_chrome_a_pdf_is_refused_before_any_work(run, monkeypatch):
    monkeypatch.setattr("choreographer.browsers.chromium.Chromium.find_browser", lambda **_: None)
    monkeypatch.setattr("layouts.report.content.build", None)
    assert "dashboard's Report page" in run("report", "vending", "-o", "report.pdf", status=2)


def test_classify_refuses_to_write_text_under_a_workbooks_name(run, tmp_path):
    assert "End the name in .csv" in run("classify", "vending", "birds.csv", "-o", "cases.xlsx", status=2)
    assert not (tmp_path / "cases.xlsx").exists()


@pytest.mark.parametrize("encoding", ["cp1252", "cp932"])
def test_output_can_be_piped_in_a_windows_code_page(encoding):
    command = [sys.executable, cli.__file__, "evaluate", "heart"]
    printed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True, check=True)
    assert "All tests" in printed.stdout.decode(encoding)


def test_help_does_not_wait_for_the_engine():
    command = [sys.executable, "-X", "importtime", "-m", "cli", "--help"]
    imported = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr.split()
    assert {*imported} & {"typer", "classifier", "layouts", "numpy"} == {"typer"}
