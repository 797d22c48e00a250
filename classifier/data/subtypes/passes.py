"""The passes through the rows that fitting takes its time in.

A table has a row for each cell, which is one state of one test, and a column for each subtype. Its last row is all
ones, and stands for a blank. A row of data is its cells, filled up with blanks to a multiple of four.
"""

from typing import Any

import numpy as np

from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import quick_exp, vector_kernel

_SURE = 0.99  # A row whose own class is this likely has nothing left to teach.
_SLIGHT = 1e-3  # Of a row.
_LEAST = 1e-300


@vector_kernel
def _fill_chances(chances: Floats, tables: Floats, shares: Floats, cells: Integers, count: int, span: Any) -> None:
    """In proportion to each subtype's share times its likelihood, for the first few cells."""
    for k in range(*span):
        chances[k] = shares[k]
    for at in range(0, count, 4):
        a, b, c, d = cells[at], cells[at + 1], cells[at + 2], cells[at + 3]
        for k in range(*span):
            chances[k] *= tables[a, k] * tables[b, k] * tables[c, k] * tables[d, k]
        if at % 16 == 12:  # Long products would underflow.
            scale = 1 / _total(chances, span)
            for k in range(*span):
                chances[k] = max(chances[k] * scale, 1e-100)


@vector_kernel
def _total(chances: Floats, span: Any) -> float:
    total = _LEAST
    for k in range(*span):
        total += chances[k]
    return total


@vector_kernel
def _count(counts: Floats, weights: Floats, cells: Integers, count: int, span: Any) -> None:
    for at in range(count):
        cell = cells[at]
        for k in range(*span):
            counts[cell, k] += weights[k]


@vector_kernel
def _count_the_largest(
    counts: Floats, weights: Floats, cells: Integers, count: int, listed: Integers, least: float
) -> None:
    """Of many subtypes, few come near any one row."""
    found = np.uint64(0)
    for k in range(len(weights)):
        listed[found] = k
        found += np.uint64(abs(weights[k]) > least)
    if 8 * found > len(weights):
        _count(counts, weights, cells, count, (np.uint64(0), np.uint64(len(weights))))
        return
    for place in range(found):
        k = listed[place]
        for at in range(count):
            counts[cells[at], k] += weights[k]


@vector_kernel
def expected_counts(
    cells: Integers, truth: Integers, tables: Floats, shares: Floats, starts: Integers
) -> tuple[Floats, Floats]:
    """With each row shared among its class's subtypes: the count of each cell, and of each subtype's rows."""
    counts, rows, chances = np.zeros_like(tables), np.zeros_like(shares), np.empty_like(shares)
    for row in range(len(cells)):
        own = np.uint64(starts[truth[row]]), np.uint64(starts[truth[row] + 1])
        _fill_chances(chances, tables, shares, cells[row], cells.shape[1], own)
        scale = 1 / _total(chances, own)
        for k in range(*own):
            chances[k] *= scale
            rows[k] += chances[k]
        _count(counts, chances, cells[row], cells.shape[1], own)
    return counts, rows


@vector_kernel
def mistaken_counts(
    cells: Integers, truth: Integers, tables: Floats, shares: Floats, starts: Integers, weights: Floats, seed: int
) -> Floats:
    """Each row counts for a subtype by how much likelier that is once its class is known, times its class's weight.

    Half of the rows have some cells hidden, so that designs with few tests are served too.
    """
    counts, chances, shown = np.zeros_like(tables), np.empty_like(shares), np.empty(cells.shape[1] + 4, np.uint32)
    listed = np.empty(len(shares), np.uint32)
    every, state = (np.uint64(0), np.uint64(len(shares))), np.uint64(seed + 1) * np.uint64(0x9E3779B97F4A7C15)
    for row in range(len(cells)):
        state, count = _next(state), 0
        hidden = state >> np.uint64(31) if state >> np.uint64(63) == 0 else np.uint64(0)  # A share of 2³².
        for at in range(cells.shape[1]):
            state, shown[count] = _next(state), cells[row, at]
            count += 1 if state >> np.uint64(32) >= hidden else 0
        for at in range(count, count + 4):
            shown[at] = len(tables) - 1
        own = np.uint64(starts[truth[row]]), np.uint64(starts[truth[row] + 1])
        _fill_chances(chances, tables, shares, shown, count, every)
        of_class, of_all = _total(chances, own), _total(chances, every)
        if of_class < _SURE * of_all:
            against, toward = -weights[truth[row]] / of_all, 1 - of_all / of_class
            for k in range(*every):
                chances[k] *= against
            for k in range(*own):
                chances[k] *= toward
            _count_the_largest(counts, chances, shown, count, listed, _SLIGHT * weights[truth[row]])
    return counts


@vector_kernel
def _next(state: np.uint64) -> np.uint64:
    """Knuth's linear congruential generator. NumPy's would take longer than the pass itself."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@vector_kernel
def brier_scores(cells: Integers, truth: Integers, tables: Floats, shares: Floats, starts: Integers) -> Floats:
    """Of each row, with all classes alike in prior."""
    scores, chances, bounds = np.zeros(len(cells)), np.empty_like(shares), starts.astype(np.uint64)
    every = bounds[0], bounds[-1]
    for row in range(len(cells)):
        _fill_chances(chances, tables, shares, cells[row], cells.shape[1], every)
        scale = 1 / _total(chances, every)
        for i in range(len(starts) - 1):
            scores[row] += (scale * _total(chances, (bounds[i], bounds[i + 1])) - (i == truth[row])) ** 2
    return scores


@vector_kernel
def blurred(table: Floats, firsts: Integers, blurs: Floats) -> Floats:
    """Each test's rows times its own matrix. `blurs` has a row of that matrix for each cell."""
    found = np.zeros_like(table)
    for test in range(len(firsts) - 1):
        first, end = np.uint64(firsts[test]), np.uint64(firsts[test + 1])
        for cell in range(first, end):
            for other in range(first, end):
                weight = blurs[cell, other - first]
                if weight > 1e-4:
                    for k in range(table.shape[1]):
                        found[cell, k] += weight * table[other, k]
    return found


@vector_kernel
def normalise(table: Floats, firsts: Integers) -> None:
    """So that each test's states add up to 1."""
    total = np.empty(table.shape[1])
    for test in range(len(firsts) - 1):
        cells = _sum_cells(total, table, firsts, test)
        for k in range(len(total)):
            total[k] = 1 / total[k]
        for cell in range(*cells):
            for k in range(len(total)):
                table[cell, k] *= total[k]


@vector_kernel
def to_slopes(counts: Floats, table: Floats, firsts: Integers) -> None:
    """Take from each count what the table expects of it, which leaves the gradient in the table's logarithms."""
    total = np.empty(table.shape[1])
    for test in range(len(firsts) - 1):
        for cell in range(*_sum_cells(total, counts, firsts, test)):
            for k in range(len(total)):
                counts[cell, k] -= table[cell, k] * total[k]


@vector_kernel
def step(table: Floats, velocity: Floats, slopes: Floats, rates: Floats, momentum: float) -> None:
    """The table is then out by a constant factor."""
    for cell in range(len(table)):
        for k in range(table.shape[1]):
            velocity[cell, k] = min(max(momentum * velocity[cell, k] + rates[cell, k] * slopes[cell, k], -1), 1)
            table[cell, k] *= quick_exp(velocity[cell, k] - 1)


@vector_kernel
def _sum_cells(total: Floats, table: Floats, firsts: Integers, test: int) -> Any:
    """Of one test. Gives their span."""
    cells = np.uint64(firsts[test]), np.uint64(firsts[test + 1])
    total[:] = 0
    for cell in range(*cells):
        for k in range(len(total)):
            total[k] += table[cell, k]
    return cells
