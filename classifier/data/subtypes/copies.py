"""Tests that are one measurement over again, perhaps in other units or under other labels.

Fitted subtypes only come near to saying so, and the model would still promise a gain from the copies. So the copies
are left out of the fit, and each subtype is then split by the first one's state. Given that, they tell nothing.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from classifier.data.subtypes.binned import Binned
from classifier.data.subtypes.mixture import Mixture
from classifier.files.tables.measurements import Measurements
from classifier.model.study import Test
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, normalised

_ALIKE = 0.998  # The rank correlation from which two tests count as copies.
_FEWEST_ROWS, _MOST_ROWS = 20, 2_000
_FEWEST_WAYS = 4
_SPILL, _DISAGREEING = 1e-3, 1e-10  # The second leaves a case whose copies disagree possible, but fitting no class.

Copies = Sequence[int]  # Places of tests. The first stands for the rest.


def found(tests: Sequence[Test], measured: Mapping[str, Measurements]) -> list[Copies]:
    """The largest sets first, each led by its member with the fewest blanks."""
    values = [measured[test.name].values[:: 1 + len(measured[test.name].values) // _MOST_ROWS] for test in tests]
    ranks, known = np.array([*map(_ranks, tests, values, strict=True)]), ~np.isnan(values) + 0.0
    # Each pair is judged on the rows that have both.
    squares = ranks**2 @ known.T
    alike = (np.abs(ranks @ ranks.T) > _ALIKE * np.sqrt(squares * squares.T)) & (known @ known.T >= _FEWEST_ROWS)
    groups, taken = [], np.zeros(len(tests), bool)
    for first in np.argsort(-known.sum(axis=1), kind="stable").tolist():
        others = [place for place in np.flatnonzero(alike[first] & ~taken).tolist() if place != first]
        if others and not taken[first]:
            groups.append([first, *others])
            taken[groups[-1]] = True
    return sorted(groups, key=len, reverse=True)


def _ranks(test: Test, values: Floats) -> Floats:
    """Centred. They are zero for a blank, and all zero for a test that varies in too few rows to tell."""
    known, ranks = ~np.isnan(values), np.zeros(len(values))
    codes = pd.factorize(values[known], sort=test.continuous)[0]
    counts = np.bincount(codes)
    if len(codes) - counts.max(initial=0) < _FEWEST_ROWS:
        return ranks
    ranks[known] = (counts.cumsum() - counts / 2)[codes] - len(codes) / 2
    return ranks


def ways(rows: Binned, sets: Sequence[Copies], room: int) -> list[int]:
    """For each of the first few sets, how many ways it may split a subtype. Their product is within the room."""
    tests = [rows.tests[each[0]] for each in sets]
    for count in range(len(sets), 0, -1):
        for most in range(max(test.size for test in tests), 0, -1):
            found = [
                min(test.size, max(most, _FEWEST_WAYS)) if test.continuous else test.size for test in tests[:count]
            ]
            if math.prod(found) <= room:
                return found
    return []


def tied(mixture: Mixture, rows: Binned, copies: Copies, ways: int) -> Mixture:
    """From a mixture that was fitted with all but the first of some copies blank.

    With fewer ways than states, neighbouring bins go together, and the classes no longer differ within those.
    """
    first, subtypes = rows.spans[copies[0]], mixture.subtypes
    groups = np.arange(first.stop - first.start) * ways // (first.stop - first.start)
    weights = subtypes.shares[:, None] * (mixture.table[first].T @ np.eye(ways)[groups])
    parents, states = np.nonzero(weights > 1e-7)
    table, known = np.asarray(mixture.table.take(parents, axis=1)), rows.subset(rows.cells[:, copies[0]] < first.stop)
    together = known.counts(groups[known.cells[:, copies[0]] - first.start], ways)
    table[first] = normalised((together[first].T + 1) * np.eye(ways)[groups].T)[states].T
    for test, span in ((rows.tests[place], rows.spans[place]) for place in copies[1:]):
        # In other units the edges differ a little, so a new case may fall in the next bin.
        spill = _SPILL * test.continuous * (np.eye(test.size, k=1) + np.eye(test.size, k=-1))
        given = together[span].T @ (np.eye(test.size) + spill) + _DISAGREEING * together[span].sum(axis=1)
        table[span] = normalised(given)[states].T
    split = Subtypes.weighted(np.bincount(subtypes.owners[parents]), weights[parents, states])
    return Mixture(split, table, (*mixture.copies, copies))
