"""A spatial study, through the dashboard's routes, its report and the command line."""

import io
import json

import pandas as pd
import pytest
from support import edited
from tab import Tab, text_of

import app
import classifier
import cli
from benchmarks import maps
from callbacks.workspace import Workspace
from classifier import spatial
from classifier.workspace.changes import changes
from classifier.workspace.database import data_folder
from classifier.workspace.drafts import Drafts
from classifier.workspace.table_store import TableStore
from layouts.report import content


@pytest.fixture
def points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ground = maps.Ground(1, features=2)
    (frame := ground.at(ground.scattered(40)).round(4)).to_csv("marsh.csv", index=False)
    ground.at(maps.lattice(12)).drop(columns="kind").to_csv("grid.csv", index=False)
    return frame


@pytest.fixture
def tab(points, tmp_path, vending):
    """After the points are brought to a trade study."""
    workspace = Workspace(Drafts(data_folder()), TableStore(data_folder()), "vending")
    tab = Tab(app.create_app().server.test_client(), workspace, workspace.drafts.create(vending, "a.toml"), "tab")
    tab.request("survey/points", **tab.upload(tmp_path / "marsh.csv"))
    return tab


def command(capsys, *arguments, status=0):
    with pytest.raises(SystemExit) as ended:
        cli.main([*arguments])
    printed = capsys.readouterr()
    assert ended.value.code == status, printed.err
    return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err


def test_python_the_page_the_report_and_the_command_give_one_answer(tab, tmp_path, capsys):
    tab.request("survey/grid", **tab.upload(tmp_path / "grid.csv"))
    drawn = spatial.fit_points("marsh.csv", "x", "y", ["f0", "f1"], "kind").map(grid="grid.csv")
    options = "--points marsh.csv --grid grid.csv --map-to map.csv --sites-to sites.csv --save marsh.toml --json"
    printed = command(capsys, "spatial", *options.split())
    assert printed["map"]["error"] == drawn.error
    assert classifier.load("marsh.toml") == tab.study
    assert command(capsys, "spatial", "marsh.toml", "--json") == printed
    for name, frame in {
        "map.csv": drawn.frame().astype({"class": str}),
        "sites.csv": drawn.next_sites().reset_index(),
    }.items():
        assert tab.post(f"survey/{name}")["file"] == (tmp_path / name).read_bytes()
        pd.testing.assert_frame_equal(pd.read_csv(name), frame, atol=1e-7, check_dtype=False)
    report = content.build(tab.workspace.analysis(tab.draft))
    assert (report.title, report.sections[0].title) == ("marsh", "The map")
    assert f"wrong on {drawn.error:.1%}" in (lead := report.sections[0].blocks[0].text)
    assert text_of(tab.draw_everything()["spatial-maps"]).startswith(lead)
    said = " ".join(getattr(block, "text", "") for section in report.sections for block in section.blocks)
    assert not [word for word in ("sensor", "Buy", "incomplete", "cannot be drawn") if word in said]


def test_further_samples_keep_the_choices_and_another_survey_starts_afresh(tab, points, tmp_path):
    tab.request("survey/grid", **tab.upload(tmp_path / "grid.csv"))
    tab.edit({"op": "use_feature", "value": False, "fields": {"column": "f0"}})
    pd.concat([points, points[:5].assign(x=7)]).to_csv("marsh 2.csv", index=False)
    tab.request("survey/points", **tab.upload(tmp_path / "marsh 2.csv"))
    assert (tab.study.name, tab.study.points.features, tab.study.survey.grid.file) == ("marsh", ("f1",), "grid.csv")
    draft, study = tab.draft, tab.study
    points.set_axis(["east", "north", "soil", "a", "b"], axis=1).to_csv("other.csv", index=False)
    tab.request("survey/points", **tab.upload(tmp_path / "other.csv"))
    assert (tab.study.name, tab.study.points.label, tab.study.survey.grid) == ("other", "soil", None)
    assert tab.workspace.drafts.get(draft).study == study


def test_a_colleague_is_asked_for_every_file_and_the_command_finds_them_beside_the_study(
    points, tmp_path, capsys, monkeypatch
):
    printed = command(
        capsys, "spatial", "--points", "marsh.csv", "--grid", "grid.csv", "--save", "marsh.toml", "--json"
    )
    original = (tmp_path / "marsh.csv").read_bytes()
    points[:30].to_csv("marsh.csv", index=False)
    assert "marsh.csv has changed" in command(capsys, "report", "marsh.toml", "-o", "report.xlsx")
    (tmp_path / "marsh.csv").write_bytes(original)
    monkeypatch.setenv("TRADESPACE_HOME", str(tmp_path / "elsewhere"))
    assert command(capsys, "spatial", "marsh.toml", "--json") == printed
    workspace = Workspace(Drafts(data_folder()), TableStore(data_folder()), "vending")
    tab = Tab(app.create_app().server.test_client(), workspace, workspace.open(tmp_path / "marsh.toml"), "tab")
    assert "needs marsh.csv and grid.csv" in text_of(tab.draw_everything()["spatial-maps"])
    tab.request("survey/points", **tab.upload(tmp_path / "marsh.csv"))
    tab.request("survey/grid", **tab.upload(tmp_path / "grid.csv"))
    assert tab.study == classifier.load("marsh.toml")
    assert f"{printed['map']['error']:.1%}" in text_of(tab.draw_everything()["spatial-maps"])


@pytest.mark.parametrize("role", ["outline", "grid", "candidates"])
def test_a_file_in_another_coordinate_system_changes_nothing(tab, tmp_path, role):
    (tmp_path / "far.csv").write_text("x,y\n500000,0\n600000,0\n600000,90000\n500000,90000\n")
    before = tab.study
    assert "coordinate system" in tab.request(f"survey/{role}", **tab.upload(tmp_path / "far.csv"))["error"]
    assert tab.study == before


def test_a_result_never_stays_beside_the_error_of_other_choices(tab):
    tab.edit({"op": "choose_column", "path": ["points", "label"], "value": "x"})
    panels = tab.draw_everything()
    assert text_of(panels["spatial-maps"]) == "No column is chosen for x. Choose one."
    assert panels["spatial-evidence sites"] is None


def test_no_column_serves_twice_and_each_change_is_put_in_words(tab):
    swapped = edited(tab.study, "choose_column", "points", "x", value="y").points
    assert (swapped.x, swapped.y) == ("y", "x")
    moved = edited(tab.study, "choose_column", "points", "x", value="f0")
    assert (moved.points.x, moved.points.features) == ("f0", ("f1",))
    assert [*map(str, changes(tab.study, moved))] == [
        "Points: kind of marsh.csv, at x and y, from f0 and f1 → kind of marsh.csv, at f0 and y, from f1"
    ]


def test_downloads_are_spelt_as_the_points_are_and_hold_no_formula(tab, points, tmp_path):
    points.replace({"c0": "=1+1"}).to_csv("european.csv", index=False, sep=";", decimal=",")
    tab.request("survey/points", **tab.upload(tmp_path / "european.csv"))
    frame = pd.read_csv(io.BytesIO(tab.post("survey/map.csv")["file"]), sep=";", decimal=",")
    assert set(frame["class"]) == {"'=1+1", "c1", "c2"}
    assert frame.filter(like="P(").sum(axis=1).to_numpy() == pytest.approx(1)


def test_the_command_takes_placeholders_and_no_features(points, capsys):
    points.loc[3, "x"] = -9.9
    points.to_csv("marsh.csv", index_label="id")
    found = command(capsys, "spatial", "--points", "marsh.csv", "--columns", "x,y,kind", "--missing", "-9,9", "--json")
    assert (found["set_aside"], found["columns"]) == ([5], {"x": "x", "y": "y", "feature": [], "label": "kind"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate marsh.toml", "is a spatial study"),
        ("spatial --grid grid.csv", "for a survey"),
        ("spatial --positive c0", "for a survey"),
        ("spatial --points marsh.csv --anisotropy 3", "two commands"),
        ("spatial marsh.toml --layout --next 3", "two commands"),
        ("spatial --points marsh.csv --map-to marsh.csv", "also an input"),
        ("spatial --points marsh.csv --map-to a.csv --sites-to a.csv", "one name"),
        ("spatial --points marsh.csv --map-to map.tif", ".csv or .gpkg"),
        ("spatial --points marsh.csv --next 3 --save marsh.toml", "already holds another study"),
        ("spatial --points marsh.csv --target 15", "arget error"),
    ],
)
def test_the_command_refuses_what_would_mislead_or_destroy(points, capsys, arguments, message):
    classifier.save(spatial.fit_points("marsh.csv", "x", "y", None, "kind").study(), "marsh.toml")
    assert message in command(capsys, *arguments.split(), status=2)
