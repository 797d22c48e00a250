import numpy as np
import pandas as pd
import pytest
from samples import field_points
from scipy import optimize, stats

from classifier import spatial
from classifier.spatial.correlation import correlation

COLUMNS = ("east", "north", "value", "kind", "wet")
CUT = stats.chi2.ppf(0.95, 1)


def distances(points):
    places = points[["east", "north"]].to_numpy()
    return np.linalg.norm(places[:, None] - places, axis=2)


def deviance_of(points):
    """From the textbook's formula, with dense inverses and no parameter solved for but the means."""
    apart, values, wet = distances(points), points.value.to_numpy(), (points.kind == "wet").to_numpy()
    design, gap = np.column_stack([wet, ~wet]).astype(float), np.array([1, -1])

    def deviance(deviation, length, noise, separation):
        covariance = deviation**2 * (np.exp(-apart / length) + noise**2 * np.eye(len(wet)))
        inverse = np.linalg.inv(covariance)
        information = design.T @ inverse @ design
        means = np.linalg.solve(information, design.T @ inverse @ values)
        residuals = values - design @ means
        off_gap = (gap @ means - separation * deviation) ** 2 / (gap @ np.linalg.solve(information, gap))
        determinants = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1]
        return determinants + residuals @ inverse @ residuals + off_gap

    return deviance


def test_each_end_of_an_interval_is_where_the_profile_deviance_has_risen_by_the_cut():
    points = field_points(130, seed=0)
    points["value"] += 0.4 * np.random.default_rng(0).normal(size=130)
    fit, deviance = spatial.fit_points(points, *COLUMNS), deviance_of(points)
    start = {"deviation": 1, "length": 60, "noise": 0.5, "separation": 1.5}

    def least(**held):
        free = [name for name in start if name not in held]
        return optimize.minimize(
            lambda logs: deviance(**held, **dict(zip(free, np.exp(logs), strict=True))),
            np.log([start[name] for name in free]),
            method="L-BFGS-B",
        ).fun

    best = least()
    assert fit.undetermined == []
    for name, argument, unit in (("range", "length", fit.spacing), ("noise", "noise", 1), ("separation",) * 2 + (1,)):
        for end in (fit.estimates[name].low, fit.estimates[name].high):
            assert least(**{argument: end * unit}) - best == pytest.approx(CUT, abs=0.25)


def test_a_range_well_inside_the_cap_is_undetermined_if_the_cap_fits_too():
    points = field_points(40, seed=1)
    fit, deviance = spatial.fit_points(points, *COLUMNS), deviance_of(points)
    extent = np.hypot(np.ptp(points.east), np.ptp(points.north))
    best = optimize.minimize(lambda logs: deviance(*np.exp(logs)), np.log([1, 60, 0.5, 1.5]), method="Nelder-Mead")
    capped = optimize.minimize(lambda logs: deviance(np.exp(logs[0]), extent, *np.exp(logs[1:])), [1, -1, -1])
    assert fit.parameters["range"] * fit.spacing < extent / 4
    assert capped.fun - best.fun < CUT
    assert fit.estimates["range"].high is None


def test_a_trend_gives_the_range_only_a_lower_limit_and_so_frees_noise_and_separation():
    points = field_points(100)
    fit = spatial.fit_points(points.assign(value=points.value + points.east / 50), *COLUMNS)
    assert fit.undetermined == fit.as_dict()["undetermined"] == ["separation", "noise", "range"]
    assert [repr(fit.estimates[name]).rsplit(" ", 1)[0] for name in fit.undetermined] == [
        "undetermined (at most",
        "undetermined (at most",
        "undetermined (at least",
    ]
    assert fit.as_dict()["intervals"]["range"]["high"] is None
    assert spatial.Setup(**fit.parameters).range == fit.as_dict()["range"]


@pytest.mark.parametrize("scatter", [1, 0])
def test_a_feature_without_a_field_determines_only_clustering(scatter):
    points = field_points(80)
    feature = (points.kind == "wet") + scatter * np.random.default_rng(2).normal(size=80)
    fit = spatial.fit_points(points.assign(value=feature), *COLUMNS)
    assert fit.undetermined == ["separation", "noise", "range"]
    assert fit.estimates["range"].interval() == "no limit either way"


def test_classes_that_never_meet_give_clustering_only_a_lower_limit():
    points = field_points(60)
    clustering = spatial.fit_points(
        points.assign(east=points.east + 5000 * (points.kind == "wet")), *COLUMNS
    ).estimates["clustering"]
    # Every label agrees with all its neighbours, so the deviance is 2n log(1 + exp(−clustering)).
    assert 120 * (np.log1p(np.exp(-clustering.low)) - np.log1p(np.exp(-10))) == pytest.approx(2 * CUT, rel=0.01)
    assert clustering.high is None


def test_the_estimate_leaves_a_lesser_peak_of_the_spherical_model():
    random, setup = np.random.default_rng(19), spatial.Setup(model="spherical")
    points = pd.DataFrame(random.uniform(0, 1000, (150, 2)), columns=["east", "north"])
    wet = np.sin(points.east / 100) + 0.5 * random.normal(size=150) > 0
    covariance = correlation(setup, distances(points) / 300) + 0.4**2 * np.eye(150)
    feature = np.linalg.cholesky(covariance) @ random.normal(size=150) + 1.5 * wet
    fit = spatial.fit_points(points.assign(value=feature, kind=np.where(wet, "wet", "dry")), *COLUMNS, setup=setup)
    assert fit.parameters["range"] * fit.spacing == pytest.approx(300, rel=0.3)
    assert all(each.low <= each.value <= each.high for each in fit.estimates.values() if each.determined)
