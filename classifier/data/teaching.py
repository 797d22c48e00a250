"""Adding a table's rows to the histograms of an existing study."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier.data import binning, identity, own_rows, recipes, stamps
from classifier.data.observations import Observations, matched
from classifier.data.subtypes import studies
from classifier.files.tables.measurements import Measurements
from classifier.files.tables.reading import DataTable, TableSource, read_table
from classifier.model.sources import DataRecipe
from classifier.model.study import Study, Test
from classifier.model.subtypes import Histogram, with_class_weights, with_each
from classifier.support import typed
from classifier.support.arrays import normalised
from classifier.support.errors import StudyError, counted, listing, quoted


@dataclass(frozen=True, eq=False)
class Lesson:
    study: Study  # Once taught.
    seen: Observations  # The rows that were new to it.
    summary: str  # What is learnt, as the object of a sentence.
    remarks: str


def learn(study: Study, data: TableSource, label: object, worth: float = 20, **choices: Any) -> Study:
    """A study with a table's rows added to its histograms. A stated histogram is first made worth so many rows.

    Rows that it has already learnt are set aside. `choices` are those of `validate`.
    """
    table = read_table(data)
    taught = lesson(study, table, recipes.for_study(study, table, label, blend=worth, **choices))
    if lost := taught.seen.lost_rows():
        warnings.warn(lost, stacklevel=2)
    return taught.study


def lesson(study: Study, table: DataTable, recipe: DataRecipe, own: Observations | None = None) -> Lesson:
    """`own` are the rows that the study has learnt, if they are at hand."""
    seen = _new_rows(study, matched(study, table, recipe), own)
    recipe = _narrowed(recipe, seen)
    earlier, left = study.data, [*recipe.tests]
    updated = _with_tests(study, [_at_its_worth(study, study.test(name), seen, recipe) for name in left])
    if earlier and study.has_fitted_subtypes and any(map(earlier.fitted, left)):
        updated = studies.taught(updated, seen, np.arange(len(seen.truth)))
        left = [name for name in left if not earlier.fitted(name)]
    updated = _with_tests(updated, [_taught(updated, updated.test(name), seen) for name in left])
    tests = {name: updated.test(name) for name in recipe.tests}
    data = _with_table(earlier, identity.recorded(_with_table(earlier, recipe), recipe, seen))
    taught = Study.checked(dict(updated) | {"data": data})
    # A test that was edited stays so. A class's first rows give it a label, which is in every stamp.
    sound = [
        test.name
        for test in study.tests
        if (test.name in earlier.stamps if earlier and earlier.source(test.name) else test.name in tests)
        and not stamps.is_edited(study, test)
    ]
    widened = [quoted(name) for name, test in tests.items() if test.edges != study.test(name).edges]
    remarks = [f"The bins of {listing(widened, most=4)} widen, to take in values past their edges."] * bool(widened)
    if study.subtypes.split and left:
        remarks.append("Stated subtypes keep their shares, and move together with their class’s histograms.")
    return Lesson(
        stamps.stamped(taught, sound),
        seen,
        f"{counted(len(seen.truth), 'row')} of {recipe.file}, for {len(tests)} of {counted(len(study.tests), 'test')}",
        " ".join(remarks),
    )


def _new_rows(study: Study, seen: Observations, own: Observations | None) -> Observations:
    if study.data is None:
        return seen
    new = own_rows.unlearnt(study, seen, own)
    if not len(new.truth) or own_rows.are_own(study, seen):
        large = any(each.fingerprint and each.fingerprint.rows > identity.MOST_HASHED for each in study.tables)
        which = "these rows" + ", or from some that it cannot single out" * large
        raise StudyError(
            f"This study has already learnt from {which}, and would count them twice. Use other rows or, to correct "
            "these, fit them afresh."
        )
    return new


def _narrowed(recipe: DataRecipe, seen: Observations) -> DataRecipe:
    """To the tests and the classes that the rows say anything about."""
    tests = {name: source for name, source in recipe.tests.items() if not np.isnan(seen.measured[name].values).all()}
    if not tests:
        raise StudyError(
            "These rows hold no usable value of any test. Check the columns, their states and their units."
        )
    present = {name for name, count in zip(seen.classes, seen.counts, strict=True) if count}
    classes = {label: name for label, name in recipe.classes.items() if name in present}
    return recipe.model_copy(update={"tests": tests, "classes": classes})


def _with_table(data: DataRecipe | None, table: DataRecipe) -> DataRecipe:
    if data is None:
        return table
    lessons = (*data.lessons, table.model_copy(update={"group": None}))
    return DataRecipe.checked(dict(data) | {"group": data.group or table.group, "lessons": lessons})


def _with_tests(study: Study, tests: Sequence[Test]) -> Study:
    by_name = {test.name: test for test in tests}
    return study.model_copy(update={"tests": tuple(by_name.get(test.name, test) for test in study.tests)})


def _at_its_worth(study: Study, test: Test, seen: Observations, recipe: DataRecipe) -> Test:
    """With its weights in rows. Those that came from rows count as they stand, as does a class that gains none."""
    worth, edited, histograms = recipe.blend or 0, stamps.is_edited(study, test), dict[str, Histogram](test.histograms)
    counted_before = {name for table in study.tables if test.name in table.tests for name in table.classes.values()}
    for name, weights, rows in zip(study.class_names, study.weights(test), seen.counts, strict=True):
        if rows and (name not in counted_before or (edited and sum(weights) < worth)):
            histograms |= with_each({name: histograms[name]}, lambda row: tuple((worth * normalised(row)).tolist()))
    return test.model_copy(update={"histograms": histograms})


def _taught(study: Study, test: Test, seen: Observations) -> Test:
    """A class with no rows keeps its histogram. Stated subtypes move together with their class's."""
    test = _widened(test, seen.measured[test.name], stretch=bool(study.data and study.data.fitted(test.name)))
    counts, histograms = binning.counts(test, seen.measured[test.name], seen.truth, len(study.classes)), {}
    for each, own, added, rows in zip(study.classes, study.weights(test), counts, seen.counts, strict=True):
        if rows:
            now = [typed.rounded(weight, 12) for weight in own + added]
            histograms[each.name] = with_class_weights(test.histograms[each.name], each.subtypes, now)
    return Test.checked(test.document() | {"histograms": test.histograms | histograms})


def _widened(test: Test, measured: Measurements, stretch: bool) -> Test:
    """A fitted test's end bins are open, and stretch. A stated one gains a bin, so that what it states still holds."""
    if not test.has_outer_readings or not test.edges:
        return test
    if stretch:
        return binning.stretched(test, measured)
    low, high = binning.outer_edges(test.edges, measured)
    before, after = low < test.edges[0], high > test.edges[-1]
    histograms = with_each(test.histograms, lambda weights: (*[0] * before, *weights, *[0] * after))
    return test.model_copy(update={"edges": (*[low] * before, *test.edges, *[high] * after), "histograms": histograms})
