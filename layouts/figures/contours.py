"""Labelled contour lines at round levels."""

import math

from classifier.spatial import Rates
from classifier.support.arrays import Floats
from layouts.figures.base import Json, brief


def contour(rates: Rates, values: Floats, level: float, colour: str, width: float) -> Json:
    lines = {
        "coloring": "none",
        "start": level,
        "end": level,
        "size": 1,
        "showlabels": True,
        "labelformat": ".3~g",
        "labelfont": {"color": colour},
    }
    points = {"x": rates.x_values.tolist(), "y": rates.y_values.tolist(), "z": brief(values)}
    return {
        "type": "contour",
        **points,
        "autocontour": False,
        "contours": lines,
        "line": {"color": colour, "width": width},
        "showscale": False,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def even_levels(low: float, high: float) -> list[float]:
    if high - low < 1e-6:
        return []
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 5)
    return [float(f"{step * n:.6g}") for n in range(math.floor(low / step) + 1, math.ceil(high / step))]


def logarithmic_levels(low: float, high: float) -> list[float]:
    multiples = (1,) if high / low > 1000 else (1, 3) if high / low > 60 else (1, 2, 5)
    levels = [float(f"{times}e{power}") for power in range(-12, 1) for times in multiples]
    return [level for level in levels if low < level < high]
