"""One callback for each panel. It is sent a draft's id and the view, and answers only if the panel changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dash import Dash, Input, Output, State, ctx, no_update
from dash.exceptions import PreventUpdate

from callbacks.workspace import Workspace
from classifier.analysis import Analysis
from classifier.database import StorageError
from classifier.drafts import Draft
from classifier.errors import StudyError
from classifier.memo import digest
from classifier.study import Study
from classifier.trade.found import Found
from layouts import shell
from layouts.components import View, fault, working
from layouts.controls import markup, serialised

PATIENCE = 0.3  # Seconds that a request waits for a job before it reports progress.
_FAULT = "This could not be drawn, through a fault in Tradespace. Your study is safe; the terminal has the details."


class WaitingError(Exception):
    def __init__(self, share: float = 0) -> None:
        self.share = share


@dataclass
class Visit:
    """One drawing of one panel. The first after an edit is rough, and asks for another if it could improve."""

    workspace: Workspace
    draft_id: str
    view: View
    rough: bool
    waiting: bool = False  # Set by a panel that wants to be drawn again shortly.
    analyses: list[Analysis] = field(default_factory=list)

    @cached_property
    def draft(self) -> Draft:
        return self.workspace.drafts.get(self.draft_id)

    @property
    def study(self) -> Study:
        return self.draft.study

    @cached_property
    def analysis(self) -> Analysis:
        return self.analyse(self.study)

    def analyse(self, study: Study) -> Analysis:
        self.analyses.append(Analysis(study, self.workspace.tables, self.rough, self._stop_if_outdated))
        return self.analyses[-1]

    def _stop_if_outdated(self, share: float | None = None) -> None:
        if self.workspace.drafts.version(self.draft_id) != self.draft.version:
            raise PreventUpdate

    def in_background(self, name: str, draw: Callable[[Analysis], Any], found: Found | None = None) -> Any:
        """Slow content. Until it is ready, the panel keeps what it has and shows the progress."""
        study, tables = self.study, self.workspace.tables
        at_hand = [tables.has(each) for each in (study.data, study.points) if each]
        key = digest(self.draft.digest, self.view, at_hand, id(found))
        job = self.workspace.jobs.run(
            (self.draft_id, self.view.get("window"), name),
            key,
            lambda job: draw(Analysis(study, tables, progress=job.progress, found=found)),
        )
        if not job.done.wait(PATIENCE):
            raise WaitingError(job.share)
        return job.result()


Panels = dict[str, Callable[[Visit], Any]]


def register(app: Dash, workspace: Workspace, name: str, draw: Callable[[Visit], Any], leading: bool) -> None:
    """A leading panel holds its page's answer, and is drawn before the others."""

    @app.callback(
        Output(name, "children"),
        Output(f"{name}-problem", "children"),
        Output(f"{name}-shown", "data"),
        Output(f"{name}-again", "max_intervals"),
        Input(shell.DRAFT if leading else shell.DRAFT_LATER, "data"),
        Input(shell.VIEW, "data"),
        Input(f"{name}-again", "n_intervals"),
        State(f"{name}-shown", "data"),
    )
    def fill(draft: dict[str, Any] | None, view: View | None, ticks: int | None, shown: str | None) -> tuple[Any, ...]:
        if not draft:
            raise PreventUpdate
        visit = Visit(workspace, draft["id"], view or {}, rough=ctx.triggered_id != f"{name}-again")
        try:
            tree = serialised(draw(visit))
        except (StudyError, StorageError) as error:
            return no_update, markup(serialised(fault(str(error)))), None, no_update
        except PreventUpdate:
            raise
        except WaitingError as waiting:
            return no_update, markup(serialised(working(waiting.share))), None, (ticks or 0) + 1
        except Exception:
            app.logger.exception("The panel %s could not be drawn", name)
            return no_update, markup(serialised(fault(_FAULT))), None, no_update
        again = (ticks or 0) + 1 if visit.waiting or any(each.refinable for each in visit.analyses) else no_update
        if (fingerprint := digest(tree.encode())) == shown:
            return no_update, no_update, no_update, again
        return markup(tree), no_update if shown else None, fingerprint, again
