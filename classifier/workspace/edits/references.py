"""Renaming, removing and reordering a document's members, along with everything that refers to them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from classifier.model.settings import Side
from classifier.model.study import suite_and_grade
from classifier.support import typed
from classifier.support.errors import counted, listing, quoted
from classifier.workspace.edits.base import member_names

Document = dict[str, Any]


def at(document: Document, path: Sequence[str]) -> Any:
    """Members go by name."""
    place: Any = document
    for step in path:
        place = place[member_names(place).index(step)] if isinstance(place, list) else place[step]
    return place


def rename(document: Document, path: Sequence[str], new: str) -> None:
    _follow(document, path, new)
    members, old = at(document, path[:-1]), path[-1]
    if isinstance(members, dict):
        _rekey(members, old, new)
    elif path[-2] == "states":
        members[members.index(old)] = new
    else:
        at(document, path)["name"] = new


def remove(document: Document, path: Sequence[str]) -> list[str]:
    """Tells what goes with the member."""
    members, lost = at(document, path[:-1]), _follow(document, path, None)
    arrange(document, path[:-1], [place for place, name in enumerate(member_names(members)) if name != path[-1]])
    return lost


def arrange(document: Document, path: Sequence[str], order: Sequence[int]) -> None:
    """Keep some of a collection's members, in a new order."""
    members = at(document, path)
    if isinstance(members, dict):
        entries = [*members.items()]
        members.clear()
        members.update(entries[place] for place in order)
        return
    if path[-1] == "states":
        arrange_weights(document, path[1], order)
    members[:] = [members[place] for place in order]


def arrange_weights(document: Document, test: str, sources: Sequence[int | None]) -> None:
    """Rebuild a test's histograms and error matrices, with each state taken from an old one or new."""
    histograms = at(document, ("tests", test, "histograms"))
    for name, weights in histograms.items():
        histograms[name] = [0 if source is None else weights[source] for source in sources]
    for sensor in filter(None, (suite["sensors"].get(test) for suite in document["suites"])):
        for grade in (sensor, *sensor["grades"].values()):
            if old := grade["matrix"]:
                rows = [[0 if None in (i, j) else old[i][j] for j in sources] for i in sources]
                grade["matrix"] = [_stochastic(row, state) for state, row in enumerate(rows)]


def _stochastic(row: list[float], state: int) -> list[float]:
    total = sum(row)
    if abs(total - 1) < 1e-9:
        return row
    return [typed.rounded(value / total, 6) if total else float(j == state) for j, value in enumerate(row)]


def _follow(document: Document, path: Sequence[str], new: str | None) -> list[str]:
    """With no new name, the member is being removed. This and each of those below tell what that takes with it."""
    match path:
        case ["classes", old]:
            return _of_class(document, old, new)
        case ["tests", old]:
            return _of_test(document, old, new)
        case ["tests", test, "states", old]:
            return _of_state(document, test, old, new)
        case ["designs", old]:
            return _of_design(document, old, new)
        case ["suites", old]:
            _of_design(document, old, new)
            _relist(document["requirements"]["barred_suites"], old, new)
            return ["its sensors", *_reuse(document, lambda _, suite, grade: new and (new, grade), None, old)]
        case ["suites", suite, "sensors", test]:
            return ["its grades"] * bool(at(document, path)["grades"]) + _reuse(document, lambda *_: None, test, suite)
        case ["suites", suite, "sensors", test, "grades", old]:
            return _reuse(document, lambda *_: new and (suite, new), test, suite, old)
    return []


def _rekey(table: Document, old: str, new: str | None) -> bool:
    """Rename an entry in its place, or remove it. Says whether it was there."""
    if old not in table:
        return False
    entries = [(new if key == old else key, value) for key, value in table.items()]
    table.clear()
    table.update({key: value for key, value in entries if key is not None})
    return True


def _relist(names: list[str], old: str, new: str | None) -> None:
    names[:] = [new or name if name == old else name for name in names if new or name != old]


def _tables(document: Document) -> list[Document]:
    return [document["data"], *document["data"]["lessons"]] if document["data"] else []


def _pins(document: Document) -> list[Document]:
    pins: list[Document] = document["report"]["pins"]
    return pins


def _of_class(document: Document, old: str, new: str | None) -> list[str]:
    for test in document["tests"]:
        _rekey(test["histograms"], old, new)
    demands = [_rekey(document["requirements"][kind], old, new) for kind in ("least_detection", "greatest_false_alarm")]
    for table in _tables(document):
        named = {label: new if name == old else name for label, name in table["classes"].items()}
        table["classes"] = {label: name for label, name in named.items() if name}
    lost = [f"its {counted(len(document['tests']), 'histogram')}", *["its requirements"] * any(demands)]
    return lost + _repin(document, ("of_class",), old, new)


def _of_test(document: Document, old: str, new: str | None) -> list[str]:
    pins = _repin(document, ("test", "other_test"), old, new)
    suites = [suite["name"] for suite in document["suites"] if _rekey(suite["sensors"], old, new)]
    owners = [owner for owner, uses in _uses(document) if _rekey(uses, old, new)]
    for side in document["comparison"].values():
        _relist(side["without"], old, new)
    for table in (
        document["requirements"]["forced"],
        *(pin["settings"].get("readings", {}) for pin in _pins(document)),
    ):
        _rekey(table, old, new)
    for table in _tables(document):
        table["deleted"] += [table["tests"][old]] if new is None and old in table["tests"] else []
        _rekey(table["tests"], old, new)
        _rekey(table["stamps"], old, new)
    return ["its histograms", *_among("its sensors in", suites), *_places(owners), *pins]


def _of_state(document: Document, test: str, old: str, new: str | None) -> list[str]:
    if new is None:
        return ["its weight in every histogram"]
    for source in filter(None, (table["tests"].get(test) for table in _tables(document))):
        renamed = source["renamed"]
        renamed[next((label for label, state in renamed.items() if state == old), old)] = new
    for readings in (pin["settings"].get("readings", {}) for pin in _pins(document)):
        if readings.get(test) == old:
            readings[test] = new
    return []


def _of_design(document: Document, old: str, new: str | None) -> list[str]:
    for side in document["comparison"].values():
        if side["design"] == old:
            side.update({"design": new} if new else Side().model_dump(mode="json"))
    for pin in _pins(document):
        for side in (side for side in pin["sides"].values() if side["design"] == old):
            side.update({"design": new, "name": side["name"] or (None if new else old)})
        if pin["settings"].get("design") == old and old not in ("a", "b", "recommended") and new:
            pin["settings"]["design"] = new
    return []


def _uses(document: Document) -> Iterator[tuple[str | int | None, Document]]:
    """Every mapping from tests to sensors, with the name of its saved design or the number of its pin."""
    yield from ((design["name"], design["uses"]) for design in document["designs"])
    yield from ((None, side["swaps"]) for side in document["comparison"].values())
    for number, pin in enumerate(_pins(document)):
        held = (*(side["swaps"] for side in pin["sides"].values()), *map(pin["settings"].get, ("design", "selected")))
        yield from ((number, uses) for uses in held if isinstance(uses, dict))


def _reuse(
    document: Document, replacement: Callable[..., Any], test: str | None, suite: str, grade: str | None = None
) -> list[str]:
    """Repoint, or drop, each use of a suite's sensors. A test and a grade narrow that down."""

    def followed(name: str, use: Any) -> Any:
        used = suite_and_grade(use)
        if test not in (None, name) or used[0] != suite or grade not in (None, used[1]):
            return use
        new = replacement(name, *used)
        return new and (list(new) if new[1] else new[0])

    owners = []
    for owner, uses in _uses(document):
        now = {name: followed(name, use) for name, use in uses.items()}
        owners += [owner] * (now != uses)
        uses.clear()
        uses.update({name: use for name, use in now.items() if use})
    for settings in (pin["settings"] for pin in _pins(document) if pin["settings"].get("sensors")):
        settings["sensors"] = [*filter(None, (followed(settings.get("test"), use) for use in settings["sensors"]))]
    return _places(owners)


def _places(owners: Sequence[str | int | None]) -> list[str]:
    saved, pinned = ([each for each in dict.fromkeys(owners) if isinstance(each, kind)] for kind in (str, int))
    return _among("its place in", saved) + [f"its place in {counted(len(pinned), 'pinned figure')}"] * bool(pinned)


def _repin(document: Document, keys: tuple[str, ...], old: str, new: str | None) -> list[str]:
    """A figure about a member goes with it."""
    pins = _pins(document)
    affected = [pin for pin in pins if any(pin["settings"].get(key) == old for key in keys)]
    for pin in affected:
        pin["settings"] |= {key: new for key in keys if pin["settings"].get(key) == old}
    pins[:] = [pin for pin in pins if new or not any(pin is each for each in affected)]
    return [counted(len(affected), "pinned figure")] if affected else []


def _among(phrase: str, names: Sequence[object]) -> list[str]:
    return [f"{phrase} {listing(map(quoted, names))}"] if names else []
