"""Giving a study the costs of a price list."""

import difflib
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from classifier.files.tables.cells import BLANK, label_key, positions
from classifier.model.sensors import Sensor
from classifier.model.sources import TableFile
from classifier.support import limits
from classifier.support.errors import StudyError, counted, listing, quoted, unknown
from classifier.workspace.edits import restructuring
from classifier.workspace.edits.base import Operation, Workpiece, member_names
from classifier.workspace.edits.members import hold_sides, new_name, unused
from classifier.workspace.edits.restructuring import Document

if TYPE_CHECKING:
    from classifier.files.price_list import Entry, PriceList


def paste_prices(work: Workpiece) -> str:
    """The field holds the text, and the value says whether a plain price is for each use."""
    from classifier.files import price_list
    from classifier.files.tables.reading import parse

    if not (content := work.fields.get("text", "").encode()).strip():
        raise StudyError("There is nothing to paste. Copy a test’s name and its price on each row.")
    table = parse(content, TableFile(file="pasted.txt", sha256=hashlib.sha256(content).hexdigest()))
    return _priced(work, price_list.read(work.study, table, bool(work.value)))


def set_prices(work: Workpiece) -> str:
    """The value is a price list that has been read."""
    from classifier.files.price_list import PriceList

    return _priced(work, PriceList.checked(work.value))


def _priced(work: Workpiece, prices: PriceList) -> str:
    hold_sides(work)
    remarks = [
        *_without_placeholders(work, prices),
        *_regrouped(work, [each for each in prices.entries if each.test and each.suite]),
    ]
    for each in prices.entries:
        _target(work.document, each).update(
            {field: each.costs[field] for field in ("cost", "use_cost") if field in each.costs}
        )
        _target(work.document, each)["resources"].update(each.resources)
    listed = {each.test for each in prices.entries if each.test and (each.costs or each.resources)}
    if absent := [test for test in work.study.test_names if test not in listed]:
        remarks.append(f"It has no price for {listing(absent, 'or', 4)}, so nothing changed there.")
    if prices.ignored:
        remarks.append(f"Columns not used: {listing(prices.ignored, most=4)}.")
    fields = {field for each in prices.entries for field in each.costs}
    kinds = listing(words for field, words in (("cost", "purchase"), ("use_cost", "each use")) if field in fields)
    return " ".join([f"Priced {counted(len(listed), 'test')}{f', for {kinds}' * bool(kinds)}.", *remarks])


def _makers(document: Document, test: str | None) -> list[Document]:
    return [suite for suite in document["suites"] if test in suite["sensors"]]


def _suite(document: Document, name: str) -> Document | None:
    names = member_names(document["suites"])
    place = names.index(name) if name in names else positions([name], names)[0]
    return None if place == BLANK else document["suites"][place]


def _regrouped(work: Workpiece, entries: list[Entry]) -> Iterator[str]:
    """A group is a suite. A test's only sensor moves to it, and the suite that it leaves lives on as a design."""
    document, left, groups = work.document, dict[str, str](), defaultdict[str | None, set[str]](set)
    for each in entries:
        groups[each.test].add(label_key(each.suite))
    limits.require_at_most(len(set[str]().union(*groups.values())), limits.SUITES, "groups of prices")
    for each in entries:
        assert each.suite is not None
        group, makers = _suite(document, each.suite), _makers(document, each.test)
        if group in makers:
            continue
        if len(makers) != 1 or len(groups[each.test]) > 1:
            raise StudyError(
                f"Suite {quoted(each.suite)} has no sensor for {quoted(each.test)}. "
                "Add one under Costs on Study, or name another."
            )
        if group is None:
            name = new_name(work, "suites", (), each.suite)
            for near in difflib.get_close_matches(name, [suite.name for suite in work.study.suites], 1, 0.9):
                raise StudyError(
                    f"There is no suite {quoted(name)}. Did you mean {quoted(near)}? If not, add it first."
                )
            document["suites"].append(group := {"name": name, "sensors": {}, "resources": {}})
        if (old := makers[0]["name"]) not in left:
            left[old] = _kept_as_a_design(document, makers[0])
        restructuring.move_sensor(document, str(each.test), old, group["name"])
    if added := [quoted(each["name"]) for each in document["suites"][len(work.study.suites) :]]:
        yield f"New suites: {listing(added, most=6)}."
    for old, design in left.items():
        if emptied := not restructuring.at(document, ("suites", old, "sensors")):
            restructuring.remove(document, ("suites", old))
        fate = ", which is now empty and is deleted" * emptied
        yield f"Sensors moved to their groups from {quoted(old)}{fate}. The design {quoted(design)} has them all."


def _without_placeholders(work: Workpiece, prices: PriceList) -> Iterator[str]:
    """Fitting gives each test a cost of 1, which would otherwise be added to real use costs."""
    sensors = [each for each in work.study.priced if isinstance(each, Sensor)]
    fields = {field for each in prices.entries for field in each.costs}
    if work.study.data and fields == {"use_cost"} and all(each.cost == 1 for each in sensors):
        for suite in work.document["suites"]:
            for sensor in suite["sensors"].values():
                for each in (sensor, *sensor["grades"].values()):
                    each["cost"] = 0
        yield "The purchase costs of 1 that the tests started with are cleared."


def _kept_as_a_design(document: Document, suite: Document) -> str:
    name = unused("All tests", member_names([*document["suites"], *document["designs"]]))
    document["designs"].append({"name": name, "uses": dict.fromkeys(suite["sensors"], suite["name"])})
    restructuring.repoint(document, suite["name"], name, "design")
    return name


def _target(document: Document, entry: Entry) -> Document:
    group = _suite(document, entry.suite) if entry.suite else None
    if entry.test is None:
        if group is None:
            raise unknown("suite", entry.suite, member_names(document["suites"]))
        return group
    if len(makers := [group] if group else _makers(document, entry.test)) != 1:
        remedy = "Say which suite’s the price is, in a column called Suite." if makers else "Add one first."
        raise StudyError(f"{quoted(entry.test)} has {counted(len(makers), 'sensor')}. {remedy}")
    sensor: Document = makers[0]["sensors"][entry.test]
    grades = {"standard": sensor} | {name.casefold(): each for name, each in sensor["grades"].items()}
    if (grade := (entry.grade or "standard").casefold()) not in grades:
        raise unknown(f"sensor for {quoted(entry.test)} of grade", entry.grade, sensor["grades"])
    return grades[grade]


OPERATIONS: tuple[Operation, ...] = (paste_prices, set_prices)
