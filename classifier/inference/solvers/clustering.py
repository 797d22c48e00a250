"""Putting joint readings that favour the same classes side by side, so that most blocks have one decision."""

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel


def order(scores: Floats, block: int) -> Integers:
    """Scores are classes by joint readings."""
    finite = np.maximum(scores, -1e300)
    support = (1 / (3 + (finite.max(axis=0) - finite))).astype(np.float32)
    ordered, starts = np.arange(scores.shape[1]), np.zeros(1, np.intp)
    while (sizes := np.diff(starts, append=len(ordered))).max() > block:
        # Each group is sorted by the class whose support varies most in it, and halved.
        ordered = ordered[_widest_support(support, ordered, starts, sizes).argsort()]
        starts = np.union1d(starts, starts + (sizes + block - 1) // block // 2 * block)
    return ordered


@kernel
def _widest_support(support: Floats, order: Integers, starts: Integers, sizes: Integers) -> Floats:
    """Sort keys that keep each group in its place, since support is below 1."""
    keys = np.empty(len(order))
    for group in range(len(starts)):
        members, widest, greatest = order[starts[group] : starts[group] + sizes[group]], 0, -1.0
        for i in range(len(support)):
            total = squares = 0.0
            for reading in members:
                total += support[i, reading]
                squares += support[i, reading] * support[i, reading]
            if squares - total * total / len(members) > greatest:
                widest, greatest = i, squares - total * total / len(members)
        for place in range(len(members)):
            keys[starts[group] + place] = group + support[widest, members[place]]
    return keys
