"""The real outputs, opened."""

import io
import re

import numpy as np
import openpyxl
import plotly.graph_objects as go
import pytest
from samples import field_points, penguins
from support import AWKWARD_NAMES, awkward_study, edited

import classifier
from classifier import Study
from classifier.workspace.analysis import Analysis
from classifier.workspace.table_store import TableStore
from layouts import catalogue, verdicts
from layouts.figures.base import SIZES, printable
from layouts.report import content, workbook
from layouts.tables import Table


@pytest.fixture(scope="module")
def complete(tmp_path_factory):
    """A study that has everything a figure can show."""
    folder = tmp_path_factory.mktemp("complete")
    store = TableStore(folder)
    for name, frame in {"birds.csv": penguins(), "points.csv": field_points(60)}.items():
        frame.to_csv(folder / name, index=False)
        store.adopt(folder / name)
    points = classifier.read_table(folder / "points.csv").origin.document() | {
        "x": "east",
        "y": "north",
        "feature": "value",
        "label": "kind",
        "positive": "wet",
    }
    sections = {
        "points": points,
        "spatial": {"b": {"noise": 1}},
        "comparison": {"b": {"without": ["sex"]}},
        "requirements": {"required_merit": 0.8, "greatest_false_alarm": {"Gentoo": 0.1}},
    }
    return Analysis(Study.checked(classifier.fit(folder / "birds.csv", "species").study.document() | sections), store)


def number_in(cell):
    return getattr(cell, "value", cell if isinstance(cell, int | float) else None)


def along(axis, chosen=slice(0, 1)):
    return lambda traces: [trace[axis] for trace in traces[chosen]]


PLOTTED = {
    **dict.fromkeys(("matrix", "difference", "simulation", "recommended_matrix", "pair", "repetition"), along("z")),
    **dict.fromkeys(("error_map", "difference_map"), along("z")),
    **dict.fromkeys(("front", "curves", "operating", "undecided", "open_side", "error_slice"), along("y")),
    "posterior": along("x"),
    "evidence": along("x"),
    "calibration": along("y", slice(1, None)),
}


@pytest.mark.parametrize("kind", catalogue.KINDS)
def test_every_figure_is_valid_stands_alone_and_has_its_numbers(complete, kind):
    readings = {"readings": {"body_mass_g": "4000"}}
    options = {
        "histograms": {"test": "body_mass_g", "sensors": ["As recorded"]},
        "pair": {"test": "sex", "other_test": "body_mass_g"},
        "joint": {"test": "sex", "other_test": "body_mass_g", "of_class": "Gentoo"},
        "operating": {"of_class": "Gentoo"},
        "looks": {"test": "sex"},
        "variogram_estimates": {"layer": "value"},
        "class_chances": {"layer": "wet"},
        **dict.fromkeys(("posterior", "evidence", "next_tests"), readings),
    }
    if kind == "predictive_values":
        complete = complete.of_study(classifier.example("heart"))
    if kind == "open_side":
        complete = complete.of_study(edited(complete.study, "set_limit", "requirements", "required_merit", value=""))
    if kind in ("flowchart", "plan_front", "plan_use", "total_cost"):
        complete = complete.of_study(
            edited(edited(complete.study, "pay_per_use"), "set_form", "comparison", "a", value="stages")
        )
    figure = catalogue.draw(complete, kind, **options.get(kind, {}))
    assert figure.title
    assert figure.note
    # Whatever is plotted can be had from the table, in which a reader would look it up.
    tabulated = np.array([cell for row in figure.table.rows for cell in map(number_in, row) if cell is not None])
    for values in PLOTTED.get(kind, lambda traces: [])(figure.traces):
        values = np.ravel(np.array(values, float))
        assert len(values)
        assert all(np.isclose(tabulated, value).any() for value in values[~np.isnan(values)])
    assert len(tabulated) or kind == "loosest"
    assert {len(row) for row in figure.table.rows} == {len(figure.table.header)}
    go.Figure(figure.plot())
    assert "heatmap" not in [trace.type for trace in go.Figure(printable(figure, SIZES["column"])).data]


def test_a_report_has_its_sections_in_order(complete):
    earlier = Analysis(edited(complete.study, "set_number", "classes", "Gentoo", "prior", value=4))
    report = content.build(complete, earlier)
    assert [section.title for section in report.sections] == [
        "The brief",
        "The design",
        "Acceptance test",
        "How sure?",
        "What more or less would buy",
        "Your own designs",
        "On real rows",
        "Spatial error rates",
        "Changes since the earlier study",
        "Assumptions",
    ]
    assert not [
        block for section in report.sections for block in section.blocks if "incomplete" in getattr(block, "text", "")
    ]
    inputs, results = (block.figure.table for block in report.sections[-2].blocks if isinstance(block, content.Exhibit))
    assert inputs.rows == [['Class "Gentoo", prior', "4", "1"]]
    assert results.rows[1][2] == classifier.evaluate(earlier.study, "As recorded").accuracy


def test_the_workbook_has_the_engines_numbers_with_rows_as_truth_and_names_as_text():
    study = awkward_study()
    report = content.build(Analysis(study))
    book = openpyxl.load_workbook(io.BytesIO(workbook.report_xlsx(report)))
    label = next(each.label for each in report.exhibits if each.figure.title.startswith("Confusion matrix"))
    header, *rows = book[label].iter_rows(min_row=4, values_only=True)
    assert list(header[1:]) == [row[0] for row in rows] == AWKWARD_NAMES
    np.testing.assert_allclose([row[1:] for row in rows], classifier.search(study).choice.matrix, atol=1e-15)
    assert len(book.sheetnames) == 1 + len(report.exhibits)
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


def test_a_report_can_plot_every_histogram(vending):
    study = edited(vending, "set_value", "report", "plot_histograms", value=True)
    plotted = [figure.title for figure in content.build(Analysis(study)).plotted]
    assert plotted[-len(study.tests) :] == [f"{test}: histograms by class" for test in study.test_names]


def test_names_stay_text_in_latex_and_csv():
    table = Table(
        ["Name", "P"],
        [[name, 0.12345] for name in ["<b>x</b>", "$5 to $9", "a_b & 50% \\input{x}", "[1]", "=1+1", "@x", "-2"]],
    )
    latex = table.latex()
    for spelling in (
        r"\textless{}b\textgreater{}x",
        r"\$5 to \$9 & 0.123 \\",
        r"a\_b \& 50\% \textbackslash{}input\{x\}",
        "{[}1{]}",
    ):
        assert spelling in latex
    assert re.findall(r"^'?[=@-]", table.delimited(), re.MULTILINE) == ["'=", "'@", "'-"]


def test_a_pin_follows_a_rename_and_goes_with_a_deletion(vending):
    study = edited(vending, "pin_figure", value={"kind": "histograms", "settings": {"test": "Weight"}}, caption="Mine.")
    study = Study.checked(
        study.document()
        | {
            "report": study.report.document()
            | {"omit": [name for name in content.sections_of(study) if name != "pinned"]}
        }
    )
    [exhibit] = content.build(Analysis(edited(study, "rename", "tests", "Weight", value="Mass"))).exhibits
    assert (exhibit.figure.title, exhibit.figure.note[:5]) == ("Mass: histograms by class", "Mine.")
    assert not edited(study, "delete", "tests", "Weight").report.pins


def test_a_demand_met_by_calling_everything_a_weapon_is_called_out(satellite):
    study = edited(
        satellite, "set_entry", "requirements", "least_detection", value="95%", **{"class": "Orbital weapon"}
    )
    study = edited(study, "set_value", "requirements", "tune", value=False)
    assert not verdicts.crying_wolf(study, found := classifier.search(study))
    assert f"detection is {found.choice.detection[0]:.4f} for Orbital weapon" in verdicts.achieved(study, found)
    study = edited(study, "set_number", "classes", "Orbital weapon", "miss_cost", value=2)
    warning = verdicts.crying_wolf(study, classifier.search(study))
    assert "calling 100% of all other satellites Orbital weapon" in warning
