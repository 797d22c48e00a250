"""Input past each limit, given to a process whose memory and processor time are capped."""

import io
import os
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter
from samples import workbook_with
from support import ROOT

from classifier.support import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
import cli
cli.main(sys.argv[1:])
"""
TWO_CLASSES = '[[classes]]\nname = "A"\n[[classes]]\nname = "B"\n'


def refusal(*arguments):
    # Each idle BLAS thread would reserve memory, so the cap would depend on the number of cores.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr[-500:]
    return done.stderr


def study(classes=2, tests=1, states=2):
    names, weights = [f"C{n}" for n in range(classes)], [1] * states
    histograms = "".join(f"{name} = {weights}\n" for name in names)
    return "".join(f'[[classes]]\nname = "{name}"\n' for name in names) + "".join(
        f'[[tests]]\nname = "T{n}"\nstates = {[f"s{k}" for k in range(states)]}\n[tests.histograms]\n{histograms}'
        for n in range(tests)
    )


def matrices(count, side):
    sensor = f"T0 = {{ matrix = {[[1] + [0] * (side - 1)] * side} }}"
    return "".join(f'[[suites]]\nname = "S{n}"\n[suites.sensors]\n{sensor}\n' for n in range(count))


STUDIES = {
    "classes": (lambda: study(classes=201), "limit of 200"),
    "tests": (lambda: study(tests=1001), "limit of 1,000"),
    "states": (lambda: study(states=401), "limit of 400"),
    "suites": (lambda: study() + matrices(51, 2), "limit of 50"),
    "histograms": (lambda: study(100, 51, 100), "limit of 500,000"),
    "matrices": (lambda: study(states=400) + matrices(7, 400), "limit of 1,000,000"),
    "values": (lambda: "notes = [" + "1," * 9_900_000 + "]", "limit of 2,500,000"),
    "nesting": (lambda: "notes = " + "[" * 10**6, "nested"),
    "runs": (lambda: TWO_CLASSES + "[simulation]\nruns = 10_000_001", "too large"),
    "redraws": (lambda: TWO_CLASSES + "[doubt]\nredraws = 5_001", "too large"),
}


@pytest.mark.parametrize("what", STUDIES)
def test_a_study(tmp_path, what):
    make, message = STUDIES[what]
    (path := tmp_path / "study.toml").write_text(make())
    assert message in refusal("evaluate", path)


def inflating_workbook():
    content = io.BytesIO(workbook_with(b""))
    with (
        zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/more.xml", "w") as part,
    ):
        for _ in range(1 + limits.UNPACKED_BYTES // 10**7):
            part.write(b" " * 10**7)
    return content.getvalue()


def many_sheets():
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        for sheet in [book.add_worksheet() for _ in range(4)]:
            sheet.write("A1", 1)
            sheet.write("XFD1500", 1)
    return content.getvalue()


def repeating_workbook():
    """OpenDocument can fill a whole sheet from one cell."""
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table")
    )
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    sheet = (
        '<table:table table:name="S"><table:table-row '
        f'table:number-rows-repeated="90000">{cell}</table:table-row></table:table>'
    )
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return content.getvalue()


TABLES = {
    "rows": (lambda: b"x,label\n" + b"1,a\n" * (limits.ROWS + 1), "limit of 3,000,000"),
    "columns": (lambda: (b"1," * 2001 + b"a\n") * 3, "limit of 2,000"),
    "cells": (lambda: (b"1," * 1000 + b"a\n") * 60_001, "limit of 60,000,000"),
    "one row": (lambda: b"1," * 50_000_000, "characters in one row"),
    "inflating workbook": (inflating_workbook, "unpacked workbook"),
    "far corner": (lambda: workbook_with(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "XFD1048576"),
    "indented": (lambda: workbook_with(b'<row r="2000">\n <c r="XFD2000">\n <v>1</v>\n </c>\n</row>'), "XFD2000"),
    "many sheets": (many_sheets, "limit of 25,000,000"),
    "repeating workbook": (repeating_workbook, "limit of 25,000,000"),
}


@pytest.mark.parametrize("what", TABLES)
def test_a_table(tmp_path, what):
    make, message = TABLES[what]
    (path := tmp_path / "table").write_bytes(make())
    assert message in refusal("fit", path, "--label", "1", "-o", tmp_path / "study.toml")
    path.unlink()


def test_a_file_far_larger_than_the_memory(tmp_path):
    with (path := tmp_path / "huge.toml").open("wb") as file:
        file.truncate(10**10)
    assert "limit of 20 MB" in refusal("evaluate", path)
    assert "limit of 300,000,000" in refusal("classify", "vending", path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spatial", "--ranges", ",".join(map(str, range(1, 202)))], "limit of 200"),
        (["spatial", "--sites", ";".join(f"{n},1" for n in range(101))], "limit of 100"),
        (["spatial", "--check", 10**9], "draws in all"),
        (["evaluate", "satellite", "--precision", 1e-9], "too fine"),
    ],
    ids=["grid", "sites", "draws", "precision"],
)
def test_a_request(arguments, message):
    assert message in refusal(*arguments)


def test_points(tmp_path):
    (path := tmp_path / "points.csv").write_text("x,y,z,label\n" + "1,2,3,1\n" * (limits.POINTS + 1))
    assert "limit of 200,000" in refusal("spatial", "--points", path)
