"""Giving a fitted study its subtypes, and updating them with further rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifier.data import binning
from classifier.data.folds import capped
from classifier.data.observations import Observations
from classifier.data.subtypes import choice, passes
from classifier.data.subtypes.binned import Binned
from classifier.data.subtypes.mixture import Mixture
from classifier.model.study import Study, Test
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers

_UNSEEN = 1e-9  # So that a row counts even if it has a state that its class has never had.
_ROUNDS = 4  # Of expectation-maximisation, on further rows.
_MOST_ROWS = 30_000  # That subtypes are fitted to. Each class's own histogram still comes from all of its rows.


def with_subtypes(study: Study, seen: Observations, rows: Integers, together: Integers | None) -> Study:
    """From a study without any, whose histograms were fitted to those of the rows."""
    assert study.data is not None
    tests = [test for test in _fitted_tests(study) if test.name in seen.measured]
    if not study.tries_subtypes or not tests:
        return study
    sizes, rows = np.bincount(seen.truth[rows], minlength=len(study.classes)), capped(seen.truth, rows, _MOST_ROWS)
    measured = {test.name: seen.measured[test.name][rows] for test in tests}
    binned = Binned.of(tests, measured, seen.truth[rows], len(study.classes))
    weights = [np.array(study.weights(test)) for test in tests]
    groups = None if together is None else together[rows]
    mixture = choice.chosen(binned, binned.table(weights), measured, groups, study.data)
    if not mixture.subtypes.split:
        return study
    order = np.lexsort((-mixture.subtypes.shares, mixture.subtypes.owners))
    ranked = Mixture(Subtypes(mixture.subtypes.counts, mixture.subtypes.shares[order]), mixture.table[:, order])
    names = [[f"Subtype {n + 1}" for n in range(count * (count > 1))] for count in ranked.subtypes.counts.tolist()]
    copies = {tests[place].name: tests[each[0]].name for each in mixture.copies for place in each[1:]}
    study = study.model_copy(update={"data": study.data.model_copy(update={"has_subtypes": True, "copies": copies})})
    return _written(study, binned, ranked, names, sizes.clip(1), weights)


def taught(study: Study, seen: Observations, rows: Integers) -> Study:
    """Each further row is shared among its class's subtypes, and counts as much as each of the earlier ones."""
    assert study.data is not None
    subtypes, tied = study.subtypes, {*study.data.copies, *study.data.copies.values()}
    tests = [
        binning.stretched(test, seen.measured[test.name][rows]) if test.name in seen.measured else test
        for test in _fitted_tests(study)
    ]
    added, rows = np.bincount(seen.truth[rows], minlength=subtypes.classes), capped(seen.truth, rows, _MOST_ROWS)
    binned = Binned.of(tests, {name: each[rows] for name, each in seen.measured.items()}, seen.truth[rows], len(added))
    earlier = np.array([np.sum(study.weights(test), axis=1) for test in tests])  # Rows, tests by classes.
    before, scale = earlier.max(axis=0), added / binned.class_rows.clip(1)
    stated = binned.table([study.subtype_probabilities(test) for test in tests])
    mixture = Mixture(subtypes, stated + _UNSEEN)
    learnt = stated * subtypes.shares * binned.by_cell(earlier)[:, subtypes.owners]
    blur, double_blur = binned.blurs((before + added).sum())

    def with_ties(table: Floats) -> Floats:
        return np.where(binned.by_cell(np.array([[test.name in tied] for test in tests])), stated, table)

    for _ in range(_ROUNDS):
        counts, sizes = (scale[subtypes.owners] * each for each in mixture.expected_counts(binned))
        table = with_ties(binned.normalised(learnt + passes.blurred(counts, binned.firsts, blur)))
        mixture = Mixture(Subtypes.weighted(subtypes.counts, before[subtypes.owners] * subtypes.shares + sizes), table)
    # By the class that gains least, or it would teach the others to claim that one's objects.
    if share := (added / (added + before)).min():
        mixture = Mixture(mixture.subtypes, with_ties(mixture.sharpened(binned, double_blur, share).table))
    gained = binned.counts(binned.truth, len(added)) * scale
    weights = [np.add(study.weights(test), gained[span].T) for test, span in zip(tests, binned.spans, strict=True)]
    return _written(study, binned, mixture, [[*each.subtypes] for each in study.classes], before + added, weights)


def _fitted_tests(study: Study) -> list[Test]:
    """In an order that no rename or move changes."""
    data = study.data
    assert data is not None
    tests = [test for test in study.tests if data.fitted(test.name)]
    return sorted(tests, key=lambda test: data.tests[test.name].column)


def _written(
    study: Study,
    binned: Binned,
    mixture: Mixture,
    names: Sequence[Sequence[str]],
    class_rows: Floats | Integers,
    weights: Sequence[Floats],
) -> Study:
    """Shares are in rows, and each subtype's histogram is on the scale of its class's weights."""
    subtypes = mixture.subtypes

    def by_name(values: Sequence[object]) -> Mapping[str, object]:
        spans = zip(study.class_names, names, subtypes.spans, strict=True)
        return {
            name: dict(zip(own, values[span], strict=True)) if own else values[span][0] for name, own, span in spans
        }

    shares = by_name(_rounded(subtypes.shares * class_rows[subtypes.owners]).tolist())
    classes = (
        each.model_copy(update={"subtypes": shares[each.name] if own else {}})
        for each, own in zip(study.classes, names, strict=True)
    )
    tests = {test.name: test for test in study.tests}
    for test, span, own in zip(binned.tests, binned.spans, weights, strict=True):
        # A state that no row had stays impossible.
        table = mixture.table[span].T * own.any(axis=0) * own.sum(axis=1)[subtypes.owners, None]
        tests[test.name] = test.model_copy(update={"histograms": by_name([*map(tuple, _rounded(table).tolist())])})
    return study.model_copy(update={"classes": tuple(classes), "tests": tuple(tests.values())})


def _rounded(values: Floats) -> Floats:
    """To four figures."""
    places = 3 - np.floor(np.log10(values.clip(1e-15)))
    up, down = 10.0 ** places.clip(0), 10.0 ** (-places).clip(0)
    return np.asarray((values * up / down).round() * down / up)
