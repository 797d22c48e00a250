"""Answers that are remembered by all that they were computed from."""

from collections.abc import Callable, Collection
from functools import cached_property
from operator import attrgetter
from typing import Any

from classifier.model.study import Study
from classifier.support.memo import Memo, digest

# Sections that most answers do not read, so that editing one need not compute them again. Work that does not ask
# for one is not given it, and so cannot leave a stale answer. Any new section is in every key until it is named here.
_ON_REQUEST = (
    *("name", "question", "object_name", "notes", "cost_unit", "designs", "comparison", "report"),
    *("simulation", "requirements", "doubt", "spatial", "points", "survey"),
)

results, answers, rows, searches = Memo(128), Memo(48), Memo(3), Memo(2)
surveys, maps = Memo(3), Memo(3)


class StudyCache:
    def __init__(self, study: Study, absent_tables: Collection[str]) -> None:
        self._whole, self._absent_tables = study, [*absent_tables]

    def study(self, reading: Collection[str] = ()) -> Study:
        """With the sections on request at their defaults, except for what it is reading: "doubt", or "doubt.worse"."""
        defaults = {name: Study.model_fields[name].default for name in _ON_REQUEST if name not in reading}
        for section, field in (each.split(".") for each in reading if "." in each):
            defaults[section] = defaults[section].model_copy(
                update={field: getattr(getattr(self._whole, section), field)}
            )
        return self._whole.model_copy(update=defaults)

    @cached_property
    def _common_key(self) -> str:
        return digest(self.study(), self._absent_tables)

    def key(self, *arguments: object, reading: Collection[str] = ()) -> str:
        return digest(self._common_key, [attrgetter(name)(self._whole) for name in reading], arguments)

    def answer[Value](
        self, compute: Callable[..., Value], *arguments: object, reading: Collection[str] = (), **helpers: Any
    ) -> Value:
        """Of `compute(study, *arguments, **helpers)`. Helpers, such as a progress or its rows, are not keyed."""
        key = self.key(compute, *arguments, reading=reading)
        return answers.get(key, lambda: compute(self.study(reading), *arguments, **helpers))

    def has(self, compute: Callable[..., object], *arguments: object, reading: Collection[str] = ()) -> bool:
        return answers.peek(self.key(compute, *arguments, reading=reading)) is not None


def answer[Value](compute: Callable[..., Value], *arguments: object) -> Value:
    """Of a function of its arguments alone."""
    return answers.get(digest(compute, arguments), lambda: compute(*arguments))
