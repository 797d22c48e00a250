"""Maps and next sites, against dense algebra and against ground whose truth is known."""

import re

import gstools
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy import special

import classifier
from benchmarks import maps
from classifier import StudyError, spatial
from classifier.spatial.survey import kriging, sites, uncertainty


def fitted(points, features=None, **choices):
    return spatial.fit_points(points, "x", "y", features, "kind", **choices)


@pytest.fixture(scope="module")
def ground():
    return maps.Ground(5, classes=4, features=2)


@pytest.fixture(scope="module")
def points(ground):
    return ground.at(ground.scattered(120))


def in_space(places):
    return np.column_stack([places, np.zeros(len(places))])


STRUCTURE = kriging.Structure(
    range=300, nugget=0.1, anisotropy=2, direction=30, curve=kriging.curve("exponential", 1.5)
)
MODEL = gstools.Exponential(dim=2, var=0.9, nugget=0.1, len_scale=[300, 150], angles=np.radians(60))


def test_kriging_agrees_with_gstools():
    random = np.random.default_rng(0)
    known, wanted, values = random.uniform(0, 1000, (30, 2)), random.uniform(0, 1000, (50, 2)), random.normal(size=30)
    ours = kriging.Kriger(STRUCTURE, in_space(known), values[:, None]).at(in_space(wanted))
    theirs = gstools.krige.Simple(MODEL, known.T, values, mean=0)(wanted.T)
    assert ours[0][:, 0] == pytest.approx(theirs[0], abs=1e-4)
    assert ours[1] == pytest.approx(theirs[1], abs=1e-4)


def test_each_next_site_is_the_one_that_a_brute_force_finds_best():
    random = np.random.default_rng(1)
    known, candidates, cells = random.uniform(0, 1000, (15, 2)), random.uniform(0, 1000, (25, 2)), maps.lattice(12)
    errors = random.uniform(0, 0.5, len(cells)) / len(cells)

    def variances(places):
        return gstools.krige.Simple(MODEL, places.T, np.zeros(len(places)), mean=0)(cells.T)[1]

    worth, taken = errors / variances(known), []
    found = sites.ranked(sites.Ground(STRUCTURE, in_space(known), in_space(cells), errors), in_space(candidates), 5)
    for chosen, gain in found:
        gains = np.array([worth @ (variances(known) - variances(np.vstack([known, each]))) for each in candidates])
        gains[taken] = 0
        assert (chosen, gain) == (gains.argmax(), pytest.approx(gains.max(), rel=1e-3))
        known, taken = np.vstack([known, candidates[chosen]]), [*taken, chosen]


@pytest.mark.parametrize("features", [0, 2])
@pytest.mark.parametrize("sampling", [maps.Ground.scattered, maps.Ground.clustered])
def test_the_quoted_error_and_its_standard_error_are_near_the_true_ones(sampling, features):
    found = [maps.quoted_and_true(seed, sampling, features) for seed in range(100, 130)]
    quoted, true, squared = np.mean(found, axis=0)
    assert quoted == pytest.approx(true, rel=0.2)
    assert 0.5 < squared**0.5 < 1.35  # It is cautious for many scattered points with features.


def test_unseen_ground_varies_as_simulated_fields_do():
    random = np.random.default_rng(2)
    known, cells = random.uniform(0, 1000, (12, 2)), maps.lattice(20)
    places = np.vstack([known, cells])
    whole = np.array([STRUCTURE.between(in_space(places - each)) for each in places]) + 0.1 * np.eye(len(places))
    weights = np.linalg.solve(whole[:12, :12], whole[:12, 12:])
    means, covariance = random.normal(size=12) @ weights, whole[12:, 12:] - whole[12:, :12] @ weights
    errors = ((random.multivariate_normal(means, covariance, 4000) > 0) != (means > 0)).mean(axis=1)
    first, shares = special.ndtr(means / covariance.diagonal() ** 0.5), np.full(400, 1 / 400)
    ground = sites.Ground(STRUCTURE, in_space(known), in_space(cells), shares)
    found = uncertainty.of_unseen_ground(ground, np.column_stack([first, 1 - first]), shares)
    # Indicators correlate less than the normal field that is cut to give them.
    assert errors.std() < found < 1.5 * errors.std()
    assert uncertainty.of_unseen_ground(ground, np.eye(2)[(means > 0) * 1], shares) == 0


def test_next_sites_leave_less_error_than_space_filling_ones():
    ours, filled = np.mean([maps.errors_after_sampling(seed) for seed in range(20)], axis=0)
    assert ours < 0.95 * filled


def test_a_direction_is_found_where_there_is_one_and_only_there():
    turned, plain = maps.Ground(2, features=1, anisotropy=4, direction=120), maps.Ground(2, features=1)
    fit = fitted(turned.at(turned.scattered(500)), "f0")
    for name in ("kind", "f0"):
        found = fit.variogram(name).estimates
        assert found["direction"].value == pytest.approx(120, abs=10)
        assert 2 < found["anisotropy"].value < 8
    assert fit.parameters["direction"] == pytest.approx(120, abs=10)
    assert not fitted(plain.at(plain.scattered(500))).variogram().estimates["direction"].determined


def test_a_variogram_is_half_the_share_of_pairs_that_differ_in_each_class(points):
    variogram = fitted(points).variogram()
    offsets = points[["x", "y"]].to_numpy()[:, None] - points[["x", "y"]].to_numpy()
    apart, bearing = np.linalg.norm(offsets, axis=2), np.degrees(np.arctan2(offsets[..., 0], offsets[..., 1]))
    differ = points.kind.to_numpy(object)[:, None] != points.kind.to_numpy(object)
    for row, direction in enumerate(variogram.directions):
        along = np.abs((bearing - direction + 90) % 180 - 90) < 22.5
        pairs = along & (np.abs(apart - variogram.lags[5]) < variogram.lags[0])
        assert variogram.pairs[row, 5] == pairs.sum() / 2
        assert variogram.semivariances[row, 5] == pytest.approx(differ[pairs].mean())


def test_the_map_its_frame_and_predictions_agree(ground, points):
    fit, cells = fitted(points, ground.features), ground.at(maps.lattice(20)).drop(columns="kind")
    cells.loc[::3, "f0"], cells.loc[::5, "f1"] = np.nan, np.nan
    drawn, predicted = fit.map(grid=cells), fit.predict(cells)
    frame, chances = drawn.frame(), [f"P({name})" for name in fit.classes]
    assert predicted[chances].to_numpy() == pytest.approx(frame[chances].to_numpy())
    assert (
        [*predicted.decision] == [*frame["class"]] == [fit.classes[n] for n in frame[chances].to_numpy().argmax(axis=1)]
    )
    assert frame[chances].sum(axis=1).to_numpy() == pytest.approx(1)
    assert drawn.error == pytest.approx(1 - frame[chances].max(axis=1).mean())
    assert fit.predict(cells[["x", "y"]])[chances][::15].to_numpy() == pytest.approx(frame[chances][::15].to_numpy())


def test_features_help_even_when_a_third_of_their_values_are_blank(ground, points):
    cells, holed = ground.at(maps.lattice(30)), points.copy()
    holed[ground.features] = holed[ground.features].mask(np.random.default_rng(0).random((120, 2)) < 1 / 3)
    assert maps.mapped(holed, cells)[1] < 0.8 * maps.mapped(points[["x", "y", "kind"]], cells)[1]


def test_the_confusion_matrix_counts_what_the_error_counts(points):
    fit = fitted(points[:60])
    assert fit.confusion.sum(axis=1).to_dict() == points[:60].kind.value_counts().to_dict()
    assert 1 - np.trace(fit.confusion) / 60 == pytest.approx(fit.errors["The spatial rule"].rate)


def test_sites_come_from_the_candidates_and_never_from_the_samples(ground, points):
    candidates = pd.concat([points[["x", "y"]][:30], ground.at(maps.lattice(3))[["x", "y"]]], ignore_index=True)
    chosen = fitted(points).next_sites(20, candidates=candidates)
    assert sorted(chosen.row) == [*range(31, 40)]
    assert chosen[["x", "y"]].to_numpy().tolist() == candidates.iloc[chosen.row - 1].to_numpy().tolist()
    with pytest.raises(StudyError, match="already sampled"):
        fitted(points).next_sites(candidates=points)


def test_the_samples_needed_agree_with_the_ranked_sites(points):
    drawn = fitted(points).map()
    assert drawn.samples_needed(drawn.next_sites(12)["error after"].iloc[-1] + 1e-9) == 12
    assert drawn.samples_needed(drawn.error + 0.01) == 0
    assert drawn.samples_needed(1e-6) is None


def test_a_study_of_the_points_is_saved_and_fitted_again(ground, points, tmp_path):
    points.to_csv(path := tmp_path / "north field.csv", index=False)
    fit = fitted(path, ground.features, positive="c1")
    classifier.save(fit.study(), tmp_path / "survey.toml")
    study = classifier.load(tmp_path / "survey.toml")
    assert (study.kind, study.name) == ("spatial", "north field")
    pd.testing.assert_frame_equal(spatial.fit_study(study, path).map().frame(), fit.map().frame())
    with pytest.raises(StudyError, match="is a spatial study"):
        classifier.search(study)


def test_a_cell_between_dense_transects_hears_from_both():
    along = np.arange(0, 1000, 2.0)
    lines = [
        pd.DataFrame({"x": x, "y": along, "kind": np.where(along < end, "a", "b")})
        for x, end in ((0, 200), (300, 400), (600, 600), (900, 800))
    ]
    cells = pd.DataFrame({"x": [448, 452], "y": [500, 500]})
    chances = fitted(pd.concat(lines)).predict(cells)["P(a)"]
    assert [*chances] == pytest.approx([0.5, 0.5], abs=0.15)


def test_a_slip_in_a_coordinate_is_set_aside_but_a_far_group_is_not(points):
    placed = points.assign(x=points.x + 5e5, y=points.y + 5.8e6)
    slipped = placed.copy()
    slipped.loc[3, ["x", "y"]], slipped.loc[9, "x"] = 0, 50_123
    assert fitted(slipped).set_aside == [4, 10]
    assert fitted(slipped).map().error == fitted(placed.drop([3, 9])).map().error
    placed.loc[:4, "x"] += 20_000
    assert fitted(placed).set_aside == []


def test_a_grids_feature_in_another_unit_is_left_out(ground, points):
    fit, cells = fitted(points, ground.features), ground.at(maps.lattice(20))
    drawn = fit.map(grid=cells.assign(f0=10_000 * cells.f0))
    np.testing.assert_array_equal(drawn.chances, fit.map(grid=cells.drop(columns="f0")).chances)
    assert "f0 is left out" in drawn.area.remarks[0]


def test_candidates_keep_their_names(points):
    candidates = pd.DataFrame(maps.lattice(4), columns=["x", "y"]).assign(plot=[f"P{n}" for n in range(1, 17)])
    chosen = fitted(points).next_sites(5, candidates)
    assert [*chosen["name"]] == [f"P{row}" for row in chosen.row]


def test_a_grid_that_covers_part_of_the_outline_says_how_much(ground, points):
    fit, cells = fitted(points, ground.features), ground.at(maps.lattice(20))
    half = (cells.x.max() - cells.x.min()) / 19 / 2
    outline = shapely.box(cells.x.min() - half, cells.y.min() - half, cells.x.max() + half, cells.y.max() + half)
    assert fit.map(outline, cells).area.remarks == ()
    assert "covers only 50% of the outline" in fit.map(outline, cells[cells.x < cells.x.median()]).area.remarks[0]
    south = cells[cells.y < cells.y.median()]
    [share] = re.findall(r"(\d+)% of the samples lie beyond the grid", fit.map(grid=south).area.remarks[0])
    assert int(share) == pytest.approx(100 * (points.y > south.y.max() + half).mean(), abs=3)


def test_samples_outside_an_outline_are_listed_unless_they_are_on_its_edge(points):
    fit = fitted(points)
    outside = fit.map(shapely.box(0, 0, 500, 1000)).area.rows_outside(fit.rows)
    assert outside == [*points.index[points.x > 500 + 0.02 * 500_000**0.5] + 1]
    assert fit.map().area.rows_outside(fit.rows) == []
