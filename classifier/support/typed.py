"""Numbers and lists as people type them, in any spreadsheet's locale."""

import math
import re
from collections.abc import Iterable, Sequence

from classifier.support.errors import StudyError, quoted

_NUMBER = re.compile(
    r"[+-]?(?:\d+[.,]?\d*|[.,]\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?)(?:[eE][+-]?\d+)?%?",
    re.ASCII,
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")
_SPACING = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))|\s+(?=%)|^[$€£]\s*|\s*[$€£]$")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def bare_number(text: str) -> str | None:
    """The text without spacing or a currency sign, if it spells a number."""
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return text
    text = _SPACING.sub("", text.translate(_FULL_WIDTH)).replace("−", "-")
    return text if _NUMBER.fullmatch(text) else None


def decimal_marks(numbers: Iterable[str]) -> dict[str, str]:
    """The decimal marks that bare numbers prove, each with an example. "1,250" proves neither."""
    marks: dict[str, str] = {}
    for text in numbers:
        last = max(text.rfind("."), text.rfind(","))
        if last >= 0 and not _GROUPED.fullmatch(text):
            mark = text[last]
            marks.setdefault(mark if text.count(mark) == 1 else ".,".replace(mark, ""), text)
    return marks


def to_float(number: str, decimal: str) -> float:
    """A bare number's value, ignoring any percent sign."""
    return float(number.rstrip("%").replace("," if decimal == "." else ".", "").replace(",", "."))


def numbers(texts: Sequence[str]) -> list[float]:
    """Numbers typed together, and so with one decimal mark. A percentage is a fraction."""
    bare = [_required(text) for text in texts]
    marks = decimal_marks(bare)
    if len(marks) == 2:
        raise StudyError(f"{quoted(marks['.'])} and {quoted(marks[','])} use different decimal marks. Use one.")
    for text in bare:
        if not marks and "," in text:
            meanings = f"{to_float(text, '.'):g} or {to_float(text, ','):g}"
            raise StudyError(f"{quoted(text)} could mean {meanings}. Write it without the comma.")
    values = [to_float(text, next(iter(marks), ".")) for text in bare]
    if not all(map(math.isfinite, values)):
        raise StudyError("A number is too large to hold. Use a smaller one.")
    return [hundredth(value) if text.endswith("%") else value for text, value in zip(bare, values, strict=True)]


def _required(text: str) -> str:
    if (bare := bare_number(text)) is None:
        raise StudyError(f"{quoted(text)} is not a number. Type one, such as 0.25 or 25%.")
    return bare


def number(text: object) -> float:
    return numbers([str(text)])[0]


def hundredth(value: float) -> float:
    return rounded(value / 100, 15)


def rounded(value: float, figures: int) -> float:
    return float(f"{value:.{figures}g}")


def shown(value: float) -> str:
    """A stored number as text that reads back the same."""
    return repr(float(value)).removesuffix(".0")


def names(text: str) -> list[str]:
    """Names one to a line or, on a single line, between semicolons or commas."""
    separator = next((mark for mark in "\n\t;" if mark in text.strip()), ",")
    return [name.strip() for name in text.split(separator) if name.strip()]


def number_list(text: str) -> list[float]:
    """Numbers between spaces or semicolons, or else between commas."""
    text = text.strip(" []\r\n\t,;")
    parts = re.split(r",?[\s;]+", text)
    if re.search(r",\s", text) and ";" not in text and (joined := next((each for each in parts if "," in each), None)):
        raise StudyError(
            f"{quoted(joined)} could be one number or more. Put a space after every comma, or semicolons between the "
            "numbers."
        )
    return numbers(parts if len(parts) > 1 else parts[0].split(","))
