"""Array types, and the operations on them that many modules need."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def normalised(weights: ArrayLike) -> Floats:
    """Relative weights as probabilities, along the last axis."""
    values = np.asarray(weights, dtype=np.float64)
    return np.asarray(values / values.sum(axis=-1, keepdims=True))


def logarithm(values: Floats) -> Floats:
    """−∞ for zero, without a warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)
