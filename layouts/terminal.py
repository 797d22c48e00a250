"""Results as tables for the command line."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from classifier.inference.result import Result
from classifier.model.merits import MERITS
from classifier.model.sources import ENCODINGS
from classifier.spatial.rates import RATES
from classifier.support.errors import listing, quoted
from classifier.support.progress import Progress
from layouts import formats
from layouts.figures.base import Figure
from layouts.table_pieces import GAP, pieces
from layouts.tables import Table

if TYPE_CHECKING:
    from classifier.data.fitting import Fitted
    from classifier.spatial.request import Answer
    from classifier.workspace.analysis import Analysis

_MOST_AUDITED = 30
_PIPED_WIDTH = 100


def _width() -> int:
    return shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns


def say(text: str, style: str = "") -> None:
    """Piped, a paragraph stays on one line, where a search finds any of its phrases."""
    console = Console(width=_width())
    console.print(Text(text, style), soft_wrap=not console.is_terminal)


def show(table: Table) -> None:
    for piece in pieces(table, _width()):
        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, GAP - 1, 0, 0))
        for name, numeric, width in zip(piece.header, piece.numeric, piece.widths, strict=True):
            drawn.add_column(Text(name), justify="right" if numeric else "left", max_width=width, overflow="fold")
        for row in piece.rows:
            drawn.add_row(*map(Text, row))
        # The piece already fits if it can. In a terminal that is too narrow for it, Rich would cut numbers short.
        console = Console(width=100_000)
        console.print(drawn)
        console.print()


def figure(drawn: Figure) -> None:
    say(drawn.title, "bold")
    show(drawn.table)
    say(drawn.note + "\n")


def _merits(result: Result) -> str:
    return ", ".join(f"{merit.label.lower()} {formats.merit(result, key)}" for key, merit in MERITS.items())


def results(analysis: Analysis, by_name: Mapping[str, Result], predictions: Mapping[str, Result]) -> None:
    from layouts import demands, plans, rules, verdicts

    if not by_name:
        say("This study has no suites. Add one, with a sensor for each test that it makes.")
    for name, result in by_name.items():
        say(f"{name}: {formats.basis(result)}", "bold")
        say(f"Cost {formats.amount(result.cost)}, {_merits(result)}")
        remarks = [
            *result.caveats,
            plans.in_words(analysis, result),
            rules.in_words(analysis.study, result.design),
            demands.judged(analysis.study, "It", result),
        ]
        if result.modelled:
            remarks += [verdicts.predictions(analysis.tables.rows.why_not(result.design))]
            remarks += ["Give the table with --data."] * bool(analysis.tables.absent)
        else:
            remarks.insert(0, f"The model predicts {_merits(predictions[name].over(result))}.")
        say("".join(f"{remark}\n" for remark in remarks if remark))
        numbers = [str(n) for n in range(1, len(result.classes) + 1)]
        rows = [f"{n} {each}" for n, each in zip(numbers, result.classes, strict=True)]
        values = np.column_stack([result.outcomes, result.false_alarm, result.precision])
        show(
            Table.of_grid(
                "True \\ decided",
                rows,
                [*numbers, *result.outcome_names[len(numbers) :], "False alarm", "Precision"],
                values,
                decimals=4,
            )
        )


def search(analysis: Analysis) -> None:
    from layouts import plans, verdicts
    from layouts.figures import doubt, front

    found = analysis.search.result()
    say(verdicts.recommendation(analysis.study, found), "bold")
    say(f"{found.choice.design.label()}.")
    remarks = (
        plans.in_words(analysis, found.quoted),
        verdicts.achieved(analysis.study, found),
        verdicts.tuning(analysis, found),
        doubt.survival(analysis, "recommended", standing_alone=True),
        verdicts.crying_wolf(analysis.study, found),
        verdicts.search_basis(analysis, found),
    )
    say(" ".join(filter(None, remarks)))
    show(front.front_table(analysis).table)
    say(front.method(found))


def plan(analysis: Analysis, result: Result) -> None:
    from layouts import catalogue, plans

    say(plans.summary(analysis, result), "bold")
    say(plans.saving(analysis.study, result, analysis.scores.headline(result.design.with_plan(None))) + "\n")
    for kind in ("flowchart", "plan_use"):
        figure(catalogue.draw(analysis, kind, design=result.design))
    results(analysis, {"The plan": result}, {"The plan": analysis.scores.predicted(result.design)})


def fitted(fit: Fitted, yardstick: bool) -> None:
    from layouts.figures import subtypes
    from layouts.figures.validation import coverage_of

    seen = fit.observations
    say(f"Held out: {_merits(fit.held_out)}", "bold")
    say(f"The model predicts {_merits(fit.predicted)}\n")
    if yardstick:
        say(f"On the same folds, gradient boosting has {_merits(fit.yardstick)}\n")
    if fit.study.tries_subtypes:
        say(subtypes.gain(fit.study, fit.held_out, fit.independent) + "\n")
    if fit.study.subtypes.split:
        figure(subtypes.largest(fit.study))
    read = seen.table.format
    how = f"the sheet {quoted(read.sheet)}" if read.sheet else ENCODINGS.get(read.encoding or "", "plain text")
    say(" ".join([f"The table was read from {how}.", *fit.held_out.caveats]) + "\n")
    figure(coverage_of(seen))
    used = (
        {fit.study.data.label, *(source.column for source in fit.study.data.tests.values())}
        if fit.study.data
        else set()
    )
    if unused := [f"{column.name} ({column.guess[1]})" for column in seen.table.columns if column.name not in used]:
        say(f"Not tests: {listing(unused, most=30)}.\n")
    if aside := [[str(line), *rest] for line, *rest in islice(seen.audit(), _MOST_AUDITED + 1)]:
        say(
            "Set aside or merged" + f" (the first {_MOST_AUDITED}; --json lists all)" * (len(aside) > _MOST_AUDITED),
            "bold",
        )
        show(Table(seen.AUDIT_HEADER, aside[:_MOST_AUDITED]))


@contextmanager
def progress(title: str) -> Iterator[tuple[Progress, Callable[[str], None]]]:
    """A bar on standard error, if that is a terminal. It yields what moves the bar, and what changes its title."""
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        yield (
            lambda share=None: bar.update(task, completed=share),
            lambda step: bar.update(task, description=step),
        )


def survey(analysis: Analysis) -> None:
    from layouts import catalogue, surveys

    say(surveys.verdict(analysis), "bold")
    remarks = (
        surveys.needed(analysis),
        surveys.what_was_fitted(analysis.survey.fit().rows),
        f"The map’s error is {surveys.map_error(analysis.survey.map())}. It has {surveys.basis(analysis)}",
        surveys.unused_features(analysis),
        *surveys.account(analysis),
    )
    say("".join(f"{remark}\n" for remark in remarks if remark))
    for kind in ("next_sites", "class_shares", "point_rules", "point_matrix", "variogram_estimates", "point_estimates"):
        figure(catalogue.draw(analysis, kind))


def spatial(answers: Sequence[Answer]) -> None:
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
