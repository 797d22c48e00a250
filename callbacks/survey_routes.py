"""The requests that give a survey its files, and that download its map and its next sites."""

from typing import Any

from flask import Blueprint, Response, request

from callbacks.workspace import Workspace
from classifier.model.sources import TableFile
from classifier.model.study import Study
from layouts import survey_downloads

Reply = dict[str, Any]


def blueprint(workspace: Workspace) -> Blueprint:
    routes, tables = Blueprint("survey", __name__, url_prefix="/api/drafts/<draft>/survey"), workspace.tables

    def opened(study: Study) -> Reply:
        return {"id": workspace.drafts.create(study, f"{study.name}.toml")}

    @routes.post("/points")
    def points(draft: str) -> Reply:
        """Points that are brought to a trade study start a study of their own."""
        from classifier.spatial.survey.studies import study_of
        from classifier.workspace import survey_files

        study = workspace.drafts.get(draft).study
        recipe = survey_files.recipe_for(TableFile.checked(request.get_json()), tables, study.points)
        tables.keep(recipe)
        if study.kind == "trade" and not study.points:
            return opened(study_of(recipe, study.spatial))
        return {"edit": survey_files.with_points(study, recipe)}

    @routes.post("/columns")
    def columns(draft: str) -> Reply:
        """A table that is read another way may have other columns."""
        from classifier.workspace import survey_files

        if (recipe := workspace.drafts.get(draft).study.points) is None:
            return {}
        found = survey_files.recipe_for(recipe.as_file(), tables, recipe)
        return {"edit": {"op": "set_survey", "value": {"points": found.document()}}}

    @routes.post("/alone")
    def alone(draft: str) -> Reply:
        from classifier.workspace import survey_files

        return opened(survey_files.standing_alone(workspace.drafts.get(draft).study))

    @routes.post("/<any(outline, grid, candidates):role>")
    def attach(draft: str, role: str) -> Reply:
        from classifier.workspace import survey_files

        edit = survey_files.with_file(workspace.analysis(draft), role, origin := TableFile.checked(request.get_json()))
        tables.keep(origin)
        return {"edit": edit}

    @routes.post("/<any(map, sites):what>.<any(csv, gpkg):suffix>")
    def download(draft: str, what: str, suffix: str) -> Response:
        content = survey_downloads.content(workspace.analysis(draft), what, f".{suffix}")
        return Response(content, mimetype="application/octet-stream")

    return routes
