"""A table's rows as observations of classes and tests, with an account of everything set aside."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from classifier import typed
from classifier.arrays import Floats, Integers
from classifier.data.columns import BLANK, Column, positions
from classifier.data.reading import DataTable
from classifier.errors import StudyError, counted, quoted
from classifier.settings import DataRecipe, Source

_NO_LABEL = "it has no label, or one such as NA, which counts only if it is given a class"


@dataclass(frozen=True)
class SetAside:
    """Rows of the table that one column kept out, whole or in that cell alone."""

    column: Column
    rows: Integers
    reason: str
    whole_row: bool = False


@dataclass(frozen=True, eq=False)
class Observations:
    AUDIT_HEADER: ClassVar = ("Row", "Column", "Text", "What was done")

    table: DataTable
    classes: Sequence[str]
    rows: Integers  # Of the table.
    truth: Integers  # Each row's class.
    values: dict[str, Floats]  # By test: true values, or the numbers of states. NaN where there is none.
    states: dict[str, Sequence[str]]  # Of the discrete tests.
    groups: Integers | None
    set_aside: list[SetAside]

    @property
    def counts(self) -> Integers:
        return np.bincount(self.truth, minlength=len(self.classes))

    def coverage(self) -> Floats:
        """The share of rows that have a value: tests by classes."""
        known = [np.bincount(self.truth, ~np.isnan(values), len(self.classes)) for values in self.values.values()]
        return np.reshape(known, (-1, len(self.classes))) / np.maximum(self.counts, 1)

    def lost_rows(self) -> str:
        """In a line, for callers who will not see the audit."""
        return " ".join(
            f"{counted(len(entry.rows), 'row')} set aside, such as row {self.table.lines[entry.rows[0]]}: "
            f"{entry.reason}."
            for entry in self.set_aside
            if entry.whole_row
        )

    def audit(self) -> Iterator[tuple[int, str, str, str]]:
        """The row, column, text and reason of each thing set aside. Blank cells are counted by `coverage`."""
        yield from ((line, "", text, "not part of the table") for line, text in self.table.skipped)
        for entry in self.set_aside:
            reason = f"{'row' if entry.whole_row else 'cell'} set aside: {entry.reason}"
            for line, cell in zip(
                self.table.lines[entry.rows].tolist(), entry.column.cells[entry.rows].tolist(), strict=True
            ):
                yield line, entry.column.name, cell if isinstance(cell, str) else typed.shown(cell), reason


def observe(
    table: DataTable, recipe: DataRecipe, classes: Sequence[str], states: Mapping[str, Sequence[str]] | None = None
) -> Observations:
    """Without `states`, a discrete test's are the labels that its column holds. A bad cell never costs its row."""
    label = table.column(recipe.label)
    places, unlabelled = label.places([*recipe.classes])
    truth = np.append(positions([*recipe.classes.values()], classes), BLANK)[places]
    rows = np.flatnonzero(truth != BLANK)
    if not len(rows):
        raise StudyError(f"No label in column {quoted(label.name)} names one of the classes. Check the column.")
    set_aside = [
        SetAside(label, np.flatnonzero(unlabelled), _NO_LABEL if label.missing_words else "it has no label", True),
        SetAside(label, np.flatnonzero(~unlabelled & (truth == BLANK)), "its label is not among the classes", True),
    ]
    values, found_states = {}, {}
    for test, source in recipe.tests.items():
        column = table.column(source.column)
        if source.continuous:
            values[test], faults = _numbers(column, source, rows)
        else:
            values[test], found_states[test], faults = _states(column, source, rows, (states or {}).get(test))
        set_aside += faults
    return Observations(
        table,
        classes,
        rows,
        truth[rows],
        values,
        found_states,
        _groups(table, recipe, rows),
        [each for each in set_aside if len(each.rows)],
    )


def _numbers(column: Column, source: Source, rows: Integers) -> tuple[Floats, list[SetAside]]:
    values = column.quantities(source.in_percent)[rows]
    marked, unreadable = source.marks(values), np.abs(values) > 1e100
    values[marked | unreadable] = np.nan
    return values, [
        SetAside(column, rows[unreadable], "not a number"),
        SetAside(column, rows[marked], "marked as missing"),
    ]


def _states(
    column: Column, source: Source, rows: Integers, states: Sequence[str] | None
) -> tuple[Floats, Sequence[str], list[SetAside]]:
    marked = column.places(source.missing)[0][rows] != BLANK
    if states is None:
        codes, labels = column.labels[0][rows], column.labels[1]
        found = [labels[code] for code in np.unique(codes[~marked & (codes != BLANK)])]
        places, blank = column.places(found)
        states = [source.renamed.get(label, label) for label in found]
    else:
        places, blank = column.places(states, source.renamed)
    places, blank = places[rows], blank[rows]
    faults = [
        SetAside(column, rows[marked], "marked as missing"),
        SetAside(column, rows[(places == BLANK) & ~(blank | marked)], "not one of the test's states"),
    ]
    return np.where((places == BLANK) | marked, np.nan, places), states, faults


def _groups(table: DataTable, recipe: DataRecipe, rows: Integers) -> Integers | None:
    """A row with no group is a group of its own."""
    if recipe.group is None:
        return None
    codes = table.column(recipe.group).labels[0][rows]
    return np.unique(np.where(codes == BLANK, -1 - rows, codes), return_inverse=True)[1]
