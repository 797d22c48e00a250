"""How designs fare when the study's assumptions are wrong."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.merits import MERITS
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError
from classifier.trade import doubt
from classifier.workspace.analysis import Analysis
from layouts import formats, theme, words
from layouts.figures.base import Figure, Json, axis, label, rule, scatter
from layouts.tables import Table


def _merit(analysis: Analysis) -> str:
    return formats.telling_merit(analysis.study, *(analysis.scores.predicted(side.design) for side in analysis.sides))


def _redraws(analysis: Analysis, design: Any) -> list[Result]:
    return analysis.sweeps.redraws(analysis.design(design)[0])


def _gaps(analysis: Analysis, design: Any) -> Floats:
    """Demands by redraws."""
    return doubt.gaps(requirements.without_margin(analysis.study.requirements), _redraws(analysis, design))


def most_at_risk(analysis: Analysis, design: Any) -> Demand | None:
    """The demand that an unlucky redraw misses most. Every figure of a design's robustness follows this one."""
    demands = requirements.without_margin(analysis.study.requirements)
    if len(demands) < 2:
        return next(iter(demands), None)
    return demands[int(np.quantile(_gaps(analysis, design), 0.05, axis=1).argmin())]


def _how_often(share: float, count: int) -> str:
    part = {1.0: "all", 0.0: "none of"}.get(share) or f"{formats.percent(share)} of"
    return f"in {part} {count:,} redraws"


def survival(analysis: Analysis, design: Any, standing_alone: bool = False) -> str:
    """How often a design still meets the study's demands, if it makes any."""
    if not analysis.study.requirements.demanding:
        return ""
    margins = _gaps(analysis, design).min(axis=0)
    often = _how_often(float((margins >= 0).mean()), len(margins))
    unlucky = np.quantile(margins, 0.05)
    short = f"; one time in twenty it is short by {-unlucky:.2g} or more" if unlucky < 0 else ""
    opening = f"{_supposing(analysis)}, " if standing_alone else ""
    return formats.sentence(f"{opening}{analysis.design(design)[1]} meets the performance requirements {often}{short}")


def _supposing(analysis: Analysis) -> str:
    worth = f"If each histogram is worth {analysis.study.doubt.observations:g} observations"
    if correlation := analysis.study.doubt.correlation:
        worth += f" and the tests have a correlation of {correlation:g}"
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
    if len(analysis.sides.distinct) == 1:
        return likely_range(analysis, "a")
    merit = _merit(analysis)
    draws = [_redraws(analysis, side) for side in "ab"]
    names = [*map(words.design, analysis.sides)]
    chance = doubt.chance_of_beating(draws[0], draws[1], merit)
    first, second = (names if names[0] != names[1] else ["A", "B"])[:: 1 if chance >= 0.5 else -1]
    often = _how_often(max(chance, 1 - chance), len(draws[0]))
    return f"{_supposing(analysis)}, {first} beats {second} on {MERITS[merit].label.lower()} {often}."


def spread(analysis: Analysis) -> Figure:
    merit, sides = _merit(analysis), [side.side for side in analysis.sides.distinct]
    stated = [rule(analysis.scores.predicted(side.design).merit(merit), vertical=True) for side in analysis.sides]
    marks = {"shapes": stated}, "Dotted lines are the stated results."
    return _spread(analysis, sides, Measure(merit), *marks)


def demand_spread(analysis: Analysis, design: Any = "a") -> Figure:
    if (demand := most_at_risk(analysis, design)) is None:
        raise StudyError("The study demands nothing of a design's performance. Set a requirement on Trade.")
    marks = {
        "shapes": [rule(demand.bound, vertical=True, line={"color": theme.INK, "width": 1.5})],
        "annotations": [label(f"Required: {demand.limit}", demand.bound, 1, yref="paper", yanchor="bottom")],
        "margin": {"t": 22},
    }
    remark = (
        "This is the requirement most at risk."
        if len(requirements.without_margin(analysis.study.requirements)) > 1
        else ""
    )
    return _spread(analysis, [design], demand.measure, marks, remark)


def _spread(analysis: Analysis, designs: Sequence[Any], measure: Measure, marks: Json, remark: str) -> Figure:
    study, draws = analysis.study, {analysis.design(each)[1]: _redraws(analysis, each) for each in designs}
    values = {design: np.array([*map(measure.of, results)]) for design, results in draws.items()}
    name = formats.capitalised(str(measure))
    compared = theme.side_colours(study)
    traces = _outlines(values, [compared.get(str(each), theme.ACCENT) for each in designs])
    layout = {"xaxis": axis(name), "yaxis": axis("Share of redraws", tickformat=".0%", rangemode="tozero")}
    notes = [
        f"The true histograms are redrawn as if from {study.doubt.observations:g} observations each, with "
        f"{formats.percent(study.doubt.room)} spread over all states, seed {study.doubt.seed}.",
        f"The tests have a correlation of {study.doubt.correlation:g}." * bool(study.doubt.correlation),
        _about_priors(study.doubt.prior_observations, measure),
        remark,
        formats.predictions(max(measure.error(each) for results in draws.values() for each in results)),
    ]
    columns = np.transpose([*values.values()])
    table = Table.of_grid("Redraw", range(1, len(columns) + 1), [*values], columns)
    title = f"{name} when the histograms are wrong"
    return Figure(title, " ".join(filter(None, notes)), table, traces, layout | marks | {"showlegend": True}, 300)


def _about_priors(observations: float | None, measure: Measure) -> str:
    if observations is None:
        return ""
    if measure.depends_on_priors:
        return f"So are the class priors, as if from {observations:g}."
    return "While the rule stays as stated, this does not depend on how common each class really is."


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
        legend = f"{formats.capitalised(name)} (90% from {low} to {high})"
        traces.append(scatter([edges[0], *edges], [0, *shares, 0], legend, hoverinfo="skip", **style))
    return traces


KINDS: dict[str, Callable[..., Figure]] = {
    "spread": spread,
    "demand_spread": demand_spread,
}
