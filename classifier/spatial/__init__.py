"""Error rates of classifying a site in a Gaussian field, after Stabingienė and Dučinskas."""

from classifier.spatial.rates import Rates, error_rates, surface
from classifier.spatial.settings import Axis, Setup, neighbours

__all__ = ["Axis", "Rates", "Setup", "error_rates", "neighbours", "surface"]
