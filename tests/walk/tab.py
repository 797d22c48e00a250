"""A dashboard tab without a browser: it draws the real panels, and does what their controls say."""

import json
from dataclasses import dataclass
from itertools import count

from callbacks import pages
from callbacks.panels import Visit, WaitingError
from classifier import StudyError
from layouts import controls
from layouts.explore import page as explore
from layouts.spatial import evidence as spatial
from layouts.spatial.page import POINTS, way
from layouts.study import page as set_up
from layouts.survey import evidence as survey
from layouts.trade import evidence as trade

# For a panel that shows one of several things, the view's key that chooses, and all its choices.
_TABS = {
    "editor": ("tab", [*explore.TEST_TABS, *explore.RESULT_TABS]),
    "study-editor": (set_up.TABS.key, [*set_up.TABS.pages]),
    "trade-evidence": (trade.TABS.key, [*trade.TABS.pages]),
    "spatial-evidence": (spatial.TABS.key, [*spatial.TABS.pages]),
}


@dataclass
class Control:
    kind: str  # A field's kind, or "button", "form", "sheet", "paint", "cell" or "point".
    action: dict
    props: dict

    @property
    def purpose(self):
        """Alike for controls that do the same thing to different members."""
        edit = self.action.get("edit", {})
        place = [step for step in edit.get("path", ())[:1] if isinstance(step, str)]
        return (edit.get("op"), *place, self.action.get("command"), self.action.get("route"), self.kind == "sheet")


def nodes(tree):
    if isinstance(tree, list):
        for each in tree:
            yield from nodes(each)
    elif isinstance(tree, dict) and "props" in tree:
        yield tree
        yield from nodes(tree["props"].get("children"))


def text_of(tree):
    if isinstance(tree, list):
        return " ".join(filter(None, map(text_of, tree)))
    return text_of(tree["props"].get("children")) if isinstance(tree, dict) else "" if tree is None else str(tree)


def controls_in(tree):
    for node in nodes(tree):
        props = node["props"]
        if node["type"] == "Field" and "name" not in props["action"]:
            yield Control(props["kind"], props["action"], props)
        elif node["type"] == "Sheet" and "paste" in props:
            yield Control("sheet", props["paste"], props)
        elif node["type"] == "SortableTable":
            yield from (Control("button", action, props) for action in props.get("actions") or ())
        elif node["type"] == "Graph":
            marks = (mark for trace in props["figure"]["data"] for mark in trace.get("customdata") or ())
            yield from (Control("button", mark, props) for mark in marks if isinstance(mark, dict))
        elif "data-paint" in props:
            yield from (Control("paint", action, props) for action in json.loads(props["data-paint"]))
        elif "data-operating" in props:
            yield Control("point", json.loads(props["data-operating"]), props)
        elif not props.get("disabled"):
            for attribute, kind in (("data-do", "button"), ("data-submit", "form"), ("data-cell", "cell")):
                if attribute in props:
                    yield Control(kind, json.loads(props[attribute]), props)


class Tab:
    def __init__(self, client, workspace, draft, name):
        self.client, self.workspace, self.draft, self.name = client, workspace, draft, name
        self.view, self.version, self.numbers = {"window": name}, 0, count(1)

    @property
    def study(self):
        return self.workspace.drafts.get(self.draft).study

    def post(self, route, **body):
        response = self.client.post(f"/api/drafts/{self.draft}/{route}", json=body)
        assert response.status_code == 200, route
        return response.json if response.is_json else {"file": response.data}

    def edit(self, edit):
        queued = {"number": next(self.numbers), "base": self.version, "edit": edit}
        reply = self.post("edits", tab=self.name, edits=[queued])
        self.version = reply["version"]
        return reply["answers"][0]

    def upload(self, path):
        return {"file": path.name, "sha256": self.client.post("/api/tables", data=path.read_bytes()).json["sha256"]}

    def request(self, route, **body):
        reply = self.post(route, **body if "sha256" in body else body | {"view": self.view})
        if "id" in reply:
            self.draft, self.view, self.version = reply["id"], {"window": self.name}, 0
        answer = self.edit(reply["edit"]) if "edit" in reply else reply
        self.view |= {} if "error" in answer else reply.get("view", {})
        return answer

    def draw_everything(self):
        """By panel and tab: its components, or the message that stands in their place."""
        self.version, drawn = self.workspace.drafts.version(self.draft), {}
        surveying = way(self.study, self.view) == POINTS
        tabs = _TABS | ({"spatial-evidence": (survey.TABS.key, [*survey.TABS.pages])} if surveying else {})
        for page in pages.offered(self.workspace.drafts.get(self.draft)):
            for name, draw in pages.PAGES[page].panels.items():
                key, choices = tabs.get(name, ("", [""]))
                drawn |= {f"{name} {each}".strip(): self._final(draw, self.view | {key: each}) for each in choices}
        return drawn

    def _final(self, draw, view):
        while True:
            visit = Visit(self.workspace, self.draft, view, rough=False)
            try:
                content = draw(visit)
            except WaitingError:
                continue
            except StudyError as error:
                return str(error)
            if not visit.waiting:
                return json.loads(controls.serialised(content))
