"""Putting joint readings that favour the same classes side by side, so that most blocks have one decision."""

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel
from classifier.support.ranking import ranking


def order(scores: Floats, block: int) -> Integers:
    """Scores are classes by joint readings."""
    support, count = _support(np.ascontiguousarray(scores)), scores.shape[1]
    ordered, starts = np.arange(count, dtype=np.uint32), np.array([0, count])
    while len(starts) - 1 < count / block:
        keys, starts = _halved(support, ordered, starts, block)
        ordered = ordered[ranking(keys)[0]]
    return ordered


@kernel
def _support(scores: Floats) -> Floats:
    """Each class's, from 1/3 for the likeliest down to 0."""
    best, support = np.full(scores.shape[1], -1e300), np.empty(scores.shape, np.float32)
    for i in range(len(scores)):
        for reading in range(len(best)):
            best[reading] = max(best[reading], scores[i, reading])
    for i in range(len(scores)):
        for reading in range(len(best)):
            support[i, reading] = 1 / (3 + (best[reading] - scores[i, reading]))
    return support


@kernel
def _halved(support: Floats, order: Integers, starts: Integers, block: int) -> tuple[Floats, Integers]:
    """Keys that sort each group, in its place, by the class whose support varies most in it; and the halves' starts."""
    keys, halves, count = np.empty((1, len(order))), np.zeros(2 * len(starts), np.int64), 1
    for group in range(len(starts) - 1):
        members, widest, greatest = order[starts[group] : starts[group + 1]], 0, -1.0
        some = members[:: len(members) // 256 * 2 + 1]
        for i in range(len(support)):
            total = squares = 0.0
            for reading in some:
                total += support[i, reading]
                squares += support[i, reading] * support[i, reading]
            if squares - total * total / len(some) > greatest:
                widest, greatest = i, squares - total * total / len(some)
        for place in range(len(members)):
            keys[0, starts[group] + place] = group + support[widest, members[place]]
        if len(members) > block:
            halves[count], count = starts[group] + (len(members) + block - 1) // block // 2 * block, count + 1
        halves[count], count = starts[group + 1], count + 1
    return keys, halves[:count]
