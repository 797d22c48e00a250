"""An exported design, run by a bare interpreter, against `classify`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from samples import crossed_rows, penguins
from support import awkward_study, edited, reference, requiring, split_study

import classifier
from classifier import Study, StudyError
from classifier.inference.plans.graphs import Graph
from classifier.inference.plans.stages import ExactStages
from classifier.inference.plans.thresholds import ThresholdStages
from classifier.inference.problem import Problem
from classifier.model import designs
from classifier.model.uses import each_look

RUNNER = """
import json, runpy, sys
classify = runpy.run_path(sys.argv[1])["classify"]
print(json.dumps([classify(each)._asdict() for each in json.load(sys.stdin)]))
"""


def deployed(study, design, cases, folder):
    """Without the site's packages, and without the project on the path."""
    classifier.export(study, design, path := folder / "design.py")
    command = [sys.executable, "-I", "-S", "-W", "error", "-c", RUNNER, path]
    ran = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True, check=False)
    return json.loads(ran.stdout) if not ran.returncode else ran.stderr


def some_reading(test, random):
    """Mostly possible ones; and edges, blanks, other spellings and what no sensor gives."""
    if random.random() < 0.12:
        return [None, "NA", -9999, 1e7][random.integers(4)]
    if test.states:
        state = test.states[random.integers(test.size)]
        return f" {state.upper()}" if random.random() < 0.1 else state
    place = random.integers(test.size)
    return test.edges[place + 1] if random.random() < 0.1 else random.uniform(*test.edges[place : place + 2]) * 1.05


def cases_of(study, design, count=60):
    """Each step of objects that follow any plan, and then objects with a random few of their readings."""
    random, cases = np.random.default_rng(0), []
    for _ in range(count):
        whole = {test: [some_reading(study.test(test), random) for _ in each_look(use)] for test, use in design.items()}
        cases += [whole, {test: looks[: random.integers(len(looks) + 1)] for test, looks in whole.items()}]
        known = {}
        while following := classifier.classify(study, design, known).next:
            cases.append(known := known | {test: whole[test] for test in following[: random.integers(1, 4)]})
    return [{}, *cases]


def planned(name, design, **how):
    study = classifier.example(name) if name != "plans" else reference(name)
    return study, classifier.plan(study, design or study.design_names[0], **how).design


def in_stages(sizes):
    study = classifier.example("satellite-tasking")
    tests = iter(designs.resolve(study, "Ground and inspector"))
    return planned(
        "satellite-tasking", "Ground and inspector", price=40, stages=[[next(tests) for _ in range(n)] for n in sizes]
    )


def with_looks():
    study = edited(
        classifier.example("satellite"), "set_number", "suites", "Ground", "sensors", "Length", "persistence", value=0.3
    )
    study = edited(study, "set_number", "suites", "Ground", "sensors", "Length", "availability", value=0.8)
    length = [{"suite": "Ground", "looks": 2}, {"suite": "Co-orbital"}]
    uses = {"Length": length, "Heat shield": [{"suite": "Co-orbital", "looks": 3}], "Argument of perigee": "Ground"}
    return study, uses


def hostile():
    names = ['"""', "\\", "coding: latin-1", "a\u2028import os", "'); raise SystemExit #"]
    tests = [
        {"name": name, "states": names, "histograms": {each: [1 + n, 2, 3, 1, 5 - n] for n, each in enumerate(names)}}
        for name in names[:3]
    ]
    suite = {"name": names[4], "sensors": {name: {"accuracy": 0.9} for name in names[:3]}}
    document = {"name": names[2], "classes": [{"name": each} for each in names], "tests": tests, "suites": [suite]}
    return Study.checked(document), names[4]


def tuned():
    study = requiring(reference("losses"), least_detection={"Cracked": 0.8}, greatest_undecided=0.2)
    return study, classifier.search(study).choice.design


JOBS = {
    "plain": (lambda: (classifier.example("satellite"), "Ground"), None),
    "awkward names": (lambda: (study := awkward_study(), study.design_names[0]), None),
    "hostile names": (hostile, None),
    "zeros and ties": (lambda: (split_study(3, accuracy=1, zeros=0.4), "S"), None),
    "a tuned rule that may not decide": (tuned, None),
    "looks": (with_looks, None),
    "fitted": (lambda: (classifier.fit(penguins(), "species").study, "As recorded"), None),
    "fitted subtypes": (lambda: (classifier.fit(crossed_rows(200), "label", subtypes=3).study, "As recorded"), None),
    "an exact free order": (lambda: planned("plans", None, price=30), Graph),
    "a large free order": (lambda: planned("heart", "All tests", price=1000), Graph),
    "exact stages": (lambda: planned("plans", None, price=30, stages=3), ExactStages),
    "fitted stages": (lambda: in_stages([5, 4, 1]), ThresholdStages),
}


@pytest.mark.parametrize("job", JOBS)
def test_the_file_decides_as_classify_does(job, tmp_path):
    make, form = JOBS[job]
    study, design = make()
    design = designs.resolve(study, design)
    assert isinstance(Problem.of(study, design).policy, form or type(None))
    cases = cases_of(study, design)
    for readings, found in zip(cases, deployed(study, design, cases, tmp_path), strict=True):
        case = classifier.classify(study, design, readings)
        assert found.pop("posterior") == pytest.approx(case.posterior, abs=1e-9), readings
        assert found == {name: getattr(case, name) for name in found}, readings


@pytest.mark.parametrize(
    ("readings", "message"),
    [({"Weigth": 5}, "no test 'Weigth'"), ({"Weight": "5 kg"}, "not a plain number"), ({"Weight": [1, 2]}, "takes 1")],
)
def test_what_the_file_cannot_read_it_refuses(vending, tmp_path, readings, message):
    assert message in deployed(vending, "Mechanical", [readings], tmp_path)


def test_only_a_python_file_is_written(vending, tmp_path):
    with pytest.raises(StudyError, match=r"in \.py"):
        classifier.export(vending, "Mechanical", tmp_path / "study.toml")
