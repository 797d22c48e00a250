import numpy as np
import pytest
from samples import field_points

from classifier import StudyError, spatial

COLUMNS = ("east", "north", "value", "kind", "wet")


def test_the_parameters_of_a_known_field_are_recovered_and_the_spatial_rule_wins():
    fit = spatial.fit_points(field_points(1500), *COLUMNS)
    assert fit.parameters["separation"] == pytest.approx(1.5, rel=0.25)
    assert fit.parameters["noise"] == pytest.approx(0.4, abs=0.15)
    assert fit.field.range == pytest.approx(60, rel=0.5)
    assert fit.parameters["clustering"] > 1
    rule, alone, nearest = (check.rate for check in fit.errors.values())
    assert rule < min(alone, nearest)
    assert np.nanmean(fit.error_map()[2]) == pytest.approx(rule, abs=0.03)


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
    points.loc[5, "value"] = np.nan
    fit = spatial.fit_points(points, *COLUMNS, log=True)
    assert (fit.set_aside, len(fit.wrong)) == ([6], 59)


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
