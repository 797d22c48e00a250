"""Classifies objects by one design, with its rule and any plan. It needs Python 3.9 or later, and no packages.

    case = classify({test: reading, ...})

The tests' names are listed above. Give a number in its test's unit, or a state's name; None for a test that gave no
reading; and a list for a test with several looks. Leave out a test that is not yet made. With a plan, make the tests
in `case.next`, and ask again until that is empty.
"""

from __future__ import annotations

import base64
import bisect
import itertools
import json
import math
import re
import unicodedata
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

MODEL: dict[str, Any] = {}
Row = list[float]


class Case(NamedTuple):
    decision: str | None  # None on a tie, for "no decision", or if every class is ruled out.
    posterior: dict[str, float]  # Empty if every class is ruled out.
    tied: list[str]
    next: list[str]  # The tests that the plan makes now.
    unexplained: list[str]  # Tests whose readings no class can give, which were set aside.
    fits_no_class: bool  # For such a reading, or for readings that are too unlikely under every class.


class _Evidence(NamedTuple):
    """Of one test. Rows have an entry for each subtype, or for each class that has none."""

    scores: Row  # Log likelihoods.
    rarity: Row
    unexplained: bool
    done: bool


def classify(readings: dict[str, Any]) -> Case:
    tests = {test["name"]: test for test in MODEL["tests"]}
    for name in readings:
        if name not in tests:
            raise ValueError(f"There is no test {name!r}. Use one of {list(tests)}.")
    found = [_evidence(test, _looks(test, readings[name]) if name in readings else []) for name, test in tests.items()]
    following = _following(found) if MODEL["plan"] else []
    unexplained = [name for name in readings if found[list(tests).index(name)].unexplained]
    scores = _by_class(_total([[_log(each) for each in MODEL["shares"]], *(each.scores for each in found)]))
    if max(scores) == -math.inf:
        return Case(None, {}, [], following, unexplained, True)
    classes, odds = MODEL["classes"], _relative([s + math.log(p) for s, p in zip(scores, MODEL["priors"])])
    winners = _winners(scores)
    decided = [classes[each] for each in winners if each < len(classes)]
    rarity = _by_class(_total([[0] * len(MODEL["shares"]), *(each.rarity for each in found)]))
    return Case(
        decided[0] if len(decided) == len(winners) == 1 else None,
        {name: each / sum(odds) for name, each in zip(classes, odds)},
        decided if len(winners) > 1 else [],
        following,
        unexplained,
        bool(unexplained) or max(rarity) < math.log(MODEL["unlikely"]),
    )


def _looks(test: dict[str, Any], reading: Any) -> list[Any]:
    wanted = sum(sensor["looks"] for sensor in test["sensors"])
    several = hasattr(reading, "__len__") and not isinstance(reading, str)
    looks = [None] * wanted if reading is None else list(reading) if several else [reading]
    if len(looks) > wanted:
        raise ValueError(f"There are {len(looks)} readings of {test['name']!r}, and the design takes {wanted}.")
    return looks


def _evidence(test: dict[str, Any], looks: list[Any]) -> _Evidence:
    """A test's looks share one true value, so their chances are multiplied for each value, and then summed."""
    product, rarities, unexplained, left = [1.0] * len(test["weights"][0]), [], False, iter(looks)
    for sensor in test["sensors"]:
        chances, read = sensor["chances"], []
        for look in itertools.islice(left, sensor["looks"]):
            place = _reading(test, sensor, "" if look is None else str(look).strip())
            if place is None or not any(chances[place]):
                unexplained = unexplained or place != len(chances) - 1
            else:
                read.append(place)
        rarities += [sensor["rarity"][place] for place in read]
        for value in range(len(product) if read else 0):
            repeated = chances[read[0]][value] * (len(set(read)) == 1)
            apart = math.prod(chances[place][value] for place in read)
            product[value] *= (1 - sensor["persistence"]) * apart + sensor["persistence"] * repeated
    likelihoods, count = [_dot(row, product) for row in test["weights"]], sum(each["looks"] for each in test["sensors"])
    best, nothing = max(likelihoods), [0.0] * len(likelihoods)
    if not best:
        return _Evidence(nothing, nothing, True, len(looks) == count)
    rarity = [each / count for each in _total([nothing, *rarities])]
    return _Evidence([_log(each / best) for each in likelihoods], rarity, unexplained, len(looks) == count)


def _reading(test: dict[str, Any], sensor: dict[str, Any], text: str) -> int | None:
    """Its row of the sensor's chances, of which the last is for a blank. None if the sensor cannot give it."""
    blank, missing = len(sensor["chances"]) - 1, text.casefold() in MODEL["blanks"]
    if not test["edges"]:
        states = test["states"]
        alike = {place for name, place in states.items() if _key(name) == _key(text)}
        if text in states or len(alike) == 1:
            return int(states[text] if text in states else alike.pop())
        return blank if missing or _key(text) in map(_key, test["placeholders"]) else None
    try:
        value = math.nan if missing else float(text)
    except ValueError:
        raise ValueError(f"The {test['name']!r} of {text!r} is not a plain number.") from None
    if math.isnan(value) or value in test["placeholders"]:
        return blank
    edges, (low, high) = test["edges"], sensor["span"]
    if not low - 1e-12 * abs(low) <= value <= high + 1e-12 * abs(high):
        if not test["open"] or math.isinf(value) or value in MODEL["usual placeholders"] or value < -1e30:
            return None
        value = min(max(value, low), high)
    if not test["periodic"]:
        return bisect.bisect_right(edges, value) - int(value == edges[-1])
    if not edges[0] <= value <= edges[-1]:
        value = edges[0] + (value - edges[0]) % (edges[-1] - edges[0])
    return bisect.bisect_right(edges[1:-1], value)


def _key(label: str) -> str:
    """Alike for labels that differ only in case, in spacing, or as 2 and 2.0 do."""
    text = " ".join(unicodedata.normalize("NFKC", label).split())
    whole = re.fullmatch(r"\+?(-?(?:0|[1-9]\d*))(?:\.0*)?", text)
    return whole[1] if whole else re.sub(r"\.$", "", text.casefold())


def _winners(scores: Row) -> list[int]:
    """The outcomes of least expected loss. One past the classes is "no decision"."""
    weights, tie = MODEL["losses"], MODEL["tie"]
    if MODEL["miss costs"]:
        last_resort = [-1e6 if score > -math.inf else -math.inf for score in scores]
        merits = [scores[n] + math.log(max(row)) if max(row) else last_resort[n] for n, row in enumerate(weights)]
    else:
        likelihoods = _relative(scores)
        losses = [1e-290 + _dot(list(column), likelihoods) for column in zip(*weights)]
        losses = [loss * (1 + 2 * tie * (likelihoods[n : n + 1] == [0])) for n, loss in enumerate(losses)]
        merits = [-loss / min(losses) for loss in losses]
    return [place for place, merit in enumerate(merits) if merit >= max(merits) - tie]


def _following(found: list[_Evidence]) -> list[str]:
    plan = MODEL["plan"]
    steps = {"graph": _along_the_graph, "table": _by_the_table, "limits": _by_the_limits}[plan["form"]](plan, found)
    for step in steps:
        if waiting := [MODEL["tests"][test]["name"] for test in sorted(step) if not found[test].done]:
            return waiting
    return []


def _letter(plan: dict[str, Any], found: list[_Evidence], test: int) -> int:
    """A plan tells apart only so many readings of a test. This is the one whose evidence is most alike."""
    roots = [math.exp(each / 2) for each in found[test].scores]
    likeness = [_dot(roots, each) for each in plan["directions"][test]]
    return likeness.index(max(likeness))


def _along_the_graph(plan: dict[str, Any], found: list[_Evidence]) -> Iterator[list[int]]:
    node = plan["root"]
    while node >= 0:
        test, *children = plan["nodes"][node]
        yield [test]
        node = children[_letter(plan, found, test)]


def _by_the_limits(plan: dict[str, Any], found: list[_Evidence]) -> Iterator[list[int]]:
    scores = [0.0] * len(plan["prior"])
    for stage, limits in zip(plan["stages"], plan["limits"]):
        belief = _times(_relative(scores), plan["prior"])
        risks = [_dot(row, belief) / max(sum(belief), 1e-300) for row in plan["stakes"]]
        if min(risks) <= limits[risks.index(min(risks))]:
            return
        yield stage
        scores = _total([scores, *(found[test].scores for test in stage)])


def _by_the_table(plan: dict[str, Any], found: list[_Evidence]) -> Iterator[list[int]]:
    """After a blank that the table does not expect, it is worked out afresh."""
    joint, belief, unexpected = 0, plan["prior"], False
    for number, stage in enumerate(plan["stages"]):
        if not (_value(plan, number, belief)[1] if unexpected else plan["going"][number][joint] == "1"):
            return
        yield stage
        for test in stage:
            letter, chances = _letter(plan, found, test), plan["chances"][test]
            joint, unexpected = joint * len(chances) + letter, unexpected or letter == len(chances)
            belief = _times(belief, chances[letter]) if letter < len(chances) else belief


def _value(plan: dict[str, Any], number: int, belief: Row) -> tuple[float, bool]:
    """The least expected cost from before a stage, and whether that is by making it."""
    stopping = min(_dot(row, belief) for row in plan["stakes"])
    if number == len(plan["stages"]) or (going := sum(belief) * plan["costs"][number]) >= stopping:
        return stopping, False
    for letters in itertools.product(*(plan["chances"][test] for test in plan["stages"][number])):
        going += _value(plan, number + 1, _times(belief, *letters))[0]
    return (going, True) if going < stopping * (1 - 1e-12) else (stopping, False)


def _by_class(logs: Row) -> Row:
    parts = [logs[start:end] for start, end in MODEL["subtypes"]]
    return [max(each) + _log(sum(_relative(each))) for each in parts]


def _relative(logs: Row) -> Row:
    top = max(logs)
    return [math.exp(each - top) if each > -math.inf else 0.0 for each in logs]


def _log(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf


def _total(rows: list[Row]) -> Row:
    return [sum(each) for each in zip(*rows)]


def _times(*rows: Row) -> Row:
    return [math.prod(each) for each in zip(*rows)]


def _dot(first: Row, second: Row) -> float:
    return sum(_times(first, second))


def _load(packed: str) -> None:
    MODEL.update(json.loads(zlib.decompress(base64.b64decode(packed))))
