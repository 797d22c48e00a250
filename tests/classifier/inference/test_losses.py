"""Loss matrices, "no decision" and rare errors."""

import json
import pickle

import numpy as np
import pytest
from samples import rows_from
from scipy.stats import binom
from support import REFERENCE, brute_force, discrete_study, edited, random_study, reference, requiring

import classifier
from classifier import Study, StudyError
from classifier.files import study_file
from classifier.inference import requirements
from classifier.model import designs, losses, sides


@pytest.mark.parametrize("case", json.loads((REFERENCE / "decisions.json").read_text())["losses.toml"])
def test_reference_matrices(case):
    study = reference("losses")
    result = classifier.evaluate(study, case["design"])
    for name in ("matrix", "undecided", "miss_cost"):
        np.testing.assert_allclose(getattr(result, name), case[name], rtol=0, atol=1e-9)
    np.testing.assert_array_equal(result.rule, [[0, 1, 1, 0.6], [3, 0, 0.5, 0.6], [40, 4, 0, 0.6]])
    for other in (
        classifier.evaluate(study, case["design"], "estimate"),
        classifier.simulate(study, case["design"], 20_000),
    ):
        assert (np.abs(other.outcomes - result.outcomes) < 4.5 * other.outcome_errors).all()
        assert abs(other.miss_cost - result.miss_cost) < 4.5 * other.merit_error("miss_cost")


@pytest.mark.parametrize("seed", range(6))
def test_many_blocks_equal_brute_force(seed):
    decision = {"no_decision": 0.3, "losses": {"C0": {"C1": 9, "C0": 0.1}, "C2": {"C1": 0}}}
    study = Study.checked(random_study(seed, 3, 6, 3, accuracy=1, zeros=0.2).document() | {"decision": decision})
    truth = random_study(seed + 9, 3, 6, 3) if seed % 2 else None
    result, table = classifier.evaluate(study, "S", truth=truth), [[0.1, 9, 1, 0.3], [1, 0, 1, 0.3], [1, 0, 0, 0.3]]
    np.testing.assert_allclose(result.outcomes, brute_force(study, result.design, truth, table), atol=1e-12)


@pytest.mark.parametrize(
    "score", [lambda *given, seed: classifier.evaluate(*given, "estimate", 1e-3, seed), classifier.simulate]
)
def test_the_expected_losss_error_holds_as_often_as_it_claims(score):
    study = reference("losses")
    exact, results = (
        classifier.evaluate(study, "Line").miss_cost,
        [score(study, "Line", seed=seed) for seed in range(150)],
    )
    misses, errors = np.transpose([(each.miss_cost - exact, each.merit_error("miss_cost")) for each in results])
    assert np.mean(np.abs(misses) <= 2 * errors) > 0.9
    assert errors.mean() < 2.5 * misses.std()


def test_cases_tables_and_rows_leave_the_same_objects_undecided():
    study = reference("losses")
    rows = rows_from(study, 60)
    table = classifier.classify_table(study, "Lab", rows)
    cases = [classifier.classify(study, "Lab", row) for row in rows[["Mass", "Surface", "Echo"]].to_dict("records")]
    undecided = [case.decision is None and not case.tied for case in cases]
    assert undecided == table["remark"].str.contains("No decision").tolist() == table["decision"].isna().tolist()
    assert 0 < sum(undecided) < 60
    scored = classifier.validate(study, "Lab", rows, "class")
    np.testing.assert_allclose(scored.matrix.sum(axis=1) + scored.undecided, 1)
    assert scored.undecided.min() > 0


def test_a_saved_rule_outlasts_the_file_a_rename_and_a_new_order():
    study = reference("losses")
    own = ((0, 1.5, 2, 0.7), (3, 0.25, 3, 1), (9, 8, 0, 2))
    carried = json.dumps({"rule": losses.as_rule(study, own).document()})
    saved = edited(study, "save_design", value={"Ring": "Line", "Echo": "Lab"}, name="Mine", carried=carried)
    assert designs.resolve(study_file.loads(study_file.dumps(saved)), "Mine").losses == own
    moved = edited(edited(saved, "rename", "classes", "Cracked", value="Split"), "move", "classes", "Split", value=-2)
    before, after = (classifier.evaluate(each, "Mine") for each in (saved, moved))
    np.testing.assert_allclose(after.matrix, before.matrix[np.ix_([2, 0, 1], [2, 0, 1])])
    assert after.miss_cost == pytest.approx(before.miss_cost)
    assert designs.resolve(edited(saved, "delete", "classes", "Porous"), "Mine").losses is None
    assert not classifier.evaluate(
        edited(saved, "set_limit", "decision", "no_decision", value=""), "Mine"
    ).undecided.any()


def test_losses_are_typed_pasted_cleared_and_checked():
    study, names = reference("losses"), ["Sound", "Porous", "Cracked"]
    assert "Cracked" not in edited(study, "set_loss", value="", row="Cracked", column="Sound").decision.losses
    pasted = edited(study, "paste_losses", value=["0\t1\t7\n3\t0\t3", 0, 0, names, names])
    assert pasted.decision.losses == {"Cracked": {"Sound": 40}, "Sound": {"Cracked": 7}}
    with pytest.raises(StudyError, match='Decision: There is no class "Crackd"'):
        Study.checked(study.document() | {"decision": {"losses": {"Sound": {"Crackd": 2}}}})
    with pytest.raises(StudyError, match='Loss when the truth is "Sound" and the decision "Porous": -1 is too small'):
        edited(study, "set_loss", value="-1", row="Sound", column="Porous")


@pytest.mark.parametrize(("tests", "right"), [(41, 0.85), (61, 0.88), (301, 0.68), (99, 0.6)])
def test_a_rate_that_a_demand_names_is_known_to_a_tenth_of_itself(tests, right):
    study = discrete_study([[[right, 1 - right], [1 - right, right]]] * tests)
    truth = binom.cdf(tests // 2, tests, right)
    for wanted in ({"greatest_false_alarm": {"C1": 1e-12}}, {"least_detection": {"C0": 1 - 1e-12}}):
        demanding = requiring(study, **wanted)
        result = classifier.evaluate(demanding, "S")
        assert not result.exact
        assert abs(result.matrix[0, 1] - truth) < max(4 * result.standard_error[0, 1], 1e-15) < max(0.4 * truth, 1e-14)
        assert requirements.meets(demanding.requirements, result) == (truth <= 1e-12)


def test_an_error_that_straddles_a_demand_is_said_to():
    study = discrete_study([[[0.6, 0.4], [0.4, 0.6]]] * 61)
    wanted = {"least_detection": {"C0": float(binom.sf(30, 61, 0.6))}, "forced": dict.fromkeys(study.test_names, "in")}
    found = classifier.search(requiring(study, **wanted, tune=False))
    assert found.verdict == "undetermined"
    assert found.choice.standard_error.max() < classifier.evaluate(study, "S").standard_error.max() / 3


def ruled(rule, **fields):
    designs = [{"name": "Mine", "uses": {"T0": "S"}, "rule": rule}]
    decision = {"no_decision": 0.45, "losses": {"C": {"A": 2}}}
    histograms = [[[6, 3, 1], [3, 4, 3], [1, 3, 6]]]
    return discrete_study(histograms, names=[*"ABC"], designs=designs, decision=decision, **fields)


@pytest.mark.parametrize(
    ("rule", "table"),
    [
        ({"losses": {"B": {"A": 50}}}, [[0, 1, 1, 0.45], [50, 0, 1, 0.45], [2, 1, 0, 0.45]]),
        ({"no_decision": {"B": 0.01}}, [[0, 1, 1, 0.45], [1, 0, 1, 0.01], [2, 1, 0, 0.45]]),
        ({"miss_costs": {"A": 3}}, [[0, 3, 3, 0.45], [1, 0, 1, 0.45], [2, 1, 0, 0.45]]),
        ({"miss_costs": {"C": 3}, "no_decision": {"A": 0.1}}, [[0, 1, 1, 0.1], [1, 0, 1, 0.45], [3, 3, 0, 0.45]]),
        ({"miss_costs": {"A": 3, "B": 4, "C": 5}, "tuned": True}, [[0, 3, 3], [4, 0, 4], [5, 5, 0]]),
        ({"miss_costs": {"A": 3, "B": 4}, "losses": {"C": {"B": 9}}, "tuned": True}, [[0, 3, 3], [4, 0, 4], [4, 9, 0]]),
    ],
)
def test_a_written_rule_changes_only_the_losses_that_it_gives(rule, table):
    assert classifier.evaluate(ruled(rule), "Mine").rule.tolist() == table


def test_a_copy_of_a_written_rule_stays_as_written():
    study = ruled({"losses": {"B": {"A": 50}}}, comparison={"a": {"design": "Mine"}})
    copied = edited(study, "save_design", "comparison", "a", name="Copy")
    assert copied.designs[1].rule == study.designs[0].rule


@pytest.mark.parametrize("tuned", [True, False])
def test_pins_lose_a_tuned_rule_with_a_class_and_keep_a_written_one(tuned):
    study = ruled({"losses": {"B": {"A": 50}}}, comparison={"a": {"design": "Mine"}})
    if tuned:
        study = edited(study, "set_threshold", "comparison", "a", value="0.05", **{"class": "A"})
    settings = {"design": {"T0": "S"}} | designs.carried(study, designs.resolve(study, "A"))
    study = edited(study, "pin_figure", value={"kind": "matrix", "settings": settings, "sides": "a"})
    fewer = study_file.loads(study_file.dumps(edited(study, "delete", "classes", "C")))
    [pin], expected = fewer.report.pins, None if tuned else ((0, 1, 0.45), (50, 0, 0.45))
    assert designs.resolve(fewer, "A").losses == expected
    assert designs.resolve(sides.as_pinned(fewer, pin), "A").losses == expected
    assert losses.of_rule(fewer, pin.settings.rule) == expected


def test_a_designs_rule_follows_the_names_of_its_classes():
    study = ruled({"miss_costs": {"A": 9}, "losses": {"B": {"C": 3}}, "no_decision": {"A": 2}})
    before, document, order = classifier.evaluate(study, "Mine"), study.document(), [2, 0, 1]
    moved = Study.checked(document | {"classes": [document["classes"][i] for i in order]})
    after = classifier.evaluate(moved, pickle.loads(pickle.dumps(before.design)))
    assert after.rule.tolist() == [[0, 2, 1, 0.45], [9, 0, 9, 2], [3, 1, 0, 0.45]]
    np.testing.assert_allclose(after.matrix, before.matrix[np.ix_(order, order)])
    assert designs.restored(moved, "S", **designs.carried(moved, before.design)) == after.design
    renamed = edited(study, "rename", "classes", "A", value="Z")
    with pytest.raises(StudyError, match='made for other classes: "A", "B" and "C"'):
        classifier.evaluate(renamed, before.design)
    assert classifier.evaluate(renamed, before.design.with_losses(None)).classes == ("Z", "B", "C")


def test_losses_that_cancel_every_miss_cost_are_refused():
    classes = [{"name": "C0"}, {"name": "C1", "miss_cost": 0}]
    with pytest.raises(classifier.StudyError, match="Every loss is zero"):
        discrete_study([[[3, 1], [1, 3]]], classes=classes, decision={"losses": {"C0": {"C1": 0}}})
