"""Adding, renaming, moving, duplicating and deleting classes, subtypes, tests, states, suites, grades and designs."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import count
from typing import Any

import numpy as np

from classifier.model.schema import require_distinct
from classifier.model.settings import Side
from classifier.model.sides import Sides
from classifier.model.study import Study
from classifier.support import limits, typed
from classifier.support.errors import StudyError, listing, quoted
from classifier.workspace.edits import restructuring, subtypes
from classifier.workspace.edits.base import KEYED_BY, Operation, Workpiece, member_names

_NOT_A_LOOK = (
    "The copy counts as another property of the object. To measure the same one again, undo this and use Looks: "
    "a copy would count its evidence twice."
)


def new_study(fields: Mapping[str, str]) -> Study:
    """A study from the guided form: its name, its classes, a first test and a first suite."""
    classes = typed.names(fields.get("classes", ""))
    if len(classes) < 2:
        raise StudyError("A study tells at least two classes apart. List two or more.")
    limits.require_at_most(len(classes), limits.CLASSES, "classes")
    test = _new_test(fields.get("test", "").strip() or "Test 1", fields, classes)
    return Study.checked(
        {
            "name": fields.get("name", "").strip() or "Untitled study",
            "question": fields.get("question", "").strip(),
            "classes": [{"name": name} for name in classes],
            "tests": [test],
            "suites": [_new_suite(fields.get("suite", "").strip() or "Suite 1", [test])],
        }
    )


def _new_test(name: str, fields: Mapping[str, str], classes: Sequence[str]) -> dict[str, Any]:
    """Its histograms start flat, so that it changes no result until they are filled in."""
    text = fields.get("outcomes", "").strip()
    if fields.get("kind") == "continuous":
        edges = typed.number_list(text or "0 2 4 6 8 10")
        shape, size = {"edges": edges, "unit": fields.get("unit", "").strip()}, len(edges) - 1
    else:
        states = typed.names(text or "Yes, No")
        shape, size = {"states": states}, len(states)
    limits.require_at_most(size, limits.STATES, "bins or states")
    return {"name": name, **shape, "histograms": {each: [1] * size for each in classes}}


def _error_free(test: Mapping[str, Any]) -> dict[str, Any]:
    return {"tolerance": 0} if test.get("edges") else {"accuracy": 1}


def _new_suite(name: str, tests: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {"name": name, "sensors": {test["name"]: _error_free(test) for test in tests}}


def unused(name: str, taken: Sequence[str]) -> str:
    stem = name[: limits.NAME_LENGTH - 10]
    return next(each for n in count(1) if (each := f"{stem} {n}" if n > 1 else stem) not in taken)


def _taken(work: Workpiece, collection: str, members: Any) -> Sequence[str]:
    return work.study.design_names if collection in ("suites", "designs") else member_names(members)


def new_name(work: Workpiece, collection: str, members: Any, name: object) -> str:
    """A typed name, checked before it keys a table, where a repeat would overwrite its twin."""
    taken, typed_name = _taken(work, collection, members), str(name or "").strip()
    require_distinct(
        [*taken, typed_name], "suites or saved designs" if collection in ("suites", "designs") else collection
    )
    return typed_name or unused(f"New {KEYED_BY[collection]}", taken)


def hold_sides(work: Workpiece) -> None:
    """By default A and B are the first two designs. They are named before those can change places."""
    for side in Sides.of(work.study):
        work.document["comparison"][side.side]["design"] = side.base


def add(work: Workpiece) -> None:
    """The path leads to a collection."""
    document, collection = work.document, work.path[-1]
    name = new_name(work, collection, work.target, work.fields.get("name"))
    match collection:
        case "classes":
            prior = typed.rounded(np.mean([each["prior"] for each in work.target]), 3)
            costs = {each["miss_cost"] for each in work.target}
            work.target.append({"name": name, "prior": prior, "miss_cost": 1 if len(costs) > 1 else costs.pop() or 1})
            for test, before in zip(document["tests"], work.study.tests, strict=True):
                test["histograms"][name] = [1] * before.size
        case "tests":
            work.target.append(test := _new_test(name, work.fields, work.study.class_names))
            for suite in document["suites"]:
                suite["sensors"][name] = _error_free(test)
        case "states":
            restructuring.arrange_weights(document, work.test.name, [*range(len(work.target)), None])
            work.target.append(name)
        case "suites":
            # The second suite of a new study is there to be compared with the first.
            if len(work.study.design_names) > 1 or work.study.comparison.b != Side():
                hold_sides(work)
            work.target.append(_new_suite(name, [] if work.fields.get("sensors") == "none" else document["tests"]))
        case "grades":
            work.target[name] = work.parent | {"grades": {}}
        case _:
            raise StudyError("Nothing can be added there.")


def add_sensor(work: Workpiece) -> None:
    """The path leads to a suite, and the value names a test."""
    name = work.present_name("test", work.value, work.study.test_names)
    work.target["sensors"].setdefault(name, _error_free({"edges": work.study.test(name).edges}))


def rename(work: Workpiece) -> None:
    old, typed_name = work.path[-1], str(work.value).strip()
    if typed_name in (old, ""):
        return
    new = new_name(work, work.collection, work.parent, typed_name)
    restructuring.rename(work.document, work.path, new)
    work.renames = [*work.renames[-19:], [KEYED_BY[work.collection], old, new]]


def delete(work: Workpiece) -> str:
    least = {"classes": 2, "states": 1, "subtypes": 1}.get(work.collection, 0)
    if len(work.parent) <= least:
        wanted = "two classes" if least == 2 else f"one {KEYED_BY[work.collection]}"
        raise StudyError(f"There must be at least {wanted}. Add another first.")
    _hold_sides_if_designs(work)
    lost = restructuring.remove(work.document, work.path)
    restructuring.drop_orphaned_limits(work.document)
    if work.collection == "subtypes" and len(work.parent) <= 1:
        subtypes.merge(work.document, restructuring.at(work.document, work.path[:2]))
    what = f"the {quoted(work.path[1])} sensor for" if work.collection == "sensors" else KEYED_BY[work.collection]
    return f"Deleted {what} {quoted(work.path[-1])}{', with ' + listing(lost) if lost else ''}."


def _hold_sides_if_designs(work: Workpiece) -> None:
    if work.collection in ("suites", "designs"):
        hold_sides(work)


def move(work: Workpiece) -> None:
    """The value is the number of places to move by."""
    order, here = list(range(len(work.parent))), member_names(work.parent).index(work.path[-1])
    order.insert(max(0, here + int(work.value)), order.pop(here))
    if order != sorted(order):
        _hold_sides_if_designs(work)
        restructuring.arrange(work.document, work.path[:-1], order)


def duplicate(work: Workpiece) -> str | None:
    old, members = work.path[-1], work.parent
    new, here = unused(f"{old} copy", _taken(work, work.collection, members)), member_names(members).index(old)
    _hold_sides_if_designs(work)
    if work.collection == "grades":
        members[new] = deepcopy(work.target)
    elif work.collection == "subtypes":
        members[new] = work.target
        for histogram in (test["histograms"][work.path[1]] for test in work.document["tests"]):
            if isinstance(histogram, dict):
                histogram[new] = histogram[old]
    elif work.collection == "states":
        restructuring.arrange_weights(work.document, work.test.name, [*range(len(members)), here])
        members.append(new)
    else:
        members.append(deepcopy(work.target) | {"name": new})
    last = len(members) - 1
    restructuring.arrange(work.document, work.path[:-1], [*range(here + 1), last, *range(here + 1, last)])
    owners, table = {"classes": ("tests", "histograms"), "tests": ("suites", "sensors")}.get(work.collection, ("", ""))
    for owner in work.document.get(owners, ()):
        if old in owner[table]:
            owner[table][new] = owner[table][old]
    if work.collection == "classes":
        _copy_losses(work.document["decision"]["losses"], old, new)
    return _NOT_A_LOOK if work.collection == "tests" else None


def _copy_losses(losses: dict[str, dict[str, float]], old: str, new: str) -> None:
    """The copy is confused with each other class at the same loss as its original."""
    for truth, row in losses.items():
        if old in row and truth != old:
            row[new] = row[old]
    if old in losses:
        losses[new] = {new if outcome == old else outcome: loss for outcome, loss in losses[old].items()}


OPERATIONS: tuple[Operation, ...] = (add, add_sensor, rename, delete, move, duplicate)
