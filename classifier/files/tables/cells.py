"""What the text of one cell means: nothing, a label, or a quantity."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.support import typed, units
from classifier.support.arrays import Integers

BLANK = -1
MISSING = ("", "?", "-", "--", ".", "na", "n/a", "n.a.", "nan", "null", "–", "—")

# Spreadsheets translate their errors, as in #DIV/0!, #WERT! and #NV, but keep their shape.
_ERROR = re.compile(r"#[^\W\d_a-z][^\sa-z]{1,12}[!?]|#[¡¿]\S{2,12}[!?]|(?i:#N/?[AVDB])|(Err|Fehler):5\d\d|#{3,}")
_LIMIT = re.compile(r"([<≤]|[>≥])=?\s*(.*)")
_IN_BRACKETS = re.compile(r"\(([^()+−-]+)\)")  # A spreadsheet's accounting format, for a negative number.
_WITH_UNIT = re.compile(rf"(.*\d)(\s*)({units.SPELLING})")
_DURATION = re.compile(r"-?(\d{1,6}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")


def is_error(text: str) -> bool:
    return _ERROR.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING or is_error(text)


class Quantity(NamedTuple):
    number: str  # Bare, but with its decimal mark still to be settled.
    unit: str = ""
    side: int = 0  # −1 for "<10", and +1 for ">10".
    plainly: bool = True  # False for the likes of "3a", which is more often a label.


def quantity(text: str) -> Quantity | None:
    if bare := typed.bare_number(text):
        return Quantity(bare.removesuffix("%"), "%" if bare.endswith("%") else "")
    if (debit := _IN_BRACKETS.fullmatch(text)) and (bare := typed.bare_number(debit[1])):
        return quantity(f"-{bare}")
    if (limit := _LIMIT.fullmatch(text)) and not _LIMIT.match(limit[2]) and (found := quantity(limit[2])):
        return Quantity(found.number, found.unit, -1 if limit[1] in "<≤" else 1, found.plainly)
    if duration := _DURATION.fullmatch(text):
        seconds = 3600 * int(duration[1]) + 60 * int(duration[2]) + float(duration[3].replace(",", "."))
        return Quantity(
            "-" * text.startswith("-") + f"{round(seconds * 1e6)}e-6", "s"
        )  # With no decimal mark to mislead the column.
    if len(text) < 60 and (parts := _WITH_UNIT.fullmatch(text)) and (bare := typed.bare_number(parts[1])):
        return Quantity(bare, parts[3], plainly=bool(parts[2]) or len(bare) > 1)
    return None


def tidied(value: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).split())


def label_key(value: object) -> str:
    """Equal for labels that differ only in case, spacing or the spelling of a number: 2, 2.0 and " 2"."""
    text = tidied(value)
    if re.fullmatch(r"[+-]?(0|[1-9]\d*)([.,]0*|,\d{1,2})?", text) and not text.endswith(",000"):
        return re.sub(r"^\+|\.0*$", "", text.replace(",", "."))
    return text.casefold().removesuffix(".")


def positions(labels: Sequence[object], names: Sequence[str], as_spelt: bool = False) -> Integers:
    """Each label's place among names, or BLANK. An exact spelling wins over a near one."""
    key = tidied if as_spelt else label_key
    exact = {name: place for place, name in enumerate(names)}
    keys = Counter(map(key, names))
    near = {key(name): place for name, place in exact.items() if keys[key(name)] == 1}
    return np.array([exact.get(str(label), near.get(key(label), BLANK)) for label in labels], dtype=np.intp)
