"""The pages, and the header that leads between them. A new page is one entry in `PAGES`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, remount
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from callbacks import classify, data, explore, panels, plan, report, robustness, spatial, trade
from callbacks.panels import Panels, Visit
from callbacks.workspace import Workspace
from classifier.workspace.draft_rows import MissingDraftError
from layouts import robustness as robustness_page
from layouts import shell
from layouts.classify import page as classify_page
from layouts.components import View
from layouts.data import page as data_page
from layouts.explore import page as explore_page
from layouts.plan import page as plan_page
from layouts.report import page as report_page
from layouts.spatial import page as spatial_page
from layouts.trade import page as trade_page


@dataclass(frozen=True)
class Page:
    label: str
    frame: Callable[[], Component]
    panels: Panels  # The one with the page's answer comes first.


PAGES = {
    "explore": Page("Explore", explore_page.page, explore.PANELS),
    "trade": Page("Trade", trade_page.page, trade.PANELS),
    "plan": Page("Plan", plan_page.page, plan.PANELS),
    "robustness": Page("Robustness", robustness_page.page, robustness.PANELS),
    "classify": Page("Classify", classify_page.page, classify.PANELS),
    "spatial": Page("Spatial", spatial_page.page, spatial.PANELS),
    "data": Page("Data", data_page.page, data.PANELS),
    "report": Page("Report", report_page.page, report.PANELS),
}


def _page_name(view: View) -> str:
    return str(view["page"]) if view.get("page") in PAGES else "explore"


def _header(visit: Visit) -> Any:
    try:
        draft = visit.draft
    except MissingDraftError:
        draft = None
    return shell.header(draft, {name: page.label for name, page in PAGES.items()}, _page_name(visit.selections))


def _recent(visit: Visit) -> Any:
    """Only the browser knows which drafts are its own, and it says so only while the list is open."""
    drafts = visit.selections.get("recent")
    return shell.recent(visit.workspace.drafts.summaries(drafts)) if drafts else None


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output(shell.PAGE, "children"),
        Output(shell.SHOWN_PAGE, "data"),
        Input(shell.VIEW, "data"),
        Input(shell.DRAFT_LATER, "data"),
        State(shell.SHOWN_PAGE, "data"),
    )
    def route(view: View | None, draft: dict[str, Any] | None, shown: list[str] | None) -> tuple[Any, list[str]]:
        if not view or not draft or (wanted := [_page_name(view), draft["id"]]) == shown:
            raise PreventUpdate
        return remount(PAGES[wanted[0]].frame()), wanted

    answered = ClientsideFunction("tradespace", "answered")  # In assets/draft.js.
    app.clientside_callback(answered, Input(shell.ANSWERED, "data"))  # type: ignore[no-untyped-call]
    leading = [next(iter(page.panels)) for page in PAGES.values()]
    every = {name: draw for page in PAGES.values() for name, draw in page.panels.items()}
    for name, draw in (every | {shell.HEADER: _header, shell.RECENT: _recent}).items():
        panels.register(app, workspace, name, draw, name in leading)
