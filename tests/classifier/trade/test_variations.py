"""Sweeps too large to sum, whose estimates share one sample."""

import math

import numpy as np
import pytest
from support import brute_force, discrete_study, random_study

import classifier
from classifier.inference.problem import Budget, Problem
from classifier.inference.solvers import choice
from classifier.inference.solvers.swapping import Swapping
from classifier.model import designs
from classifier.support.kernels import quick_exp
from classifier.trade import doubt


def with_test_of(study, other, place):
    tests = [*study.tests]
    tests[place] = other.tests[place]
    return study.model_copy(update={"tests": tuple(tests)})


@pytest.mark.parametrize("classes", [2, 9])
@pytest.mark.parametrize("zeros", [0, 0.3])
def test_a_swapped_table_is_scored_as_the_changed_study_is(classes, zeros):
    study, other = (random_study(seed, classes, tests=5, accuracy=1, zeros=zeros) for seed in (1, 2))
    design, changed = designs.resolve(study, "S"), with_test_of(study, other, 3)
    sample = Swapping(Problem.of(study, design), Budget())
    known = sample.solve(Problem.of(changed, design), [3])
    assert (np.abs(known.matrix - brute_force(changed, design)) <= 5 * known.standard_error).all()
    unknown = sample.solve(problem := Problem.of(study, design, changed), [3])
    assert (np.abs(unknown.matrix - choice.solve(problem).matrix) <= 5 * unknown.standard_error).all()
    assert max(known.standard_error.max(), unknown.standard_error.max()) < 0.003


def test_estimated_redraws_are_spread_as_exact_ones_are(satellite, monkeypatch):
    study = satellite.model_copy(update={"doubt": satellite.doubt.model_copy(update={"redraws": 60})})
    design = dict.fromkeys(study.test_names[:8], "Co-orbital")
    found, solve = [], choice.solve_exactly
    monkeypatch.setattr(choice, "exact_work", lambda problem: 0)
    for work in (0, math.inf):
        monkeypatch.setattr(choice, "solve_exactly", lambda each, _, w=work: solve(each, w))
        found.append(np.array([each.detection for each in doubt.redraws(study, design)]))
    estimated, exact = found
    assert 0 < np.abs(estimated.mean(axis=0) - exact.mean(axis=0)).max() < 0.002
    np.testing.assert_allclose(estimated.std(axis=0), exact.std(axis=0), rtol=0.08)


def test_the_quick_exponential():
    exponents = -np.random.default_rng(0).random(2000) * 700
    np.testing.assert_allclose([*map(quick_exp, exponents)], np.exp(exponents), rtol=1e-13)
    assert (quick_exp(0.0), quick_exp(-math.inf)) == (1, 0)


def test_a_beam_reaches_the_dear_designs():
    """Sixty tests tell something and twenty nothing, so the best design drops only those."""
    random = np.random.default_rng(0)
    useful, useless = random.dirichlet([12] * 4, (60, 3)), np.full((20, 3, 4), 0.25)
    study = discrete_study(random.permutation([*useful, *useless]))
    found = classifier.search(study, "accuracy")
    whole = classifier.evaluate(study, "S").accuracy
    assert max(each.accuracy for each in found.front if each.cost <= 60) > whole - 0.003
