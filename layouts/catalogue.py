"""Every figure by its kind, so that an export, a pin or a report can draw it afresh."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from classifier.model import designs
from classifier.support.errors import StudyError, quoted, unknown
from classifier.workspace.analysis import Analysis
from layouts.figures import (
    cases,
    curves,
    design,
    doubt,
    front,
    histograms,
    matrices,
    operating,
    points,
    sensitivity,
    setups,
    slices,
    spatial,
    tolerances,
    usage,
    validation,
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
    return matrices.confusion(analysis.compared[side == "b"], _names(analysis)[side == "b"])


def _histograms(analysis: Analysis, test: str, sensors: Sequence[Any] = ()) -> Figure:
    asked = [use if isinstance(use, str) else tuple(use) for use in sensors]
    uses = [use for use in designs.options(analysis.study, test) if use in asked]
    return histograms.priors(analysis.study, analysis.study.test(test), uses)


def _simulation(analysis: Analysis, side: str = "a") -> Figure:
    uses, settings = analysis.sides[side == "b"].design, analysis.study.simulation
    name = _names(analysis)[side == "b"]
    return matrices.simulation(
        analysis.scores.simulated(uses), analysis.scores.predicted(uses), name, settings.seed, settings.confidence
    )


KINDS: dict[str, Callable[..., Figure]] = {
    "matrix": _matrix,
    "difference": lambda analysis: matrices.difference(analysis.compared, analysis.sides),
    "merits": _merits,
    "per_class": _per_class,
    "histograms": _histograms,
    "simulation": _simulation,
    **spatial.KINDS,
    **slices.KINDS,
    **setups.KINDS,
    **front.KINDS,
    **design.KINDS,
    **tolerances.KINDS,
    **curves.KINDS,
    **operating.KINDS,
    **doubt.KINDS,
    **sensitivity.KINDS,
    **usage.KINDS,
    **validation.KINDS,
    **cases.KINDS,
    **points.KINDS,
}


def drawing(kind: str) -> Callable[..., Figure]:
    if kind not in KINDS:
        raise unknown("kind of figure", kind, KINDS)
    return KINDS[kind]


def draw(analysis: Analysis, kind: str, /, **options: Any) -> Figure:
    try:
        inspect.signature(drawing(kind)).bind(analysis, **options)
    except TypeError as error:
        raise StudyError(f"The figure {quoted(kind)} has the wrong settings ({error}). Pin it again.") from None
    return KINDS[kind](analysis, **options)
