"""The requests that give a survey its files, and that download its map and its next sites."""

from typing import Any

from flask import Blueprint, Response, request

from callbacks.workspace import Workspace
from classifier.model.sources import TableFile
from classifier.model.spatial_settings import SpatialSettings
from classifier.model.study import Study
from layouts import survey_downloads

Reply = dict[str, Any]


def blueprint(workspace: Workspace) -> Blueprint:
    routes, tables = Blueprint("survey", __name__, url_prefix="/api/drafts/<draft>/survey"), workspace.tables

    def opened(study: Study) -> Reply:
        return {"id": workspace.drafts.create(study, f"{study.name}.toml")}

    @routes.post("/points")
    def points(draft: str) -> Reply:
        """Points start a study of their own, unless they carry on the present one's survey."""
        from classifier.spatial.survey.studies import study_of
        from classifier.workspace import survey_files

        study = workspace.drafts.get(draft).study
        recipe = survey_files.recipe_for(TableFile.checked(request.get_json()), tables, study.points)
        tables.keep(recipe)
        if survey_files.continues(study.points, recipe) or (study.kind == "spatial" and not study.points):
            return {"edit": {"op": "set_points", "value": recipe.document()}}
        notice = f"{recipe.file} is now a study of its own. {study.name} is still under Studies."
        return opened(study_of(recipe, SpatialSettings() if study.points else study.spatial)) | {"notice": notice}

    @routes.post("/columns")
    def columns(draft: str) -> Reply:
        """A table that is read another way may have other columns."""
        from classifier.workspace import survey_files

        if (recipe := workspace.drafts.get(draft).study.points) is None:
            return {}
        found = survey_files.recipe_for(recipe.as_file(), tables, recipe)
        return {"edit": {"op": "set_points", "value": found.document()}}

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
