"""One confusion matrix at a time, since many classes need the whole width."""

from functools import cache
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.losses import NO_DECISION
from classifier.workspace.analysis import Analysis
from layouts import catalogue, controls, lettering, theme
from layouts.components import View, exhibit, export_button, heading, note, picked, scrolling
from layouts.figures.base import Figure

_MOST_ROOMY = 12  # Classes whose rows have room for a name on several lines.
_NAME_WIDTH = 20  # In ems.


def shown(analysis: Analysis, view: View) -> Component:
    views = {"a": "A", "b": "B", "difference": "A − B"} if analysis.sides.distinct[1:] else {"a": "A"}
    which = picked(view, "matrix", views)
    switch = controls.choice("Matrix shown", "matrix", views, which) if len(views) > 1 else None
    kind = "difference" if which == "difference" else "matrix"
    options: dict[str, Any] = {} if which == "difference" else {"side": which}
    figure = catalogue.draw(analysis, kind, **options)
    if "text" not in figure.traces[0]:
        return exhibit(analysis, kind, switch, figure=figure, **options)
    title = heading(figure.title, switch, export_button(figure.title, kind, True, **options))
    key = "Rows are true classes, and columns decisions" + ", with ? for none" * (NO_DECISION in figure.table.header)
    return html.Div([title, scrolling(_table(figure), figure.title), note(f"{key}. {figure.note}")])


def _table(figure: Figure) -> Component:
    """The figure's own cells. Plotly takes several times as long to draw so many numbers."""
    cells, outcomes = figure.traces[0], figure.table.header[1:]
    classes = tuple(str(row[0]) for row in figure.table.rows)
    roomy, low, span = len(classes) <= _MOST_ROOMY, cells["zmin"], cells["zmax"] - cells["zmin"]
    names = lettering.abbreviated(classes, _NAME_WIDTH, 3 if roomy else 1)
    marks = [str(n + 1) if n < len(classes) else "?" for n in range(len(outcomes))]

    def cell(text: str, value: float | None) -> Any:
        """Not a component, which would take longer to make than to draw."""
        shaded = (
            {}
            if value is None
            else {"style": _shade(cells["colorscale"], round((value - low) / span, 3)), "title": value}
        )
        return {"type": "Td", "props": {"children": text, **shaded}}

    room = round(theme.FONT_SIZE * min(_NAME_WIDTH, max(map(lettering.width, names)))) + 24
    corner = html.Td(style={"width": room})
    head = html.Tr(
        [corner, *(html.Th(mark, scope="col", title=name) for mark, name in zip(marks, outcomes, strict=True))]
    )
    rows = [
        html.Tr([html.Th([name, html.B(mark)], scope="row", title=whole), *map(cell, texts, values, strict=True)])
        for name, whole, mark, texts, values in zip(names, classes, marks, cells["text"], cells["z"], strict=False)
    ]
    style, least = "matrix large" + " crowded" * (not roomy), {"minWidth": room + (44 if roomy else 19) * len(outcomes)}
    return html.Table([html.Thead(head), html.Tbody(rows)], id="matrix-large", className=style, style=least)


_shade = cache(theme.shade)
