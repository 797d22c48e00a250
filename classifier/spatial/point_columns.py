"""Which columns of a table are likely to be the points' coordinates, feature and label."""

from classifier.data import recipes
from classifier.files.tables.columns import Column
from classifier.files.tables.reading import DataTable
from classifier.spatial.coordinates import LATITUDE, LONGITUDE, words

# Names for x and for y, the surest pair first.
_AXIS_NAMES = (
    (LONGITUDE, LATITUDE),
    ({"east", "easting", "eastings"}, {"north", "northing", "northings"}),
    ({"x", "xcoord", "xloc", "utmx"}, {"y", "ycoord", "yloc", "utmy"}),
)
_IDENTIFIER_WORDS = {"id", "fid", "objectid", "no", "nr", "number", "index", "site", "station", "sample", "point"}


def likely_columns(table: DataTable) -> dict[str, str]:
    """By role: x, y, feature and label. None serves twice, and a role that no column suits is left blank."""
    numeric = [column for column in table.columns if column.numeric]
    chosen = _named_coordinates([column.name for column in numeric])
    labels = [name for name in label_columns(table) if name not in chosen.values()]
    if labels:
        likely = recipes.likely_label(table)
        chosen["label"] = likely if likely in labels else labels[-1]
    spare = [column for column in numeric if column.name not in chosen.values() and _measures_something(column)]
    spare.sort(key=lambda column: column.guess[0] != "continuous")
    unfilled = [role for role in ("x", "y", "feature") if role not in chosen]
    chosen |= {role: column.name for role, column in zip(unfilled, spare, strict=False)}
    return {role: chosen.get(role, "") for role in ("x", "y", "feature", "label")}


def label_columns(table: DataTable) -> list[str]:
    return [column.name for column in table.columns if column.guess[0] == "discrete"]


def _named_coordinates(names: list[str]) -> dict[str, str]:
    """A whole pair if there is one, and otherwise whichever one is named."""
    plainest_first = sorted(names, key=lambda name: len(words(name)))
    pairs = []
    for across, up in _AXIS_NAMES:
        x = next((name for name in plainest_first if across.intersection(words(name))), None)
        y = next((name for name in plainest_first if up.intersection(words(name)) and name != x), None)
        pairs.append({role: name for role, name in (("x", x), ("y", y)) if name})
    return max(pairs, key=len)


def _measures_something(column: Column) -> bool:
    name = words(column.name)
    named_as_identifier = bool(name) and (name[-1] == "id" or _IDENTIFIER_WORDS.issuperset(name))
    return column.guess[0] != "ignored" and not named_as_identifier
