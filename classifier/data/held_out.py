"""Scores on rows that the histograms were not fitted to, with a design's sensor errors applied to them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from classifier.data import binning, identity, recipes
from classifier.data.folds import Fold, clusters, fold_numbers, subsampled
from classifier.data.observations import Observations
from classifier.data.own_rows import own_rows
from classifier.files.tables.measurements import with_limits
from classifier.files.tables.reading import TableSource
from classifier.inference import likelihoods
from classifier.inference.likelihoods import joint_scores
from classifier.inference.result import HELD_OUT, KEPT_BACK, Population, Result
from classifier.inference.rule import Rule
from classifier.model.designs import Design
from classifier.model.readings import measure
from classifier.model.sensors import Sensor
from classifier.model.sources import DataRecipe
from classifier.model.study import Study, Test
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import StudyError, listing, quoted
from classifier.support.kernels import in_parallel
from classifier.support.memo import Memo, cached_property

FOLDS = 5
_MEASUREMENTS = 8_000  # A small table's rows are measured several times over, to average the sensors' noise.
_MOST_CHOOSING = 30_000  # Rows that a search steers by.
_CHUNK = 50_000


class HeldOut:
    """Rows, in folds. Each fold is scored by bins and histograms fitted to the others."""

    def __init__(self, seen: Observations, together: Integers | None, folds: Sequence[Fold], method: str) -> None:
        """`together` numbers the rows that stay in one fold."""
        self.seen, self.together, self.method = seen, together, method
        self.folds = [each for each in folds if len(each.scored)]
        self._fitted, self._measured = Memo(4 * len(seen.measured) + 1), Memo(max(8, int(3e7 / len(seen.truth))))
        self.rows = np.concatenate([each.scored for each in self.folds])
        self.repeats = min(20, math.ceil(_MEASUREMENTS / len(self.rows)))

    @classmethod
    def of(cls, study: Study, data: TableSource) -> "HeldOut":
        """The rows that a study was fitted to, or a StudyError that says why these cannot be held out."""
        return cls.folded(own_rows(study, [recipes.table_for(study, data)]))

    @classmethod
    def folded(cls, seen: Observations) -> "HeldOut":
        together = clusters(seen)
        return cls(seen, together, _dealt(seen, together, np.arange(len(seen.truth))), HELD_OUT)

    @classmethod
    def as_it_stands(cls, seen: Observations, method: str) -> "HeldOut":
        """All the rows, to be scored by the study's own histograms."""
        return cls(seen, clusters(seen), [Fold(None, np.arange(len(seen.truth)))], method)

    @cached_property
    def parts(self) -> tuple["HeldOut", "HeldOut"]:
        """Two thirds of the rows to choose a design by, and a third, untouched, to score the choice on."""
        seen, together = self.seen, self.together
        apart = fold_numbers(seen.truth, together, 3) == 2
        for side in (apart, ~apart):
            if lacking := _lacking(seen, seen.truth[side]):
                raise StudyError(
                    f"There are too few rows or groups of {lacking} to choose a design by some and score it on others."
                )
        choosing = np.flatnonzero(~apart)
        step = math.ceil(len(choosing) / _MOST_CHOOSING)
        folds = [
            Fold(each.training, subsampled(each.scored, seen.truth, step)) for each in _dealt(seen, together, choosing)
        ]
        kept_back = [Fold(choosing, np.flatnonzero(apart))]
        return HeldOut(seen, together, folds, HELD_OUT), HeldOut(seen, together, kept_back, KEPT_BACK)

    @property
    def size(self) -> int:
        return len(self.rows) * self.repeats

    @cached_property
    def truth(self) -> Integers:
        """Of each measurement: the folds' rows in turn, and all of them again for each repeat."""
        return np.tile(self.seen.truth[self.rows], self.repeats)

    def covers(self, tests: Iterable[str]) -> bool:
        return all(test in self.seen.measured for test in tests)

    def covered(self, study: Study, design: Design) -> Design:
        """Without the tests that these rows lack."""
        return design.with_sensors(study, {test: use for test, use in design.items() if test in self.seen.measured})

    def _of_first_table(self, data: DataRecipe) -> Flags:
        seen = self.seen
        if data.lessons and not seen.parts:
            return self._fitted.get(None, lambda: identity.learnt(data, seen, data.tables[:1]))
        return np.arange(len(seen.truth)) < len((seen.parts or [seen])[0].truth)

    def _fold_tests(self, study: Study, test: Test) -> list[Test]:
        seen, measured, data = self.seen, self.seen.measured[test.name], study.data

        def without_scored(fold: Fold) -> Test:
            rows = fold.training
            if rows is None or data is None or data.source(test.name) is None:
                return test
            if data.fitted(test.name):
                # Only the first table sets the bins, so a fold's must not be finer than the study's own.
                early = self._of_first_table(data)[rows]
                first, later = (rows[early], rows[~early]) if early.any() else (rows, rows[:0])
                fitted = binning.fitted_test(
                    test.name, measured[first], seen.truth[first], seen.classes, test.states, data
                )
                return binning.with_rows(fitted, measured[later], seen.truth[later])
            taught, kept = (binning.counts(test, measured[n], seen.truth[n], len(seen.classes)) for n in (every, rows))
            stated = (np.array([test.histograms[name] for name in seen.classes]) - taught).round(9).clip(0)
            histograms = dict(zip(seen.classes, map(tuple, (stated + kept).tolist()), strict=True))
            return test.model_copy(update={"histograms": histograms})

        every = np.arange(len(seen.truth))
        return self._fitted.get(test.name, lambda: [*map(without_scored, self.folds)])

    def measured(self, study: Study, name: str, sensor: Sensor) -> tuple[Integers, Floats]:
        """Each measurement's reading, as a row of the scores of all the folds' tables."""
        if name not in self.seen.measured:
            return np.zeros(self.size, np.int16), np.zeros((1, len(study.classes)))

        def measuring() -> tuple[Integers, Floats]:
            # The sensors of one test meet the same noise, so that their differences are not noise.
            random = np.random.default_rng(study.test_names.index(name))
            readings, tables, start = [], [], 0
            for fold, test in zip(self.folds, self._fold_tests(study, study.test(name)), strict=True):
                true = self.seen.measured[name][np.tile(fold.scored, self.repeats)]
                if test.edges and study.has_open_ends(test):
                    true = true.within(test.edges)
                read: Integers = np.full(len(true.values), test.no_reading, np.int16 if true.sides is None else np.intp)
                known = ~np.isnan(true.values)
                read[known] = measure(test, sensor, true.values[known], random)
                found, chances = with_limits(test, true, read, likelihoods.likelihood(study, test, sensor))
                tables.append(likelihoods.scores(chances))
                readings.append(found.reshape(self.repeats, -1) + start)
                start += len(tables[-1])
            return np.concatenate(readings, axis=1).ravel(), np.concatenate(tables)

        return self._measured.get((name, sensor.model_dump_json(exclude={"cost", "grades"})), measuring)

    def scores(self, study: Study, design: Design, part: slice = slice(None)) -> Floats:
        """The log-likelihoods of some measurements, classes by measurements."""
        measured = (self.measured(study, test, study.sensor(test, use)) for test, use in design.items())
        return joint_scores(
            len(study.classes), len(self.truth[part]), ((scores, readings[part]) for readings, scores in measured)
        )

    def result(self, study: Study, design: Design) -> Result:
        in_parallel(lambda test: self.measured(study, test, study.sensor(test, design[test])), design)
        population, rule = Population.of(study), Rule.of(study, design)

        def tally(first: int) -> tuple[Floats, Floats]:
            part = slice(first, first + _CHUNK)
            truth, decisions = self.truth[part], rule.decide(self.scores(study, design, part))
            return population.tally(truth, decisions), decisions[truth, np.arange(len(truth))]

        counts, right = zip(*in_parallel(tally, range(0, self.size, _CHUNK)), strict=True)
        result = population.counted(design, self.method, np.sum(counts, axis=0) / self.repeats)
        result = replace(result, caveats=tuple(self._caveats(design)))
        return self._with_group_errors(result, np.concatenate(right).reshape(self.repeats, -1).mean(axis=0))

    def _caveats(self, design: Design) -> Iterator[str]:
        if absent := [quoted(test) for test in design if test not in self.seen.measured]:
            yield f"The rows have no column for {listing(absent, most=4)}, which counts as no reading."
        for part in self.seen.parts:
            if lacking := [quoted(test) for test in design if test in self.seen.measured and test not in part.measured]:
                yield (
                    f"The {len(part.truth):,} rows of {part.table.origin.file} have no column for "
                    f"{listing(lacking, most=4)}, which counts as no reading and lowers the scores."
                )
        yield from self._about_classes

    @cached_property
    def _about_classes(self) -> list[str]:
        seen, remarks = self.seen, []
        if lacking := _lacking(seen, seen.truth):
            remarks.append(f"There are no rows of {lacking}, so the merits are over the other classes.")
        learnt = [
            np.bincount(seen.truth[fold.training], minlength=len(seen.classes))
            for fold in self.folds
            if fold.training is not None
        ]
        unlearnt = np.flatnonzero((np.min(learnt, axis=0) == 0) & (seen.counts > 0)).tolist() if learnt else ()
        if names := listing((quoted(seen.classes[n]) for n in unlearnt), most=4):
            remarks.append(
                f"The rows of {names} are all in one group or all alike, "
                "so none is left to learn from when it is held out."
            )
        return remarks

    def _with_group_errors(self, result: Result, right: Floats) -> Result:
        """Rows of one group succeed or fail together, so they tell less than their number suggests."""
        if self.together is None:
            return result
        truth, classes = self.seen.truth[self.rows], len(result.classes)
        cells, places = np.unique(self.together[self.rows] * classes + truth, return_inverse=True)
        squares = np.bincount(cells % classes, np.bincount(places, right - result.detection[truth]) ** 2, classes)
        spread = np.sqrt(squares) / result.draws.clip(1)
        growth = np.maximum(1, spread / result.standard_error.diagonal())[:, None]
        covariances = {rate: each * growth**2 for rate, each in result.covariances.items()}
        return replace(result, outcome_errors=result.outcome_errors * growth, covariances=covariances)


def _dealt(seen: Observations, together: Integers | None, rows: Integers) -> list[Fold]:
    numbers = fold_numbers(seen.truth[rows], None if together is None else together[rows], FOLDS)
    return [Fold(rows[numbers != n], rows[numbers == n]) for n in range(FOLDS)]


def _lacking(seen: Observations, truth: Integers) -> str:
    absent = np.flatnonzero(np.bincount(truth, minlength=len(seen.classes)) == 0)
    return listing((quoted(seen.classes[n]) for n in absent.tolist()), most=4)
