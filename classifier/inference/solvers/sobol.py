"""Scrambled Sobol sequences, as the direction numbers from which kernels make their points.

A dimension's points depend only on the seed, the scrambling and the dimension's number. So designs and
edits of one study are scored on the same points, and their differences are not noise.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from classifier.support.arrays import Integers
from classifier.support.kernels import kernel

DEPTH = 16  # A sequence has 2**DEPTH points.
DIRECTIONS_FILE = Path(__file__).with_name("sobol_directions.npz")


@cache
def directions() -> Integers:
    """Joe and Kuo's direction numbers, depth by dimensions. SciPy has them too, but takes a second to import."""
    with np.load(DIRECTIONS_FILE) as stored:
        return np.asarray(stored["directions"])


@lru_cache(maxsize=16)
def scrambled(
    positions: tuple[int, ...], classes: int, seed: int, scramblings: tuple[int, ...]
) -> tuple[Integers, Integers]:
    """For each scrambling: direction numbers, dimensions by depth; and first points, classes by dimensions."""
    keys = np.uint64(seed << 32) | np.array(scramblings, np.uint64)
    return _scramble(directions(), np.array(positions, np.int64), classes, keys)


@kernel
def _mixed(state: np.uint64) -> np.uint64:
    """The SplitMix64 hash."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@kernel
def _scramble(directions: Integers, positions: Integers, classes: int, keys: Integers) -> tuple[Integers, Integers]:
    """Matoušek's random linear scrambling, with a digital shift for each class."""
    steps = np.zeros((len(keys), len(positions), DEPTH), np.uint32)
    shifts = np.empty((len(keys), classes, len(positions)), np.uint32)
    for column, position in enumerate(positions):
        plain = directions[:, position].copy()
        for scrambling, key in enumerate(keys):
            state = _mixed(_mixed(key) + np.uint64(position))
            for digit in range(31, 31 - DEPTH, -1):
                state = _mixed(state)
                bit = np.uint64(1) << np.uint64(digit)
                image = np.uint32(bit | state & bit - np.uint64(1))
                for k in range(DEPTH):
                    steps[scrambling, column, k] ^= image if plain[k] & bit else np.uint32(0)
            for i in range(classes):
                state = _mixed(state)
                shifts[scrambling, i, column] = state >> np.uint64(32)
    return steps, shifts


@kernel
def point(steps: Integers, number: int) -> np.uint32:
    """Of one dimension, before its shift."""
    found = np.uint32(0)
    for k in range(DEPTH):
        found = np.uint32(found ^ steps[k] * (number >> k & 1))
    return found


@kernel
def fill_points(points: Integers, steps: Integers, shift: np.uint32, first: int) -> None:
    """One dimension's points from number `first` on. Their count is a power of two that divides `first`."""
    points[0] = shift ^ point(steps, first)
    filled, k = 1, 0
    while filled < len(points):
        for index in range(filled):
            points[filled + index] = points[index] ^ steps[k]
        filled, k = 2 * filled, k + 1
