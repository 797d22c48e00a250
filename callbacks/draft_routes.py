"""The requests of assets/draft.js and assets/commands.js: opening, editing, saving and deleting drafts."""

from typing import Any

from flask import Blueprint, Flask, request
from werkzeug.exceptions import RequestEntityTooLarge

from callbacks.workspace import Workspace
from classifier.files import study_file
from classifier.model.schema import Section
from classifier.support import limits
from classifier.support.errors import StudyError
from classifier.workspace import edits
from classifier.workspace.database import StorageError
from classifier.workspace.draft_rows import MissingDraftError
from layouts import shell

Reply = dict[str, Any]


class _Queued(Section):
    number: int
    base: int
    edit: dict[str, Any]


class _Queue(Section):
    tab: str
    edits: tuple[_Queued, ...] = ()


def blueprint(workspace: Workspace) -> Blueprint:
    routes, drafts = Blueprint("drafts", __name__, url_prefix="/api/drafts"), workspace.drafts

    @routes.post("/launch")
    def launch() -> Reply:
        left = workspace.writable and drafts.left_unsaved(workspace.writable)
        offer = left and {"draft": left.id, "text": shell.left_unsaved(left)}
        return {"id": workspace.open(workspace.launch), "offer": offer}

    @routes.post("/example")
    def example() -> Reply:
        return {"id": workspace.open(str(request.get_json().get("name")))}

    @routes.post("/new")
    def new() -> Reply:
        study = edits.new_study(request.get_json())
        return {"id": drafts.create(study, f"{study.name}.toml")}

    @routes.post("/file")
    def open_file() -> Reply:
        request.max_content_length = limits.STUDY_BYTES
        return {
            "id": workspace.open_text(study_file.decoded(request.get_data()), request.args.get("name", "study.toml"))
        }

    @routes.post("/<draft>/edits")
    def submit(draft: str) -> Reply:
        queue = _Queue.checked(request.get_json())
        answers = [drafts.submit(draft, queue.tab, each.number, each.base, each.edit) for each in queue.edits]
        return {"answers": answers, "version": drafts.version(draft)}

    @routes.post("/<draft>/save")
    def save(draft: str) -> Reply:
        return drafts.save(draft, workspace.writable)

    @routes.post("/<draft>/delete")
    def delete(draft: str) -> Reply:
        drafts.delete(draft)
        return {}

    return routes


def explain_errors(server: Flask) -> None:
    """A refusal is an ordinary answer, which the page shows beside the control that caused it."""

    @server.errorhandler(StudyError)
    def refused(error: StudyError) -> Reply:
        return {"error": str(error), "missing": isinstance(error, MissingDraftError)}

    @server.errorhandler(StorageError)
    def unavailable(error: StorageError) -> Reply:
        return {"error": str(error), "retry": True}

    @server.errorhandler(RequestEntityTooLarge)
    def too_large(_: RequestEntityTooLarge) -> Reply:
        return {
            "error": f"That is past the limit of {(request.max_content_length or 0) // 10**6} MB. Nothing was changed."
        }
