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
    held = classifier.validate(taught, SUITE, pd.concat([first, more]))
    assert (held.method, held.draws.sum()) == ("held out", 1580)
    assert abs(held.accuracy - after) < 3 * held.accuracy_error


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
