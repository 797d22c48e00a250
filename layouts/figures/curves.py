"""A design's performance against each of its sensors' errors, as small multiples."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier.model.uses import suites_of
from classifier.support.arrays import Floats
from classifier.trade import tolerances
from classifier.workspace.analysis import Analysis
from layouts import lettering, theme
from layouts.figures.base import FULL_WIDTH, Figure, Json, axis, label, rule, scatter
from layouts.figures.fitting import broken, depth
from layouts.figures.subject import with_sensors
from layouts.figures.tolerances import error_label
from layouts.tables import Table, Value

_MOST_PANELS = 16
_PLOT_HEIGHT, _AXIS_HEIGHT = 70, 60  # In pixels. The axis has room for a title of two lines.
_TITLES_ROOM, _TITLE_SIZE = 35, 11  # In ems for a whole row, at the narrowest export; and in pixels.


@dataclass(frozen=True)
class _Panel:
    """One plot's place among the others."""

    number: int
    count: int
    across: int
    title_height: float

    @property
    def row_height(self) -> float:
        return self.title_height + _PLOT_HEIGHT + _AXIS_HEIGHT

    @property
    def down(self) -> int:
        return math.ceil(self.count / self.across)

    @property
    def tag(self) -> str:
        """What Plotly appends to the names of its axes."""
        return str(self.number + 1) if self.number else ""

    def axes(self, x_title: str, y_title: str, x_range: list[float]) -> Json:
        row, column = divmod(self.number, self.across)
        filled = _PLOT_HEIGHT / self.row_height
        pitch = 1 / (self.down - 1 + filled)
        x = axis(x_title, domain=[column / self.across + 0.015, (column + 1) / self.across - 0.025], range=x_range)
        x["title"] |= {"standoff": 2, "font": {"color": theme.MUTED, "size": _TITLE_SIZE}}
        y = axis(
            y_title if (row, column) == (self.down // 2, 0) else "",
            domain=[max(1 - (row + filled) * pitch, 0), 1 - row * pitch],
            matches="y" if self.number else None,
            showticklabels=not column,
        )
        both = {"nticks": 4, "fixedrange": True}
        return {
            f"xaxis{self.tag}": x | both | {"anchor": f"y{self.tag}"},
            f"yaxis{self.tag}": y | both | {"anchor": f"x{self.tag}"},
        }

    def title(self, text: str) -> Json:
        place = {"xref": f"x{self.tag} domain", "yref": f"y{self.tag} domain", "yanchor": "bottom"}
        return label(text, 0.5, 1, font={"weight": 600, "size": _TITLE_SIZE}, **place)

    def traces(self, curve: tolerances.Curve, values: Floats, colour: str) -> list[Json]:
        order, axes = np.argsort(curve.levels), {"xaxis": f"x{self.tag}", "yaxis": f"y{self.tag}"}
        now = np.interp(curve.current, curve.levels[order], values[order])
        line: Json = {"line": {"color": colour}, "hovertemplate": "%{x:.3g}: %{y:.3f}<extra></extra>", **axes}
        dot: Json = {"marker": {"color": theme.INK, "size": 7}, "hoverinfo": "skip", "cliponaxis": False, **axes}
        return [
            scatter(curve.levels, values, **line),
            scatter([curve.current], [now], "" if self.number else "As specified", "markers", **dot),
        ]


def _titles(tests: tuple[str, ...]) -> tuple[list[str], int]:
    """Each plot's title, and the number of plots across, which is fewer for long names."""
    short = all(len(lettering.lines(test, _TITLES_ROOM / 4)) <= 2 for test in tests)
    across = min(len(tests), 4 if short else 3)
    room = _TITLES_ROOM / across
    return [broken(lettering.lines(name, room)) for name in lettering.abbreviated(tests, room, 3)], across


def curves(analysis: Analysis, design: Any = "a") -> Figure:
    study, about = analysis.study, with_sensors(analysis, design)
    uses, measure, found = about.design, about.label, analysis.sweeps.run(tolerances.curves, about.design)
    values = {curve.test: np.array([about.measure.of(each) for each in curve.results]) for curve in found}
    shown = sorted(found, key=lambda curve: -np.ptp(values[curve.test]))[:_MOST_PANELS]
    short = about.measure.name.replace("_", " ").capitalize()  # The title names the class.
    titles, across = _titles(tuple(curve.test for curve in shown))
    title_height = max(depth(title, _TITLE_SIZE) for title in titles)
    traces: list[Json] = []
    layout: Json = {"annotations": [], "shapes": [], "showlegend": True, "margin": {"t": title_height + 6}}
    for number, curve in enumerate(shown):
        panel, suite = _Panel(number, len(shown), across, title_height), suites_of(uses[curve.test])[0]
        traces += panel.traces(curve, values[curve.test], theme.design_colour(study, suite))
        layout |= panel.axes(error_label(study, uses, curve.test), short, curve.levels[[0, -1]].tolist())
        layout["annotations"].append(panel.title(titles[number]))
        if about.required is not None:
            layout["shapes"].append(rule(about.required, xref=f"x{panel.tag} domain", yref=f"y{panel.tag}"))
    rows: list[list[Value]] = [
        [curve.test, error_label(study, uses, curve.test), level, value]
        for curve in found
        for level, value in zip(curve.levels.tolist(), values[curve.test].tolist(), strict=True)
    ]
    fewer = f" The {len(shown)} that matter most are drawn." if len(shown) < len(found) else ""
    required = " Dotted lines are the requirement." if about.required is not None else ""
    provenance = about.provenance(each for curve in found for each in curve.results)
    return Figure(
        f"{measure} against each sensor’s error, for {about.name}",
        f"Each sensor runs from perfect to loose, with the others as specified.{fewer}{required} {provenance}",
        Table(["Test", "Measure", "Error", measure], rows),
        traces,
        layout,
        round(30 + panel.row_height * panel.down),
        FULL_WIDTH,
    )


KINDS: dict[str, Callable[..., Figure]] = {"curves": curves}
