"""What other rules would give: one class's operating curve, and accuracy against the share left undecided."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classifier.inference.measures import Measure
from classifier.model.designs import Design
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError
from classifier.trade.rules import curves
from classifier.workspace.analysis import Analysis
from layouts import formats, rules, theme, words
from layouts.figures.base import Figure, Json, axis, ringed_point, rule, scatter
from layouts.tables import Table, Value

_LEAP = 0.03  # In detection, from one threshold to the next.


@dataclass(frozen=True)
class _Drawn:
    design: Design
    name: str
    line: Json

    def trace(self, x: Floats, y: Floats, texts: list[str], hover: str) -> Json:
        return scatter(x, y, formats.capitalised(self.name), line=self.line, text=texts, hovertemplate=hover)

    def rows(self, *columns: Floats) -> list[list[Value]]:
        return [[self.name, *point] for point in np.column_stack(columns).tolist()]


def _subjects(analysis: Analysis, design: Any) -> list[_Drawn]:
    """One design, or else both compared ones."""
    colours = theme.side_colours(analysis.study)
    chosen = [design] if design else [side.side for side in analysis.sides.distinct]
    return [
        _Drawn(*analysis.design(each), {"color": colours.get(str(each), theme.ACCENT), "dash": dash})
        for each, dash in zip(chosen, theme.DASHES, strict=False)
    ]


def _basis(held_out: bool, error: float) -> str:
    if held_out:
        return f"On held-out rows, with standard errors up to {formats.significant(error, 1)}."
    return formats.predictions(error)


def operating(analysis: Analysis, of_class: str, design: Any = None) -> Figure:
    """The curves come first and then the points, which is how assets/operating.js finds them."""
    traces, rows, now, areas = list[Json](), list[list[Value]](), list[tuple[float, float]](), list[str]()
    for each in _subjects(analysis, design):
        curve, held_out = analysis.sweeps.on_rows(curves.operating, each.design, of_class)
        result = analysis.scores.headline(each.design)
        now.append((Measure("false_alarm", of_class).of(result), Measure("detection", of_class).of(result)))
        hover = "Decide above %{text}<br>False alarm %{x:.3g}, detection %{y:.3f}<extra></extra>"
        texts = [*map(rules.chance, curve.thresholds.tolist())]
        # No threshold reaches the points along a leap, and on a log axis one to zero would be drawn level.
        leaps = np.abs(np.diff(curve.detection)).max(initial=0) > _LEAP
        stepped = replace(each, line=each.line | {"shape": "vh" if leaps else "linear"})
        traces.append(stepped.trace(curve.false_alarm, curve.detection, texts, hover))
        rows += each.rows(curve.thresholds, curve.false_alarm, curve.detection)
        areas.append(f"The area under the curve of {each.name} is {curve.area:.3f}. {_basis(held_out, curve.error)}")
    wanted, planned = analysis.study.requirements, any(each.design.plan for each in _subjects(analysis, design))
    most, least = wanted.greatest_false_alarm.get(of_class), wanted.least_detection.get(of_class)
    left = max(1e-13, min(1e-3, *(each / 3 for each in (most, *(x for x, _ in now), 1) if each)))
    # Where misses are rare, the whole axis would show a flat line.
    span = min(1, 30 * max(1 - each for each in (least, *(y for _, y in now)))) if least and least < 1 else 1
    limits = [rule(most, vertical=True)] if most else []
    limits += [rule(least)] if least else []
    layout = {
        "xaxis": axis(
            "False alarm (log scale)",
            type="log",
            dtick=1 if left > 1e-5 else 2,
            tickformat="~g" if left > 1e-5 else ".0e",
            range=[math.log10(left), 0.05],
            fixedrange=True,
        ),
        "yaxis": axis("Detection", range=[1 - 1.03 * span, 1 + 0.03 * span], fixedrange=True),
        "shapes": limits,
        "showlegend": True,
    }
    point = ringed_point([max(x, left) for x, _ in now], [y for _, y in now], "By its present rule")
    return Figure(
        f"Detection against false alarm for {of_class}",
        " ".join(
            [
                f"Along the curve, {of_class} is decided whenever its chance is above a threshold.",
                *areas,
                *["The curve makes every test, and the point follows the plan."] * planned,
                *["Dotted lines are the demands."] * bool(limits),
            ]
        ),
        Table(["Design", "Threshold", "False alarm", "Detection"], rows),
        [*traces, point],
        layout,
    )


def undecided(analysis: Analysis, design: Any = None) -> Figure:
    traces, rows, bases, now = list[Json](), list[list[Value]](), list[str](), list[tuple[float, float]]()
    for each in _subjects(analysis, design):
        curve, held_out = analysis.sweeps.on_rows(curves.undecided, each.design)
        result = analysis.scores.headline(each.design)
        if result.undecided_share < 1 - 1e-9:
            now.append((result.undecided_share, result.accuracy / (1 - result.undecided_share)))
        hover = "Not deciding loses %{text}<br>Undecided %{x:.1%}, accuracy %{y:.3f}<extra></extra>"
        texts = [f"{loss:.3g}" for loss in curve.no_decision]
        traces.append(each.trace(curve.undecided, curve.accuracy, texts, hover))
        rows += each.rows(curve.no_decision, curve.undecided, curve.accuracy)
        bases.append(_basis(held_out, curve.error))
    most = analysis.study.requirements.greatest_undecided
    layout = {
        "xaxis": axis("Share left undecided", tickformat=".0%", range=[-0.03, 1]),
        "yaxis": axis("Accuracy, if decided"),
        "shapes": [] if most is None else [rule(most, vertical=True)],
        "showlegend": True,
    }
    note = f"The curve is by the stated losses, and leaves the most doubtful {words.objects(analysis.study)} first."
    return Figure(
        "Accuracy against the share left undecided",
        " ".join([note, *dict.fromkeys(bases)]),
        Table(["Design", "Loss of not deciding", "Share undecided", "Accuracy among those decided"], rows),
        [*traces, ringed_point([x for x, _ in now], [y for _, y in now], "By its present rule")],
        layout,
    )


def open_side(analysis: Analysis) -> Figure:
    study, found = analysis.study, analysis.search.result()
    if not (limits := found.selection.open_side):
        raise StudyError("The demands limit both kinds of error, so neither is left open.")
    results = [*analysis.search.open_side(), found.choice]
    costs, errors = (
        [each.cost for each in results],
        [max(limit.shortfall_of(each) for limit in limits) for each in results],
    )
    what = "false alarm" if limits[0].measure.sign < 0 else "share missed"
    name = f"Worst {what}" if limits[1:] else formats.capitalised(f"{what} for {limits[0].measure.of_class}")
    traces = [
        scatter(
            costs[:-1],
            errors[:-1],
            "The front’s designs" + ", with every test made" * found.planned,
            "lines+markers",
            line={"color": theme.MUTED, "width": 1},
            marker={"color": theme.INK},
        ),
        scatter(
            costs[-1:], errors[-1:], "Recommended" if found.recommended else "Closest", "markers", marker=theme.STAR
        ),
    ]
    layout = {
        "xaxis": axis(formats.cost_label(study), rangemode="tozero", tickformat=",~f"),
        "yaxis": axis(name, tickformat=".0%", rangemode="tozero"),
        "shapes": [rule(limits[0].allowance)],
        "showlegend": True,
    }
    note = "Each design's rule is tuned to meet the demands. The dotted line is the limit that the search set itself. "
    note += _basis(not found.choice.modelled, max(limit.measure.error(each) for limit in limits for each in results))
    rows: list[list[Value]] = [
        [each.cost, error, each.design.label()] for each, error in zip(results, errors, strict=True)
    ]
    return Figure(
        f"{name} against cost", note, Table([formats.cost_label(study), name, "Sensors"], rows), traces, layout
    )


KINDS: dict[str, Callable[..., Figure]] = {"operating": operating, "undecided": undecided, "open_side": open_side}
