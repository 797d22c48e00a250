"""A study as it would be without some of its rows, with everything that came from rows fitted again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from classifier.data import binning, identity
from classifier.data.folds import Fold
from classifier.data.observations import Observations
from classifier.data.subtypes import studies
from classifier.model.study import Study, Test
from classifier.model.subtypes import with_class_weights
from classifier.support.arrays import Flags, Integers
from classifier.support.kernels import in_parallel
from classifier.support.memo import Memo


@dataclass(frozen=True, eq=False)
class FoldStudies:
    """Of one study's rows. They depend only on its classes' names and subtypes, its tests and its data."""

    seen: Observations
    together: Integers | None
    folds: Sequence[Fold]
    independent: bool = False  # Whether to fit no subtypes, whatever the study says.
    memo: Memo = field(default_factory=lambda: Memo(3))

    def of(self, study: Study, wanted: Sequence[Fold]) -> list[Study]:
        if study.data is None or self.folds[0].training is None:
            return [study] * len(wanted)
        started = self.memo.get("started", lambda: self._started(study))

        def finish(fold: tuple[Study, Integers, Integers]) -> Study:
            each, first, later = fold
            each = each if self.independent else studies.with_subtypes(each, self.seen, first, self.together)
            return self._taught(each, later) if len(later) else each

        finished = self.memo.get(self.independent, lambda: in_parallel(finish, started))
        return [finished[self.folds.index(each)] for each in wanted]

    def _started(self, study: Study) -> list[tuple[Study, Integers, Integers]]:
        """Each is fitted to its rows of the first table, which alone sets the bins. Those and its others are given."""
        early, started = self._of_first_table(study), []
        study = _unsplit(study) if study.tries_subtypes else study
        for fold in self.folds:
            rows = fold.training
            assert rows is not None
            first, later = (rows[early[rows]], rows[~early[rows]]) if early[rows].any() else (rows, rows[:0])
            tests = in_parallel(partial(self._test, study, first, rows), study.tests)
            started.append((study.model_copy(update={"tests": tuple(tests)}), first, later))
        return started

    def _of_first_table(self, study: Study) -> Flags:
        seen, data = self.seen, study.data
        if data and data.lessons and not seen.parts:
            return identity.learnt(data, seen, data.tables[:1])
        return np.arange(len(seen.truth)) < len((seen.parts or [seen])[0].truth)

    def _test(self, study: Study, first: Integers, training: Integers, test: Test) -> Test:
        seen, data = self.seen, study.data
        if test.name not in seen.measured or data is None or data.source(test.name) is None:
            return test
        measured = seen.measured[test.name]
        if data.fitted(test.name):
            return binning.fitted_test(test.name, measured[first], seen.truth[first], seen.classes, test.states, data)
        taught = binning.counts(test, measured, seen.truth, len(seen.classes))
        stated = (np.array(study.weights(test)) - taught).round(7).clip(0)
        weights = stated + binning.counts(test, measured[training], seen.truth[training], len(seen.classes))
        histograms = {
            each.name: with_class_weights(test.histograms[each.name], each.subtypes, row)
            for each, row in zip(study.classes, weights.tolist(), strict=True)
        }
        return test.model_copy(update={"histograms": histograms})

    def _taught(self, study: Study, rows: Integers) -> Study:
        seen, data = self.seen, study.data
        assert data is not None
        if study.has_fitted_subtypes:
            return studies.taught(study, seen, rows)
        tests = (
            binning.with_rows(test, seen.measured[test.name][rows], seen.truth[rows])
            if data.fitted(test.name) and test.name in seen.measured
            else test
            for test in study.tests
        )
        return study.model_copy(update={"tests": tuple(tests)})


def _unsplit(study: Study) -> Study:
    """With each class's own histograms in place of its subtypes'."""
    tests = (
        test.model_copy(update={"histograms": dict(zip(study.class_names, study.weights(test), strict=True))})
        for test in study.tests
    )
    classes = (each.model_copy(update={"subtypes": {}}) for each in study.classes)
    return study.model_copy(update={"classes": tuple(classes), "tests": tuple(tests)})
