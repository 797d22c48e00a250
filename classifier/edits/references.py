"""Carrying a rename or a deletion through everything that refers to a member."""

from collections.abc import Callable
from typing import Any

from classifier.errors import counted, listing, quoted
from classifier.settings import Side
from classifier.study import suite_and_grade

Document = dict[str, Any]


def rekey(table: Document, old: str, new: str | None) -> bool:
    """Rename an entry in its place, or remove it. Says whether it was there."""
    entries, found = list(table.items()), old in table
    table.clear()
    table.update({new if key == old else key: value for key, value in entries if new or key != old})  # type: ignore[misc]
    return found


def _relist(names: list[str], old: str, new: str | None) -> bool:
    found = old in names
    names[:] = [new or name if name == old else name for name in names if new or name != old]
    return found


def of_class(document: Document, old: str, new: str | None) -> list[str]:
    """Each of these returns what a deletion takes with it."""
    for test in document["tests"]:
        rekey(test["histograms"], old, new)
    demands = [rekey(document["requirements"][kind], old, new) for kind in ("least_detection", "greatest_false_alarm")]
    if data := document["data"]:
        data["classes"] = {
            label: new if name == old else name for label, name in data["classes"].items() if new or name != old
        }
    lost = [f"its {counted(len(document['tests']), 'histogram')}", *["its requirements"] * any(demands)]
    return lost + _repin(document, ("of_class",), old, new)


def of_test(document: Document, old: str, new: str | None) -> list[str]:
    suites = [suite["name"] for suite in document["suites"] if rekey(suite["sensors"], old, new)]
    designs = [design["name"] for design in document["designs"] if rekey(design["uses"], old, new)]
    for side in document["comparison"].values():
        rekey(side["swaps"], old, new)
        _relist(side["without"], old, new)
    readings = [pin["settings"].get("readings", {}) for pin in document["report"]["pins"]]
    for table in (document["requirements"]["forced"], *_pinned_designs(document), *readings):
        rekey(table, old, new)
    rekey(document["data"]["tests"] if document["data"] else {}, old, new)
    pins = _repin(document, ("test", "other_test"), old, new)
    return ["its histograms", *_among("its sensors in", suites), *_among("its place in", designs), *pins]


def of_state(document: Document, test: str, old: str, new: str) -> None:
    if source := document["data"] and document["data"]["tests"].get(test):
        renamed = source["renamed"]
        renamed[next((label for label, state in renamed.items() if state == old), old)] = new


def of_design(document: Document, old: str, new: str | None) -> list[str]:
    for side in document["comparison"].values():
        if side["design"] == old:
            side.update({"design": new} if new else Side().model_dump(mode="json"))
    return []


def of_suite(document: Document, old: str, new: str | None) -> list[str]:
    of_design(document, old, new)
    _relist(document["requirements"]["barred_suites"], old, new)
    lost = _reuse(document, lambda test, suite, grade: suite == old, lambda suite, grade: new and (new, grade))
    return ["its sensors", *lost]


def of_sensor(document: Document, of: str, test: str) -> list[str]:
    return _reuse(document, lambda name, suite, grade: (name, suite) == (test, of), lambda suite, grade: None)


def of_grade(document: Document, of: str, test: str, old: str, new: str | None) -> list[str]:
    return _reuse(document, lambda *use: use == (test, of, old), lambda suite, grade: new and (suite, new))


def _reuse(document: Document, matches: Callable[..., bool], replacement: Callable[..., Any]) -> list[str]:
    """Repoint, or drop, each matching use of a sensor."""
    tables = [(design["name"], design["uses"]) for design in document["designs"]]
    tables += [(None, side["swaps"]) for side in document["comparison"].values()]
    tables += [(None, uses) for uses in _pinned_designs(document)]
    touched = []
    for design, uses in tables:
        for test, use in list(uses.items()):
            if matches(test, *suite_and_grade(use)):
                touched.append(design)
                if new := replacement(*suite_and_grade(use)):
                    uses[test] = list(new) if new[1] else new[0]
                else:
                    del uses[test]
    return _among("its place in", [design for design in dict.fromkeys(touched) if design])


def _pinned_designs(document: Document) -> list[Document]:
    found = (pin["settings"].get("design") for pin in document["report"]["pins"])
    return [uses for uses in found if isinstance(uses, dict)]


def _repin(document: Document, keys: tuple[str, ...], old: str, new: str | None) -> list[str]:
    pins = document["report"]["pins"]
    affected = [pin for pin in pins if any(pin["settings"].get(key) == old for key in keys)]
    for pin in affected:
        pin["settings"] = {
            key: new if key in keys and value == old else value for key, value in pin["settings"].items()
        }
    pins[:] = [pin for pin in pins if new or not any(pin is each for each in affected)]
    return [counted(len(affected), "pinned figure")] if affected else []


def _among(phrase: str, names: list[str]) -> list[str]:
    return [f"{phrase} {listing(map(quoted, names))}"] if names else []
