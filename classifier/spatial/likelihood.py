"""The restricted likelihood of a field's range and nugget, given labelled points."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas
from scipy.spatial import KDTree, distance

from classifier.model.spatial_settings import Setup
from classifier.spatial.correlation import correlation
from classifier.support.arrays import Flags, Floats, Integers

LOG_RANGES = (-9.0, 0.0)  # The limits of the search, with the range as a share of the points' extent.
NUGGETS = (1e-4, 0.99)  # And of the noise's share of the variance.
_WHOLE, _BLOCKS, _BLOCK = 300, 8, 100  # Past so many points, the likelihood is taken over a few blocks of them.


@dataclass(frozen=True, eq=False)
class Trial:
    """The best means and variance at a range and a nugget. With several nuggets, the first axis follows them."""

    deviance: Floats  # −2 times the log likelihood.
    means: Floats  # Of the two classes.
    variance: Floats  # With the noise.
    gap_variance: Floats  # Of the difference between the means, over `variance`.


class Likelihood:
    def __init__(self, shape: Setup, tree: KDTree, feature: Floats, first: Flags) -> None:
        blocks = _blocks(tree, first)
        used = np.concatenate(blocks)
        self.extent = float(np.linalg.norm(np.ptp(tree.data, axis=0)))
        self.freedom = len(used) - 2
        self.repetition = float(np.bincount(used)[used].mean())  # Blocks overlap, and so count some points again.
        self._shape, self._centre, self._least_variance = shape, feature.mean(), 1e-12 * feature.var()
        apart = [distance.pdist(tree.data[block]) for block in blocks]
        self._apart, self._block_ends = np.concatenate(apart), np.cumsum([*map(len, apart)])
        self._columns = [np.column_stack([first[each], ~first[each], feature[each] - self._centre]) for each in blocks]

    def at(self, log_range: float, nugget: float) -> Trial:
        products, log_determinant = np.zeros((3, 3)), 0.0
        for between, columns in self._correlations(log_range, 1 - nugget):
            np.fill_diagonal(between, 1)
            root = np.linalg.cholesky(between)
            whitened = blas.dtrsm(1, root.T, columns, trans_a=True)
            products += whitened.T @ whitened
            log_determinant += 2 * np.log(root.diagonal()).sum()
        return self._trial(products, log_determinant)

    def over(self, log_range: float, nuggets: Floats) -> Trial:
        """A nugget changes only the eigenvalues of the correlations, so one decomposition serves them all."""
        products, log_determinants = np.zeros((len(nuggets), 3, 3)), np.zeros(len(nuggets))
        for between, columns in self._correlations(log_range):
            values, vectors = np.linalg.eigh(between)
            rotated, variances = vectors.T @ columns, 1 + np.outer(1 - nuggets, values)
            products += np.tensordot(1 / variances, rotated[:, :, None] * rotated[:, None, :], axes=1)
            log_determinants += np.log(variances).sum(axis=1)
        return self._trial(products, log_determinants)

    def _correlations(self, log_range: float, scale: float = 1) -> Iterator[tuple[Floats, Floats]]:
        """For each block: the correlations, with zeros on the diagonal; and the two indicators and the feature."""
        every = scale * correlation(self._shape, self._apart / (self.extent * math.exp(log_range)))
        for pairs, columns in zip(np.split(every, self._block_ends), self._columns, strict=False):
            yield distance.squareform(pairs), columns

    def _trial(self, products: Floats, log_determinant: Floats | float) -> Trial:
        information, moments = products[..., :2, :2], products[..., :2, 2]
        covariance, gap = np.linalg.inv(information), np.array([1, -1])
        means = (covariance @ moments[..., None])[..., 0]
        unexplained = products[..., 2, 2] - (means * moments).sum(axis=-1)
        variance = np.maximum(unexplained / self.freedom, self._least_variance)
        deviance = log_determinant + np.linalg.slogdet(information)[1] + self.freedom * np.log(variance)
        return Trial(deviance, means + self._centre, variance, covariance @ gap @ gap)


def _blocks(tree: KDTree, first: Flags) -> list[Integers]:
    """Patches of near points show the noise and the short range; scattered points, of both classes, the rest."""
    if tree.n <= _WHOLE:
        return [np.arange(tree.n)]
    random = np.random.default_rng(0)
    patches = np.asarray(tree.query(tree.data[random.choice(tree.n, _BLOCKS - 2, replace=False)], _BLOCK)[1])
    scattered = (
        np.concatenate([random.permutation(np.flatnonzero(side))[: _BLOCK // 2] for side in (first, ~first)])
        for _ in range(2)
    )
    return [*patches, *scattered]
