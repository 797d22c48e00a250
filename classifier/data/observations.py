"""A table's rows as observations of classes and tests, with an account of everything set aside."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from classifier.files.tables.cells import BLANK, label_key, positions
from classifier.files.tables.columns import Column
from classifier.files.tables.measurements import Measurements
from classifier.files.tables.reading import DataTable
from classifier.model.sources import DataRecipe, Source
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import StudyError, counted, listing, quoted

_NO_LABEL = "it has no label, or one such as NA, which counts only if it is given a class"
_LEARNT = "the study has already learnt it"
_RELABELLED = f"{_LEARNT} as another class. To correct a label, fit the corrected table afresh"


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
    label: Column
    classes: Sequence[str]
    rows: Integers  # Of the table.
    truth: Integers  # Each row's class.
    measured: dict[str, Measurements]  # By test.
    states: dict[str, Sequence[str]]  # Of the discrete tests.
    groups: Integers | None  # A hash of each row's group, or BLANK.
    set_aside: list[SetAside]
    labelled: Sequence[Column] = ()  # The columns that were read as labels, whose spellings may have been merged.
    parts: Sequence[Observations] = ()  # If there are several tables. `table` is then the first.

    @classmethod
    def joined(cls, parts: Sequence[Observations]) -> Observations:
        """A table has blanks for any test that it lacks."""
        if len(parts) == 1:
            return parts[0]
        blanks = [Measurements(np.full(len(part.truth), np.nan)) for part in parts]
        measured = {
            test: Measurements.joined(
                [part.measured.get(test, blank) for part, blank in zip(parts, blanks, strict=True)]
            )
            for test in dict.fromkeys(test for part in parts for test in part.measured)
        }
        groups = [np.full(len(part.truth), BLANK) if part.groups is None else part.groups for part in parts]
        return replace(
            parts[0],
            rows=np.concatenate([part.rows for part in parts]),
            truth=np.concatenate([part.truth for part in parts]),
            measured=measured,
            states={test: states for part in parts for test, states in part.states.items()},
            groups=np.concatenate(groups) if any(part.groups is not None for part in parts) else None,
            parts=parts,
        )

    def subset(self, chosen: Integers | Flags) -> Observations:
        return replace(
            self,
            rows=self.rows[chosen],
            truth=self.truth[chosen],
            measured={test: each[chosen] for test, each in self.measured.items()},
            groups=None if self.groups is None else self.groups[chosen],
        )

    def without_learnt(self, learnt: Flags, relabelled: Flags | None = None) -> Observations:
        if not learnt.any():
            return self
        relabelled = np.zeros_like(learnt) if relabelled is None else relabelled
        reasons = {_LEARNT: learnt & ~relabelled, _RELABELLED: relabelled}
        repeats = [
            SetAside(self.label, self.rows[rows], reason, True) for reason, rows in reasons.items() if rows.any()
        ]
        return replace(self.subset(~learnt), set_aside=[*self.set_aside, *repeats])

    @property
    def values(self) -> dict[str, Floats]:
        """By test: true values, or the numbers of states. NaN where there is none."""
        return {test: each.values for test, each in self.measured.items()}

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

    def audit_totals(self) -> Counter[str]:
        """How many rows and cells were set aside, and how many spellings merged."""
        totals = Counter[str]()
        for part in self.parts or [self]:
            totals["row"] += len(part.table.skipped)
            totals["spelling"] += sum(len(texts) for column in part.labelled for texts in column.merged.values())
            for entry in part.set_aside:
                totals["row" if entry.whole_row else "cell"] += len(entry.rows)
        return totals

    def audit(self) -> Iterator[tuple[int, str, str, str]]:
        """The row, column, text and fate of each thing set aside or merged. Blanks are counted by `coverage`."""
        for part in self.parts or [self]:
            where = f"in {part.table.origin.file}, " if self.parts else ""
            yield from ((line, column, text, where + fate) for line, column, text, fate in part._own_audit())

    def _own_audit(self) -> Iterator[tuple[int, str, str, str]]:
        lines = self.table.lines
        yield from ((line, "", text, "not part of the table") for line, text in self.table.skipped)
        for column in self.labelled:
            for label, texts in column.merged.items():
                for text in texts:
                    first = int(lines[np.argmax(column.cells == text)])
                    yield first, column.name, text, f"merged with {quoted(label)}, here and below"
        for entry in self.set_aside:
            reason = f"{'row' if entry.whole_row else 'cell'} set aside: {entry.reason}"
            for line, cell in zip(lines[entry.rows].tolist(), entry.column.cells[entry.rows].tolist(), strict=True):
                yield line, entry.column.name, cell if isinstance(cell, str) else typed.shown(cell), reason


def matched(study: Study, table: DataTable, recipe: DataRecipe) -> Observations:
    """Rows in the terms of an existing study's classes and states."""
    if not recipe.tests:
        names = listing(map(quoted, study.test_names), "or", 6)
        raise StudyError(f"No column is named like a test. Match the columns to tests, or name them {names}.")
    return observe(table, recipe, study.class_names, {test.name: test.states for test in study.tests if test.states})


def observe(
    table: DataTable, recipe: DataRecipe, classes: Sequence[str], states: Mapping[str, Sequence[str]] | None = None
) -> Observations:
    """Without `states`, a discrete test's are the labels that its column holds. A bad cell never costs its row."""
    label = table.column(recipe.label)
    places, unlabelled = label.places([*recipe.classes])
    truth = np.append(positions([*recipe.classes.values()], classes), BLANK)[places]
    rows = np.flatnonzero(truth != BLANK)
    if not len(rows):
        raise StudyError(
            f"No label in column {quoted(label.name)} names one of the classes. Match the labels to classes, or "
            "choose another column."
        )
    set_aside = [
        SetAside(label, np.flatnonzero(unlabelled), _NO_LABEL if label.missing_words else "it has no label", True),
        SetAside(label, np.flatnonzero(~unlabelled & (truth == BLANK)), "its label is not among the classes", True),
    ]
    measured, found_states, labelled = {}, {}, [label]
    for test, source in recipe.tests.items():
        column = table.column(source.column)
        if source.continuous:
            measured[test], faults = read_numbers(column, source, rows)
        else:
            measured[test], found_states[test], faults = read_states(column, source, rows, (states or {}).get(test))
            labelled.append(column)
        errors = column.errors(rows[np.isnan(measured[test].values)])
        set_aside += [*faults, SetAside(column, errors, "a spreadsheet’s error")]
    return Observations(
        table,
        label,
        classes,
        rows,
        truth[rows],
        measured,
        found_states,
        None if recipe.group is None else _groups(table.column(recipe.group))[rows],
        [each for each in set_aside if len(each.rows)],
        labelled,
    )


def read_numbers(column: Column, source: Source, rows: Integers) -> tuple[Measurements, list[SetAside]]:
    found = column.measurements(source.unit)[rows]
    marked, unreadable = source.marks(found.values), np.abs(found.values) > 1e100
    if found.sides is not None and not source.limits:
        found, unreadable = Measurements(found.values), unreadable | (found.sides != 0)
    found.values[marked | unreadable] = np.nan
    return found, [
        SetAside(column, rows[unreadable], f"not a number in {source.unit}" if source.unit else "not a number"),
        SetAside(column, rows[marked], "marked as missing"),
    ]


def read_states(
    column: Column, source: Source, rows: Integers, states: Sequence[str] | None
) -> tuple[Measurements, Sequence[str], list[SetAside]]:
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
    return Measurements(np.where((places == BLANK) | marked, np.nan, places)), states, faults


def label_hash(label: str) -> int:
    return zlib.crc32(label_key(label).encode())


def _groups(column: Column) -> Integers:
    """Hashed, so that a group is the same one in every table."""
    codes, labels = column.labels
    return np.asarray(np.array([*map(label_hash, labels), BLANK])[codes])
