"""What correlation between the tests would cost, against a simulation of correlated normal scores."""

import numpy as np
import pytest
from scipy.stats import norm
from support import discrete_study, edited, reference, split_study

import classifier
from classifier import StudyError
from classifier.trade import correlation, doubt


def simulated_detection(chances, rho):
    """Of the first of two classes, whose states are listed from the least to the most like it."""
    random, (own, other) = np.random.default_rng(0), np.swapaxes(chances, 0, 1)
    scores = random.multivariate_normal(np.zeros(len(own)), np.where(np.eye(len(own)), 1, rho), 400_000).T
    states = [np.searchsorted(each.cumsum(), norm.cdf(score)) for each, score in zip(own, scores, strict=True)]
    return np.mean(sum(np.log(a / b)[state] for a, b, state in zip(own, other, states, strict=True)) > 0)


@pytest.mark.parametrize("tests", [3, 9])
def test_the_curve_agrees_with_correlated_normal_scores(tests):
    chances = np.random.default_rng(tests).dirichlet([4] * 3, (tests, 2))
    ordered = np.take_along_axis(chances, np.argsort(chances[:, :1] / chances[:, 1:]), axis=2)
    curve = correlation.curve(discrete_study(chances), "S")
    for rho in (0, 0.2, 0.5, 0.8):
        error = 3 * np.hypot(8e-4, curve[rho].standard_error[0, 0])
        assert curve[rho].detection[0] == pytest.approx(simulated_detection(ordered, rho), abs=error)
    assert curve[0.8].accuracy < curve[0.2].accuracy < curve[0].accuracy


def test_the_truth_keeps_every_histogram_and_gives_the_curve():
    study = reference("subtypes")
    truth = correlation.truth(study, 0.5)
    for stated, true in zip(study.tests, truth.tests, strict=True):
        np.testing.assert_allclose(truth.probabilities(true), study.probabilities(stated), atol=1e-7)
    expected = correlation.curve(study, "Lab")[0.5].matrix
    np.testing.assert_allclose(classifier.evaluate(study, "Lab", truth=truth).matrix, expected, atol=1e-12)
    simulated = classifier.simulate(study, "Lab", 20_000, truth=truth)
    assert (np.abs(simulated.matrix - expected) < 4 * simulated.standard_error).all()
    with pytest.raises(StudyError, match=r"0\.9 or less"):
        correlation.truth(study, 0.95)


def test_a_truth_may_have_more_subtypes_than_a_study():
    study = split_study(0, (60, 60), tests=3)
    truth = correlation.truth(study, 0.5)
    assert truth.subtypes.size > 1000
    assert classifier.evaluate(study, "S", truth=truth).accuracy == pytest.approx(
        correlation.curve(study, "S")[0.5].accuracy
    )


def test_redraws_have_the_study_s_correlation():
    study = reference("subtypes")
    for field, value in {"correlation": 0.45, "observations": 1e9, "room": 0, "redraws": 20}.items():
        study = edited(study, "set_number", "doubt", field, value=value)
    curve = correlation.curve(study, "Lab")
    assert curve[0].accuracy - curve[0.45].accuracy > 0.005
    assert [each.accuracy for each in doubt.redraws(study, "Lab")] == pytest.approx(
        [curve[0.45].accuracy] * 20, abs=2e-4
    )
