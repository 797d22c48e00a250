"""Rows are known by their content: they count once, and only rows that were scored are called held out."""

import numpy as np
import pandas as pd
import pytest
from samples import gaussian_rows, penguins, rows_from
from support import edited

import classifier
from classifier import StudyError
from classifier.data import recipes
from classifier.data.held_out import HeldOut
from classifier.data.own_rows import own_rows
from classifier.files import study_file
from classifier.inference.result import FLATTERING
from classifier.model import designs
from classifier.workspace.analysis import Analysis
from classifier.workspace.table_store import TableStore
from layouts import verdicts

SUITE = "As recorded"


def weights(study, test):
    return sum(map(sum, study.test(test).histograms.values()))


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def folded_by_hand(frame, label, fitted_rows, folds):
    """Each fold, scored by a study that was fitted and taught without it."""
    counts = 0
    for fold in folds:
        first = fold.training < fitted_rows
        study = classifier.fit(frame.iloc[fold.training[first]], label).study
        study = classifier.learn(study, frame.iloc[fold.training[~first]], label)
        scored = classifier.validate(study, SUITE, frame.iloc[fold.scored])
        counts += scored.matrix * scored.draws[:, None]
    return counts / counts.sum(axis=1, keepdims=True)


def taught_at_hand(analysis, frame):
    table = classifier.read_table(frame)
    return analysis.tables.lesson(table, recipes.for_study(analysis.study, table, "label", blend=20))


@pytest.fixture
def stored(tmp_path):
    """Saves a table, and keeps it where an analysis finds it."""
    store = TableStore(tmp_path)

    def save(frame, name, **spelling):
        frame.to_csv(tmp_path / name, index=False, **spelling)
        store.adopt(tmp_path / name)
        return tmp_path / name

    save.analysis = lambda study: Analysis(study, store)
    return save


def test_rows_with_three_of_ten_tests_score_only_a_design_of_those_tests(satellite, stored):
    three = satellite.test_names[:3]
    study = classifier.learn(satellite, stored(rows_from(satellite, 200)[[*three, "class"]], "three.csv"), "class")
    analysis = stored.analysis(study)
    assert [each.method for each in analysis.compared] == ["exact", "exact"]
    assert "held-out" not in verdicts.standing(analysis).lower()
    assert "no column for" in verdicts.standing(analysis)
    assert "no column for" in verdicts.search_basis(analysis, analysis.search.result())
    assert (
        analysis.scores.headline(designs.resolve(analysis.study, dict.fromkeys(three, "Co-orbital"))).method
        == "held out"
    )


def test_the_same_rows_are_refused_however_they_come_again(satellite, stored):
    first, second = rows_from(satellite, 100), rows_from(satellite, 100, seed=1)
    study = classifier.learn(classifier.learn(satellite, first, "class"), second, "class")
    study = study_file.loads(study_file.dumps(study))
    again = [
        stored(first, "german.csv", sep=";", decimal=","),
        shuffled(first),
        first[10:20],
        first.round({"Length": 1}),
        first[[*satellite.test_names[:3], "class"]],
        pd.concat([second, first]),
    ]
    for rows in again:
        with pytest.raises(StudyError, match="already learnt"):
            classifier.learn(study, rows, "class")
    assert classifier.validate(study, "Ground", first[10:60], "class").method == "fitting rows, so flattering"
    assert classifier.validate(study, "Ground", shuffled(again[-1]), "class").method == "held out"


def test_rows_stay_known_after_renames_and_a_deleted_test():
    frame = penguins()
    study = edited(classifier.fit(frame, "species").study, "rename", "tests", "sex", "states", "male", value="M")
    study = edited(edited(study, "rename", "classes", "Gentoo", value="G"), "delete", "tests", "bill_depth_mm")
    for rows in (frame, frame[::3].dropna()):
        with pytest.raises(StudyError, match="already learnt"):
            classifier.learn(study, rows, "species")


@pytest.mark.parametrize("arrange", [lambda rows: rows, shuffled])
def test_of_a_table_that_has_grown_only_the_new_rows_count(arrange):
    frame = gaussian_rows(300)
    study = classifier.fit(frame[:200], "label").study
    with pytest.warns(UserWarning, match="200 rows set aside.*already learnt"):
        taught = classifier.learn(study, arrange(frame), "label")
    assert weights(taught, "x0") - weights(study, "x0") == pytest.approx(100)
    with pytest.warns(UserWarning, match="200 rows set aside"):
        scored = classifier.validate(study, SUITE, arrange(frame))
    assert (scored.method, scored.draws.sum()) == ("new rows", 100)


def few_states(count, seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, count)
    flips = {f"t{n}": np.where(random.random(count) < 0.15 + 0.7 * labels, "yes", "no") for n in range(3)}
    return pd.DataFrame(flips | {"label": labels})


def test_rows_that_repeat_by_chance_are_new_and_spread_over_the_folds():
    first, second = few_states(600, 0), few_states(600, 1)
    fitted = classifier.fit(first, "label")
    assert fitted.held_out.accuracy == pytest.approx(0.85**3 + 3 * 0.85**2 * 0.15, abs=0.025)
    assert fitted.rows.together is None
    assert weights(classifier.learn(fitted.study, second, "label"), "t0") == pytest.approx(1202, abs=0.2)
    with pytest.raises(StudyError, match="already learnt"):
        classifier.learn(fitted.study, shuffled(first), "label")
    with pytest.warns(UserWarning, match="600 rows set aside"):
        grown = classifier.learn(fitted.study, pd.concat([first, second]), "label")
    assert weights(grown, "t0") == pytest.approx(1202, abs=0.2)


@pytest.mark.parametrize(
    "spell", [lambda rows: rows, lambda rows: rows.apply(lambda x: x > 0 if x.name != "label" else x)]
)
def test_copies_of_noise_score_at_chance(spell):
    scores = [
        classifier.fit(shuffled(pd.concat([spell(gaussian_rows(30, seed, tests=20, gap=0))] * 4)), "label").held_out
        for seed in range(8)
    ]
    assert np.mean([each.accuracy for each in scores]) == pytest.approx(0.5, abs=0.08)
    assert scores[0].accuracy_error > 0.07  # That of 30 rows, not of 120.


def test_ten_rows_taught_to_two_hundred_fitted_make_210_all_scored(stored):
    frame = gaussian_rows(210)
    fitted = classifier.fit(stored(frame[:200], "first.csv"), "label", subtypes=1).study
    study = classifier.learn(fitted, stored(frame[200:], "more.csv"), "label")
    assert weights(study, "x0") - weights(fitted, "x0") == pytest.approx(10)
    analysis = stored.analysis(study)
    folds = HeldOut.of(study, frame).folds
    np.testing.assert_allclose(analysis.compared[0].matrix, folded_by_hand(frame, "label", 200, folds))
    found = analysis.search.result()
    assert found.choice.draws.sum() + found.confirmation.draws.sum() == 210


def test_values_past_the_edges_widen_the_bins(satellite):
    rows = rows_from(satellite, 50).assign(**{"Average power": 5000})
    before, after = (
        satellite.test("Average power"),
        classifier.learn(satellite, rows, "class", worth=10).test("Average power"),
    )
    assert after.edges[:-1] == before.edges
    assert after.edges[-1] > 5000
    assert sum(each[-1] for each in after.histograms.values()) == 50
    fitted = classifier.fit(gaussian_rows(100), "label").study
    taught = classifier.learn(fitted, gaussian_rows(10, 1).assign(x0=-50.0), "label")
    assert taught.test("x0").edges[0] < -50
    assert weights(taught, "x0") - weights(fitted, "x0") == pytest.approx(10)


def test_each_obstacle_to_holding_out_is_named(satellite, stored):
    path = stored(gaussian_rows(60).assign(site="here"), "rows.csv")
    study = classifier.fit(path, "label").study
    grouped = edited(study, "set_value", "data", "group", value="site")
    assert "all in one group" in verdicts.standing(stored.analysis(grouped))
    with pytest.raises(StudyError, match="all in one group"):
        classifier.validate(study, SUITE, path, group="site")
    dragged = edited(study, "paint", "tests", "x1", "histograms", "a", value=[[0, 0.9]])
    assert 'histograms of "x1" are not as fitted' in verdicts.standing(stored.analysis(dragged))
    assert "need the rows of rows.csv" in verdicts.standing(Analysis(study))
    rows = rows_from(satellite, 100).query("`class` != 'Meteorological'")
    taught = classifier.learn(satellite, stored(rows, "four.csv"), "class")
    assert 'hold no "Meteorological"' in verdicts.standing(stored.analysis(taught))


def test_a_class_in_one_group_says_why_it_scores_nothing():
    frame = penguins().assign(site=lambda rows: np.where(rows.species == "Gentoo", "far", rows.index % 6))
    assert '"Gentoo" are all in one group' in classifier.fit(frame, "species", group="site").held_out.caveats[0]


def test_a_table_that_lacks_a_class_or_a_test_is_scored_on_what_it_has(vending):
    rows = rows_from(vending, 6000).query("`class` != 'Slug'").drop(columns="Material")
    with pytest.warns(UserWarning, match='no column for "Material".*no rows of "Slug"'):
        result = classifier.validate(
            vending, "Mechanical", rows.rename(columns={"Weight": "w"}), "class", columns={"Weight": "w"}
        )
    expected = classifier.evaluate(vending, {"Weight": "Mechanical", "Diameter error": "Mechanical"})
    assert np.isnan(result.matrix[1]).all()
    np.testing.assert_allclose(result.matrix[::2], expected.matrix[::2], atol=0.03)
    assert result.accuracy == pytest.approx(np.average(result.detection[::2], weights=vending.priors[::2]))
    assert result.as_dict()["detection"][1] is None


def test_a_study_with_no_fingerprint_is_known_by_its_histograms(stored):
    frame = gaussian_rows(220)
    document = classifier.fit(stored(frame[:200], "first.csv"), "label").study.document()
    del document["data"]["fingerprint"], document["data"]["stamps"]
    for source in document["data"]["tests"].values():
        del source["checksum"]
        source["in_percent"] = False
    study = classifier.Study.checked(document)
    assert classifier.validate(study, SUITE, frame[:200]).method == "held out"
    with pytest.raises(StudyError, match="already learnt"):
        classifier.learn(study, frame[:200], "label")
    with pytest.raises(StudyError, match="already learnt"):
        taught_at_hand(stored.analysis(study), frame[:50])
    taught = classifier.learn(study, stored(frame[200:], "more.csv"), "label")
    assert stored.analysis(taught).compared[0].draws.sum() == 220
    with pytest.raises(StudyError, match="already learnt"):
        classifier.learn(taught, shuffled(frame[:200]), "label")


def idle_or_on(seed):
    """All four readings are zero while the device is off."""
    random = np.random.default_rng(seed)
    labels, on = random.integers(0, 2, 400), random.random(400) < 0.8
    return pd.DataFrame({f"x{n}": on * random.gamma(2, 1 + labels).round(2) for n in range(4)} | {"label": labels})


def alike_answers(seed):
    """Sixteen answers that nearly all follow one hidden one."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, 300)
    hidden = random.random(300) < 0.3 + 0.4 * labels
    return pd.DataFrame({f"x{n}": hidden ^ (random.random(300) < 0.05) for n in range(16)} | {"label": labels})


def a_sweep(seed):
    frame = gaussian_rows(60, seed, tests=1)
    return frame.assign(label=["a"] * 30 + ["b"] * 30, temperature=np.tile(np.arange(30) * 2.5 + 20, 2))


@pytest.mark.parametrize("rows", [idle_or_on, alike_answers, a_sweep])
def test_rows_that_agree_by_dependence_or_by_design_are_new(rows):
    for seed in range(4):
        fitted, further = classifier.fit(rows(seed), "label"), rows(seed + 10)
        assert fitted.rows.together is None
        scored = classifier.validate(fitted.study, SUITE, further)
        assert (scored.method, scored.draws.sum()) == ("new rows", len(further))


def test_learnt_rows_are_known_each_time_that_they_come():
    frame = gaussian_rows(250)
    study = classifier.fit(frame[:200], "label").study
    assert "flattering" in classifier.validate(study, SUITE, pd.concat([frame[:200]] * 2)).method
    with pytest.warns(UserWarning, match="230 rows set aside"):
        assert classifier.validate(study, SUITE, pd.concat([frame, frame[:30]])).draws.sum() == 50


def test_a_held_out_score_has_the_bins_that_teaching_leaves(stored, tmp_path):
    random = np.random.default_rng(0)

    def site(rows, offset):
        kinds = np.arange(rows) % 2
        return pd.DataFrame({"kind": np.where(kinds, "a", "b"), "lead": offset + 5 * kinds + random.random(rows)})

    near, far = site(60, 0), site(120, 20)
    study = classifier.learn(classifier.fit(stored(near, "near.csv"), "kind").study, stored(far, "far.csv"), "kind")
    both = pd.concat([near, far], ignore_index=True)
    right = (classifier.classify_table(study, SUITE, both)["decision"].to_numpy() == both["kind"]).mean()
    assert right == pytest.approx(2 / 3, abs=0.02)  # All of the far rows share the last bin.
    tables = [classifier.read_table(tmp_path / name) for name in ("near.csv", "far.csv")]
    rows = HeldOut.folded(own_rows(study, tables))
    for result in (rows.result(study, designs.resolve(study, SUITE)), classifier.validate(study, SUITE, both)):
        np.testing.assert_allclose(result.matrix, folded_by_hand(both, "kind", 60, rows.folds))
        assert result.accuracy <= right


def test_rows_at_hand_are_known_without_one_of_their_columns(stored):
    frame = gaussian_rows(400, tests=4)
    analysis = stored.analysis(classifier.fit(stored(frame[:300], "first.csv"), "label").study)
    again = shuffled(frame[100:].drop(columns="x3"))
    assert len(taught_at_hand(analysis, again).seen.truth) == 100
    assert len(analysis.tables.scoring_rows(again, "label").seen.truth) == 100
    assert analysis.tables.scoring_rows(frame[:200].drop(columns="x3"), "label").method == FLATTERING


def test_a_learnt_row_that_comes_again_under_another_label_is_named(stored):
    frame = gaussian_rows(210)
    analysis = stored.analysis(classifier.fit(stored(frame[:200], "first.csv"), "label").study)
    frame.loc[7, "label"] = {"a": "b", "b": "a"}[frame.label[7]]
    seen = taught_at_hand(analysis, frame).seen
    assert [line for line, *_, fate in seen.audit() if "as another class" in fate] == [seen.table.lines[7]]


def test_a_taught_table_that_lacks_a_column_says_so_beside_the_score(stored):
    frame = gaussian_rows(300)
    study = classifier.fit(stored(frame[:200], "first.csv"), "label").study
    study = classifier.learn(study, stored(frame[200:].drop(columns="x1"), "more.csv"), "label")
    assert 'The 100 rows of more.csv have no column for "x1"' in verdicts.standing(stored.analysis(study))


def test_one_row_has_no_error_beyond_what_a_share_can_have(vending):
    with pytest.warns(UserWarning, match="no rows of"):
        assert classifier.validate(vending, "A", rows_from(vending, 1), "class").accuracy_error == pytest.approx(0.5)
