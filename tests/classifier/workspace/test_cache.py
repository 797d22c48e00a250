"""No edit may leave a stale answer, and one that cannot matter must not compute it again."""

from dataclasses import fields, replace

import numpy as np
import pytest
from samples import penguins
from support import edited

import classifier
from classifier.inference.problem import Problem
from classifier.model import designs
from classifier.model.settings import Plan
from classifier.support.memo import digest
from classifier.trade import doubt, tolerances
from classifier.workspace.analysis import Analysis
from classifier.workspace.given_tables import OneTable

EDITS = [
    ("set_number", "classes", "Slug", "prior", 9),
    ("set_number", "classes", "Slug", "miss_cost", 0.1),
    ("set_value", "tests", "Material", "histograms", "Slug", [5, 1, 1]),
    ("set_number", "suites", "Mechanical", "sensors", "Weight", "tolerance", 0.7),
    ("set_number", "suites", "Mechanical", "sensors", "Weight", "availability", 0.5),
    ("set_number", "suites", "Mechanical", "cost", 40),
    ("set_limit", "requirements", "required_merit", 0.3),
    ("set_number", "doubt", "observations", 5),
    ("set_number", "simulation", "seed", 5),
]


def numbers(results):
    return [(each.matrix.tolist(), each.cost, each.accuracy, each.miss_cost) for each in results]


def remembered(study):
    analysis, design = Analysis(study), designs.resolve(study, "Mechanical")
    results = [analysis.scores.predicted(design), analysis.scores.simulated(design), analysis.search.result().choice]
    results += [analysis.sweeps.worth(design)[0], *analysis.sweeps.redraws(design)]
    return numbers(results), analysis.sweeps.run(tolerances.loosest, design)


def fresh(study):
    result = classifier.evaluate(study, "Mechanical")
    simulated = classifier.simulate(study, "Mechanical", study.simulation.runs, study.simulation.seed)
    results = [result, simulated, classifier.search(study).choice, result, *doubt.redraws(study, "Mechanical")]
    return numbers(results), tolerances.loosest(study, "Mechanical")


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit[-2])
def test_an_answer_after_an_edit_is_the_fresh_one(vending, edit):
    before, study = remembered(vending), edited(vending, *edit[:-1], value=edit[-1])
    assert remembered(study) == fresh(study) != before


def test_a_held_out_score_follows_the_sensors_while_its_rows_are_kept():
    study, table = classifier.fit(penguins(), "species").study, OneTable(classifier.read_table(penguins()))
    worse = edited(study, "set_number", "suites", "As recorded", "sensors", "bill_length_mm", "tolerance", value=0.9)
    first, second = Analysis(study, table), Analysis(worse, table)
    assert (
        first.compared[0].accuracy > second.compared[0].accuracy == classifier.validate(worse, "A", penguins()).accuracy
    )
    assert first.tables.rows is second.tables.rows


def test_a_title_or_a_comparison_searches_nothing_again(vending):
    titled = edited(vending, "set_value", "report", "title", value="Another")
    switched = edited(titled, "switch_test", "comparison", "a", value=False, test="Weight")
    assert Analysis(switched).search.result() is Analysis(vending).search.result()


def test_every_part_of_a_problem_is_in_its_key(vending):
    problem = Problem.of(vending, designs.resolve(vending, "Mechanical"))
    other = edited(vending, "set_number", "classes", "Slug", "prior", value=9)
    other = edited(other, "set_limit", "requirements", "required_merit", value=0.5)
    another = Problem.of(other, designs.resolve(other, "Electronic").with_plan(Plan(price=1)))
    keys = {replace(problem, **{each.name: getattr(another, each.name)}).key for each in fields(Problem)}
    assert len(keys | {problem.key}) == len(fields(Problem)) + 1
    assert replace(problem, design=problem.design.with_losses(((0, 1, 1),) * 3)).key != problem.key


def test_a_digest_reads_all_of_a_long_array_and_refuses_what_it_cannot_see():
    long, changed = np.zeros(5000), np.arange(5000) == 2500
    assert digest(long) != digest(long + changed)
    assert digest(("a", ("b",))) != digest((("a",), "b"))
    with pytest.raises(TypeError, match="cannot see"):
        digest(lambda: long)
