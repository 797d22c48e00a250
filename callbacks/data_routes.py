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
from classifier.study import Study
from layouts.data import page, uploads
from layouts.data.choices import Choices
from layouts.figures import cases
from layouts.tables import Table

Reply = dict[str, Any]


def blueprint(workspace: Workspace) -> Blueprint:
    routes, tables = Blueprint("data", __name__, url_prefix="/api"), workspace.tables

    @routes.post("/tables")
    def upload() -> Reply:
        request.max_content_length = limits.TABLE_BYTES
        return {"sha256": tables.add(request.stream)}

    def chosen(draft: str) -> tuple[Study, Choices, DataRecipe]:
        study, view = workspace.drafts.get(draft).study, request.get_json()["view"]
        if (origin := uploads.origin(view, page.KEY)) is None:
            raise StudyError("No table is open. Choose one first.")
        choices = Choices(view, tables.table(origin))
        return study, choices, choices.recipe(study)

    @routes.post("/drafts/<draft>/fit")
    def fit(draft: str) -> Reply:
        _, choices, recipe = chosen(draft)
        study = choices.fitted(recipe).study
        tables.keep(recipe)
        return {"id": workspace.drafts.create(study, f"{study.name}.toml")}

    @routes.post("/drafts/<draft>/learn")
    def learn(draft: str) -> Reply:
        study, choices, recipe = chosen(draft)
        tables.keep(recipe)
        return {"edit": fitting.lesson(study, choices.table, recipe), "view": {page.KEY: None}}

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
        asked = request.get_json()
        recipe = DataRecipe.checked(asked["recipe"])
        study, table = workspace.drafts.get(draft).study, tables.table(recipe)
        seen = (
            fitting.matched(study, table, recipe) if asked["own"] else fitting.from_recipe(table, recipe).observations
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
