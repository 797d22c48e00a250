"""Tolerances, doubt and worth, each against `evaluate` on a study changed by hand."""

import numpy as np
import pytest
from support import edited, random_study, reference, requiring

import classifier
from classifier import Study
from classifier.inference.measures import Measure
from classifier.trade import doubt, tolerances, worth


def with_error(study, suite, test, value):
    kind = study.sensor(test, suite).kind.name
    return edited(study, "set_value", "suites", suite, "sensors", test, kind, value=value)


def with_histograms(study, histograms):
    document = study.document()
    for test in document["tests"]:
        test["histograms"] = dict(zip(study.class_names, histograms[test["name"]].tolist(), strict=True))
    return Study.checked(document)


def test_curves_and_pairs(vending):
    for curve in tolerances.curves(vending, "Electronic"):
        expected = classifier.evaluate(with_error(vending, "Electronic", curve.test, curve.levels[7]), "Electronic")
        np.testing.assert_allclose(curve.results[7].matrix, expected.matrix)
    xs, ys, results = tolerances.pair(vending, "Electronic", "Weight", "Material")
    both = with_error(with_error(vending, "Electronic", "Weight", xs[2]), "Electronic", "Material", ys[5])
    np.testing.assert_allclose(results[5][2].matrix, classifier.evaluate(both, "Electronic").matrix)


def test_a_matrix_sensor_runs_from_perfect_to_guessing(vending):
    curve = tolerances.curves(vending, "Mechanical")[2]
    perfect = with_error(vending, "Mechanical", "Material", np.eye(3).tolist())
    np.testing.assert_allclose(curve.results[0].matrix, classifier.evaluate(perfect, "Mechanical").matrix)
    without = classifier.evaluate(vending, {"Weight": "Mechanical", "Diameter error": "Mechanical"})
    np.testing.assert_allclose(curve.results[-1].matrix, without.matrix)


def test_the_loosest_tolerance_stops_at_the_first_failure_though_a_looser_one_passes():
    study = edited(reference("looser-is-better"), "set_limit", "requirements", "required_merit", value=0.305)

    def product(tolerance):
        return classifier.evaluate(with_error(study, "Looser", "Length", tolerance), "Looser").diagonal_product

    loosest = tolerances.loosest(study, "Looser").each["Length"].loosest
    assert product(0.7) > 0.305 > product(0.6)
    assert loosest < 0.6
    assert min(map(product, np.linspace(0, loosest, 60))) >= 0.305 > product(loosest + 0.005)
    beyond = tolerances.loosest(study, "Looser").each["Length"].beyond
    assert 0.6 < beyond.tightest < 0.7 < beyond.loosest
    assert product(beyond.tightest) >= 0.305 > product(beyond.tightest - 0.005)


def test_bins_are_called_coarse_only_when_a_perfect_sensor_would_gain_nothing(satellite):
    limits = tolerances.loosest(
        satellite, {"Length": "Co-orbital", "Perigee altitude": "Ground", "Velocity change": "Ground"}
    )
    assert [limits.each[test].coarse_bins for test in ("Length", "Velocity change")] == [True, False]


def test_all_errors_together():
    study = edited(reference("grades"), "set_limit", "requirements", "required_merit", value=0.6)
    limits = tolerances.loosest(study, "Best")
    products = []
    for factor in (limits.together.loosest, limits.together.loosest + 0.05):
        worse = with_error(
            with_error(study, "Inspector", "Length", 0.02 * factor), "Inspector", "Shield", max(1 - 0.2 * factor, 0.5)
        )
        products.append(classifier.evaluate(worse, "Inspector").diagonal_product)
    assert products[0] >= 0.6 > products[1]


def test_redraws_are_dirichlet_paired_and_scored_as_another_truth(vending):
    draws = {test.name: doubt.redrawn(vending, test, 200) for test in vending.tests}
    many = doubt.redrawn(vending, vending.test("Material"), 50_000)[:, 0]
    centre = 0.98 * np.array([1, 0, 0]) + 0.02 / 3
    np.testing.assert_allclose(many.mean(axis=0), centre, atol=5e-4)
    np.testing.assert_allclose(many.var(axis=0), centre * (1 - centre) / 51, rtol=0.1)
    truth = with_histograms(vending, {test: each[17] for test, each in draws.items()})
    results = [doubt.redraws(vending, design) for design in vending.design_names]
    for design, found in zip(vending.design_names, results, strict=True):
        np.testing.assert_allclose(
            found[17].matrix, classifier.evaluate(vending, design, truth=truth).matrix, atol=1e-6
        )
    assert doubt.chance_of_beating(results[1], results[0], "miss_cost") > 0.95
    assert doubt.chance_of_beating(results[0], results[0], "accuracy") == 0.5


def test_a_tornado_bar_matches_redrawing_that_histogram_alone(vending):
    stated, swings = doubt.swings(vending, "Mechanical", "diagonal_product")
    swing = next(each for each in swings if (each.test, each.of_class) == ("Weight", "Slug"))
    truths = (
        edited(vending, "set_value", "tests", "Weight", "histograms", "Slug", value=row.tolist())
        for row in doubt.redrawn(vending, vending.test("Weight"), 400)[:, 1]
    )
    moves = [
        classifier.evaluate(vending, "Mechanical", truth=truth).diagonal_product - stated.diagonal_product
        for truth in truths
    ]
    assert [swing.low, swing.high] == pytest.approx(np.quantile(moves, [0.05, 0.95]))


def test_losses():
    study = reference("grades")
    worse, perfect = (
        with_error(with_error(study, "Inspector", "Length", length), "Inspector", "Shield", shield)
        for length, shield in ((0.3, 0.7), (0, 1))
    )
    expected = [(study, None), (worse, None), (study, worse), (perfect, study)]
    for found, (rule, truth) in zip(doubt.losses(study, "Inspector").values(), expected, strict=True):
        np.testing.assert_allclose(found.matrix, classifier.evaluate(rule, "Inspector", truth=truth).matrix)


def test_worth_alone_dropped_and_added():
    whole, tests = worth.worth(reference("greedy-fails"), {"T1": "Perfect", "T2": "Perfect"})
    assert whole.diagonal_product == pytest.approx(0.7)
    assert (tests[0].alone.diagonal_product, tests[0].dropped.diagonal_product) == pytest.approx((0.7, 0.6))
    assert (tests[2].dropped, tests[2].changes[0].diagonal_product) == (None, pytest.approx(0.84))


def test_the_first_redraws_are_the_first_of_all_and_class_priors_can_be_doubted(vending):
    every, first = doubt.redraws(vending, "Mechanical"), doubt.first_redraws(vending, "Mechanical")
    for rough, fine in zip(first, every, strict=False):
        assert (np.abs(rough.matrix - fine.matrix) <= 5 * (rough.standard_error + fine.standard_error) + 1e-12).all()
    doubted = doubt.redraws(edited(vending, "set_limit", "doubt", "prior_observations", value=9), "Mechanical")
    np.testing.assert_array_equal([each.matrix for each in doubted], [each.matrix for each in every])
    shares, stated = np.array([each.priors[0] for each in doubted]), vending.priors[0]
    deviation = np.sqrt(stated * (1 - stated) / 10)  # Of a Dirichlet distribution.
    assert shares.mean() == pytest.approx(stated, abs=4 * deviation / np.sqrt(len(shares)))
    assert shares.std() == pytest.approx(deviation, rel=0.25)


def test_tiny_products_are_compared_by_size_and_redraws_may_rule_out_every_class():
    study = random_study(0, classes=40, tests=4, states=6, accuracy=1, zeros=0.2)
    whole, less = (
        doubt.redraws(study, dict.fromkeys(tests, "S")) for tests in (study.test_names, study.test_names[:3])
    )
    assert max(each.diagonal_product for each in (*whole, *less)) < 1e-12
    wins = np.mean([a.diagonal_product > b.diagonal_product for a, b in zip(whole, less, strict=True)])
    assert doubt.chance_of_beating(whole, less, "diagonal_product") == wins > 0.9


def test_a_tornado_of_one_false_alarm_matches_redrawing_a_histogram_alone(vending):
    measure, test = Measure("false_alarm", "Coin"), vending.test("Weight")
    stated, swings = doubt.swings(vending, "Mechanical", measure)
    [swing] = [each for each in swings if (each.test, each.of_class) == ("Weight", "Slug")]
    truths = (
        edited(vending, "set_value", "tests", "Weight", "histograms", "Slug", value=drawn[1].tolist())
        for drawn in doubt.redrawn(vending, test, 400)
    )
    alarms = [classifier.evaluate(vending, "Mechanical", truth=truth).false_alarm[0] for truth in truths]
    np.testing.assert_allclose([swing.low, swing.high], np.quantile(alarms, [0.05, 0.95]) - stated.false_alarm[0])


def test_a_rule_that_always_raises_the_alarm_meets_its_demand_with_a_margin(vending):
    study = requiring(vending, least_detection={"Slug": 0.8}, margin=0.01)
    always = classifier.evaluate(study, "Mechanical").design.with_losses(((0, 0, 1), (1, 0, 1), (1, 0, 0)))
    assert classifier.evaluate(study, always).false_alarm[1] > 0.99
    assert tolerances.loosest(study, always).met
