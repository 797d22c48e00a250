"""Whether a test's histograms are still as its rows left them, so that held-out scores speak for them."""

import hashlib
from collections.abc import Iterable

import numpy as np

from classifier.data import binning
from classifier.data.identity import class_labels
from classifier.data.observations import Observations
from classifier.study import Study, Test


def stamp(study: Study, test: Test) -> str:
    """No rename changes it, nor the order of the classes. It is part of the file format."""
    labels = class_labels(study.data) if study.data else {}
    rows = sorted((labels.get(name, ""), [*map(float, weights)]) for name, weights in test.histograms.items())
    if study.data and not study.data.fitted(test.name):
        rows = [row for row in rows if row[0]]  # A class with no rows is scored as it is stated, whatever that is.
    content = [*map(float, test.edges or ())], test.periodic, rows
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def stamped(study: Study, tests: Iterable[str]) -> Study:
    assert study.data is not None
    stamps = study.data.stamps | {name: stamp(study, study.test(name)) for name in tests}
    return study.model_copy(update={"data": study.data.model_copy(update={"stamps": stamps})})


def is_edited(study: Study, test: Test) -> bool:
    stored = study.data.stamps.get(test.name) if study.data else None
    return stored is not None and stored != stamp(study, test)


def as_fitted(study: Study, test: Test, seen: Observations) -> bool:
    """Given the study's own rows. A test with no stamp, as in format 1's first studies, is fitted again to see."""
    data = study.data
    if data is None or test.name in data.stamps or data.source(test.name) is None:
        return not is_edited(study, test)
    weights = np.array([test.histograms[name] for name in study.class_names])
    counts = [
        binning.counts(test, part.measured[test.name], part.truth, len(weights))
        for part in seen.parts or [seen]
        if test.name in part.measured
    ]
    if not data.fitted(test.name):
        stated, worths = weights - sum(counts), [table.blend for table in data.tables if table.blend]
        as_worth = np.isclose(stated.sum(axis=1, keepdims=True), worths, atol=1e-2).any(axis=1)
        return bool(stated.min() > -1e-3 and (as_worth | ~np.any(counts, axis=(0, 2))).all())
    first = (seen.parts or [seen])[0]
    again = binning.fitted_test(test.name, first.measured[test.name], first.truth, study.class_names, test.states, data)
    return (
        not test.periodic
        and (again.edges or ())[1:-1] == (test.edges or ())[1:-1]
        and (bool(data.lessons) or again.edges == test.edges)
        and np.allclose(weights, np.array([*again.histograms.values()]) + sum(counts[1:]), rtol=1e-7, atol=0)
    )
