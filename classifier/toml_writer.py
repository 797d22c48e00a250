"""A study's document as TOML, one histogram or sensor a line, with an earlier text's comments carried over."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import tomlkit

# Tables keyed by users' names, whose entries go one to a line.
_BY_NAME = (
    "histograms",
    "sensors",
    "uses",
    "swaps",
    "classes",
    "tests",
    "least_detection",
    "greatest_false_alarm",
    "forced",
    "settings",
)

Place = tuple[str | int, ...]


@dataclass
class _Comments:
    above: list[str] = field(default_factory=list)
    beside: str = ""


def write(document: dict[str, Any], original: str = "") -> str:
    comments = _carried_comments(original, document) if "#" in original else {}
    lines: list[str] = []
    for place, line in _lines(document, ()):
        found = comments.get(place, _Comments())
        if line.startswith("[[") or (line.startswith("[") and len(place) == 1):
            lines.append("")
        lines += [*found.above, f"{line}  {found.beside}" if found.beside else line]
    if closing := comments.get(()):
        lines += ["", *closing.above]
    return "\n".join(lines) + "\n"


def _is_section(value: Any) -> bool:
    return bool(value) and isinstance(value[0] if isinstance(value, list) else value, dict)


def _lines(table: dict[str, Any], place: Place) -> Iterator[tuple[Place, str]]:
    by_name = len(place) > 1 and place[-1] in _BY_NAME
    sections = {} if by_name else {key: value for key, value in table.items() if _is_section(value)}
    for key, value in table.items():
        if key not in sections:
            yield (*place, key), f"{_text(key) if by_name else key} = {_text(value)}"
    for key, value in sections.items():
        header = ".".join(step for step in (*place, key) if isinstance(step, str))
        members = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, member in members:
            inner = (*place, key) if index is None else (*place, key, index)
            yield inner, f"[{header}]" if index is None else f"[[{header}]]"
            yield from _lines(member, inner)


def _text(value: Any) -> str:
    match value:
        case str():
            return _string(value)
        case bool():
            return str(value).lower()
        case list():
            return f"[{', '.join(map(_text, value))}]"
        case dict():
            pairs = (f"{key if _is_bare(key) else _string(key)} = {_text(each)}" for key, each in value.items())
            return f"{{ {', '.join(pairs)} }}" if value else "{}"
    return repr(value).removesuffix(".0")


def _is_bare(key: str) -> bool:
    return re.fullmatch(r"[A-Za-z_]+", key) is not None


def _string(text: str) -> str:
    # tomlkit writes the escape character as TOML 1.1 does, which tomllib cannot read.
    return '"' + "\\u001b".join(tomlkit.string(part).as_string()[1:-1] for part in text.split("\x1b")) + '"'


_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|\#[^\r\n]*|[\[\]{}=\n]''', re.DOTALL
)


def _statements(text: str) -> Iterator[tuple[str, _Comments]]:
    """Each header, or the key of each assignment, of a valid TOML text, with its comments."""
    comments, depth, start, end = _Comments(), 0, 0, None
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
                comments = _Comments()
            start, end = token.end(), None
    yield "", comments


def _key_path(key: str) -> list[str]:
    path, node = [], tomllib.loads(f"{key} = 0")
    while isinstance(node, dict):
        [(step, node)] = node.items()
        path.append(step)
    return path


def _commented_places(text: str) -> Iterator[tuple[Place, _Comments]]:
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


def _carried_comments(original: str, document: dict[str, Any]) -> dict[Place, _Comments]:
    """Comments by the line that they now belong to. They follow a moved or renamed member, and none is lost."""
    before, written = tomllib.loads(original), {place for place, _ in _lines(document, ())}
    carried: dict[Place, _Comments] = {}
    for old_place, comments in _commented_places(original):
        place = _followed(old_place, before, document)
        while place and place not in written:
            place = place[:-1]
        target = carried.setdefault(place, _Comments())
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
