"""The requests of assets/panels.js. Each gives a draft's id and the view, and is sent only what has changed."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, Response, abort, current_app, request

from callbacks.workspace import Workspace
from classifier.model.schema import Section
from classifier.model.study import Study
from classifier.support.errors import StudyError
from classifier.support.memo import digest
from classifier.trade.search.result import SearchResult
from classifier.workspace.analysis import Analysis
from classifier.workspace.database import StorageError
from classifier.workspace.drafts import Draft
from classifier.workspace.effort import Effort
from classifier.workspace.jobs import Job
from layouts.components import View, fault, working
from layouts.controls import serialised
from layouts.views import followed

PATIENCE = 0.3  # Seconds that a request waits for a job before it reports progress.
_FAULT = "This could not be drawn, through a fault in Tradespace. Your study is safe; the terminal has the details."


class OutdatedError(Exception):
    """The browser is about to ask again, or no longer has the panel."""


class WaitingError(Exception):
    def __init__(self, share: float = 0) -> None:
        self.share = share


@dataclass
class Visit:
    """One drawing of one panel. The first after an edit is rough, and asks for another if it could improve."""

    workspace: Workspace
    draft_id: str
    selections: View  # As the tab has them.
    rough: bool
    waiting: bool = False  # Set by a panel that wants to be drawn again shortly.
    refining: float | None = None  # The share done of the answer that will replace this one.

    @cached_property
    def effort(self) -> Effort:
        return Effort(self.rough, self._stop_if_outdated)

    @cached_property
    def draft(self) -> Draft:
        return self.workspace.drafts.get(self.draft_id)

    @property
    def study(self) -> Study:
        return self.draft.study

    @cached_property
    def view(self) -> View:
        return followed(self.selections, self.study, self.draft.renames)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.study, self.workspace.tables, self.effort)

    def _stop_if_outdated(self, share: float | None = None) -> None:
        if self.workspace.drafts.version(self.draft_id) != self.draft.version:
            raise OutdatedError

    def in_background(
        self, name: str, draw: Callable[[Analysis], Any], found: SearchResult | None = None, rough_first: bool = False
    ) -> Any:
        """Slow content. Until there is some, the panel keeps what it has and shows the progress."""
        study, tables = self.study, self.workspace.tables

        def work(job: Job) -> Any:
            content = draw(Analysis(study, tables, first := Effort(rough_first, job.progress), found))
            if not first.refinable:
                return content
            job.share = 0
            job.offer(content)
            return draw(Analysis(study, tables, Effort(progress=job.progress), found))

        at_hand = [tables.has(each) for each in study.files]
        # The key holds the result itself, since a later one may be given a freed one's id.
        key = digest(self.draft.digest, self.view, at_hand), found
        job = self.workspace.jobs.run((self.draft_id, self.view.get("window"), name), key, work)
        (job.answered if self.rough else job.done).wait(PATIENCE)
        if job.dropped or not job.answered.is_set():
            raise WaitingError(job.share)
        if not job.done.is_set():
            self.waiting, self.refining = True, job.share
        return job.result()


Panels = dict[str, Callable[[Visit], Any]]


class _Asked(Section):
    view: View
    rough: bool
    shown: tuple[str | None, str | None]  # Digests of the content and of the message that the browser has.


def blueprint(workspace: Workspace, panels: Panels, leading: Collection[str]) -> Blueprint:
    """A leading panel holds its page's answer, and is drawn before the others."""
    routes = Blueprint("panels", __name__)

    @routes.post("/api/drafts/<draft>/panels/<name>")
    def fill(draft: str, name: str) -> Response | dict[str, Any]:
        asked = _Asked.checked(request.get_json())
        visit = Visit(workspace, draft, asked.view, asked.rough)
        try:
            content, problem = _drawn(name, panels.get(name) or abort(404), visit)
        except OutdatedError:
            return {}
        parts = {"content": content, "message": serialised(problem)}
        shown = [digest(part.encode()) if part else had for part, had in zip(parts.values(), asked.shown, strict=True)]
        changed = (key for key, now, had in zip(parts, shown, asked.shown, strict=True) if now != had)
        changes = ",".join(f'"{key}":{parts[key]}' for key in changed)  # They are JSON already.
        state = serialised(
            {"shown": shown, "leading": name in leading, "again": visit.waiting or visit.effort.refinable}
        )
        return Response(f'{state[:-1]},"changes":{{{changes}}}}}', mimetype="application/json")

    return routes


def _drawn(name: str, draw: Callable[[Visit], Any], visit: Visit) -> tuple[str | None, Any]:
    """A panel's content, or None to keep what it has; and what to say above it."""
    try:
        content = serialised(draw(visit))
        return content, None if visit.refining is None else working(visit.refining, "Refining", style="aside")
    except (StudyError, StorageError) as error:
        return None, fault(str(error))
    except OutdatedError:
        raise
    except WaitingError as waiting:
        visit.waiting = True
        return None, working(waiting.share)
    except Exception:
        current_app.logger.exception("The panel %s could not be drawn", name)
        return None, fault(_FAULT)
