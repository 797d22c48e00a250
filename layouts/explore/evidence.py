"""Further results: each class, the paper's simulation, and what each edit changed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.inference.result import Result
from classifier.inference.solvers.simulation import runs_needed
from classifier.model.merits import MERITS
from classifier.workspace.analysis import Analysis
from classifier.workspace.changes import changes, summary
from layouts import controls, formats, theme
from layouts.components import View, columns, exhibit, export_button, heading, note, row, side_choice, stack, table
from layouts.controls import edit, labelled
from layouts.explore.results import MOST_TABULATED, matrix_table
from layouts.tables import Table


def each_class(analysis: Analysis) -> Component:
    two = len(analysis.study.classes) == 2
    values = [exhibit(analysis, "predictive_values", design=side.side) for side in analysis.sides.distinct if two]
    return columns(stack(exhibit(analysis, "per_class"), *values), exhibit(analysis, "merits"), style="wide-first")


def simulation(analysis: Analysis, view: View) -> list[Any]:
    settings = analysis.study.simulation
    letter, switch = side_choice(analysis, view, "simulated", "Design to simulate")
    uses = analysis.sides[letter == "b"].design
    simulated, reference = analysis.scores.simulated(uses), analysis.scores.predicted(uses)
    low, high = simulated.outcome_interval(settings.confidence)
    inside = int(((low - 1e-12 <= reference.outcomes) & (reference.outcomes <= high + 1e-12)).sum())
    needed = runs_needed(reference.outcomes, settings.margin, settings.confidence)
    fields = {"Runs a class": "runs", "Seed": "seed", "Wanted margin, ±": "margin", "Confidence": "confidence"}
    account = stack(
        switch,
        row(
            *(
                labelled(label, controls.number(label, getattr(settings, name), edit("set_number", "simulation", name)))
                for label, name in fields.items()
            )
        ),
        html.P(
            f"The simulation gives a diagonal product of {formats.merit(simulated, 'diagonal_product')}, against "
            f"{formats.merit(reference, 'diagonal_product')} ({reference.provenance})."
        ),
        html.P(
            f"{inside} of its {low.size} intervals hold the {reference.method} value, at "
            f"{formats.percent(settings.confidence)} confidence."
        ),
        html.P(
            [
                "To put each cell within ",
                f"±{settings.margin:g} at that confidence takes ",
                html.B(f"{needed:,} runs a class"),
                ".",
            ]
        ),
    )
    if len(simulated.outcome_names) > MOST_TABULATED:
        return [account, exhibit(analysis, "simulation", side=letter)]
    counts = simulated.outcome_counts

    def cell(i: int, j: int) -> Component:
        limits = html.Small(f"{low[i, j]:.3f} to {high[i, j]:.3f}")
        known = html.Small(f"{reference.method} {formats.probability(reference.outcomes[i, j])}")
        count = html.B(formats.amount(round(counts[i, j], 1)))
        return html.Td([count, limits, known], style=theme.shade(theme.PROBABILITY_SCALE, simulated.outcomes[i, j]))

    title = heading(
        "Counts, and the interval for each share", export_button("the simulation", "simulation", side=letter)
    )
    return [
        columns(
            html.Div([title, matrix_table("matrix-simulated", simulated, cell, named=True)]),
            account,
            style="wide-first",
        )
    ]


def history(revisions: Sequence[Analysis]) -> list[Any]:
    """Each edit since the pin, the latest first, with what it did to both designs."""
    if len(revisions) < 2:
        return [note("Pin a baseline, then edit. Each edit is listed here with its effect on both designs.")]
    names = [*dict.fromkeys([revisions[-1].study.requirements.merit, "accuracy"])]
    rows = [
        [summary(changes(old.study, new.study)), *_effects(old.compared, new.compared, names)]
        for old, new in pairwise(revisions)
    ]
    header = [f"{measure}, {side}" for measure in (*(MERITS[name].label for name in names), "Cost") for side in "AB"]
    caveat = " The changes are estimates." if any(not r.exact for each in revisions for r in each.compared) else ""
    return [
        table(Table(["Edit", *header], rows[::-1]), "Edits since the pin"),
        note(f"The change that each edit made, the latest first.{caveat}"),
    ]


def _effects(old: Sequence[Result], new: Sequence[Result], names: Sequence[str]) -> list[str]:
    pairs = list(zip(old, new, strict=True))
    merits = [formats.change(now.merit(name) - then.merit(name)) for name in names for then, now in pairs]
    return merits + [
        ("+" if now.cost > then.cost else "") + formats.amount(now.cost - then.cost) for then, now in pairs
    ]
