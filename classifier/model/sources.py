"""The sections that say which tables a study's histograms and points came from, and how those were read."""

import codecs
import re
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from classifier.model.schema import Amount, Name, Notes, Positive, Section, Unit
from classifier.support import limits, typed
from classifier.support.arrays import Flags, Floats
from classifier.support.errors import StudyError, listing, quoted, unknown

Checksum = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "latin_1": "Latin-1",
    "mac_roman": "Mac Roman",
    "cp850": "DOS (850)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (949)",
}


class Source(Section):
    """The column behind a test."""

    column: str
    continuous: StrictBool
    missing: tuple[str, ...] = ()  # Placeholders, such as "0", that stand for no value.
    renamed: dict[str, Name] = Field(default_factory=dict)  # States that no longer go by their label in the column.
    unit: Unit = ""  # That the column's numbers were read in.
    limits: StrictBool = False  # Whether cells such as "<10" were read, rather than set aside.
    checksum: Checksum | None = None  # Of the values learnt, with their classes, in any order.

    @model_validator(mode="before")
    @classmethod
    def _migrate_in_percent(cls, document: Any) -> Any:
        if isinstance(document, dict) and "in_percent" in document:
            document = dict(document)
            document |= {"unit": "%"} if document.pop("in_percent") else {}
        return document

    def marks(self, values: Floats) -> Flags:
        """Which values are placeholders."""
        marked = np.zeros(len(values), bool)
        for text in filter(typed.bare_number, self.missing):
            marked |= values == typed.number(text)
        return marked


def _known_encoding(name: str) -> str:
    """By any of Python's names for it."""
    try:
        return {codecs.lookup(each).name: each for each in ENCODINGS}[codecs.lookup(name).name]
    except LookupError:
        raise unknown("encoding", name, ENCODINGS) from None


class TableFile(Section):
    """A table, by name and content, and the answers to any questions about reading it."""

    file: str
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    sheet: str | None = None
    header: StrictBool | None = None
    header_row: Annotated[int, Field(ge=1, le=limits.ROWS)] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    as_spelt: tuple[str, ...] = ()  # Columns whose labels stay apart even if they differ only in case.

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `read_table`."""
        return self.model_dump(include=set(TableFile.model_fields) - {"file", "sha256"})

    def as_file(self) -> TableFile:
        """Without whatever a recipe adds."""
        return TableFile.checked(self.model_dump(include=set(TableFile.model_fields)))


class Fingerprint(Section):
    """What lets a study know the rows that it has learnt, without holding them. See data/identity.py."""

    rows: Annotated[int, Field(ge=1)]
    chance: Amount  # That a new row would match one of the distinctive ones by accident.
    hashes: Annotated[str, Field(pattern="^([0-9a-f]{8})*$")]


def _most_subtypes(value: object) -> object:
    if value == "auto" or (isinstance(value, Real) and value in range(1, limits.SUBTYPES + 1)):
        return value
    raise StudyError(f'{quoted(value)} is not allowed. Use "auto", or a whole number from 1 to {limits.SUBTYPES:,}.')


class DataRecipe(TableFile):
    """How a study's histograms came from a table's rows, and from the further tables that it was taught."""

    label: str
    group: str | None = None
    credit: Notes = ""
    bins: Annotated[int, Field(ge=2, le=limits.STATES)] | None = None
    smoothing: Annotated[float, Field(ge=0.01, le=100)] = 1
    subtypes: Annotated[int | Literal["auto"], BeforeValidator(_most_subtypes)] = 1  # The most for a class.
    has_subtypes: StrictBool = False  # Whether the fit kept any. Otherwise a class's are stated.
    copies: dict[Name, Name] = Field(default_factory=dict)  # Tests that the subtypes tie to another, and that one.
    blend: Positive | None = None  # What the stated histograms were worth, in rows, if rows were added to them.
    classes: dict[str, Name] = Field(default_factory=dict)  # By label. Rows with another label are set aside.
    tests: dict[Name, Source] = Field(default_factory=dict)
    deleted: tuple[Source, ...] = ()  # Of tests since deleted, whose values are still in the fingerprint.
    stamps: dict[Name, Checksum] = Field(default_factory=dict)  # By test, of its histograms as rows left them.
    fingerprint: Fingerprint | None = None
    lessons: Annotated[tuple[DataRecipe, ...], Field(max_length=limits.LESSONS)] = ()

    @property
    def tables(self) -> tuple[DataRecipe, ...]:
        return (self, *self.lessons)

    @property
    def files(self) -> str:
        return listing(dict.fromkeys(each.file for each in self.tables), most=4)

    def source(self, test: str) -> Source | None:
        """In the first table that has the test."""
        return next((each.tests[test] for each in self.tables if test in each.tests), None)

    def fitted(self, test: str) -> bool:
        """Whether the rows also gave the test its bins, rather than being added to stated histograms."""
        return self.blend is None and test in self.tests


class PointsRecipe(TableFile):
    """The columns of a table of points, for the Spatial page."""

    x: str
    y: str
    feature: str | Annotated[tuple[str, ...], Field(max_length=limits.FEATURES)] = ()  # One column, or several.
    label: str
    positive: str | None = None  # A label to set against all the others. Without one, every label is a class.
    log: StrictBool | tuple[str, ...] = False  # Whether every feature is taken as its logarithm, or which are.
    geographic: StrictBool | None = None  # Whether x and y are longitude and latitude.
    missing: tuple[str, ...] = ()  # Placeholders that stand for no value, in a coordinate or a feature.
    usual_missing: StrictBool = True  # Whether the usual placeholders, such as −9999, do too.

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,) if isinstance(self.feature, str) else self.feature

    @property
    def logged(self) -> tuple[str, ...]:
        return tuple(name for name in self.features if (self.log if isinstance(self.log, bool) else name in self.log))

    def require_distinct_columns(self) -> None:
        """Not part of validation, so that a study which names a column twice still opens, to be put right."""
        roles: dict[str, str] = {}
        features = (("a feature", name) for name in self.features)
        for called, column in (("x", self.x), ("y", self.y), *features, ("the label", self.label)):
            if not column:
                raise StudyError(f"No column is chosen for {called}. Choose one.")
            if column in roles:
                raise StudyError(f"{quoted(column)} cannot be both {roles[column]} and {called}. Choose another.")
            roles[column] = called


def _known_system(text: str) -> str:
    if found := re.fullmatch(r"(?i)\s*(?:EPSG\s*:?\s*)?([0-9]{4,6})\s*", text):
        return f"EPSG:{found[1]}"
    if text.strip():
        raise StudyError(f"{quoted(text)} is not an EPSG code. Give one such as EPSG:28992, or leave it blank.")
    return ""


class SurveySettings(Section):
    """What is asked of the points: where to map, and how to sample further."""

    outline: TableFile | None = None
    grid: TableFile | None = None
    candidates: TableFile | None = None
    next_sites: Annotated[int, Field(ge=1, le=limits.NEXT_SITES)] = 10
    target: Annotated[float, Field(gt=0, lt=1)] | None = None  # For the map's error.
    crs: Annotated[str, AfterValidator(_known_system)] = ""  # Of plane coordinates, for a GeoPackage.

    @property
    def files(self) -> list[TableFile]:
        return [each for each in (self.outline, self.grid, self.candidates) if each]
