"""What a user might do with any control that a page offers."""

import json

from support import AWKWARD_NAMES
from tab import nodes

_NUMBERS = ["0", "1", "2", "0.3", "0,6", "0.95", "0.9999999", "5%", "99%", "7", "25", "1e-9", "1e9", "-1", "x", ""]
_TEXTS = [*AWKWARD_NAMES, "A", "b", "name", "sensors", "histograms", "0 3 12", "Yes, No", "1 0\n0 1\n-1 0\n2 2", ""]
_PASTES = ["5\t\t3", "1\n\n2\n", "50%\t50%", "0.9\t0.1\n0.2\t0.8", "1\t2\t3\n4\t5\t6", "x\t1"]
_READINGS = [*_NUMBERS, "<2", "3 kg", "12o"]
# Work that would only make a walk slow, and what only a browser can do.
_SLOW = ("redraws", "runs")
_BROWSERS_OWN = ("openDialog", "copy", "reportPdf", "openEarlier")


def usable(control):
    path = control.action.get("edit", {}).get("path", ())
    return control.action.get("command") not in _BROWSERS_OWN and not set(_SLOW) & set(path)


def _entered(random, props):
    match props["kind"]:
        case "checkbox":
            return not props["value"]
        case "select":
            return random.choice(props["options"] or [[None]])[0]
        case "range":
            return random.uniform(props["min"], props["max"])
        case "number":
            return random.choice(_READINGS if props["label"].startswith("Reading") else _NUMBERS)
    return random.choice(_TEXTS)


def _sheet_edit(random, props):
    row, column = (random.randrange(len(props[each])) for each in ("rows", "columns"))
    if random.random() < 0.4:
        return props["paste"]["edit"] | {
            "value": [random.choice(_PASTES), row, column, props["rows"], props["columns"]]
        }
    if "cellAction" in props:
        edit = props["cellAction"]["edit"] | {"fields": {"row": props["rows"][row], "column": props["columns"][column]}}
    else:
        edit = props["rowActions"][row]["edit"]
        edit = edit | {"fields": edit.get("fields", {}) | {"state": props["columns"][column]}}
    return edit | {"value": random.choice(_NUMBERS)}


def _form_fields(random, props):
    fields = (node["props"] for node in nodes(props["children"]) if node["type"] == "Field")
    return {
        each["action"]["name"]: str(each["value"] if random.random() < 0.5 else _entered(random, each))
        for each in fields
        if "name" in each["action"]
    }


def filled_in(random, control):
    """The action that using a control comes to, as assets/ would make it."""
    action, props = json.loads(json.dumps(control.action)), control.props
    match control.kind:
        case "button":
            pass
        case "sheet":
            action = {"edit": _sheet_edit(random, props)}
        case "paint":
            action["edit"]["value"] = [[random.randrange(4), random.choice([0, 0.4, 1])] for _ in range(2)]
        case "point":
            action["edit"]["value"] = random.choice(action["thresholds"])
        case "cell":
            action["edit"]["value"] = [random.uniform(0.3, 2), random.uniform(0.3, 2)]
        case "form":
            holder = action.get("edit", action)
            holder["fields"] = holder.get("fields", {}) | _form_fields(random, props)
        case _:
            value = _entered(random, props)
            if "edit" in action:
                action["edit"]["value"] = value
            action |= action.get("then", {})
            if "into" in action:
                action["view"] = {action["into"]: value}
    return action


def perform(tab, action, tables):
    """Gives the answer to any edit that it came to."""
    answer = tab.edit(action["edit"]) if "edit" in action else {}
    if "error" in answer:
        return answer
    tab.view |= action.get("view", {})
    match action.get("command"):
        case "request":
            return tab.request(action["route"], **action["body"])
        case "offerExport":
            return tab.request("pin", kind=action["kind"], options=action["options"], caption="Mine.")
        case "upload":
            table = tab.upload(
                tables.of_points() if action.get("then", "").startswith("survey/") else tables.of_rows(tab.study)
            )
            if "then" in action:
                return tab.request(action["then"], **table)
            tab.view[action["into"]] = table
    return answer


def shortcut(random, tab, tables):
    """Jobs of several steps, which single moves would seldom finish, and what the header and its dialogs offer."""
    test = {"name": random.choice(_TEXTS), "kind": random.choice(["continuous", "discrete"])}
    edits = [{"op": "undo"}, {"op": "undo"}, {"op": "redo"}]
    edits += [{"op": "add", "path": ["tests"], "fields": test}] * (tab.study.kind == "trade")
    if random.random() < 0.5 or not tab.study.tests:
        return {"edit": random.choice(edits)}
    aim = random.choice(["learn", "learn", "learn", "score", "fit"])
    view = {"table": tab.upload(tables.of_rows(tab.study)), "aim": aim}
    return {"view": view} | ({} if aim == "score" else {"command": "request", "route": aim, "body": {}})
