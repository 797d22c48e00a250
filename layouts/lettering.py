"""Fitting text into a width: measuring it, breaking it into lines, and cutting names so that they stay distinct.

Widths are in ems, which are multiples of the font's size.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

# Inter's letters, in groups of about one width.
_LETTER_WIDTHS = {" .,:;!'’iIjl": 0.28, 'frt()[]{}|/\\"': 0.37, "-_*1": 0.47, "cksvxyz": 0.55, "mwM%…": 0.9, "W@—": 1.0}
_CAPITAL_WIDTH, _USUAL_WIDTH = 0.72, 0.61
_UNBROKEN = re.compile(r"[^ _/-]*[ _/-]+|[^ _/-]+")  # A word, with the marks after which a line may end.
_PART = re.compile(r"[^\W_]{1,14}[\W_]{0,3}|[\W_]{1,14}")  # A word, or a piece of a very long one.


@cache
def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    usual = _CAPITAL_WIDTH if letter.isupper() else _USUAL_WIDTH
    return next((width for letters, width in _LETTER_WIDTHS.items() if letter in letters), usual)


def width(text: str) -> float:
    return sum(map(_letter_width, text))


def widest_word(text: str) -> float:
    return max((width(word.rstrip()) for word in _UNBROKEN.findall(text)), default=0)


@lru_cache(maxsize=4096)
def lines(text: str, room: float) -> tuple[str, ...]:
    """All of the text. A word is broken only if it is wider than a line."""
    filled, used = [""], 0.0
    for word in _UNBROKEN.findall(text):
        for piece in [word] if width(word.rstrip()) <= room else word:
            if used and used + width(piece.rstrip()) > room:
                filled.append("")
                used = 0
            filled[-1] += piece
            used += width(piece)
    return tuple(line.rstrip() for line in filled)


@lru_cache(maxsize=256)
def abbreviated(names: tuple[str, ...], room: float, most_lines: int = 1) -> tuple[str, ...]:
    """Names cut to fit. Each keeps the words that tell it from the others, so different names stay different."""

    def fits(text: str) -> bool:
        return len(lines(text, room)) <= most_lines

    if all(map(fits, names)):
        return names
    parts = {name: tuple(_PART.findall(name)) for name in names}
    followers = defaultdict(set)
    for words in parts.values():
        for place, word in enumerate((*words, "")):
            followers[words[:place]].add(word)
    short = {}
    for name, words in parts.items():
        telling = [place for place in range(len(words)) if len(followers[words[:place]]) > 1]
        short[name] = name if fits(name) else _keeping(words, telling, fits)
    if len(set(short.values())) < len(short):
        # Even the telling words are too many for the room, so each name's number stands in for them.
        short = {name: _cut(short[name], fits, f"…{names.index(name) + 1}") for name in short}
    return tuple(short[name] for name in names)


def _keeping(words: Sequence[str], telling: Sequence[int], fits: Callable[[str], bool]) -> str:
    """The telling words, and then as many as fit of the rest, from the start."""

    def spelt(kept: set[int]) -> str:
        marked = (word if place in kept else "\0" for place, word in enumerate(words))
        return re.sub(r"[\s,;:]*\0+", "…", "".join(marked))

    kept = set(telling)
    for place in range(len(words)):
        if not fits(spelt(kept | {place})):
            break
        kept.add(place)
    return spelt(kept) if kept and fits(spelt(kept)) else _cut(spelt(kept) if kept else "".join(words), fits, "…")


def _cut(text: str, fits: Callable[[str], bool], ending: str) -> str:
    kept = next((count for count in range(len(text)) if not fits(text[: count + 1] + ending)), len(text))
    return text[:kept].rstrip(" …") + ending
