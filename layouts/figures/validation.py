"""A fitted study against its own rows."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from classifier.model.merits import MERITS
from classifier.model.sides import ComparedDesign
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, counted
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, axis, heatmap, labelled_axis, scatter
from layouts.tables import Table, Value

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut
    from classifier.data.observations import Observations


def usable_rows(analysis: Analysis) -> HeldOut:
    if analysis.tables.rows.usable is None:
        raise StudyError(analysis.tables.rows.obstacle or "This study has no rows. Give it some on the Data page.")
    return analysis.tables.rows.usable


def scored_sides(analysis: Analysis) -> list[ComparedDesign]:
    """The compared designs, each cut down to the tests that the rows have, and named so."""
    rows, sides = usable_rows(analysis), []
    for side in analysis.sides.distinct:
        design = rows.covered(analysis.study, side.design)
        cut = f"{side.name} with only {len(design)} of its {counted(len(side.design), 'test')}"
        sides.append(side if design == side.design else replace(side, design=design, name=cut))
    return sides


def folds(rows: HeldOut, group: str | None) -> str:
    whole = f", with each value of {group} held out whole" if group else ""
    whole = whole or ", with the copies of a row held out together" * (rows.together is not None)
    return f"{len(rows.folds)} folds of {len(rows.rows):,} rows{whole}; each is scored by what the others teach"


def gap(analysis: Analysis) -> Figure:
    from classifier.data.diagnostics import loss_to_blanks

    study, rows, lines = analysis.study, usable_rows(analysis), list[list[Value]]()
    for side in scored_sides(analysis):
        held, model = analysis.scores.headline(side.design), analysis.scores.predicted(side.design)
        lost = analysis.remembered.answer(loss_to_blanks, side.design, seen=rows.seen)
        blanked = replace(model, outcomes=(model.outcomes - lost).clip(0, 1))
        lines += [
            [
                side.title,
                merit.label,
                held.merit(name),
                held.merit_error(name),
                model.merit(name),
                model.merit(name) - held.merit(name),
                round(model.merit(name) - blanked.merit(name), 3) + 0,
            ]
            for name, merit in MERITS.items()
        ]
    note = (
        f"{formats.sentence(folds(rows, study.data.group if study.data else None))} “Of it, blanks” is what the model "
        f"itself loses when given the rows’ blanks, which a real sensor would fill. {' '.join(held.caveats)}"
    )
    return Figure(
        "Held-out scores beside the model’s",
        note.strip(),
        Table(["Design", "Merit", "Held out", "±", "Model", "Gap", "Of it, blanks"], lines, 3),
    )


def coverage_of(seen: Observations) -> Figure:
    known = (seen.coverage() * seen.counts).round()
    rows: list[list[Value]] = [["All rows", "", *seen.counts.tolist()]]
    rows += [
        [test, formats.percent(counts.sum() / len(seen.truth)), *counts.tolist()]
        for test, counts in zip(seen.values, known, strict=True)
    ]
    return Figure(
        "What was read",
        "Rows with a value, for each test and class. A blank never costs its row.",
        Table(["Test", "Coverage", *seen.classes], rows),
    )


def most_repeated(analysis: Analysis) -> list[str]:
    """The two tests that repeat each other most, short of being copies."""
    names, shares = _repeated(analysis)
    copies = analysis.study.data.copies if analysis.study.data else {}
    pairs = [*combinations((n for n, name in enumerate(names) if name not in copies), 2)]
    return [names[n] for n in max(pairs, key=lambda pair: shares[pair])] if pairs else names


def _repeated(analysis: Analysis) -> tuple[list[str], Floats]:
    from classifier.data import diagnostics

    return analysis.remembered.answer(diagnostics.repetition, seen=usable_rows(analysis).seen)


def repetition(analysis: Analysis) -> Figure:
    names, shares = _repeated(analysis)
    count, apart = len(names), np.where(np.eye(len(names)), np.nan, shares)
    cells = heatmap(apart, range(count), range(count), theme.ERROR_SCALE, (0, 1), "Share repeated") | {
        "xgap": 1,
        "ygap": 1,
    }
    cells["hovertemplate"] = "%{y} and %{x}: %{z:.2f}<extra></extra>"
    first, second = np.unravel_index(np.triu(shares, 1).argmax(), shares.shape)
    worst = (
        f"{names[first]} and {names[second]} repeat each other most ({shares[first, second]:.2f}). "
        if first != second
        else ""
    )
    layout = {
        "xaxis": labelled_axis("", names, ticks=""),
        "yaxis": labelled_axis("", names, True, ticks=""),
        "barmode": "overlay",
    }
    note = f"{worst}It is the share of a test’s variety within a class that the other accounts for. " + (
        "The subtypes are there to allow for that." if analysis.study.subtypes.split else "The model assumes 0."
    )
    return Figure(
        "Tests that repeat each other",
        note,
        Table.of_grid("Test", names, names, shares),
        [cells],
        layout,
        max(340, 130 + 14 * count),
    )


def calibration(analysis: Analysis) -> Figure:
    from classifier.data import diagnostics
    from classifier.inference.result import wilson_interval

    study, rows, lines = analysis.study, usable_rows(analysis), list[list[Value]]()
    traces = [
        scatter(
            [0, 1],
            [0, 1],
            "As often as claimed",
            line={"color": theme.MUTED, "dash": "dot", "width": 1},
            hoverinfo="skip",
        )
    ]
    colours = [*theme.side_colours(study).values()]
    for position, side in enumerate(scored_sides(analysis)):
        found = diagnostics.calibration(study, side.design, rows)
        low, high = wilson_interval(found.right.clip(0, 1), found.rows, 0.68)
        errors = {
            "array": (high - found.right).tolist(),
            "arrayminus": (found.right - low).tolist(),
            "thickness": 1,
            "width": 0,
        }
        style = {
            "line": {"color": colours[position], "dash": theme.DASHES[position]},
            "marker": {"symbol": theme.SYMBOLS[position]},
            "error_y": errors,
        }
        traces.append(scatter(found.stated, found.right, side.title, "lines+markers", **style))
        lines += [
            [side.title, *values]
            for values in np.column_stack([found.stated, found.right, found.rows.round()]).tolist()
        ]
    layout = {
        "xaxis": axis("Stated confidence", range=[0, 1.02]),
        "yaxis": axis("Share right", range=[0, 1.02]),
        "showlegend": True,
    }
    note = "On held-out rows, with bars of one standard error. Below the dotted line, the model is too sure."
    return Figure(
        "Is its confidence earned?",
        note,
        Table(["Design", "Stated confidence", "Share right", "Rows"], lines),
        traces,
        layout,
    )


KINDS: dict[str, Callable[..., Figure]] = {
    "gap": gap,
    "coverage": lambda analysis: coverage_of(usable_rows(analysis).seen),
    "repetition": repetition,
    "calibration": calibration,
}
