"""Fitting a study to labelled rows, teaching an existing one, and scoring any study on rows."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from classifier import designs, edits, limits
from classifier.data import binning, recipes
from classifier.data.folds import Fold
from classifier.data.held_out import HeldOut
from classifier.data.observations import Observations, observe
from classifier.data.reading import DataTable, TableSource, read_table
from classifier.errors import StudyError, listing, quoted, unknown
from classifier.evaluation import evaluate
from classifier.kernels import in_parallel
from classifier.result import Result
from classifier.settings import DataRecipe
from classifier.study import Study

SUITE = "As recorded"


@dataclass(frozen=True, eq=False)
class Fitted:
    study: Study
    observations: Observations

    @cached_property
    def rows(self) -> HeldOut:
        return HeldOut.folded(self.study, self.observations, np.arange(len(self.observations.truth)))

    @cached_property
    def held_out(self) -> Result:
        """The first suite's result on rows that were not used in fitting."""
        return self.rows.result(self.study, designs.resolve(self.study, self.study.suites[0].name))

    @cached_property
    def predicted(self) -> Result:
        """What the model says of the same suite, which is usually more flattering."""
        return evaluate(self.study, self.study.suites[0].name)

    def __repr__(self) -> str:
        return (
            f"Fitted({len(self.study.classes)} classes, {len(self.study.tests)} tests, "
            f"{len(self.observations.truth):,} rows)"
        )


def fit(
    data: TableSource,
    label: object,
    tests: recipes.Tests = None,
    *,
    priors: Literal["equal", "observed"] = "equal",
    classes: Mapping[Any, Any] | None = None,
    missing: recipes.Missing = None,
    group: str | None = None,
    bins: int | None = None,
    smoothing: float = 1,
    **reading: Any,
) -> Fitted:
    """A study from labelled rows, with one suite of error-free sensors that cost 1 each.

    `tests` lists columns, or maps them to "continuous" or "discrete". `classes` renames labels, merging those
    with one name and dropping those given None. `missing` gives columns' placeholders, such as {"Mass": 0}.
    Rows that share a value of `group` are held out together. Other keywords go to `read_table`.
    """
    table = read_table(data, **reading)
    return from_recipe(
        table,
        recipes.for_new_study(table, label, tests, classes, missing, group, bins=bins, smoothing=smoothing),
        priors,
    )


def from_recipe(table: DataTable, recipe: DataRecipe, priors: str = "equal") -> Fitted:
    if priors not in ("equal", "observed"):
        raise unknown("choice of priors", priors, ("equal", "observed"))
    names = [*dict.fromkeys(recipe.classes.values())]
    limits.require_at_most(len(names), limits.CLASSES, "classes")
    seen = observe(table, recipe, names)
    for test, values in seen.values.items():
        if np.isnan(values).all():
            raise StudyError(
                f"Column {quoted(test)} has no usable values in the labelled rows. Leave it out, or change its kind."
            )
        limits.require_at_most(
            len(seen.states.get(test, ())), limits.STATES, f"different values in the discrete column {quoted(test)}"
        )

    def fitted(test: str) -> dict[str, Any]:
        states = seen.states.get(test)
        return binning.fitted_test(
            test, seen.values[test], seen.truth, names, None if states is None else [*states], recipe
        ).document()

    sensors = {
        test: {"tolerance": 0, "cost": 1} if source.continuous else {"accuracy": 1, "cost": 1}
        for test, source in recipe.tests.items()
    }
    document = {
        "name": Path(recipe.file).stem[: limits.NAME_LENGTH].strip() or "Fitted study",
        "notes": f"Fitted to {len(seen.truth):,} rows of {recipe.file}. Each sensor started at a cost of 1.",
        "classes": [
            {"name": name, "prior": count if priors == "observed" else 1}
            for name, count in zip(names, seen.counts.tolist(), strict=True)
        ],
        "tests": in_parallel(fitted, recipe.tests),
        "suites": [{"name": SUITE, "sensors": sensors}],
        "data": recipe.document(),
    }
    return Fitted(Study.checked(document), seen)


def matched(study: Study, table: DataTable, recipe: DataRecipe) -> Observations:
    if not recipe.tests:
        raise StudyError(
            f"No column is named like a test. Name columns {listing(map(quoted, study.test_names), 'or', 6)}."
        )
    return observe(table, recipe, study.class_names, {test.name: test.states for test in study.tests if test.states})


def lesson(study: Study, table: DataTable, recipe: DataRecipe) -> dict[str, Any]:
    """The edit that blends rows into a study. A class with no rows keeps its histogram."""
    if study.data and study.data.sha256 == recipe.sha256:
        raise StudyError("This study has already learnt from these rows, and would count them twice. Use other rows.")
    seen, counts = matched(study, table, recipe), {}
    for name, values in seen.values.items():
        found = binning.counts(study.test(name), values, seen.truth, len(study.classes))
        counts[name] = {each: row.tolist() for each, row in zip(study.class_names, found, strict=True) if row.any()}
    return {"op": "learn", "value": {"recipe": recipe.document(), "counts": counts}}


def learn(study: Study, data: TableSource, label: object, worth: float = 20, **choices: Any) -> Study:
    """A study whose histograms blend the stated ones, each worth so many rows, with the rows of a table."""
    table = read_table(data)
    return edits.apply(
        study, lesson(study, table, recipes.for_study(study, table, label, blend=worth, **choices))
    ).study


def scoring_rows(study: Study, data: TableSource, label: object = None, **choices: Any) -> HeldOut:
    """Rows to score a study on. Those that it was fitted to are held out in folds, never scored as new."""
    before, table = study.data, table_for(study, data)
    asked = recipes.for_study(study, table, label, **choices) if label is not None or choices or not before else None
    if before and (asked is None or _reads_alike(asked, before)):
        regrouped = before.model_copy(update={"group": asked.group}) if asked and asked.group else before
        with suppress(StudyError):
            return HeldOut.of(study.model_copy(update={"data": regrouped}), table)
    seen = matched(study, table, asked or recipes.for_study(study, table))
    method = "fitting rows, so flattering" if before and before.sha256 == table.origin.sha256 else "new rows"
    return HeldOut(study, seen, [Fold(None, np.arange(len(seen.truth)))], method)


def _reads_alike(asked: DataRecipe, before: DataRecipe) -> bool:
    placeholders = all(
        asked.tests[test].missing == source.missing for test, source in before.tests.items() if test in asked.tests
    )
    return placeholders and asked.label == before.label and before.classes.items() <= asked.classes.items()


def table_for(study: Study, data: TableSource) -> DataTable:
    """The file that a study names is read as it was then."""
    if (recipe := study.data) and isinstance(data, str | Path) and Path(data).name == recipe.file:
        return read_table(data, recipe.sheet, recipe.header, recipe.decimal)
    return read_table(data)


def validate(study: Study, design: designs.Design, data: TableSource, label: object = None, **choices: Any) -> Result:
    """A design's result on a table's rows, with its sensors' errors applied to them.

    Columns are matched to tests, and labels to classes, by name. `classes`, `missing` and `group` are as in `fit`.
    """
    rows = scoring_rows(study, data, label, **choices)
    if rows.method != "held out" and (lost := rows.seen.lost_rows()):
        warnings.warn(lost, stacklevel=2)
    return rows.result(study, designs.resolve(study, design))
