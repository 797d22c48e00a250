"""Small studies, and answers worked out without the engine's own machinery."""

import itertools
import math
from pathlib import Path

import numpy as np

import classifier
from classifier.workspace import edits

ROOT = Path(__file__).parent.parent
REFERENCE = Path(__file__).parent / "reference"
AWKWARD_NAMES = ["0", "01", "10", "None", "Dučinskas", "a,b", "v1.2", "<b>x</b>", "$5 to $9", "=1+1"]


def reference(name):
    return classifier.load(REFERENCE / f"{name}.toml")


def discrete_study(histograms, accuracy=1, names=None, **fields):
    """`histograms` is tests by classes by states. One suite, "S", makes every test at a cost of 1."""
    names = names or [f"C{i}" for i in range(len(histograms[0]))]
    tests = [
        {
            "name": f"T{t}",
            "states": [f"s{k}" for k in range(len(rows[0]))],
            "histograms": dict(zip(names, np.array(rows, dtype=float).tolist(), strict=True)),
        }
        for t, rows in enumerate(histograms)
    ]
    suite = {"name": "S", "sensors": {test["name"]: {"accuracy": accuracy, "cost": 1} for test in tests}}
    return classifier.Study.checked(
        {"classes": [{"name": name} for name in names], "tests": tests, "suites": [suite]} | fields
    )


def random_study(seed, classes=3, tests=4, states=3, accuracy=0.9, zeros=0.0):
    random = np.random.default_rng(seed)
    weights = random.dirichlet(np.ones(states), (tests, classes))
    weights[(random.random(weights.shape) < zeros) & (weights < weights.max(axis=2, keepdims=True))] = 0
    return discrete_study(weights, accuracy)


def split_study(seed, counts=(3, 1, 2), tests=4, states=3, accuracy=0.9, zeros=0.0, **fields):
    """Each class has so many random subtypes."""
    random, hidden = np.random.default_rng(seed), random_study(seed, sum(counts), tests, states, accuracy, zeros)
    document, names = hidden.document(), iter(hidden.class_names)
    members = {f"K{i}": [next(names) for _ in range(count)] for i, count in enumerate(counts)}
    document["classes"] = [
        {"name": name, "prior": random.uniform(1, 3)}
        | ({"subtypes": {k: random.uniform(1, 4) for k in own}} if own[1:] else {})
        for name, own in members.items()
    ]
    for test in document["tests"]:
        rows = test["histograms"]
        test["histograms"] = {
            name: {k: rows[k] for k in own} if own[1:] else rows[own[0]] for name, own in members.items()
        }
    return classifier.Study.checked(document | fields)


def awkward_study():
    """Every name is one that other tools mangle."""
    names, random = AWKWARD_NAMES, np.random.default_rng(0)
    tests = [
        {"name": name, "states": names, "histograms": {each: random.integers(1, 9, 10).tolist() for each in names}}
        for name in names[-3:]
    ]
    suites = [
        {"name": name, "sensors": {test["name"]: {"accuracy": accuracy, "cost": 1} for test in tests}}
        for name, accuracy in zip(names[-2:], (0.9, 0.7), strict=True)
    ]
    return classifier.Study.checked(
        {
            "name": '<b>x</b> #1 "$5" \\ =1+1',
            "classes": [{"name": name} for name in names],
            "tests": tests,
            "suites": suites,
        }
    )


def requiring(study, **requirements):
    return classifier.Study.checked(study.document() | {"requirements": requirements})


def edited(study, op, *path, value=None, **fields):
    return edits.apply(study, {"op": op, "path": path, "value": value, "fields": fields}).study


def _subtypes(study):
    """Each one's class, name and share. A class that has none is one, with no name."""
    return [
        (at, name, weight / sum(own.values()))
        for at, own in enumerate(each.subtypes or {None: 1} for each in study.classes)
        for name, weight in own.items()
    ]


def _shares(study):
    """Classes by subtypes."""
    return np.array([[share * (at == i) for at, _, share in _subtypes(study)] for i in range(len(study.classes))])


def _chances(study, test, suite):
    """Subtypes by readings, for a sensor that has a chance of being right. Its last reading is "no reading"."""
    sensor, states = study.suite(suite).sensors[test], len(study.test(test).states)
    wrong = (1 - sensor.accuracy) / max(states - 1, 1)
    rows = []
    for at, subtype, _ in _subtypes(study):
        weights = study.test(test).histograms[study.class_names[at]]
        weights = weights[subtype] if isinstance(weights, dict) else weights
        shares = [weight / sum(weights) for weight in weights]
        read = [share * sensor.accuracy + (1 - share) * wrong for share in shares]
        rows.append([*(sensor.availability * each for each in read), 1 - sensor.availability])
    return np.array(rows)


def joint_chances(study, uses):
    """Classes by joint readings, of sensors that always give one."""
    tables = [_chances(study, *use)[:, :-1] for use in uses.items()]
    products = [math.prod(columns) for columns in itertools.product(*(table.T for table in tables))]
    return _shares(study) @ np.array(products).T


def brute_force(study, uses, truth=None, losses=None):
    """The confusion matrix by visiting every joint reading, and deciding the class of least expected loss."""
    believed, true = ([_chances(each, *use) for use in uses.items()] for each in (study, truth or study))
    count, priors = len(study.classes), np.array([each.prior for each in study.classes])
    if losses is None:
        losses = [[each.miss_cost * (i != j) for j in range(count)] for i, each in enumerate(study.classes)]
    matrix, shares, true_shares = np.zeros(np.shape(losses)), _shares(study), _shares(truth or study)
    for readings in itertools.product(*(range(table.shape[1]) for table in believed)):
        explained = [table[:, r] for table, r in zip(believed, readings, strict=True) if table[:, r].any()]
        weights = priors * math.prod(explained, start=shares).sum(axis=1)
        expected = weights @ np.array(losses)
        winners = expected <= expected.min() * (1 + 1e-12)
        possible = np.append(weights > 0, True)[: len(winners)]
        if (winners & possible).any():
            winners &= possible
        chances = math.prod((table[:, r] for table, r in zip(true, readings, strict=True)), start=true_shares).sum(
            axis=1
        )
        matrix += np.outer(chances, winners / winners.sum())
    return matrix
