"""Every figure by its kind, so that an export, a pin or a report can draw it afresh."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.study import Study, require_study
from classifier.support.errors import StudyError, quoted, unknown
from classifier.workspace.analysis import Analysis
from layouts import rules
from layouts.figures import (
    acceptance,
    cases,
    correlated,
    curves,
    design,
    doubt,
    flowcharts,
    front,
    histograms,
    looks,
    matrices,
    operating,
    plans,
    sensitivity,
    setups,
    slices,
    spatial,
    subtypes,
    survey_checks,
    survey_maps,
    survey_sites,
    tolerances,
    usage,
    validation,
    variograms,
    volume,
)
from layouts.figures.base import Figure


def _names(analysis: Analysis) -> list[str]:
    return [side.title for side in analysis.sides]


def _merits(analysis: Analysis) -> Figure:
    count = len(analysis.sides.distinct)
    predictions = [analysis.scores.predicted(side.design) for side in analysis.sides.distinct]
    return matrices.merits(analysis.compared[:count], predictions, _names(analysis)[:count])


def _per_class(analysis: Analysis) -> Figure:
    count = len(analysis.sides.distinct)
    return matrices.per_class(analysis.compared[:count], _names(analysis)[:count])


def _matrix(analysis: Analysis, side: str = "a") -> Figure:
    result = analysis.compared[side == "b"]
    figure = matrices.confusion(result, _names(analysis)[side == "b"])
    return replace(figure, note=f"{figure.note} {rules.in_words(analysis.study, result.design)}".strip())


def _histograms(analysis: Analysis, test: str, sensors: Sequence[Any] = (), of_class: str | None = None) -> Figure:
    asked = [use if isinstance(use, str) else tuple(use) for use in sensors]
    uses = [use for use in designs.options(analysis.study, test) if use in asked]
    return histograms.priors(analysis.study, analysis.study.test(test), uses, of_class)


def _simulation(analysis: Analysis, side: str = "a") -> Figure:
    uses, settings = analysis.sides[side == "b"].design, analysis.study.simulation
    name = _names(analysis)[side == "b"]
    return matrices.simulation(
        analysis.scores.simulated(uses), analysis.scores.predicted(uses), name, settings.seed, settings.confidence
    )


_OF_ANY_STUDY: dict[str, Callable[..., Figure]] = {
    **spatial.KINDS,
    **slices.KINDS,
    **setups.KINDS,
    **survey_maps.KINDS,
    **survey_sites.KINDS,
    **survey_checks.KINDS,
    **variograms.KINDS,
}
KINDS: dict[str, Callable[..., Figure]] = {
    "matrix": _matrix,
    "difference": lambda analysis: matrices.difference(analysis.compared, analysis.sides),
    "merits": _merits,
    "per_class": _per_class,
    "histograms": _histograms,
    "simulation": _simulation,
    **acceptance.KINDS,
    **front.KINDS,
    **design.KINDS,
    **flowcharts.KINDS,
    **plans.KINDS,
    **volume.KINDS,
    **looks.KINDS,
    **tolerances.KINDS,
    **curves.KINDS,
    **operating.KINDS,
    **doubt.KINDS,
    **sensitivity.KINDS,
    **correlated.KINDS,
    **subtypes.KINDS,
    **usage.KINDS,
    **validation.KINDS,
    **cases.KINDS,
    **_OF_ANY_STUDY,
}


def drawing(kind: str) -> Callable[..., Figure]:
    if kind not in KINDS:
        raise unknown("kind of figure", kind, KINDS)
    return KINDS[kind]


def portable(study: Study, options: dict[str, Any]) -> dict[str, Any]:
    """As JSON can carry them: a design's rule and plan go beside its sensors."""
    given = options.get("design", options.get("selected"))
    return options | (designs.carried(study, given) if isinstance(given, Design) else {})


def draw(analysis: Analysis, kind: str, /, rule: Any = None, plan: Any = None, **options: Any) -> Figure:
    require_study(analysis.study, of_any_kind=kind in _OF_ANY_STUDY)
    for key in options.keys() & {"design", "selected"} if rule or plan else ():
        options[key] = designs.restored(analysis.study, options[key], rule, plan)
    try:
        inspect.signature(drawing(kind)).bind(analysis, **options)
    except TypeError as error:
        raise StudyError(
            f"The figure {quoted(kind)} has the wrong settings ({error}). Correct them, or pin it again."
        ) from None
    return KINDS[kind](analysis, **options)
