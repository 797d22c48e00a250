"""Results as tables for the command line."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from classifier.merits import MERITS
from classifier.result import Result
from classifier.spatial.rates import RATES
from layouts import formats
from layouts.tables import Table

if TYPE_CHECKING:
    from classifier.spatial.request import Answer


def say(text: str, style: str = "") -> None:
    Console(soft_wrap=True).print(Text(text, style))


def show(table: Table) -> None:
    """At its natural width: a number is never cut short to fit."""
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric in zip(table.header, table.numeric, strict=True):
        drawn.add_column(Text(name), justify="right" if numeric else "left")
    for row in table.shown():
        drawn.add_row(*map(Text, row))
    console = Console(width=100_000)
    console.print(drawn)
    console.print()


def results(by_name: Mapping[str, Result]) -> None:
    if not by_name:
        say("This study has no suites. Add one, with a sensor for each test that it makes.")
    for name, result in by_name.items():
        say(f"{name}: {result.provenance}", "bold")
        merits = ", ".join(f"{merit.label.lower()} {formats.merit(result, key)}" for key, merit in MERITS.items())
        say(f"Cost {formats.amount(result.cost)}, {merits}\n")
        numbers = [str(n) for n in range(1, len(result.classes) + 1)]
        rows = [f"{n} {each}" for n, each in zip(numbers, result.classes, strict=True)]
        values = np.column_stack([result.matrix, result.false_alarm, result.precision])
        show(Table.of_grid("True \\ decided", rows, [*numbers, "False alarm", "Precision"], values, decimals=4))


def spatial(answers: Sequence["Answer"]) -> None:
    from layouts.figures.spatial import described

    for answer in answers:
        rates = answer.rates
        say(f"With {described(rates.setup, (rates.x, rates.y))}: {rates.provenance}\n")
        grids = {label: getattr(rates, name) for name, label in RATES.items()}
        if answer.checks:
            worst = max(check.standard_error for check in answer.checks)
            grids[f"Simulated, standard error up to {worst:.2g}"] = np.reshape(
                [check.rate for check in answer.checks], rates.expected.shape
            )
        for label, values in grids.items():
            say(label, "bold")
            rows, columns = ([f"{value:.4g}" for value in steps] for steps in (rates.y_values, rates.x_values))
            show(Table.of_grid(f"{rates.y} \\ {rates.x}", rows, columns, values, decimals=5))
