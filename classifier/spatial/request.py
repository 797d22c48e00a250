"""Spatial rates for settings typed as text, as on the command line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from classifier.model.spatial_settings import Setup, SpatialSettings, neighbours
from classifier.spatial import paper
from classifier.spatial.rates import Rates, surface
from classifier.spatial.simulation import Check, simulate
from classifier.support import limits, typed
from classifier.support.errors import StudyError, listing
from classifier.support.limits import whole_number


@dataclass(frozen=True)
class Answer:
    rates: Rates
    checks: list[Check]  # One for each cell, row by row, if they were asked for.

    def as_dict(self) -> dict[str, Any]:
        cells = self.rates.as_rows()
        for cell, check in zip(cells, self.checks, strict=False):
            cell |= {"simulated": check.rate, "simulated_error": check.standard_error}
        fixed = self.rates.setup.model_dump(mode="json", exclude={str(self.rates.x), str(self.rates.y)})
        return {"setup": fixed, "exact": self.rates.exact, "cells": cells}


def answer(
    settings: SpatialSettings | None,
    parameters: Mapping[Any, str | None],
    shape: Mapping[str, Any],
    labels: str | None,
    draws: int,
) -> list[Answer]:
    """Parameters with several values are the axes. The study's axes, or the paper's, make up the two."""
    given = {name: typed.number_list(text) for name, text in parameters.items() if text is not None}
    axes = {name: values for name, values in given.items() if len(values) > 1}
    if len(axes) > 2:
        raise StudyError(f"{listing(axes).capitalize()} all have several values. Vary two at most.")
    usual: dict[Any, Any] = {"range": paper.RANGES, "clustering": paper.CLUSTERINGS}
    if settings:
        usual = {axis.parameter: axis.values(6) for axis in (settings.x, settings.y)}
    spare = [name for name in usual if name not in axes][: 2 - len(axes)]
    (x, xs), (y, ys) = ((name, (usual | given)[name]) for name in usual | axes if name in axes or name in spare)
    changes = {name: values[0] for name, values in given.items()} | _shape(shape)
    labelling = [whole_number(each, "label", 1, 2) for each in typed.number_list(labels)] if labels else None
    if draws and labelling:
        raise StudyError("A simulated check draws every labelling. Leave out the labels, or the check.")
    limits.require_at_most(draws * len(xs) * len(ys), 10 * limits.RUNS, "draws in all")
    setups = [setup.but(**changes) for setup in (settings.setups.values() if settings else [Setup()])]
    cells = [{x: float(across), y: float(up)} for up in ys for across in xs] if draws else []
    return [
        Answer(surface(each, x, xs, y, ys, labelling), [simulate(each.but(**cell), draws) for cell in cells])
        for each in setups
    ]


def _shape(given: Mapping[str, Any]) -> dict[str, Any]:
    shape = {name: value for name, value in given.items() if value is not None}
    if "label_counts" in shape:
        shape["label_counts"] = typed.number_list(shape["label_counts"])
    if text := shape.get("sites"):
        sites = neighbours(int(text)) if text.isdecimal() else [typed.number_list(site) for site in text.split(";")]
        shape = {"label_counts": None} | shape | {"sites": sites}
    return shape
