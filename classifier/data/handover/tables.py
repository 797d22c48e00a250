"""A design's tests, rule and plan as plain numbers, in the form that runtime.py reads."""

from typing import Any

import numpy as np

from classifier.data.case_readings import UNLIKELY, one_look, rarity
from classifier.files.tables import placeholders
from classifier.files.tables.cells import MISSING
from classifier.inference.plans.graphs import STOP, Graph
from classifier.inference.plans.policy import Policy
from classifier.inference.plans.stages import ExactStages
from classifier.inference.plans.thresholds import ThresholdStages
from classifier.inference.problem import Problem
from classifier.inference.rule import TIE
from classifier.model.designs import Design
from classifier.model.looks import TrueValues, is_single
from classifier.model.sensors import ContinuousKind, Sensor
from classifier.model.study import Study, Test
from classifier.model.uses import Use
from classifier.support import typed

Json = dict[str, Any]


def model(study: Study, design: Design) -> Json:
    problem = Problem.of(study, design)
    return {
        "classes": study.class_names,
        "priors": study.priors,
        "shares": study.subtypes.shares,
        "subtypes": [(span.start, span.stop) for span in study.subtypes.spans],
        "losses": problem.rule.weights,
        "miss costs": bool(len(problem.rule.log_weights)),
        "tests": [_test(study, study.test(name), use) for name, use in design.items()],
        "plan": _plan(problem.policy) if problem.policy else None,
        "tie": TIE,
        "unlikely": UNLIKELY,
        "blanks": MISSING,
        "usual placeholders": placeholders.USUAL,
    }


def _test(study: Study, test: Test, use: Use) -> Json:
    looks, source = study.looks(test.name, use), study.data.source(test.name) if study.data else None
    if is_single(looks):  # The subtypes themselves then serve as the true values.
        weights, chances = np.eye(study.subtypes.size), [one_look(study, test, looks[0][0])]
    else:
        values = TrueValues.of(test, [sensor for sensor, _ in looks])
        weights, chances = study.subtype_probabilities(test)[:, values.states] * values.weights, values.chances
    sensors = [
        {
            "looks": count,
            "persistence": sensor.persistence,
            "span": _span(test, sensor),
            "chances": own.T,
            "rarity": rarity(one_look(study, test, sensor), test.no_reading).clip(-1e3),
        }
        for (sensor, count), own in zip(looks, chances, strict=True)
    ]
    states, missing = {name: place for place, name in enumerate(test.states or ())}, source.missing if source else ()
    renamed = {old: states[new] for old, new in (source.renamed if source else {}).items() if new in states}
    return {
        "name": test.name,
        "states": renamed | states,
        "edges": test.edges,
        "periodic": test.periodic,
        "open": study.has_open_ends(test),
        "placeholders": [*map(typed.number, filter(typed.bare_number, missing))] if test.edges else missing,
        "weights": weights,
        "sensors": sensors,
    }


def _span(test: Test, sensor: Sensor) -> tuple[float, float]:
    if test.edges and not test.periodic and isinstance(sensor.kind, ContinuousKind):
        return sensor.kind.span(sensor.error, test.edges[0], test.edges[-1])
    return -1e300, 1e300


def _plan(policy: Policy) -> Json:
    if isinstance(policy, Graph):
        return _graph(policy)
    assert isinstance(policy, ExactStages | ThresholdStages)
    task = policy.task
    shared = {"prior": task.prior, "stakes": task.stakes}
    if isinstance(policy, ThresholdStages):
        return shared | {"form": "limits", "stages": policy.stages, "limits": policy.limits}
    return shared | {
        "form": "table",
        "stages": task.stages,
        "costs": task.stage_costs(task.stages or ()),
        "going": [(each.view(np.uint8) + ord("0")).tobytes().decode() for each in policy.going],
        "directions": [each.directions for each in task.alphabets],
        "chances": [each.chances for each in task.alphabets],
    }


def _graph(graph: Graph) -> Json:
    """Only the nodes that can be reached, each as its test and then its children."""
    numbers, queue = {STOP: STOP}, list[int]()

    def number(node: int) -> int:
        if node not in numbers:
            numbers[node] = len(queue)
            queue.append(node)
        return numbers[node]

    root = number(graph.root)
    nodes = [[int(graph.tests[node]), *map(number, graph.children_of(node).tolist())] for node in queue]
    return {"form": "graph", "root": root, "nodes": nodes, "directions": [each.directions for each in graph.alphabets]}
