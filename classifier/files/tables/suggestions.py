"""What kind of test a column would make, if any."""

import re
from typing import TYPE_CHECKING, Literal

import numpy as np

from classifier.files.tables.cells import label_key
from classifier.support.arrays import Floats

if TYPE_CHECKING:
    from classifier.files.tables.columns import Column

ColumnKind = Literal["continuous", "discrete", "ignored"]

_MOST_NUMERIC_STATES, _MOST_TEXT_STATES = 10, 40
_HOUR = 3600
_IDENTIFIER = re.compile(r"(?i)(^|[\W_])(id|no|nr|num|number|index|row|serial|key)\W*$|^#$")
_REMARKS = re.compile(r"(?i)(^|[\W_])(comment|note|remark|memo)s?\W*$")


def kind_of(column: Column) -> tuple[ColumnKind, str]:
    """With the reason."""
    spellings = column.sampled
    cells = [*spellings.elements()]
    many_numbers = len(spellings) > 10 * _MOST_NUMERIC_STATES and column.numeric
    distinct = len(spellings if many_numbers else {*map(label_key, spellings)})
    if distinct < 2 and len(column.spellings) < 2:
        return "ignored", "constant" if cells else "empty"
    filled = len(cells) / min(len(column.cells), 20_000)
    if filled < 0.02 or (filled < 0.1 and spellings.most_common(1)[0][1] > 0.9 * len(cells)):
        return "ignored", "nearly empty"
    if not column.numeric:
        phrases = sum(count for cell, count in spellings.items() if cell.count(" ") >= 2)
        wordy = phrases > len(cells) / 2 and distinct > max(3, len(cells) / 10)
        if filled < 0.5 and (wordy or _REMARKS.search(column.name)):
            return "ignored", "occasional remarks"
        few = distinct <= max(2, len(cells) / 2) and distinct <= _MOST_TEXT_STATES >= len(column.spellings)
        short = sum(count for cell, count in spellings.items() if len(cell) > 60 or "://" in cell) < len(cells) / 4
        return ("discrete", "a few labels") if few and short else ("ignored", "free text, a date or an identifier")
    values = column.numbers[np.isfinite(column.numbers)]
    few = distinct <= min(_MOST_NUMERIC_STATES, max(2, len(cells) / 3))
    censored = column.has_limits and len({cell for cell in spellings if cell[0] not in "<>≤≥"}) > 2
    if few and not censored and len(np.unique(values)) <= _MOST_NUMERIC_STATES:
        return "discrete", "a few values"
    if (
        ":" in cells[0]
        and len(values)
        and (_in_order(values) or 5 * _HOUR < np.median(values) < values.max() < 24 * _HOUR)
    ):
        return "ignored", "a clock’s time"
    if (
        len(values)
        and (values == values.round()).all()
        and _numbers_rows(column.name, values, distinct > 0.9 * len(cells))
    ):
        return "ignored", "a row number or an identifier"
    return "continuous", "numbers"


def _in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return len(values) >= 20 and bool((steps > 0).all() or (steps < 0).all())


def _numbers_rows(name: str, values: Floats, all_different: bool) -> bool:
    """Whether whole numbers count or name the rows. A count may start again, as for each class or batch."""
    named = _IDENTIFIER.search(name) is not None
    if all_different and (named or np.ptp(values) < 1.2 * len(values) or _in_order(values)):
        return True
    from_one = 0 <= values.min() <= 1
    if (named or from_one) and len(values) >= 10 and np.mean(np.diff(values) == 1) >= 0.75:
        return True
    if not (named and from_one):
        return False
    # In shuffled rows, such a count still takes nearly every value, and none often.
    counts = np.unique(values, return_counts=True)[1]
    return bool(len(counts) >= max(20, 0.9 * float(values.max())) and counts.max() <= 3 * np.median(counts))
