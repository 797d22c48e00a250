"""Subtypes fitted to rows: what they gain, and that their scores are honest."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from samples import crossed_rows, gaussian_rows, rows_from
from scipy.stats import norm
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import balanced_accuracy_score
from support import edited, reference

import classifier
from classifier import StudyError
from classifier.data import diagnostics, stamps, yardstick
from classifier.data.held_out import HeldOut
from classifier.data.subtypes import described
from classifier.files import study_file

SUITE = "As recorded"
BEST = norm.cdf(2) ** 2 + norm.cdf(-2) ** 2  # On the crossed rows: both signs read rightly, or both wrongly.


@pytest.fixture(scope="module")
def crossed():
    return classifier.fit(crossed_rows(1500), "label")


def test_they_find_what_no_test_tells_alone(crossed):
    assert crossed.independent.accuracy == pytest.approx(0.5, abs=0.05)
    assert crossed.held_out.accuracy == pytest.approx(BEST, abs=0.02)
    assert study_file.loads(study_file.dumps(crossed.study)) == crossed.study
    plain = classifier.fit(crossed_rows(1500), "label", subtypes=1)
    assert not plain.study.subtypes.split
    np.testing.assert_array_equal(plain.held_out.matrix, crossed.independent.matrix)
    assert [*classifier.fit(crossed_rows(1500), "label", subtypes=2).study.subtypes.counts] == [2, 2]


def test_small_classes_of_tight_clusters_are_not_much_understated():
    random, kinds = np.random.default_rng(0), np.arange(500) % 20
    frame = pd.DataFrame(random.normal(size=(20, 4))[kinds] + 0.35 * random.normal(size=(500, 4))).assign(
        label=kinds // 2
    )
    fitted = classifier.fit(frame, "label")
    assert fitted.predicted.accuracy == pytest.approx(fitted.held_out.accuracy, abs=0.04)


def test_independent_tests_get_none():
    fitted = classifier.fit(gaussian_rows(3000, tests=6, gap=0.6), "label")
    assert not fitted.study.subtypes.split
    assert fitted.held_out.accuracy == pytest.approx(
        fitted.independent.accuracy, abs=0.003
    )  # A fold may still try some.


def test_the_claimed_score_agrees_with_other_rows(crossed):
    other = classifier.validate(crossed.study, SUITE, crossed_rows(20_000, seed=1))
    assert abs(crossed.held_out.accuracy - other.accuracy) < 2.5 * crossed.held_out.accuracy_error


def test_shuffled_labels_score_at_chance_though_subtypes_learn_them():
    frame = gaussian_rows(300, tests=20, gap=0)
    fitted = classifier.fit(frame, "label", subtypes=16)
    assert (classifier.classify_table(fitted.study, SUITE, frame)["decision"].to_numpy() == frame.label).mean() > 0.9
    assert abs(fitted.held_out.accuracy - 0.5) < 2.5 * fitted.held_out.accuracy_error


def test_they_match_boosting_on_real_digits():
    fitted = classifier.fit(load_digits(n_class=4, as_frame=True).frame, "target")
    assert fitted.held_out.accuracy > max(fitted.yardstick.accuracy - 0.01, fitted.independent.accuracy + 0.01)


def test_each_fold_is_scored_as_a_study_fitted_without_it_would_score_it():
    frame = crossed_rows(400)
    fitted, right = classifier.fit(frame, "label"), pd.Series(False, frame.index)
    for fold in fitted.rows.folds:
        study, scored = classifier.fit(frame.iloc[fold.training], "label").study, frame.iloc[fold.scored]
        right[fold.scored] = classifier.classify_table(study, SUITE, scored)["decision"].to_numpy() == scored.label
    np.testing.assert_allclose(fitted.held_out.detection, right.groupby(frame.label).mean())


@pytest.mark.parametrize("discrete", [False, True])
def test_copies_of_one_measurement_gain_nothing_and_are_bought_once(discrete):
    frame = gaussian_rows(2000, tests=2, gap=0.8)
    if discrete:
        frame["x0"] = pd.cut(frame.x0, [-9, 0, 1, 9], labels=["low", "middle", "high"]).astype(str)
        frame = frame.assign(copy=frame.x0, again=frame.x0.map({"low": "c", "middle": "a", "high": "b"}))
    else:
        frame = frame.assign(copy=2.54 * frame.x0, again=7 - frame.x0)
    study = edited(classifier.fit(frame, "label").study, "set_limit", "requirements", "budget", value=3)
    once, thrice = (
        classifier.evaluate(study, dict.fromkeys(tests, SUITE)).accuracy
        for tests in (["again", "x1"], study.test_names)
    )
    assert thrice == pytest.approx(once, abs=1e-5)
    for found in (classifier.search(study), classifier.search(study, data=frame)):
        assert len(found.recommended.design) == 2
        assert "x1" in found.recommended.design


@pytest.mark.parametrize(("classes", "measurements"), [(4, 3), (18, 1)])
def test_copies_gain_nothing_with_several_measurements_or_many_classes(classes, measurements):
    random = np.random.default_rng(0)
    labels = random.integers(0, classes, 3000)
    values = random.normal(size=(measurements, classes))[:, labels] + random.normal(size=(measurements, 3000))
    frame = pd.DataFrame({f"{name}{n}": each for name, each in zip("abc", values, strict=False) for n in range(3)})
    study = classifier.fit(frame.assign(label=labels), "label").study
    once, thrice = (classifier.evaluate(study, dict.fromkeys(frame.columns[::step], SUITE)) for step in (3, 1))
    assert thrice.accuracy == pytest.approx(once.accuracy, abs=1e-3)
    assert len(classifier.search(study, "accuracy").recommended.design) <= measurements


def test_copies_stay_tied_when_taught_and_a_case_whose_copies_disagree_fits_no_class():
    first, more, other = (crossed_rows(600, seed).assign(again=lambda rows: 2.54 * rows.x) for seed in range(3))
    study = classifier.learn(classifier.fit(first, "label").study, more, "label")
    assert study.data.copies == {"x": "again"}
    once, twice = (
        classifier.evaluate(study, dict.fromkeys(tests, SUITE)) for tests in (["again", "y"], ["again", "x", "y"])
    )
    assert twice.accuracy == pytest.approx(once.accuracy, abs=1e-6)
    assert classifier.classify(study, SUITE, {"x": 1, "again": -2.54, "y": 1}).fits_no_class
    assert classifier.classify_table(study, SUITE, other)["remark"].str.contains("Fits no class").mean() < 0.005
    assert not edited(study, "delete", "tests", "again").data.copies


def test_a_copy_is_known_despite_its_blanks():
    frame = crossed_rows(300).assign(again=lambda rows: (2 * rows.x).where(rows.index % 10 > 0))
    assert classifier.fit(frame, "label").study.data.copies == {"again": "x"}


def test_a_state_that_is_added_is_learnt():
    first, more = (crossed_rows(300, seed).assign(z=lambda rows: np.where(rows.z > 0, "a", "b")) for seed in (0, 1))
    study = edited(classifier.fit(first, "label").study, "add", "tests", "z", "states", name="c")
    taught = classifier.learn(study, more.assign(z="c"), "label")
    np.testing.assert_allclose(taught.probabilities(taught.test("z"))[:, 2], 0.5, atol=0.1)


def test_subtypes_given_to_a_fit_that_kept_none_count_as_stated():
    study = edited(classifier.example("heart"), "split_class", "classes", "Disease", names="Mild, Severe")
    assert not study.has_fitted_subtypes
    assert classifier.example("satellite-catalogue").has_fitted_subtypes


def test_a_column_of_many_meaningless_states_is_not_learnt_by_heart(crossed):
    frame = crossed_rows(1500).assign(batch=np.random.default_rng(0).integers(0, 100, 1500).astype(str))
    fitted = classifier.fit(frame, "label", {"x": "continuous", "y": "continuous", "batch": "discrete"})
    assert fitted.held_out.accuracy > crossed.held_out.accuracy - 0.02


def test_a_lesson_that_is_nearly_all_one_class_spares_the_other():
    study, more = classifier.fit(crossed_rows(400), "label").study, crossed_rows(6000, seed=1)
    taught = classifier.learn(study, pd.concat([more[more.label == "same"], more[more.label != "same"][:1]]), "label")
    before, after = (classifier.validate(each, SUITE, crossed_rows(8000, seed=2)).accuracy for each in (study, taught))
    assert after > before - 0.005


def test_a_class_that_is_added_is_worth_the_rows_given_and_a_stated_test_leaves_the_shares_alone(crossed):
    study = edited(crossed.study, "add", "classes", name="new")
    taught = classifier.learn(study, crossed_rows(10, seed=4).assign(label="new"), "label", worth=500)
    assert sum(taught.weights(taught.test("x"))[2]) == pytest.approx(510, abs=0.5)
    study = edited(crossed.study, "add", "tests", name="Bent")
    assert classifier.learn(study, rows_from(study, 60)[["Bent", "class"]], "class").classes == study.classes


def test_the_search_on_rows_finds_the_pair(crossed):
    found = classifier.search(crossed.study, data=crossed_rows(1500))
    assert [*found.recommended.design] == ["x", "y"]
    assert found.confirmation.accuracy == pytest.approx(BEST, abs=0.03)


def test_teaching_updates_them_and_is_held_out_too():
    first, more, other = crossed_rows(80), crossed_rows(1500, seed=1), crossed_rows(10_000, seed=2)
    study = classifier.fit(first, "label").study
    taught = classifier.learn(study, more, "label")
    assert sum(sum(each.subtypes.values()) for each in taught.classes) == pytest.approx(
        1580 + 2, abs=0.5
    )  # Smoothing adds 1 each.
    before, after = (classifier.validate(each, SUITE, other).accuracy for each in (study, taught))
    assert after > before + 0.005
    both = pd.concat([first, more], ignore_index=True)
    held, right = classifier.validate(taught, SUITE, both), pd.Series(False, both.index)
    for fold in HeldOut.of(taught, both).folds:
        training, scored = both.iloc[fold.training], both.iloc[fold.scored]
        without = classifier.learn(classifier.fit(training.loc[:79], "label").study, training.loc[80:], "label")
        right[fold.scored] = classifier.classify_table(without, SUITE, scored)["decision"].to_numpy() == scored.label
    assert held.method == "held out"
    np.testing.assert_allclose(held.detection, right.groupby(both.label).mean())


def test_teaching_one_class_leaves_the_other_alone(crossed):
    taught = classifier.learn(
        crossed.study, crossed_rows(200, seed=3).query("label == 'same'").drop(columns="z"), "label"
    )
    own = crossed.study.subtypes.spans[crossed.study.class_names.index("opposite")]
    for old, new in zip(crossed.study.tests, taught.tests, strict=True):
        expected = crossed.study.subtype_probabilities(old)[own]
        np.testing.assert_allclose(taught.subtype_probabilities(new)[own], expected, rtol=1e-3)


def test_teaching_moves_stated_subtypes_together():
    study = reference("subtypes")
    frame = rows_from(study, 300)
    taught = classifier.learn(study, frame, "class", worth=50)
    counts = frame[frame["class"] == "Cracked"].Surface.value_counts()[["Clean", "Pitted", "Lined"]]
    expected = 50 * np.array([0.42, 0.08, 0.5]) + counts
    np.testing.assert_allclose(taught.weights(taught.test("Surface"))[2], expected)
    kinds = taught.test("Surface").histograms["Cracked"]
    assert kinds["Open"][2] / kinds["Open"][0] / (kinds["Buried"][2] / kinds["Buried"][0]) == pytest.approx(8.2 * 45)
    assert classifier.validate(taught, "Lab", frame).method == "held out"


def test_renames_and_moves_keep_the_held_out_score_and_a_new_share_does_not(crossed):
    study = edited(crossed.study, "rename", "classes", "same", "subtypes", "Subtype 1", value="Both high")
    study = edited(
        edited(study, "move", "classes", "same", "subtypes", "Both high", value=2), "move", "tests", "x", value=2
    )
    np.testing.assert_array_equal(classifier.validate(study, SUITE, crossed_rows(1500)).matrix, crossed.held_out.matrix)
    changed = edited(study, "set_weight", "classes", "same", "subtypes", "Both high", value="50%")
    assert stamps.is_edited(changed, changed.test("x"))


def test_they_are_described_and_follow_the_joint_histogram():
    fitted = classifier.fit(crossed_rows(3000, noise=0.3), "label", subtypes=2)
    for each in described.largest(fitted.study, 2):
        assert [trait[0] for trait in each.traits] == ["x", "y"]
        assert (("-" in each.traits[0]) == ("-" in each.traits[1])) == (each.of_class == "same")
        assert each.share == pytest.approx(0.5, abs=0.05)
    counts, chances = diagnostics.joint_histograms(fitted.study, "x", "y", "same", fitted.observations)
    assert (counts.sum(), chances.sum()) == (fitted.observations.counts[1], pytest.approx(1))
    assert np.corrcoef(counts.ravel(), chances.ravel())[0, 1] > 0.7


def test_the_yardstick_is_the_library_s_own_score_on_the_same_folds():
    frame = crossed_rows(300, noise=0.8).assign(z=lambda rows: rows.z.where(rows.z < 1))
    fitted, decided = classifier.fit(frame, "label"), frame.label.copy()
    for fold in fitted.rows.folds:
        learner = HistGradientBoostingClassifier(class_weight="balanced")
        learner.fit(frame.iloc[fold.training, :3], frame.label.iloc[fold.training])
        decided.iloc[fold.scored] = learner.predict(frame.iloc[fold.scored, :3])
    assert fitted.yardstick.accuracy == pytest.approx(balanced_accuracy_score(frame.label, decided))
    blind = edited(fitted.study, "set_number", "suites", SUITE, "sensors", "x", "availability", value=0)
    assert yardstick.boosting(blind, SUITE, HeldOut.of(blind, frame)).accuracy == pytest.approx(0.5, abs=0.08)


def test_the_dashboard_starts_without_the_yardstick_s_library():
    check = "import sys, app; app.create_app('satellite'); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("asked", [0, 2.5, "many", None])
def test_a_bad_number_of_subtypes_is_refused(asked):
    with pytest.raises(StudyError, match='Use "auto", or a whole number'):
        classifier.fit(crossed_rows(50), "label", subtypes=asked)
