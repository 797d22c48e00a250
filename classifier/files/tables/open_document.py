"""What calamine does not tell of an OpenDocument workbook: its size, its merged cells and its percentages."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import IO
from xml.parsers import expat

from classifier.files.tables.formats import Places

Merge = tuple[tuple[int, int], tuple[int, int]]  # The first and the last cell, by row and column from 0.


class OpenDocument:
    """Its cells have no addresses: a row or a cell says how many times it repeats, and empty ones pad each sheet."""

    def __init__(self, content: IO[bytes], allow: Callable[[int, str], object]) -> None:
        """`allow` is told the cells so far and where they reach, and may refuse."""
        self.merges = defaultdict[str, list[Merge]](list)
        self.percentages = defaultdict[str, Places](set)
        self._allow, self._sheet, self._rows, self._columns = allow, "", range(0), range(0)
        self._widest = self._before = self._total = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.ParseFile(content)

    def _enter(self, element: str, attributes: dict[str, str]) -> None:
        if element in ("table:table-cell", "table:covered-table-cell"):
            self._columns = _next(self._columns, attributes.get("table:number-columns-repeated"))
            if "office:value-type" in attributes:
                self._note_cell(attributes)
        elif element == "table:table-row":
            self._rows, self._columns = _next(self._rows, attributes.get("table:number-rows-repeated")), range(0)
        elif element == "table:table":
            self._sheet, self._rows = attributes.get("table:name", ""), range(0)
            self._widest, self._before = 0, self._total

    def _note_cell(self, attributes: dict[str, str]) -> None:
        self._widest = max(self._widest, self._columns.stop)
        self._total = self._before + self._rows.stop * self._widest
        self._allow(self._total, f"row {self._rows.stop} and column {self._widest}")
        down, across = (int(attributes.get(f"table:number-{each}-spanned", 1)) for each in ("rows", "columns"))
        if down * across > 1:
            top, left = self._rows.start, self._columns.start
            self.merges[self._sheet].append(((top, left), (top + down - 1, left + across - 1)))
        if attributes["office:value-type"] == "percentage":
            self.percentages[self._sheet].update(product(self._rows, self._columns))


def _next(before: range, repeats: str | None) -> range:
    return range(before.stop, before.stop + int(repeats or 1))
