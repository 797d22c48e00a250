"""Which tab last changed each part of a draft, so that an edit is refused only if it would undo an unseen one."""

import json
from collections.abc import Sequence

from classifier.model.places import place_name
from classifier.support.errors import StudyError
from classifier.workspace.differences import Difference

_MOST_KEPT = 1000


class Journal:
    def __init__(self, stored: str | None) -> None:
        self._entries: list[tuple[list[str | int], int, str]] = json.loads(stored or "[]")  # Path, version and tab.

    def refuse_conflicts(self, tab: str, seen: int, made: Sequence[Difference]) -> None:
        """`seen` is the version that the tab was showing."""
        for theirs in (path for path, version, other in self._entries if version > seen and other != tab):
            for mine in ([*each.path] for each in made):
                if all(first == second for first, second in zip(mine, theirs, strict=False)):
                    place = place_name([step for step in max(mine, theirs, key=len) if step != ""])
                    raise StudyError(
                        f"{place}: another tab had just changed this, so your edit was not made. Make it again if it "
                        "should win."
                    )

    def after(self, tab: str, version: int, made: Sequence[Difference]) -> str:
        """To store."""
        paths = dict.fromkeys(each.path if len(made) < _MOST_KEPT / 4 else each.path[:2] for each in made)
        kept = [entry for entry in self._entries if tuple(entry[0]) not in paths]
        return json.dumps([*kept, *((path, version, tab) for path in paths)][-_MOST_KEPT:])
