"""What a table's two coordinates are, by their names and values, and where they put the points."""

import re

import numpy as np

from classifier.files.tables.columns import QuestionError
from classifier.model.sources import PointsRecipe
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, quoted

LONGITUDE, LATITUDE = {"lon", "long", "lng", "longitude"}, {"lat", "latitude"}
_EARTH_KM = 6371.0


def words(name: str) -> list[str]:
    """A column's name in lower case, split as "decimalLongitude" and "UTM_x (m)" need."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def are_geographic(recipe: PointsRecipe, coordinates: Floats) -> bool:
    """The user's answer comes first, and then the names. Without either, what could be degrees is asked about."""
    if recipe.geographic is False:
        return False
    x, y = set(words(recipe.x)), set(words(recipe.y))
    if x & LATITUDE or y & LONGITUDE:
        raise StudyError(
            f"x is {quoted(recipe.x)} and y is {quoted(recipe.y)}. Give longitude as x, and latitude as y."
        )
    sizes = np.abs(coordinates).max(axis=0)
    possible = bool((sizes <= [360, 90]).all())
    if recipe.geographic and not possible:
        raise StudyError("These coordinates are too large for degrees. Read them as plane coordinates.")
    if recipe.geographic or (possible and x & LONGITUDE and y & LATITUDE):
        return True
    if sizes.max() <= 360 and sizes.min() <= 90:
        raise QuestionError(
            "These coordinates could be degrees. Say whether they are longitude and latitude, or on a plane.",
            "geographic",
        )
    return False


def places_of(coordinates: Floats, geographic: bool) -> Floats:
    """Degrees become points on a globe, in km. Chords keep every correlation model valid, and cross the date line."""
    if not geographic:
        return coordinates
    longitude, latitude = np.radians(coordinates).T
    on_unit_sphere = [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    return np.asarray(_EARTH_KM * np.column_stack(on_unit_sphere))
