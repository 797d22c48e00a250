"""Tests that are one measurement over again, perhaps in other units or under other labels.

Fitted subtypes only come near to saying so, and the model would still promise a gain from the copies. So the copies
are left out of the fit, and each subtype is then split by the first one's state. Given that, they tell nothing.
"""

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
_DISAGREEING = 1e-4  # The chance that a copy has nothing to do with the first, so that no case is ruled out.

Copies = Sequence[int]  # Places of tests. The first stands for the rest.


def found(tests: Sequence[Test], measured: Mapping[str, Measurements]) -> list[Copies]:
    """The largest sets first."""
    ranks = np.array([_ranks(test, measured[test.name].values) for test in tests])
    groups, taken = [], np.zeros(len(tests), bool)
    for alike in np.abs(ranks @ ranks.T) >= _ALIKE:
        if (alike & ~taken).sum() > 1:
            groups.append(np.flatnonzero(alike & ~taken).tolist())
            taken |= alike
    return sorted(groups, key=len, reverse=True)


def _ranks(test: Test, values: Floats) -> Floats:
    """Centred, with a length of 1. All zero for a test that varies in too few rows to tell."""
    values = values[:: 1 + len(values) // _MOST_ROWS]
    known, ranks = ~np.isnan(values), np.zeros(len(values))
    codes = pd.factorize(values[known], sort=test.continuous)[0]
    counts = np.bincount(codes)
    if len(codes) - counts.max(initial=0) < _FEWEST_ROWS:
        return ranks
    ranks[known] = (counts.cumsum() - counts / 2)[codes] - len(codes) / 2
    return np.asarray(ranks / np.linalg.norm(ranks))


def tied(mixture: Mixture, rows: Binned, copies: Copies) -> Mixture:
    """From a mixture that was fitted with all but the first of some copies blank."""
    first, subtypes = rows.spans[copies[0]], mixture.subtypes
    weights = subtypes.shares[:, None] * mixture.table[first].T
    parents, states = np.nonzero(weights > 1e-7)
    table = mixture.table.take(parents, axis=1)
    table[first] = np.arange(first.stop - first.start)[:, None] == states
    known = rows.subset(rows.cells[:, copies[0]] < first.stop)
    together = known.counts(known.cells[:, copies[0]] - first.start, first.stop - first.start)
    for span in (rows.spans[place] for place in copies[1:]):
        usual = normalised(together[span].sum(axis=1))
        given = normalised(together[span].T + 1e-9 * usual)
        table[span] = ((1 - _DISAGREEING) * given + _DISAGREEING * usual)[states].T
    return Mixture(Subtypes.weighted(np.bincount(subtypes.owners[parents]), weights[parents, states]), table)
