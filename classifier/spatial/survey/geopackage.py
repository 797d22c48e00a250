"""A map, its samples and its next sites as layers of one GeoPackage, written by GDAL."""

import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from classifier.model.sources import SurveySettings
from classifier.spatial.survey import lattices
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError

if TYPE_CHECKING:
    from classifier.spatial.survey.maps import SurveyMap

_DEGREES = "EPSG:4326"


def content(drawn: SurveyMap, next_sites: pd.DataFrame | None, crs: str) -> bytes:
    points, cells = drawn.points, drawn.frame()
    system = _system(drawn, SurveySettings.checked({"crs": crs}).crs)
    shapes = _cells(cells.iloc[:, :2].to_numpy(), drawn.area.steps, points.surface.geographic)
    samples = pd.DataFrame({"row": points.lines, "class": np.array(points.classes, object)[points.truth]})
    layers = {"map": (shapes, cells.iloc[:, 2:]), "samples": (shapely.points(points.coordinates), samples)}
    if next_sites is not None:
        layers["next sites"] = shapely.points(next_sites.iloc[:, :2].to_numpy()), next_sites.iloc[:, 2:].reset_index()
    # GDAL adds a layer only to a file on disk.
    with tempfile.TemporaryDirectory() as folder:
        for name, (geometry, fields) in layers.items():
            _write(path := Path(folder) / "map.gpkg", name, geometry, fields, system)
        return path.read_bytes()


def _cells(centres: Floats, steps: Floats | None, geographic: bool) -> Any:
    """Sites that lie on no lattice stay points."""
    if steps is not None:
        return shapely.box(*(centres - steps / 2).T, *(centres + steps / 2).T)
    corners = lattices.squares(centres, geographic)
    return shapely.points(centres) if corners is None else shapely.polygons(corners)


def _system(drawn: SurveyMap, stated: str) -> str | None:
    """The user's comes first, and then the outline's."""
    system = stated or drawn.area.crs or _DEGREES * drawn.points.surface.geographic
    if system != _DEGREES or np.abs(drawn.points.coordinates).max() <= 360:
        return system or None
    if stated:
        raise StudyError(
            f"{_DEGREES} is for degrees, and these coordinates are not. Give the code of their own system."
        )
    return None  # Some programs declare it of any file.


def _write(path: Path, layer: str, geometry: Any, fields: pd.DataFrame, system: str | None) -> None:
    from pyogrio import errors, raw

    # Fields may not differ by case alone, as the classes Aa and AA do.
    folded = fields.columns.str.casefold()
    names = [
        f"{name} {n}" if key in folded[:n] else name for n, (name, key) in enumerate(zip(fields, folded, strict=True))
    ]
    values = [column.to_numpy(dtype=None if column.dtype.kind in "if" else object) for _, column in fields.items()]
    options = {"layer": layer, "driver": "GPKG", "geometry_type": geometry[0].geom_type, "crs": system}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            # Older releases of QGIS warn of any later version.
            raw.write(path, shapely.to_wkb(geometry), values, names, **options, dataset_options={"VERSION": "1.2"})
    except errors.CRSError:
        raise StudyError(f"There is no coordinate system {system}. Give the EPSG code of the points’ own.") from None
