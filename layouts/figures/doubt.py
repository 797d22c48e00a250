"""How the two compared designs fare when the study's assumptions are wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classifier.analysis import Analysis
from classifier.merits import MERITS
from classifier.result import Result
from classifier.trade import doubt, requirements
from layouts import formats, theme
from layouts.figures.base import Figure, axis, bars, labelled_axis, rule, scatter
from layouts.figures.tolerances import predictions
from layouts.tables import Table, Value

_MOST_SWINGS = 14


def _merit(analysis: Analysis) -> str:
    return formats.telling_merit(analysis.study, *(analysis.predicted(side.uses) for side in analysis.sides))


def _redraws(analysis: Analysis, design: Any) -> list[Result]:
    return analysis.swept(doubt.redraws, analysis.design(design)[0], under=analysis.study.doubt)


def _how_often(share: float, count: int) -> str:
    return (
        f"in all {count:,} redraws"
        if share == 1
        else f"in none of {count:,} redraws"
        if share == 0
        else f"in {formats.percent(share)} of {count:,} redraws"
    )


def survival(analysis: Analysis, design: Any) -> str:
    """How often a design still meets the study's demands, if it makes any. The safety margin is there to be used up."""
    wanted = analysis.study.requirements.model_copy(update={"margin": 0})
    if not wanted.demanding:
        return ""
    margins = np.array(
        [requirements.result_margin(analysis.study, wanted, each) for each in _redraws(analysis, design)]
    )
    often, unlucky = (
        _how_often(float((margins >= -requirements.ROUNDING).mean()), len(margins)),
        np.quantile(margins, 0.05),
    )
    short = f"; one time in twenty it is short by {-unlucky:.2g} or more" if unlucky < 0 else ""
    return formats.sentence(f"{analysis.design(design)[1]} meets the performance requirements {often}{short}")


def verdict(analysis: Analysis) -> str:
    merit, draws = _merit(analysis), [_redraws(analysis, side) for side in "ab"]
    chance, names = doubt.chance_of_beating(draws[0], draws[1], merit), [side.name for side in analysis.sides]
    first, second = (names if names[0] != names[1] else ["A", "B"])[:: 1 if chance >= 0.5 else -1]
    worth = f"If each histogram is worth {analysis.study.doubt.observations:g} observations"
    worth += ", then under the model" if analysis.study.data else ""
    if len(analysis.distinct_sides) == 1:
        low, high = np.quantile([each.merit(merit) for each in draws[0]], [0.05, 0.95])
        return (
            f"{worth}, the {MERITS[merit].label.lower()} of {names[0]} lies between {low:.3f} and {high:.3f} nine "
            "times in ten."
        )
    return (
        f"{worth}, {first} beats {second} on {MERITS[merit].label.lower()} "
        f"{_how_often(max(chance, 1 - chance), len(draws[0]))}."
    )


def spread(analysis: Analysis) -> Figure:
    study, merit = analysis.study, _merit(analysis)
    sides = analysis.distinct_sides
    draws, names = [_redraws(analysis, each.side) for each in sides], [analysis.design(each.side)[1] for each in sides]
    values = np.array([[each.merit(merit) for each in results] for results in draws])
    stated = [analysis.predicted(side.uses).merit(merit) for side in analysis.sides]
    edges, traces = np.linspace(values.min() - 1e-9, values.max() + 1e-9, 31), []
    for position, colour in enumerate(theme.side_colours(study, [side.base for side in analysis.sides])[: len(sides)]):
        shares = np.histogram(values[position], edges)[0] / values.shape[1]
        line = {"color": colour, "shape": "hv", "dash": theme.DASHES[position]}
        low, high = np.quantile(values[position], [0.05, 0.95])
        name = f"{formats.shortened(names[position], 34)} (90% from {low:.3f} to {high:.3f})"
        traces.append(
            scatter(
                [edges[0], *edges],
                [0, *shares, 0],
                name,
                line=line,
                fill="tozeroy",
                fillcolor=colour + "22",
                hoverinfo="skip",
            )
        )
    layout = {
        "xaxis": axis(MERITS[merit].label),
        "yaxis": axis("Share of redraws", tickformat=".0%", rangemode="tozero"),
        "shapes": [rule(each, vertical=True) for each in stated],
        "showlegend": True,
    }
    note = (
        f"The true histograms are redrawn around the stated ones, with {formats.percent(study.doubt.room)} spread "
        "over all states, "
        f"seed {study.doubt.seed}. Dotted lines are the stated results. {predictions((*draws[0], *draws[-1]), merit)}"
    )
    table = Table.of_grid("Redraw", range(1, values.shape[1] + 1), names, values.T)
    return Figure(f"{MERITS[merit].label} when the histograms are wrong", note, table, traces, layout, 300)


def tornado(analysis: Analysis, design: Any = "a") -> Figure:
    study, merit, (uses, name) = analysis.study, _merit(analysis), analysis.design(design)
    stated, swings = analysis.swept(doubt.swings, uses, merit, under=study.doubt)
    swings = [each for each in swings if each.high - each.low > 1e-9] or swings
    labels = [f"{each.test}: {each.of_class or 'the sensor'}" for each in swings]
    shown, traces = swings[:_MOST_SWINGS], []
    for sensors, title, marker in (
        (False, "A class’s histogram", {"color": "#6aa5d1"}),
        (True, "A sensor’s error", {"color": theme.INK}),
    ):
        chosen = [(row, each) for row, each in enumerate(shown) if (each.of_class is None) == sensors]
        places = {
            "y": [row for row, _ in chosen],
            "base": [float(each.low) for _, each in chosen],
            "hoverinfo": "skip",
            "width": 0.7,
        }
        traces.append(bars([each.high - each.low for _, each in chosen], title, marker=marker, **places))
    layout = {
        "xaxis": axis(f"Change in {MERITS[merit].label.lower()}, from {formats.merit_value(stated.merit(merit))}"),
        "yaxis": labelled_axis("", labels[:_MOST_SWINGS], downward=True, width=50),
        "shapes": [rule(0, vertical=True)],
        "barmode": "overlay",
        "showlegend": True,
    }
    note = (
        "One at a time: a histogram from its 5th to its 95th percentile, or a sensor’s true error "
        f"{study.doubt.worse:g} times smaller and larger. {predictions([stated], merit)}"
    )
    rows: list[list[Value]] = [
        [label, float(each.low), float(each.high)] for label, each in zip(labels, swings, strict=True)
    ]
    return Figure(
        f"What moves the result of {name} most",
        note,
        Table(["Doubt", "Down", "Up"], rows),
        traces,
        layout,
        110 + 19 * max(len(shown), 5),
    )


def has_errors(analysis: Analysis) -> bool:
    return not all(
        analysis.study.sensor(test, use).error_free for side in analysis.sides for test, use in side.uses.items()
    )


def losses(analysis: Analysis) -> Figure:
    merit = _merit(analysis)
    found = [analysis.swept(doubt.losses, side.uses, under=analysis.study.doubt) for side in analysis.distinct_sides]
    rows: list[list[Value]] = [
        [
            case,
            *(
                value
                for each in found
                for value in (each[case].merit(merit), each[case].merit(merit) - each["As specified"].merit(merit))
            ),
        ]
        for case in found[0]
    ]
    note = (
        f"In {MERITS[merit].label.lower()}. "
        f"{predictions((result for each in found for result in each.values()), merit)}"
    )
    note += "" if has_errors(analysis) else " Every sensor is error-free, so there is nothing to lose."
    return Figure(
        "When the sensors or the rule fall short",
        note,
        Table(["Case", "A", "Change", "B", "Change"][: 1 + 2 * len(found)], rows),
    )


KINDS: dict[str, Callable[..., Figure]] = {"spread": spread, "tornado": tornado, "losses": losses}
