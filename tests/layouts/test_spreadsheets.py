"""The report's workbook, as we write it and as a spreadsheet program then shows it."""

import csv
import math
import re

import libreoffice
import openpyxl
import pytest
from long_names import long_named_study
from support import AWKWARD_NAMES, edited

from classifier.workspace.analysis import Analysis
from layouts import formats
from layouts.report import content, workbook
from layouts.tables import Table, number_in

NAMES = [*AWKWARD_NAMES, "1,5", "Communications satellite in geostationary orbit"]
HEADER_ROW = 4


@pytest.fixture(scope="module")
def report():
    study = long_named_study(len(NAMES), NAMES)
    return content.build(Analysis(study), Analysis(edited(study, "set_value", "name", value="Earlier")))


@pytest.fixture(scope="module")
def written(report, tmp_path_factory):
    (path := tmp_path_factory.mktemp("workbook") / "report.xlsx").write_bytes(workbook.report_xlsx(report))
    return path


def cells(report, book):
    """Each value of the report's tables, with its text in the report and its cell in a workbook."""
    for exhibit in report.exhibits:
        table, sheet = exhibit.figure.table, book[exhibit.label]
        for row, (values, texts) in enumerate(zip(table.rows, table.shown(), strict=True), HEADER_ROW + 1):
            for column, (value, text) in enumerate(zip(values, texts, strict=True), 1):
                yield value, text, sheet.cell(row, column)


def test_only_names_are_text_that_looks_like_a_number(report, written):
    book = openpyxl.load_workbook(written)
    texts = {cell.value for _, _, cell in cells(report, book) if cell.data_type == "s"}
    costs = [row for sheet in book for row in sheet.iter_rows(values_only=True) if row[0] == "Cost"]
    assert costs[-1][1:3] == (5002, 1200)
    assert {text for text in texts if re.fullmatch(r"[−+-]?[\d.,]+%?", text)} == {"0", "01", "10", "1,5"}


def test_every_column_is_as_wide_as_its_numbers_and_names(report, written):
    book = openpyxl.load_workbook(written)
    for _, text, cell in cells(report, book):
        [width] = (each.width for each in cell.parent.column_dimensions.values() if each.min <= cell.column <= each.max)
        # Calibri's letters are narrower than the digits in which a width is given.
        needed = len(text) if cell.data_type == "n" else 0.85 * len(text)
        assert width >= needed or (len(text) > 55 and cell.alignment.wrap_text), text


def test_calc_recalculates_the_workbook_with_its_numbers_and_names_intact(report, written, tmp_path):
    [saved] = libreoffice.convert([written], "xlsx", tmp_path)
    names = set()
    for value, _, cell in cells(report, openpyxl.load_workbook(saved)):
        number = number_in(value)
        if number is None and value:
            assert (cell.data_type, cell.value) == ("s", value)
            names.add(cell.value)
        elif number is not None and not math.isnan(number):
            assert (cell.data_type, cell.value) == ("n", pytest.approx(number, rel=1e-13))
    assert names >= set(NAMES)


def test_calc_shows_the_reports_numbers_with_decimal_commas(report, written, tmp_path):
    libreoffice.convert([written], "csv", tmp_path, every_sheet=True)

    def shown(title):
        exhibit = next(each for each in report.exhibits if each.figure.title.startswith(title))
        with (tmp_path / f"report-{exhibit.label}.csv").open(encoding="cp1252", newline="") as file:
            return exhibit.figure.table, [*csv.reader(file, delimiter=";")][HEADER_ROW:]

    in_german = str.maketrans(".,", ",.")
    for title in ("Figures of merit", "What to buy", "Classes"):
        table, rows = shown(title)
        for ours, theirs in zip(table.shown(), rows, strict=True):
            last = ours[-1]
            assert theirs[len(ours) - 1] == re.sub(r"e−(\d)$", r"E-0\1", last).replace("e−", "E-").translate(in_german)
    assert ["=1+1", "0,083"] in [row[:2] for row in shown("Classes")[1]]


def test_a_formatted_number_is_a_number_in_csv_and_a_name_stays_text():
    table = Table(["Name", "Value"], [["-5", formats.amount(-1250.5)], ["10", formats.percent(0.25)]])
    assert table.numeric == [False, True]
    assert table.shown() == [["-5", "−1,250.5"], ["10", "25%"]]
    assert table.delimited(header=False).split() == ["'-5,-1250.5", "10,0.25"]
