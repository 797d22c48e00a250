"""Whether a test's histograms are still as its rows left them, so that held-out scores speak for them."""

import hashlib
from collections.abc import Iterable

import numpy as np

from classifier.data import binning
from classifier.data.identity import class_labels
from classifier.data.observations import Observations
from classifier.model.study import Study, Test
from classifier.support.arrays import Floats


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
    added = _beyond_the_fit(study, test, (seen.parts or [seen])[0])
    return added is not None and np.allclose(added, sum(counts[1:]), atol=1e-6)


def was_fitted_to(study: Study, test: Test, seen: Observations) -> bool:
    """Whether a test's weights are those that rows would give it, with whole rows added since."""
    added = _beyond_the_fit(study, test, seen)
    return added is not None and np.allclose(added, added.round().clip(0), atol=1e-6)


def _beyond_the_fit(study: Study, test: Test, seen: Observations) -> Floats | None:
    """A test's weights less those of a fit to the rows. None if that has other bins."""
    data = study.data
    assert data is not None
    again = binning.fitted_test(test.name, seen.measured[test.name], seen.truth, study.class_names, test.states, data)
    kept = slice(1, -1) if data.lessons else slice(None)  # Teaching may widen the end bins.
    if test.periodic or (again.edges or ())[kept] != (test.edges or ())[kept]:
        return None
    return np.array([np.subtract(test.histograms[name], again.histograms[name]) for name in study.class_names])
