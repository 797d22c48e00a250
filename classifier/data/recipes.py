"""Choosing a table's label, classes and tests, with defaults for whatever is not said."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from classifier import limits
from classifier.data.columns import BLANK, Column, label_key, positions
from classifier.data.reading import DataTable
from classifier.errors import StudyError, quoted, unknown
from classifier.schema import require_distinct
from classifier.settings import DataRecipe
from classifier.study import Study

Tests = Sequence[str] | Mapping[str, str] | None
Missing = Mapping[str, object] | None


def likely_label(table: DataTable) -> str:
    """A column named like a label, or else the last that holds a few labels."""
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


def _source(column: Column, continuous: bool, missing: Mapping[Column, object]) -> dict[str, Any]:
    given = missing.get(column, ())
    placeholders = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return {"column": column.name, "continuous": continuous, "missing": [str(each) for each in placeholders]}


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
        sources[name] = _source(column, continuous, marked)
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
    **settings: Any,
) -> DataRecipe:
    """Columns and labels are matched to a study's tests and classes by name, or as when it was fitted."""
    before = study.data
    if label is None and before is None:
        raise StudyError("Say which column holds each row's class.")
    labelled = table.column(before.label if label is None and before else label)
    known = {name: name for name in study.class_names} | (before.classes if before else {})
    names = {label: name for label, name in _merged(labelled, classes).items() if name}
    places = positions([*names.values()], [*known])
    matched = {label: [*known.values()][place] for label, place in zip(names, places, strict=True) if place != BLANK}
    # A class such as "NA" is no label of the column's own, but is one of the study's.
    spelt = [[*known][place] for place in np.unique(labelled.places([*known])[0]) if place != BLANK]
    matched |= {name: known[name] for name in spelt if name not in label_counts(labelled)}
    marked, sources = by_column(table, missing, "placeholders"), {}
    for test in study.tests:
        if column := test_column(study, table, test.name):
            earlier = before.tests[test.name].document() if before and test.name in before.tests else {}
            earlier["in_percent"] = test.unit == "%"
            sources[test.name] = earlier | {
                key: value for key, value in _source(column, test.continuous, marked).items() if value != []
            }
    chosen = {
        "label": labelled.name,
        "group": None if group is None else table.column(group).name,
        "classes": matched,
        "tests": sources,
    }
    return DataRecipe.checked(table.origin.document() | chosen | settings)


def test_column(study: Study, table: DataTable, test: str) -> Column | None:
    source = study.data.tests.get(test) if study.data else None
    return (table.find(source.column) if source else None) or table.find(test)
