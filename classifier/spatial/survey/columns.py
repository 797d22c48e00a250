"""Which columns of a table are likely to be the points' coordinates, features and label."""

from typing import Any

import numpy as np

from classifier.data import recipes
from classifier.files.tables import placeholders
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable
from classifier.spatial.survey.coordinates import LATITUDE, LONGITUDE, words

# Names for x and for y, the surest pair first.
_AXIS_NAMES = (
    (LONGITUDE, LATITUDE),
    ({"east", "easting", "eastings"}, {"north", "northing", "northings"}),
    ({"x", "xcoord", "xloc", "utmx"}, {"y", "ycoord", "yloc", "utmy"}),
)
_MOST_PROPOSED = 20  # Features.
_IDENTIFIER_WORDS = {"id", "fid", "objectid", "no", "nr", "number", "index", "site", "station", "sample", "point"}


def likely_columns(table: DataTable, label: str | None = None) -> dict[str, Any]:
    """As a recipe has them. None serves twice, and a role that no column suits is left blank."""
    numeric = [column for column in table.columns if column.numeric]
    chosen = named_coordinates([column.name for column in numeric])
    labels = [name for name in label_columns(table) if name not in chosen.values()]
    if label:
        chosen["label"] = table.column(label).name
    elif labels:
        likely = recipes.likely_label(table)
        chosen["label"] = likely if likely in labels else labels[-1]
    spare = [column for column in numeric if column.name not in chosen.values() and _measures_something(column)]
    spare.sort(key=lambda column: column.guess[0] != "continuous")
    unfilled = [role for role in ("x", "y") if role not in chosen]
    chosen |= {role: column.name for role, column in zip(unfilled, spare, strict=False)}
    features = [column for column in spare[len(unfilled) :] if _is_a_likely_feature(column)]
    features = features[: min(_MOST_PROPOSED, len(table.lines) // 10)]
    return {role: chosen.get(role, "") for role in ("x", "y", "label")} | {
        "feature": [column.name for column in features],
        "log": [column.name for column in features if is_skewed(column)],
    }


def is_skewed(column: Column) -> bool:
    """Whether its logarithm is much nearer to normal, as a concentration's is."""
    values = column.numbers[np.isfinite(column.numbers) & ~placeholders.are_usual(column.numbers)]
    if not column.numeric or len(values) < 10 or values.min() <= 0 or not np.ptp(values):
        return False
    plain, logged = (((each - each.mean()) ** 3).mean() / each.std() ** 3 for each in (values, np.log(values)))
    return bool(plain > 1 and abs(logged) < plain / 1.5)


def _is_a_likely_feature(column: Column) -> bool:
    """Not a second pair of coordinates, nor a column that is mostly blank."""
    name = [word for word in words(column.name) if word not in ("m", "km", "deg", "utm", "decimal")]
    is_an_axis = len(name) == 1 and any(name[0] in names for pair in _AXIS_NAMES for names in pair)
    return column.guess[0] == "continuous" and not is_an_axis and bool(np.isfinite(column.numbers).mean() > 0.25)


def label_columns(table: DataTable) -> list[str]:
    return [column.name for column in table.columns if column.guess[0] == "discrete"]


def named_coordinates(names: list[str]) -> dict[str, str]:
    """A whole pair if there is one, and otherwise whichever one is named."""
    plainest_first = sorted(names, key=lambda name: len(words(name)))
    pairs = []
    for across, up in _AXIS_NAMES:
        x = next((name for name in plainest_first if across.intersection(words(name))), None)
        y = next((name for name in plainest_first if up.intersection(words(name)) and name != x), None)
        pairs.append({role: name for role, name in (("x", x), ("y", y)) if name})
    return max(pairs, key=len)


def names_rows(column: Column) -> bool:
    """As an identifier does, or text that is different in nearly every row."""
    sample = column.sample()
    return _is_named_as_identifier(column) or (not column.numeric and len({*sample}) > 0.9 * len(sample) > 0)


def _is_named_as_identifier(column: Column) -> bool:
    name = words(column.name)
    return bool(name) and (name[-1] == "id" or _IDENTIFIER_WORDS.issuperset(name))


def _measures_something(column: Column) -> bool:
    return column.guess[0] != "ignored" and not _is_named_as_identifier(column)
