"""A table's column: its cells as labels, or as numbers."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.files.tables import suggestions
from classifier.files.tables.cells import (
    BLANK,
    MISSING,
    Quantity,
    is_error,
    is_missing,
    label_key,
    positions,
    quantity,
    tidied,
)
from classifier.files.tables.measurements import Measurements
from classifier.support import typed, units
from classifier.support.arrays import Flags, Floats, Integers
from classifier.support.errors import StudyError, quoted

_MISSING_SPELLINGS = {spelling for word in MISSING for spelling in (word, word.upper(), word.title())} | {"NaN"}
_GENOTYPE = re.compile(r"(?i)(([a-z])/?\2)+")


class QuestionError(StudyError):
    """The table can be read in two ways. `option` names the setting that decides."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass(eq=False)
class Column:
    name: str
    cells: Any  # An array of text, or of floats if the table held numbers as such.
    decimal: str | None = "."  # How to read "1,250" or "1.250" if the column does not say. None is to ask.
    as_spelt: bool = False  # Whether the user keeps apart labels that differ only in case.
    shown_in_percent: Callable[[], Flags] | None = None  # Which cells a workbook shows as 52%, while it holds 0.52.
    unit_below: str = ""  # From a row of units under the header.

    @property
    def header_unit(self) -> str:
        return units.in_name(self.name)[1] or self.unit_below

    @cached_property
    def _distinct(self) -> tuple[Integers, list[str]]:
        """Each cell's code, and the distinct spellings."""
        codes, spellings = pd.factorize(self.cells if self.cells.dtype.kind == "f" else self.cells.astype(object))
        return codes.astype(np.int32), [*map(str, spellings.tolist())]

    def sample(self, most: int = 2000) -> list[str]:
        """Cells that are not missing, from all through the column."""
        cells = self.cells[:: max(1, len(self.cells) // (10 * most))]
        if cells.dtype.kind == "f":
            numbers = cells[~np.isnan(cells)]
            return [*map(str, numbers[:: max(1, len(numbers) // most)].tolist())]
        found: list[str] = cells.tolist()
        if missing := {*filter(is_missing, {*found})}:
            found = [text for text in found if text not in missing]
        return found[:: max(1, len(found) // most)]

    @cached_property
    def sampled(self) -> Counter[str]:
        """How often each spelling comes in the usual sample, so that each need be read only once."""
        return Counter(self.sample())

    @cached_property
    def guess(self) -> tuple[suggestions.ColumnKind, str]:
        """The kind of test that this column suggests, and why."""
        return suggestions.kind_of(self)

    @cached_property
    def _counts(self) -> Counter[str]:
        """Of each spelling."""
        codes, spellings = self._distinct
        return Counter(dict(zip(spellings, np.bincount(codes + 1)[1:].tolist(), strict=True)))

    @cached_property
    def keeps_case(self) -> bool:
        """Genotypes such as AA and Aa differ by case alone, as must short codes that would otherwise all be one."""
        words = {tidied(text) for text in self._counts if not is_missing(text)} if len(self._counts) < 100 else ()
        one_code = len({word.casefold() for word in words}) == 1 and all(len(word) <= 2 for word in words)
        return self.as_spelt or one_code or (bool(words) and all(map(_GENOTYPE.fullmatch, words)))

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The labels in order, each in its commonest spelling, and all of the spellings that it stands for."""
        by_key: dict[str, list[str]] = {}
        for text in sorted(self._counts, key=lambda text: (-self._counts[text], text)):
            # Beside a plus sign, a dash is a result.
            if not is_missing(text) or (text == "-" and "+" in self._counts):
                key = tidied(text) if self.keeps_case and not typed.bare_number(text) else label_key(text)
                by_key.setdefault(key, []).append(text)
        return {_label(key, by_key[key][0]): by_key[key] for key in sorted(by_key, key=_natural)}

    @cached_property
    def labels(self) -> tuple[Integers, list[str]]:
        """Each cell's code, or BLANK, and the labels."""
        codes, spellings = self._distinct
        places = {text: place for place, texts in enumerate(self.spellings.values()) for text in texts}
        return np.array([*(places.get(text, BLANK) for text in spellings), BLANK])[codes], [*self.spellings]

    @property
    def merged(self) -> dict[str, list[str]]:
        """By label, its other spellings, where they differ by more than spacing or the way to write a number."""
        others = {
            label: [text for text in texts if tidied(text) != tidied(label) and not typed.bare_number(text)]
            for label, texts in self.spellings.items()
        }
        return {label: texts for label, texts in others.items() if texts}

    @cached_property
    def missing_words(self) -> dict[str, int]:
        """The words that were taken to mean "missing", with their counts. As a label, "NA" may be North America."""
        return {text: count for text, count in self._counts.items() if is_missing(text) and text[:1].isalpha()}

    def errors(self, rows: Integers) -> Integers:
        """Those of the rows that hold a spreadsheet's error, such as #DIV/0!."""
        if self.cells.dtype.kind == "f":
            return rows[:0]
        codes, spellings = pd.factorize(self.cells[rows].astype(object))
        return np.compress(np.array([*map(is_error, spellings)], bool)[codes], rows)

    def places(self, names: Sequence[str], aliases: Mapping[str, str] | None = None) -> tuple[Integers, Flags]:
        """Each cell's place among names, or BLANK, and whether it is missing. A name as spelt is never missing."""
        codes, spellings = self._distinct
        texts, aliases = [each.strip() for each in spellings], aliases or {}
        found = positions(texts, names, self.as_spelt)
        by_alias = np.append(positions([*aliases.values()], names), BLANK)[positions(texts, [*aliases], self.as_spelt)]
        found = np.where(found == BLANK, by_alias, found)
        missing = [is_missing(text) and place == BLANK for text, place in zip(texts, found, strict=True)]
        return np.append(found, BLANK)[codes], np.array([*missing, True])[codes]

    @cached_property
    def _sampled_quantities(self) -> list[tuple[Quantity, int]]:
        """With their counts."""
        return [(found, count) for text, count in self.sampled.items() if (found := quantity(text))]

    @cached_property
    def unit(self) -> str:
        """The commonest unit after this column's numbers, as in "39.1 mm", if most have one. A typo is no unit."""
        if self.cells.dtype.kind == "f":
            return ""
        found = [each for each, count in self._sampled_quantities if each.unit not in ("", "%") for _ in range(count)]
        plain = Counter(each.unit for each in found if each.plainly)
        return plain.most_common(1)[0][0] if plain and len(found) >= max(2, self.sampled.total() / 2) else ""

    @cached_property
    def decimal_marks(self) -> dict[str, str]:
        return typed.decimal_marks(each.number for each, _ in self._sampled_quantities)

    @property
    def always_has_a_comma(self) -> bool:
        """As numbers with three decimals have in half the world. Dollars and pounds are written with a point."""
        return self.numeric and all("," in text and text[0] not in "$£" for text in self.sampled if quantity(text))

    @cached_property
    def numeric(self) -> bool:
        if self.cells.dtype.kind == "f":
            return bool(np.isfinite(self.cells).any())
        found = Counter[str]()
        for each, count in self._sampled_quantities:
            found[each.unit] += count
        readable = sum(count for unit, count in found.most_common(8) if self._conversion(unit, ""))
        return readable > 0 and readable >= 0.6 * self.sampled.total()

    @cached_property
    def numbers(self) -> Floats:
        """In the column's own unit. NaN where a cell is missing, and infinite where it is not a number."""
        return self.measurements("").values

    @property
    def has_limits(self) -> bool:
        return self._written[0].sides is not None

    def measurements(self, unit: str) -> Measurements:
        """The numbers in a unit, or with none in the column's own, where "75%" is 0.75."""
        written, cell_units = self._written
        if unit == "%" and self.shown_in_percent:
            shown = self.shown_in_percent() & cell_units.get("", True)
            written = Measurements(np.where(shown, (100 * written.values).round(10), written.values), written.sides)
        named = self.header_unit
        bare = units.conversion(named, unit) if unit and named and named != unit else None
        if not cell_units:
            return Measurements(bare(written.values)) if bare else written
        values = written.values.copy()
        for given, rows in cell_units.items():
            if convert := self._conversion(given, unit) if given else bare:
                values[rows] = convert(values[rows])
            elif given:
                values[rows] = np.inf
        return Measurements(values, written.sides)

    def _conversion(self, given: str, wanted: str) -> units.Conversion | None:
        if given == "%" and not wanted:
            return np.vectorize(typed.hundredth, otypes=[float])
        wanted = wanted or self.unit
        return units.conversion(given or wanted, wanted) if wanted or not given else None

    @cached_property
    def _written(self) -> tuple[Measurements, dict[str, Flags]]:
        """The numbers as they stand and, unless all are plain, the cells that have each unit."""
        if self.cells.dtype.kind == "f":
            return Measurements(np.asarray(self.cells)), {}
        mark = next(iter(self.decimal_marks)) if len(self.decimal_marks) == 1 else self.decimal
        if mark == ".":
            try:
                short = np.flatnonzero(np.strings.str_len(self.cells) <= 4)
                plain = self.cells.copy()
                plain[short[pd.Index(self.cells[short].astype(object)).isin(_MISSING_SPELLINGS)]] = "nan"
                return Measurements(plain.astype(float)), {}
            except ValueError:
                pass  # Not all plain numbers, so each distinct spelling is read with care.
        codes, spellings = self._distinct
        found = [*map(quantity, spellings)]
        values = np.array([self._number(text, each, mark) for text, each in zip(spellings, found, strict=True)])
        sides = np.array([each.side if each else 0 for each in found], np.int8)
        given = np.array([each.unit if each else "" for each in found], object)
        usual = [unit for unit, _ in Counter(given.tolist()).most_common(20)]
        values[~pd.Index(given).isin(usual)] = np.inf  # So many units can only be text.
        cell_units = {unit: (given == unit)[codes] for unit in usual}
        return Measurements(values[codes], sides[codes] if sides.any() else None), cell_units

    def _number(self, text: str, found: Quantity | None, mark: str | None) -> float:
        if found is None:
            return np.nan if is_missing(text) else np.inf
        bare = found.number
        mark = next(iter(typed.decimal_marks([bare])), mark)
        if mark is None and typed.to_float(bare, ".") != typed.to_float(bare, ","):
            meanings = f"{typed.to_float(bare, '.'):g} or {typed.to_float(bare, ','):g}"
            raise QuestionError(
                f"In column {quoted(self.name)}, {quoted(text)} could mean {meanings}. Say which decimal mark the "
                "file uses.",
                "decimal",
            )
        return typed.to_float(bare, mark or ".")


def _label(key: str, commonest: str) -> str:
    return key if typed.bare_number(commonest) and typed.bare_number(key) else " ".join(commonest.split())


def _natural(key: str) -> tuple[float, list[tuple[int, str]]]:
    """Numbers by value, then text with "Type 2" before "Type 10"."""
    number = float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf
    return number, [(len(part) * part.isdigit(), part) for part in re.split(r"(\d+)", key)]
