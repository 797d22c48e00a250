"""The optional sections of a study, which record what its user set up."""

import codecs
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field, StrictBool, model_validator

from classifier.model.merits import merit_named
from classifier.model.schema import Amount, Name, Notes, Positive, Probability, Section, Unit, Use
from classifier.support import limits, typed
from classifier.support.arrays import Flags, Floats
from classifier.support.errors import StudyError, listing, quoted, unknown

Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]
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


class Side(Section):
    """One of the two compared designs: a named design, less some tests, with some sensors swapped."""

    design: Name | None = None
    name: Name | None = None  # What to call it, until it is next changed.
    without: tuple[Name, ...] = ()
    swaps: dict[Name, Use] = Field(default_factory=dict)


class Comparison(Section):
    a: Side = Side()
    b: Side = Side()

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.a, self.b


class Simulation(Section):
    runs: Annotated[int, Field(ge=1, le=limits.RUNS)] = 500
    seed: Seed = 0
    margin: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.012
    confidence: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.9


class Requirements(Section):
    merit: Annotated[str, AfterValidator(lambda name: merit_named(name).name)] = "diagonal_product"
    budget: Amount | None = None
    required_merit: Amount | None = None  # The least or, of a miss cost, the most.
    least_detection: dict[Name, Probability] = Field(default_factory=dict)
    greatest_false_alarm: dict[Name, Probability] = Field(default_factory=dict)
    margin: Probability = 0  # To spare on each of those, so that a design survives some doubt.
    forced: dict[Name, Literal["in", "out"]] = Field(default_factory=dict)
    barred_suites: tuple[Name, ...] = ()

    @property
    def demanding(self) -> bool:
        """Whether they ask anything of a design's performance."""
        return self.required_merit is not None or bool(self.least_detection or self.greatest_false_alarm)


class Doubt(Section):
    """How far the histograms and the sensors might be from what the study says."""

    observations: Annotated[float, Field(ge=1, le=1e9)] = 50
    room: Probability = 0.02
    prior_observations: Annotated[float, Field(ge=1, le=1e9)] | None = None  # None takes the priors as certain.
    redraws: Annotated[int, Field(ge=20, le=limits.REDRAWS)] = 200
    worse: Annotated[float, Field(ge=1, le=100)] = 1.5
    seed: Seed = 0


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


class Fingerprint(Section):
    """What lets a study know the rows that it has learnt, without holding them. See data/identity.py."""

    rows: Annotated[int, Field(ge=1)]
    chance: Amount  # That a new row would match one of the distinctive ones by accident.
    hashes: Annotated[str, Field(pattern="^([0-9a-f]{8})*$")]


class DataRecipe(TableFile):
    """How a study's histograms came from a table's rows, and from the further tables that it was taught."""

    label: str
    group: str | None = None
    credit: Notes = ""
    bins: Annotated[int, Field(ge=2, le=limits.STATES)] | None = None
    smoothing: Annotated[float, Field(ge=0.01, le=100)] = 1
    blend: Positive | None = None  # What the stated histograms were worth, in rows, if rows were added to them.
    classes: dict[str, Name] = Field(default_factory=dict)  # By label. Rows with another label are set aside.
    tests: dict[Name, Source] = Field(default_factory=dict)
    deleted: tuple[Source, ...] = ()  # Of tests since deleted, whose values are still in the fingerprint.
    stamps: dict[Name, Checksum] = Field(default_factory=dict)  # By test, of its histograms as rows left them.
    fingerprint: Fingerprint | None = None
    lessons: Annotated[tuple["DataRecipe", ...], Field(max_length=limits.LESSONS)] = ()

    @property
    def tables(self) -> tuple["DataRecipe", ...]:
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
    feature: str
    label: str
    positive: str  # The label that is class 1; all others are class 2.
    log: StrictBool = False
    geographic: StrictBool | None = None  # Whether x and y are longitude and latitude.
    missing: tuple[str, ...] = ()  # Placeholders that stand for no value, in a coordinate or the feature.
    usual_missing: StrictBool = True  # Whether the usual placeholders, such as −9999, do too.

    @property
    def columns(self) -> dict[str, str]:
        """By role."""
        return {"x": self.x, "y": self.y, "feature": self.feature, "label": self.label}

    def require_four_columns(self) -> None:
        """Not part of validation, so that a study which names a column twice still opens, to be put right."""
        roles: dict[str, str] = {}
        for role, column in self.columns.items():
            called = role if role in ("x", "y") else f"the {role}"
            if not column:
                raise StudyError(f"No column is chosen for {called}. Choose one.")
            if column in roles:
                raise StudyError(f"{quoted(column)} cannot be both {roles[column]} and {called}. Choose another.")
            roles[column] = called


class Pin(Section):
    """A figure for the report. It is drawn afresh from its kind and settings."""

    kind: str
    settings: dict[str, Any] = Field(default_factory=dict)
    caption: Notes = ""
    # A and B as they were, if it shows them. Here `swaps` is the whole design.
    sides: dict[Literal["a", "b"], Side] = Field(default_factory=dict)


class ReportSettings(Section):
    title: Annotated[str, Field(max_length=limits.NAME_LENGTH)] = ""
    remarks: Notes = ""
    omit: tuple[str, ...] = ()
    plot_histograms: StrictBool = False
    pins: Annotated[tuple[Pin, ...], Field(max_length=limits.PINS)] = ()
