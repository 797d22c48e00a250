"""The kernels that work in single precision, against plain NumPy in double on the very same draws."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from support import discrete_study

import classifier
from classifier.inference.problem import Problem
from classifier.inference.solvers import tallies, tilting
from classifier.model import designs
from classifier.support.ranking import ranking
from classifier.trade.search import odds, rough, sample


def study_of(classes, states, split, undecided, seed=0):
    """The first two classes are twins, and the third is better than them by too little for single precision."""
    random = np.random.default_rng(seed)

    def histograms(size):
        drawn = (
            random.dirichlet([2] * size, (classes, 3)) * (random.random((classes, 3, size)) > 0.1)
            + np.eye(size)[0] / 50
        )
        drawn[1:3] = drawn[0]
        return drawn

    tables = [histograms(size) for size in states]
    document = discrete_study([np.ones((classes, size)) for size in states]).document()
    for place, each in enumerate(document["classes"]):
        each["prior"] = 1 + 1e-7 * (place == 2) * (seed % 2)
        kinds = "abc"[: 1 + max(place, 2) % 3] if split else "a"
        each |= {"subtypes": {kind: 1 + n for n, kind in enumerate(kinds)}} if kinds[1:] else {}
        for test, table in zip(document["tests"], tables, strict=True):
            own = dict(zip(kinds, table[place].tolist(), strict=False))
            test["histograms"][each["name"]] = own if kinds[1:] else own["a"]
    return classifier.Study.checked(document | {"decision": {"no_decision": undecided}})


def class_scores(subtypes, tables, readings):
    """Draws by classes."""
    scores = np.log(subtypes.shares) + sum(table[read] for table, read in zip(tables, readings, strict=True))
    return np.column_stack([logsumexp(scores[:, span], axis=1) for span in subtypes.spans])


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("undecided", [None, 0.6])
@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize(("classes", "states"), [(4, [2, 3, 5, 7, 4]), (11, [300, 40, 2]), (19, [3] * 60)])
def test_an_estimate_decides_and_weighs_each_draw_as_the_rule_does(classes, states, split, undecided, seed):
    study = study_of(classes, states, split, undecided, seed)
    for truth, leaning in ((None, ()), (study_of(classes, states, not split, undecided, 5), ()), (None, [(0, 3)])):
        problem = Problem.of(study, designs.resolve(study, "S"), truth)
        model, sources = problem.model, tilting.sources(problem.model, leaning)
        readings = sources.draw(np.full(sources.subtypes.classes, 64), 3, np.array([5]), first=128)
        with np.errstate(divide="ignore"):
            believed = class_scores(model.subtypes, [each.scores for each in model.tables], readings)
            shares = softmax(class_scores(sources.subtypes, [*map(np.log, sources.chances)], readings), axis=1)
        expected = (problem.rule.decide(believed.T.copy()) @ shares[:, :classes]).T
        [found] = tallies.tally(problem, sources, 3)(np.array([5]), 128, 64)
        np.testing.assert_allclose(found, expected, rtol=2e-4, atol=1e-17)


@pytest.mark.parametrize("undecided", [None, 0.6])
@pytest.mark.parametrize("split", [False, True])
def test_rough_scores_count_every_draw_once(split, undecided):
    """The counts leave blocks part full, as real rows do."""
    study, counts = study_of(5, [2, 3, 5, 7], split, undecided), np.array([16, 512, 4, 64, 1])
    problem = Problem.of(study, designs.resolve(study, "S"))
    drawn, truth = sample.drawn(problem.model, counts, 64, 1), np.repeat(np.arange(5), counts)
    rows = np.array([[0, 1, 2, 3], [0, 1, 2, -1], [0, -1, 2, 3], [-1, -1, -1, 3], [3, 1, -1, 0]], np.int16)
    found = rough.score(drawn, rows, problem.rule, True, False, lambda: None)
    for row, measures in zip(rows, found, strict=True):
        used = [option for option in row if option >= 0]
        scores = class_scores(
            study.subtypes, [np.log(drawn.likelihoods.T.astype(float))] * len(used), drawn.readings[used]
        )
        losses = softmax(scores, axis=1) @ problem.rule.weights
        wins = losses <= losses.min(axis=1, keepdims=True) + 1e-7
        matrix = np.array([(wins / wins.sum(axis=1, keepdims=True))[truth == i].mean(axis=0) for i in range(5)])
        np.testing.assert_allclose(measures[odds.DETECTION], matrix.diagonal(), atol=1e-5)
        alarms = (matrix[:, :5].sum(axis=0) - matrix.diagonal()) / 4
        np.testing.assert_allclose(measures[odds.FALSE_ALARM], alarms, atol=1e-5)


def test_a_ranking_sorts_values_of_either_sign_and_any_size():
    values = np.random.default_rng(0).normal(size=(3, 1024)) * 10.0 ** np.array([[-200], [0], [299]])
    values[:, :4] = [0.0, -0.0, 1e300, -1e300]
    np.testing.assert_array_equal(np.take_along_axis(values, ranking(values), axis=1), np.sort(values))
