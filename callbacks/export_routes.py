"""The requests of assets/export.js: a figure ready to print, its numbers, and the report."""

from typing import Any

from flask import Blueprint, Response, request

from callbacks.workspace import Workspace
from classifier.model import designs
from classifier.support.errors import StudyError
from classifier.support.memo import digest
from classifier.workspace.analysis import Analysis
from layouts import catalogue, pins
from layouts.figures.base import SIZES, printable
from layouts.report import content, pdf

_DOWNLOAD = "application/octet-stream"


def blueprint(workspace: Workspace) -> Blueprint:
    routes = Blueprint("exports", __name__, url_prefix="/api/drafts/<draft>")

    @routes.post("/figure")
    def figure(draft: str) -> dict[str, Any]:
        asked = request.get_json()
        drawn = catalogue.draw(workspace.analysis(draft), asked["kind"], **asked["options"])
        spellings = {
            "csv": drawn.table.csv_file,
            "cells": lambda: drawn.table.delimited("\t"),
            "latex": drawn.table.latex,
        }
        return {
            "title": drawn.title,
            "content": spellings.get(asked["format"], lambda: printable(drawn, SIZES[asked["size"]]))(),
        }

    @routes.post("/pin")
    def pin(draft: str) -> dict[str, Any]:
        asked = request.get_json()
        value = pins.pinning(workspace.analysis(draft), asked["kind"], asked["options"])
        return {"edit": {"op": "pin_figure", "value": value, "fields": {"caption": asked["caption"]}}}

    @routes.post("/figure.pdf")
    def figure_pdf(draft: str) -> Response:
        return Response(pdf.figure_pdf(request.get_json()["svg"]), mimetype=_DOWNLOAD)

    @routes.post("/design.py")
    def python_file(draft: str) -> Response:
        from classifier.data.handover.source import source

        asked, study = request.get_json(), workspace.drafts.get(draft).study
        design = (
            designs.restored(study, asked["sensors"], asked.get("rule"), asked.get("plan"))
            if "sensors" in asked
            else designs.side_design(study, asked["side"])
        )
        return Response(source(study, design), mimetype=_DOWNLOAD)

    def report(draft: str) -> content.Report:
        earlier = request.get_json()["earlier"]
        return content.build(
            Analysis(workspace.drafts.get(draft).study, workspace.tables),
            workspace.analysis(earlier) if earlier else None,
        )

    @routes.post("/report/plots")
    def plots(draft: str) -> dict[str, Any]:
        found = pdf.plots(report(draft))
        return {"plots": found, "digest": digest(repr(found))}

    @routes.post("/report.pdf")
    def report_pdf(draft: str) -> Response:
        built = report(draft)
        if digest(repr(pdf.plots(built))) != request.get_json()["digest"]:
            raise StudyError("The study changed while its figures were being drawn. Download the report again.")
        return Response(pdf.report_pdf(built, request.get_json()["svgs"]), mimetype=_DOWNLOAD)

    @routes.post("/report.html")
    def report_html(draft: str) -> Response:
        from layouts.report import webpage

        return Response(webpage.report_html(report(draft)), mimetype=_DOWNLOAD)

    @routes.post("/report.xlsx")
    def report_xlsx(draft: str) -> Response:
        from layouts.report import workbook

        return Response(workbook.report_xlsx(report(draft)), mimetype=_DOWNLOAD)

    return routes
