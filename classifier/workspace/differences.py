"""Where two studies differ, with a rename, an addition or a deletion counted once and not wherever it leads."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from classifier.model.settings import Comparison
from classifier.model.study import Study
from classifier.model.subtypes import by_subtype
from classifier.workspace.edits import restructuring, subtypes
from classifier.workspace.edits.base import member_names

Path = tuple[str | int, ...]  # Members go by name.

_SETS = ("without", "barred_suites", "omit")  # Lists of names, in no order.
_FEW = 3  # Cells of a list that count as separate changes.


@dataclass(frozen=True)
class Difference:
    kind: Literal["changed", "renamed", "added", "deleted", "reordered"]
    path: Path
    before: Any = None
    after: Any = None


def differences(before: Study, after: Study) -> list[Difference]:
    old, new = _documents(before, after)
    found: list[Difference] = []
    for document in (old, new):
        _name_the_sides(document)
    for collection in ("classes", "tests", "suites", "designs"):
        found += _align(old, new, (collection,))
    for each in new["classes"]:
        found += _align_subtypes(old, new, each["name"])
    for test in new["tests"]:
        found += _align(old, new, ("tests", test["name"], "states")) if test["states"] else []
    for suite in new["suites"]:
        found += _align(old, new, sensors := ("suites", suite["name"], "sensors"))
        for test in _graded(restructuring.at(old, sensors), suite["sensors"]):
            found += _align(old, new, (*sensors, test, "grades"))
    _name_the_sides(old)  # A deletion may have left one to its default.
    return [*found, *_values(old, new, ())]


def _documents(before: Study, after: Study) -> Iterator[dict[str, Any]]:
    """Histograms take most of the time, so those of a test that both studies share are left empty."""
    shared = {*map(id, before.tests)} & {*map(id, after.tests)}
    for study in (before, after):
        skipped = {place: {"histograms"} for place, test in enumerate(study.tests) if id(test) in shared}
        document = study.model_dump(mode="json", exclude={"tests": skipped})
        for place in skipped:
            document["tests"][place]["histograms"] = {name: [] for name in study.class_names}
        yield document


def _align_subtypes(old: dict[str, Any], new: dict[str, Any], name: str) -> Iterator[Difference]:
    """Leave a class with the same subtypes in both documents, and each of its histograms in the same form."""
    path = ("classes", name, "subtypes")
    before, after = (restructuring.at(each, path) for each in (old, new))
    if bool(before) != bool(after):
        yield Difference("changed", path, [*before], [*after])
        for document in (old, new):
            subtypes.merge(document, restructuring.at(document, path[:2]))
    elif after:
        yield from _align(old, new, path)
        for pair in zip(old["tests"], new["tests"], strict=True):
            if any(isinstance(test["histograms"][name], dict) for test in pair):
                for test in pair:
                    test["histograms"][name] = by_subtype(test["histograms"][name], after)


def _graded(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [test for test in new if old[test]["grades"] or new[test]["grades"]]


def _name_the_sides(document: dict[str, Any]) -> None:
    """A side that takes its design by default is the same as one that names it."""
    names = member_names([*document["suites"], *document["designs"]])
    for letter, base in Comparison.checked(document["comparison"]).bases(names).items():
        document["comparison"][letter]["design"] = base


def _align(old: dict[str, Any], new: dict[str, Any], path: tuple[str, ...]) -> Iterator[Difference]:
    """Leave two documents with the same members of one collection, and tell what that took."""
    before, after = (member_names(restructuring.at(each, path) or ()) for each in (old, new))
    if before == after or (path[-1] == "states" and not before):
        return
    gone, added = [name for name in before if name not in after], [name for name in after if name not in before]
    for name in [*gone]:
        twins = (each for each in added if _same_member(old, new, path, name, each, len(before) == len(after)))
        if twin := next(twins, None):
            restructuring.rename(old, (*path, name), twin)
            gone.remove(name)
            added.remove(twin)
            yield Difference("renamed", (*path, twin, "name"), name, twin)
    for document, kind, names in ((old, "deleted", gone), (new, "added", added)):
        for name in names:
            restructuring.remove(document, (*path, name))
            yield Difference(kind, (*path, name))  # type: ignore[arg-type]
    before, after = (member_names(restructuring.at(each, path)) for each in (old, new))
    if before != after and path[-1] != "sensors":
        restructuring.arrange(old, path, [before.index(name) for name in after])
        yield Difference("reordered", (*path, ""), before, after)


def _same_member(old: Any, new: Any, path: tuple[str, ...], name: str, other: str, same_count: bool) -> bool:
    """Whether a member that has gone is one that has come, under another name."""
    if path[-1] == "sensors":
        return False
    places = [
        member_names(restructuring.at(document, path)).index(each) for document, each in ((old, name), (new, other))
    ]
    in_place = same_count and places[0] == places[1]
    if path[-1] in ("states", "subtypes"):
        return in_place
    if path == ("classes",):
        return any(
            test["histograms"][name] == twin["histograms"][other]
            for test, twin in zip(old["tests"], new["tests"], strict=False)
        ) or (in_place and not old["tests"])
    first, second = restructuring.at(old, (*path, name)), restructuring.at(new, (*path, other))
    alike = [first[key] == second[key] for key in first if key != "name" and (first[key] or second[key])]
    return all(alike) or (in_place and any(alike))


def _values(old: Any, new: Any, path: Path) -> Iterator[Difference]:
    if old == new:
        return
    if path[-1:] and path[-1] in _SETS and isinstance(old, list) and isinstance(new, list) and path[0] != "tests":
        old, new = ({name: name not in names for name in [*old, *new]} for names in (old, new))
    elif len(path) == 1 and isinstance(old, list):
        old, new = ({each["name"]: each for each in members} for members in (old, new))
    if path[:2] == ("decision", "losses") and len(path) == 3:
        old, new = old or {}, new or {}
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _values(old.get(key), new.get(key), (*path, key))
        return
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and path[-1] != "edges":
        cells = [place for place, (first, second) in enumerate(zip(old, new, strict=True)) if first != second]
        by_cell = path[2:3] == ("histograms",) or ({"matrix", "pins"} & {*path[-2:]} and path[-2] != "matrix")
        if len(cells) <= _FEW and by_cell:
            for place in cells:
                yield from _values(old[place], new[place], (*path, place))
            return
    yield Difference("changed", path, old, new)
