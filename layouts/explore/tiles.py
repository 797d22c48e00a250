"""The few numbers that stand above the matrices. The rest are under Each class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.inference.measures import Measure
from classifier.inference.result import Result
from classifier.inference.screening import Screening
from classifier.model import losses
from classifier.model.merits import MERITS
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.workspace.analysis import Analysis
from layouts import controls, formats, words
from layouts.components import note, row, side_chip
from layouts.controls import edit, labelled


@dataclass(frozen=True)
class _Number:
    key: str
    label: str
    meaning: str
    of: Callable[[Result], float]
    detail: Callable[[Result], str] = lambda result: ""
    sign: int = 1  # −1 where less is better.
    spelt: Callable[[float], str] = formats.merit_value


def _merit(name: str) -> _Number:
    merit = MERITS[name]
    return _Number(
        name, merit.label, merit.meaning, lambda r: r.merit(name), lambda r: formats.merit_error(r, name), merit.sign
    )


def _cost(study: Study) -> _Number:
    def each(result: Result) -> str:
        return f"{formats.general(result.use_cost, 3)} each" * (result.use_cost not in (0, result.cost))

    meaning = f"All that is bought, each suite’s shared cost once, and the use on every {study.object_name}."
    return _Number("cost", formats.cost_label(study), meaning, lambda result: result.cost, each, -1, formats.amount)


def _of_screening(study: Study) -> list[_Number]:
    name, prevalence = sought(study), study.report.prevalence
    [other] = {*study.class_names} - {name}

    def number(key: str, label: str, meaning: str, of_class: str | None = None) -> _Number:
        def error(result: Result) -> str:
            return (
                formats.plus_minus(Measure("detection", of_class).error(result))
                if of_class and not result.exact
                else ""
            )

        return _Number(key, label, meaning, lambda r: getattr(Screening.of(r, name, prevalence), key), error)

    return [
        number("sensitivity", "Sensitivity", f"The share of {name} that is found.", name),
        number("specificity", "Specificity", f"The share of {other} that is cleared.", other),
        number("positive_value", "Positive predictive value", f"How often a decision for {name} is right."),
        number("negative_value", "Negative predictive value", f"How often a decision for {other} is right."),
    ]


def _numbers(study: Study) -> list[_Number]:
    wanted = study.requirements
    weighted = ["miss_cost"] * (wanted.merit == "miss_cost" or not losses.all_alike(study))
    if len(study.classes) == 2:
        merits = [wanted.merit] * (wanted.required_merit is not None) or weighted
        return [*_of_screening(study), *map(_merit, merits), _cost(study)]
    merits = [*dict.fromkeys(["accuracy", "weakest_class", wanted.merit, *weighted])]
    return [*map(_merit, merits), _cost(study)]


def tiles(analysis: Analysis, now: Sequence[Result], before: Sequence[Result | None]) -> list[Any]:
    study = analysis.study
    shown = html.Div([_tile(analysis, each, now, before) for each in _numbers(study)], className="merits")
    if len(study.classes) != 2:
        return [shown]
    prior = formats.general(study.priors[study.class_names.index(name := sought(study))], 3)
    field = controls.number(
        "Prevalence", study.report.prevalence, edit("set_limit", "report", "prevalence"), placeholder=f"{prior}"
    )
    said = note(
        f"The share of {words.objects(study)} that are {name}. It moves the predictive values, and not the rule."
    )
    return [shown, row(labelled("Prevalence", field), said, style="inline centred")]


def _tile(analysis: Analysis, number: _Number, now: Sequence[Result], before: Sequence[Result | None]) -> Component:
    lines: list[Any] = []
    for side, result, old in zip(analysis.sides, now, before, strict=False):
        moved = _moved(number, number.of(result) - number.of(old)) if old and _comparable(number, old, result) else None
        lines += [
            side_chip(analysis.study, side) if now[1:] else None,
            html.B(number.spelt(number.of(result)), id=f"{number.key}-{side.side}"),
            html.Small([number.detail(result), moved]),
        ]
    label = html.Span(number.label, title=number.meaning, className="term")
    return html.Div([label, *lines], className="merit" if now[1:] else "merit alone")


def _comparable(number: _Number, old: Result, result: Result) -> bool:
    return number.key in (*MERITS, "cost") or old.classes == result.classes


def _moved(number: _Number, step: float) -> Component:
    if not abs(step) >= 1e-12:
        return html.Span(" no change" if step == step else "")
    size = formats.amount(abs(step)) if number.key == "cost" else formats.probability(abs(step))
    style = "better" if step * number.sign > 0 else "worse"
    return html.Span(f" {'▲' if step > 0 else '▼'} {size}", className=style, title="Since the pin")
