"""What a design would give if its tests were correlated."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.support.errors import StudyError, listing
from classifier.workspace.analysis import Analysis
from layouts import formats, theme, words
from layouts.figures.base import Figure, Json, axis, label, rule, scatter
from layouts.tables import Table, Value

_QUOTED = 0.3  # The correlation that the sentence quotes, unless the study has its own.


def applies(analysis: Analysis) -> bool:
    """Held-out scores, and fitted subtypes, already have the tests' real dependence in them."""
    study = analysis.study
    known = analysis.tables.rows.usable or study.has_fitted_subtypes
    return bool(study.doubt.correlation) or (len(study.tests) > 1 and not known)


def _curves(analysis: Analysis, design: Any) -> dict[Any, dict[float, Result]]:
    """Of one design, or else of both compared ones."""
    from classifier.trade import correlation

    chosen = [design] if design else [side.side for side in analysis.sides.distinct]
    return {
        analysis.design(each)[1]: analysis.sweeps.run(
            correlation.curve, analysis.design(each)[0], reading=["doubt.correlation"]
        )
        for each in chosen
    }


def _merit(analysis: Analysis, curves: dict[Any, dict[float, Result]]) -> Measure:
    return Measure(formats.telling_merit(analysis.study, *(curve[0] for curve in curves.values())))


def quoted(analysis: Analysis, design: Any) -> tuple[float, Result, Result]:
    """The correlation to speak of, and a design's results without it and with it."""
    [curve], at = _curves(analysis, design).values(), analysis.study.doubt.correlation or _QUOTED
    return at, curve[0], curve[at]


def verdict(analysis: Analysis, design: Any = None) -> str:
    study, curves = analysis.study, _curves(analysis, design)
    if not design and len(names := {words.design(side): None for side in analysis.sides.distinct}) == len(curves):
        curves = dict(zip(names, curves.values(), strict=True))
    at, merit = study.doubt.correlation or _QUOTED, _merit(analysis, curves)
    moves = (
        f"from {formats.merit_value(merit.of(curve[0]))} to {formats.merit_value(merit.of(curve[at]))} for {name}"
        for name, curve in curves.items()
    )
    supposing = f"if the tests had a correlation of {at:g}" + ", say" * (not study.doubt.correlation)
    sentences = [f"{supposing}, the {merit} would go {listing(moves)}"]
    if asked := requirements.without_margin(study.requirements):
        sentences += [f"{name} {_lasting(asked, curve)}" for name, curve in curves.items()]
    return " ".join(map(formats.sentence, sentences))


def _lasting(asked: list[Demand], curve: dict[float, Result]) -> str:
    def missed(correlation: float) -> list[Demand]:
        return [each for each in asked if each.gap(each.measure.of(curve[correlation])) < 0]

    passed = [*takewhile(lambda correlation: not missed(correlation), curve)]
    if not passed:
        return "misses the demands even with no correlation"
    if len(passed) == len(curve):
        return f"meets the demands at every correlation up to {passed[-1]:g}"
    failing = [*curve][len(passed)]
    held = f"up to a correlation of {passed[-1]:g}" if passed[-1] else "with no correlation"
    return f"meets the demands {held}, but at {failing:g} misses the {listing(map(str, missed(failing)), most=3)}"


def correlated(
    analysis: Analysis, design: Any = None, measure: str | None = None, of_class: str | None = None
) -> Figure:
    """The plot follows the merit, or the measure that one demand names. The table has them all."""
    study, curves = analysis.study, _curves(analysis, design)
    asked = {each.measure: each for each in requirements.without_margin(study.requirements)}
    plotted = Measure(measure, of_class) if measure else _merit(analysis, curves)
    if measure and plotted not in asked:
        raise StudyError("The study no longer has this requirement. Set it again on Trade.")
    colours = [theme.ACCENT] if design else [*theme.side_colours(study).values()]
    traces = [
        scatter(
            [*curve],
            [*map(plotted.of, curve.values())],
            formats.capitalised(name),
            "lines+markers",
            line={"color": colour, "dash": dash},
            marker={"size": 5},
            hovertemplate="%{y:.3g} at %{x}<extra></extra>",
        )
        for (name, curve), colour, dash in zip(curves.items(), colours, theme.DASHES, strict=False)
    ]
    layout: Json = {
        "xaxis": axis("Correlation between tests"),
        "yaxis": axis(formats.capitalised(str(plotted))),
        "shapes": [rule(study.doubt.correlation, vertical=True)] if study.doubt.correlation else [],
        "showlegend": True,
    }
    if demand := asked.get(plotted):
        layout["shapes"].append(rule(demand.bound, line={"color": theme.INK, "width": 1.5}))
        text, place = f"Required: {demand.limit}", {"xref": "paper", "xanchor": "right", "yanchor": "bottom"}
        layout["annotations"] = [label(text, 1, demand.bound, **place)]
    measures = [*dict.fromkeys([plotted, _merit(analysis, curves), *asked])]
    rows: list[list[Value]] = [
        [name, correlation, *(each.of(result) for each in measures)]
        for name, curve in curves.items()
        for correlation, result in curve.items()
    ]
    table = Table(["Design", "Correlation", *(formats.capitalised(str(each)) for each in measures)], rows, None, 2)
    note = (
        "An object that looks like its nearest rival in one test tends to in the others too. That usually hurts, but "
        "can help. Each histogram, and the rule, stay as they are. "
    ) * (not measure) + formats.predictions(
        max(plotted.error(each) for curve in curves.values() for each in curve.values())
    )
    whose = f" of {next(iter(curves))}" if design and not measure else ""
    title = f"{formats.capitalised(str(plotted))}{whose} if the tests are correlated"
    return Figure(title, note, table, traces, layout, 280)


KINDS: dict[str, Callable[..., Figure]] = {"correlated": correlated}
