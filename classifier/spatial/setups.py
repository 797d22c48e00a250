"""A layout's settings. A study holds them, so they are defined with it, and are public here."""

from classifier.model.spatial_settings import Axis, Setup, neighbours

__all__ = ["Axis", "Setup", "neighbours"]
