"""What differs between two studies, in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from classifier import typed
from classifier.schema import place_name
from classifier.study import Study


@dataclass(frozen=True)
class Change:
    place: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.place}: {self.before} → {self.after}"


def changes(before: Study, after: Study) -> list[Change]:
    """Members are matched by name, so a rename shows as one removal and one addition."""
    return list(_changes(before.model_dump(mode="json"), after.model_dump(mode="json"), ()))


def _changes(old: Any, new: Any, path: tuple[str, ...]) -> Iterator[Change]:
    if old == new:
        return
    if _are_members(old) and _are_members(new):
        old, new = ({each["name"]: each for each in members} for members in (old, new))
        kept = [[name for name in members if name in old and name in new] for members in (old, new)]
        if kept[0] != kept[1]:
            yield Change(f"Order of the {path[-1]}", _text(kept[0]), _text(kept[1]))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), (*path, key))
    else:
        yield Change(place_name(path), _text(old), _text(new))


def _are_members(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) and "name" in each for each in value)


def _text(value: Any) -> str:
    match value:
        case None | "" | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case dict():
            return "present"
        case list():
            return ("; " if isinstance(value[0], list) else ", ").join(map(_text, value))
        case float():
            return typed.shown(value)
    return str(value)
