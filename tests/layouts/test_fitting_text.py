"""Names cut to a width, and tables fitted to a terminal."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from long_names import class_names, long_named_study
from rich.cells import cell_len

import classifier
import cli
from layouts import lettering, terminal
from layouts.table_pieces import pieces
from layouts.tables import Table

WORDS = ["Communications", "satellite", "in", "low", "high", "1", "…", "W" * 30, "通信衛星", "a_b"]
NAMES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map(" ".join)


@given(st.lists(NAMES, min_size=2, max_size=12, unique=True), st.integers(4, 30), st.integers(1, 3))
def test_different_names_are_cut_to_different_texts_that_fit(names, room, most_lines):
    short = lettering.abbreviated(tuple(names), room, most_lines)
    assert len(set(short)) == len(names)
    for text in short:
        lines = lettering.lines(text, room)
        assert len(lines) <= most_lines
        assert max(map(lettering.width, lines)) <= room + 1e-9


def test_a_cut_name_keeps_the_words_that_tell_it_from_the_others():
    short = lettering.abbreviated((*class_names(4), "Debris"), 13)
    assert [short[0], short[3], short[4]] == ["Communications…low…1", "Communications…low…2", "Debris"]


@pytest.mark.parametrize("columns", [40, 80, 132])
def test_a_table_fits_the_terminal_with_every_number_and_word(columns, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    values = [[1000 * row + column + 0.12345 for column in range(20)] for row in range(3)]
    table = Table.of_grid("Class", [*class_names(2), "通信衛星 " * 9], class_names(20), values, decimals=5)
    terminal.show(table)
    printed = capsys.readouterr().out
    assert max(map(cell_len, printed.splitlines())) <= columns
    assert sorted(re.findall(r"[\d,]+\.\d+", printed)) == sorted(text for row in table.shown() for text in row[1:])
    assert "…" not in printed


def test_every_piece_of_a_table_says_what_its_rows_are():
    table = Table(["Test", "State", *class_names(9)], [["Mass", "light", *[0.5] * 9]], naming_columns=2)
    cut = [*pieces(table, 80)]
    assert len(cut) > 1
    assert {tuple(piece.rows[0][:2]) for piece in cut} == {("Mass", "light")}
    assert [name for piece in cut for name in piece.header[2:]] == class_names(9)


@pytest.mark.parametrize("command", ["evaluate", "search"])
def test_piped_tables_have_a_sensible_width(command, capsys, monkeypatch, tmp_path):
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setattr("sys.__stdout__", None)
    classifier.save(long_named_study(14), path := tmp_path / "study.toml")
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, str(path)])
    rules = re.findall("─+", capsys.readouterr().out)
    assert 60 < max(map(len, rules)) <= 100
