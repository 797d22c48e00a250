"""Scores on rows that the histograms were not fitted to, with a design's sensor errors applied to them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from classifier.data import recipes
from classifier.data.fold_studies import FoldStudies
from classifier.data.folds import Fold, capped, clusters, fold_numbers
from classifier.data.observations import Observations
from classifier.data.own_rows import own_rows
from classifier.files.tables.measurements import Measurements, with_limits
from classifier.files.tables.reading import TableSource
from classifier.inference import likelihoods
from classifier.inference.joint import joint_scores
from classifier.inference.plans import planner
from classifier.inference.plans.policy import as_made
from classifier.inference.problem import Problem
from classifier.inference.result import HELD_OUT, KEPT_BACK, Population, Result
from classifier.inference.rule import Rule
from classifier.model.designs import Design
from classifier.model.looks import is_single, measure
from classifier.model.sensors import Looks
from classifier.model.study import Study, Test
from classifier.model.subtypes import Subtypes
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.errors import StudyError, listing, quoted
from classifier.support.kernels import CORES, in_parallel, side_by_side
from classifier.support.memo import Memo
from classifier.support.progress import Progress, ignore

FOLDS = 5
_MEASUREMENTS = 8_000  # A small table's rows are measured several times over, to average the sensors' noise.
_MOST_CHOOSING = 30_000  # Rows that a search steers by.
_SENSORS_KEPT = 100  # Beyond a few for each test. With subtypes, their tables are large.
_CHUNK = 50_000


class HeldOut:
    """Rows, in folds. Each fold is scored by bins, histograms and subtypes fitted to the others."""

    def __init__(
        self,
        seen: Observations,
        together: Integers | None,
        folds: Sequence[Fold],
        method: str,
        studies: FoldStudies | None = None,
    ) -> None:
        """`together` numbers the rows that stay in one fold."""
        self.seen, self.together, self.method = seen, together, method
        self.folds = [each for each in folds if len(each.scored)]
        self._studies = studies or FoldStudies(seen, together, self.folds)
        self._layout, self._measured = (
            Memo(1),
            Memo(max(8, min(int(3e7 / len(seen.truth)), _SENSORS_KEPT + 8 * len(seen.measured)))),
        )
        self.rows = np.concatenate([each.scored for each in self.folds])
        self.repeats = min(20, math.ceil(_MEASUREMENTS / len(self.rows)))

    @classmethod
    def of(cls, study: Study, data: TableSource) -> HeldOut:
        """The rows that a study was fitted to, or a StudyError that says why these cannot be held out."""
        return cls.folded(own_rows(study, [recipes.table_for(study, data)]))

    @classmethod
    def folded(cls, seen: Observations) -> HeldOut:
        return cls.in_folds(seen, clusters(seen))

    @classmethod
    def in_folds(cls, seen: Observations, together: Integers | None) -> HeldOut:
        return cls(seen, together, _dealt(seen, together, np.arange(len(seen.truth))), HELD_OUT)

    @classmethod
    def as_it_stands(cls, seen: Observations, method: str) -> HeldOut:
        """All the rows, to be scored by the study's own histograms."""
        return cls(seen, clusters(seen), [Fold(None, np.arange(len(seen.truth)))], method)

    @cached_property
    def parts(self) -> tuple[HeldOut, HeldOut]:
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
            Fold(each.training, capped(seen.truth, each.scored, len(each.scored) / step))
            for each in _dealt(seen, together, choosing)
        ]
        kept_back = [Fold(choosing, np.flatnonzero(apart))]
        both = FoldStudies(seen, together, [*folds, *kept_back])  # Fitted side by side, to keep the cores busy.
        return HeldOut(seen, together, folds, HELD_OUT, both), HeldOut(seen, together, kept_back, KEPT_BACK, both)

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

    def without_subtypes(self) -> HeldOut:
        """The same folds, with none fitted in them."""
        return HeldOut(self.seen, self.together, self.folds, self.method, replace(self._studies, independent=True))

    def subtypes(self, study: Study) -> tuple[Subtypes, tuple[Floats, Integers]]:
        """Room for each fold's subtypes; and their log shares, as a table with each measurement's fold as its row."""

        def laid_out() -> tuple[Subtypes, tuple[Floats, Integers]]:
            own = [each.subtypes for each in self._studies.of(study, self.folds)]
            counts = np.array([each.counts for each in own]).max(axis=0)
            room, shares = Subtypes(counts, np.ones(counts.sum())), np.zeros((len(own), counts.sum()))
            for row, each in zip(shares, own, strict=True):
                row[_places(each, room)] = each.shares
            folds = np.repeat(np.arange(len(own), dtype=np.int16), [len(fold.scored) for fold in self.folds])
            return room, (logarithm(shares), np.tile(folds, self.repeats))

        return self._layout.get(None, laid_out)

    def measured(self, study: Study, name: str, looks: Looks) -> tuple[Floats, Integers]:
        """The scores of all the folds' tables, and each measurement's reading as a row of them."""
        room = self.subtypes(study)[0]
        if name not in self.seen.measured:
            return np.zeros((1, room.size)), np.zeros(self.size, np.int16)

        def measuring() -> tuple[Floats, Integers]:
            # The sensors of one test meet the same noise, so that their differences are not noise.
            random = np.random.default_rng(study.test_names.index(name))
            readings, tables, start = [], [], 0
            for fold, fitted in zip(self.folds, self._studies.of(study, self.folds), strict=True):
                test, true = fitted.test(name), self.seen.measured[name][np.tile(fold.scored, self.repeats)]
                if test.edges and study.has_open_ends(test):
                    true = true.within(test.edges)
                found, chances = _read(fitted, test, looks, true, random)
                tables.append(np.zeros((chances.shape[1], room.size)))
                tables[-1][:, _places(fitted.subtypes, room)] = likelihoods.scores(chances)
                readings.append(found.reshape(self.repeats, -1).astype(np.int32) + start)
                start += len(tables[-1])
            return np.concatenate(tables), np.concatenate(readings, axis=1).ravel()

        return self._measured.get((name, *((sensor.reading_key, count) for sensor, count in looks)), measuring)

    def scores(self, study: Study, design: Design, part: slice = slice(None)) -> Floats:
        """The log-likelihoods of some measurements, classes by measurements, with every test made."""
        return self._scores(study, design, None, part)

    def _scores(self, study: Study, design: Design, steps: Integers | None, part: slice) -> Floats:
        room, shares = self.subtypes(study)
        whole = (self.measured(study, test, study.looks(test, use)) for test, use in design.items())
        measured = [(scores, readings[part]) for scores, readings in whole]
        measured = measured if steps is None else as_made(measured, steps[:, part])
        return joint_scores(room, len(self.truth[part]), [*measured, *[(shares[0], shares[1][part])] * room.split])

    def models(self, study: Study) -> list[Study]:
        """The study as each fold's training rows would have made it."""

        def refitted(fitted: Study) -> Study:
            pairs = zip(study.classes, fitted.classes, strict=True)
            classes = tuple(own.model_copy(update={"subtypes": each.subtypes}) for own, each in pairs)
            return study.model_copy(update={"classes": classes, "tests": fitted.tests})

        return [*map(refitted, self._studies.of(study, self.folds))]

    def _planned(self, study: Study, design: Design, progress: Progress) -> Integers:
        """Tests by measurements. Each fold follows a plan that was made without its rows."""
        (room, (_, folds)), models = self.subtypes(study), self.models(study)

        def follow(fold: int) -> Integers:
            own, task, readings = np.flatnonzero(folds == fold), Problem.of(models[fold], design).task, []
            assert task is not None
            for test, use in design.items():
                scores, rows = self.measured(study, test, study.looks(test, use))
                seen, places = np.unique(rows[own], return_inverse=True)
                readings.append((scores[seen][:, _places(models[fold].subtypes, room)], places))
            return planner.policy(task, progress).steps(readings)

        steps = np.empty((len(design), self.size), np.int16)
        for fold, own in enumerate(side_by_side(follow, range(len(models)))):
            steps[:, folds == fold] = own
        return steps

    def work(self, study: Study, tests: int) -> float:
        """Of a result, in rough nanoseconds."""
        room = self.subtypes(study)[0]
        return self.size * (room.size * (3 + tests / 8) if room.split else 10 * room.size * tests)

    def result(self, study: Study, design: Design, progress: Progress = ignore) -> Result:
        room = self.subtypes(study)[0]  # The folds are fitted on every core, and so not from within one.
        in_parallel(lambda test: self.measured(study, test, study.looks(test, design[test])), design)
        if design.plan:
            steps = self._planned(study, design, progress)
            return self.decided(study, design, partial(self._scores, study, design, steps), 1, steps)
        return self.decided(study, design, partial(self.scores, study, design), CORES if room.split else 1)

    def repeats_for(self, looks: Iterable[Looks]) -> int:
        """With no noise to average, each repeat of the rows would read as the first does."""
        return 1 if all(sensor.flawless for each in looks for sensor, _ in each) else self.repeats

    def decided(
        self,
        study: Study,
        design: Design,
        scores: Callable[[slice], Floats],
        pieces: int = 1,
        steps: Integers | None = None,
    ) -> Result:
        """By a design's rule, from any log-likelihoods of the measurements."""
        population, rule = Population.of(study), Rule.of(study, design)
        repeats = self.repeats_for(study.looks(*each) for each in design.items())
        size = repeats * len(self.rows)
        chunk = min(_CHUNK, math.ceil(size / pieces))

        def tally(first: int) -> tuple[Floats, Floats]:
            part = slice(first, min(first + chunk, size))
            truth, decisions = self.truth[part], rule.decide(scores(part))
            counts = population.tally(design, truth, decisions, None if steps is None else steps[:, part])
            return counts, decisions[truth, np.arange(len(truth))]

        counts, right = zip(*in_parallel(tally, range(0, size, chunk)), strict=True)
        result = population.counted(design, self.method, np.sum(counts, axis=0) / repeats)
        result = replace(result, caveats=tuple(self._caveats(design)))
        return self._with_group_errors(result, np.concatenate(right).reshape(repeats, -1).mean(axis=0))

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


def _read(
    study: Study, test: Test, looks: Looks, true: Measurements, random: np.random.Generator
) -> tuple[Integers, Floats]:
    """Each row's reading, and their likelihoods. A value known only by a limit gets just the first look."""
    first, known = ((looks[0][0], 1),), ~np.isnan(true.values)
    read: Integers = np.full(len(true.values), test.no_reading)
    read[known] = measure(test, first, true.values[known], random)
    read, chances = with_limits(test, true, read, likelihoods.likelihood(study, test, first))
    if is_single(looks):
        return read, chances
    known &= True if true.sides is None else true.sides == 0
    read[known] = chances.shape[1] + measure(test, looks, true.values[known], random)
    return read, np.column_stack([chances, likelihoods.likelihood(study, test, looks)])


def _places(subtypes: Subtypes, room: Subtypes) -> Integers:
    """Where one fold's subtypes go."""
    return np.asarray(np.arange(subtypes.size) + (room.starts - subtypes.starts)[subtypes.owners])


def _dealt(seen: Observations, together: Integers | None, rows: Integers) -> list[Fold]:
    numbers = fold_numbers(seen.truth[rows], None if together is None else together[rows], FOLDS)
    return [Fold(rows[numbers != n], rows[numbers == n]) for n in range(FOLDS)]


def _lacking(seen: Observations, truth: Integers) -> str:
    absent = np.flatnonzero(np.bincount(truth, minlength=len(seen.classes)) == 0)
    return listing((quoted(seen.classes[n]) for n in absent.tolist()), most=4)
