import os
import time

import numpy as np
import pandas as pd
import pytest
from samples import gaussian_rows, penguins
from scipy.stats import norm
from sklearn import datasets
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from support import edited

import classifier
from classifier import StudyError
from classifier.data import diagnostics
from classifier.workspace.analysis import Analysis
from classifier.workspace.given_tables import OneTable
from classifier.workspace.table_store import TableStore

SUITE = "As recorded"


def gaussian_score(frame):
    x, y = frame.drop(columns="label"), frame["label"]
    model = GaussianNB(priors=np.ones(y.nunique()) / y.nunique())
    return balanced_accuracy_score(
        y, cross_val_predict(model, x, y, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    )


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "penguins"])
def test_defaults_keep_up_with_gaussian_naive_bayes(name):
    if name == "penguins":
        frame = penguins().drop(columns="sex").dropna().rename(columns={"species": "label"})
    else:
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "label"})
    assert classifier.fit(frame, "label").held_out.detection.mean() >= gaussian_score(frame) - 0.02


def test_skew_does_not_matter():
    frame = gaussian_rows(2000)
    skewed = frame.assign(**{name: np.exp(3 * frame[name]) for name in ("x0", "x1", "x2")})
    score = classifier.fit(skewed, "label").held_out.accuracy
    assert score > gaussian_score(skewed) + 0.05
    assert score == pytest.approx(norm.cdf(np.sqrt(3) / 2), abs=0.03)


def test_the_claimed_score_agrees_with_a_separate_split():
    fitted = classifier.fit(gaussian_rows(1500), "label")
    fresh = classifier.validate(fitted.study, SUITE, gaussian_rows(20_000, seed=1), "label")
    assert fresh.method == "new rows"
    assert abs(fresh.accuracy - fitted.held_out.accuracy) < 3 * fitted.held_out.accuracy_error


def test_with_shuffled_labels_the_held_out_score_is_chance_while_the_model_flatters():
    fitted = classifier.fit(gaussian_rows(200, tests=40, gap=0), "label")
    assert abs(fitted.held_out.accuracy - 0.5) < 3 * fitted.held_out.accuracy_error
    assert fitted.predicted.accuracy > 0.7


def test_validating_on_the_fitted_rows_holds_them_out_even_after_renames():
    frame = penguins()
    fitted = classifier.fit(frame, "species")
    study = edited(
        edited(fitted.study, "rename", "tests", "sex", "states", "male", value="M"),
        "rename",
        "classes",
        "Adelie",
        value="Adélie",
    )
    study = edited(study, "rename", "tests", "sex", value="Sex of bird")
    np.testing.assert_array_equal(classifier.validate(study, SUITE, frame).matrix, fitted.held_out.matrix)
    assert not classifier.classify_table(study, SUITE, frame)["remark"].str.contains("unexplained|No column").any()
    changed = edited(
        study,
        "set_weight",
        "tests",
        "body_mass_g",
        "histograms",
        "Gentoo",
        value=9,
        state=study.test("body_mass_g").state_labels[0],
    )
    assert "flattering" in classifier.validate(changed, SUITE, frame).method
    tables = OneTable(classifier.read_table(frame))
    assert [Analysis(each, tables).compared[0].method for each in (study, changed)] == ["held out", "exact"]
    assert Analysis(study).compared[0].exact


def test_sensor_errors_are_applied_to_held_out_rows():
    frame = gaussian_rows(20_000, tests=1, gap=2)
    study = edited(
        classifier.fit(frame, "label").study,
        "set_value",
        "suites",
        SUITE,
        "sensors",
        "x0",
        value={"sigma": 1, "availability": 0.5},
    )
    expected = (norm.cdf(1 / np.sqrt(2)) + 0.5) / 2
    assert classifier.validate(study, SUITE, frame).accuracy == pytest.approx(expected, abs=0.012)


def test_groups_are_held_out_whole():
    random = np.random.default_rng(0)
    makers = np.repeat(np.arange(30), 40)
    frame = pd.DataFrame(
        {f"x{n}": random.normal(size=30)[makers] + 0.01 * random.normal(size=1200) for n in range(6)}
        | {"maker": makers, "label": makers % 2}
    )
    by_row = classifier.fit(frame, "label", [f"x{n}" for n in range(6)], bins=40).held_out
    by_maker = classifier.fit(frame, "label", group="maker", bins=40).held_out
    assert by_row.accuracy > 0.9
    assert abs(by_maker.accuracy - 0.5) < 3 * by_maker.accuracy_error
    assert by_maker.accuracy_error > 3 * by_row.accuracy_error


def test_a_search_on_rows_does_not_buy_one_measurement_three_times():
    frame = gaussian_rows(6000, tests=2).assign(
        x1=lambda rows: rows.x1 - 0.25 * (rows.label == "b"),
        copy=lambda rows: 2 * rows.x0,
        again=lambda rows: rows.x0 + 7,
    )
    study = edited(classifier.fit(frame, "label", subtypes=1).study, "set_limit", "requirements", "budget", value=3)
    assert set(classifier.search(study).recommended.design) == {"x0", "copy", "again"}
    found = classifier.search(study, data=frame)
    assert len(found.recommended.design) == 2
    assert "x1" in found.recommended.design
    assert found.confirmation.draws.sum() + found.choice.draws.sum() == 6000
    names, shares = diagnostics.repetition((fitted := classifier.fit(frame, "label")).study, fitted.observations)
    assert shares[0, names.index("copy")] > 0.95
    assert shares[0, names.index("x1")] < 0.05


def test_the_quoted_score_of_a_search_among_noise_is_chance():
    frames = [gaussian_rows(150, seed, tests=10, gap=0) for seed in range(12)]
    found = [classifier.search(classifier.fit(frame, "label").study, "accuracy", data=frame) for frame in frames]
    assert np.mean([each.choice.accuracy for each in found]) > 0.55
    assert np.mean([each.confirmation.accuracy for each in found]) == pytest.approx(0.5, abs=0.05)


def test_blanks_explain_the_gap_that_they_cause_and_confidence_is_earned():
    frame = gaussian_rows(20_000, tests=2, gap=1.5)
    frame.loc[::2, "x0"] = np.nan
    fitted = classifier.fit(frame, "label")
    lost = diagnostics.loss_to_blanks(fitted.study, fitted.held_out.design, fitted.observations).diagonal().mean()
    assert lost == pytest.approx((norm.cdf(0.75 * np.sqrt(2)) - norm.cdf(0.75)) / 2, abs=0.012)
    np.testing.assert_allclose(fitted.observations.coverage(), [[0.5, 0.5], [1, 1]], atol=0.02)
    calibration = diagnostics.calibration(fitted.study, fitted.held_out.design, fitted.rows)
    np.testing.assert_allclose(calibration.right, calibration.stated, atol=0.03)


def test_classes_merge_and_drop_and_priors_can_follow_the_rows():
    study = classifier.fit(
        penguins(), "species", classes={"adelie": "Small", "Chinstrap": "Small"}, priors="observed"
    ).study
    assert [(each.name, each.prior) for each in study.classes] == [("Small", 220), ("Gentoo", 124)]
    assert classifier.fit(penguins(), "species", classes={"Gentoo": None}).study.class_names == ("Adelie", "Chinstrap")


def test_learning_blends_rows_in_and_leaves_classes_without_rows(vending):
    rows = pd.DataFrame(
        {
            "weight": [4.5] * 30 + [7] * 10,
            "MATERIAL": ["nickel"] * 30 + ["Steel"] * 10,
            "is": ["coin"] * 30 + ["Slug"] * 10,
        }
    )
    study = classifier.learn(vending, rows, "is", worth=10)
    assert study.test("Weight").histograms == {
        "Coin": (0, 31, 9, 0),
        "Slug": (3, 2, 2, 13),
        "Foreign coin": (2, 5, 2, 1),
    }
    assert study.test("Bounce angle") == vending.test("Bounce angle")
    with pytest.raises(StudyError, match="count them twice"):
        classifier.learn(study, rows, "is")
    two = edited(study, "delete", "classes", "Foreign coin")
    assert classifier.validate(two, {"Weight": "Mechanical"}, rows).method == "held out"
    with pytest.warns(UserWarning, match='no column for "Diameter error"'):
        assert classifier.validate(two, "Mechanical", rows).draws.sum() == 40


def test_a_fitted_study_saves_and_loads_equal(tmp_path):
    study = classifier.fit(penguins(), "species", missing={"sex": "unknown"}, group="sex").study
    classifier.save(study, tmp_path / "study.toml")
    assert classifier.load(tmp_path / "study.toml") == study


def test_the_heart_example_prices_its_shared_tests_once():
    heart = classifier.example("heart")
    assert classifier.evaluate(heart, "All tests").cost == pytest.approx(323.97)
    assert all(
        "held-out" in each.notes and each.data.credit in each.notes
        for each in (heart, classifier.example("satellite-catalogue"))
    )


def test_abandoned_uploads_are_removed_and_used_tables_kept(tmp_path):
    store = TableStore(tmp_path)
    (tmp_path / "rows.csv").write_text("kept")
    store.adopt(tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open("w+b") as file:
        store.add(file)
    (store.folder / "killed.part").write_text("half")
    for path in store.folder.iterdir():
        os.utime(path, (0, time.time() - 3 * 86_400))
    store.tidy()
    assert [path.read_text() for path in store.folder.iterdir()] == ["kept"]


def test_validating_on_the_fitted_rows_honours_another_label_or_group():
    frame = gaussian_rows(400).assign(other=lambda rows: rows.label[::-1].to_numpy(), batch=np.arange(400) % 7)
    study = classifier.fit(frame, "label", ["x0", "x1"]).study
    assert classifier.validate(study, SUITE, frame, "other").accuracy < 0.6
    grouped = classifier.fit(frame, "label", ["x0", "x1"], group="batch").held_out
    np.testing.assert_array_equal(classifier.validate(study, SUITE, frame, group="batch").matrix, grouped.matrix)
    with pytest.warns(UserWarning, match="5 rows set aside"):
        classifier.validate(study, SUITE, frame.assign(label=["typo"] * 5 + [*frame.label[5:]]))


def test_columns_named_by_numbers_and_unusual_ones():
    frame = pd.DataFrame({0: np.arange(40) % 5, 1: ["+", "-"] * 20, 2: ["a", "b"] * 20, 3: [[n] for n in range(40)]})
    study = classifier.fit(frame, 2, [1], group=0).study
    assert (study.data.group, study.tests[0].states) == ("0", ("+", "-"))


def test_columns_are_named_and_priced_and_stay_held_out():
    frame, names = penguins(), {"BODY_MASS_G": "Mass", 2: "Bill"}
    plain, fitted = (
        classifier.fit(frame, "species"),
        classifier.fit(frame, "species", names=names, costs={"body_mass_g": "$7.5"}),
    )
    assert [fitted.study.sensor(test, "As recorded").cost for test in ("Mass", "Bill")] == [7.5, 1]
    again = classifier.validate(fitted.study, "As recorded", frame)
    assert again.method == "held out"
    np.testing.assert_array_equal(again.matrix, plain.held_out.matrix)
    for given, message in (
        ({"names": {"sex": "body_mass_g"}}, "Two tests"),
        ({"costs": {"sex": -1}}, 'Test "sex".*0 or more'),
        ({"costs": {"species": 1}}, "not a test"),
        ({"costs": [1, 2]}, "by column"),
    ):
        with pytest.raises(StudyError, match=message):
            classifier.fit(frame, "species", **given)


def test_a_label_that_usually_means_missing_can_be_made_a_class():
    frame = penguins().replace({"species": {"Gentoo": "NA"}})
    assert "such as NA" in classifier.fit(frame, "species").observations.lost_rows()
    fitted = classifier.fit(frame, "species", classes={"NA": "NA"})
    assert fitted.study.class_names == ("Adelie", "Chinstrap", "NA")
    np.testing.assert_array_equal(fitted.held_out.matrix, classifier.fit(penguins(), "species").held_out.matrix)
    assert classifier.validate(fitted.study, "As recorded", frame).method == "held out"
