"""Giving a study the prices in a table, as the public interface asks for it."""

from typing import Any

from classifier.files import price_list
from classifier.files.tables.reading import TableSource, read_table
from classifier.model.study import Study, require_study
from classifier.workspace import edits


def edit_for(study: Study, prices: TableSource, per_use: bool) -> dict[str, Any]:
    return {"op": "set_prices", "value": price_list.read(require_study(study), read_table(prices), per_use).document()}


def with_prices(study: Study, prices: TableSource, per_use: bool = False) -> Study:
    """`per_use` says that a column called only Price or Cost is paid on each use. Groups become suites."""
    return edits.apply(study, edit_for(study, prices, per_use)).study
