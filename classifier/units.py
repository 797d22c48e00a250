"""Units of measurement: finding one in a column's name, and converting between two."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.arrays import Floats

if TYPE_CHECKING:
    import pint

SPELLING = r"(?:[^\W\d]|°)(?:[^\W\d]|[/°²³·]){0,15}"
_IN_NAME = re.compile(rf"(.+?)\s*[(\[]\s*({SPELLING}|%)\.?\s*[)\]]")

Conversion = Callable[[Floats], Floats]


def in_name(name: str) -> tuple[str, str]:
    """ "Mass (g)" as "Mass" and "g". The second is empty if the name ends in nothing like a unit."""
    found = _IN_NAME.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint  # It takes half a second, and most tables never need it.

    return pint.UnitRegistry()


@lru_cache(maxsize=256)
def conversion(given: str, wanted: str) -> Conversion | None:
    """None if either unit is unknown, or if the two measure different things."""
    if given == wanted:
        return lambda values: values
    if not all(re.fullmatch(f"{SPELLING}|%", unit) for unit in (given, wanted)):
        return None
    quantity = _registry().Quantity
    try:
        zero, one = (float(quantity(value, given).m_as(wanted)) for value in (0, 1))
    except Exception:  # Pint's parser raises errors of many built-in kinds on text that is no unit.
        return None
    if zero == 0:
        return lambda values: _tidied(values * one)
    return lambda values: _tidied(quantity(values, given).m_as(wanted))


def _tidied(values: Floats) -> Floats:
    """To twelve figures, so that 0.57 kg falls on an edge at 570 g and not a hair below it."""
    return np.array([float(f"{value:.12g}") for value in values.tolist()])
