"""Which of a table's columns hold the looks at each test of a design."""

import re

from classifier.data import recipes
from classifier.files.tables.cells import label_key
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.model.uses import each_look
from classifier.support import units
from classifier.support.errors import StudyError, counted, quoted

_NUMBERED = re.compile(r"(.*?)[\s_.,#(-]*(?:look[\s_]*)?(\d{1,2})\)?", re.IGNORECASE)


def of_design(study: Study, design: Design, table: DataTable, given: recipes.Columns) -> dict[str, list[Column]]:
    """For the tests that have any. A list in `given` names each look's."""
    lists = {t: each for t, each in given.items() if isinstance(each, list | tuple)} if hasattr(given, "items") else {}  # type: ignore[union-attr]
    given = {**given, **{test: each[0] if each else None for test, each in lists.items()}} if given and lists else given
    recipes.require_convertible(study, table, given)
    firsts, found = recipes.columns_for(study, table, given), {}
    for test, use in design.items():
        columns, looks = [firsts[test]] if test in firsts else [], len(each_look(use))
        if test in lists:
            columns = [*map(table.column, lists[test])]
        elif looks > 1 and (columns or test not in (given or {})):
            others = [column for name, column in firsts.items() if name != test]
            names = [test, *(_stem(column.name)[0] for column in columns)]
            columns = [*dict.fromkeys([*columns, *(each for each in numbered(table, names) if each not in others)])]
        if len(columns) > looks:
            raise StudyError(
                f"There are {len(columns)} columns for {quoted(test)}, and this design takes {counted(looks, 'look')} "
                "at it. Give it more looks, or remove a column."
            )
        found[test] = columns
    return {test: columns for test, columns in found.items() if columns}


def _stem(name: str) -> tuple[str, int | None]:
    found = _NUMBERED.fullmatch(name) or _NUMBERED.fullmatch(units.in_name(name)[0])
    return (units.in_name(found[1])[0], int(found[2])) if found else (units.in_name(name)[0], None)


def numbered(table: DataTable, names: list[str]) -> list[Column]:
    """Such as "Ring 2", "Ring (2)" and "ring_look_2", in the order of their numbers."""
    keys = {label_key(name.replace("_", " ")) for name in names}
    stems = [(column, *_stem(column.name)) for column in table.columns]
    own = [(n, column) for column, stem, n in stems if n is not None and label_key(stem.replace("_", " ")) in keys]
    return [column for _, column in sorted(own, key=lambda each: each[0])]
