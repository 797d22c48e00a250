"""One callback for each panel. It is sent a draft's id and the view, and answers only if the panel changed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dash import Dash, Input, Output, State, ctx, no_update, set_props
from dash.exceptions import PreventUpdate

from callbacks.workspace import Workspace
from classifier.model.study import Study
from classifier.support.errors import StudyError
from classifier.support.memo import digest
from classifier.trade.search.result import SearchResult
from classifier.workspace.analysis import Analysis
from classifier.workspace.database import StorageError
from classifier.workspace.drafts import Draft
from classifier.workspace.effort import Effort
from classifier.workspace.jobs import Job
from layouts import shell
from layouts.components import View, fault, working
from layouts.controls import markup, serialised
from layouts.views import followed

PATIENCE = 0.3  # Seconds that a request waits for a job before it reports progress.
_PAINTING = 0.1  # Seconds for which a job leaves the cores to the browser, to paint a rough answer.
_FAULT = "This could not be drawn, through a fault in Tradespace. Your study is safe; the terminal has the details."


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
            raise PreventUpdate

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
            time.sleep(_PAINTING)
            return draw(Analysis(study, tables, Effort(progress=job.progress), found))

        at_hand = [tables.has(each) for each in study.files]
        # The key holds the result itself, since a later one may be given a freed one's id.
        key = digest(self.draft.digest, self.view, at_hand), found
        job = self.workspace.jobs.run((self.draft_id, self.view.get("window"), name), key, work)
        if not (job.answered if self.rough else job.done).wait(PATIENCE) and not job.answered.is_set():
            raise WaitingError(job.share)
        if not job.done.is_set():
            self.waiting, self.refining = True, job.share
        return job.result()


Panels = dict[str, Callable[[Visit], Any]]
_Shown = list[str | None]  # Digests of the content and of the message that a browser has.


def register(app: Dash, workspace: Workspace, name: str, draw: Callable[[Visit], Any], leading: bool) -> None:
    """A leading panel holds its page's answer, and is drawn before the others."""

    @app.callback(
        Output(name, "children"),
        Output(f"{name}-problem", "children"),
        Output(f"{name}-shown", "data"),
        Output(f"{name}-again", "max_intervals"),
        Output(f"{name}-problem", "data-drawn"),
        Input(shell.DRAFT if leading else shell.DRAFT_LATER, "data"),
        Input(shell.VIEW, "data"),
        Input(f"{name}-again", "n_intervals"),
        State(f"{name}-shown", "data"),
    )
    def fill(
        draft: dict[str, Any] | None, view: View | None, ticks: int | None, shown: _Shown | None
    ) -> tuple[Any, ...]:
        if not draft:
            raise PreventUpdate
        visit = Visit(workspace, draft["id"], view or {}, rough=ctx.triggered_id != f"{name}-again")
        content, problem = _drawn(app, name, draw, visit)
        if leading:
            set_props(shell.ANSWERED, {"data": time.time()})
        again = (ticks or 0) + 1 if visit.waiting or visit.effort.refinable else no_update
        # An action that carries a result waits until this is the tab's own state; see assets/actions.js.
        drawn = f"{draft['version']} {visit.selections.get('serial')}" if again is no_update else no_update
        return *_changes(content, problem and serialised(problem), shown or [None, None]), again, drawn


def _changes(content: str | None, message: str | None, shown: _Shown) -> tuple[Any, Any, Any]:
    """What the browser lacks. Writing even the same digests again would mislead a page that has since been reset."""
    now = [digest(content.encode()) if content else shown[0], message and digest(message)]
    return (
        markup(content) if content and now[0] != shown[0] else no_update,
        message and markup(message) if now[1] != shown[1] else no_update,
        now if now != shown else no_update,
    )


def _drawn(app: Dash, name: str, draw: Callable[[Visit], Any], visit: Visit) -> tuple[str | None, Any]:
    """A panel's content, or None to keep what it has; and what to say above it."""
    try:
        content = serialised(draw(visit))
        return content, None if visit.refining is None else working(visit.refining, "Refining", style="aside")
    except (StudyError, StorageError) as error:
        return None, fault(str(error))
    except PreventUpdate:
        raise
    except WaitingError as waiting:
        visit.waiting = True
        return None, working(waiting.share)
    except Exception:
        app.logger.exception("The panel %s could not be drawn", name)
        return None, fault(_FAULT)
