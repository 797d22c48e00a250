"""Tuned searches, against a brute force that solves a linear programme for every design."""

import itertools
import json

import numpy as np
import pytest
from samples import gaussian_rows
from scipy.optimize import linprog
from support import REFERENCE, brute_force, discrete_study, edited, joint_chances, random_study, reference, requiring

import classifier
from classifier import Study
from classifier.model import designs, losses
from classifier.trade import doubt, tolerances
from classifier.trade.rules import curves, thresholds
from layouts import rules

ANSWERS = json.loads((REFERENCE / "decisions.json").read_text())
WEAPON = "Orbital weapon"


def priced(seed, classes=3, tests=5, **fields):
    random, document = np.random.default_rng(seed), random_study(seed, classes, tests, 4).document()
    for each in document["classes"]:
        each["prior"] = random.uniform(1, 3)
    for sensor in document["suites"][0]["sensors"].values():
        sensor["cost"] = int(random.integers(1, 9))
    return Study.checked(document | fields)


def every_design(study):
    subsets = (
        tests for size in range(1, len(study.tests) + 1) for tests in itertools.combinations(study.test_names, size)
    )
    return [designs.resolve(study, dict.fromkeys(tests, "S")) for tests in subsets]


def rates(study, matrix):
    others = study.priors[:, None] * (1 - np.eye(len(matrix)))
    return matrix.diagonal(), (others * matrix[:, : len(matrix)]).sum(axis=0) / others.sum(axis=0)


def best_margin(study, design, least, most):
    """That any rule leaves on the demands, even one that tosses coins. Demands are by the class's number."""
    chances = joint_chances(study, design)
    classes, readings = chances.shape

    def deciding(j, weights):
        return np.outer(weights @ chances, np.eye(classes)[j]).ravel()

    rows = [[*-deciding(n, np.eye(classes)[n]), 1] for n in least]
    for n in most:
        others = study.priors * (np.arange(classes) != n)
        rows.append([*deciding(n, others / others.sum()), 1])
    whole = np.column_stack([np.kron(np.eye(readings), np.ones(classes)), np.zeros(readings)])
    limits, bounds = (
        [*(-each for each in least.values()), *most.values()],
        [(0, 1)] * (classes * readings) + [(None, None)],
    )
    return -linprog([0] * (classes * readings) + [-1], rows, limits, whole, np.ones(readings), bounds).fun


@pytest.mark.parametrize("seed", range(12))
def test_the_recommendation_is_no_dearer_than_a_linear_programme_finds(seed):
    study = priced(seed)
    least, most = {0: 0.8, **({2: 0.55} if seed % 2 else {})}, {0: 0.2, **({1: 0.15} if seed % 3 else {})}
    by_name = ({f"C{n}": value for n, value in each.items()} for each in (least, most))
    found = classifier.search(requiring(study, least_detection=next(by_name), greatest_false_alarm=next(by_name)))
    margins = [(design.cost, best_margin(study, design, least, most)) for design in every_design(study)]
    # With few joint readings, a fixed rule can fall a little short of one that tosses coins.
    at_best, at_worst = (
        min((cost for cost, margin in margins if margin >= room), default=np.inf) for room in (0, 0.01)
    )
    assert at_best <= (found.recommended.cost if found.recommended else np.inf) <= at_worst
    assert found.exhaustive
    if found.recommended:
        matrix = brute_force(study, found.choice.design, losses=found.choice.rule)
        detection, false_alarm = rates(study, matrix)
        assert all(detection[n] >= each for n, each in least.items())
        assert all(false_alarm[n] <= each for n, each in most.items())
        np.testing.assert_allclose(classifier.evaluate(study, found.choice.design).matrix, matrix, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "key"), [("tuned", "a fixed rule meets them at"), ("rare", "a fixed rule meets the demands at")]
)
def test_reference_costs(name, key):
    study, answers = reference(name), ANSWERS[f"{name}.toml"]
    found = classifier.search(study)
    assert (found.recommended.cost, found.verdict, found.settled) == (answers[key], "met", True)
    stated = classifier.search(edited(study, "set_value", "requirements", "tune", value=False))
    assert (stated.recommended and stated.recommended.cost, stated.settled) == (
        answers["the stated rule needs"],
        True,
    )


def test_four_ground_sensors_do_for_the_satellite(satellite):
    study = requiring(satellite, least_detection={WEAPON: 0.95}, greatest_false_alarm={WEAPON: 0.05})
    result = classifier.search(study).recommended
    assert (result.cost, result.exact) == (15, True)
    assert result.detection[0] >= 0.95
    assert result.false_alarm[0] <= 0.05
    simulated = classifier.simulate(study, result.design, runs=50_000)
    assert (np.abs(simulated.matrix - result.matrix) < 4.5 * simulated.standard_error).all()


def test_the_stated_rule_is_kept_if_it_will_do_and_else_the_best_merit_is_taken():
    study = requiring(priced(3, tests=4), forced=dict.fromkeys(["T0", "T1", "T2", "T3"], "in"), merit="accuracy")
    stated = classifier.evaluate(study, "S")
    wanted = study.requirements.document() | {"greatest_false_alarm": {"C0": 0.6}}
    easy = classifier.search(requiring(study, **wanted, least_detection={"C0": stated.detection[0] - 0.01}))
    assert easy.recommended.design.losses is None
    least = float(stated.detection[0] + 1) / 2
    tuned = classifier.search(requiring(study, **wanted, least_detection={"C0": least})).recommended
    weighed = (
        brute_force(study, stated.design, losses=losses.of_miss_costs(np.array([cost, 1, 1])))
        for cost in np.geomspace(1, 30, 60)
    )
    assert tuned.accuracy >= max(each.diagonal() @ study.priors for each in weighed if each[0, 0] >= least) - 0.004


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("side", ["least_detection", "greatest_false_alarm"])
def test_a_one_sided_demand_is_never_met_by_reading_nothing(seed, side):
    study = priced(seed, 2)
    found = classifier.search(requiring(study, **{side: {"C0": 0.9 if side == "least_detection" else 0.1}}))
    [limit], errors = found.selection.open_side, {}
    for design in every_design(study):
        chances = joint_chances(study, design)
        missed, raised = np.cumsum(chances[:, np.argsort(chances[0] / chances[1])], axis=1) * [[1], [-1]] + [[0], [1]]
        allowed, other = (missed, raised) if side == "least_detection" else (raised, missed)
        errors[design] = other[allowed <= 0.1].min(initial=1)
    bound = 0.05 if min(errors.values()) <= 0.05 else 1.1 * min(errors.values())
    assert limit.allowance == pytest.approx(bound, rel=0.02)
    assert found.recommended.cost == min(design.cost for design, error in errors.items() if error <= limit.allowance)


def test_sensors_that_tell_nothing_are_not_recommended_for_a_one_sided_demand():
    found = classifier.search(requiring(discrete_study([[[1, 1], [1, 1]]]), least_detection={"C0": 0.9}))
    assert (found.recommended, found.verdict) == (None, "missed")


def test_a_limit_on_the_undecided_is_met_by_the_rule_alone():
    study = reference("losses")
    free, found = (
        classifier.search(study, "miss_cost").choice,
        classifier.search(requiring(study, merit="miss_cost", greatest_undecided=0.05)),
    )
    assert free.undecided @ study.priors > 0.05 >= found.recommended.undecided @ study.priors
    assert dict(found.choice.design) == free.design


def test_a_confidence_is_met_by_the_designs_own_redraws():
    wanted = {"least_detection": {"C0": 0.7}, "greatest_false_alarm": {"C0": 0.3}}
    study = priced(5, tests=6)
    plain, sturdy = (classifier.search(requiring(study, **wanted, **more)) for more in ({}, {"confidence": 0.9}))

    def share(found):
        redraws = doubt.redraws(requiring(study, **wanted), found.recommended.design)
        return np.mean([each.detection[0] >= 0.7 and each.false_alarm[0] <= 0.3 for each in redraws])

    assert share(plain) < 0.9 <= share(sturdy) == sturdy.selection.share
    assert not sturdy.exhaustive


def test_with_shuffled_labels_a_tuned_design_scores_at_chance():
    gains = []
    for seed in range(6):
        frame = gaussian_rows(450, seed, tests=5, gap=0)
        study = requiring(classifier.fit(frame, "label").study, least_detection={"a": 0.8})
        gains.append(classifier.search(study, data=frame).quoted.detection.mean() - 0.5)
    assert abs(np.mean(gains)) < 0.03


def test_the_operating_curve_has_each_thresholds_rates_and_their_area():
    study = priced(2, tests=3)
    curve, chances = curves.operating(study, "S", "C1"), joint_chances(study, designs.resolve(study, "S"))
    for n in range(1, len(curve.thresholds), 7):
        rule = curves.threshold_rule(study, "C1", curve.thresholds[n])
        detection, false_alarm = rates(study, brute_force(study, designs.resolve(study, "S"), losses=rule))
        assert (detection[1], false_alarm[1]) == pytest.approx((curve.detection[n], curve.false_alarm[n]))
        assert thresholds.of_class(np.array(rule), 1) == pytest.approx([curve.thresholds[n]] * 2, rel=1e-3)
    posterior, others = chances[1] / (study.priors @ chances), np.average(chances[[0, 2]], 0, study.priors[[0, 2]])
    assert curve.area == pytest.approx(chances[1] @ (np.sign(posterior[:, None] - posterior) + 1) / 2 @ others)


def test_the_curve_of_the_undecided_agrees_with_each_loss_of_not_deciding():
    study = priced(4, tests=3)
    curve = curves.undecided(study, "S")
    for n in range(0, len(curve.undecided), 9):
        result = classifier.evaluate(
            edited(study, "set_limit", "decision", "no_decision", value=curve.no_decision[n]), "S"
        )
        share = result.undecided @ study.priors
        assert (share, result.accuracy / (1 - share)) == pytest.approx(
            (curve.undecided[n], curve.accuracy[n]), abs=1e-12
        )


def test_the_stated_thresholds_by_hand():
    assert thresholds.of_class(losses.of_miss_costs(np.array([3.0, 1, 1])), 0) == pytest.approx((1 / 7, 1 / 4))


def test_a_threshold_leaves_the_other_outcomes_to_the_stated_losses():
    study = reference("losses")
    line = designs.resolve(study, "Line")
    stated = classifier.evaluate(study, line)
    for threshold in (0.1, 0.399, 0.9):
        moved = classifier.evaluate(study, line.with_losses(curves.threshold_rule(study, "Cracked", threshold)))
        np.testing.assert_allclose(moved.matrix[:, 0], stated.matrix[:, 0], atol=1e-12)


def test_the_closest_rule_still_tells_apart_the_classes_that_no_demand_names():
    wanted = {"least_detection": {"Cracked": 0.9}, "greatest_false_alarm": {"Cracked": 0.1}, "greatest_undecided": 0.05}
    study = requiring(reference("losses"), **wanted)
    found = classifier.search(study)
    assert found.verdict == "missed"
    assert found.choice.detection[0] > 5 * found.choice.matrix[0, 1]
    assert not found.choice.rule.diagonal().any()


def test_an_error_curve_passes_through_the_sensor_as_specified():
    study = reference("losses")
    for curve in tolerances.curves(study, "Lab"):
        result = curve.results[np.abs(curve.levels - curve.current).argmin()]
        np.testing.assert_allclose(result.matrix, classifier.evaluate(study, "Lab").matrix, atol=1e-12)


def test_a_class_added_after_tuning_is_treated_like_those_that_no_demand_names():
    study = requiring(classifier.example("satellite"), least_detection={WEAPON: 0.95})
    design = classifier.search(study).choice.design
    carried = json.dumps({"rule": losses.as_rule(study, design.losses).document()})
    more = edited(
        edited(study, "save_design", value=design, name="Mine", carried=carried), "add", "classes", value="Debris"
    )
    tuned, stated = (classifier.evaluate(more, each) for each in ("Mine", dict(design)))
    assert thresholds.of_class(tuned.rule, 0) == pytest.approx(
        thresholds.of_class(np.array(design.losses), 0), abs=0.005
    )
    assert tuned.accuracy > stated.accuracy - 0.03


@pytest.mark.parametrize(
    ("threshold", "words"),
    [
        (0.2, "decide Communications when its chance is above 20%"),
        (0.9, "decide Communications when its chance is above 90%"),
        (0.00123, "decide Communications when its chance is above 0.123%"),
        (0, "decide Communications whenever it is possible"),
        (1, "never decide Communications"),
    ],
)
def test_a_rule_in_words_names_the_class_whose_threshold_was_set(threshold, words):
    study = classifier.example("satellite")
    design = designs.resolve(study, "Ground").with_losses(curves.threshold_rule(study, "Communications", threshold))
    assert rules.in_words(study, design) == f"Its rule: {words}; otherwise take the choice that risks least."


def test_the_operating_curve_keeps_its_detail_where_errors_are_rare():
    study = reference("rare")
    curve = curves.operating(study, dict.fromkeys(study.test_names[:9], "S"), "Threat")
    for power in range(6, 11):
        assert np.any((10.0 ** -(power + 1) < curve.false_alarm) & (curve.false_alarm <= 10.0**-power)), power


def test_a_share_of_redraws_is_never_passed_by_a_rule_that_reads_nothing(satellite):
    study = requiring(satellite, least_detection={"Orbital weapon": 0.95}, confidence=0.9)
    found = classifier.search(study).recommended
    assert found.false_alarm[0] <= 0.05
    assert np.mean([each.detection[0] >= 0.95 for each in doubt.redraws(study, found.design)]) >= 0.9


def test_the_loosest_errors_of_a_rule_tuned_to_one_side_hold_the_other_too(satellite):
    study = requiring(satellite, least_detection={"Orbital weapon": 0.95})
    tuned = classifier.search(study).recommended
    limits = tolerances.loosest(study, tuned.design)
    assert limits.met
    assert limits.demands.greatest_false_alarm == {"Orbital weapon": round(max(0.05, 1.1 * tuned.false_alarm[0]), 3)}
