"""Report: its settings on the left, and a preview with the downloads."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Study
from layouts import controls, pins
from layouts.components import View, card, graph, heading, note, panel, row, stack, table, with_sidebar
from layouts.controls import button, command, edit, fresh, labelled, request, show
from layouts.report.blocks import Paragraph
from layouts.report.content import Chapter, Exhibit, Report, cover, sections_of, today

HEAD, PREVIEW, SETTINGS = "report-head", "report-preview", "report-settings"


def page() -> Component:
    return with_sidebar(panel(SETTINGS, "card"), card(panel(HEAD), panel(PREVIEW), style="stack preview"))


def acceptance_settings(study: Study) -> Component:
    fields = {"confidence": "Confidence", "most_tried": "Most tries for a demand"}
    return row(
        *(
            labelled(caption, controls.number(caption, getattr(study.report, name), edit("set_number", "report", name)))
            for name, caption in fields.items()
        )
    )


def settings(study: Study, view: View) -> list[Any]:
    chosen = study.report
    pinned = [
        row(
            labelled(
                f"{n + 1}. {pins.name(pin)}",
                controls.text(
                    f"Caption {n + 1}",
                    pin.caption,
                    edit("set_value", "report", "pins", n, "caption"),
                    placeholder="Caption",
                ),
                wide=True,
            ),
            button(
                "Remove",
                edit("unpin_figure", "report", "pins", n, value=pin.kind),
                f"Remove pinned figure {n + 1}",
                "quiet danger",
            ),
        )
        for n, pin in enumerate(chosen.pins)
    ]
    earlier = view.get("earlier")
    return [
        labelled(
            "Title",
            controls.text("Title", chosen.title, edit("set_value", "report", "title"), placeholder=study.name),
            wide=True,
        ),
        row(
            labelled(
                "Author", controls.text("Author", chosen.author, edit("set_value", "report", "author")), wide=True
            ),
            labelled(
                "Date",
                controls.text("Date", chosen.date, edit("set_value", "report", "date"), size=13, placeholder=today()),
            ),
            style="unbroken",
        ),
        labelled(
            "Remarks",
            controls.field("textarea", "Remarks", chosen.remarks, edit("set_value", "report", "remarks"), rows=3),
            wide=True,
        ),
        html.H2("Sections"),
        html.Div(
            [
                controls.check(title, name not in chosen.omit, edit("include", "report", "omit", name=name))
                for name, (title, _) in sections_of(study).items()
            ]
        ),
        controls.check("Plans’ flowcharts", "plans" not in chosen.omit, edit("include", "report", "omit", name="plans"))
        if study.has_use_costs or "plans" in chosen.omit
        else None,
        controls.check(
            "Plot every histogram, in Assumptions",
            chosen.plot_histograms,
            edit("set_value", "report", "plot_histograms"),
        )
        if study.kind == "trade"
        else None,
        note("A section with nothing to say is left out."),
        *([html.H2("Acceptance test"), acceptance_settings(study)] if study.kind == "trade" else []),
        html.H2("Pinned figures"),
        *(pinned or [note("Pin any figure from its Export menu.")]),
        html.H2("What has changed"),
        row(
            note(f"Since {earlier['file']}"),
            button("Clear", show(earlier=None), "Clear the earlier file", "quiet"),
            style="centred",
        )
        if earlier
        else None,
        button("Compare with an earlier file…", command("openEarlier")),
    ]


def head(study: Study, view: View) -> list[Any]:
    report = cover(study)
    asked = {"earlier": view["earlier"]["id"] if view.get("earlier") else None, "name": report.title}
    return [
        row(
            html.Span("A preview. Download it as", className="note"),
            button("PDF", fresh(command("reportPdf", **asked)), style="primary"),
            button("HTML", fresh(request("report.html", **asked | {"name": f"{report.title}.html"}))),
            button("Excel", fresh(request("report.xlsx", **asked | {"name": f"{report.title}.xlsx"}))),
            style="centred downloads",
        ),
        html.H2(report.title, className="title"),
        note(report.subtitle),
        html.P(report.remarks),
    ]


def preview(report: Report) -> list[Any]:
    return [*map(_section, report.sections)]


def _section(section: Chapter) -> Component:
    """The key lets its plots stay drawn when a section above it comes or goes."""
    title = html.H2(section.heading, className="section") if section.heading else None
    return html.Div([title, *map(_block, section.blocks)], className="stack", key=section.title)


def _block(block: Paragraph | Exhibit) -> Component:
    if isinstance(block, Paragraph) and block.role == "heading":
        return html.H2(block.text, className="minor")
    if isinstance(block, Paragraph):
        return html.P(block.text, className="lead" if block.lead else block.role)
    figure, title = block.figure, f"{block.label}. {block.figure.title}"
    return stack(heading(title), graph(figure) if figure.traces else table(figure.table, title), note(figure.note))
