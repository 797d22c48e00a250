"""The pieces that pages are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.sides import ComparedDesign
from classifier.model.study import Study
from classifier.workspace.analysis import Analysis
from layouts import catalogue, theme
from layouts.controls import Json, attributes, button, choice, command, fresh, plot_of, self_filling, sortable
from layouts.figures.base import Figure
from layouts.tables import Table
from layouts.views import View as View


def panel(name: str, style: str = "") -> Component:
    """A part of a page that one function fills; see callbacks/panels.py."""
    return html.Div(self_filling(name), className=f"frame {style}")


def fault(message: str) -> Component:
    return html.P(message, className="fault", role="alert")


def working(share: float, text: str = "Working", *tools: Any, style: str = "") -> Component:
    bar = html.Progress(value=f"{share:.2f}" if share else None, max=1, **attributes(aria_label=text))
    return html.Div([text, bar, *tools], className=f"working {style}")


def tab_bar(label: str, key: str, options: Mapping[str, str], chosen: str) -> Component:
    return html.Div(choice(label, key, options, chosen, "tabs"), className="tab-bar")


@dataclass(frozen=True)
class Tabs:
    """Evidence under tabs, of which one key of the view chooses one."""

    key: str
    pages: Mapping[str, tuple[str, Callable[[Analysis, View], Any]]]  # A label, and what draws the tab.
    label: str = "Evidence"

    def bar(self, view: View) -> Component:
        labels = {name: label for name, (label, _) in self.pages.items()}
        return tab_bar(self.label, self.key, labels, picked(view, self.key, self.pages))

    def content(self, analysis: Analysis, view: View) -> Any:
        return self.pages[picked(view, self.key, self.pages)][1](analysis, view)


def picked(view: View, key: str, options: Iterable[str]) -> str:
    """The view's choice among options, or else the first."""
    names = list(options)
    return str(view[key]) if view.get(key) in names else names[0]


def card(*children: Any, style: str = "") -> Component:
    return html.Div(list(children), className=f"card {style}")


def row(*children: Any, style: str = "") -> Component:
    return html.Div(list(children), className=f"row {style}")


def stack(*children: Any, style: str = "") -> Component:
    return html.Div(list(children), className=f"stack {style}")


def columns(*children: Any, style: str = "") -> Component:
    return html.Div(list(children), className=f"columns {style}")


def tiles(*children: Any) -> Component:
    return html.Div(list(children), className="tiles")


def with_sidebar(sidebar: Component, content: Component) -> Component:
    return html.Div([sidebar, content], className="with-sidebar")


def heading(title: str, *tools: Any) -> Component:
    return html.Div([html.H2(title, title=title), *tools], className="heading")


def lead(*text: Any) -> Component:
    """A page's answer."""
    return html.P(list(text), className="lead", role="status")


def note(*text: Any) -> Component:
    return html.P(list(text), className="note")


def more(summary: str, *content: Any) -> Component:
    """A click away."""
    return html.Details([html.Summary(summary), stack(*content)])


def chip(text: str, colour: str, title: str | None = None) -> Component:
    return html.Span(text, className="chip", style={"background": colour}, title=title)


def side_chip(study: Study, side: ComparedDesign) -> Component:
    return chip(side.side.upper(), theme.side_colours(study)[side.side], side.name)


def side_choice(analysis: Analysis, view: View, key: str, label: str) -> tuple[str, Component | None]:
    """The letter of the chosen design, and a switch unless the two are one."""
    letters = {side.side: side.side.upper() for side in analysis.sides.distinct}
    chosen = picked(view, key, letters)
    return chosen, choice(label, key, letters, chosen) if len(letters) > 1 else None


def tile(label: str, value: str, detail: str = "", hint: str | None = None) -> Component:
    return html.Div([html.Span(label, title=hint), html.B(value), html.Small(detail)], className="tile")


def export_button(title: str, kind: str, plotted: bool = True, **options: Any) -> Component:
    """`kind` names a figure of layouts/catalogue.py."""
    action = fresh(command("offerExport", kind=kind, options=options, plotted=plotted))
    return button("Export", action, f"Export {title}", "quiet")


def graph(figure: Figure, height: int | None = None, **data: Any) -> Component:
    """A point's `customdata` may be an action, which a click performs. Zoom lasts while the axes' titles do."""
    plot = figure.plot()
    titles = [plot["layout"].get(each, {}).get("title") for each in ("xaxis", "yaxis")]
    plot["layout"].setdefault("uirevision", str(titles))
    drawn = plot_of(plot, figure.config, height or figure.height)
    return html.Div(drawn, className="graph", role="figure", **attributes(aria_label=figure.title, **data))


def scrolling(content: Any, label: str, style: str = "") -> Component:
    return html.Div(content, className=f"scrolling {style}", tabIndex=0, role="group", **attributes(aria_label=label))


def grid(header: Sequence[Any], rows: Sequence[Sequence[Any]], style: str = "") -> Component:
    """A table of components."""
    head = html.Thead(html.Tr([html.Th(cell, scope="col") if cell else html.Td() for cell in header]))
    return html.Table(
        [head, html.Tbody([html.Tr([html.Td(cell) for cell in line]) for line in rows])], className=f"grid {style}"
    )


def table(numbers: Table, label: str, actions: Sequence[Json] | None = None, chosen: int | None = None) -> Component:
    """A sortable table. With actions, each row can be chosen."""
    return scrolling(sortable(numbers, actions, chosen), label)


def exhibit(
    analysis: Analysis,
    kind: str,
    /,
    *tools: Any,
    figure: Figure | None = None,
    data: Json | None = None,
    height: int | None = None,
    **options: Any,
) -> Component:
    """A figure of the catalogue, with its title, its note and its export. `figure` is a variant for the screen."""
    figure = figure or catalogue.draw(analysis, kind, **options)
    body = graph(figure, height, **data or {}) if figure.traces else table(figure.table, figure.title)
    export = export_button(figure.title, kind, bool(figure.traces), **catalogue.portable(analysis.study, options))
    return html.Div([heading(figure.title, *tools, export), body, note(figure.note)], className="exhibit")
