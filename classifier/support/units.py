"""Units of measurement: finding one in a column's name, and converting between two."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.support.arrays import Floats

if TYPE_CHECKING:
    import pint

SPELLING = r"(?:[^\W\d]|°)(?:[^\W\d]|[/°²³·]){0,15}"
_IN_NAME = re.compile(rf"(.+?)\s*[(\[]\s*({SPELLING}|%)\.?\s*[)\]]")

_UNCLEAR = {"gr", "ton", "tons", "mil"}  # Grams or grains, and so on.

Conversion = Callable[[Floats], Floats]


def in_name(name: str) -> tuple[str, str]:
    """ "Mass (g)" as "Mass" and "g". The second is empty if the name ends in nothing like a unit."""
    found = _IN_NAME.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")


@cache
def _registry() -> pint.UnitRegistry[Any]:
    import pint  # It takes half a second, and most tables never need it.

    return pint.UnitRegistry()


def _meanings(unit: str) -> list[pint.Unit]:
    """As it is spelt, and then as people spell "kg" with a capital, or "°F" without its sign."""
    meanings = []
    for spelling in (unit, unit.lower(), f"°{unit}") if re.fullmatch(f"{SPELLING}|%", unit) else ():
        with suppress(Exception):  # Pint's parser raises errors of many built-in kinds on text that is no unit.
            meanings.append(_registry().Unit(spelling))
    return meanings


@lru_cache(maxsize=256)
def conversion(given: str, wanted: str) -> Conversion | None:
    """None if either unit is unknown or unclear, or if the two measure different things."""
    if given == wanted:
        return lambda values: values
    if _UNCLEAR & {given.lower(), wanted.lower()}:
        return None
    for source, target in product(_meanings(given), _meanings(wanted)):
        if source.is_compatible_with(target):
            return partial(_converted, source, target)
    return None


def is_known(unit: str) -> bool:
    return bool(_meanings(unit))


def are_at_odds(given: str, wanted: str) -> bool:
    """Whether both are units, and yet cannot be converted."""
    return bool(given and wanted) and not conversion(given, wanted) and all(map(_meanings, (given, wanted)))


def _converted(source: pint.Unit, target: pint.Unit, values: Floats) -> Floats:
    return _tidied(_registry().Quantity(values, source).m_as(target))


def _tidied(values: Floats) -> Floats:
    """To twelve figures, so that 0.57 kg falls on an edge at 570 g and not a hair below it."""
    return np.array([float(f"{value:.12g}") for value in values.tolist()])
