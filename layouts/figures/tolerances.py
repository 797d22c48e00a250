"""How a design's merit depends on its sensors' errors, and on a class's miss cost."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from classifier.analysis import Analysis
from classifier.designs import Uses
from classifier.errors import StudyError, listing
from classifier.merits import MERITS
from classifier.result import Result
from classifier.study import Study, suite_and_grade
from classifier.trade import requirements, tolerances
from classifier.trade.scoring import at_level
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, heatmap, label, rule, scatter
from layouts.figures.matrices import side_name
from layouts.tables import Table, Value

_MOST_PANELS = 16


def predictions(results: Iterable[Result], merit: str) -> str:
    worst = max(each.merit_error(merit) for each in results)
    return "The model’s predictions, " + (f"with standard errors up to {worst:.1g}." if worst else "exact.")


def _error_label(study: Study, uses: Uses, test: str) -> str:
    return study.sensor(test, uses[test]).kind.field_label(study.test(test).unit)


def _subject(analysis: Analysis, design: Any) -> tuple[Uses, str, str]:
    uses, name = analysis.design(design)
    if not uses:
        raise StudyError("This design has no sensors. Switch a test on.")
    return uses, name, formats.telling_merit(analysis.study, analysis.predicted(uses))


def curves(analysis: Analysis, design: Any = "a") -> Figure:
    study, (uses, name, merit) = analysis.study, _subject(analysis, design)
    found = analysis.swept(tolerances.curves, uses)
    values = {curve.test: np.array([each.merit(merit) for each in curve.results]) for curve in found}
    shown = sorted(found, key=lambda curve: -np.ptp(values[curve.test]))[:_MOST_PANELS]
    across = min(4, len(shown))
    down, required = (
        math.ceil(len(shown) / across),
        study.requirements.required_merit if merit == study.requirements.merit else None,
    )
    traces, layout = [], dict[str, Any](annotations=[], shapes=[], showlegend=True, margin={"t": 34})
    for n, curve in enumerate(shown):
        (row, column), tag = divmod(n, across), str(n + 1) if n else ""
        axes: Json = {"xaxis": f"x{tag}", "yaxis": f"y{tag}"}
        colour, order = theme.design_colour(study, suite_and_grade(uses[curve.test])[0]), np.argsort(curve.levels)
        now = np.interp(curve.current, curve.levels[order], values[curve.test][order])
        traces += [
            scatter(
                curve.levels,
                values[curve.test],
                line={"color": colour},
                hovertemplate="%{x:.3g}: %{y:.3f}<extra></extra>",
                **axes,
            ),
            scatter(
                [curve.current],
                [now],
                "" if n else "As specified",
                "markers",
                marker={"color": theme.INK, "size": 7},
                hoverinfo="skip",
                cliponaxis=False,
                **axes,
            ),
        ]
        span = 1 / (down - 0.52)
        top = 1 - row * span
        layout[f"xaxis{tag}"] = axis(
            _error_label(study, uses, curve.test),
            domain=[column / across + 0.015, (column + 1) / across - 0.025],
            anchor=f"y{tag}",
            range=curve.levels[[0, -1]].tolist(),
            nticks=4,
            fixedrange=True,
        )
        layout[f"xaxis{tag}"]["title"] |= {"standoff": 2, "font": {"color": theme.MUTED}}
        layout[f"yaxis{tag}"] = axis(
            "" if column or row != down // 2 else MERITS[merit].label,
            domain=[max(top - 0.48 * span, 0), top],
            anchor=f"x{tag}",
            matches="y" if n else None,
            showticklabels=not column,
            nticks=4,
            fixedrange=True,
        )
        layout["annotations"].append(
            label(
                formats.wrapped(curve.test, 16, 2),
                0.5,
                1,
                xref=f"x{tag} domain",
                yref=f"y{tag} domain",
                yanchor="bottom",
                font={"weight": 600},
            )
        )
        layout["shapes"] += [rule(required, xref=f"x{tag} domain", yref=f"y{tag}")] if required is not None else []
    rows: list[list[Value]] = [
        [curve.test, _error_label(study, uses, curve.test), level, value]
        for curve in found
        for level, value in zip(curve.levels.tolist(), values[curve.test].tolist(), strict=True)
    ]
    fewer = f" The {len(shown)} that matter most are drawn." if len(shown) < len(found) else ""
    note = (
        f"Each sensor runs from perfect to loose, with the others as specified.{fewer} "
        f"{predictions((each for curve in found for each in curve.results), merit)}"
    )
    return Figure(
        f"{MERITS[merit].label} against each sensor’s error, for {name}",
        note,
        Table(["Test", "Measure", "Error", MERITS[merit].label], rows),
        traces,
        layout,
        40 + 145 * down + 40 * (down == 1),
    )


def pair(analysis: Analysis, test: str, other_test: str, design: Any = "a") -> Figure:
    study, (uses, name, merit) = analysis.study, _subject(analysis, design)
    xs, ys, results = analysis.swept(tolerances.pair, uses, test, other_test)
    values = np.array([[each.merit(merit) for each in row] for row in results])
    cells = heatmap(
        values,
        xs.tolist(),
        ys.tolist(),
        theme.VALUE_SCALE,
        (float(values.min()), float(values.max()) + 1e-9),
        MERITS[merit].label,
    )
    now = [
        [sensor.kind.level(sensor.error)] for sensor in (study.sensor(each, uses[each]) for each in (test, other_test))
    ]
    marker = {"size": 10, "color": "#fff", "line": {"color": theme.INK, "width": 2}}
    titles = [
        f"{formats.shortened(each, 30)}: {_error_label(study, uses, each).lower()}" for each in (test, other_test)
    ]
    layout = {
        "xaxis": axis(titles[0], showgrid=False),
        "yaxis": axis(titles[1], showgrid=False),
        "showlegend": True,
        "barmode": "overlay",
    }
    for key, steps in (("xaxis", xs), ("yaxis", ys)):
        layout[key] |= {"range": [1.5 * steps[0] - 0.5 * steps[1], 1.5 * steps[-1] - 0.5 * steps[-2]]}  # type: ignore[operator]
    table = Table.of_grid(f"{titles[1]}, by {titles[0]}", [f"{y:.4g}" for y in ys], [f"{x:.4g}" for x in xs], values)
    traces = [
        cells | {"hovertemplate": "%{x:.3g}, %{y:.3g}: %{z:.3f}<extra></extra>"},
        scatter(now[0], now[1], "As specified", "markers", marker=marker, hoverinfo="skip"),
    ]
    return Figure(
        f"Two sensors’ errors together, for {name}",
        predictions((each for row in results for each in row), merit),
        table,
        traces,
        layout,
    )


def _limits(analysis: Analysis, uses: Uses) -> tolerances.Limits:
    return analysis.swept(tolerances.loosest, uses, under=analysis.study.requirements)


def loosest_verdict(analysis: Analysis, design: Any = "a") -> str:
    uses, name, _ = _subject(analysis, design)
    limits, now = _limits(analysis, uses), analysis.predicted(uses)
    demands = listing(requirements.margins(analysis.study, limits.demands, now.detection, now.false_alarm))
    factor = limits.together.loosest
    if factor is None:
        return f"Even with perfect sensors, {name} cannot give {demands}."
    if all(analysis.study.sensor(test, use).error_free for test, use in uses.items()):
        return f"The sensors of {name} are all error-free. The table shows how far each could slip and keep {demands}."
    if factor < 1:
        return f"To give {demands}, the errors of {name} must all shrink to {factor:g} of their size."
    return (
        f"The errors of {name} can all grow {factor:g} times{' or more' * limits.together.unbounded} and keep "
        f"{demands}."
    )


def loosest(analysis: Analysis, design: Any = "a") -> Figure:
    study, (uses, name, _) = analysis.study, _subject(analysis, design)
    limits, rows = _limits(analysis, uses), []
    for test, limit in limits.each.items():
        measured, sensor = study.test(test), study.sensor(test, uses[test])
        allowed = (
            "none is enough"
            if limit.loosest is None
            else formats.error(measured, at_level(sensor, limit.loosest, measured.size))
        )
        remarks = ["Any error tried will do."] * limit.unbounded + [
            "The bins are too coarse for a finer sensor to matter."
        ] * (limit.coarse_bins and not sensor.error_free)
        rows.append([test, formats.error(measured, sensor), allowed, " ".join(remarks)])
    precision = f"with standard errors near {limits.error:.1g}" if limits.error else "exact"
    assumed = (
        ""
        if study.requirements.demanding
        else f" The study sets no requirement, so a loss of {tolerances.DEFAULT_LOSS:g} is allowed."
    )
    note = (
        f"One sensor at a time; every tighter error tried meets the requirements too.{assumed} The model’s "
        f"predictions, {precision}."
    )
    return Figure(
        f"The loosest error of each sensor, for {name}", note, Table(["Test", "Specified", "Loosest", "Remark"], rows)
    )


def operating(analysis: Analysis, of_class: str) -> Figure:
    study, traces, rows = analysis.study, [], list[list[Value]]()
    colours, worst = theme.side_colours(study, [side.base for side in analysis.sides]), 0.0
    for position, side in enumerate(analysis.sides):
        factors, results = analysis.swept(tolerances.operating_curve, side.uses, of_class)
        at = study.class_names.index(of_class)
        x, y = [float(each.false_alarm[at]) for each in results], [float(each.detection[at]) for each in results]
        line, middle = {"color": colours[position], "dash": theme.DASHES[position]}, len(results) // 2
        hover = "Miss cost × %{text}<br>False alarm %{x:.3g}, detection %{y:.3f}<extra></extra>"
        traces += [
            scatter(
                x,
                y,
                formats.shortened(side_name(side), 40),
                line=line,
                text=[f"{each:.3g}" for each in factors],
                hovertemplate=hover,
            ),
            scatter(
                [x[middle]],
                [y[middle]],
                "At the stated miss cost" * position,
                "markers",
                marker={"color": theme.INK, "size": 8},
                hoverinfo="skip",
            ),
        ]
        rows += [[side_name(side), *values] for values in zip(factors.tolist(), x, y, strict=True)]
        worst = max(worst, *(each.standard_error[at, at] for each in results))
    layout = {
        "xaxis": axis("False alarm (log scale)", type="log", dtick=1, tickformat="~g"),
        "yaxis": axis("Detection"),
        "showlegend": True,
    }
    note = (
        "As its miss cost runs from a thousandth to a thousand times that stated. The model’s predictions, "
        f"{f'±{worst:.1g}' if worst else 'exact'}."
    )
    return Figure(
        f"Detection against false alarm for {of_class}",
        note,
        Table(["Design", "Multiple of the miss cost", "False alarm", "Detection"], rows),
        traces,
        layout,
    )


KINDS: dict[str, Callable[..., Figure]] = {"curves": curves, "pair": pair, "loosest": loosest, "operating": operating}
