"""Outlines in, and GeoPackages out."""

import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely

from benchmarks import maps
from classifier import StudyError, spatial

OUTER = [(0, 0), (1000, 0), (1000, 600), (400, 1000), (0, 1000), (0, 0)]
HOLE = [(200, 200), (500, 200), (500, 500), (200, 500), (200, 200)]
POLYGON = shapely.Polygon(OUTER, [HOLE])


@pytest.fixture(scope="module")
def fit():
    ground = maps.Ground(3)
    points = ground.at(ground.scattered(60)).replace({"c0": "=1+1", "c1": "Łąka"})
    return spatial.fit_points(points, "x", "y", None, "kind")


def by_gdal(path):
    pyogrio.raw.write(path, shapely.to_wkb([POLYGON]), [], [], geometry_type="Polygon", crs="EPSG:28992")
    return path


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        for part in by_gdal(path.with_suffix(".shp")).parent.glob("*.[sdp]??"):
            archive.write(part, f"folder/{part.name}")
    return path


def written(path, text):
    path.write_text(text, "utf-8")
    return path


OUTLINES = {
    "GeoJSON": lambda folder: by_gdal(folder / "a.geojson"),
    "bare geometry": lambda folder: written(folder / "a.JSON", "\ufeff" + shapely.to_geojson(POLYGON)),
    "GeoPackage": lambda folder: by_gdal(folder / "a.gpkg"),
    "shapefile": lambda folder: by_gdal(folder / "a.shp"),
    "zipped shapefile": lambda folder: zipped(folder / "a.zip"),
    "corners": lambda folder: written(
        folder / "a.csv", "Field\n\nEasting;Northing\n" + "".join(f"{x};{y}\n" for x, y in OUTER + HOLE)
    ),
    "DataFrame": lambda folder: pd.DataFrame(OUTER + HOLE, columns=["x", "y"]),
    "geometry": lambda folder: POLYGON,
}


@pytest.mark.parametrize("kind", OUTLINES)
def test_every_form_of_an_outline_gives_the_cells_inside_it(fit, tmp_path, kind):
    x, y = maps.lattice(100).T
    inside = (600 * (y - 600) < 400 * (1000 - x)) & ~((x > 200) & (x < 500) & (y > 200) & (y < 500))
    frame = fit.map(OUTLINES[kind](tmp_path)).frame()
    assert frame[["x", "y"]].to_numpy().tolist() == maps.lattice(100)[inside].tolist()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.geojson", json.dumps({"type": "Point", "coordinates": [1, 2]}), "holds no polygon"),
        ("a.geojson", "{", "cannot be read as an outline"),
        ("a.geojson", shapely.to_geojson(shapely.box(5e5, 4e6, 6e5, 5e6)), "points’ coordinate system"),
        ("a.gpkg", "<OGRVRTDataSource/>", "not what .gpkg says"),
        ("a.zip", "x", "cannot be read as an outline"),
        ("a.csv", "x,y\n0,0\n900,900\n900,0\n0,900\n", "cross each other"),
        ("a.csv", "x,y\n0,0\n900,900\n", "holds no polygon"),
        ("a.csv", "x,y\n0,0\n900,0\nn/a,900\n0,900\n", "Row 4 of the outline lacks"),
        ("a.csv", "a,b\n0,0\n900,0\n0,900\n", "has no coordinates"),
    ],
)
def test_an_unusable_outline_names_the_cause(fit, tmp_path, name, text, message):
    with pytest.raises(StudyError, match=message):
        fit.map(written(tmp_path / name, text))


def test_a_geopackage_holds_the_map_the_samples_and_the_sites(fit, tmp_path):
    drawn = fit.map(POLYGON)
    drawn.save(path := tmp_path / "map.gpkg", sites := drawn.next_sites(3), "28992")
    with closing(sqlite3.connect(path)) as database:
        layers = database.execute("SELECT table_name, srs_id, min_x, max_x FROM gpkg_contents").fetchall()
        cells = pd.read_sql("SELECT * FROM map", database)
        ranked = pd.read_sql('SELECT * FROM "next sites"', database)
    assert [each[:2] for each in layers] == [("map", 28992), ("samples", 28992), ("next sites", 28992)]
    assert layers[0][2:] == (0, 1000)
    assert [*cells["class"]] == [*drawn.frame()["class"]]
    assert cells["P(Łąka)"].to_numpy() == pytest.approx(drawn.frame()["P(Łąka)"].to_numpy())
    assert [*ranked["rank"]] == [1, 2, 3]
    # A point's last sixteen bytes are its coordinates.
    assert [np.frombuffer(each[-16:]).tolist() for each in ranked.geom] == sites[["x", "y"]].to_numpy().tolist()
    with pytest.raises(StudyError, match="no coordinate system EPSG:999999"):
        drawn.save(path, crs="999999")


def saved_system(drawn, path, crs=""):
    drawn.save(path, crs=crs)
    return pyogrio.read_info(path, "map")["crs"]


@pytest.mark.parametrize("kind", ["GeoJSON", "GeoPackage", "zipped shapefile"])
def test_a_geopackage_is_in_the_outlines_system_unless_another_is_given(fit, tmp_path, kind):
    drawn = fit.map(OUTLINES[kind](tmp_path), pd.DataFrame(maps.lattice(5), columns=["x", "y"]))
    assert saved_system(drawn, tmp_path / "map.gpkg") == "EPSG:28992"
    assert saved_system(drawn, tmp_path / "map.gpkg", "27700") == "EPSG:27700"


@pytest.mark.parametrize("crs", [None, "x", {"properties": {"name": 3}}, {"properties": {"name": "EPSG:4326"}}])
def test_a_declared_system_that_cannot_be_right_is_passed_over(fit, tmp_path, crs):
    text = json.dumps(json.loads(shapely.to_geojson(POLYGON)) | {"crs": crs})
    assert saved_system(fit.map(written(tmp_path / "a.json", text)), tmp_path / "map.gpkg") is None


def test_a_damaged_projection_file_does_not_lose_the_outline(fit, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.write(by_gdal(tmp_path / "a.shp"), "A.SHP")
        archive.writestr("a.prj", 'PROJCS["cut off')
    assert saved_system(fit.map(path), tmp_path / "map.gpkg") is None


def in_degrees(places, turn=0):
    """As from a projection whose north is turned."""
    turned = places @ [1, 1j] * np.exp(1j * np.radians(turn))
    latitude = 52 + turned.imag / 111_195
    return np.column_stack([5 + turned.real / 111_195 / np.cos(np.radians(latitude)), latitude])


SECONDS = [5, 52] + (maps.lattice(25) - 20) / 20 / 3600
GRIDS = {
    "noise in the last digits": SECONDS + np.random.default_rng(0).normal(0, 1e-13, SECONDS.shape),
    "rounded": SECONDS.round(4),
    "projected": in_degrees(maps.lattice(25), 2).round(6),
    "turned, with a cell apart": in_degrees(np.vstack([maps.lattice(25), [1140, 1140]]), 30),
}


def saved_cells(grid, path):
    ground = maps.Ground(3)
    points = ground.at(ground.scattered(40))
    points[["x", "y"]] = in_degrees(points[["x", "y"]].to_numpy())
    fit = spatial.fit_points(points, "x", "y", None, "kind", geographic=True)
    fit.map(grid=pd.DataFrame(grid, columns=["x", "y"])).save(path)
    return shapely.from_wkb(pyogrio.raw.read(path, "map")[2])


@pytest.mark.parametrize("kind", GRIDS)
def test_a_grid_in_degrees_is_saved_as_cells_that_tile_it(tmp_path, kind):
    cells = saved_cells(GRIDS[kind], tmp_path / "map.gpkg")
    assert shapely.contains_xy(cells, *GRIDS[kind].T).all()
    block, areas = shapely.union_all(cells[:625]), shapely.area(cells)
    slack = 0.15 if kind == "rounded" else 0.01
    assert [areas[:625].sum(), block.convex_hull.area] == pytest.approx([block.area] * 2, rel=slack)
    assert areas[-1] == pytest.approx(areas.mean(), rel=0.01)


def test_strewn_sites_are_saved_as_points(tmp_path):
    cells = saved_cells(in_degrees(maps.Ground(0).scattered(200)), tmp_path / "map.gpkg")
    assert {each.geom_type for each in cells} == {"Point"}
