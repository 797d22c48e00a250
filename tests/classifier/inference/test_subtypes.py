"""Stated subtypes, against the reference values and a brute force."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, brute_force, joint_chances, reference, requiring, split_study

import classifier
from classifier import Study, StudyError
from classifier.files import study_file
from classifier.trade import doubt, tolerances
from classifier.trade.rules import curves

EXPECTED = json.loads((REFERENCE / "decisions.json").read_text())["subtypes.toml"]


def every_test(study):
    return dict.fromkeys(study.test_names, "S")


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda each: each["design"])
def test_the_reference_values(expected):
    result = classifier.evaluate(reference("subtypes"), expected["design"])
    assert result.exact
    np.testing.assert_allclose(result.matrix, expected["matrix"], atol=1e-10)
    assert result.miss_cost == pytest.approx(expected["miss_cost"], abs=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_the_exact_matrix_is_the_brute_force(seed):
    study = split_study(seed, (6, 1, 2), accuracy=[1, 0.9][seed % 2], zeros=0.3 * (seed < 4))
    np.testing.assert_allclose(
        classifier.evaluate(study, "S").matrix, brute_force(study, every_test(study)), atol=1e-12
    )
    losses = [[0, 1, 7, 0.4], [2, 0, 2, 0.4], [1, 1, 0, 0.4]]
    decision = {"no_decision": 0.4, "losses": {"K0": {"K2": 7}, "K1": {"K0": 2, "K2": 2}}}
    careful, truth = Study.checked(study.document() | {"decision": decision}), split_study(seed + 50, (1, 4, 2))
    expected = brute_force(careful, every_test(study), truth, losses)
    np.testing.assert_allclose(classifier.evaluate(careful, "S", truth=truth).outcomes, expected, atol=1e-12)
    estimate = classifier.evaluate(careful, "S", "estimate", truth=truth)
    assert (np.abs(estimate.outcomes - expected) <= 5 * estimate.outcome_errors).all()


def test_no_tests_leave_the_priors():
    study = split_study(0)
    np.testing.assert_allclose(classifier.evaluate(study, {}).matrix, brute_force(study, {}))
    np.testing.assert_allclose(classifier.evaluate(study, {}, "estimate").matrix, brute_force(study, {}))


@pytest.mark.parametrize("method", ["estimate", "simulation"])
def test_stated_errors_are_the_real_ones(method):
    study, exact = reference("subtypes"), np.array(EXPECTED[0]["matrix"])
    results = [
        classifier.simulate(study, "Line", 2000, seed)
        if method == "simulation"
        else classifier.evaluate(study, "Line", method, 2e-3, seed)
        for seed in range(60)
    ]
    scores = np.array([(each.matrix - exact) / each.standard_error for each in results])
    assert np.abs(scores.mean(axis=0)).max() < 0.5
    assert 0.5 < scores.std() < 1.2


def test_a_rare_error_is_known_to_a_tenth_of_itself():
    """Each of 16 tests is wrong one time in 30, and the two kinds of threat differ from decoys in opposite halves."""
    yes, no = [29, 1], [1, 29]
    tests = [
        {
            "name": f"T{n}",
            "states": ["a", "b"],
            "histograms": {"Decoy": no, "Threat": {"x": [yes, no][n < 8], "y": [no, yes][n < 8]}},
        }
        for n in range(16)
    ]
    document = {
        "classes": [{"name": "Decoy"}, {"name": "Threat", "subtypes": {"x": 9, "y": 1}}],
        "tests": tests,
        "suites": [{"name": "S", "sensors": {test["name"]: {"accuracy": 1} for test in tests}}],
    }
    study = requiring(Study.checked(document), least_detection={"Threat": 0.9})
    exact, estimate = (classifier.evaluate(study, "S", method).matrix[1, 0] for method in ("exact", "estimate"))
    assert exact < 1e-4
    assert estimate == pytest.approx(exact, rel=0.15)


@pytest.mark.parametrize("most_listed", [10**6, 0])
def test_the_front_is_the_brute_force(most_listed):
    study = split_study(3, (5, 2, 3), tests=6)
    found = classifier.search(study, "accuracy", most_listed=most_listed)
    for size, result in enumerate(found.by_size, 1):
        subsets = itertools.combinations(study.test_names, size)
        best = max(brute_force(study, dict.fromkeys(each, "S")).diagonal() @ study.priors for each in subsets)
        assert result.accuracy == pytest.approx(best)


def test_the_tuned_search_finds_the_cheapest_that_any_threshold_allows():
    study = requiring(split_study(5, (3, 3), tests=6), least_detection={"K0": 0.85}, greatest_false_alarm={"K0": 0.3})

    def passes(tests):
        own, other = joint_chances(study, dict.fromkeys(tests, "S"))
        order = np.argsort(other / own)
        return ((own[order].cumsum() >= 0.85) & (other[order].cumsum() <= 0.3)).any()

    cheapest = next(n for n in range(1, 7) if any(map(passes, itertools.combinations(study.test_names, n))))
    found = classifier.search(study).recommended
    assert found.cost == cheapest > 1
    np.testing.assert_allclose(found.matrix, brute_force(study, found.design, losses=found.rule), atol=1e-12)
    own, other = joint_chances(study, found.design)
    order = np.argsort(other / own)
    area = np.trapezoid([0, *own[order].cumsum()], [0, *other[order].cumsum()])
    assert curves.operating(study, found.design, "K0").area == pytest.approx(area)


def test_a_case_has_the_brute_force_posterior_evidence_and_next_test():
    study = split_study(7)

    def posterior(**states):
        chances = joint_chances(study, dict.fromkeys(states, "S")).reshape(3, *[3] * len(states))
        joint = study.priors * chances[:, *states.values()]
        return joint / joint.sum()

    given = {"T0": 2, "T1": 0, "T2": 1}
    readings = {test: f"s{state}" for test, state in given.items()}
    case = classifier.classify(study, "S", readings)
    np.testing.assert_allclose([*case.posterior.values()], posterior(**given))
    table = classifier.classify_table(study, "S", pd.DataFrame([readings]))
    np.testing.assert_allclose(table.filter(like="P(").iloc[0], posterior(**given), atol=1e-10)
    first, second = map(study.class_names.index, case.rivals)
    for test, weight in case.evidence.items():
        moved = posterior(**given) / posterior(**{name: state for name, state in given.items() if name != test})
        assert weight == pytest.approx(10 * np.log10(moved[first] / moved[second]))
    joint = study.priors[:, None] * joint_chances(study, every_test(study)).reshape(3, 3, 3, 3, 3)[:, 2, 0, 1]
    [last] = classifier.next_tests(study, "S", case)
    assert last.gain == pytest.approx((joint.max(axis=0).sum() - joint.sum(axis=1).max()) / joint.sum())


def test_subtypes_that_are_alike_change_no_analysis(vending):
    document = vending.document()
    document["classes"][0]["subtypes"] = {"Old": 1, "New": 3}
    split = Study.checked(document)

    def analyses(study):
        results = [*doubt.redraws(study, "Mechanical")[:5], *doubt.losses(study, "Mechanical").values()]
        results += [*tolerances.curves(study, "Mechanical")[0].results, *classifier.search(study).front]
        swings = doubt.swings(study, "Mechanical", "accuracy")[1]
        return [each.accuracy for each in results] + sorted(each.high - each.low for each in swings)

    np.testing.assert_allclose(analyses(split), analyses(vending), atol=1e-9)


def test_a_saved_study_has_a_line_for_each_subtype_and_keeps_its_comments():
    text = (REFERENCE / "subtypes.toml").read_text().replace("[90, 8, 2] }", "[90, 8, 2] }  # From the foundry.")
    saved = study_file.dumps(study := study_file.loads(text), text)
    assert study_file.loads(saved) == study
    assert '# From the foundry.\n"Cracked"."Open" = [10, 8, 82]\n' in saved
    assert study_file.dumps(study, saved) == saved


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Open = [10, 8, 82]", "Opened = [10, 8, 82]", 'histogram of "Cracked": There is no subtype "Opened". Did you'),
        ("Open = [10, 8, 82], ", "", 'none for the subtype "Open"'),
        ("Open = [10, 8, 82]", "Open = [10, 8]", '"Cracked", subtype "Open" has 2 values'),
        ("Open = [10, 8, 82]", "Open = [10, -8, 82]", 'histogram of "Cracked", subtype "Open", value 2: -8 is too'),
        ('"Open" = 3', '"Open" = 0', 'Class "Cracked", subtype "Open": 0 is too small'),
        ('"Sound" = [88, 9, 3]', '"Sound" = { a = [88, 9, 3] }', "This class has no subtypes"),
    ],
)
def test_a_fault_in_the_subtypes_is_named(old, new, message):
    with pytest.raises(StudyError, match=message):
        study_file.loads((REFERENCE / "subtypes.toml").read_text().replace(old, new))
