"""Small studies with use costs, and their best plans by a recursion that shares nothing with the engine."""

import itertools
from functools import cache

import numpy as np
from support import _chances, _shares, split_study

import classifier


def costed_study(seed, counts=(1, 1, 1), tests=4, states=3, **fields):
    """Two suites, each with a use cost of its own. Odd seeds have gaps, and every third may leave objects undecided."""
    random = np.random.default_rng([seed, 1])
    document = split_study(seed, counts, tests, states).document()
    for each in document["classes"]:
        each["miss_cost"] = float(random.uniform(1, 3))
    sensors = [
        {"accuracy": random.uniform(0.7, 1), "use_cost": random.uniform(0.005, 0.08), "availability": 1 - seed % 2 / 10}
        for _ in range(tests)
    ]
    document["suites"] = [
        {"name": name, "use_cost": random.uniform(0, most), "sensors": {f"T{t}": sensors[t] for t in own}}
        for name, most, own in (("Near", 0.01, range(tests // 2)), ("Far", 0.1, range(tests // 2, tests)))
    ]
    document["designs"] = [{"name": "Both", "uses": {t: s["name"] for s in document["suites"] for t in s["sensors"]}}]
    decision = {"decision": {"no_decision": 0.7}} if seed % 3 == 0 else {}
    return classifier.Study.checked(document | decision | fields)


def use_cost(study, tests):
    uses = study.designs[0].uses
    own = sum(study.suite(uses[test]).sensors[test].use_cost for test in tests)
    return own + sum(study.suite(suite).use_cost for suite in {uses[test] for test in tests})


def least_value(study, price, stages=None):
    uses, count = study.designs[0].uses, len(study.classes)
    tables = {test: _chances(study, test, suite) for test, suite in uses.items()}
    losses = [[each.miss_cost * (i != j) for j in range(count)] for i, each in enumerate(study.classes)]
    losses = np.array([[*row, *filter(None, [study.decision.no_decision])] for row in losses])
    start = study.priors[:, None] * _shares(study)

    @cache
    def value(read):
        weights, made = start.copy(), [test for test, _ in read]
        for test, reading in read:
            weights *= tables[test][:, reading]
        steps = [[test] for test in uses if test not in made]
        steps = steps if stages is None else [stage for stage in stages if stage[0] not in made][:1]
        going_on = (
            weights.sum() * (use_cost(study, made + step) - use_cost(study, made))
            + sum(
                value(read | frozenset(zip(step, readings, strict=True)))
                for readings in itertools.product(*(range(tables[test].shape[1]) for test in step))
            )
            for step in steps
        )
        return min([price * (weights.sum(axis=1) @ losses).min(), *going_on])

    return value(frozenset())


def followed(study, design, truth=None):
    """The outcomes and the use cost, by putting every possible case through `classify` as its plan asks."""
    world, names = truth or study, [*study.class_names, None]
    outcomes, cost = np.zeros((len(study.classes), len(names))), 0

    def follow(readings, weights):
        nonlocal cost
        case = classifier.classify(study, design, readings)
        if not case.next:
            outcomes[:, names.index(case.decision)] += weights.sum(axis=1)
            cost += world.priors @ weights.sum(axis=1) * use_cost(study, readings)
            return
        test = case.next[0]
        for state, chances in zip([*study.test(test).states, None], _chances(world, test, design[test]).T, strict=True):
            if chances.any():
                follow(readings | {test: state}, weights * chances)

    follow({}, _shares(world))
    return outcomes[:, : len(study.classes) + (study.decision.no_decision is not None)], cost
