"""Finding a TOML text's comments, and the lines of a changed document that they now belong to."""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

Place = tuple[str | int, ...]


@dataclass
class Comments:
    above: list[str] = field(default_factory=list)
    beside: str = ""


_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\r\n]*|[\[\]{}=\n]''', re.DOTALL
)


def _statements(text: str) -> Iterator[tuple[str, Comments]]:
    """Each header, or the key of each assignment, of a valid TOML text, with its comments."""
    comments, depth, start, end = Comments(), 0, 0, None
    text += "\n"
    for token in _TOKEN.finditer(text):
        mark = token[0][0]
        depth += (mark in "[{") - (mark in "]}")
        if mark in "=#\n" and end is None:
            end = token.start()
        if mark == "#" and depth == 0 and text[start:end].strip():
            comments.beside = token[0]
        elif mark == "#":
            comments.above.append(token[0])
        elif mark == "\n" and depth == 0:
            if statement := text[start:end].strip():
                yield statement, comments
                comments = Comments()
            start, end = token.end(), None
    yield "", comments


def _key_path(key: str) -> list[str]:
    path, node = [], tomllib.loads(f"{key} = 0")
    while isinstance(node, dict):
        [(step, node)] = node.items()
        path.append(step)
    return path


def _commented_places(text: str) -> Iterator[tuple[Place, Comments]]:
    section: Place = ()
    counts: dict[Place, int] = {}
    for statement, comments in _statements(text):
        if statement.startswith("["):
            path, section = _key_path(statement.strip("[]")), ()
            for depth, step in enumerate(path, 1):
                section += (step,)
                if depth == len(path) and statement.startswith("[["):
                    counts[section] = counts.get(section, -1) + 1
                section += (counts[section],) if section in counts else ()
        if comments.above or comments.beside:
            key = () if statement[:1] in "[" else _key_path(statement)
            yield (*section, *key) if statement else (), comments


def carried_over(original: str, document: dict[str, Any], written: Collection[Place]) -> dict[Place, Comments]:
    """Comments by the line that they now belong to. They follow a moved or renamed member, and none is lost."""
    before = tomllib.loads(original)
    carried: dict[Place, Comments] = {}
    for old_place, comments in _commented_places(original):
        place = _followed(old_place, before, document)
        while place and place not in written:
            place = place[:-1]
        target = carried.setdefault(place, Comments())
        target.above += comments.above
        if len(place) == len(old_place):
            target.beside = comments.beside
        elif comments.beside:
            target.above.append(comments.beside)
    return carried


def _followed(place: Place, old: Any, new: Any) -> Place:
    """As much of a place in the old document as the new one still has."""
    if not place or not isinstance(new, type(old)):
        return ()
    step = place[0]
    old_names, new_names = (
        [each.get("name") for each in table] if isinstance(table, list) else [*table] for table in (old, new)
    )
    name = old_names[step] if isinstance(step, int) else step
    if name not in new_names:
        gone = [each for each in old_names if each not in new_names]
        added = [each for each in new_names if each not in old_names]
        if len(gone) != len(added):
            return ()
        name = added[gone.index(name)]
    new_step = new_names.index(name) if isinstance(step, int) else name
    return (new_step, *_followed(place[1:], old[step], new[new_step]))
