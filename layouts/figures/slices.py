"""Spatial error rates along one axis, through the chosen cell."""

from collections.abc import Callable

import numpy as np

from classifier import spatial
from classifier.support.arrays import Floats
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, rule, scatter
from layouts.figures.spatial import PARAMETERS, SETUP_COLOURS
from layouts.tables import Table

_LINES = {"Expected": "expected", "Bayes": "bayes", "Feature alone": "alone"}


def error_slice(analysis: Analysis, along: str = "x") -> Figure:
    settings = analysis.study.spatial
    moving, held = (settings.y, settings.x) if along == "y" else (settings.x, settings.y)
    steps, at = moving.values(40).tolist(), getattr(settings.a, held.parameter)
    traces, columns = [], {}
    for letter, setup in settings.setups.items():
        rates = cache.answer(spatial.surface, setup, moving.parameter, steps, held.parameter, [at])
        for (name, rate), dash in zip(_LINES.items(), theme.DASHES, strict=False):
            label = f"{name}, {letter.upper()}" if settings.comparing else name
            columns[label] = values = getattr(rates, rate)[0]
            traces.append(
                scatter(steps, values, label, line={"color": SETUP_COLOURS[letter], "dash": dash, "width": 1.8})
            )
    numbers = np.transpose([*columns.values()])
    layout = {
        "xaxis": axis(PARAMETERS[moving.parameter]),
        "yaxis": _rate_axis(numbers),
        "shapes": [rule(getattr(settings.a, moving.parameter), vertical=True)],
        "showlegend": True,
    }
    title = f"Error by {moving.parameter}, at {held.parameter} {at:g}"
    table = Table.of_grid(moving.parameter, steps, [*columns], numbers)
    return Figure(title, formats.sentence(rates.provenance), table, traces, layout, 290)


def _rate_axis(rates: Floats) -> Json:
    if not rates.max() > 20 * rates.min() > 0:
        return axis("Error rate", rangemode="tozero")
    ticks = "D2" if rates.max() < 300 * rates.min() else None
    return axis("Error rate", type="log", dtick=ticks, tickformat=".1~g", minorloglabels="complete")


KINDS: dict[str, Callable[..., Figure]] = {"error_slice": error_slice}
