"""The numbers behind a figure or a table, and their spellings for spreadsheets and LaTeX."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from classifier.support.arrays import Floats
from layouts import formats

Value = str | float


def number_in(value: Value) -> float | None:
    """None for text, even a name such as "10"."""
    if isinstance(value, formats.Numeral):
        return value.value
    return None if isinstance(value, str) else value


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    decimals: int | None = None  # To show, where the usual three are too few.
    naming_columns: int = 1  # The first columns, which say what a row is about.

    @classmethod
    def of_grid(
        cls,
        corner: str,
        rows: Sequence[Value],
        columns: Sequence[str],
        values: Floats | Sequence[Sequence[float]],
        decimals: int | None = None,
    ) -> Table:
        return cls(
            [corner, *columns], [[row, *map(float, line)] for row, line in zip(rows, values, strict=True)], decimals
        )

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers."""
        return [any(number_in(row[column]) is not None for row in self.rows) for column in range(len(self.header))]

    def shown(self) -> list[list[str]]:
        """The rows as text for reading. A column's numbers share their number of decimals."""
        columns = [_readable([row[column] for row in self.rows], self.decimals) for column in range(len(self.header))]
        return [list(row) for row in zip(*columns, strict=True)]

    def delimited(self, separator: str = ",", header: bool = True) -> str:
        """At full precision."""
        text, rows = io.StringIO(), (self.header, *self.rows) if header else self.rows
        csv.writer(text, delimiter=separator).writerows(map(spreadsheet_cell, row) for row in rows)
        return text.getvalue()

    def csv_file(self) -> str:
        """The mark at its start tells Excel that it is UTF-8."""
        return "\ufeff" + self.delimited()

    def latex(self) -> str:
        """A tabular that needs no package."""
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.header, *self.shown()))
        columns = "".join("r" if numeric else "l" for numeric in self.numeric)
        return "\n".join(
            [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
        )


def _readable(column: list[Value], decimals: int | None) -> list[str]:
    numbers = [value for value in column if not isinstance(value, str) and math.isfinite(value)]
    if decimals is None:
        # Costs and counts keep the few decimals that they have.
        decimals = next(
            (
                places
                for places in (0, 1, 2)
                if all(abs(v - round(v, places)) < 1e-12 * abs(v) or not v for v in numbers)
            ),
            None,
        )

    def text(value: float) -> str:
        if decimals is not None and 0 < abs(value) < 10**-decimals / 2:
            return formats.significant(value, 2) if abs(value) < 1e-4 else formats.probability(value)
        if decimals is not None and math.isfinite(value):
            return f"{value:,.{decimals}f}".replace("-", "−")
        return formats.amount(round(value, 2)) if abs(value) >= 10 else formats.probability(value)

    return [value if isinstance(value, str) else text(value) for value in column]


def spreadsheet_cell(value: Value) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    if (number := number_in(value)) is not None:
        return "" if math.isnan(number) else f"{number:.15g}"
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # After \\, these would be read as its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "σ": r"$\sigma$",
    "→": r"$\to$",
}


def _latex(text: str) -> str:
    return re.sub("|".join(map(re.escape, _LATEX)), lambda found: _LATEX[found[0]], text)
