"""Scoring any study on a table's rows."""

import warnings
from typing import Any

from classifier.data import own_rows, recipes
from classifier.data.held_out import HeldOut
from classifier.data.observations import Observations, matched
from classifier.files.tables.reading import TableSource
from classifier.inference.result import FLATTERING, HELD_OUT, NEW_ROWS, Result
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.study import Study


def scoring_rows(
    study: Study, data: TableSource, label: object = None, own: Observations | None = None, **choices: Any
) -> HeldOut:
    """Rows to score a study on. Those that it has learnt are held out in folds, or set aside, but never called new."""
    table = recipes.table_for(study, data)
    seen = matched(study, table, recipes.for_study(study, table, label, **choices))
    if study.data is None:
        return HeldOut.as_it_stands(seen, NEW_ROWS)
    if own_rows.are_own(study, seen):
        edited = own_rows.edited_tests(study, seen)
        return HeldOut.as_it_stands(seen, FLATTERING) if edited else HeldOut.folded(seen)
    new = own_rows.unlearnt(study, seen, own)
    return HeldOut.as_it_stands(new, NEW_ROWS) if len(new.truth) else HeldOut.as_it_stands(seen, FLATTERING)


def validate(study: Study, design: DesignLike, data: TableSource, label: object = None, **choices: Any) -> Result:
    """A design's result on a table's rows, with its sensors' errors applied to them.

    Columns are matched to tests, and labels to classes, by name. `columns` gives tests other columns; `classes`,
    `missing` and `group` are as in `fit`.
    """
    rows = scoring_rows(study, data, label, **choices)
    result = rows.result(study, designs.resolve(study, design))
    lost = rows.seen.lost_rows() if rows.method != HELD_OUT else ""
    if remarks := " ".join(filter(None, [lost, *result.caveats])):
        warnings.warn(remarks, stacklevel=2)
    return result
