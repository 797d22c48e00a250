"""Files as people save them give the same study as a clean one."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import delimited, workbook_with
from support import REFERENCE

import classifier
from classifier import StudyError
from classifier.data.held_out import HeldOut
from classifier.files import pasted, study_file
from classifier.files.tables.reading import parse
from classifier.model.sources import TableFile
from classifier.support import limits

RANDOM = np.random.default_rng(0)
HEADER = ["Height", "Mass", "Colour", "Species"]
ROWS = [
    [
        int(RANDOM.integers(900, 36000)),
        round(RANDOM.normal(5 + n % 2), 2) if n % 9 else None,
        ["Red", "Grün", "Blue"][n % 3],
        ["Café bird", "Wren"][n % 2],
    ]
    for n in range(90)
]


def spelled(number=str, text=str, blank=""):
    return [
        [
            blank
            if cell is None
            else text(n, cell)
            if text is not str and isinstance(cell, str)
            else cell
            if isinstance(cell, str)
            else number(cell)
            for cell in row
        ]
        for n, row in enumerate(ROWS)
    ]


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


CLEAN = [HEADER, *spelled()]
VARIANTS = {
    "tabs": delimited(CLEAN, "\t", "\r\n").encode(),
    "bars": delimited(CLEAN, "|", "\r").encode(),
    "utf-16": delimited(CLEAN, "\t").encode("utf-16"),
    "windows": delimited(CLEAN).encode("cp1252"),
    "marked": delimited(CLEAN).encode("utf-8-sig"),
    "thousands": delimited([HEADER, *spelled("{:,}".format)]).encode(),
    "german": delimited([HEADER, *spelled(german)], ";").encode(),
    "placeholders": delimited([HEADER, *spelled(blank="?")[:40], *spelled(blank="NA")[40:]]).encode(),
    "title": delimited([["Bird survey"], ["Exported", "2026"], [], *CLEAN]).encode(),
    "empty rows and columns": delimited(
        [["", *row[:2], "", *row[2:], ""] if row else [""] * 7 for row in [*CLEAN[:9], [], *CLEAN[9:], []]]
    ).encode(),
    "case and spaces": delimited(
        [HEADER, *spelled(text=lambda n, cell: f" {cell.upper()} " if n % 5 == 1 else cell)]
    ).encode(),
    "units": delimited([HEADER, *([row[0], row[1] and f"{row[1]} kg", *row[2:]] for row in CLEAN[1:])]).encode(),
    "decomposed and full width": delimited(
        [*CLEAN[:80], *([cell.replace("ü", "u\u0308").replace("1", "\uff11") for cell in row] for row in CLEAN[80:])]
    ).encode(),
    "header again": delimited([*CLEAN[:30], HEADER, *CLEAN[30:]]).encode(),
}


def fitted(tmp_path, content, name="birds.csv", label="species", **options):
    (tmp_path / name).write_bytes(content)
    return classifier.fit(tmp_path / name, label, **options)


@pytest.fixture
def clean():
    return classifier.fit(pd.DataFrame(ROWS, columns=HEADER), "Species").study


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_variants(tmp_path, clean, variant):
    study = fitted(tmp_path, VARIANTS[variant]).study
    assert (study.classes, study.tests) == (clean.classes, clean.tests)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_workbooks_with_a_cover_sheet(tmp_path, clean, suffix):
    path = tmp_path / f"birds.{suffix}"
    if suffix == "xls":
        book = xlwt.Workbook()
        book.add_sheet("Cover").write(0, 0, "Birds")
        sheet = book.add_sheet("Rows")
        for (row, column), cell in np.ndenumerate(np.array([HEADER, *ROWS], dtype=object)):
            sheet.write(row + 2, column + 1, cell)
        book.save(path)
    else:
        with pd.ExcelWriter(path) as writer:
            pd.DataFrame({"About": ["Birds"]}).to_excel(writer, sheet_name="Cover")
            pd.DataFrame(ROWS, columns=HEADER).to_excel(writer, sheet_name="Rows", index=False, startrow=2, startcol=1)
    assert classifier.fit(path, "species").study.tests == clean.tests
    assert classifier.read_table(path).lines[0] == 4


def test_no_header(tmp_path, clean):
    study = fitted(tmp_path, delimited(CLEAN[1:]).encode(), label=4).study
    assert [test.histograms for test in study.tests] == [test.histograms for test in clean.tests]


def test_a_thousands_comma_is_read_and_an_unclear_one_is_asked_about(tmp_path):
    rows = [
        ["Perigee", "Orbit"],
        *[[f"35,{700 + n}", "GEO"] for n in range(20)],
        *[[f"{500 + n}", "LEO"] for n in range(20)],
    ]
    assert fitted(tmp_path, delimited(rows).encode(), label="orbit").observations.values["Perigee"][0] == 35700
    with pytest.raises(StudyError, match=r"could mean 35700 or 35\.7"):
        fitted(tmp_path, delimited(rows, ";").encode(), label="orbit")
    assert (
        fitted(tmp_path, delimited(rows, ";").encode(), label="orbit", decimal=",").observations.values["Perigee"][0]
        == 35.7
    )


@pytest.mark.parametrize("separator", "\t|")
def test_three_decimals_after_every_comma_are_not_taken_for_thousands(tmp_path, separator):
    content = delimited([["Mass", "Kind"], *[[f"{1 + n % 2},{101 + n}", "ab"[n % 2]] for n in range(40)]], separator)
    with pytest.raises(StudyError, match=r"could mean 1101 or 1\.101"):
        fitted(tmp_path, content.encode(), label="kind")
    assert fitted(tmp_path, content.encode(), label="kind", decimal=",").observations.values["Mass"][0] == 1.101
    plain = content.replace(",", ".")
    assert fitted(tmp_path, plain.encode(), label="kind").observations.values["Mass"][0] == 1.101

    # As it was stored before the question was asked.
    document = fitted(tmp_path, content.encode(), label="kind", decimal=".").study.document()
    del document["data"]["decimal"]
    assert HeldOut.of(classifier.Study.checked(document), tmp_path / "birds.csv").seen.values["Mass"][0] == 1101


def test_identifiers_and_free_text_are_not_tests(clean):
    frame = pd.DataFrame(ROWS, columns=HEADER).sort_values("Species")
    frame = frame.assign(
        n=range(1, 91),
        note=[f"seen at {n}" for n in range(90)],
        tag_id=RANDOM.choice(10**6, 90, replace=False),
        site="A",
    )
    assert classifier.fit(frame, "Species").study.test_names == clean.test_names


def test_the_audit_lists_what_was_set_aside_and_a_bad_cell_keeps_its_row(tmp_path):
    rows = [["Survey"], HEADER, ["6,800 (EOL)", 0, "Red", "Wren"], [5, 5, "Red", ""], [5, 5, "Red", "Dodo"], *CLEAN[1:]]
    seen = fitted(tmp_path, delimited(rows).encode(), missing={"mass": 0}).observations
    assert [entry[:3] for entry in seen.audit()] == [
        (1, "", "Survey"),
        (4, "Species", ""),
        (5, "Species", "Dodo"),
        (3, "Height", "6,800 (EOL)"),
        (3, "Mass", "0"),
    ]
    assert len(seen.truth) == 91


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no table"),
        (b"a,b\n", "no rows"),
        (bytes(range(256)) * 9, "not a table|cannot be read"),
        (b"PK\x03\x04 broken", "cannot be read"),
        (delimited(CLEAN).replace("Red", '"Red', 1).encode(), "quotation mark"),
        (delimited(CLEAN).replace("Red", "Red,dark", 1).encode(), "Row 2 has more cells"),
        (delimited([["x"] * (limits.COLUMNS + 1)] * 3).encode(), "limit of 2,000"),
    ],
    ids=range(7),
)
def test_bad_tables_name_the_cause(tmp_path, content, message):
    with pytest.raises(StudyError, match=message):
        fitted(tmp_path, content)


def mutations(original):
    pieces = st.one_of(
        st.binary(max_size=4),
        st.sampled_from([b'"', b"\n", b",", b";", b"[", b"=", b"-", b"1e999", b"nan", b"{}", b"0", b"\t"]),
    )
    return st.lists(st.tuples(st.integers(0, len(original)), st.integers(0, 12), pieces), min_size=1, max_size=6)


def mutated(original, changes):
    for at, length, piece in changes:
        original = original[:at] + piece + original[at + length :]
    return original


VENDING, SMALL = (REFERENCE / "vending.toml").read_bytes(), delimited(CLEAN[:25]).encode()


@settings(max_examples=600)
@given(mutations(VENDING))
def test_a_fuzzed_study_is_scored_or_refused(changes):
    with suppress(StudyError):
        study = study_file.loads(study_file.decoded(mutated(VENDING, changes)))
        for design in study.design_names:
            np.testing.assert_allclose(classifier.evaluate(study, design).matrix.sum(axis=1), 1)


@settings(max_examples=300)
@given(
    st.sampled_from([SMALL, workbook_with(b"")]).flatmap(
        lambda content: mutations(content).map(lambda changes: mutated(content, changes))
    )
)
def test_a_fuzzed_table_is_fitted_or_refused(content):
    with suppress(StudyError):
        table = parse(content, TableFile(file="fuzzed", sha256="0" * 64))
        np.testing.assert_allclose(classifier.fit(table, table.names[-1]).held_out.matrix.sum(axis=1), 1)


@settings(max_examples=1000)
@given(st.text('ab01.,%e-" \t\n;', max_size=30), st.integers(0, 1), st.integers(0, 2))
def test_a_fuzzed_paste_lands_in_the_grid_or_is_refused(text, row, column):
    with suppress(StudyError):
        for cell in pasted.cells(text, ["a", "1"], ["b", "0", "01"], (row, column)):
            assert cell.row in range(2)
            assert cell.column in range(3)
            assert np.isfinite(cell.value)
