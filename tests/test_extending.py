"""A new merit, rule or solver takes only the one change that docs/architecture.md names."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import brute_force, random_study

import classifier
from classifier import Study
from classifier.inference.solvers import choice, enumeration
from classifier.model.merits import MERITS, Merit
from classifier.workspace.analysis import Analysis
from layouts import verdicts
from layouts.report import content


def whole_report(study):
    blocks = [block for section in content.build(Analysis(study)).sections for block in section.blocks]
    assert not [block for block in blocks if "cannot be drawn" in getattr(block, "text", "")]
    return blocks


def test_a_new_merit(monkeypatch):
    merit = Merit("mean", "Mean detection", "Over the classes.", lambda detection, *_: detection.mean(axis=-1))
    monkeypatch.setitem(MERITS, merit.name, merit)
    study = Study.checked(random_study(11).document() | {"requirements": {"merit": "mean", "budget": 1}})
    best = max(brute_force(study, {test: "S"}).diagonal().mean() for test in study.test_names)
    assert f"(mean detection {best:.3f})" in verdicts.recommendation(study, classifier.search(study))
    assert any("ranked by mean detection" in getattr(block, "text", "") for block in whole_report(study))


def test_a_new_rule(monkeypatch):
    losses = np.array([[0, 1, 9], [4, 0, 1], [1, 6, 0.0]])
    monkeypatch.setattr("classifier.model.losses.stated", lambda study: losses)
    study = random_study(12, tests=6)
    found = classifier.search(study, "accuracy")
    best = max(brute_force(study, {test: "S"}, losses=losses).diagonal().mean() for test in study.test_names)
    assert found.front[0].accuracy == pytest.approx(best)
    for result in found.front[:3]:
        np.testing.assert_allclose(result.matrix, brute_force(study, result.design, losses=losses), atol=1e-12)
    case = classifier.classify(study, "S", {"T0": "s1", "T1": "s0"})
    assert case.decision == study.class_names[(np.array([*case.posterior.values()]) @ losses).argmin()]
    assert whole_report(study)


def test_a_new_solver(monkeypatch):
    solved = []
    solver = SimpleNamespace(work=lambda problem: 1, solve=lambda each: solved.append(each) or enumeration.solve(each))
    monkeypatch.setattr(choice, "EXACT_SOLVERS", (solver, *choice.EXACT_SOLVERS))
    study = random_study(13)
    result = classifier.search(study).choice
    assert result.design in [problem.design for problem in solved]
    np.testing.assert_allclose(result.matrix, brute_force(study, result.design), atol=1e-12)
