"""What the sections of a study share: field types, and errors that name the place and the remedy."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from classifier.model.places import place_name
from classifier.support import limits
from classifier.support.errors import StudyError, quoted


def _one_line(name: str) -> str:
    if not name.strip():
        raise StudyError("A name cannot be blank. Type one.")
    if min(name) < " ":
        raise StudyError(f"{quoted(name)} holds a tab or a line break. Keep a name to one line.")
    return name


Name = Annotated[str, Field(max_length=limits.NAME_LENGTH), AfterValidator(_one_line)]
Unit = Annotated[str, Field(max_length=limits.NAME_LENGTH)]
Notes = Annotated[str, Field(max_length=limits.NOTES_LENGTH)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Amount = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=limits.MAGNITUDE)]
Positive = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0, le=limits.MAGNITUDE)]
Probability = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=1)]

Resources = Annotated[dict[Name, Amount], Field(max_length=limits.RESOURCES)]  # Such as mass and power.

BRANCHES = ("as a list", "as a table")  # Of a field that may be either. Pydantic puts these in an error's location.


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _Checking
else:

    class _Checking(type(BaseModel)):
        """Calling a section's class checks as `checked` does. An `__init__` would hide where a nested fault lies."""

        def __call__(cls, **fields):
            return cls.checked(fields)


class Section(BaseModel, metaclass=_Checking):
    """A frozen part of a study, validated once."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, document: Mapping[str, Any]) -> Self:
        """Build from plain values, or raise a StudyError."""
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            first = error.errors(include_url=False)[0]
            place = place_name(
                _named_path(document, first["loc"][: -1 if first["type"] == "extra_forbidden" else None])
            )
            raise StudyError(f"{place}: {_fault(first)}" if place else _fault(first)) from None

    def document(self) -> dict[str, Any]:
        """A fresh copy as plain lists and dicts, without the fields that are at their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


def require_distinct(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise StudyError(f"Two {what} are called {quoted(name)}. Rename one.")


def _named_path(document: Any, location: Sequence[int | str]) -> list[int | str]:
    """A pydantic location, with members' names in place of their positions."""
    path = []
    for step in (each for each in location if each not in BRANCHES):
        try:
            document = document[step]
        except KeyError, IndexError, TypeError:
            break  # A missing field, or the name of a union's branch.
        name = document.get("name") if isinstance(document, dict) and isinstance(step, int) else None
        path.append(name if isinstance(name, str) else step)
    return path


_FAULTS = {
    "missing": "The field {field} is missing. Add it.",
    "extra_forbidden": "The field {field} is unknown. Check its spelling, or remove it.",
    "greater_than": "{value} is too small. Use a number above {gt:g}.",
    "greater_than_equal": "{value} is too small. Use {ge:g} or more.",
    "less_than_equal": "{value} is too large. Use {le:g} or less.",
    "finite_number": "{value} is not a finite number. Use an ordinary one.",
    "float_type": "{value} is not a number. Write a number, without quotes.",
    "int_type": "{value} is not a whole number. Use one.",
    "int_from_float": "{value} is not a whole number. Use one.",
    "int_parsing": "{value} is not a whole number. Use one.",
    "string_type": "{value} is not text. Put it in quotes.",
    "string_too_long": "{value} is too long. Use at most {max_length:,} characters.",
    "tuple_type": "{value} is not a list. Write it in square brackets.",
    "dict_type": "{value} is not a table. Write it as name = value pairs.",
    "model_type": "{value} is not a table. Write it as name = value pairs.",
    "too_short": "It has {actual_length}. Give at least {min_length}.",
    "too_long": "It is past the limit of {max_length:,}. Use fewer.",
    "literal_error": "{value} is not allowed. Use {expected}.",
    "value_error": "{error}",
}


def _fault(error: ErrorDetails) -> str:
    return _FAULTS.get(error["type"], "{value} is not allowed. {message}.").format(
        value=quoted(error["input"]),
        field=quoted(error["loc"][-1]) if error["loc"] else "",
        message=error["msg"],
        **error.get("ctx", {}),
    )
