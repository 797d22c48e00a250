"""What subtypes gain, what they are, and how well they follow the rows."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from classifier.inference.result import Result
from classifier.model.merits import MERITS
from classifier.model.study import Study, Test, named
from classifier.support.errors import StudyError, counted, listing, quoted
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import FULL_WIDTH, Figure, Json, axis, heatmap, label, labelled_axis
from layouts.figures.validation import scored_sides, usable_rows
from layouts.tables import Table, Value

_MOST_DESCRIBED = 12
_MOST_TICKS = 8


def gain(study: Study, held_out: Result, independent: Result) -> str:
    """Of a study that was allowed them."""
    without = formats.merit_value(independent.accuracy)
    if not study.has_fitted_subtypes:
        chosen = study.data is not None and study.data.subtypes == "auto"
        why = "Subtypes did not do better on these rows" if chosen else "There are too few rows for subtypes"
        return f"{why}, so the tests are taken as independent."
    count, change = sum(len(each.subtypes) for each in study.classes), held_out.accuracy - independent.accuracy
    effect = f"{'gain' if change > 0 else 'lose'} {abs(change):.3f}" if abs(change) >= 5e-4 else "change nothing"
    scores = f"{formats.merit_value(held_out.accuracy)} held out, where independent tests score {without}"
    return f"The study’s {counted(count, 'subtype')} {effect} in accuracy: {scores}.{_copies(study)}"


def _copies(study: Study) -> str:
    pairs = [f"{copy} repeats {first}" for copy, first in (study.data.copies if study.data else {}).items()]
    said = f" {listing(pairs, most=4)}, so each subtype is split by that value, and a copy is worth nothing more."
    return said * bool(pairs)


def yardstick(analysis: Analysis, design: str = "a") -> Figure:
    study, side = analysis.study, scored_sides(analysis)[-1 if design == "b" else 0]
    ours, boosted = (
        analysis.scores.headline(side.design),
        analysis.scores.yardstick(side.design) if side.design else None,
    )
    results = {"This study" + ", with its subtypes" * study.has_fitted_subtypes: ours}
    if study.has_fitted_subtypes:
        results["Independent tests"] = analysis.scores.independent(side.design)
    if boosted:
        results["Gradient boosting"] = boosted
    merits = [*dict.fromkeys(["accuracy", study.requirements.merit])]
    rows: list[list[Value]] = [
        [name, *(value for merit in merits for value in (each.merit(merit), each.merit_error(merit)))]
        for name, each in results.items()
    ]
    if side.design and not boosted:
        rows.append(["Gradient boosting: working…", *[math.nan] * (2 * len(merits))])
    note = (
        f"Of {side.title}, on the same folds, with the same tests, sensor errors and losses. The boosting is "
        "scikit-learn’s HistGradientBoostingClassifier, with the classes weighed alike and otherwise as it comes."
    )
    header = ["Learner", *(name for merit in merits for name in (MERITS[merit].label, "±"))]
    return Figure("Beside a standard learner", note, Table(header, rows, 3))


def largest(study: Study) -> Figure:
    from classifier.data.subtypes import described

    if not study.subtypes.split:
        raise StudyError("No class has subtypes.")
    each_class = max(1, _MOST_DESCRIBED // sum(bool(each.subtypes) for each in study.classes))
    rows: list[list[Value]] = [
        [
            each.of_class,
            each.names[0] if len(each.names) == 1 else f"{len(each.names)} that are alike",
            formats.percent(each.share),
            "; ".join(each.traits) or "Much like the whole class",
        ]
        for each in described.largest(study, min(each_class, 3))
    ]
    note = "Each is told by the tests that most set it apart from its class, with where 70% or more of it lies."
    note += f" Fitted subtypes overlap, and need not be real kinds of {study.object_name}." * study.has_fitted_subtypes
    return Figure("The largest subtypes", note, Table(["Class", "Subtype", "Share", "Mostly"], rows, naming_columns=2))


def joint(analysis: Analysis, test: str, other_test: str, of_class: str) -> Figure:
    from classifier.data.diagnostics import joint_histograms

    study, seen = analysis.study, usable_rows(analysis).seen
    across, up = study.test(test), study.test(other_test)
    if across is up:
        raise StudyError(f"Both tests are {quoted(test)}. Choose two different ones.")
    if absent := [quoted(name) for name in (test, other_test) if name not in seen.measured]:
        raise StudyError(f"The rows have no column for {listing(absent, 'or')}. Choose another test.")
    counts, chances = joint_histograms(study, test, other_test, named(study.classes, of_class, "class").name, seen)
    shares = counts / max(float(counts.sum()), 1)
    both = np.hstack([shares, np.full((up.size, 1), np.nan), chances])
    top = max(shares.max(), chances.max())
    cells = heatmap(
        both, range(both.shape[1]), range(up.size), theme.PROBABILITY_SCALE, (0, float(top)), "Share of the class"
    )
    cells["colorbar"]["tickformat"], cells["hovertemplate"] = ".0%" if top > 0.05 else ".1%", "%{z:.2%}<extra></extra>"
    middle, heads = (across.size - 1) / 2, (f"{counted(int(counts.sum()), 'row')} with both", "The model")
    layout = {
        "xaxis": _states_axis(study, across, copies=2),
        "yaxis": _states_axis(study, up),
        "annotations": [
            label(text, middle + place * (across.size + 1), 1, yref="paper", yanchor="bottom")
            for place, text in enumerate(heads)
        ],
        "shapes": [_frame(place * (across.size + 1), across.size, up.size) for place in range(2)],
        "margin": {"t": 24},
        "barmode": "overlay",
    }
    rows: list[list[Value]] = [
        [across.state_labels[x], up.state_labels[y], *(float(each[y, x]) for each in (counts, shares, chances))]
        for x, y in np.ndindex(across.size, up.size)
    ]
    table = Table([test, other_test, "Rows", "Share of the rows", "The model"], rows, naming_columns=2)
    note = "Bins are drawn equally wide. " * (across.continuous or up.continuous) + (
        "The model adds up the class’s subtypes."
        if named(study.classes, of_class, "class").subtypes
        else "This class has no subtypes, so the model takes the two tests as independent."
    )
    title = f"{test} and {other_test} together, in {of_class}"
    return Figure(title, note, table, [cells], layout, 360, FULL_WIDTH)


def _frame(left: int, width: int, height: int) -> Json:
    corners = {"x0": left - 0.5, "x1": left + width - 0.5, "y0": -0.5, "y1": height - 0.5}
    return {"type": "rect", **corners, "line": {"color": theme.RULE, "width": 1}}


def _states_axis(study: Study, test: Test, copies: int = 1) -> Json:
    """Copies stand side by side, with a gap of one cell."""
    if not test.edges:
        return labelled_axis(
            test.name, [*test.state_labels, "", *test.state_labels][: copies * (test.size + 1) - 1], ticks=""
        )
    edges = [*enumerate(test.edges)][1 : -1 : math.ceil(test.size / _MOST_TICKS)]
    ticks: dict[float, Any] = {
        place - 0.5 + copy * (test.size + 1): formats.general(edge) for copy in range(copies) for place, edge in edges
    }
    ends = [-0.5, copies * (test.size + 1) - 1.5]
    settings = {"tickvals": [*ticks], "ticktext": [*ticks.values()], "showgrid": False, "fixedrange": True}
    return axis(formats.with_unit(study, test), range=ends, **settings)


KINDS: dict[str, Callable[..., Figure]] = {
    "yardstick": yardstick,
    "subtypes": lambda analysis: largest(analysis.study),
    "joint": joint,
}
