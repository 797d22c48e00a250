"""What differs between two studies, in words, with one entry for each thing that a user would have done."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from classifier.model import designs
from classifier.model.merits import MERITS
from classifier.model.places import place_name
from classifier.model.sensors import KINDS
from classifier.model.settings import Plan
from classifier.model.sides import Sides
from classifier.model.study import Study, named
from classifier.model.uses import checked_use, use_label
from classifier.support import typed
from classifier.support.errors import counted, listing, quoted
from classifier.workspace.differences import Difference, Path, differences

_VALUES = {"in": "required", "out": "left out", **{name: merit.label.lower() for name, merit in MERITS.items()}}


@dataclass(frozen=True)
class Change:
    path: Path
    place: str
    before: str
    after: str
    numbers: tuple[float, float] | None = field(default=None, kw_only=True)  # The two, if each is one number.

    def __str__(self) -> str:
        return f"{self.place}: {self.before} → {self.after}" if self.before else f"{self.place}: {self.after}"


def changes(before: Study, after: Study) -> list[Change]:
    found, by_topic = differences(before, after), dict[Path, list[Difference]]()
    rebinned = {each.path[1] for each in found if each.path[0] == "tests" and each.path[2:] == ("edges",)}
    new_rows = _tables(before) != _tables(after)
    taught = {test for study in (before, after) for table in study.tables for test in table.tests} if new_rows else ()
    for each in found:
        by_topic.setdefault(_topic(each, rebinned, taught), []).append(each)
    return [_described(topic, alike, before, after) for topic, alike in by_topic.items() if topic]


def summary(found: Sequence[Change], most: int = 160) -> str:
    if not found:
        return "no change"
    first = str(found[0])
    more = f", and {counted(len(found) - 1, 'more change')}" if len(found) > 1 else ""
    return (first if len(first) <= most else f"{found[0].place}: changed") + more


def _tables(study: Study) -> list[str]:
    return [each.sha256 for each in study.tables]


def _topic(difference: Difference, rebinned: set[Any], taught: Any) -> Path:
    """Differences that one edit makes together share a topic. One that only follows from others has none."""
    if difference.kind != "changed":
        return difference.path
    match difference.path:
        case ("tests", test, "histograms" | "edges", *_) if test in taught:
            return ("data",)
        case ("tests", test, "histograms" | "edges", *_):
            return ("tests", test, "edges" if test in rebinned else "histograms")
        case ("classes", _, "subtypes", *_):
            return ("data",) if taught else difference.path[:3]
        case ("classes", _, "prior"):
            return ("priors",)
        case ("suites", _, "sensors", _, "grades", _, kind, *_) if kind in KINDS:
            return (*difference.path[:6], "error")
        case ("suites", _, "sensors", _, kind, *_) if kind in KINDS:
            return (*difference.path[:4], "error")
        case ("comparison", side, *_):
            return ("comparison", side)
        case ("designs", _, "rule" | "plan", *_):
            return difference.path[:3]
        case ("data", "group" | "credit"):
            return difference.path
        case ("data", *_):
            return ("data",) if taught else ()
        case ("points", "file" | "sha256" | "x" | "y" | "label" | "feature" | "log", *_):
            return ("points",)
        case ("survey", "outline" | "grid" | "candidates", *_):
            return difference.path[:2]
        case ("spatial", "x" | "y" as axis, *_):
            return ("spatial", axis)
    return difference.path


def _described(topic: Path, alike: Sequence[Difference], before: Study, after: Study) -> Change:
    first = alike[0]
    match first.kind, topic:
        case "renamed", _:
            return Change(topic, place_name((*topic[:-2], first.before)), "", f"renamed {quoted(first.after)}")
        case "added" | "deleted", _:
            return Change(topic, place_name(topic), "", first.kind)
        case "reordered", (*owner, collection, _):
            place = f"{place_name(owner)}, order" if owner else "Order"
            return Change(topic, f"{place} of the {collection}", _text(first.before), _text(first.after))
        case _, ("data",):
            return Change(topic, "Rows learnt", *map(_rows, (before, after)))
        case _, ("points",):
            was, now = map(_points, (before, after))
            return Change(topic, "Points", was, now + ", with other rows" * (was == now))
        case _, ("survey", "outline" | "grid" | "candidates" as role):
            files = (getattr(each.survey, role) for each in (before, after))
            return Change(topic, place_name(topic), *(each.file if each else "none" for each in files))
        case _, ("designs", _, "rule" | "plan"):
            return Change(topic, place_name(topic), "", "changed")
        case _, ("comparison", side) if all(each.path[2] == "rule" for each in alike) and len(first.path) > 3:
            return Change(topic, f"{place_name(topic)}, rule", "", "changed")
        case _, ("comparison", side) if all(each.path[2] == "plan" for each in alike):
            return _plan(topic, *(Sides.of(each)[side == "b"].design.plan for each in (before, after)))
        case _, ("comparison", side):
            was, now = (_side(each, side == "b") for each in (before, after))
            if was == now:
                parts = listing(sorted({str(each.path[2]) for each in alike} & {"rule", "plan"})) or "name"
                now += f", with another {parts}"
            return Change(topic, place_name(topic), was, now)
        case _, ("priors",) if len(alike) > 1:
            priors = ([each.before for each in alike], [each.after for each in alike])
            return Change(
                topic, f"Priors of {listing((quoted(each.path[1]) for each in alike), most=5)}", *map(_text, priors)
            )
        case _, ("classes", _, "subtypes") if len(alike) > 1:
            shares = ([each.before for each in alike], [each.after for each in alike])
            return Change(topic, f"{place_name(topic[:2])}, shares of the subtypes", *map(_text, shares))
        case _, ("tests", str(test), "histograms") if len(alike) > 1 or len(first.path) > 4:
            return _histograms(named(after.tests, test, "test").state_labels, topic, alike)
        case _, ("tests", _, "edges"):
            first = next(each for each in alike if each.path == topic)
        case _, (*_, "error") | ("spatial", "x" | "y") if len(alike) > 1:
            fields = ([(each.path, getattr(each, when)) for each in alike] for when in ("before", "after"))
            return Change(topic, place_name(topic), *(_fields(each, topic) for each in fields))
    values = first.before, first.after
    numbers = values if all(type(each) in (int, float) for each in values) else None
    return Change(topic, place_name(first.path), _text(first.before), _text(first.after), numbers=numbers)


def _plan(topic: Path, before: Plan | None, after: Plan | None) -> Change:
    if before and after and (test := _moved_test(before, after)):
        return Change(topic, f"{place_name(topic)}, stage of {quoted(test)}", _stage(before, test), _stage(after, test))
    return Change(topic, f"{place_name(topic)}, plan", str(before or "none"), str(after or "none"))


def _moved_test(before: Plan, after: Plan) -> str | None:
    """The test whose move to another stage is all that differs, if there is one."""
    was, now = _stage_numbers(before), _stage_numbers(after)
    if was == now or was.keys() != now.keys() or before.changed(stages=after.stages) != after:
        return None
    moved = [test for test in was if _stages_without(before, test) == _stages_without(after, test)]
    # Either of two tests that part or join could be the one. That with a new number reads better.
    return max(moved, key=lambda test: was[test] != now[test], default=None)


def _stage_numbers(plan: Plan) -> dict[str, int]:
    return {test: number for number, stage in enumerate(plan.stages or (), 1) for test in stage}


def _stages_without(plan: Plan, test: str) -> list[set[str]]:
    return [rest for stage in plan.stages or () if (rest := {*stage} - {test})]


def _stage(plan: Plan, test: str) -> str:
    return f"{_stage_numbers(plan)[test]}" + ", alone" * ((test,) in (plan.stages or ()))


def _histograms(states: Sequence[str], topic: Path, alike: Sequence[Difference]) -> Change:
    classes = [*dict.fromkeys(each.path[3] for each in alike)]
    if len(classes) > 1:
        return Change(topic, place_name(topic), "", f"changed for {listing(map(quoted, classes), most=5)}")
    rows = {each.path[:-1] if isinstance(each.path[-1], int) else each.path for each in alike}
    if len(rows) > 1:
        return Change(topic, place_name((*topic, classes[0])), "", f"changed for {counted(len(rows), 'subtype')}")
    if not isinstance(alike[0].path[-1], int):
        return Change(topic, place_name(alike[0].path), _text(alike[0].before), _text(alike[0].after))
    where = listing(quoted(states[place]) for each in alike if (place := int(each.path[-1])) < len(states))
    weights = ([each.before for each in alike], [each.after for each in alike])
    return Change(topic, f"{place_name(alike[0].path[:-1])}, at {where}", *map(_text, weights))


def _fields(values: Sequence[tuple[Path, Any]], topic: Path) -> str:
    depth = len(topic) - (topic[-1] == "error")
    return ", ".join(
        f"{place_name(path[depth:]).lower()} {_text(value)}" for path, value in values if value is not None
    )


def _side(study: Study, second: bool) -> str:
    side = Sides.of(study)[second]
    whole = designs.resolve(study, side.base or {})
    without = listing((test for test in whole if test not in side.design), most=4)
    swaps = (f"{test} from {use_label(use)}" for test, use in side.design.items() if use != whole.get(test))
    swapped = listing(swaps, most=4)
    ruled = (
        ""
        if side.design.losses == whole.losses
        else ", by its own rule"
        if side.design.losses
        else ", by the stated rule"
    )
    return (
        (side.base or side.name) + ruled + f", without {without}" * bool(without) + f", with {swapped}" * bool(swapped)
    )


def _rows(study: Study) -> str:
    counts = (f"{each.fingerprint.rows:,} of {each.file}" if each.fingerprint else each.file for each in study.tables)
    return listing(counts, most=4) or "none"


def _points(study: Study) -> str:
    if not (points := study.points):
        return "none"
    features = listing(("log " * (name in points.logged) + name for name in points.features), most=20)
    return f"{points.label} of {points.file}, at {points.x} and {points.y}, from {features or 'no feature'}"


def _text(value: Any) -> str:
    match value:
        case None | "" | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case dict():
            return "present"
        case [{"suite": _}, *_]:
            return use_label(checked_use(value))
        case [dict(), *_]:
            return str(len(value))
        case list():
            return ("; " if isinstance(value[0], list) else ", ").join(map(_text, value))
        case float():
            return typed.shown(value)
    return _VALUES.get(value, str(value))
