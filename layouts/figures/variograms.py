"""A survey's variograms, and the parameters that were estimated from its points."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from classifier.spatial.correlation import MODELS
from classifier.support import typed
from classifier.workspace.analysis import Analysis
from layouts import formats, surveys, theme
from layouts.figures.base import Figure, Json, axis, brief, scatter
from layouts.tables import Table, Value

if TYPE_CHECKING:
    from classifier.spatial.survey.estimates import Estimate
    from classifier.spatial.survey.points import PointsFit

_METHOD = "By restricted maximum likelihood, with intervals from its profile."
_UNDETERMINED = " A parameter is undetermined where the points do not limit it on both sides."
_HEADER = ["Parameter", "Estimate", "95% interval"]


def _units(fit: PointsFit) -> str:
    return "km" if fit.rows.surface.geographic else "the coordinates’ units"


def variogram(analysis: Analysis, layer: str | None = None) -> Figure:
    found = (fit := analysis.survey.fit()).variogram(layer)
    lags, traces = np.linspace(1e-6, 1.05, 60) * found.lags[-1], list[Json]()
    rows: list[list[Value]] = []
    for n, direction in enumerate(found.directions.tolist()):
        name, colour = f"{direction:g}°", theme.class_colour((2, 5, 1, 3)[n])
        if found.directed or not n:
            line = {"color": colour if found.directed else theme.INK, "width": 1.5, "dash": theme.DASHES[n]}
            traces.append(
                scatter(
                    lags,
                    found.fitted(lags)[n],
                    "" if found.directed else "Fitted",
                    line=line,
                    hoverinfo="skip",
                    legendrank=2000,
                )
            )
        hover = {
            "customdata": found.pairs[n].tolist(),
            "hovertemplate": "%{y:.3g}, from %{customdata:,} pairs<extra></extra>",
        }
        marker = {"color": colour, "symbol": ("circle", *theme.SYMBOLS)[n], "size": 7}
        traces.append(scatter(found.lags, brief(found.semivariances[n]), name, "markers", marker=marker, **hover))
        columns = found.lags, found.pairs[n], found.semivariances[n], found.fitted(found.lags)[n]
        rows += [[direction, *line] for line in np.column_stack(columns).tolist()]
    layout = {
        "xaxis": axis(f"Distance, in {_units(fit)}", rangemode="tozero"),
        "yaxis": axis("Semivariance", rangemode="tozero"),
        "showlegend": True,
    }
    subject = "Summed over the classes’ indicators" if found.response is None else "With each class’s mean taken off"
    note = f"{subject}. Marks are pairs within 22.5° of a direction, clockwise from north; curves are the fitted model."
    table = Table(["Direction", "Distance", "Pairs", "Semivariance", "Fitted"], rows)
    return Figure(f"Variogram of {found.name}", note, table, traces, layout, 340)


def variogram_estimates(analysis: Analysis, layer: str | None = None) -> Figure:
    found = (fit := analysis.survey.fit()).variogram(layer)
    names = {
        "sill": "Sill",
        "nugget": "Nugget, as a share of the sill",
        "range": f"Range, in {_units(fit)}",
        "anisotropy": "Anisotropy",
        "direction": "Direction, in degrees from north",
    }
    rows = [_row(name, found.estimates[key]) for key, name in names.items()]
    model = MODELS["exponential" if found.response is None else fit.setup.model]
    note = f"{model} model, whose range is its length scale. {_METHOD}"
    if found.directed:
        note += " The range is along the direction. Across it, divide by the anisotropy."
    else:
        note += " The points show no clear direction, so none is used."
    note += " This is its own fit; the map’s rule gives all the features one structure." * (
        found.response is not None and len(fit.rows.feature_names) > 1
    )
    note += _UNDETERMINED * any(not each.determined for key, each in found.estimates.items() if key != "direction")
    return Figure(f"Parameters of {found.name}", note, Table(_HEADER, rows))


def _row(name: str, estimate: Estimate, unit: float = 1) -> list[Value]:
    shown = estimate.shown(unit)
    return [
        name,
        formats.numeral(estimate.value * unit, shown) if estimate.determined else shown,
        estimate.interval(unit),
    ]


def point_estimates(analysis: Analysis) -> Figure:
    fit = analysis.survey.fit()
    rows = [_row(name.capitalize() + ", in spacings" * (name == "range"), each) for name, each in fit.estimates.items()]
    note = surveys.what_was_fitted(fit.rows)
    if length := fit.estimates.get("range"):
        rows.append(_row(f"Range, in {_units(fit)}", length, fit.spacing))
        spacing = formats.amount(typed.rounded(fit.spacing, 4)) + " km" * fit.rows.surface.geographic
        note += f" The range is the features’, not the label’s. {_METHOD} The points’ spacing is {spacing}."
        note += " The separation is that of the two classes that are most alike." * (len(fit.classes) > 2)
        if length.low is None and length.high is None:
            note += " The features show no correlation between places that can be told from noise."
    else:
        note += " A layout’s other parameters describe a feature."
    return Figure("Estimated from the points", note + _UNDETERMINED * bool(fit.undetermined), Table(_HEADER, rows))


KINDS: dict[str, Callable[..., Figure]] = {
    "variogram": variogram,
    "variogram_estimates": variogram_estimates,
    "point_estimates": point_estimates,
}
