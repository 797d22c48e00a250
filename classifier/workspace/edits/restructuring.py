"""Renaming, removing and reordering a document's members, along with everything that refers to them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from classifier.model.references import MemberKind, Mention, mentions, rule_holders
from classifier.model.settings import Side
from classifier.model.subtypes import with_each
from classifier.model.uses import SensorName, checked_use, looks_by_sensor, of_looks, suite_and_grade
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


def move_sensor(document: Document, test: str, old: str, new: str) -> None:
    """From one suite to another, with the designs that use it."""
    _reuse(document, lambda _, grade: (new, grade), test, old)
    at(document, ("suites", new, "sensors"))[test] = at(document, ("suites", old, "sensors")).pop(test)


def priced(document: Document) -> Iterator[Document]:
    """Every suite, sensor and grade."""
    for suite in document["suites"]:
        yield suite
        for sensor in suite["sensors"].values():
            yield from (sensor, *sensor["grades"].values())


def drop_orphaned_limits(document: Document) -> None:
    """Those on resources that nothing uses any more."""
    used, wanted = {name for each in priced(document) for name in each["resources"]}, document["requirements"]
    wanted["limits"] = {name: limit for name, limit in wanted["limits"].items() if name in used}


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
    histograms |= with_each(histograms, lambda weights: [0 if each is None else weights[each] for each in sources])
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
    """With no new name, the member is being removed. This tells what that takes with it."""
    match path:
        case ["classes", old]:
            untuned = [] if new else _drop_tuned_rules(document)
            return [*_losses(repoint(document, old, new, "class")), *untuned]
        case ["classes", of_class, "subtypes", old]:
            tables = [each for test in document["tests"] if isinstance(each := test["histograms"][of_class], dict)]
            for table in tables:
                _rekey(table, old, new)
            return [f"its {counted(len(tables), 'histogram')}"] * bool(tables)
        case ["tests", old]:
            for table in _tables(document) if new is None else ():
                table["deleted"] += [table["tests"][old]] if old in table["tests"] else []
            return ["its histograms", *_losses(repoint(document, old, new, "test"))]
        case ["tests", test, "states", old]:
            return _of_state(document, test, old, new)
        case ["designs", old]:
            repoint(document, old, new, "design")
        case ["suites", old]:
            repoint(document, old, new, "design", "suite")
            return ["its sensors", *_reuse(document, lambda _, grade: new and (new, grade), None, old)]
        case ["suites", suite, "sensors", test]:
            return ["its grades"] * bool(at(document, path)["grades"]) + _reuse(document, lambda *_: None, test, suite)
        case ["suites", suite, "sensors", test, "grades", old]:
            return _reuse(document, lambda *_: new and (suite, new), test, suite, old)
    return []


def repoint(document: Document, old: str, new: str | None, *kinds: MemberKind) -> list[Mention]:
    """Rename a member wherever it is mentioned, or take it out. Gives those places."""
    found = [each for each in mentions(document, *kinds) if old in each.names]
    for mention in found:
        held, field = mention.value, mention.path[-1]
        match mention.reference.holding:
            case "keys" | "uses":
                _rekey(held, old, new)
            case "values":
                mention.owner[field] = {
                    key: new if name == old else name for key, name in held.items() if new or name != old
                }
            case "items":
                mention.owner[field] = [new if name == old else name for name in held if new or name != old]
            case "name":
                _replace_name(mention, new)
    if new is None:
        _unpin(document, filter(_is_subject_of_pin, found))
    return found


def _replace_name(mention: Mention, new: str | None) -> None:
    match mention.path, mention.value, new:
        case (*_, "settings", "design"), "a" | "b" | "recommended", _:
            pass  # There those never stand for a design of that name.
        case _, _, str():
            mention.owner[mention.path[-1]] = new
        case ("comparison", *_), _, _:
            mention.owner.update(Side().model_dump(mode="json"))
        case (*_, "sides", _, "design"), old, _:
            mention.owner.update(design=None, name=mention.owner["name"] or old)


def _is_subject_of_pin(mention: Mention) -> bool:
    """A figure about a class or a test goes with it."""
    reference = mention.reference
    return mention.path[0] == "report" and reference.holding == "name" and reference.kind in ("class", "test")


def _rekey(table: Document, old: str, new: str | None) -> None:
    """Rename an entry in its place, or remove it."""
    entries = [(new if key == old else key, value) for key, value in table.items()]
    table.clear()
    table.update({key: value for key, value in entries if key is not None})


def _tables(document: Document) -> list[Document]:
    return [document["data"], *document["data"]["lessons"]] if document["data"] else []


def _pins(document: Document) -> list[Document]:
    pins: list[Document] = document["report"]["pins"]
    return pins


def _unpin(document: Document, found: Iterable[Mention]) -> int:
    """Remove the pins that hold some mentions, and count them."""
    gone = {each.path[2] for each in found if each.path[0] == "report"}
    _pins(document)[:] = [pin for number, pin in enumerate(_pins(document)) if number not in gone]
    return len(gone)


def _of_state(document: Document, test: str, old: str, new: str | None) -> list[str]:
    if new is None:
        return ["its weight in every histogram"]
    for source in filter(None, (table["tests"].get(test) for table in _tables(document))):
        renamed = source["renamed"]
        renamed[next((label for label, state in renamed.items() if state == old), old)] = new
    for readings in filter(None, (pin["settings"]["readings"] for pin in _pins(document))):
        if isinstance(given := readings.get(test), list):
            readings[test] = [new if each == old else each for each in given]
        elif given == old:
            readings[test] = new
    return []


def _reuse(
    document: Document, replacement: Callable[..., Any], test: str | None, suite: str, grade: str | None = None
) -> list[str]:
    """Repoint, or drop, each use of a suite's sensors. A test and a grade narrow that down."""

    def followed(name: str, use: Any) -> Any:
        looks = Counter[SensorName]()
        for sensor, count in looks_by_sensor(checked_use(use)).items():
            used = suite_and_grade(sensor)
            if test not in (None, name) or used[0] != suite or grade not in (None, used[1]):
                looks[sensor] += count
            elif new := replacement(*used):
                looks[new if new[1] else new[0]] += count
        found = of_looks(looks) if looks else None
        return list(found) if isinstance(found, tuple) else found

    changed = []
    for mention in [each for each in mentions(document, "test") if each.reference.holding == "uses"]:
        now = {name: followed(name, use) for name, use in mention.value.items()}
        changed += [mention] * (now != mention.value)
        mention.owner[mention.path[-1]] = {name: use for name, use in now.items() if use}
    for settings in (pin["settings"] for pin in _pins(document) if pin["settings"]["sensors"]):
        settings["sensors"] = [*filter(None, (followed(settings["test"], use) for use in settings["sensors"]))]
    if replacement(suite, grade):
        return []
    if test and not grade:
        return _losses(changed)  # The suite itself has changed, and pins follow it.
    # A pinned figure would pass off what is left of its design as the one that was pinned.
    pins = _unpin(document, changed)
    lost = _losses([each for each in changed if each.path[0] != "report"])
    return lost + [f"the {counted(pins, 'pinned figure')} that used it"] * bool(pins)


def _losses(found: Sequence[Mention]) -> list[str]:
    """What a user would miss, of the places that a member was taken out of."""

    def owners(section: str) -> list[str]:
        return [quoted(each.owner["name"]) for each in found if each.path[0] == section and len(each.path) == 3]

    histograms, suites, designs = map(owners, ("tests", "suites", "designs"))
    demanded = any(each.path[0] == "requirements" and each.reference.kind == "class" for each in found)
    unpinned = {each.path[2] for each in found if _is_subject_of_pin(each)}
    pinned = {
        each.path[2] for each in found if each.path[0] == "report" and each.reference.holding == "uses"
    } - unpinned
    losses = {
        f"its {counted(len(histograms), 'histogram')}": histograms,
        "its requirements": demanded,
        f"its sensors in {listing(suites)}": suites,
        f"its place in {listing(designs)}": designs,
        f"its place in {counted(len(pinned), 'pinned figure')}": pinned,
        f"the {counted(len(unpinned), 'pinned figure')} about it": unpinned,
    }
    return [words for words, lost in losses.items() if lost]


def _drop_tuned_rules(document: Document) -> list[str]:
    """What is left of one without a class is a rule that nobody chose."""
    tuned = [each for each in rule_holders(document) if each["rule"].get("tuned")]
    for each in tuned:
        # A side with no rule would take its named design's, and an empty one is the study's.
        each["rule"] = {} if "swaps" in each else None
    return ["the tuned rules, which go back to the stated one"] * bool(tuned)
