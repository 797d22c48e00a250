"""The requests that store tables and work on them, and that stop and restart a search."""

import io
from typing import Any

from flask import Blueprint, Response, request

from callbacks.workspace import Workspace
from classifier.data import own_rows
from classifier.model.sources import TableFile
from classifier.support import limits
from classifier.workspace.edits.settings import evidence_digest
from layouts import case_files
from layouts.classify import whole_table
from layouts.data import page, uploads
from layouts.data.choices import Choices
from layouts.tables import Table

Reply = dict[str, Any]


def blueprint(workspace: Workspace) -> Blueprint:
    routes, tables = Blueprint("data", __name__, url_prefix="/api"), workspace.tables

    @routes.post("/tables")
    def upload() -> Reply:
        request.max_content_length = limits.TABLE_BYTES
        return {"sha256": tables.add(request.stream)}

    @routes.post("/drafts/<draft>/sample")
    def sample(draft: str) -> Reply:
        from classifier.data import sample_table

        table = {"file": sample_table.NAME, "sha256": tables.add(io.BytesIO(sample_table.content()))}
        return {"view": {page.KEY: table, "aim": "fit"}}

    def chosen(draft: str) -> Choices:
        view = request.get_json()["view"]
        return Choices(workspace.analysis(draft), view, tables.table(uploads.opened(view, page.KEY)))

    @routes.post("/drafts/<draft>/fit")
    def fit(draft: str) -> Reply:
        choices = chosen(draft)
        study = choices.fitted.study
        tables.keep(choices.recipe)
        return {"id": workspace.drafts.create(study, f"{study.name}.toml")}

    @routes.post("/drafts/<draft>/learn")
    def learn(draft: str) -> Reply:
        choices = chosen(draft)
        lesson = choices.lesson
        tables.keep(choices.recipe)
        value = {
            "replacing": evidence_digest(choices.analysis.study),
            "taught": lesson.study.model_dump(mode="json", include={"tests", "data"}),
            "subtypes": {each.name: each.subtypes for each in lesson.study.classes},
            "notice": f"Learnt {lesson.summary}. {lesson.remarks}".strip(),
        }
        return {"edit": {"op": "learn", "value": value}, "view": {page.KEY: None}}

    @routes.post("/drafts/<draft>/attach")
    def attach(draft: str) -> Reply:
        study, uploaded = workspace.drafts.get(draft).study, TableFile.checked(request.get_json())
        data = own_rows.attached(study, uploaded, tables)
        tables.keep(uploaded)
        return {"edit": {"op": "set_value", "path": ["data"], "value": data.document()}}

    @routes.post("/drafts/<draft>/audit.csv")
    def audit(draft: str) -> Response:
        rows = None if request.get_json()["view"].get(page.KEY) else workspace.analysis(draft).tables.rows.usable
        seen = rows.seen if rows else chosen(draft).seen
        return Response(Table(seen.AUDIT_HEADER, [*seen.audit()]).csv_file(), mimetype="text/csv")

    @routes.post("/drafts/<draft>/classified.csv")
    def classified(draft: str) -> Response:
        table, results = whole_table.classified(workspace.analysis(draft), request.get_json()["view"])
        return Response(case_files.csv_parts(table, results), mimetype="text/csv")

    @routes.post("/drafts/<draft>/prices/<any(purchase, use):kind>")
    def prices(draft: str, kind: str) -> Reply:
        from classifier.workspace.pricing import edit_for

        table = tables.table(TableFile.checked(request.get_json()))
        return {"edit": edit_for(workspace.drafts.get(draft).study, table, kind == "use")}

    @routes.post("/drafts/<draft>/<any(search, plans):job>/cancel")
    def cancel(draft: str, job: str) -> Reply:
        workspace.jobs.cancel((draft, job))
        return {}

    @routes.post("/drafts/<draft>/<any(search, plans):job>/restart")
    def restart(draft: str, job: str) -> Reply:
        workspace.jobs.forget((draft, job))
        return {}

    return routes
