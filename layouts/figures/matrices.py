"""Confusion matrices, their difference, and the tables that go with them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from classifier.inference.result import Result
from classifier.model.merits import MERITS
from classifier.model.sides import ComparedDesign
from classifier.support.arrays import Floats
from layouts import formats, theme
from layouts.figures.base import FULL_WIDTH, Figure, heatmap, labelled_axis
from layouts.tables import Table, Value

CORNER = "True class (rows), decision (columns)"
_MOST_NUMBERED = 40  # Classes, past which a cell is too small for its number.


def confusion(result: Result, name: str) -> Figure:
    note = f"The chance of each decision, given the true class: {formats.basis(result)}."
    return matrix(
        f"Confusion matrix of {name}",
        note,
        (result.classes, result.outcome_names),
        result.outcomes,
        theme.PROBABILITY_SCALE,
        (0, 1),
        formats.probability,
        "Probability",
    )


def difference_reach(difference: Floats) -> float:
    """The end of a difference's colour scale. A trifling difference stays pale."""
    return max(float(np.abs(difference).max()), 0.02)


def difference_provenance(first: Result, second: Result) -> str:
    worst = np.hypot(first.outcome_errors, second.outcome_errors).max()
    return f"standard error up to {worst:.2g}" if worst and first.design != second.design else "exact"


def difference(results: Sequence[Result], sides: Sequence[ComparedDesign]) -> Figure:
    values = results[0].outcomes - results[1].outcomes
    reach, note = difference_reach(values), f"A's matrix less B's: {difference_provenance(*results)}."
    title = f"Difference of {sides[0].title} and {sides[1].title}"
    return matrix(
        title,
        note,
        (results[0].classes, results[0].outcome_names),
        values,
        theme.DIFFERENCE_SCALE,
        (-reach, reach),
        formats.change,
        "A − B",
    )


def matrix(
    title: str,
    note: str,
    names: tuple[Sequence[str], Sequence[str]],
    values: Floats,
    scale: theme.Scale,
    limits: tuple[float, float],
    spell: Callable[[float], str],
    measure: str,
) -> Figure:
    (classes, outcomes), count = names, len(values)
    texts = [[spell(value) for value in row] for row in values.tolist()]
    cells = heatmap(values, range(len(outcomes)), range(count), scale, limits, measure) | {"xgap": 1, "ygap": 1}
    cells["hovertemplate"] = "True %{y}<br>Decided %{x}<br>%{z:.4g}<extra></extra>"
    if count > 12:
        texts = [
            [f"{value:.2f}".replace("0.", ".").replace("-", "−") if abs(value) >= 0.005 else "" for value in row]
            for row in values.tolist()
        ]
    if count <= _MOST_NUMBERED:
        cells |= {"text": texts, "texttemplate": "%{text}"}
        cells |= {"textfont": {"color": theme.INK}} if scale is theme.DIFFERENCE_SCALE else {}
    layout = {
        "xaxis": labelled_axis("Decision", outcomes, ticks="", showline=False),
        "yaxis": labelled_axis(
            "True class", classes, downward=True, width=26 if count > 12 else 30, ticks="", showline=False
        ),
        "barmode": "overlay",
    }
    table = Table.of_grid(CORNER, classes, outcomes, values)
    return Figure(title, note, table, [cells], layout, 90 + 42 * min(count, 6), FULL_WIDTH)


def merits(results: Sequence[Result], predictions: Sequence[Result], names: Sequence[str]) -> Figure:
    """A held-out result has the model's prediction beside it."""
    columns: dict[str, Result] = {}
    for name, result, prediction in zip(names, results, predictions, strict=True):
        columns |= {name: result} if result.modelled else {f"{name}, held out": result, f"{name}, model": prediction}
    shown = columns.values()
    rows: list[list[Value]] = [[merit.label, *(each.merit(name) for each in shown)] for name, merit in MERITS.items()]
    rows.insert(1, [f"… as a root, over {len(results[0].classes)} classes", *(each.diagonal_root for each in shown)])
    rows.append(["Cost", *(formats.amount(each.cost) for each in shown)])
    if any(each.use_cost for each in shown):
        rows.append(["… to buy", *(formats.amount(each.purchase_cost) for each in shown)])
        rows.append(["… for each object", *(formats.amount(each.use_cost) for each in shown)])
    for name in dict.fromkeys(name for each in shown for name in each.resources):
        rows.append([name, *(formats.amount(each.resources.get(name, 0)) for each in shown)])
    return Figure("Figures of merit", _provenances(results, names), Table(["Merit", *columns], rows))


def per_class(results: Sequence[Result], names: Sequence[str]) -> Figure:
    measures = {"Detection": "detection", "False alarm": "false_alarm", "Precision": "precision"}
    measures |= {"Undecided": "undecided"} if len(results[0].outcome_names) > len(results[0].classes) else {}
    header = [f"{label}, {side}" for label in measures for side in "AB"[: len(results)]]
    columns = [getattr(result, measure) for measure in measures.values() for result in results]
    note = (
        "Detection is the chance of deciding a class when it is true, false alarm of deciding it when it is "
        f"not, and precision that a decision for it is right. {_provenances(results, names)}"
    )
    return Figure("Each class", note, Table.of_grid("Class", results[0].classes, header, np.array(columns).T))


def _provenances(results: Sequence[Result], names: Sequence[str]) -> str:
    return " ".join(f"{name} is {formats.basis(result)}." for name, result in zip(names, results, strict=True))


def simulation(simulated: Result, reference: Result, name: str, seed: int, confidence: float) -> Figure:
    low, high = simulated.outcome_interval(confidence)
    classes, counts = simulated.classes, simulated.outcome_counts
    rows: list[list[Value]] = [
        [
            truth,
            decision,
            *(float(array[i, j]) for array in (counts, simulated.outcomes, low, high, reference.outcomes)),
        ]
        for i, truth in enumerate(classes)
        for j, decision in enumerate(simulated.outcome_names)
    ]
    header = ["True class", "Decision", "Count", "Share", "Lower limit", "Upper limit", reference.method.capitalize()]
    note = (
        f"Counts in {simulated.draws[0]:,.0f} runs a class, seed {seed}. The limits are Wilson's, at {confidence:.0%}."
    )
    figure = matrix(
        f"Simulation of {name}",
        note,
        (classes, simulated.outcome_names),
        simulated.outcomes,
        theme.PROBABILITY_SCALE,
        (0, 1),
        formats.probability,
        "Share of runs",
    )
    if "text" in figure.traces[0]:
        figure.traces[0]["text"] = [
            [formats.amount(round(count, 1)) if count else "" for count in row] for row in counts.tolist()
        ]
    return replace(figure, table=Table(header, rows, naming_columns=2))
