"""Scores on rows that the histograms were not fitted to, with a design's sensor errors applied to them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from classifier import designs, likelihoods
from classifier.arrays import Floats, Integers
from classifier.data import binning
from classifier.data.folds import Fold, fold_numbers, thinned
from classifier.data.observations import Observations, observe
from classifier.data.reading import TableSource, read_table
from classifier.errors import StudyError, quoted
from classifier.kernels import in_parallel
from classifier.memo import Memo
from classifier.readings import measure
from classifier.result import Result, from_counts
from classifier.study import Sensor, Study, Test

if TYPE_CHECKING:
    from classifier.trade.sample import Sample
    from classifier.trade.space import Option

FOLDS = 5
_MEASUREMENTS = 8_000  # A small table's rows are measured several times over, to average the sensors' noise.
_MOST_CHOOSING = 30_000  # Rows that a search steers by.
_CHUNK = 50_000


class HeldOut:
    """Rows, in folds. Each fold is scored by bins and histograms fitted to the others."""

    def __init__(self, study: Study, seen: Observations, folds: Sequence[Fold], method: str = "held out") -> None:
        self.seen = seen
        self.folds = [each for each in folds if len(each.scored)]
        self.method = method
        self._recipe = study.data
        self._fitted, self._measured = Memo(4 * len(seen.values) + 1), Memo(max(8, int(3e7 / len(seen.truth))))
        self.rows = np.concatenate([each.scored for each in self.folds])
        self.repeats = min(20, math.ceil(_MEASUREMENTS / len(self.rows)))

    @classmethod
    def of(cls, study: Study, data: TableSource) -> "HeldOut":
        """The rows that a study was fitted to, or a StudyError if its histograms are no longer as fitted."""
        recipe = study.data
        if recipe is None:
            raise StudyError("This study was not fitted to a table, so it has no rows to hold out.")
        table = read_table(data, recipe.sheet, recipe.header, recipe.decimal)
        if recipe.blend and table.origin.sha256 != recipe.sha256:
            raise StudyError(f"This study learnt from {recipe.file}, which is another file. Choose that one.")
        states = {test.name: test.states for test in study.tests if test.states} if recipe.blend else None
        seen = observe(table, recipe, study.class_names, states)
        for test in study.tests:
            if test.name in seen.values and not _as_fitted(study, test, seen):
                raise StudyError(f"The histograms of {quoted(test.name)} are not as fitted to {table.origin.file}.")
        return cls.folded(study, seen, np.arange(len(seen.truth)))

    @classmethod
    def folded(cls, study: Study, seen: Observations, rows: Integers) -> "HeldOut":
        numbers = fold_numbers(seen.truth[rows], None if seen.groups is None else seen.groups[rows], FOLDS)
        return cls(study, seen, [Fold(rows[numbers != n], rows[numbers == n]) for n in range(FOLDS)])

    def split(self, study: Study) -> tuple["HeldOut", "HeldOut"]:
        """Two thirds of the rows to choose a design by, and a third, untouched, to score the choice on."""
        seen = self.seen
        apart = fold_numbers(seen.truth, seen.groups, 3) == 2
        if not apart.any():
            raise StudyError("There are too few groups to keep some back from the search. Choose a finer group column.")
        choosing = np.flatnonzero(~apart)
        folded = HeldOut.folded(study, seen, choosing)
        step = math.ceil(len(choosing) / _MOST_CHOOSING)
        thinner = HeldOut(
            study, seen, [Fold(fold.training, thinned(fold.scored, seen.truth, step)) for fold in folded.folds]
        )
        return thinner, HeldOut(study, seen, [Fold(choosing, np.flatnonzero(apart))], "kept back from the search")

    @property
    def size(self) -> int:
        return len(self.rows) * self.repeats

    @cached_property
    def truth(self) -> Integers:
        """Of each measurement: the folds' rows in turn, and all of them again for each repeat."""
        return np.tile(self.seen.truth[self.rows], self.repeats)

    def covers(self, uses: designs.Uses) -> bool:
        return all(test in self.seen.values for test in uses)

    def _fold_tests(self, study: Study, test: Test) -> list[Test]:
        seen, values, names = self.seen, self.seen.values[test.name], [*study.class_names]

        def fitted(rows: Integers | None) -> Test:
            if rows is None or self._recipe is None:
                return test
            if not self._recipe.blend:
                return binning.fitted_test(
                    test.name,
                    values[rows],
                    seen.truth[rows],
                    names,
                    [*test.states] if test.states else None,
                    self._recipe,
                )
            weights = _stated(study, test, seen).clip(0) + binning.counts(
                test, values[rows], seen.truth[rows], len(names)
            )
            return test.model_copy(update={"histograms": dict(zip(names, map(tuple, weights.tolist()), strict=True))})

        return self._fitted.get(test.name, lambda: [fitted(fold.training) for fold in self.folds])

    def measured(self, study: Study, name: str, sensor: Sensor) -> tuple[Integers, Floats]:
        """Each measurement's reading, as a row of the scores of all the folds' tables."""
        if name not in self.seen.values:
            raise StudyError(
                f"These rows have no column for the test {quoted(name)}, or it was not fitted to them. Use a design "
                "without it."
            )

        def measuring() -> tuple[Integers, Floats]:
            # The sensors of one test meet the same noise, so that their differences are not noise.
            random = np.random.default_rng(study.test_names.index(name))
            readings, tables, start = [], [], 0
            for fold, test in zip(self.folds, self._fold_tests(study, study.test(name)), strict=True):
                values = np.tile(self.seen.values[name][fold.scored], self.repeats)
                read = np.full(len(values), len(test.reading_labels), np.int16)
                read[~np.isnan(values)] = measure(test, sensor, values[~np.isnan(values)], random)
                tables.append(likelihoods.scores(likelihoods.likelihood(study, test, sensor)))
                readings.append(read.reshape(self.repeats, -1) + start)
                start += len(tables[-1])
            return np.concatenate(readings, axis=1).ravel(), np.concatenate(tables)

        return self._measured.get((name, sensor.model_dump_json(exclude={"cost", "grades"})), measuring)

    def totals(self, study: Study, uses: designs.Uses, part: slice = slice(None)) -> Floats:
        """The summed log-likelihoods of some measurements."""
        total = np.zeros((len(self.truth[part]), len(study.classes)))
        for test, use in uses.items():
            readings, scores = self.measured(study, test, study.sensor(test, use))
            total += scores.take(readings[part], axis=0)
        return total

    def result(self, study: Study, uses: designs.Uses) -> Result:
        present = np.bincount(self.truth, minlength=len(study.classes))
        for name in np.array(study.class_names)[present == 0]:
            raise StudyError(
                f"There are no rows of the class {quoted(str(name))} to score. Add some, or merge or drop the class."
            )
        in_parallel(lambda test: self.measured(study, test, study.sensor(test, uses[test])), uses)

        def tally(first: int) -> tuple[Floats, Floats]:
            part = slice(first, first + _CHUNK)
            shares = likelihoods.decision_shares(self.totals(study, uses, part) + likelihoods.bias(study))
            return likelihoods.tally(self.truth[part], shares), shares[np.arange(len(shares)), self.truth[part]]

        counts, right = zip(*in_parallel(tally, range(0, self.size, _CHUNK)), strict=True)
        result = from_counts(study, uses, self.method, np.sum(counts, axis=0) / self.repeats)
        return self._with_group_errors(result, np.concatenate(right).reshape(self.repeats, -1).mean(axis=0))

    def _with_group_errors(self, result: Result, right: Floats) -> Result:
        """Rows of one group succeed or fail together, so they tell less than their number suggests."""
        if self.seen.groups is None:
            return result
        truth, classes = self.seen.truth[self.rows], len(result.classes)
        cells, places = np.unique(self.seen.groups[self.rows] * classes + truth, return_inverse=True)
        spread = (
            np.bincount(cells % classes, np.bincount(places, right - result.detection[truth]) ** 2, classes)
            / result.draws**2
        )
        error = result.standard_error * np.maximum(1, np.sqrt(spread) / result.standard_error.diagonal())[:, None]
        return replace(result, standard_error=error, diagonal_covariance=np.diag(error.diagonal() ** 2))

    def sample(self, study: Study, options: Sequence["Option"]) -> "Sample":
        from classifier.trade.sample import Sample

        order = np.argsort(self.truth, kind="stable")
        readings, scores = zip(
            *(self.measured(study, each.test, study.sensor(each.test, each.use)) for each in options), strict=True
        )
        self.result(study, {})  # It refuses a class with no rows.
        # Rows are scored by the same arithmetic again, so their band need only cover rounding.
        return Sample.of((each[order] for each in readings), scores, np.bincount(self.truth), draws=1e9)


def _stated(study: Study, test: Test, seen: Observations) -> Floats:
    """A blended test's weights, less the rows."""
    weights = np.array([test.histograms[name] for name in study.class_names])
    return np.asarray(weights - binning.counts(test, seen.values[test.name], seen.truth, len(weights)))


def _as_fitted(study: Study, test: Test, seen: Observations) -> bool:
    recipe = study.data
    assert recipe is not None
    if recipe.blend:
        stated = _stated(study, test, seen)
        untaught = binning.counts(test, seen.values[test.name], seen.truth, len(study.classes)).sum(axis=1) == 0
        return bool(stated.min() > -1e-3 and (np.isclose(stated.sum(axis=1), recipe.blend, atol=1e-2) | untaught).all())
    states = seen.states.get(test.name)
    again = binning.fitted_test(
        test.name,
        seen.values[test.name],
        seen.truth,
        [*study.class_names],
        None if states is None else [*states],
        recipe,
    )
    return (again.edges, again.histograms, False) == (test.edges, test.histograms, test.periodic)
