"""Correlation models, from GSTools, and the kriging that they imply."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from classifier.model.spatial_settings import Model, Setup
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError

MODELS: dict[Model, str] = {
    "exponential": "Exponential",
    "gaussian": "Gaussian",
    "spherical": "Spherical",
    "matern": "Matérn",
}


def covariance_model(model: Model, smoothness: float, length: float = 1, **turn: float) -> Any:
    """`rescale=1` stops GSTools' Gaussian from scaling distance by √π/2. Its Matérn keeps its own factor."""
    import gstools

    extra = {"nu": smoothness} if model == "matern" else {}
    return getattr(gstools, model.capitalize())(dim=2, len_scale=length, rescale=1, **extra, **turn)


_unit_model = lru_cache(maxsize=16)(covariance_model)


def correlation(setup: Setup, distances_in_ranges: Floats) -> Floats:
    """Of the field itself, without the sensor's noise."""
    if setup.model == "exponential":  # The usual one is spared the import of GSTools, which takes a second.
        return np.exp(-distances_in_ranges)
    return np.asarray(_unit_model(setup.model, setup.smoothness).correlation(distances_in_ranges))


def practical_range(setup: Setup) -> float:
    """The distance, along the direction, at which correlation falls to 5%."""
    steps = np.linspace(0, 8, 8001)
    return setup.range * float(np.interp(-0.05, -correlation(setup, steps), steps))


def stretch(anisotropy: float, direction: float) -> Floats:
    """Multiplies offsets (x, y) to make a correlation alike in all directions. They become (along, across)."""
    sine, cosine = math.sin(math.radians(direction)), math.cos(math.radians(direction))
    return np.array([[sine, anisotropy * cosine], [cosine, -anisotropy * sine]])


def distances(setup: Setup) -> Floats:
    """Between the site to classify, which is first, and the training sites. Those across the direction count more."""
    points = np.array([(0, 0), *setup.sites], dtype=float)
    offsets = (points[:, None] - points) @ stretch(setup.anisotropy, setup.direction)
    return np.asarray(np.hypot(offsets[..., 0], offsets[..., 1]))


def measured_correlations(setup: Setup, apart: Floats, ranges: Floats, noises: Floats) -> Floats:
    """Correlation matrices of noisy measurements, one for each range and noise."""
    matrices = correlation(setup, apart / ranges[:, None, None]) / (1 + noises[:, None, None] ** 2)
    return np.where(np.eye(apart.shape[-1]), 1, matrices)


@dataclass(frozen=True, eq=False)
class Kriging:
    """Predicting the origin from the training sites. Each field has one entry for each range and noise."""

    inverse: Floats  # R⁻¹
    weights: Floats  # a = R⁻¹r₀
    variance: Floats  # R₀ = 1 − r₀ᵀa


def kriging(setup: Setup, ranges: Floats, noises: Floats) -> Kriging:
    apart = distances(setup)
    whole = measured_correlations(setup, apart, ranges, noises)
    smallest = np.linalg.eigvalsh(whole)[:, 0]
    if smallest.min() < 1e-11:
        raise _singular(setup, apart, float(ranges[smallest < 1e-11].min()))
    inverse, to_origin = np.linalg.inv(whole[:, 1:, 1:]), whole[:, 1:, :1]
    weights = np.linalg.solve(whole[:, 1:, 1:], to_origin)
    return Kriging(inverse, weights[..., 0], 1 - (weights * to_origin).sum(axis=(1, 2)))


def _singular(setup: Setup, apart: Floats, length: float) -> StudyError:
    for first, second in np.argwhere(np.triu(apart == 0, 1)):
        who = f"Sites {first} and {second} are" if first else f"Site {second} and the site to classify are"
        x, y = setup.sites[second - 1]
        return StudyError(f"{who} both at ({x:g}, {y:g}). Move one, or add noise.")
    return StudyError(
        f"At a range of {length:g} the sites are so alike that they cannot be told apart. "
        "Shorten the range, spread the sites, or add noise."
    )
