"""A quick `argsort`. NumPy sorts whole numbers in a third of the time, so each carries its place in its last bits."""

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import kernel


def ranking(rows: Floats) -> Integers:
    """Of each row. Values within 5e-16 of their size, times the row's length, may be out of order."""
    places = (1 << rows.shape[1].bit_length()) - 1
    keys = _keys(rows.view(np.int64), places)
    keys.sort(axis=1)
    return keys.astype(np.uint32) & np.uint32(places)


@kernel
def _keys(bits: Integers, places: int) -> Integers:
    keys = np.empty_like(bits)
    for row in range(len(bits)):
        for place in range(bits.shape[1]):
            rising = bits[row, place] ^ (
                bits[row, place] >> 63 & 2**63 - 1
            )  # A negative float's bits fall as it rises.
            keys[row, place] = rising & ~places | place
    return keys
