"""Combining a case's tests: scores add within a subtype, and a class's likelihood is the mean of its subtypes'."""

import math
from collections.abc import Iterable

import numpy as np

from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.kernels import kernel, quick_exp

Measured = Iterable[tuple[Floats, Integers]]  # For each test: its scores, readings by subtypes; and each case's row.


def subtype_scores(subtypes: int, cases: int, measured: Measured) -> Floats:
    """Log-likelihoods, subtypes by cases."""
    total = np.zeros((cases, subtypes))
    for table, readings in measured:
        total += table.take(readings, axis=0)
    return np.ascontiguousarray(total.T)


def joint_scores(subtypes: Subtypes, cases: int, measured: Measured) -> Floats:
    """Log-likelihoods, classes by cases."""
    if not subtypes.split:
        return subtype_scores(subtypes.size, cases, measured)
    tests = [(logarithm(subtypes.shares)[None], np.zeros(cases, np.uint32)), *measured]
    tables, rows = zip(*tests, strict=True)
    places = np.array(rows, np.uint32)
    places += np.cumsum([0, *map(len, tables[:-1])], dtype=np.uint32)[:, None]
    return pooled_scores(np.concatenate(tables), places, subtypes.starts)


@kernel
def pooled_scores(tables: Floats, places: Integers, starts: Integers) -> Floats:
    """`places` is tests by cases: rows of the tables, one of which holds the log shares."""
    (tests, cases), classes, subtypes = places.shape, len(starts) - 1, tables.shape[1]
    found, total, bounds = np.empty((classes, cases)), np.empty(subtypes), starts.astype(np.uint64)
    for case in range(cases):
        total[:] = 0
        # Four tests at a time, since it is the passes through memory that take the time.
        for test in range(0, tests - 3, 4):
            a, b, c, d = places[test, case], places[test + 1, case], places[test + 2, case], places[test + 3, case]
            for k in range(subtypes):
                total[k] += (tables[a, k] + tables[b, k]) + (tables[c, k] + tables[d, k])
        for test in range(tests - tests % 4, tests):
            a = places[test, case]
            for k in range(subtypes):
                total[k] += tables[a, k]
        for i in range(classes):
            likeliest = -1e300
            for k in range(bounds[i], bounds[i + 1]):
                likeliest = total[k] if total[k] > likeliest else likeliest
            for k in range(bounds[i], bounds[i + 1]):
                total[k] -= likeliest
            found[i, case] = likeliest
        for k in range(subtypes):
            total[k] = quick_exp(total[k])
        for i in range(classes):
            odds = 0.0
            for k in range(bounds[i], bounds[i + 1]):
                odds += total[k]
            if odds != 1:
                found[i, case] += math.log(odds) if odds else -np.inf
    return found
