import io
import re

import openpyxl
import pypdf
import pytest
from playwright.sync_api import expect
from support import AWKWARD_NAMES, awkward_study, edited

import classifier
import cli
from classifier.workspace.analysis import Analysis
from layouts import formats
from layouts.report import content


def pdf_text(content):
    pages = pypdf.PdfReader(io.BytesIO(content)).pages
    assert not [image for page in pages for image in page.images]
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def matrix_text(result):
    return " ".join(formats.probability(value) for value in result.matrix.ravel())


def test_a_matrix_exports_as_sharp_text_and_copies(launch, vending):
    board, result = launch("vending"), classifier.evaluate(vending, "Mechanical")
    text = pdf_text(board.export("matrix A", "PDF"))
    assert all(
        part in text for part in ("Confusion matrix of A: Mechanical", "True class", "exact", matrix_text(result))
    )
    board.click("Export matrix A")
    board.field("Size").select_option("column")
    svg = board.download("SVG").decode()
    assert 'width="336"' in svg
    assert "<image" not in svg
    for name, expected in {
        "Copy as LaTeX": r"Slug & 0.194 & 0.680 & 0.127 \\",
        "Copy as cells": "Slug\t0.1937341",
    }.items():
        board.click("Export matrix A")
        board.click(name)
        expect(board.page.locator("#export")).to_be_hidden()
        assert expected in board.page.evaluate("navigator.clipboard.readText()")


def test_a_report_with_a_pin_remarks_and_changes_in_three_formats(launch, tmp_path, vending):
    board = launch("vending")
    board.click("Export Weight: histograms by class")
    board.enter("Caption", "Weighed twice.")
    board.go("Report")
    board.enter("Title", "Slot #2 *review*")
    board.field("Remarks").fill("For $5, _not_ more.")
    board.field("How sure?").uncheck()
    classifier.save(
        edited(vending, "set_number", "classes", "Coin", "prior", value=3), earlier := tmp_path / "earlier.toml"
    )
    board.upload("Compare with an earlier file…", earlier)
    expect(board.page.locator("#report-preview")).to_contain_text("1 input changed")
    text = pdf_text(board.download("PDF"))
    for part in (
        "Slot #2 *review*",
        "For $5, _not_ more.",
        "Weighed twice.",
        'Class "Coin", prior 3 8',
        matrix_text(classifier.evaluate(vending, "Electronic")),
    ):
        assert part in text
    assert "How sure?" not in text
    assert b"Weighed twice." in board.download("HTML")
    assert openpyxl.load_workbook(io.BytesIO(board.download("Excel")))["Report"]["A1"].value == "Slot #2 *review*"


@pytest.fixture
def awkward_report(tmp_path, browser):
    classifier.save(awkward_study(), tmp_path / "study.toml")

    def write(suffix):
        with pytest.raises(SystemExit, match="0"):
            cli.main(["report", str(tmp_path / "study.toml"), "-o", str(tmp_path / f"report{suffix}")])
        return tmp_path / f"report{suffix}"

    return write


def test_the_html_report_draws_offline_with_names_as_text(awkward_report, tabs):
    page = tabs(awkward_report(".html").as_uri()).page
    expect(page.locator("h1")).to_have_text(awkward_study().name)
    matrix = page.locator("figure", has_text="Confusion matrix").first
    expect(matrix.locator(".ytick text")).to_have_text(AWKWARD_NAMES)
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator(".plot").count())
    expected = classifier.search(awkward_study()).choice.matrix.ravel()
    expect(matrix.locator("details").locator("td.numeric")).to_have_text(
        [formats.probability(value) for value in expected]
    )
    assert not page.locator("main b, [data-title*=loud]").count()


def test_the_command_line_pdf_keeps_names_as_text(awkward_report):
    text = pdf_text(awkward_report(".pdf").read_bytes())
    assert awkward_study().name in text
    assert " ".join(AWKWARD_NAMES) in text
    plotted = content.build(Analysis(awkward_study())).plotted
    assert re.findall(r"Figure (\d+)\. ", text) == [str(n + 1) for n in range(len(plotted))]


def test_a_figure_exports_from_a_page_that_has_drawn_no_plot(launch):
    board = launch("vending")
    board.click("Numbers")
    board.page.reload()
    expect(board.field("Coin, 0 to 4")).to_be_visible()
    assert board.page.evaluate("window.Plotly") is None
    assert board.export("matrix A", "PNG").startswith(b"\x89PNG")
