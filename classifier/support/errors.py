"""The one error that bad input raises, and the wording of its messages."""

import difflib
from collections.abc import Iterable


class StudyError(ValueError):
    """Bad input. The message names the place, the value and the remedy."""


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = f'"{value}"' if isinstance(value, str) else f"{value:.12g}" if type(value) is float else str(value)
    return text if len(text) <= 70 else text[:67] + "…"


def listing(items: Iterable[str], last: str = "and", most: int = 12) -> str:
    """Items as a phrase: "a, b and c"."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def unknown(kind: str, name: object, known: Iterable[str]) -> StudyError:
    """The error for a name that refers to nothing, with the likely remedy."""
    names = list(known)
    if close := difflib.get_close_matches(str(name)[:100], names, n=1):
        remedy = f"Did you mean {quoted(close[0])}?"
    elif names:
        remedy = f"Use {listing(map(quoted, names), 'or')}."
    else:
        remedy = "Add it first."
    return StudyError(f"There is no {kind} {quoted(name)}. {remedy}")
