"""Scoring any study on a table's rows."""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from classifier import designs
from classifier.data import recipes
from classifier.data.fitting import matched
from classifier.data.folds import Fold
from classifier.data.held_out import HeldOut
from classifier.data.reading import DataTable, TableSource, read_table
from classifier.errors import StudyError
from classifier.result import Result
from classifier.settings import DataRecipe
from classifier.study import Study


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
