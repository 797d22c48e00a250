"""Error rates of classifying a site in a Gaussian field, after Stabingienė and Dučinskas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from classifier.spatial.rates import Rates, at, error_rates, heatmap, surface
from classifier.spatial.settings import Axis, Setup, neighbours

if TYPE_CHECKING:
    from classifier.spatial.correlation import kriging, practical_range
    from classifier.spatial.from_study import separation_and_noise
    from classifier.spatial.simulation import example_map, simulate

__all__ = [
    "Axis",
    "Rates",
    "Setup",
    "at",
    "error_rates",
    "example_map",
    "heatmap",
    "kriging",
    "neighbours",
    "practical_range",
    "separation_and_noise",
    "simulate",
    "surface",
]

# A study holds spatial settings, and these modules need a study or are slow to import.
_LAZY = {
    "kriging": "correlation",
    "practical_range": "correlation",
    "separation_and_noise": "from_study",
    "example_map": "simulation",
    "simulate": "simulation",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
