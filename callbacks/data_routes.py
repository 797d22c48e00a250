"""The requests that store tables and work on them, and that stop and restart a search."""

from typing import Any

from flask import Blueprint, Response, request

import classifier
from callbacks.workspace import Workspace
from classifier import limits
from classifier.data import fitting
from classifier.data.held_out import HeldOut
from classifier.errors import StudyError
from classifier.settings import DataRecipe, TableFile
from layouts.data import page
from layouts.figures import cases
from layouts.tables import Table

Reply = dict[str, Any]


def _recipe() -> DataRecipe:
    return DataRecipe.checked(request.get_json()["recipe"])


def blueprint(workspace: Workspace) -> Blueprint:
    routes, tables = Blueprint("data", __name__, url_prefix="/api"), workspace.tables

    @routes.post("/tables")
    def upload() -> Reply:
        request.max_content_length = limits.TABLE_BYTES
        return {"sha256": tables.add(request.stream)}

    @routes.post("/drafts/<draft>/fit")
    def fit(draft: str) -> Reply:
        recipe, asked = _recipe(), request.get_json()
        study = fitting.from_recipe(tables.table(recipe), recipe, asked["priors"], asked["costs"]).study
        tables.keep(recipe)
        return {"id": workspace.drafts.create(study, f"{study.name}.toml")}

    @routes.post("/drafts/<draft>/learn")
    def learn(draft: str) -> Reply:
        recipe = _recipe()
        tables.keep(recipe)
        return {
            "edit": fitting.lesson(workspace.drafts.get(draft).study, tables.table(recipe), recipe),
            "view": {page.KEY: None},
        }

    @routes.post("/drafts/<draft>/attach")
    def attach(draft: str) -> Reply:
        """The rows may have been saved again since, so long as they give the same histograms."""
        study = workspace.drafts.get(draft).study
        if study.data is None:
            raise StudyError("This study was not fitted to a table. Use the Data page.")
        recipe = DataRecipe.checked(study.data.document() | request.get_json())
        HeldOut.of(study, tables.table(recipe))
        tables.keep(recipe)
        return {"edit": {"op": "set_value", "path": ["data"], "value": recipe.document()}}

    @routes.post("/drafts/<draft>/audit.csv")
    def audit(draft: str) -> Response:
        recipe = _recipe()
        table = tables.table(recipe)
        seen = (
            fitting.matched(workspace.drafts.get(draft).study, table, recipe)
            if request.get_json()["own"]
            else fitting.from_recipe(table, recipe).observations
        )
        return Response(Table(seen.AUDIT_HEADER, [*seen.audit()]).csv_file(), mimetype="text/csv")

    @routes.post("/drafts/<draft>/classified.csv")
    def classified(draft: str) -> Response:
        analysis, asked = workspace.analysis(draft), request.get_json()
        frame = classifier.classify_table(
            analysis.study, analysis.design(asked["side"])[0], tables.table(TableFile.checked(asked["table"]))
        )
        return Response(cases.decisions_csv(frame), mimetype="text/csv")

    @routes.post("/drafts/<draft>/search/cancel")
    def cancel(draft: str) -> Reply:
        if job := workspace.jobs.get((draft, "search")):
            job.cancelled = True
        return {}

    @routes.post("/drafts/<draft>/search/restart")
    def restart(draft: str) -> Reply:
        workspace.jobs.forget((draft, "search"))
        return {}

    return routes
