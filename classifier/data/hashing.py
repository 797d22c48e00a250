"""Rows by their content: hashes that no file format or rename changes, and how likely two rows are to agree by luck.

Studies store these hashes, so they are part of the file format.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.observations import Observations, label_hash
from classifier.files.tables.measurements import Measurements
from classifier.support.arrays import Flags, Floats, Integers

_RARE = 0.01  # A row is distinctive if its class is expected to hold fewer twins of it than this.
_FEW_COPIES = 5  # A row that comes more often, and more often than others do, is simply a usual one.


def mixed(values: Any) -> Integers:
    """The SplitMix64 finaliser."""
    values = np.array(values, np.uint64, ndmin=1)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return np.asarray(values ^ values >> np.uint64(31))


def cell_hashes(measured: Measurements, labels: Sequence[str] | None) -> Integers:
    """32 bits for each cell, and 0 for a blank. `labels` are a discrete test's. Numbers count to seven figures."""
    blank = np.isnan(measured.values)
    if labels is not None:
        hashes = np.array([0, *map(label_hash, labels)], np.uint64)
        return np.asarray(hashes[np.where(blank, 0, measured.values + 1).astype(np.intp)])
    with np.errstate(over="ignore"):
        bits = (measured.values + 0.0).astype(np.float32).view(np.uint32) + np.uint32(1)
    if measured.sides is not None:
        bits ^= measured.sides.astype(np.uint32) << np.uint32(12)
    bits[blank] = 0
    return bits.astype(np.uint64)


def row_hashes(columns: Iterable[tuple[str, Integers]]) -> Integers:
    """64 bits for each row, from each column's name and cells, in any order."""
    return mixed(sum(cells * (mixed(zlib.crc32(name.encode()) + 1) | np.uint64(1)) for name, cells in columns))


def twin_chances(seen: Observations, rows: Integers, tests: Iterable[str]) -> Floats:
    """The chance that another object of its class gives just this row, were some tests independent.

    `rows` are their hashes. A number's own copies are no evidence that it is common, but zero always is.
    """
    sizes, copies = seen.counts[seen.truth], sharing(rows, seen.truth)
    chances = np.ones(len(rows))
    for test in tests:
        values = seen.measured[test].values
        alike, steps = sharing(values, seen.truth), np.unique(values[~np.isnan(values)])
        if test in seen.states or len(steps) < 3:
            chances *= alike / sizes
        else:
            resolution = np.diff(steps).min() / np.ptp(np.quantile(steps, [0.1, 0.9]))
            share = (alike - copies) / np.maximum(sizes - copies, 1) + np.minimum(resolution, 0.5 / sizes)
            chances *= np.where(np.isnan(values) | (values == 0), 1, share.clip(max=1))
    return chances


def are_distinctive(seen: Observations, chances: Floats) -> Flags:
    return np.asarray(chances * seen.counts[seen.truth] < _RARE)


def sharing(values: Floats | Integers, truth: Integers) -> Integers:
    """For each row, how many of its class have its value."""
    codes = pd.factorize(pd.factorize(values, use_na_sentinel=False)[0] * (truth.max() + 1) + truth)[0]
    return np.bincount(codes)[codes]


def usual_repeats(repeats: Integers) -> int:
    """How often most of the different rows come: once, unless the table holds copies of them all."""
    rows = np.bincount(repeats)
    return int(np.argmax(rows / np.arange(len(rows)).clip(1)))


def copies(seen: Observations) -> Integers | None:
    """A number for each row, shared by rows too alike to be so by luck. None if there are no such rows."""
    rows = row_hashes((str(n), cell_hashes(each, None)) for n, each in enumerate(seen.measured.values()))
    codes, distinct = pd.factorize(rows + seen.truth.astype(np.uint64))
    if len(distinct) == len(rows):
        return None
    repeats = np.bincount(codes)[codes]
    usual = usual_repeats(repeats)
    # Discrete tests that depend on each other repeat far more than their number suggests, but never all rows alike.
    evenly = usual > 1 and np.mean(repeats == usual) > 0.5
    tests = [test for test in seen.measured if evenly or test not in seen.states]
    copied = (repeats > 1) & (repeats <= max(_FEW_COPIES, 2 * usual))
    copied &= are_distinctive(seen, twin_chances(seen, rows, tests))
    return np.where(copied, codes, len(distinct) + np.arange(len(rows))) if copied.any() else None
