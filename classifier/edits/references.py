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
    return [f"its {counted(len(document['tests']), 'histogram')}"]


def of_test(document: Document, old: str, new: str | None) -> list[str]:
    suites = [suite["name"] for suite in document["suites"] if rekey(suite["sensors"], old, new)]
    designs = [design["name"] for design in document["designs"] if rekey(design["uses"], old, new)]
    for side in document["comparison"].values():
        rekey(side["swaps"], old, new)
        _relist(side["without"], old, new)
    return ["its histograms", *_among("its sensors in", suites), *_among("its place in", designs)]


def of_design(document: Document, old: str, new: str | None) -> list[str]:
    for side in document["comparison"].values():
        if side["design"] == old:
            side.update({"design": new} if new else Side().model_dump(mode="json"))
    return []


def of_suite(document: Document, old: str, new: str | None) -> list[str]:
    of_design(document, old, new)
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


def _among(phrase: str, names: list[str]) -> list[str]:
    return [f"{phrase} {listing(map(quoted, names))}"] if names else []
