"""Array types, and the one operation on them that every module needs."""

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
