"""The pages, and the header that leads between them. A new page is one entry in `PAGES`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from dash import Dash, Input, Output, State, remount
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from callbacks import classify, data, explore, panels, plan, report, robustness, spatial, study, trade
from callbacks.panels import Panels, Visit
from callbacks.workspace import Workspace
from classifier.support.errors import StudyError
from classifier.workspace.database import StorageError
from classifier.workspace.drafts import Draft
from layouts import robustness as robustness_page
from layouts import shell
from layouts.classify import page as classify_page
from layouts.components import View, picked
from layouts.data import page as data_page
from layouts.explore import page as explore_page
from layouts.plan import page as plan_page
from layouts.report import page as report_page
from layouts.spatial import page as spatial_page
from layouts.study import page as study_page
from layouts.trade import page as trade_page


@dataclass(frozen=True)
class Page:
    label: str
    frame: Callable[[], Component]
    panels: Panels  # The one with the page's answer comes first.


PAGES = {
    "study": Page("Study", study_page.page, study.PANELS),
    "data": Page("Data", data_page.page, data.PANELS),
    "explore": Page("Explore", explore_page.page, explore.PANELS),
    "trade": Page("Trade", trade_page.page, trade.PANELS),
    "plan": Page("Plan", plan_page.page, plan.PANELS),
    "robustness": Page("Robustness", robustness_page.page, robustness.PANELS),
    "classify": Page("Classify", classify_page.page, classify.PANELS),
    "report": Page("Report", report_page.page, report.PANELS),
    "spatial": Page("Spatial", spatial_page.page, spatial.PANELS),
}
_OF_A_SPATIAL_STUDY = ("spatial", "report")


def offered(draft: Draft | None) -> Sequence[str]:
    return _OF_A_SPATIAL_STUDY if draft and draft.study.kind == "spatial" else [*PAGES]


def _page_name(view: View, names: Sequence[str]) -> str:
    return picked(view, "page", sorted(names, key=lambda name: name != "explore"))


def _draft(workspace: Workspace, draft: str) -> Draft | None:
    try:
        return workspace.drafts.get(draft)
    except StudyError, StorageError:  # Each panel says why.
        return None


def _header(visit: Visit) -> Any:
    names = offered(draft := _draft(visit.workspace, visit.draft_id))
    return shell.header(draft, {name: PAGES[name].label for name in names}, _page_name(visit.selections, names))


def _if_offered(page: str, draw: Callable[[Visit], Any], visit: Visit) -> Any:
    """A page is still there for a moment after a study that lacks it is opened."""
    if page not in offered(visit.draft):
        raise panels.OutdatedError
    return draw(visit)


def _recent(visit: Visit) -> Any:
    """Only the browser knows which drafts are its own, and it says so only while the list is open."""
    drafts = visit.selections.get("recent")
    return shell.recent(visit.workspace.drafts.summaries(drafts)) if drafts else None


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output(shell.PAGE, "children"),
        Output(shell.SHOWN_PAGE, "data"),
        Input(shell.ROUTE, "data"),
        State(shell.SHOWN_PAGE, "data"),
    )
    def route(asked: dict[str, Any] | None, shown: list[str] | None) -> tuple[Any, list[str]]:
        if not asked or [asked["page"], asked["draft"]] == shown:
            raise PreventUpdate
        name = _page_name(asked, offered(_draft(workspace, asked["draft"])))
        if [name, asked["draft"]] == shown:
            raise PreventUpdate
        return remount(PAGES[name].frame()), [name, asked["draft"]]

    leading = [next(iter(page.panels)) for page in PAGES.values()]
    every: Panels = {
        name: partial(_if_offered, page, draw) for page in PAGES for name, draw in PAGES[page].panels.items()
    }
    every |= {shell.HEADER: _header, shell.RECENT: _recent}
    app.server.register_blueprint(panels.blueprint(workspace, every, leading))
