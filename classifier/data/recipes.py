"""Choosing a table's label, classes and tests, with defaults for whatever is not said."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from classifier.files.tables import placeholders
from classifier.files.tables.cells import BLANK, label_key, positions
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable, TableSource, read_table
from classifier.model.schema import require_distinct
from classifier.model.sources import DataRecipe, Source
from classifier.model.study import Study, Test
from classifier.support import limits, units
from classifier.support.errors import StudyError, quoted, unknown

Tests = Sequence[str] | Mapping[str, str] | None
Missing = Mapping[str, object] | None
Columns = Mapping[str, object] | None  # By test: its column, or None for none.


def likely_label(table: DataTable, classes: Sequence[str] = ()) -> str:
    """A column that holds the given classes, or is named like a label, or else the last that holds a few labels."""
    for column in table.columns if classes else ():
        if (positions(column.sample(20), classes) != BLANK).sum() > len(column.sample(20)) / 2 and not column.numeric:
            return column.name
    discrete = [column.name for column in table.columns if column.guess[0] == "discrete"] or table.names
    usual = ("class", "label", "species", "target", "diagnosis", "purpose", "category", "outcome")
    return next((name for name in discrete if label_key(name) in usual), discrete[-1])


def label_counts(column: Column) -> dict[str, int]:
    codes, labels = column.labels
    if len(labels) > 5 * limits.CLASSES:
        raise StudyError(
            f"Column {quoted(column.name)} has {len(labels):,} different labels. Choose the column that names each "
            "row's class."
        )
    return dict(zip(labels, np.bincount(codes + 1, minlength=len(labels) + 1)[1:].tolist(), strict=True))


def _merged(column: Column, merge: Mapping[Any, Any] | None) -> dict[str, str | None]:
    names: dict[str, str | None] = {label: label for label in label_counts(column)}
    labels = [*names, *column.missing_words]
    for label, name in (merge or {}).items():
        if (place := positions([label], labels)[0]) == BLANK:
            raise unknown(f"label in column {quoted(column.name)} called", label, labels)
        names[labels[place]] = None if name is None else str(name).strip() or None
    return names


def by_column(table: DataTable, given: object, what: str) -> dict[Column, Any]:
    """From a mapping, or a Series, keyed by columns' names or numbers. None stands for nothing given."""
    if given is None:
        return {}
    if not hasattr(given, "items"):
        raise StudyError(f"The {what} cannot be {quoted(given)}. Give them by column, as in {{'Mass': …}}.")
    return {table.column(name): value for name, value in given.items() if value is not None}


def _placeholders(given: object) -> tuple[str, ...]:
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _new_source(column: Column, continuous: bool, missing: Mapping[Column, object]) -> Source:
    marked = _placeholders(missing[column] if column in missing else suspected_in(column))
    if not continuous:
        return Source(column=column.name, continuous=False, missing=marked)
    unit = column.unit or column.header_unit
    return Source(column=column.name, continuous=True, missing=marked, unit=unit, limits=column.has_limits)


def suspected_in(column: Column) -> list[str]:
    return placeholders.suspected(column.numbers) if column.numeric else []


def _classes(labelled: Column, merge: Mapping[Any, Any] | None) -> dict[str, str]:
    """By label. A class of one row could never be held out, so it is left out."""
    names = _merged(labelled, merge)
    counts = label_counts(labelled) | labelled.missing_words
    rows = Counter[str | None]()
    for label, name in names.items():
        rows[name] += counts[label]
    kept = {label: name for label, name in names.items() if name and rows[name] > 1}
    if len(set(kept.values())) < 2:
        raise StudyError(
            f"Column {quoted(labelled.name)} does not give two classes with two rows or more each. "
            "Choose another label."
        )
    return kept


def _kinds(table: DataTable, tests: Sequence[str] | Mapping[str, str]) -> dict[Column, bool]:
    """Whether each test's column is continuous."""
    if not isinstance(tests, Mapping):
        columns = map(table.column, [tests] if isinstance(tests, str) else tests)
        return {each: each.numeric and each.guess[0] != "discrete" for each in columns}
    for kind in set(tests.values()) - {"continuous", "discrete"}:
        raise unknown("kind of test", kind, ("continuous", "discrete"))
    return {table.column(name): kind == "continuous" for name, kind in tests.items()}


def for_new_study(
    table: DataTable,
    label: object,
    tests: Tests = None,
    classes: Mapping[Any, Any] | None = None,
    missing: Missing = None,
    group: str | None = None,
    names: Mapping[Any, str] | None = None,
    **settings: Any,
) -> DataRecipe:
    """The arguments are those of `fitting.fit`."""
    labelled, grouped = table.column(label), None if group is None else table.column(group)
    kept = _classes(labelled, classes)
    if tests is None:
        tests = [each.name for each in table.columns if each not in (labelled, grouped) and each.guess[0] != "ignored"]
    renamed, marked = by_column(table, names, "names"), by_column(table, missing, "placeholders")
    sources: dict[str, Any] = {}
    for column, continuous in _kinds(table, tests).items():
        if column is labelled:
            raise StudyError(f"Column {quoted(column.name)} is the label, so it cannot be a test too. Leave it out.")
        require_distinct([*sources, name := str(renamed.get(column, column.name)).strip()], "tests")
        sources[name] = _new_source(column, continuous, marked)
    if not sources:
        raise StudyError("No column is a test. Choose at least one that holds numbers or a few labels.")
    chosen = {"label": labelled.name, "group": grouped and grouped.name, "classes": kept, "tests": sources}
    return DataRecipe.checked(table.origin.document() | chosen | settings)


def for_study(
    study: Study,
    table: DataTable,
    label: object = None,
    classes: Mapping[Any, Any] | None = None,
    missing: Missing = None,
    group: str | None = None,
    columns: Columns = None,
    **settings: Any,
) -> DataRecipe:
    """Unless told otherwise, columns and labels are matched to tests and classes by name, or as they were before."""
    labelled = table.column(label) if label is not None else earlier_label(study, table)
    if labelled is None:
        raise StudyError("Say which column holds each row's class.")
    require_convertible(study, table, columns)
    marked, sources = by_column(table, missing, "placeholders"), {}
    for name, column in columns_for(study, table, columns).items():
        if column is not labelled:
            source = source_for(study, study.test(name), column)
            given = marked[column] if column in marked else usual_placeholders(study, study.test(name), column)
            own = study.data.tests.get(name) if study.data and study.data.sha256 == table.origin.sha256 else None
            with_limits = own.limits if own else source.continuous and column.has_limits
            sources[name] = source.model_copy(update={"missing": _placeholders(given), "limits": with_limits})
    grouped = (
        table.column(group)
        if group is not None
        else table.find(study.data.group)
        if study.data and study.data.group
        else None
    )
    chosen: dict[str, Any] = {"label": labelled.name, "group": grouped and grouped.name, "tests": sources}
    chosen["classes"] = matched_classes(study, labelled, classes)
    return DataRecipe.checked(table.origin.document() | chosen | settings)


def earlier_label(study: Study, table: DataTable) -> Column | None:
    return next(filter(None, (table.find(each.label) for each in study.tables)), None)


def matched_classes(study: Study, labelled: Column, given: Mapping[Any, Any] | None = None) -> dict[str, str]:
    """By label. A class that is given wins over one that the study has met under that label before."""
    own = {name: name for name in study.class_names}
    known = own | {label: name for table in reversed(study.tables) for label, name in table.classes.items()}
    matched = {}
    for label, name in _merged(labelled, given).items():
        among = own | ({} if given and label in given and name in own else known)
        if name and (place := positions([name], [*among], labelled.as_spelt)[0]) != BLANK:
            matched[label] = [*among.values()][place]
    # A class such as "NA" is no label of the column's own, but is one of the study's.
    dropped = {str(label) for label, name in (given or {}).items() if not name}
    return {word: known[word] for word in labelled.missing_words if word in known and word not in dropped} | matched


def columns_for(study: Study, table: DataTable, given: Columns = None) -> dict[str, Column]:
    """By test, for those that have one."""
    if given is not None and not hasattr(given, "items"):
        raise StudyError(f"The columns cannot be {quoted(given)}. Give them by test, as in {{'Mass': 'weight'}}.")
    chosen = {
        study.test(name).name: None if each in (None, "") else table.column(each)
        for name, each in (given or {}).items()
    }
    found = {
        test.name: chosen[test.name] if test.name in chosen else _column_of(study, table, test) for test in study.tests
    }
    return {test: column for test, column in found.items() if column}


def require_convertible(study: Study, table: DataTable, given: Columns) -> None:
    """A column that the user matched to a test must not be named in a unit that measures something else."""
    for name, column in columns_for(study, table, given).items() if given else ():
        named, wanted = column.header_unit, study.unit(study.test(name))
        if name in (given or {}) and units.are_at_odds(named, wanted):
            raise StudyError(
                f"Column {quoted(column.name)} is in {named}, which cannot be made {wanted} for {quoted(name)}. Choose "
                "another column, or correct its name."
            )


def _column_of(study: Study, table: DataTable, test: Test) -> Column | None:
    earlier = [each.tests[test.name].column for each in study.tables if test.name in each.tests]
    by_name = next(filter(None, map(table.find, [*earlier, test.name])), None)
    return by_name or table.find_measure(test.name, study.unit(test))


def source_for(study: Study, test: Test, column: Column) -> Source:
    """How to read a column for an existing test: in its unit, and with the placeholders and names met before."""
    earlier = study.data.source(test.name) if study.data else None
    missing, renamed = (earlier.missing, earlier.renamed) if earlier else ((), {})
    unit = study.unit(test) if test.continuous else ""
    return Source(column=column.name, continuous=test.continuous, missing=missing, renamed=renamed, unit=unit)


def usual_placeholders(study: Study, test: Test, column: Column) -> list[str]:
    suspects = placeholders.suspected(column.numbers, test.edges) if test.edges else []
    return [*dict.fromkeys([*source_for(study, test, column).missing, *suspects])]


def table_for(study: Study, data: TableSource) -> DataTable:
    """A file that a study names is read as it was then."""
    name = Path(data).name if isinstance(data, str | Path) else None
    recipe = next((each for each in study.tables if each.file == name), None)
    return read_table(data, **recipe.reading if recipe else {})
