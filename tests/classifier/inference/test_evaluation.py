import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REFERENCE, brute_force, discrete_study, edited, random_study, reference

import classifier
from classifier import Study, StudyError
from classifier.inference.problem import Budget, Problem
from classifier.inference.solvers import choice
from classifier.model import designs

CASES = [
    (file[:-5], case)
    for file, cases in json.loads((REFERENCE / "confusion.json").read_text()).items()
    for case in cases
]
METHODS = [classifier.evaluate, lambda *a, **k: classifier.evaluate(*a, method="estimate", **k), classifier.simulate]
seeds = st.integers(0, 10**6)


@pytest.mark.parametrize(("name", "case"), CASES)
def test_reference_matrices(name, case):
    result = classifier.evaluate(reference(name), case["design"])
    assert result.exact
    assert not result.standard_error.any()
    np.testing.assert_allclose(result.matrix, case["matrix"], rtol=0, atol=1e-9)
    for merit in ("cost", "accuracy", "diagonal_product"):
        assert getattr(result, merit) == pytest.approx(case[merit], abs=1e-9)


def weighed(study, seed):
    """With uneven priors and miss costs, some of which are zero."""
    random = np.random.default_rng(seed)
    costs = [1, *random.choice([0, 0.5, 1, 7], len(study.classes) - 1)]
    classes = [
        {"name": name, "prior": random.uniform(0.1, 3), "miss_cost": float(cost)}
        for name, cost in zip(study.class_names, costs, strict=True)
    ]
    return Study.checked(study.document() | {"classes": classes})


def with_own_rule(study, seed):
    losses = np.random.default_rng(seed).choice([0.5, 1, 3, 20], [len(study.classes)] * 2)
    np.fill_diagonal(losses, 0)
    return designs.resolve(study, "S").with_losses(tuple(map(tuple, losses.tolist())))


@given(seeds, st.integers(2, 7), st.integers(1, 5), st.sampled_from([1, 0.8]), st.booleans(), st.booleans())
def test_exact_equals_brute_force(seed, classes, tests, accuracy, mistaken, own_rule):
    study = weighed(random_study(seed, classes, tests, accuracy=accuracy, zeros=0.4), seed)
    truth = random_study(seed + 1, classes, tests, zeros=0.2) if mistaken else None
    design = with_own_rule(study, seed) if own_rule else designs.resolve(study, "S")
    result = classifier.evaluate(study, design, truth=truth)
    assert result.exact
    np.testing.assert_allclose(result.matrix, brute_force(study, design, truth, design.losses), atol=1e-12)


@pytest.mark.parametrize("score", METHODS[1:])
@pytest.mark.parametrize("seed", range(4))
def test_every_solver_decides_by_a_designs_own_rule(score, seed):
    study = weighed(random_study(seed, 4, 4, zeros=0.3, accuracy=1), seed)
    result = score(study, design := with_own_rule(study, seed))
    assert result.design == design != designs.resolve(study, "S")
    expected = brute_force(study, design, losses=design.losses)
    assert (np.abs(result.matrix - expected) < 4.5 * result.standard_error).all()


def test_a_design_is_frozen_hashable_and_still_a_mapping(vending):
    design = classifier.evaluate(vending, {"Material": "Electronic", "Weight": "Mechanical"}).design
    assert json.dumps(design) == '{"Weight": "Mechanical", "Material": "Electronic"}'
    assert design == {"Material": "Electronic", "Weight": "Mechanical"}
    assert {design: 1}[pickle.loads(pickle.dumps(design))] == 1
    assert design.label() == "Mechanical: Weight; Electronic: Material"
    with pytest.raises(TypeError, match="frozen"):
        design["Weight"] = "Electronic"
    dearer = edited(vending, "set_number", "suites", "Mechanical", "cost", value=vending.suite("Mechanical").cost + 5)
    assert classifier.evaluate(dearer, design).cost == design.cost + 5


def test_exact_equals_brute_force_on_many_blocks_full_of_ties():
    weights = np.random.default_rng(3).integers(1, 4, (5, 1, 6))
    study = discrete_study([[np.roll(row[0], shift) for shift in (0, 1, 1, 2)] for row in weights])
    result = classifier.evaluate(study, "S")
    np.testing.assert_allclose(result.matrix, brute_force(study, result.design), atol=1e-12)


@given(seeds)
def test_reordering_classes_only_permutes(seed):
    study, order = random_study(seed, 4, zeros=0.5, accuracy=1), np.random.default_rng(seed).permutation(4)
    shuffled = Study.checked(study.document() | {"classes": [{"name": study.class_names[i]} for i in order]})
    expected = classifier.evaluate(study, "S").matrix[np.ix_(order, order)]
    np.testing.assert_allclose(classifier.evaluate(shuffled, "S").matrix, expected, atol=1e-12)


@pytest.mark.parametrize("scale", [1e-9, 1e3, 1e12])
def test_units_do_not_matter(vending, scale):
    document = vending.document()
    for test in document["tests"][:3]:
        test["edges"] = [edge * scale for edge in test["edges"]]
    for sensor in document["suites"][1]["sensors"].values():
        sensor |= {kind: sensor[kind] * scale for kind in ("sigma", "plus_minus") if kind in sensor}
    for suite in vending.design_names:
        np.testing.assert_allclose(
            classifier.evaluate(Study.checked(document), suite).matrix,
            classifier.evaluate(vending, suite).matrix,
            atol=1e-10,
        )


@pytest.mark.parametrize("score", METHODS)
def test_ties_are_shared(score):
    twins = discrete_study([[[1, 2], [1, 2]]])
    np.testing.assert_allclose(score(twins, "S").matrix, 0.5)
    np.testing.assert_allclose(score(random_study(0), {}).matrix, 1 / 3)


@pytest.mark.parametrize("score", METHODS)
def test_readings_that_rule_out_every_class_tie_and_impossible_ones_are_set_aside(score):
    believed = discrete_study([[[1, 0, 0], [0, 1, 0]]] * 2)
    truth = discrete_study([[[1, 0, 0], [0, 0, 1]], [[0, 1, 0], [0, 1, 0]]])
    np.testing.assert_allclose(score(believed, "S", truth=truth).matrix, [[0.5, 0.5], [0, 1]])


def test_truth_gives_the_priors_and_the_study_the_costs(vending):
    truth = edited(
        edited(vending, "set_number", "classes", "Coin", "prior", value=2),
        "set_number",
        "suites",
        "Mechanical",
        "cost",
        value=99,
    )
    plain, result = classifier.evaluate(vending, "Mechanical"), classifier.evaluate(vending, "Mechanical", truth=truth)
    np.testing.assert_allclose(result.matrix, plain.matrix)
    assert result.accuracy == pytest.approx(plain.detection @ [0.5, 0.25, 0.25])
    assert result.cost == 4.5
    with pytest.raises(StudyError, match="other states or edges"):
        classifier.evaluate(
            vending, "Mechanical", truth=edited(vending, "set_edges", "tests", "Weight", value="0 4 5 6 9")
        )


def test_per_class_figures_by_hand():
    study = discrete_study(
        [[[0.9, 0.1], [0.2, 0.8]]], classes=[{"name": "C0", "prior": 3}, {"name": "C1", "miss_cost": 2}]
    )
    result = classifier.evaluate(study, "S")
    np.testing.assert_allclose(result.per_class(), [[0.9, 0.2, 2.7 / 2.9], [0.8, 0.1, 0.8 / 1.1]])
    assert result.miss_cost == pytest.approx(0.75 * 0.1 + 0.25 * 2 * 0.2)
    assert result.frame().loc["C1", "C0"] == pytest.approx(0.2)


@pytest.mark.parametrize(
    "score",
    [
        lambda study, seed: classifier.evaluate(study, "Coarse", method="estimate", precision=4e-3, seed=seed),
        lambda study, seed: classifier.simulate(study, "Coarse", runs=2000, seed=seed),
    ],
)
def test_errors_hold_as_often_as_they_claim(score):
    study = reference("ten-tests")
    exact, results = classifier.evaluate(study, "Coarse"), [score(study, seed) for seed in range(200)]
    cells = np.mean([np.abs(each.matrix - exact.matrix) <= 2 * each.standard_error for each in results])
    products = np.mean(
        [abs(each.diagonal_product - exact.diagonal_product) <= 2 * each.diagonal_product_error for each in results]
    )
    assert 0.92 < cells < 0.99
    assert 0.9 < products < 0.99


def test_rare_errors_have_honest_error_bars():
    study = discrete_study([[[0.97, 0.03], [0.03, 0.97]]] * 11)
    exact = classifier.evaluate(study, "S").matrix
    results = [classifier.evaluate(study, "S", method="estimate", seed=seed) for seed in range(40)]
    assert np.mean([np.abs(each.matrix - exact) <= 2 * each.standard_error for each in results]) > 0.93


@pytest.mark.parametrize("design", ["Mechanical", "Electronic"])
def test_simulation_agrees_for_every_kind_of_sensor(vending, design):
    simulated = classifier.simulate(vending, design, runs=200_000)
    assert (np.abs(simulated.matrix - classifier.evaluate(vending, design).matrix) < 4 * simulated.standard_error).all()
    np.testing.assert_allclose(simulated.counts.sum(axis=1), 200_000)


def test_estimate_under_another_truth_agrees_with_exact():
    study, truth = random_study(1, 4, 8, zeros=0.2, accuracy=1), random_study(2, 4, 8)
    estimate = classifier.evaluate(study, "S", method="estimate", precision=5e-4, truth=truth)
    assert estimate.standard_error.max() <= 5e-4
    assert (
        np.abs(estimate.matrix - classifier.evaluate(study, "S", truth=truth).matrix) < 4 * estimate.standard_error
    ).all()


def test_five_hundred_tests_match_the_binomial():
    from scipy.stats import binom

    study = discrete_study([[[0.52, 0.48], [0.48, 0.52]]] * 500)
    result = classifier.evaluate(study, "S", precision=2e-3)
    assert not result.exact
    assert result.matrix[0, 0] == pytest.approx(binom.sf(250, 500, 0.52) + binom.pmf(250, 500, 0.52) / 2, abs=8e-3)
    np.testing.assert_array_equal(result.matrix, classifier.evaluate(study, "S", precision=2e-3).matrix)
    with pytest.raises(StudyError, match="too many to sum"):
        classifier.evaluate(study, "S", method="exact")


def test_runs_needed_corrects_the_papers_claim():
    assert classifier.runs_needed(np.array([[0.5]]), 0.026, 0.9) == pytest.approx(1000, abs=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: classifier.evaluate(s, "Mechanicl"), 'Did you mean "Mechanical"'),
        (lambda s: classifier.evaluate(s, {"Bounce angle": "Mechanical"}), "has no sensor for"),
        (lambda s: classifier.evaluate(s, {"Weight": ["Mechanical", "Fine"]}), "grade"),
        (lambda s: classifier.evaluate(s, 3), "not a design"),
        (lambda s: classifier.evaluate(s, {}, method="guess"), "no method"),
        (lambda s: classifier.evaluate(s, {}, precision=0), "too fine"),
        (lambda s: classifier.simulate(s, {}, runs=10**9), "whole number from 1"),
        (lambda s: classifier.simulate(s, {}, seed=-1), "seed"),
    ],
)
def test_bad_requests_name_the_remedy(vending, call, message):
    with pytest.raises(StudyError, match=message):
        call(vending)


def test_satellite_lands_near_the_paper_and_accuracy_matters(satellite):
    printed = {"Co-orbital": [487, 433, 435, 402, 365], "Ground": [457, 417, 405, 376, 347]}
    for suite, counts in printed.items():
        result = classifier.evaluate(satellite, suite)
        assert result.exact
        np.testing.assert_allclose(result.detection, np.array(counts) / 500, atol=0.05)
    for test in ("Length", "Velocity change", "Perigee altitude"):
        ends = [
            edited(satellite, "set_number", "suites", "Co-orbital", "sensors", test, "tolerance", value=end)
            for end in (0, 1)
        ]
        tight, loose = (classifier.evaluate(each, "Co-orbital").diagonal_product for each in ends)
        assert tight - loose >= 0.02
    assert designs.resolve(satellite, {"Length": "Ground", "Heat shield": "Ground"}).cost == 6 + 2 + 1


def test_the_roughest_estimate_holds_its_error_too():
    study = random_study(3, classes=12, tests=5, states=4)
    uses = designs.resolve(study, "S")
    exact, problem = classifier.evaluate(study, "S"), Problem.of(study, uses)
    rough = [choice.solve(problem, Budget(0, 1, seed=seed)) for seed in range(100)]
    assert rough[0].draws[0] == 256
    assert np.mean([np.abs(each.matrix - exact.matrix) <= 2 * each.standard_error for each in rough]) > 0.93
    assert np.mean([abs(each.accuracy - exact.accuracy) <= 2 * each.accuracy_error for each in rough]) > 0.88
