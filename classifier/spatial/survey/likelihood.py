"""The restricted likelihood of a field's structure, with each point given its nearest earlier ones (Vecchia, 1988)."""

from dataclasses import dataclass

import numpy as np

from classifier.spatial.survey import kriging
from classifier.spatial.survey.kriging import Structure
from classifier.support.arrays import Floats, Integers

_GIVEN = 20  # Earlier points that each is predicted from.
_EARLIEST = 150  # These lie far apart, and so tell of the mean and of long ranges. Every sample of terms has them.
_RIDGE = 1e-6  # Of a standardised column. It lets a column be constant, or repeat another.


@dataclass(frozen=True, eq=False)
class Terms:
    """The points whose conditional densities make up the likelihood, and what each is conditional on."""

    rows: Integers
    near: Integers

    @classmethod
    def of(cls, places: Floats, most: int, classes: Integers | None = None) -> Terms:
        """Past `most` points, a sample. With `classes`, the sample has some of each."""
        # Sorting first makes the order, and so the fit, the same however the table's rows are arranged.
        order = np.lexsort(places.T)[np.random.default_rng(0).permutation(len(places))]
        ranks = np.arange(len(places))
        if len(places) > most:
            spread = np.linspace(_EARLIEST, len(places) - 1, most - _EARLIEST).astype(int)
            kinds = [] if classes is None else [ranks[classes[order] == each][-20:] for each in np.unique(classes)]
            ranks = np.unique(np.concatenate([ranks[:_EARLIEST], spread, *kinds]))
        ordered = places[order]
        near = kriging.nearest_allowed(ordered, ordered, ranks, ranks, np.full(len(ranks), -1.0), _GIVEN)
        return cls(order[ranks], np.where(near == kriging.NONE, kriging.NONE, order[near]))

    def whitened(self, structure: Structure, places: Floats, columns: Floats) -> tuple[Floats, float]:
        """W, such that WᵀW = XᵀR⁻¹X for the columns X; and log |R|."""
        points = structure.in_ranges(places)
        predicted, variances = kriging.kriged(
            points, columns, points[self.rows], self.near, structure.curve, structure.nugget
        )
        return (columns[self.rows] - predicted) / np.sqrt(variances)[:, None], float(np.log(variances).sum())


@dataclass(frozen=True, eq=False)
class Regression:
    """Generalised least squares of some columns on others."""

    coefficients: Floats  # Design by response.
    uncertainty: Floats  # (XᵀR⁻¹X)⁻¹: times a response's variance, the covariance of its coefficients.
    scatter: Floats  # Of the whitened residuals.
    freedom: int

    @classmethod
    def of(cls, products: Floats, design: Integers, response: Integers, count: int) -> Regression:
        """From WᵀW, for `count` whitened rows."""
        uncertainty = np.linalg.inv(products[design][:, design] + _RIDGE * np.eye(len(design)))
        moments = products[design][:, response]
        coefficients = uncertainty @ moments
        scatter = products[response][:, response] - moments.T @ coefficients + _RIDGE * np.eye(len(response))
        return cls(coefficients, uncertainty, scatter, max(count - len(design), 1))

    @property
    def covariance(self) -> Floats:
        return self.scatter / self.freedom


class Likelihood:
    """Of responses that share one structure. `pooled` ones are the indicators of classes, which sum to one."""

    def __init__(self, terms: Terms, places: Floats, design: Floats, response: Floats, pooled: bool) -> None:
        # Only the points that the terms mention are kept, so that a trial's work does not grow with the rest.
        used, renumbered = np.unique(np.append(terms.rows, terms.near), return_inverse=True)
        rows, near = renumbered[: len(terms.rows)], renumbered[len(terms.rows) :].reshape(terms.near.shape)
        self._terms = Terms(rows, np.where(terms.near == kriging.NONE, kriging.NONE, near))
        self._places, self._columns = places[used], np.column_stack([design, response])[used]
        self._design, self._response = np.split(np.arange(self._columns.shape[1]), [design.shape[1]])
        self._pooled = pooled
        self.count, self.responses = len(rows), response.shape[1] - pooled
        self.extent = float(np.linalg.norm(np.ptp(places, axis=0))) or 1.0

    def at(self, structure: Structure) -> tuple[float, Regression]:
        """The deviance, which is −2 times the log likelihood, at the best coefficients and covariance."""
        whitened, log_determinant = self._terms.whitened(structure, self._places, self._columns)
        fit = Regression.of(whitened.T @ whitened, self._design, self._response, self.count)
        # A rare class would count as much as a common one in a determinant.
        spread = self.responses * np.log(fit.scatter.trace()) if self._pooled else np.linalg.slogdet(fit.scatter)[1]
        shape = log_determinant - np.linalg.slogdet(fit.uncertainty)[1]
        return float(self.responses * shape + fit.freedom * spread), fit

    def dispersion(self, structure: Structure) -> float:
        """How many times further the deviance swings by chance than it would if the residuals were normal.

        An indicator's are far from that: nearly all its variance lies in the few points beside a boundary.
        """
        whitened, fit = self._terms.whitened(structure, self._places, self._columns)[0], self.at(structure)[1]
        residuals = whitened[:, self._response] - whitened[:, self._design] @ fit.coefficients
        sizes = ((residuals if self._pooled else residuals @ np.linalg.inv(fit.scatter)) * residuals).sum(axis=1)
        found = float(self.responses / 2 * sizes.var() / max(sizes.mean() ** 2, 1e-300))
        # Normal residuals give 1, with a variance of up to 14 / n.
        return found if found > 1 + 2 * (14 / self.count) ** 0.5 else 1
