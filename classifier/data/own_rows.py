"""The rows that a study was fitted to and taught from, checked to be those rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifier.data import identity, recipes, stamps, unstamped
from classifier.data.observations import Observations, matched
from classifier.data.study_rows import Tables
from classifier.files.tables.reading import DataTable
from classifier.model.sources import DataRecipe, TableFile
from classifier.model.study import Study, Test
from classifier.support.errors import StudyError, listing, quoted


def recipe_of(study: Study) -> DataRecipe:
    if study.data is None:
        raise StudyError("This study was not fitted to a table, so it has no rows to hold out.")
    return study.data


def own_rows(study: Study, tables: Sequence[DataTable]) -> Observations:
    """From a table for each of the study's, or one that holds them all. A StudyError says why they will not serve."""
    data = recipe_of(study)
    _refuse_edits(data, [test.name for test in study.tests if stamps.is_edited(study, test)])
    if len(tables) == len(data.tables):
        seen = Observations.joined([part(study, number, table) for number, table in enumerate(tables)])
    else:
        seen = matched(study, tables[0], recipes.for_study(study, tables[0]))
        if not identity.are_exactly(data, data.tables, seen):
            raise StudyError(f"{tables[0].origin.file} does not hold just the rows of {data.files}. Give all of those.")
    _refuse_edits(data, edited_tests(study, seen))
    return seen


def part(study: Study, number: int, table: DataTable) -> Observations:
    """What the study learnt from one of its tables."""
    data = recipe_of(study)
    recipe = data.tables[number]
    grouped = recipe.model_copy(update={"group": data.group if not number or table.find(data.group) else None})
    # 0.1.0 took some commas for thousands that are now asked about. The rows are checked below in any case.
    columns = [each if each.decimal else replace(each, decimal=".") for each in table.columns]
    seen = matched(study, replace(table, columns=columns) if table.file else table, grouped)
    seen = seen.without_learnt(identity.learnt(data, seen, data.tables[:number]))
    same_file = table.origin.sha256 == recipe.sha256
    # With no fingerprint, a fitted study is known by its histograms, and a taught one only by its file.
    if not (identity.are_exactly(data, [recipe], seen) if recipe.fingerprint else same_file or not recipe.blend):
        raise StudyError(f"{table.origin.file} does not hold the rows that the study learnt. Choose {recipe.file}.")
    return seen


def attached(study: Study, upload: TableFile, tables: Tables) -> DataRecipe:
    """The study's tables, with an upload in place of the absent one whose rows it holds, however it was saved."""
    data, refusal = recipe_of(study), StudyError("All of this study's rows are at hand already.")
    for number, recipe in enumerate(data.tables):
        if tables.has(recipe) and recipe.sha256 != upload.sha256:
            continue
        resaved = {} if recipe.sha256 == upload.sha256 else {"header_row": None, "encoding": None}
        renamed = recipe.model_copy(update={"file": upload.file, "sha256": upload.sha256, **resaved})
        try:
            seen = part(study, number, tables.table(renamed))
            _refuse_edits(data, [] if recipe.fingerprint or data.lessons else edited_tests(study, seen))
        except StudyError as error:
            refusal = error
            continue
        lessons = (*data.lessons[: number - 1], renamed, *data.lessons[number:])
        return data.model_copy(update={"lessons": lessons}) if number else renamed
    raise refusal


def are_own(study: Study, seen: Observations) -> bool:
    """Whether rows are all that a study has learnt, and no others."""
    data = study.data
    if data is None or data.fingerprint or data.lessons:
        return data is not None and identity.are_exactly(data, data.tables, seen)
    shared = data.tests.keys() & seen.measured.keys()
    return (
        bool(shared) and not edited_tests(study, seen) and (not data.blend or bool(identity.learnt(data, seen).all()))
    )


def unlearnt(study: Study, seen: Observations, own: Observations | None = None) -> Observations:
    """Without the rows that a study has learnt. With its own rows at hand, it knows them by fewer columns."""
    data = recipe_of(study)
    shared = [study.test(name) for name in data.tests if name in seen.measured and data.fitted(name)]
    # With no fingerprint, its histograms still show the table that it was fitted to.
    refitted = not data.fingerprint and shared and all(unstamped.was_fitted_to(study, test, seen) for test in shared)
    learnt, relabelled = identity.learnt(data, seen) | bool(refitted), np.zeros(len(seen.truth), bool)
    for table in own.parts or [own] if own else ():
        known, under_another_class = identity.among(data, table, seen)
        learnt, relabelled = learnt | known, relabelled | under_another_class
    return seen.without_learnt(learnt, relabelled)


def edited_tests(study: Study, seen: Observations) -> list[str]:
    """Given the study's own rows."""
    data = recipe_of(study)

    def edited(test: Test) -> bool:
        if test.name in data.stamps or data.source(test.name) is None:
            return stamps.is_edited(study, test)
        return not unstamped.as_its_rows_left_it(study, test, seen)

    return [name for name in seen.measured if edited(study.test(name))]


def _refuse_edits(data: DataRecipe, tests: Sequence[str]) -> None:
    if tests:
        cause = (
            " An edit of them, or of the classes, does that."
            if data.stamps
            else " They were edited, or the table was misread then. Fit it again."
        )
        names = listing(map(quoted, tests), most=3)
        raise StudyError(f"The histograms of {names} are not as fitted to {data.files}.{cause}")


def with_record(study: Study, seen: Observations) -> Study:
    """Given its own rows, a study with the stamps and the fingerprint that format 1's first studies lack."""
    data = recipe_of(study)
    if data.fingerprint:
        return study
    recorded = identity.recorded(data, data, (seen.parts or [seen])[0])
    return stamps.stamped(study.model_copy(update={"data": recorded}), seen.measured)
