"""An outline, from GeoJSON, a GeoPackage, a zipped shapefile or a table of corners."""

import io
import json
import operator
import re
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import shapely

from classifier.support import limits
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, listing

SUFFIXES = (".geojson", ".json", ".gpkg", ".zip", ".shp")
_SHAPEFILE_START, _GEOPACKAGE_START = b"\x00\x00\x27\x0a", b"SQLite format 3\x00"
_UNREADABLE = shapely.errors.ShapelyError, zipfile.BadZipFile, UnicodeDecodeError, json.JSONDecodeError, RuntimeError

_Layer = tuple[Any, str]  # Its shapes, and any EPSG code.


@dataclass(frozen=True)
class Outline:
    shape: Any
    crs: str = ""  # The EPSG code that its file declares.


def read(content: bytes, name: str, corners: Callable[[], Floats]) -> Outline:
    """All of a file's polygons, as one. `corners` reads it as a table, if it is no map file."""
    limits.require_at_most(len(content), limits.OUTLINE_BYTES, "bytes of outline")
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix in (".geojson", ".json"):
            layers = [_of_geojson(content.decode("utf-8-sig"))]
        elif suffix == ".zip":
            layers = [each for part, system in _shapefiles(content) for each in _of_shapefile(part, system)]
        elif suffix in (".gpkg", ".shp"):
            layers = _through_gdal(content, suffix)
        else:
            return of_corners(corners())
    except _UNREADABLE as error:
        raise StudyError(f"{name} cannot be read as an outline ({str(error)[:100]}). Export it again.") from None
    codes = {code for _, code in layers if code}
    return as_outline([each for shapes, _ in layers for each in shapes], name, codes.pop() if len(codes) == 1 else "")


def as_outline(shapes: Any, name: str = "The outline", crs: str = "") -> Outline:
    """A closed line counts as the polygon that it goes round."""
    parts = shapely.get_parts(shapely.get_parts(shapely.force_2d(shapes)))
    if not np.isfinite(shapely.get_coordinates(parts)).all():
        raise StudyError(f"{name} has a corner that is not a number. Correct it.")
    loops = [shapely.Polygon(each.coords) for each in parts[shapely.is_closed(parts)] if len(each.coords) > 3]
    valid = shapely.make_valid([*parts[shapely.area(parts) > 0], *loops, *parts[~shapely.is_valid(parts)]])
    if not (polygons := [each for each in (shapely.get_parts(valid) if len(valid) else valid) if each.area]):
        kinds = listing(("GeoJSON", "a GeoPackage", "a shapefile", "a table of corners in order"), "or")
        raise StudyError(f"{name} holds no polygon. Give {kinds}.")
    return Outline(shapely.union_all(polygons), crs)


def of_corners(corners: Floats) -> Outline:
    """A ring ends where it comes back to its first corner. One inside another is a hole."""
    rings, start = list[Any](), 0
    for end in range(len(corners)):
        if end == len(corners) - 1 or (end > start + 2 and (corners[end] == corners[start]).all()):
            rings += [shapely.Polygon(corners[start : end + 1])] if end > start + 1 else []
            start = end + 1
    if not all(shapely.is_valid(rings)):
        raise StudyError("The outline’s sides cross each other. List its corners in order, going round it.")
    return as_outline([reduce(operator.xor, rings, shapely.Polygon())])


def _epsg(system: object) -> str:
    """From "EPSG:28992" or "urn:ogc:def:crs:EPSG::28992". A system without such a code is not known."""
    found = re.fullmatch(r"(?i)(?:urn:ogc:def:crs:)?EPSG:(?:[0-9.]*:)?([0-9]{4,6})", str(system))
    return f"EPSG:{found[1]}" if found else ""


def _of_geojson(text: str) -> _Layer:
    shapes = [shapely.from_geojson(text)]
    match json.loads(text):
        case {"crs": {"properties": {"name": system}}}:
            return shapes, _epsg(system)
    return shapes, ""


def _shapefiles(content: bytes) -> list[tuple[bytes, bytes]]:
    """Each .shp, with its .prj if it has one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        named = (each for each in archive.infolist() if not each.filename.startswith("__MACOSX"))
        members = {name: each for each in named if (name := each.filename.lower()).endswith((".shp", ".prj"))}
        size = sum(each.file_size for each in members.values())
        limits.require_at_most(size, limits.OUTLINE_BYTES, "bytes of outline")
        parts = {name: archive.read(each) for name, each in members.items()}
    return [(part, parts.get(f"{name[:-4]}.prj", b"")) for name, part in parts.items() if name.endswith(".shp")]


def _of_shapefile(content: bytes, projection: bytes) -> list[_Layer]:
    try:
        return _through_gdal(content, ".shp", projection)
    except RuntimeError, UnicodeDecodeError:  # A damaged .prj need not lose the polygons.
        return _through_gdal(content, ".shp")


def _through_gdal(content: bytes, suffix: str, projection: bytes = b"") -> list[_Layer]:
    """GDAL goes by a file's content, and some of its formats fetch from other hosts. It is given only these two."""
    import pyogrio

    if not content.startswith(_SHAPEFILE_START if suffix == ".shp" else _GEOPACKAGE_START):
        raise RuntimeError(f"it is not what {suffix} says")
    pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": True})  # So that the .shp serves without its index.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / f"outline{suffix}").write_bytes(content)
        if projection:
            path.with_suffix(".prj").write_bytes(projection)
        names = [name for name, kind in pyogrio.list_layers(path) if kind and "Point" not in kind]
        layers = [pyogrio.raw.read(path, name, columns=[]) for name in names]
    return [(shapely.from_wkb(shapes), _epsg(about["crs"])) for about, _, shapes, _ in layers]
