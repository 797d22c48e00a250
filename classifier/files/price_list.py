"""A price list: a row for each test, with its costs and any group that shares one."""

import math
import re
from collections.abc import Iterator, Sequence

from pydantic import Field

from classifier.files.tables.cells import BLANK, is_error, is_missing, label_key, positions, quantity
from classifier.files.tables.columns import Column, QuestionError
from classifier.files.tables.reading import DataTable
from classifier.model.schema import Amount, Name, Section
from classifier.model.study import Study
from classifier.support import limits, typed
from classifier.support.errors import StudyError, listing, quoted, unknown

# What a column holds, by the words of its name. The first that fits wins.
_NAMES = {"group": r"suites?|groups?|panel", "grade": r"grade"}
_PRICES = {
    "discounted": r".*\b(discount\w*|marginal|reduced)\b.*",
    "shared": r".*\b(shared|common|group|suite|setup|set up)\b.*",
    "cost": r".*\b(purchase|buy|capital|acquisition)\b.*",
    "use_cost": r".*\b(use|usage|each|per|running)\b.*",
    "price": r".*\b(costs?|prices?|fees?|amount|charge)\b.*|column \d+",
}
_TOTALS = ("total", "totals", "sum", "grand total")
_UNITS = ("unit", "units", "currency")


class Entry(Section):
    """One sensor's amounts or, with no test, what a suite's sensors share."""

    test: Name | None = None
    suite: Name | None = None
    grade: Name | None = None
    costs: dict[str, Amount] = Field(default_factory=dict)  # By the field that each sets.
    resources: dict[Name, Amount] = Field(default_factory=dict)


class PriceList(Section):
    entries: tuple[Entry, ...]
    ignored: tuple[str, ...] = ()  # Columns.


def read(study: Study, table: DataTable, per_use: bool) -> PriceList:
    """`per_use` says what a price is for, where its column's name does not."""
    limits.require_at_most(len(table.lines), limits.PRICE_ROWS, "rows of prices")
    tests = max(table.columns, key=lambda column: (column.places(study.test_names)[0] != BLANK).sum())
    if (tests.places([*study.test_names, *study.design_names])[0] == BLANK).all():
        names = listing(map(quoted, study.test_names), "or", 4)
        raise StudyError(f"No column of the prices names a test. Give one with names such as {names}.")
    resources = {name: column for name in study.resource_names if (column := table.find(name))}
    roles = _roles([column for column in table.columns if column is not tests and column not in resources.values()])
    if not resources and not roles.keys() & {"cost", "use_cost", "price"}:
        raise StudyError(
            f"None of the columns {listing(map(quoted, table.names), 'or', 6)} holds prices. Name one Price, "
            "Purchase cost or Use cost."
        )
    used, entries = (tests, *roles.values(), *resources.values()), list[Entry]()
    # A test's own name is never taken for a blank, though sodium's is "Na".
    known = [None if place == BLANK else study.test_names[place] for place in tests.places(study.test_names)[0]]
    has_units = not known[0] and _are_units(_text(tests, 0), roles.get("group"), used[1:])
    for row in range(has_units, len(known)):
        try:
            entries += _entries(study, row, known[row], _text(tests, row), roles, resources, per_use)
        except StudyError as error:
            raise StudyError(f"Row {table.lines[row]} of the prices: {error}") from None
    return PriceList(entries=_agreed(entries), ignored=tuple(each.name for each in table.columns if each not in used))


def _roles(columns: Sequence[Column]) -> dict[str, Column]:
    roles: dict[str, Column] = {}
    for column in columns:
        words = re.sub(r"[\W_]+", " ", column.name).strip().casefold()
        unnamed = "group" if re.fullmatch(r"column \d+", words) and not column.numeric else None
        role = unnamed or next((role for role, name in (_NAMES | _PRICES).items() if re.fullmatch(name, words)), None)
        if role in roles:
            raise StudyError(
                f"The columns {quoted(roles[role].name)} and {quoted(column.name)} seem to hold the same thing. Keep "
                "one, or name them Purchase cost and Use cost."
            )
        roles |= {role: column} if role else {}
    return roles


def _are_units(name: str | None, group: Column | None, columns: Sequence[Column]) -> bool:
    """Whether the first row only says what the amounts are in, such as "EUR"."""
    unnamed = (name is None or label_key(name) in _UNITS) and _text(group, 0) is None
    return unnamed and not any(quantity(str(column.cells[0])) for column in columns)


def _text(column: Column | None, row: int) -> str | None:
    cell = column.cells[row] if column else ""
    cell = typed.shown(cell) if isinstance(cell, float) else cell.strip()
    return None if is_missing(cell) else cell


def _amount(column: Column, row: int) -> float | None:
    if is_missing(text := str(column.cells[row])) and not is_error(text):
        return None
    try:
        value = float(column.numbers[row])
    except QuestionError:
        raise StudyError(
            f"The amounts in column {quoted(column.name)} could have thousands or decimals. Write thousands without "
            "a mark, or give one amount a fourth decimal."
        ) from None
    if not 0 <= value < math.inf:
        raise StudyError(f"{quoted(text)} in column {quoted(column.name)} is not an amount. Write a number, 0 or more.")
    return value


def _known(name: str | None, names: Sequence[str]) -> str | None:
    place = positions([name], names)[0] if name else BLANK
    return None if place == BLANK else names[place]


def _entries(
    study: Study,
    row: int,
    test: str | None,
    name: str | None,
    roles: dict[str, Column],
    resources: dict[str, Column],
    per_use: bool,
) -> Iterator[Entry]:
    group, suites = _text(roles.get("group"), row), [each.name for each in study.suites]
    plain = "use_cost" if per_use else "cost"
    if test is None and name:
        if label_key(name) in _TOTALS:
            return
        if not _known(name, [*suites, group or "", "Shared cost", "Shared"]):
            raise unknown("test", name, study.test_names)
        group = group or _known(name, suites)
    amounts = {role: found for role in _PRICES if role in roles and (found := _amount(roles[role], row)) is not None}
    used = {each: found for each, column in resources.items() if (found := _amount(column, row)) is not None}
    costs = {
        plain if role == "price" else role: amounts[role] for role in ("price", "cost", "use_cost") if role in amounts
    }
    field, suite = next(iter(costs)) if len(costs) == 1 else plain, _known(group, suites) or group
    shared = amounts.get("shared")
    if "discounted" in amounts and field in costs and (suite or amounts["discounted"] != costs[field]):
        shared, costs[field] = round(costs[field] - amounts["discounted"], 9), amounts["discounted"]
        if shared < 0:
            raise StudyError("Its discounted price is above its full one. Check the two columns.")
    if suite is None and (shared or (test is None and costs)):
        raise StudyError("It has a shared cost, and no group to share it. Name one in a column called Group.")
    if test or costs or used:
        yield Entry(test=test, suite=suite, grade=_text(roles.get("grade"), row), costs=costs, resources=used)
    if suite and shared is not None:
        yield Entry(suite=suite, costs={field: shared})


def _agreed(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """A group's shared cost may be given on each of its rows, if they agree to within their rounding."""
    stated: dict[tuple[str | None, ...], float] = {}
    for each in entries:
        for field, amount in each.costs.items():
            first = stated.setdefault((each.test, each.suite and label_key(each.suite), each.grade, field), amount)
            if not math.isclose(first, amount, rel_tol=0 if each.test else 0.01):
                what = quoted(each.test) if each.test else f"what the group {quoted(each.suite)} shares"
                raise StudyError(f"The prices give both {first:g} and {amount:g} for {what}. Keep one.")
    return tuple(entries)
