"""Every figure by its kind, so that an export, a pin or a report can draw it afresh."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from dash.development.base_component import Component

from classifier import designs
from classifier.analysis import Analysis
from classifier.errors import StudyError, quoted, unknown
from layouts import components
from layouts.figures import histograms, matrices, setups, spatial
from layouts.figures.base import Figure, Json


def _names(analysis: Analysis) -> list[str]:
    return [matrices.side_name(side) for side in analysis.sides]


def _matrix(analysis: Analysis, side: str = "a") -> Figure:
    return matrices.confusion(analysis.compared[side == "b"], _names(analysis)[side == "b"])


def _histograms(analysis: Analysis, test: str, sensors: Sequence[Any] = ()) -> Figure:
    uses = [designs.resolve(analysis.study, {test: use})[test] for use in sensors]
    return histograms.priors(analysis.study, analysis.study.test(test), uses)


def _simulation(analysis: Analysis, side: str = "a") -> Figure:
    uses, settings = analysis.sides[side == "b"].uses, analysis.study.simulation
    name = _names(analysis)[side == "b"]
    return matrices.simulation(
        analysis.simulated(uses), analysis.predicted(uses), name, settings.seed, settings.confidence
    )


KINDS: dict[str, Callable[..., Figure]] = {
    "matrix": _matrix,
    "difference": lambda analysis: matrices.difference(analysis.compared, analysis.sides),
    "merits": lambda analysis: matrices.merits(analysis.compared, _names(analysis)),
    "per_class": lambda analysis: matrices.per_class(analysis.compared, _names(analysis)),
    "histograms": _histograms,
    "simulation": _simulation,
    **spatial.KINDS,
    **setups.KINDS,
}


def draw(analysis: Analysis, kind: str, /, **options: Any) -> Figure:
    if kind not in KINDS:
        raise unknown("kind of figure", kind, KINDS)
    try:
        inspect.signature(KINDS[kind]).bind(analysis, **options)
    except TypeError as error:
        raise StudyError(f"The figure {quoted(kind)} has the wrong settings ({error}). Pin it again.") from None
    return KINDS[kind](analysis, **options)


def exhibit(
    analysis: Analysis, kind: str, /, *tools: Any, data: Json | None = None, height: int | None = None, **options: Any
) -> Component:
    """A figure on a page, with its title, note and export."""
    return components.exhibit(kind, draw(analysis, kind, **options), *tools, options=options, data=data, height=height)
