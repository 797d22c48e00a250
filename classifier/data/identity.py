"""Which rows a study has learnt, however they were saved since, so that none counts twice or passes as new.

A study keeps a checksum of each column, which knows a whole table, and a short hash of each row, which knows a part.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from classifier.data import hashing
from classifier.data.observations import Observations, label_hash, read_numbers, read_states
from classifier.model.sources import DataRecipe, Fingerprint
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.kernels import in_parallel

MOST_HASHED = 20_000  # Rows of one table.
_LEAST_RUN = 20  # Rows whose checksums are evidence even within a longer table.
_VARIED = 20  # Different values in a column, below which it proves nothing.
_NO_ACCIDENT = 1e-3


def _cells(data: DataRecipe, seen: Observations, test: str) -> Integers:
    """States go by the names that they had when first learnt."""
    source, states = data.source(test), seen.states.get(test)
    first_names = {state: label for label, state in source.renamed.items()} if source else {}
    labels = None if states is None else [first_names.get(state, state) for state in states]
    return hashing.cell_hashes(seen.measured[test], labels)


def class_labels(data: DataRecipe) -> dict[str, str]:
    """By class, the first label that it had, which outlasts its renames."""
    return {name: label for table in reversed(data.tables) for label, name in reversed(table.classes.items())}


def _checksum(data: DataRecipe, seen: Observations, test: str) -> int:
    """A sum over cells, so that several tables' checksums add up to that of them all."""
    labels, cells = class_labels(data), _cells(data, seen, test)
    classes = np.array([label_hash(labels.get(name, "")) << 32 for name in seen.classes], np.uint64)
    return int(hashing.mixed(cells | classes[seen.truth]).sum(where=cells != 0))


def _row_hashes(data: DataRecipe, table: DataRecipe, seen: Observations) -> Integers | None:
    """Over the columns that a table was learnt with, less their lowest bit. None if these rows lack one."""
    if not table.tests.keys() <= seen.measured.keys():
        return None
    columns = [(source.column, _cells(data, seen, test)) for test, source in table.tests.items()]
    for source in table.deleted:
        if (column := seen.table.find(source.column)) is None:
            return None
        if source.continuous:
            cells = hashing.cell_hashes(read_numbers(column, source, seen.rows)[0], None)
        else:
            cells = hashing.cell_hashes(
                *read_states(column, source.model_copy(update={"renamed": {}}), seen.rows, None)[:2]
            )
        columns.append((source.column, cells))
    return (hashing.row_hashes(columns) >> np.uint64(33) << np.uint64(1)).astype(np.uint32) if columns else None


def recorded(data: DataRecipe, table: DataRecipe, seen: Observations) -> DataRecipe:
    """One of a study's tables, with the means to know its rows again. A hash's lowest bit marks a distinctive row."""
    sums = in_parallel(lambda test: f"{_checksum(data, seen, test):016x}", table.tests)
    sources = {
        test: source.model_copy(update={"checksum": checksum})
        for (test, source), checksum in zip(table.tests.items(), sums, strict=True)
    }
    if (rows := _row_hashes(data, table, seen.subset(np.arange(min(len(seen.truth), MOST_HASHED))))) is None:
        return table
    return table.model_copy(update={"tests": sources, "fingerprint": _fingerprint(seen, rows, seen.measured)})


def _fingerprint(seen: Observations, rows: Integers, tests: Collection[str]) -> Fingerprint:
    """From the hashes of the first rows, over some tests."""
    rows = rows[:MOST_HASHED]
    distinctive, chance = _distinctive(seen.subset(np.arange(len(rows))), rows, tests)
    hashes = (rows | distinctive).astype(">u4").tobytes().hex()
    return Fingerprint(rows=len(seen.truth), chance=float(f"{chance:.2g}"), hashes=hashes)


def _distinctive(seen: Observations, rows: Integers, tests: Collection[str]) -> tuple[Flags, float]:
    """The rows that could prove an overlap, and the chance that a new row matches one of them by accident."""
    chances, repeats = hashing.twin_chances(seen, rows, tests), hashing.sharing(rows, 0 * seen.truth)
    usual = hashing.usual_repeats(repeats)
    distinctive = hashing.are_distinctive(seen, chances) & (repeats <= usual)
    independently = (chances * seen.counts[seen.truth] / len(rows))[distinctive].sum() + distinctive.sum() / 2**31
    # Tests may depend on each other. After Good and Turing, the rows seen twice show how often one seen once recurs.
    twice = ((repeats > usual) & (repeats <= 2 * usual)).sum()
    can_recur = (repeats > usual).any() or all(test in seen.states for test in tests)
    return distinctive, float(independently + can_recur * 2 * (twice + 2) / len(rows))


def are_exactly(data: DataRecipe, tables: Sequence[DataRecipe], seen: Observations) -> bool:
    """Whether these are just the rows of some tables, in any order, so far as the columns at hand can tell."""
    if sum(table.fingerprint.rows if table.fingerprint else np.inf for table in tables) != len(seen.truth):
        return False
    shared = [test for test in seen.measured if any(test in table.tests for table in tables)]

    def agrees(test: str) -> bool:
        stored = sum(int(table.tests[test].checksum or "0", 16) for table in tables if test in table.tests)
        return stored % 2**64 == _checksum(data, seen, test)

    return bool(shared) and agrees(shared[0]) and all(in_parallel(agrees, shared[1:]))


def learnt(data: DataRecipe, seen: Observations, tables: Sequence[DataRecipe] | None = None) -> Flags:
    """Which rows are in the study's tables, or in the given ones among them."""
    known = np.zeros(len(seen.truth), bool)
    for table in data.tables if tables is None else tables:
        if not known.all():
            known[~known] = _in_table(data, table, seen.subset(~known) if known.any() else seen)
    return known


def among(data: DataRecipe, own: Observations, seen: Observations) -> tuple[Flags, Flags]:
    """Which rows are some of a table that is at hand, by the columns that both have; and which have another class."""
    shared = {test: source for test in own.measured if test in seen.measured and (source := data.source(test))}
    table, nothing = data.model_copy(update={"tests": shared, "deleted": ()}), np.zeros(len(seen.truth), bool)
    mine, theirs = _row_hashes(data, table, own), _row_hashes(data, table, seen)
    if mine is None or theirs is None or not np.isin(theirs, mine).any():
        return nothing, nothing
    known = _matching(_fingerprint(own, mine, shared), theirs)
    alike = np.isin(theirs.astype(np.int64) << 8 | seen.truth, mine.astype(np.int64) << 8 | own.truth)
    return known, known & np.isin(theirs, mine) & ~alike


def _in_table(data: DataRecipe, table: DataRecipe, seen: Observations) -> Flags:
    known, origin = np.zeros(len(seen.truth), bool), seen.table.origin
    if table.fingerprint is None:
        return known | ((table.sha256, table.sheet) == (origin.sha256, origin.sheet))
    taught = set(table.classes.values())
    candidates = np.array([name in taught for name in seen.classes])[seen.truth]
    while (run := _whole_run(data, table, seen, np.flatnonzero(candidates & ~known))) is not None:
        known[run] = True
    if not known.all() and (hashes := _row_hashes(data, table, seen.subset(~known))) is not None:
        known[~known] = _matching(table.fingerprint, hashes)
    return known


def _whole_run(data: DataRecipe, table: DataRecipe, seen: Observations, rows: Integers) -> Integers | None:
    """Those of the rows that are the whole of a table. A file that has grown holds it at one end."""
    assert table.fingerprint is not None
    count = table.fingerprint.rows
    for run in (rows[:count], rows[-count:]) if len(rows) == count or len(rows) > count >= _LEAST_RUN else ():
        if are_exactly(data, [table], some := seen.subset(run)) or _share_a_column(data, table, some):
            return run
    return None


def _share_a_column(data: DataRecipe, table: DataRecipe, seen: Observations) -> bool:
    """One measured column proves the rows the same, though a spreadsheet has rounded the others as it showed them."""
    return any(
        f"{_checksum(data, seen, test):016x}" == source.checksum and _is_measured(seen.measured[test].values)
        for test, source in table.tests.items()
        if source.continuous and test in seen.measured
    )


def _is_measured(values: Floats) -> bool:
    """Rather than set by an experiment's design, which sweeps a few levels, or each level equally often."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) <= _VARIED:
        return False
    bends = np.diff(levels, 2)  # A sweep's steps are even, or grow steadily.
    swept = (np.abs(bends) <= 0.3 * np.diff(levels)[1:]).mean() > 0.9
    return not (np.ptp(counts) == 0 and (counts[0] > 1 or swept))


def _matching(fingerprint: Fingerprint, hashes: Integers) -> Flags:
    """Only distinctive rows can prove that two tables overlap. Common ones then count too, if luck adds few."""
    stored = np.frombuffer(bytes.fromhex(fingerprint.hashes), ">u4").astype(np.uint32)
    distinctive = stored[stored % 2 == 1] - 1
    proven = np.isin(hashes, distinctive)
    if not proven.any() or pdtrc(len(np.unique(hashes[proven])) - 1, len(hashes) * fingerprint.chance) > _NO_ACCIDENT:
        return np.zeros(len(hashes), bool)
    overlap = np.isin(distinctive, hashes).mean()
    if len(stored) < fingerprint.rows:
        return np.ones(len(hashes), bool)  # Which of the others were learnt cannot be told.
    series = pd.Series(hashes)
    available = series.map(pd.Series(stored[stored % 2 == 0]).value_counts()).fillna(0)
    common = (series.groupby(hashes).cumcount() < available).to_numpy()
    expected = overlap * (len(stored) - len(distinctive))
    return np.asarray(proven | (common & (common.sum() <= 1.5 * expected + 3 * np.sqrt(expected) + 1)))
