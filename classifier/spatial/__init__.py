"""Error rates of classifying a site in a Gaussian field, after Stabingienė and Dučinskas."""

from typing import TYPE_CHECKING

from classifier import lazy
from classifier.model.spatial_settings import Axis, Setup, neighbours
from classifier.spatial.rates import Rates, at, error_rates, heatmap, surface

if TYPE_CHECKING:
    from classifier.spatial.correlation import kriging, practical_range
    from classifier.spatial.from_study import separation_and_noise
    from classifier.spatial.points import fit_points
    from classifier.spatial.simulation import example_map, simulate

__all__ = [
    "Axis",
    "Rates",
    "Setup",
    "at",
    "error_rates",
    "example_map",
    "fit_points",
    "heatmap",
    "kriging",
    "neighbours",
    "practical_range",
    "separation_and_noise",
    "simulate",
    "surface",
]

# A study holds spatial settings, and these modules need a study or are slow to import.
__getattr__ = lazy.exports(
    __name__,
    {
        "correlation": ("kriging", "practical_range"),
        "from_study": ("separation_and_noise",),
        "points": ("fit_points",),
        "simulation": ("example_map", "simulate"),
    },
)
