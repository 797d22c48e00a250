"""How designs fare when the study's assumptions are wrong."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from classifier.analysis import Analysis
from classifier.arrays import Floats
from classifier.errors import StudyError
from classifier.merits import MERITS
from classifier.result import Result
from classifier.trade import doubt, requirements
from classifier.trade.requirements import Demand
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, bars, label, labelled_axis, rule, scatter
from layouts.tables import Table, Value

_MOST_SWINGS = 14


def _merit(analysis: Analysis) -> str:
    return formats.telling_merit(analysis.study, *(analysis.predicted(side.uses) for side in analysis.sides))


def _redraws(analysis: Analysis, design: Any) -> list[Result]:
    return analysis.redraws(analysis.design(design)[0])


def _demands(analysis: Analysis) -> list[Demand]:
    """Without the safety margin, which is there to be used up."""
    return requirements.demands(analysis.study, analysis.study.requirements.model_copy(update={"margin": 0}))


def _gaps(analysis: Analysis, design: Any) -> Floats:
    """Demands by redraws."""
    results = _redraws(analysis, design)
    rates = np.array([each.detection for each in results]), np.array([each.false_alarm for each in results])
    return np.array([demand.gap(*rates) for demand in _demands(analysis)])


def _how_often(share: float, count: int) -> str:
    part = {1.0: "all", 0.0: "none of"}.get(share) or f"{formats.percent(share)} of"
    return f"in {part} {count:,} redraws"


def survival(analysis: Analysis, design: Any) -> str:
    """How often a design still meets the study's demands, if it makes any."""
    if not analysis.study.requirements.demanding:
        return ""
    margins = _gaps(analysis, design).min(axis=0)
    often = _how_often(float((margins >= 0).mean()), len(margins))
    unlucky = np.quantile(margins, 0.05)
    short = f"; one time in twenty it is short by {-unlucky:.2g} or more" if unlucky < 0 else ""
    return formats.sentence(f"{analysis.design(design)[1]} meets the performance requirements {often}{short}")


def _supposing(analysis: Analysis) -> str:
    worth = f"If each histogram is worth {analysis.study.doubt.observations:g} observations"
    return worth + (", then under the model" if analysis.study.data else "")


def likely_range(analysis: Analysis, design: Any) -> str:
    merit, name = _merit(analysis), analysis.design(design)[1]
    low, high = map(
        formats.merit_value, np.quantile([each.merit(merit) for each in _redraws(analysis, design)], [0.05, 0.95])
    )
    return (
        f"{_supposing(analysis)}, the {MERITS[merit].label.lower()} of {name} lies between {low} and {high} nine "
        "times in ten."
    )


def verdict(analysis: Analysis) -> str:
    if len(analysis.distinct_sides) == 1:
        return likely_range(analysis, "a")
    merit = _merit(analysis)
    draws = [_redraws(analysis, side) for side in "ab"]
    names = [side.name for side in analysis.sides]
    chance = doubt.chance_of_beating(draws[0], draws[1], merit)
    first, second = (names if names[0] != names[1] else ["A", "B"])[:: 1 if chance >= 0.5 else -1]
    often = _how_often(max(chance, 1 - chance), len(draws[0]))
    return f"{_supposing(analysis)}, {first} beats {second} on {MERITS[merit].label.lower()} {often}."


def spread(analysis: Analysis) -> Figure:
    merit, sides = _merit(analysis), [side.side for side in analysis.distinct_sides]
    stated = [rule(analysis.predicted(side.uses).merit(merit), vertical=True) for side in analysis.sides]
    marks = {"shapes": stated}, "Dotted lines are the stated results."
    return _spread(analysis, sides, MERITS[merit].label, lambda each: each.merit(merit), *marks)


def demand_spread(analysis: Analysis, design: Any = "a") -> Figure:
    """Of the demand that a design comes closest to missing."""
    if not analysis.study.requirements.demanding:
        raise StudyError("The study demands nothing of a design's performance. Set a requirement on Trade.")
    demand = _demands(analysis)[np.quantile(_gaps(analysis, design), 0.05, axis=1).argmin()]
    required = f"Required: at {'least' if demand.sign > 0 else 'most'} {demand.bound:g}"
    marks = {
        "shapes": [rule(demand.bound, vertical=True, line={"color": theme.INK, "width": 1.5})],
        "annotations": [label(required, demand.bound, 1, yref="paper", yanchor="bottom")],
        "margin": {"t": 22},
    }

    def measure(result: Result) -> float:
        return float(demand.of(result.detection, result.false_alarm))

    remark = "This is the requirement most at risk." if len(_demands(analysis)) > 1 else ""
    return _spread(analysis, [design], formats.capitalised(demand.measure), measure, marks, remark)


def _spread(
    analysis: Analysis, designs: Sequence[Any], name: str, measure: Callable[[Result], float], marks: Json, remark: str
) -> Figure:
    study, draws = analysis.study, {analysis.design(each)[1]: _redraws(analysis, each) for each in designs}
    values = {design: np.array([*map(measure, results)]) for design, results in draws.items()}
    compared = dict(zip("ab", theme.side_colours(study, [side.base for side in analysis.sides]), strict=True))
    traces = _outlines(values, [compared.get(str(each), theme.ACCENT) for each in designs])
    layout = {"xaxis": axis(name), "yaxis": axis("Share of redraws", tickformat=".0%", rangemode="tozero")}
    priors = study.doubt.prior_observations
    notes = [
        f"The true histograms are redrawn around the stated ones, with {formats.percent(study.doubt.room)} spread "
        f"over all states, seed {study.doubt.seed}.",
        f"So are the class priors, as if from {priors:g} observations." if priors else "",
        remark,
        formats.predictions(max(each.standard_error.max() for results in draws.values() for each in results)),
    ]
    columns = np.transpose([*values.values()])
    table = Table.of_grid("Redraw", range(1, len(columns) + 1), [*values], columns)
    title = f"{name} when the histograms are wrong"
    return Figure(title, " ".join(filter(None, notes)), table, traces, layout | marks | {"showlegend": True}, 300)


def _outlines(values: Mapping[str, Floats], colours: Sequence[str]) -> list[Json]:
    every = np.array([*values.values()])
    edges, traces = np.linspace(every.min() - 1e-9, every.max() + 1e-9, min(31, every.shape[1] // 2)), []
    for (name, found), colour, dash in zip(values.items(), colours, theme.DASHES, strict=False):
        low, high = map(formats.probability, np.quantile(found, [0.05, 0.95]))
        style: Json = {
            "line": {"color": colour, "shape": "hv", "dash": dash},
            "fill": "tozeroy",
            "fillcolor": colour + "22",
        }
        shares = np.histogram(found, edges)[0] / len(found)
        legend = f"{formats.shortened(name, 34)} (90% from {low} to {high})"
        traces.append(scatter([edges[0], *edges], [0, *shares, 0], legend, hoverinfo="skip", **style))
    return traces


def tornado(analysis: Analysis, design: Any = "a") -> Figure:
    study, merit, (uses, name) = analysis.study, _merit(analysis), analysis.design(design)
    stated, swings = analysis.swept(doubt.swings, uses, merit, under=study.doubt)
    swings = [each for each in swings if each.high - each.low > 1e-9] or swings
    labels, shown = [f"{each.test}: {each.of_class or 'the sensor'}" for each in swings], swings[:_MOST_SWINGS]

    def series(title: str, colour: str, of_sensors: bool) -> Json:
        chosen = {row: each for row, each in enumerate(shown) if (each.of_class is None) == of_sensors}
        lengths = [each.high - each.low for each in chosen.values()]
        starts = [float(each.low) for each in chosen.values()]
        return bars(lengths, title, colour, y=[*chosen], base=starts, hoverinfo="skip", width=0.7)

    traces = [series("A class’s histogram", "#6aa5d1", False), series("A sensor’s error", theme.INK, True)]
    layout = {
        "xaxis": axis(f"Change in {MERITS[merit].label.lower()}, from {formats.merit_value(stated.merit(merit))}"),
        "yaxis": labelled_axis("", labels[:_MOST_SWINGS], downward=True, width=50),
        "shapes": [rule(0, vertical=True)],
        "barmode": "overlay",
        "showlegend": True,
    }
    note = (
        "One at a time: a histogram from its 5th to its 95th percentile, or a sensor’s true error "
        f"{study.doubt.worse:g} times smaller and larger. {formats.predictions(stated.merit_error(merit))}"
    )
    table = Table.of_grid("Doubt", labels, ["Down", "Up"], [(each.low, each.high) for each in swings])
    return Figure(f"What moves the result of {name} most", note, table, traces, layout, 110 + 19 * max(len(shown), 5))


def has_errors(analysis: Analysis, designs: Sequence[Any] = "ab") -> bool:
    uses = (use for design in designs for use in analysis.design(design)[0].items())
    return not all(analysis.study.sensor(*use).error_free for use in uses)


def losses(analysis: Analysis, design: Any = None) -> Figure:
    """Of one design, or else of both compared ones."""
    merit, designs = _merit(analysis), [design] if design else [side.side for side in analysis.distinct_sides]
    found = [analysis.swept(doubt.losses, analysis.design(each)[0], under=analysis.study.doubt) for each in designs]
    rows: list[list[Value]] = [[case] for case in found[0]]
    for results in found:
        for row, result in zip(rows, results.values(), strict=True):
            row += [result.merit(merit), result.merit(merit) - results["As specified"].merit(merit)]
    worst = max(result.merit_error(merit) for results in found for result in results.values())
    note = f"In {MERITS[merit].label.lower()}. {formats.predictions(worst)}"
    note += "" if has_errors(analysis, designs) else " Every sensor is error-free, so there is nothing to lose."
    header = [MERITS[merit].label, "Change"] if design else ["A", "Change", "B", "Change"][: 2 * len(found)]
    title = "When the sensors or the rule fall short" + (f", for {analysis.design(design)[1]}" if design else "")
    return Figure(title, note, Table(["Case", *header], rows))


KINDS: dict[str, Callable[..., Figure]] = {
    "spread": spread,
    "demand_spread": demand_spread,
    "tornado": tornado,
    "losses": losses,
}
