"""Joint readings in blocks, on which any rule can be scored quickly.

Each block has a box around its likelihoods. Most outcomes lose to one other all through that box, and are never
computed; where only one is left, it takes the whole block.
"""

from dataclasses import dataclass

import numpy as np

from classifier.inference.rule import TIE, fill_expected_losses
from classifier.inference.solvers import clustering
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import vector_kernel


def relative_likelihoods(scores: Floats) -> Floats:
    """Against the likeliest class, or all zero if every class is ruled out. Classes are the first axis."""
    return np.asarray(np.exp(scores - scores.max(axis=0).clip(-1e300)))


@dataclass(frozen=True, eq=False)
class Blocks:
    likelihoods: Floats  # That the rule believes: blocks by classes by readings.
    chances: Floats  # The true ones, likewise.
    summaries: Floats  # By block: the least and the greatest likelihoods, and the total chances.

    @classmethod
    def of(cls, chances: Floats, scores: Floats, size: int = 64) -> Blocks:
        """From classes by joint readings."""
        order = clustering.order(scores, size)
        # The last block is filled up with copies that have no chance.
        padded, real = (
            np.pad(order, (0, -len(order) % size), "edge"),
            np.arange(len(order) + -len(order) % size) < len(order),
        )
        believed, true = (
            np.ascontiguousarray(each.reshape(len(each), -1, size).swapaxes(0, 1))
            for each in (relative_likelihoods(scores.take(padded, axis=1)), chances.take(padded, axis=1) * real)
        )
        return cls(believed, true, np.stack([believed.min(axis=2), believed.max(axis=2), true.sum(axis=2)], axis=1))

    def outcomes(self, weights: Floats) -> Floats:
        """True classes by outcomes, under a rule's weights."""
        ones = np.ones((1, len(weights)))
        return self.crossed(weights, ones, ones)

    def crossed(self, weights: Floats, likelihoods: Floats, chances: Floats) -> Floats:
        """The same, over every pairing with the readings of other tests. Those are rows, by classes."""
        weights = np.ascontiguousarray(weights)
        return _outcomes(weights, likelihoods, chances, self.likelihoods, self.chances, self.summaries).T


@vector_kernel
def _outcomes(
    weights: Floats, factors: Floats, factor_chances: Floats, likelihoods: Floats, chances: Floats, summaries: Floats
) -> Floats:
    (classes, outcomes), size = weights.shape, likelihoods.shape[2]
    decided, within, weighed = (
        np.zeros((outcomes, classes)),
        np.empty((outcomes, classes)),
        np.empty((outcomes, classes)),
    )
    contenders, expected, least, wins = (
        np.empty(outcomes, np.int64),
        np.empty((outcomes, size)),
        np.empty(size),
        np.empty(outcomes),
    )
    for row in range(len(factors)):
        factor = factors[row]
        for j, i in np.ndindex(outcomes, classes):
            weighed[j, i], within[j, i] = weights[i, j] * factor[i], 0
        for block in range(len(likelihoods)):
            count = _find_contenders(contenders, weighed, summaries, block)
            if count == 1:
                for i in range(classes):
                    within[contenders[0], i] += summaries[block, 2, i]
            else:
                fill_expected_losses(expected, least, likelihoods[block], weights, factor, contenders, count)
                add_winners(within, chances, block, expected, least, wins, contenders, count)
        for j, i in np.ndindex(outcomes, classes):
            decided[j, i] += within[j, i] * factor_chances[row, i]
    return decided


@vector_kernel
def _find_contenders(contenders: Integers, weighed: Floats, summaries: Floats, block: int) -> int:
    """List the outcomes that might be decided somewhere in a block's box, and give their number."""
    outcomes, classes = weighed.shape
    favourite, most = 0, 1e300
    for j in range(outcomes):
        worst = 0.0
        for i in range(classes):
            worst += weighed[j, i] * summaries[block, 1, i]
        if worst < most:
            favourite, most = j, worst
    count = 0
    for j in range(outcomes):
        lead = 0.0
        for i in range(classes):
            difference = weighed[j, i] - weighed[favourite, i]
            lead += min(difference * summaries[block, 0, i], difference * summaries[block, 1, i])
        contenders[count] = j
        count += lead <= 4 * TIE * most + 1e-280
    return count


@vector_kernel
def add_winners(
    within: Floats,
    chances: Floats,
    block: int,
    expected: Floats,
    least: Floats,
    wins: Floats,
    contenders: Integers,
    count: int,
) -> None:
    """`expected` is overwritten with each contender's share of each reading, and `least` may be too."""
    (classes, size), total = chances.shape[1:], 0.0
    for place in range(count):
        won = 0.0
        for reading in range(size):
            expected[place, reading] = 1.0 if expected[place, reading] <= least[reading] * (1 + TIE) else 0.0
            won += expected[place, reading]
        wins[place], total = won, total + won
    if total > size:
        least[:] = 0
        for place in range(count):
            for reading in range(size):
                least[reading] += expected[place, reading]
        for place in range(count):
            for reading in range(size):
                expected[place, reading] /= least[reading]
    for place in range(count):
        for i in range(0, classes if wins[place] else 0, 3):
            second, third, a, b, c = min(i + 1, classes - 1), min(i + 2, classes - 1), 0.0, 0.0, 0.0
            for reading in range(size):
                a += expected[place, reading] * chances[block, i, reading]
                b += expected[place, reading] * chances[block, second, reading]
                c += expected[place, reading] * chances[block, third, reading]
            within[contenders[place], i] += a
            within[contenders[place], second] += b * (second > i)
            within[contenders[place], third] += c * (third > second)
