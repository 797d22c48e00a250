import numpy as np
import pandas as pd
import pytest
from samples import field_points

from classifier import StudyError, read_table, spatial
from classifier.spatial.survey.columns import likely_columns

COLUMNS = ("east", "north", "value", "kind", "wet")


def test_the_parameters_of_a_known_field_are_recovered_and_the_spatial_rule_wins():
    fit = spatial.fit_points(field_points(1500), *COLUMNS)
    assert fit.parameters["separation"] == pytest.approx(1.5, rel=0.25)
    assert fit.parameters["noise"] == pytest.approx(0.4, abs=0.15)
    assert fit.variogram("value").estimates["range"].value == pytest.approx(60, rel=0.5)
    assert fit.parameters["clustering"] > 1
    rule, alone, nearest = (check.rate for check in fit.errors.values())
    assert rule < min(alone, nearest)


def test_with_shuffled_labels_every_rule_is_at_chance():
    points = field_points(400).assign(kind=np.random.default_rng(1).permutation(["wet", "dry"] * 200))
    assert all(
        abs(check.rate - 0.5) < 3.5 * check.standard_error
        for check in spatial.fit_points(points, *COLUMNS).errors.values()
    )


def test_degrees_are_measured_on_the_globe_even_across_the_date_line():
    plane = field_points(350)
    latitude = 70 + plane.north / 111_195
    globe = plane.assign(lat=latitude, lon=(179.99 + plane.east / 111_195 / np.cos(np.radians(70)) + 180) % 360 - 180)
    metres, degrees = spatial.fit_points(plane, *COLUMNS), spatial.fit_points(globe, "lon", "lat", *COLUMNS[2:])
    assert 1000 * degrees.spacing == pytest.approx(metres.spacing, rel=0.01)
    assert degrees.parameters == pytest.approx(metres.parameters, rel=0.05)
    with pytest.raises(StudyError, match="could be degrees"):
        spatial.fit_points(globe.assign(east=globe.lon, north=globe.lat), *COLUMNS)
    with pytest.raises(StudyError, match="longitude as x"):
        spatial.fit_points(globe, "lat", "lon", *COLUMNS[2:])


def test_coincident_points_and_blanks_are_taken_in_stride():
    points = field_points(60)
    points.loc[1, ["east", "north"]] = points.loc[0, ["east", "north"]]
    points.loc[5, "value"], points.loc[8, "north"] = np.nan, np.nan
    fit = spatial.fit_points(points, *COLUMNS, log=True)
    assert (fit.set_aside, len(fit.wrong)) == ([9], 59)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda points: points.head(9), "20 or more"),
        (lambda points: points.assign(value=points.value - 11), "no logarithm"),
        (lambda points: points.assign(kind="dry"), "no label"),
    ],
)
def test_unusable_points_name_the_cause(change, message):
    with pytest.raises(StudyError, match=message):
        spatial.fit_points(change(field_points(60)), *COLUMNS, log=True)


@pytest.mark.parametrize(
    ("column", "placeholder", "missing"),
    [
        ("value", -9999, None),
        ("value", 99999, None),
        ("value", -3.4028235e38, None),
        ("east", -9999, None),
        ("north", -999, None),
        ("kind", -9999, None),
        ("value", -9.9, "-9,9"),
        ("value", -9, "NA, -9, 9000"),
        ("east", 0, 0),
        ("value", -1, [-1, -2.5]),
    ],
)
def test_placeholders_are_listed_and_taken_as_blanks(column, placeholder, missing):
    points = field_points(40)
    marked = points.astype({"kind": object})
    marked.loc[[3, 7], column] = placeholder
    fit = spatial.fit_points(marked, *COLUMNS, missing=missing)
    points.loc[[3, 7], column] = None
    assert fit.parameters == spatial.fit_points(points, *COLUMNS).parameters
    assert fit.set_aside == ([] if column == "value" else [4, 8])
    assert fit.as_dict()["placeholders"] == [{"column": column, "value": placeholder, "rows": [4, 8]}]


def test_a_usual_placeholder_is_kept_among_its_like_or_when_asked():
    points = field_points(40)
    points = points.assign(east=points.east - 500)
    points.loc[3, "east"], points.loc[5, "value"] = -99, -9999
    for choices, rows in (({}, [[6]]), ({"missing": -99}, [[4], [6]]), ({"usual_missing": False}, [])):
        assert [each.rows for each in spatial.fit_points(points, *COLUMNS, **choices).placeholders] == rows


@pytest.mark.parametrize(("missing", "message"), [("-9 -1", "semicolons"), ({"value": -9}, "Give a list")])
def test_placeholders_that_would_match_nothing_are_refused(missing, message):
    with pytest.raises(StudyError, match=message):
        spatial.fit_points(field_points(40), *COLUMNS, missing=missing)


@pytest.mark.parametrize(
    "columns", [("east", "east", "value", "kind"), ("east", "1", "value", "kind"), ("east", "north", "NORTH", "kind")]
)
def test_no_column_serves_twice_however_it_is_named(columns):
    with pytest.raises(StudyError, match="cannot be both"):
        spatial.fit_points(field_points(40), *columns, "wet")


def test_the_users_word_on_coordinates_beats_their_names_and_one_name_is_not_enough():
    plane = field_points(40)
    small = plane.assign(long=plane.east / 100, lat=plane.north / 100, id=range(40))
    for x, y in (("long", "lat"), ("lat", "long")):
        fit = spatial.fit_points(small, x, y, *COLUMNS[2:], geographic=False)
        assert fit.spacing == pytest.approx(spatial.fit_points(plane, *COLUMNS).spacing / 100)
    with pytest.raises(StudyError, match="could be degrees"):
        spatial.fit_points(small, "id", "lat", *COLUMNS[2:])


@pytest.mark.parametrize(
    ("names", "likely"),
    [
        ("id,zinc,lat,long", "long,lat,zinc"),
        ("id,a,b,c", "a,b,c"),
        ("Station,a,b,c", "a,b,c"),
        ("sampleID,a,b,c", "a,b,c"),
        ("zinc,decimalLatitude,decimalLongitude", "decimalLongitude,decimalLatitude,zinc"),
        ("zinc,Northing (m),Easting (m)", "Easting (m),Northing (m),zinc"),
        ("x error,y,x", "x,y,x error"),
        ("zinc,long axis,UTM_Y,UTM_X", "UTM_X,UTM_Y,zinc"),
        ("id,a,b", "a,b"),
    ],
)
def test_likely_columns_prefer_coordinates_by_name_and_pass_over_identifiers(names, likely):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.uniform(0, 50, 40) for name in names.split(",")}).assign(kind=["a", "b"] * 20)
    found = likely_columns(read_table(frame))
    assert ([found["x"], found["y"], *found["feature"][:1]], found["label"]) == (likely.split(","), "kind")


def test_a_small_lattices_coordinates_are_not_taken_for_its_label():
    y, x = np.divmod(np.arange(36), 6)
    frame = pd.DataFrame({"n": range(36), "soil": ["a", "b"] * 18, "zinc": np.sin(np.arange(36)), "x": x, "y": y})
    assert likely_columns(read_table(frame)) == {"x": "x", "y": "y", "feature": ["zinc"], "log": [], "label": "soil"}
