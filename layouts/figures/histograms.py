"""Histograms stacked on one axis, to read and to drag."""

import math
from collections.abc import Sequence

import numpy as np

from classifier.model.readings import reading_chances
from classifier.model.study import Study, Test, named
from classifier.model.uses import SensorName, suite_and_grade, use_label
from classifier.support.arrays import Floats
from classifier.support.errors import StudyError, quoted
from layouts import formats, theme
from layouts.figures.base import Figure, Json, axis, labelled_axis, scatter
from layouts.tables import Table, Value

_FILL = 0.8  # The share of its row that a histogram may take.
_LEAST_WIDTH = 500  # In pixels, beside the sensors.


def stacked(probabilities: Floats, names: Sequence[str], colours: Sequence[str], highest: float) -> tuple[Json, Json]:
    """A bar trace and its layout. Row r stands on y = −r, and assets/paint.js reads the scale from `meta`."""
    rows, bars = probabilities.shape
    scale = _FILL / min(1, math.ceil(highest * 23) / 20)
    trace = {
        "type": "bar",
        "x": list(range(bars)) * rows,
        "y": (probabilities * scale).ravel().tolist(),
        "base": np.repeat(-np.arange(rows), bars).tolist(),
        "width": 0.92,
        "marker": {"color": [colour for colour in colours for _ in range(bars)], "opacity": 0.38},
        "customdata": probabilities.ravel().tolist(),
        "hovertemplate": "%{customdata:.2%}<extra></extra>",
        "showlegend": False,
    }
    y_axis = labelled_axis("", names, width=24, ticks="", showline=False) | {
        "tickvals": [0.4 - row for row in range(rows)],
        "range": [0.98 - rows, 0.98],
        "minor": {"tickvals": [-row for row in range(rows)], "showgrid": True, "gridcolor": theme.RULE},
    }
    return trace, {"yaxis": y_axis, "dragmode": False, "meta": {"scale": scale, "bars": bars, "fill": _FILL}}


def bar_labels(probabilities: Floats, heights: Floats) -> list[Json]:
    """Each bar's probability above the given heights, where there is room."""
    rows, bars = probabilities.shape
    texts = [f"{p:.0%}" if p >= 0.005 or p == 0 else "&lt;1%" for p in probabilities.ravel().tolist()]
    tops = scatter(list(range(bars)) * rows, (heights - np.arange(rows)[:, None]).ravel(), mode="text", text=texts)
    style = {
        "textposition": np.where((heights > 0.75).ravel() & (rows > 5), "bottom center", "top center").tolist(),
        "textfont": {"size": theme.FONT_SIZE if bars <= 8 else 10 if bars <= 11 else 9},
    }
    return [tops | style | {"hoverinfo": "skip", "cliponaxis": False}] if bars <= 14 else []


def priors(study: Study, test: Test, uses: Sequence[SensorName], of_class: str | None = None) -> Figure:
    """A test's histograms, and the distribution of each given sensor's readings.

    For one class, they are its own and then its subtypes'.
    """
    true, classes = study.probabilities(test), [*study.class_names]
    colours = [theme.class_colour(position) for position in range(len(classes))]
    if of_class is not None:
        at = classes.index(named(study.classes, of_class, "class").name)
        span, names = study.subtypes.spans[at], study.classes[at].subtypes
        if not names:
            raise StudyError(f"{quoted(of_class)} no longer has subtypes.")
        true = np.vstack([true[at], study.subtype_probabilities(test)[span]])
        shares = map(formats.percent, study.subtypes.shares[span].tolist())
        classes = [f"All of {of_class}", *(f"{name} ({share})" for name, share in zip(names, shares, strict=False))]
        colours = [colours[at], *[theme.MUTED] * len(names)]
    read = [true @ reading_chances(test, study.sensor(test.name, use)) for use in uses]
    bars, layout = stacked(
        true, classes, colours, float(np.max([true.max(), *(table[:, :-1].max() for table in read)]))
    )
    first = -1 if test.has_outer_readings else 0
    lines = [
        _as_read(study, use, table[:, :-1] * layout["meta"]["scale"], first)
        for use, table in zip(uses, read, strict=True)
    ]
    tops = np.max([true, *(table[:, -first : test.size - first] for table in read)], axis=0) * layout["meta"]["scale"]
    # Many classes scroll, so their states are named at the top.
    layout |= {
        "xaxis": _states_axis(study, test) | {"side": "top" if len(classes) > 8 else "bottom"},
        "showlegend": bool(lines),
    }
    padding = [0.0] * -first
    rows: list[list[Value]] = [
        [name, "true", *padding, *row, *padding, 0.0] for name, row in zip(classes, true.tolist(), strict=True)
    ]
    for use, table in zip(uses, read, strict=True):
        rows += [[name, f"read by {use_label(use)}", *row] for name, row in zip(classes, table.tolist(), strict=True)]
    note = "Bars are each state's probability for a class" + (
        "; lines are the chance of each reading, exactly." if uses else "."
    )
    numbers = Table(["Class", "Distribution", *test.reading_labels, "no reading"], rows)
    height = 70 + len(classes) * max(50, min(120, 305 // len(classes)))
    return Figure(
        f"{test.name}: histograms by " + ("class" if of_class is None else f"subtype of {of_class}"),
        note,
        numbers,
        [bars, *lines, *bar_labels(true, tops)],
        layout,
        height,
        _LEAST_WIDTH,
    )


def _as_read(study: Study, use: SensorName, heights: Floats, first: int) -> Json:
    x: list[float | None] = []
    y: list[float | None] = []
    for row, values in enumerate(heights.tolist()):
        x += [*(first - 0.5 + step for step in range(len(values) + 1)), None]
        y += [*(value - row for value in (*values, values[-1])), None]
    suite = suite_and_grade(use)[0]
    dash = theme.DASHES[theme.design_position(study, suite) % len(theme.DASHES)]
    line = {"color": theme.design_colour(study, suite), "width": 1.5, "shape": "hv", "dash": dash}
    return scatter(x, y, f"Readings: {use_label(use)}", line=line, hoverinfo="skip")


def _states_axis(study: Study, test: Test) -> Json:
    if not test.edges:
        return labelled_axis(test.name, test.state_labels, ticks="")
    # Bins are drawn equally wide, so that very uneven ones stay readable and can be dragged.
    every = math.ceil(len(test.edges) / 14)
    ticks = {bar - 0.5: f"{edge:.6g}".replace("-", "−") for bar, edge in enumerate(test.edges) if bar % every == 0}
    outer = int(test.has_outer_readings)
    if outer and test.size <= 8:
        ticks |= {-1.15: "below", test.size + 0.15: "above"}
    title = formats.with_unit(study, test) + (", periodic" if test.periodic else "")
    ends = [-0.5 - outer, test.size - 0.5 + outer]
    return axis(
        title,
        tickvals=list(ticks),
        ticktext=list(ticks.values()),
        range=ends,
        showgrid=False,
        fixedrange=True,
        ticks="",
    )
