"""What a table's two coordinates are, by their names and values, and where they put the points."""

import math
import re
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Surface:
    """A plane or the globe, seen from the middle of some points."""

    geographic: bool
    middle: Floats

    @classmethod
    def of(cls, coordinates: Floats, geographic: bool) -> Surface:
        as_first = cls(geographic, coordinates[0]).unbroken(coordinates)
        return cls(geographic, (as_first.min(axis=0) + as_first.max(axis=0)) / 2)

    @property
    def aspect(self) -> float:
        """The length of a unit of y, in units of x."""
        return 1 / max(math.cos(math.radians(self.middle[1])), 0.05) if self.geographic else 1

    def unbroken(self, coordinates: Floats) -> Floats:
        """With longitudes that run on across the date line."""
        turns = np.round((coordinates[:, 0] - self.middle[0]) / 360) * self.geographic
        return np.asarray(coordinates - np.outer(turns, [360, 0]))

    def areas(self, coordinates: Floats) -> Floats:
        """Of equal cells there, relative to each other."""
        return np.cos(np.radians(coordinates[:, 1])).clip(0) if self.geographic else np.ones(len(coordinates))

    def places(self, coordinates: Floats) -> Floats:
        """East, north and up from the middle; on the globe, in km. Chords keep every correlation model valid."""
        if not self.geographic:
            return np.column_stack([coordinates - self.middle, np.zeros(len(coordinates))])
        turn, latitude = np.radians(coordinates[:, 0] - self.middle[0]), np.radians(coordinates[:, 1])
        sine, cosine = math.sin(math.radians(self.middle[1])), math.cos(math.radians(self.middle[1]))
        outward, along_axis = np.cos(latitude) * np.cos(turn), np.sin(latitude)
        east = np.cos(latitude) * np.sin(turn)
        north, up = along_axis * cosine - outward * sine, along_axis * sine + outward * cosine - 1
        return np.asarray(_EARTH_KM * np.column_stack([east, north, up]))
