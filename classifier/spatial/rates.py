"""Error rates over a grid of any two parameters of a set-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from classifier.model.spatial_settings import Axis, Model, Parameter, Rate, Setup, SpatialSettings
from classifier.support import limits
from classifier.support.arrays import Floats, Integers
from classifier.support.errors import StudyError, quoted
from classifier.support.kernels import CORES, in_parallel

if TYPE_CHECKING:
    import pandas as pd

RATES: dict[Rate, str] = {
    "expected": "Expected error",
    "bayes": "Bayes error",
    "learning": "Cost of learning",
    "approximate": "The paper’s approximation",
    "gain": "Gain from the neighbours",
}


@dataclass(frozen=True, eq=False)
class Rates:
    """Arrays with a row for each value of y (by default clustering) and a column for each of x (range)."""

    setup: Setup
    x: Parameter
    y: Parameter
    x_values: Floats
    y_values: Floats
    bayes: Floats
    expected: Floats
    approximate: Floats
    standard_error: Floats  # Of the expected error. Zero unless the labellings were sampled.
    alone: Floats  # The Bayes error of the site's own feature, with no neighbours.

    @property
    def exact(self) -> bool:
        return not self.standard_error.any()

    @property
    def learning(self) -> Floats:
        """What it costs to estimate the means and the variance, rather than know them."""
        return np.maximum(self.expected - self.bayes, 0)

    @property
    def gain(self) -> Floats:
        """The error that the neighbours remove, after paying to learn from them."""
        return self.alone - self.expected

    @property
    def provenance(self) -> str:
        if self.exact:
            return "exact, to 2e-5"
        return f"labellings sampled; standard error up to {self.standard_error.max():.2g}"

    def frame(self) -> pd.DataFrame:
        """A row for each cell."""
        import pandas as pd

        return pd.DataFrame(self.as_rows()).set_index([self.y, self.x])

    def as_rows(self) -> list[dict[str, Any]]:
        arrays = {name: getattr(self, name) for name in (*RATES, "standard_error")}
        return [
            {self.y: y, self.x: x, **{name: float(array[row, column]) for name, array in arrays.items()}}
            for row, y in enumerate(self.y_values.tolist())
            for column, x in enumerate(self.x_values.tolist())
        ]

    def _repr_html_(self) -> str:
        return f"<p>Expected error, {self.provenance}</p>{self.frame()['expected'].unstack().to_html()}"


def error_rates(
    separation: float,
    ranges: ArrayLike,
    clusterings: ArrayLike,
    noise: float = 0,
    sites: ArrayLike | None = None,
    label_counts: ArrayLike | None = None,
    model: Model = "exponential",
    smoothness: float = 1.5,
    anisotropy: float = 1,
    direction: float = 0,
) -> Rates:
    """Error rates by clustering (rows) and range. `sites` are (x, y) offsets from the site to classify.

    A range holds along `direction`, in degrees clockwise from y, and is `anisotropy` times shorter across it.
    """
    layout = {"sites": sites, "label_counts": label_counts}
    given = {name: _numbers(name, value).tolist() for name, value in layout.items() if value is not None}
    field = {"separation": separation, "noise": noise, "model": model, "smoothness": smoothness}
    field |= {"anisotropy": anisotropy, "direction": direction}
    return surface(Setup.checked(field | given), "range", ranges, "clustering", clusterings)


def heatmap(setup: Setup, x: Axis, y: Axis, side: int | None = None) -> Rates:
    """A surface, by default as fine as its layout can afford."""
    side = side or (50 if len(setup.sites) <= 8 else 25)
    return surface(setup, x.parameter, x.values(side), y.parameter, y.values(side))


def at(setup: Setup, labels: Sequence[int] | None = None) -> Rates:
    """The one cell at a set-up's own parameters."""
    return surface(setup, "range", [setup.range], "clustering", [setup.clustering], labels)


def surface(
    setup: Setup,
    x: Parameter,
    x_values: ArrayLike,
    y: Parameter,
    y_values: ArrayLike,
    labels: Sequence[int] | None = None,
) -> Rates:
    """Error rates as two parameters vary. With `labels` (1 or 2 for each site), for that labelling alone."""
    from scipy.special import ndtr

    from classifier.spatial import correlation, integrals, interpolation, labellings

    SpatialSettings.checked({name: {"parameter": each, "start": 1, "end": 2} for name, each in (("x", x), ("y", y))})
    xs, ys = _axis_values(x, x_values), _axis_values(y, y_values)
    grid = {
        name: np.full((len(ys), len(xs)), getattr(setup, name), float)
        for name in ("range", "clustering", "separation", "noise")
    }
    grid[x], grid[y] = np.meshgrid(xs, ys)
    separations = grid["separation"] / np.hypot(1, grid["noise"])
    cells = np.column_stack([separations.ravel(), grid["clustering"].ravel()])
    distinct, fields = np.unique((grid["range"] + 1j * grid["noise"]).ravel(), return_inverse=True)
    averaged = labellings.labellings(setup, len(cells)) if labels is None else labellings.chosen(setup, labels)
    balance, n = averaged.signs.mean(axis=1), len(setup.sites)

    def computed(chosen: Integers, exact: bool) -> Floats:
        def batch(some: Integers) -> Floats:
            needed, local = np.unique(fields[some], return_inverse=True)
            kriging = correlation.kriging(setup, distinct[needed].real, distinct[needed].imag)
            given = cells[some], local, kriging.variance, integrals.estimation_terms(kriging, averaged.signs), balance
            if exact:
                return (
                    integrals.expected_rates(*given, integrals.gap_nodes(), integrals.variance_nodes(n))
                    @ averaged.weights
                )
            return np.transpose(integrals.known_rates(*given, n) @ averaged.weights.mean(axis=1))

        batches = CORES * (1 + len(chosen) * len(balance) // (10_000 if exact else 100_000))
        return np.concatenate(in_parallel(batch, np.array_split(chosen, min(batches, len(chosen)))))

    # Cells go column by column, so that a batch of them shares its kriging.
    numbers = np.arange(len(cells)).reshape(len(ys), len(xs)).T

    def expected_in(columns: Integers) -> Floats:
        def rows_of(rows: Integers) -> Floats:
            return computed(numbers[columns][:, rows].ravel(), True).reshape(len(columns), len(rows), -1).swapaxes(0, 1)

        return interpolation.filled(rows_of, ys).swapaxes(0, 1)

    bayes, approximate = computed(numbers.ravel(), False).reshape(len(xs), len(ys), 2).T
    replicates = interpolation.filled(expected_in, np.log(xs) if x == "range" else xs).swapaxes(0, 1)
    count = replicates.shape[2]
    error = replicates.std(axis=2) / np.sqrt(max(count - 1, 1))
    return Rates(setup, x, y, xs, ys, bayes, replicates.mean(axis=2), approximate, error, ndtr(-separations / 2))


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        return np.atleast_1d(np.asarray(values, dtype=float))
    except TypeError, ValueError:
        raise StudyError(f"The {name} cannot be {quoted(values)}. Give an even list of numbers.") from None


def _axis_values(parameter: Parameter, given: ArrayLike) -> Floats:
    values = _numbers(f"values of {parameter}", given)
    if values.ndim != 1 or not len(values):
        raise StudyError(f"The values of {parameter} cannot be {quoted(given)}. Give a list of one or more.")
    limits.require_at_most(len(values), limits.GRID_SIDE, f"values of {parameter}")
    for extreme in (values.min(), values.max()):
        Setup.checked({parameter: float(extreme)})
    return values
