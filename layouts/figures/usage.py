"""Which sensors each design on the front uses."""

import math
from collections.abc import Callable, Sequence

from classifier.inference.result import Result
from classifier.model.study import Study
from classifier.model.uses import leading, suite_and_grade, use_label
from classifier.trade.search.result import SearchResult
from classifier.workspace.analysis import Analysis
from layouts import formats, lettering, theme, words
from layouts.figures.base import Figure, Json, axis, labelled_axis, scatter
from layouts.figures.front import listed, selecting, selection
from layouts.tables import Table, Value

_MOST_GRADES = 4  # That get a mark of their own.
_COSTS_ROOM = 20  # In ems, along the narrowest plot.


def _sensor_marks(study: Study, found: SearchResult, shown: Sequence[Result], tests: list[str]) -> list[Json]:
    """A suite's standard sensors are filled marks in its colour, and its other grades are open ones."""
    firsts = (leading(use) for each in shown for use in each.design.values())
    grades = [*dict.fromkeys(use for use in firsts if not isinstance(use, str))]
    series: dict[tuple[int, int], list[tuple[int, str]]] = {}
    for column, each in enumerate(shown):
        for test, use in zip(each.design, map(leading, each.design.values()), strict=True):
            rank = 0 if isinstance(use, str) else 1 + grades.index(use) if len(grades) <= _MOST_GRADES else 1
            series.setdefault((study.design_names.index(suite_and_grade(use)[0]), rank), []).append((column, test))
    traces = []
    for (position, rank), places in sorted(series.items()):
        suite, names = (
            study.design_names[position],
            [use_label(shown[column].design[test]) for column, test in places],
        )
        marker = {
            "color": theme.design_colour(study, suite),
            "symbol": theme.SYMBOLS[(position + max(rank - 1, 0)) % len(theme.SYMBOLS)] + ("-open" if rank else ""),
            "size": min(11, max(4, 260 // len(shown))),
            "line": {"width": 1.8 if rank else 0},
        }
        hover: Json = {
            "text": [*map(formats.plain, names)],
            "hovertemplate": "%{y}: %{text}<extra></extra>",
            "customdata": [selecting(found, shown[column]) for column, _ in places],
        }
        name = names[0] if len({*names}) == 1 else f"{suite}, another grade" if rank else suite
        x, y = [column for column, _ in places], [tests.index(test) for _, test in places]
        traces.append(scatter(x, y, name, "markers", marker=marker, **hover))
    return traces


def usage(analysis: Analysis, selected: str = "") -> Figure:
    study, found = analysis.study, analysis.search.result()
    chosen = selection(found, selected)
    shown = listed(found, chosen)
    # Tests go in the order in which they first earn their place.
    tests = [*dict.fromkeys(test for each in shown for test in each.design)]
    traces = _sensor_marks(study, found, shown, tests)
    costs, at = [formats.amount(each.cost) for each in shown], shown.index(chosen)
    every = math.ceil(len(costs) * (max(map(lettering.width, costs)) + 0.6) / _COSTS_ROOM)
    across = axis(
        f"{formats.cost_label(study)} of each design",
        tickvals=list(range(0, len(shown), every)),
        ticktext=costs[::every],
        range=[-0.5, len(shown) - 0.5],
        showgrid=False,
        fixedrange=True,
    )
    band = {
        "type": "rect",
        "x0": at - 0.5,
        "x1": at + 0.5,
        "yref": "y domain",
        "y0": 0,
        "y1": 1,
        "fillcolor": "#fbe9ad",
        "line": {"width": 0},
        "layer": "below",
    }
    layout = {
        "xaxis": across,
        "yaxis": labelled_axis("", tests, downward=True) | {"showgrid": True},
        "shapes": [band],
        "showlegend": True,
    }
    rows: list[list[Value]] = [
        [each.cost, *(use_label(each.design[test]) if test in each.design else "" for test in tests)] for each in shown
    ]
    note = f"The shaded column is the {'search’s choice' if chosen is found.choice else 'selected design'}."
    return Figure(
        f"Which {words.means(analysis.study)}s each design uses",
        note,
        Table([formats.cost_label(study), *tests], rows),
        traces,
        layout,
        350,
    )


KINDS: dict[str, Callable[..., Figure]] = {"usage": usage}
