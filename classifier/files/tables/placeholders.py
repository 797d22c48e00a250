"""Numbers that stand for "no value", such as −9999."""

import re
from collections.abc import Sequence

import numpy as np

from classifier.support import typed
from classifier.support.arrays import Flags, Floats

_NINES = (-99, -99.9, -99.99, -999, -999.25, -999.9, -999.99, -9999, -9999.9, -99999, -999999, 9999, 99999, 999999)
USUAL = np.sort([*_NINES, -32768, -32767])
_FAR = 3  # Times the spread of the other values, by which a placeholder lies outside them.


def are_usual(values: Floats) -> Flags:
    """Which values are among those that instruments and map programs write for "no data"."""
    return np.asarray(
        (USUAL.take(USUAL.searchsorted(values), mode="clip") == values) | ((values < -1e30) & np.isfinite(values))
    )


def suspected(values: Floats, edges: Sequence[float] = ()) -> list[str]:
    """The usual placeholders in a column, where they lie far outside its other values and any test's edges."""
    if not ((values <= -99) | (values >= 9999)).any() or not (usual := are_usual(values)).any():
        return []
    others = np.unique(np.append(values[~usual & np.isfinite(values)], edges))
    if len(others) < 2:
        return []
    reach = _FAR * (others[-1] - others[0])
    # Among widely spread values −999 is not far out, but it may be the only one below zero.
    low = others[0] - reach if others[0] < 0 else 0
    return [typed.shown(each) for each in np.unique(values[usual]) if not low < each < others[-1] + reach]


def from_text(text: str) -> list[str]:
    """Placeholders as typed in one field. "-9,9" is one number, and "-9, 9" two."""
    parts = [part.strip() for part in re.split(r"[;\t\n]|,\s", text)]
    return [each for part in parts for each in ([part] if typed.bare_number(part) else typed.names(part))]
