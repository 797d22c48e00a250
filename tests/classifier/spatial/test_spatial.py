import csv

import gstools
import numpy as np
import pytest
from support import REFERENCE, reference

from classifier import StudyError, spatial
from classifier.spatial import Setup, labellings, paper
from classifier.spatial.correlation import correlation

ROWS = [
    {key: float(value or "nan") for key, value in row.items()}
    for row in csv.DictReader((REFERENCE / "spatial.csv").read_text().splitlines())
]
IRREGULAR = [(0.4, 0.9), (-1.3, 0.2), (1.1, -0.7), (-0.2, -1.6), (2.2, 1.4), (0.9, 0.1)]
MODELS = {
    "exponential": gstools.Exponential,
    "gaussian": gstools.Gaussian,
    "spherical": gstools.Spherical,
    "matern": gstools.Matern,
}


def test_reference_rates_and_the_papers_table():
    for row in ROWS:
        rates = spatial.error_rates(row["separation"], [row["range"]], [row["clustering"]], row["noise"])
        for name in ("bayes", "expected", "approximate"):
            assert getattr(rates, name).item() == pytest.approx(row[name], abs=2e-5)
    assert np.ravel(list(paper.TABLE_1.values())).tolist() == [row["published"] for row in ROWS[:48]]


@pytest.mark.parametrize(
    "setup",
    [
        *(
            Setup(model=model, sites=IRREGULAR, noise=noise, range=1.7, clustering=1.3)
            for model in MODELS
            for noise in (0, 0.6)
        ),
        Setup(sites=IRREGULAR[:3], separation=0.5, clustering=-2),
        Setup(sites=spatial.neighbours(24), clustering=3),
        Setup(sites=[*IRREGULAR, IRREGULAR[0], (0, 0)], noise=0.5),
        Setup(sites=IRREGULAR, label_counts=(0, 5, 1, 0, 0, 2, 0)),
        Setup(separation=0),
        Setup(sites=IRREGULAR, range=3, anisotropy=4, direction=30, noise=0.2),
    ],
)
def test_exact_rates_agree_with_simulation(setup):
    rates, check = spatial.at(setup), spatial.simulate(setup, 300_000)
    assert abs(rates.expected.item() - check.rate) < 4 * np.hypot(check.standard_error, rates.standard_error.item())


@pytest.mark.parametrize("model", MODELS)
def test_kriging_agrees_with_gstools(model):
    ours = spatial.kriging(Setup(model=model, sites=IRREGULAR), np.array([1.7]), np.array([0.0]))
    theirs = MODELS[model](dim=2, len_scale=1.7, rescale=1, **({"nu": 1.5} if model == "matern" else {}))
    for site, values in enumerate(np.eye(len(IRREGULAR))):
        weight, variance = gstools.krige.Simple(theirs, np.transpose(IRREGULAR), values, mean=0)([[0.0], [0.0]])
        assert (ours.weights[0, site], ours.variance[0]) == pytest.approx((weight[0], variance[0]), abs=1e-9)


@pytest.mark.parametrize(
    ("shape", "closed_form"),
    [
        ({"model": "exponential"}, lambda r: np.exp(-r)),
        ({"model": "gaussian"}, lambda r: np.exp(-(r**2))),
        ({"model": "spherical"}, lambda r: (1 - 1.5 * r + 0.5 * r**3) * (r < 1)),
        ({"model": "matern", "smoothness": 0.5}, lambda r: np.exp(-(0.5**0.5) * r)),
        ({"model": "matern", "smoothness": 1.5}, lambda r: (1 + 1.5**0.5 * r) * np.exp(-(1.5**0.5) * r)),
        (
            {"model": "matern", "smoothness": 2.5},
            lambda r: (1 + 2.5**0.5 * r + 2.5 * r**2 / 3) * np.exp(-(2.5**0.5) * r),
        ),
    ],
)
def test_correlations_are_those_of_the_methods_page(shape, closed_form):
    distances = np.linspace(0, 4, 41)
    assert correlation(Setup(**shape), distances) == pytest.approx(closed_form(distances), abs=1e-12)


def test_the_practical_range_is_where_correlation_falls_to_a_twentieth():
    assert spatial.practical_range(Setup(range=2)) == pytest.approx(2 * np.log(20), rel=1e-5)
    assert spatial.practical_range(Setup(range=2, model="gaussian")) == pytest.approx(2 * np.sqrt(np.log(20)), rel=1e-5)


@pytest.mark.parametrize(
    ("setup", "x", "xs", "y", "ys"),
    [
        (Setup(separation=0.2), "range", (0.05, 9), "clustering", (-2, 4)),
        (Setup(model="spherical", separation=2), "range", (0.3, 5), "noise", (0, 2)),
        (Setup(clustering=2), "separation", (0, 6), "clustering", (0, 8)),
    ],
)
def test_interpolated_cells_match_cells_computed_alone(setup, x, xs, y, ys):
    xs, ys = np.linspace(*xs, 50), np.linspace(*ys, 50)
    whole = spatial.surface(setup, x, xs, y, ys).expected
    # Blocks this small are never interpolated.
    blocks = [
        [spatial.surface(setup, x, some_x, y, some_y).expected for some_x in np.split(xs, 5)]
        for some_y in np.split(ys, 5)
    ]
    np.testing.assert_allclose(whole, np.block(blocks), rtol=0, atol=1e-5)


def test_merged_labellings_average_as_all_of_them_do():
    setup = Setup(sites=spatial.neighbours(4), clustering=1.5, label_counts=(0, 1, 3, 2, 0))
    every = [[1 + (bits >> site & 1) for site in range(4)] for bits in range(1, 15)]
    weights = [{1: 1 / 4, 2: 3 / 6, 3: 2 / 4}[labels.count(1)] for labels in every]
    rates = [spatial.at(setup, labels).expected.item() for labels in every]
    assert spatial.at(setup).expected.item() == pytest.approx(np.average(rates, weights=weights), abs=1e-12)
    assert len(labellings.labellings(setup, 1).signs) == 3


def test_sampled_labellings_hold_their_error():
    sites = [*spatial.neighbours(12), (2, 2)]
    exact = spatial.error_rates(1, [1], [2], sites=sites)
    sampled = spatial.error_rates(1, [1] * 6, [2] * 6, sites=sites)
    assert exact.exact
    assert not sampled.exact
    assert abs(sampled.expected[0, 0] - exact.expected.item()) < 4 * sampled.standard_error[0, 0] < 4e-3


def test_limits_of_range_and_separation():
    assert spatial.error_rates(1, [1e6], [0]).expected.item() < 1e-12
    nothing = spatial.error_rates(0, [1], [0])
    assert (nothing.bayes.item(), nothing.expected.item(), nothing.approximate.item()) == pytest.approx(
        (0.5, 0.5, 0.5), abs=1e-6
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sites": [(1, 0), (1, 0), (0, 1)]}, r"Sites 1 and 2 are both at \(1, 0\)"),
        ({"sites": [(0, 0), (1, 0), (0, 1)]}, "site to classify"),
        ({"sites": [(1, 0), (0, 1)]}, "3 or more"),
        ({"sites": [(x, 1) for x in range(101)]}, "limit of 100"),
        ({"ranges": [1e6], "model": "gaussian"}, "range of 1e"),
        ({"ranges": [0]}, "Range: 0 is too small"),
        ({"ranges": np.arange(1, 300)}, "limit of 200"),
        ({"label_counts": [1] * 9}, "single class"),
        ({"label_counts": [0, 1, 0]}, "need 9 label counts"),
        ({"clusterings": [np.nan]}, "Clustering"),
    ],
)
def test_impossible_setups_name_the_cause(given, message):
    with pytest.raises(StudyError, match=message):
        spatial.error_rates(**{"separation": 1, "ranges": [1], "clusterings": [0]} | given)


def test_example_maps_cluster_more_with_clustering():
    def alike(clustering):
        labels, _ = spatial.example_map(Setup(clustering=clustering))
        return (labels[1:] == labels[:-1]).mean()

    assert alike(0) == pytest.approx(0.5, abs=0.05)
    assert alike(2.5) > 0.6


def test_separation_and_noise_from_a_study_match_sampled_values():
    random = np.random.default_rng(0)
    a, b = (
        5 * (random.choice(5, 10**6, p=np.array(w) / 10) + random.random(10**6))
        for w in ([0, 1, 6, 3, 0], [0, 0, 1, 4, 5])
    )
    spread, both = np.sqrt((a.var() + b.var()) / 2), np.concatenate([a, b])
    expected = (b.mean() - a.mean()) / spread, (0.2 * both * random.uniform(-1, 1, len(both))).std() / spread
    assert spatial.separation_and_noise(reference("grades"), "A", "B", "Length", "Inspector") == pytest.approx(
        expected, rel=5e-3
    )


@pytest.mark.parametrize("direction", [0, 30, 115])
def test_a_direction_is_clockwise_from_y_as_gstools_and_a_stretched_layout_confirm(direction):
    setup = Setup(sites=IRREGULAR, range=2.5, anisotropy=3, direction=direction)
    theirs = gstools.Exponential(dim=2, len_scale=[2.5, 2.5 / 3], angles=np.radians(90 - direction))
    ours = spatial.kriging(setup, np.array([2.5]), np.array([0.0]))
    variance = gstools.krige.Simple(theirs, np.transpose(IRREGULAR), np.ones(6), mean=0)([[0.0], [0.0]])[1]
    assert ours.variance[0] == pytest.approx(variance[0], abs=1e-9)
    stretched = Setup(sites=theirs.isometrize(np.transpose(IRREGULAR)).T.tolist(), range=2.5)
    assert spatial.at(setup).expected == pytest.approx(spatial.at(stretched).expected, abs=1e-7)


def test_an_example_map_is_smoothest_along_its_direction():
    feature = spatial.example_map(Setup(separation=0, range=8, anisotropy=6, direction=45))[1]
    north_east, north_west = feature[1:, 1:] - feature[:-1, :-1], feature[1:, :-1] - feature[:-1, 1:]
    assert north_east.var() < north_west.var() / 2
    feature = spatial.example_map(Setup(separation=0, range=8, anisotropy=6, direction=90))[1]
    assert np.diff(feature, axis=1).var() < np.diff(feature, axis=0).var() / 2
