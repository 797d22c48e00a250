"""The study: classes, tests, sensors and designs. docs/study-file.md describes each field."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal, Protocol, Self

import numpy as np
from pydantic import Discriminator, Field, StrictBool, Tag, model_validator

from classifier.model import consistency
from classifier.model.schema import (
    BRANCHES,
    Amount,
    Name,
    Notes,
    Number,
    Positive,
    Resources,
    Section,
    Unit,
    require_distinct,
)
from classifier.model.sensors import Looks, Sensor
from classifier.model.settings import (
    Comparison,
    Decision,
    Doubt,
    OwnRule,
    Plan,
    ReportSettings,
    Requirements,
    Simulation,
)
from classifier.model.sources import DataRecipe, PointsRecipe, SurveySettings, TableFile
from classifier.model.spatial_settings import SpatialSettings
from classifier.model.subtypes import Subtypes, Weights, class_weights, rows
from classifier.model.uses import SensorName, Use, looks_by_sensor, suite_and_grade
from classifier.support import limits, notebook
from classifier.support.arrays import Floats, normalised
from classifier.support.errors import StudyError, counted, quoted, unknown

FORMAT = 1

_Histogram = Annotated[
    Annotated[tuple[Amount, ...], Tag(BRANCHES[0])] | Annotated[dict[str, tuple[Amount, ...]], Tag(BRANCHES[1])],
    Discriminator(lambda value: BRANCHES[isinstance(value, dict)]),
]


class ObjectClass(Section):
    name: Name
    prior: Positive = 1
    miss_cost: Amount = 1
    notes: Notes = ""
    subtypes: dict[Name, Positive] = Field(default_factory=dict)  # Relative shares.
    matters: StrictBool = False  # Whether it is the one that is sought, such as a disease.


class Test(Section):
    name: Name
    notes: Notes = ""
    unit: Unit = ""
    states: Annotated[tuple[Name, ...], Field(min_length=1, max_length=limits.STATES)] | None = None
    edges: Annotated[tuple[Number, ...], Field(min_length=2, max_length=limits.STATES + 1)] | None = None
    periodic: StrictBool = False
    histograms: dict[Name, _Histogram]

    @property
    def continuous(self) -> bool:
        return self.edges is not None

    @property
    def size(self) -> int:
        return len(self.edges) - 1 if self.edges else len(self.states or ())

    @property
    def state_labels(self) -> tuple[str, ...]:
        return self.states or tuple(f"{low:.10g} to {high:.10g}" for low, high in pairwise(self.edges or ()))

    @property
    def reading_labels(self) -> tuple[str, ...]:
        """The columns of an error matrix, less the last, which is "no reading"."""
        return ("below", *self.state_labels, "above") if self.has_outer_readings else self.state_labels

    @property
    def no_reading(self) -> int:
        """The number that "no reading" goes by, after those of `reading_labels`."""
        return self.size + 2 * self.has_outer_readings

    @property
    def has_outer_readings(self) -> bool:
        return self.continuous and not self.periodic

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.states is None) == (self.edges is None):
            raise StudyError("Give either states (a discrete test) or edges (a continuous one).")
        if self.states and self.periodic:
            raise StudyError("Only a test with edges can be periodic. Remove periodic.")
        require_distinct(self.states or (), "states")
        for low, high in pairwise(self.edges or ()):
            if high <= low:
                raise StudyError(f"Edges must rise, but {high:g} follows {low:g}. Put them in order.")
        size = self.size
        for names, weights in self._every_histogram():
            if len(weights) != size or not any(weights):
                fault = (
                    f"has {counted(len(weights), 'value')}. Give {size}, one for each state."
                    if len(weights) != size
                    else "is all zero. Keep one value above zero."
                )
                raise StudyError(f"The histogram of {', subtype '.join(map(quoted, names))} {fault}")
        return self

    def _every_histogram(self) -> Iterator[tuple[tuple[str, ...], Weights]]:
        """With its class's name, and any subtype's."""
        for name, histogram in self.histograms.items():
            if isinstance(histogram, dict):
                yield from (((name, subtype), weights) for subtype, weights in histogram.items())
            else:
                yield (name,), histogram


class Suite(Section):
    name: Name
    notes: Notes = ""
    cost: Amount = 0
    use_cost: Amount = 0  # Once for each object that uses the suite.
    resources: Resources = Field(default_factory=dict)
    sensors: dict[Name, Sensor] = Field(default_factory=dict)


class SavedDesign(Section):
    name: Name
    notes: Notes = ""
    uses: dict[Name, Use] = Field(default_factory=dict)
    rule: OwnRule | None = None
    plan: Plan | None = None


class Study(Section):
    format: Literal[1] = 1
    kind: Literal["trade", "spatial"] = "trade"  # A spatial study has only a layout, points and a report.
    name: Name = "Untitled study"
    question: Notes = ""
    object_name: Name = "object"  # What is classified, such as "patient".
    notes: Notes = ""
    cost_unit: Unit = ""
    volume: Amount = 1  # Objects, over the system's life.
    classes: Annotated[tuple[ObjectClass, ...], Field(max_length=limits.CLASSES)] = ()
    tests: Annotated[tuple[Test, ...], Field(max_length=limits.TESTS)] = ()
    suites: Annotated[tuple[Suite, ...], Field(max_length=limits.SUITES)] = ()
    designs: Annotated[tuple[SavedDesign, ...], Field(max_length=limits.DESIGNS)] = ()
    decision: Decision = Decision()
    comparison: Comparison = Comparison()
    simulation: Simulation = Simulation()
    requirements: Requirements = Requirements()
    doubt: Doubt = Doubt()
    data: DataRecipe | None = None
    spatial: SpatialSettings = SpatialSettings()
    points: PointsRecipe | None = None
    survey: SurveySettings = SurveySettings()
    report: ReportSettings = ReportSettings()

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.classes)

    @property
    def test_names(self) -> tuple[str, ...]:
        return tuple(test.name for test in self.tests)

    @property
    def design_names(self) -> tuple[str, ...]:
        """Every design that has a name: the suites, then the saved designs."""
        return (*(suite.name for suite in self.suites), *(design.name for design in self.designs))

    @property
    def priors(self) -> Floats:
        return normalised([each.prior for each in self.classes])

    @property
    def miss_costs(self) -> Floats:
        return np.array([each.miss_cost for each in self.classes], dtype=float)

    @property
    def subtypes(self) -> Subtypes:
        return Subtypes.of(each.subtypes for each in self.classes)

    @property
    def subtype_count(self) -> int:
        """With one for each class that has none."""
        return sum(len(each.subtypes) or 1 for each in self.classes)

    @property
    def tries_subtypes(self) -> bool:
        """Whether fitting it to rows may give it some."""
        return self.data is not None and self.data.subtypes != 1

    @property
    def has_fitted_subtypes(self) -> bool:
        return self.data is not None and self.data.has_subtypes and self.subtypes.split

    @property
    def tables(self) -> tuple[DataRecipe, ...]:
        """Those that the study was fitted to, or taught from."""
        return self.data.tables if self.data else ()

    @property
    def files(self) -> list[TableFile]:
        """Every file that the study names."""
        return [*self.tables, *filter(None, [self.points]), *self.survey.files]

    @property
    def priced(self) -> list[Suite | Sensor]:
        """Whatever can have a cost."""
        sensors = [sensor for suite in self.suites for sensor in suite.sensors.values()]
        return [*self.suites, *sensors, *(grade for sensor in sensors for grade in sensor.grades.values())]

    @property
    def has_use_costs(self) -> bool:
        return any(each.use_cost for each in self.priced)

    @property
    def resource_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in self.priced for name in each.resources))

    def test(self, name: str) -> Test:
        return named(self.tests, name, "test")

    def suite(self, name: str) -> Suite:
        return named(self.suites, name, "suite")

    def probabilities(self, test: Test) -> Floats:
        """A test's histograms, classes by states, with rows that sum to one."""
        return normalised(self.weights(test))

    def weights(self, test: Test) -> list[Weights]:
        """Each class's own histogram, on the scale that it was given in."""
        return [class_weights(test.histograms[each.name], each.subtypes) for each in self.classes]

    def subtype_probabilities(self, test: Test) -> Floats:
        """Subtypes by states. A class that is not split has one row."""
        return normalised([row for each in self.classes for row in rows(test.histograms[each.name], each.subtypes)])

    def unit(self, test: Test) -> str:
        """The test's own, or else the one that its column was read in."""
        source = self.data.source(test.name) if self.data else None
        return test.unit or (source.unit if source else "")

    def has_open_ends(self, test: Test) -> bool:
        """A fitted test's outer edges only show how far its rows reached. A value past them is in the end bin."""
        return test.has_outer_readings and self.data is not None and self.data.fitted(test.name)

    def joint_readings(self, test: str, use: Use) -> int:
        size = self.test(test).no_reading + 1
        return math.prod(math.comb(size + looks - 1, looks) for looks in looks_by_sensor(use).values())

    def most_joint_readings(self, test: str) -> int:
        return min(limits.JOINT_READINGS, limits.JOINT_VALUES // max(self.test(test).size, self.subtype_count))

    def looks(self, test: str, use: Use) -> Looks:
        found = tuple((self.sensor(test, name), count) for name, count in looks_by_sensor(use).items())
        if not isinstance(use, str) and (size := self.joint_readings(test, use)) > self.most_joint_readings(test):
            raise StudyError(
                f"{counted(sum(count for _, count in found), 'look')} at {quoted(test)} have {size:,} joint readings, "
                f"past the limit of {self.most_joint_readings(test):,}. Use fewer looks, or fewer bins."
            )
        return found

    def sensor(self, test: str, name: SensorName) -> Sensor:
        suite, grade = suite_and_grade(name)
        sensors = self.suite(suite).sensors
        if test not in sensors:
            self.test(test)
            raise StudyError(f"Suite {quoted(suite)} has no sensor for {quoted(test)}. Use another suite.")
        if grade is not None and grade not in sensors[test].grades:
            raise unknown(f"{quoted(suite)} sensor for {quoted(test)} of grade", grade, sensors[test].grades)
        return sensors[test] if grade is None else sensors[test].grades[grade]

    def _repr_html_(self) -> str:
        import pandas as pd

        shares = self.priors.tolist() if self.classes else []
        classes = pd.DataFrame(
            {"prior": shares, "miss cost": self.miss_costs}, pd.Index(self.class_names, name="class")
        )
        tests = pd.DataFrame({"states": [test.size for test in self.tests]}, pd.Index(self.test_names, name="test"))
        for suite in self.suites:
            errors = {
                test: f"{each.kind.summary(each.error)}, for {each.cost:g}" for test, each in suite.sensors.items()
            }
            tests.insert(len(tests.columns), suite.name, pd.Series(errors, dtype=object), allow_duplicates=True)
        points = f"Its points are in {self.points.file}." if self.points else ""
        return notebook.shown(self.name, self.question, points, classes, tests)

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, document: Any) -> Any:
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise StudyError(f"This study has format {version}, from a later release. Upgrade Tradespace.")
        return document

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kind == "spatial":
            if self.classes or self.tests or self.suites or self.designs or self.data:
                raise StudyError("A spatial study has no classes, tests or suites of its own. Remove them, or `kind`.")
            return self
        if len(self.classes) < 2:
            raise StudyError(f"Classes: It has {len(self.classes)}. Give at least 2.")
        consistency.check(self)
        return self


def require_study(value: object, of_any_kind: bool = False) -> Study:
    if not isinstance(value, Study):
        raise StudyError(f"{quoted(value)} is not a study. Get one from classifier.load or classifier.example.")
    if value.kind == "spatial" and not of_any_kind:
        raise StudyError(f"{quoted(value.name)} is a spatial study, with no tests or sensors. Use tradespace spatial.")
    return value


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


def named[Member: _HasName](members: tuple[Member, ...], name: str, kind: str) -> Member:
    for member in members:
        if member.name == name:
            return member
    raise unknown(kind, name, (member.name for member in members))
