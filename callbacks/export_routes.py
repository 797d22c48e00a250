"""The requests of assets/export.js: a figure ready to print, and its numbers."""

from typing import Any

from flask import Blueprint, request

from callbacks.workspace import Workspace
from classifier.analysis import Analysis
from layouts import catalogue
from layouts.figures.base import SIZES, printable


def blueprint(workspace: Workspace) -> Blueprint:
    routes = Blueprint("exports", __name__, url_prefix="/api/drafts/<draft>")

    @routes.post("/figure")
    def figure(draft: str) -> dict[str, Any]:
        asked = request.get_json()
        drawn = catalogue.draw(Analysis(workspace.drafts.get(draft).study), asked["kind"], **asked["options"])
        content = {
            # The mark at the start tells Excel that the text is UTF-8.
            "csv": lambda: "\ufeff" + drawn.table.delimited(),
            "cells": lambda: drawn.table.delimited("\t"),
            "latex": drawn.table.latex,
        }.get(asked["format"], lambda: printable(drawn, SIZES[asked["size"]]))
        return {"title": drawn.title, "content": content()}

    return routes
