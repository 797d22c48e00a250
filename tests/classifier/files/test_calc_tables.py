"""Tables that LibreOffice Calc has saved under a German locale, in each of its formats."""

from datetime import timedelta

import libreoffice
import numpy as np
import openpyxl
import pytest
from samples import parts

import classifier

HEADER, *ROWS = parts()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A title, merged labels, thousands, percentages, durations, an error, and a larger hidden sheet."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Teile vom März"])
    sheet.append(["kind", "Größe", "Menge", "Reinheit", "Takt"])
    for kind, width, mass in ROWS:
        sheet.append([kind, width, 100 * mass, round(width / 20, 3), timedelta(seconds=round(10 * mass))])
    sheet["E5"] = "=1/0"
    for row in sheet["C3:D42"]:
        row[0].number_format, row[1].number_format = "#,##0.0", "0.0%"
    for cells in ("A1:E1", *(f"A{first}:A{first + 9}" for first in range(3, 43, 10))):
        sheet.merge_cells(cells)
    hidden = book.create_sheet("Alt")
    hidden.sheet_state = "hidden"
    for row in parts(200):
        hidden.append(row)
    book.save(path := tmp_path_factory.mktemp("calc") / "teile.xlsx")
    return path


@pytest.mark.parametrize("form", ["csv", "xlsx", "xls", "ods"])
def test_each_format_gives_the_numbers_that_calc_shows(original, tmp_path, form):
    [path] = libreoffice.convert([original], form, tmp_path)
    table, (_, widths, masses) = classifier.read_table(path), zip(*ROWS, strict=True)
    assert table.names == ["kind", "Größe", "Menge", "Reinheit", "Takt"]
    np.testing.assert_allclose(table.column("Größe").numbers, widths)
    np.testing.assert_allclose(table.column("Menge").numbers, 100 * np.array(masses))
    np.testing.assert_allclose(table.column("Reinheit").measurements("%").values, 5 * np.array(widths))
    seconds = np.round(10 * np.array(masses))
    np.testing.assert_allclose(table.column("Takt").numbers, [*seconds[:2], np.nan, *seconds[3:]])
    seen = classifier.fit(table, "kind").observations
    # Text cannot hold merged cells, so there the rows below each label have none, and are listed.
    fate, count = (
        ("row set aside: it has no label", 4) if form == "csv" else ("cell set aside: a spreadsheet’s error", 40)
    )
    assert fate in [entry[3] for entry in seen.audit()]
    assert len(seen.truth) == count
