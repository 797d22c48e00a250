"""A study's document as TOML, one histogram or sensor a line, with an earlier text's comments carried over."""

import json
import re
from collections.abc import Iterator
from typing import Any

from classifier.files.toml_comments import Comments, Place, carried_over

# Tables keyed by users' names, whose entries go one to a line.
_BY_NAME = (
    "histograms",
    "subtypes",
    "sensors",
    "uses",
    "swaps",
    "classes",
    "tests",
    "least_detection",
    "greatest_false_alarm",
    "forced",
    "settings",
    "stamps",
    "copies",
    "losses",
    "miss_costs",
    "no_decision",
    "resources",
    "limits",
    "capacity",
    "tolls",
)


def write(document: dict[str, Any], original: str = "") -> str:
    placed = [*_lines(document, ())]
    comments = carried_over(original, document, {place for place, _ in placed}) if "#" in original else {}
    lines: list[str] = []
    for place, line in placed:
        found = comments.get(place, Comments())
        if line.startswith("[[") or (line.startswith("[") and len(place) == 1):
            lines.append("")
        lines += filter(None, [*found.above, f"{line}  {found.beside}".strip()])
    if closing := comments.get(()):
        lines += ["", *closing.above]
    return "\n".join(lines) + "\n"


def _is_section(value: Any) -> bool:
    return bool(value) and isinstance(value[0] if isinstance(value, list) else value, dict)


def _lines(table: dict[str, Any], place: Place) -> Iterator[tuple[Place, str]]:
    by_name = len(place) > 1 and place[-1] in _BY_NAME
    sections = {} if by_name else {key: value for key, value in table.items() if _is_section(value)}
    for key, value in table.items():
        if by_name and place[-1] == "histograms" and isinstance(value, dict):
            yield (*place, key), ""  # Any comment on the class goes above its subtypes' lines.
            for subtype, weights in value.items():
                yield (*place, key, subtype), f"{_text(key)}.{_text(subtype)} = {_text(weights)}"
        elif key not in sections:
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
    # JSON's escapes are TOML's too, but TOML forbids a bare DEL.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
