"""A table's columns: their cells as labels or as numbers, and what kind of test each would make."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from classifier import typed
from classifier.arrays import Flags, Floats, Integers
from classifier.errors import StudyError, quoted

BLANK = -1
MISSING = ("", "?", "-", "--", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "–", "—")
_MISSING_SPELLINGS = {spelling for word in MISSING for spelling in (word, word.upper(), word.title())} | {"NaN"}
_MOST_NUMERIC_STATES, _MOST_TEXT_STATES = 10, 40
_IDENTIFIER = re.compile(r"(?i)(^|[\W_])(id|no|nr|num|number|index|row|serial|key)\W*$|^#$")

_WITH_UNIT = re.compile(r"[-+]?[\d.,]*\d(?: |(?<=[.,]\d)|(?<=\d\d))((?:[^\W\d]|°)(?:[^\W\d]|[/°²³]){0,7})")

Kind = Literal["continuous", "discrete", "ignored"]


class QuestionError(StudyError):
    """The table can be read in two ways. `option` names the setting that decides."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


def label_key(value: object) -> str:
    """Equal for labels that differ only in case, spacing or the spelling of a number: 2, 2.0 and " 2"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    if re.fullmatch(r"[+-]?(0|[1-9]\d*)([.,]0*|,\d{1,2})?", text) and not text.endswith(",000"):
        return re.sub(r"^\+|\.0*$", "", text.replace(",", "."))
    return text.casefold().removesuffix(".")


def positions(labels: Sequence[object], names: Sequence[str]) -> Integers:
    """Each label's place among names, or BLANK. An exact spelling wins over a near one."""
    exact = {name: place for place, name in enumerate(names)}
    keys = Counter(map(label_key, names))
    near = {label_key(name): place for name, place in exact.items() if keys[label_key(name)] == 1}
    return np.array([exact.get(str(label), near.get(label_key(label), BLANK)) for label in labels], dtype=np.intp)


@dataclass(eq=False)
class Column:
    name: str
    cells: Any  # An array of text, or of floats if the table held numbers as such.
    decimal: str | None = "."  # How to read "1,250" or "1.250" if the column does not say. None is to ask.

    @cached_property
    def _distinct(self) -> tuple[Integers, Any]:
        """Each cell's code, and the distinct spellings."""
        if self.cells.dtype.kind == "f":
            return pd.factorize(self.cells)
        codes, spellings = pd.factorize(self.cells.astype(object))
        return codes.astype(np.int32), spellings.astype(self.cells.dtype)

    def sample(self, most: int = 2000) -> list[str]:
        """Cells that are not missing, from all through the column."""
        cells = self.cells[:: max(1, len(self.cells) // (10 * most))]
        found = [text for cell in cells[cells != ""].tolist() if not is_missing(text := str(cell))]
        return found[:: max(1, len(found) // most)]

    @cached_property
    def unit(self) -> str:
        """The one unit that follows this column's numbers, as in "39.1 mm". Mixed units are not numbers."""
        units = {found[1] for cell in self.sample(200) if (found := _WITH_UNIT.fullmatch(cell))}
        return units.pop() if len(units) == 1 else ""

    def _bare(self, text: str) -> str | None:
        return typed.bare_number(text.removesuffix(self.unit))

    @cached_property
    def decimal_marks(self) -> dict[str, str]:
        return typed.decimal_marks(filter(None, map(self._bare, self.sample())))

    @cached_property
    def labels(self) -> tuple[Integers, list[str]]:
        """Each cell's code, or BLANK, and the labels in order, each in its commonest spelling."""
        codes, spellings = self._distinct
        texts, counts = [" ".join(str(each).split()) for each in spellings.tolist()], np.bincount(codes + 1)[1:]
        keys, best = [*map(label_key, texts)], dict[str, str]()
        for n in sorted(range(len(texts)), key=lambda n: (-counts[n], texts[n])):
            # Beside a plus sign, a dash is a result.
            if not is_missing(texts[n]) or (texts[n] == "-" and "+" in keys):
                best.setdefault(
                    keys[n], keys[n] if typed.bare_number(texts[n]) and typed.bare_number(keys[n]) else texts[n]
                )
        order = {key: place for place, key in enumerate(sorted(best, key=_natural))}
        return np.array([*(order.get(key, BLANK) for key in keys), BLANK])[codes], [best[key] for key in order]

    @cached_property
    def missing_words(self) -> dict[str, int]:
        """The words that were taken to mean "missing", with their counts. As a label, "NA" may be North America."""
        codes, spellings = self._distinct
        counted = zip(map(str, spellings.tolist()), np.bincount(codes + 1)[1:].tolist(), strict=True)
        return {text: count for text, count in counted if is_missing(text) and text[:1].isalpha()}

    def places(self, names: Sequence[str], aliases: Mapping[str, str] | None = None) -> tuple[Integers, Flags]:
        """Each cell's place among names, or BLANK, and whether it is missing. A name as spelt is never missing."""
        codes, spellings = self._distinct
        texts, aliases = [str(each).strip() for each in spellings.tolist()], aliases or {}
        found = positions(texts, names)
        by_alias = np.append(positions([*aliases.values()], names), BLANK)[positions(texts, [*aliases])]
        found = np.where(found == BLANK, by_alias, found)
        missing = [is_missing(text) and place == BLANK for text, place in zip(texts, found, strict=True)]
        return np.append(found, BLANK)[codes], np.array([*missing, True])[codes]

    def quantities(self, in_percent: bool) -> Floats:
        """The numbers. "75%" is 0.75, except to a test whose own unit is the percent."""
        if not in_percent or self.cells.dtype.kind == "f":
            return self.numbers
        return np.where(np.strings.endswith(self.cells, "%"), (100 * self.numbers).round(10), self.numbers)

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a cell is missing, and infinite where it is not a number."""
        if self.cells.dtype.kind == "f":
            return np.asarray(self.cells)
        mark = next(iter(self.decimal_marks)) if len(self.decimal_marks) == 1 else self.decimal
        if mark == ".":
            try:
                short = np.flatnonzero(np.strings.str_len(self.cells) <= 4)
                plain = self.cells.copy()
                plain[short[pd.Index(self.cells[short].astype(object)).isin(_MISSING_SPELLINGS)]] = "nan"
                return np.asarray(plain.astype(float))
            except ValueError:
                pass  # Not all plain numbers, so each distinct spelling is read with care.
        codes, spellings = self._distinct
        return np.array([self._number(text, mark) for text in spellings.tolist()], dtype=float)[codes]

    def _number(self, text: str, mark: str | None) -> float:
        if (bare := self._bare(text)) is None:
            return np.nan if is_missing(text) else np.inf
        mark = next(iter(typed.decimal_marks([bare])), mark)
        if mark is None and typed.to_float(bare, ".") != typed.to_float(bare, ","):
            meanings = f"{typed.to_float(bare, '.'):g} or {typed.to_float(bare, ','):g}"
            raise QuestionError(
                f"In column {quoted(self.name)}, {quoted(text)} could mean {meanings}. Say which decimal mark the "
                "file uses.",
                "decimal",
            )
        value = typed.to_float(bare, mark or ".")
        return typed.hundredth(value) if bare.endswith("%") else value

    @cached_property
    def numeric(self) -> bool:
        cells = self.sample()
        return bool(cells) and sum(self._bare(cell) is not None for cell in cells) >= 0.6 * len(cells)

    @cached_property
    def guess(self) -> tuple[Kind, str]:
        """The kind of test that this column suggests, and why."""
        cells = self.sample()
        distinct = len({label_key(cell) for cell in cells})
        if distinct < 2 and len(self.labels[1]) < 2:
            return "ignored", "constant" if cells else "empty"
        filled = len(cells) / min(len(self.cells), 20_000)
        if filled < 0.02 or (filled < 0.1 and Counter(cells).most_common(1)[0][1] > 0.9 * len(cells)):
            return "ignored", "nearly empty"
        if not self.numeric:
            few = (
                distinct <= min(_MOST_TEXT_STATES, max(2, len(cells) / 2)) and len(self.labels[1]) <= _MOST_TEXT_STATES
            )
            few = few and sum(len(cell) > 60 or "://" in cell for cell in cells) < len(cells) / 4
            return ("discrete", "a few labels") if few else ("ignored", "free text, a date or an identifier")
        values = self.numbers[np.isfinite(self.numbers)]
        if (
            distinct <= min(_MOST_NUMERIC_STATES, max(2, len(cells) / 3))
            and len(np.unique(values)) <= _MOST_NUMERIC_STATES
        ):
            return "discrete", "a few values"
        if distinct > 0.9 * len(cells) and (values == values.round()).all():
            steps = np.diff(values)
            in_order = len(values) >= 20 and ((steps > 0).all() or (steps < 0).all())
            if np.ptp(values) < 1.2 * len(values) or in_order or _IDENTIFIER.search(self.name):
                return "ignored", "a row number or an identifier"
        return "continuous", "numbers"


def _natural(key: str) -> tuple[float, list[tuple[int, str]]]:
    """Numbers by value, then text with "Type 2" before "Type 10"."""
    number = float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf
    return number, [(len(part) * part.isdigit(), part) for part in re.split(r"(\d+)", key)]
