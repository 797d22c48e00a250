"""The placeholders that a user gives for their points."""

from collections.abc import Iterable, Mapping

from classifier.support import typed
from classifier.support.errors import StudyError, quoted

Missing = str | float | Iterable[str | float] | None


def as_texts(given: Missing) -> list[str]:
    """From a number, a field's text, or a list of either. Words are dropped: no word is ever read as a number."""
    from classifier.files.tables import placeholders

    if given is None:
        return []
    if isinstance(given, Mapping):
        raise StudyError("Placeholders apply to the coordinates and every feature. Give a list, as in [-9, -1].")
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = [text for item in items for text in placeholders.from_text(str(item)) if any(map(str.isdigit, text))]
    for text in texts:
        if not typed.bare_number(text):
            raise StudyError(f"The placeholder {quoted(text)} is not a number. Put semicolons between numbers.")
    return list(dict.fromkeys(typed.shown(typed.number(text)) for text in texts))
