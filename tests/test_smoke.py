"""One quick pass through each library."""

import json

import numpy as np
import pytest
import typer
import xlwt
from samples import field_points, penguins
from support import reference

import app
import classifier
import cli
from layouts.report import pdf


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit, match=r"^0$"):
            cli.main(arguments)
        return capsys.readouterr().out

    return command


@pytest.mark.parametrize("command", ["", *typer.main.get_command(cli.commands).commands])
def test_help(run, command):
    text = run(*command.split(), "--help")
    assert text.startswith("Usage: tradespace")
    assert "\\[" not in text  # Some releases of Typer leave their escapes in.


def test_the_estimate_agrees_with_the_exact_matrix(vending):
    exact, estimate = (classifier.evaluate(vending, "Mechanical", method).matrix for method in ("exact", "estimate"))
    np.testing.assert_allclose(estimate, exact, atol=0.01)


@pytest.mark.parametrize("writer", ["to_csv", "to_excel"])
def test_a_table_is_fitted_saved_and_classified(run, writer):
    table = {"to_csv": "birds.csv", "to_excel": "birds.xlsx"}[writer]
    getattr(penguins(), writer)(table, index=False)
    scores = json.loads(run("fit", table, "--label", "species", "-o", "birds.toml", "--yardstick", "--json"))
    assert min(scores[each]["accuracy"] for each in ("held_out", "independent", "yardstick")) > 0.9
    assert "Gentoo" in run("classify", "birds.toml", table)


def test_units_are_converted_and_formats_read(vending, tmp_path):
    assert classifier.classify(vending, "Mechanical", {"Weight": "0.0052 kg"}).decision == "Coin"
    book = xlwt.Workbook()
    sheet = book.add_sheet("Rows")
    sheet.write(0, 0, "Purity")
    for row in (1, 2, 3):
        sheet.write(row, 0, row / 4, xlwt.easyxf(num_format_str="0%"))
    book.save(tmp_path / "rows.xls")
    assert classifier.read_table(tmp_path / "rows.xls").columns[0].measurements("%").values.tolist() == [25, 50, 75]


def test_spatial_rates_are_computed_and_estimated(run):
    field_points(60).to_csv("points.csv", index=False)
    assert json.loads(run("spatial", "--ranges", "1,2", "--model", "matern", "--json"))["setups"]
    assert json.loads(run("spatial", "--points", "points.csv", "--positive", "wet", "--json"))
    run("spatial", "--points", "points.csv", "--map-to", "map.gpkg")
    assert "within map.gpkg" in run("spatial", "--points", "points.csv", "--outline", "map.gpkg")


def test_a_search_is_reported(run, tmp_path):
    assert json.loads(run("search", "vending", "--json"))["front"]
    for name, start in (("report.html", b"<!doctype"), ("report.xlsx", b"pk")):
        run("report", "vending", "-o", name)
        assert (tmp_path / name).read_bytes().lower().startswith(start)
    assert pdf.figure_pdf('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"/>').startswith(b"%PDF")


def test_the_dashboard_takes_an_edit_and_saves_it(tmp_path, vending):
    classifier.save(vending, path := tmp_path / "mine.toml")
    client = app.create_app(path).server.test_client()
    assert [client.get(each).status_code for each in ("/", "/_dash-layout", "/_dash-dependencies")] == [200] * 3
    draft = f"/api/drafts/{client.post('/api/drafts/launch').json['id']}"
    edit = {"op": "set_number", "path": ["classes", "Coin", "prior"], "value": 5}
    client.post(f"{draft}/edits", json={"tab": "t", "edits": [{"number": 1, "base": 0, "edit": edit}]})
    client.post(f"{draft}/save")
    assert classifier.load(path).classes[0].prior == 5


def test_a_rule_is_tuned():
    assert classifier.search(reference("tuned")).recommended.cost == 31
