"""The optional sections of a study, which record what its user set up."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, model_validator

from classifier.model.merits import merit_named
from classifier.model.schema import Amount, Name, Notes, Probability, Section, Unit
from classifier.model.uses import Use
from classifier.support import limits, typed
from classifier.support.errors import StudyError, listing, quoted

Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]


LossTable = dict[Name, dict[Name, Amount]]  # By true class, then decided class.


class Decision(Section):
    """What each outcome loses, where that is not the true class's miss cost, or nothing when it is right."""

    losses: LossTable = Field(default_factory=dict)
    no_decision: Amount | None = None  # None does not allow it.


class OwnRule(Section):
    """The losses that one design decides by. Those that it does not give are the study's."""

    miss_costs: dict[Name, Amount] = Field(default_factory=dict)
    losses: LossTable = Field(default_factory=dict)
    no_decision: dict[Name, Amount] = Field(default_factory=dict)
    tuned: bool = False  # Its scale is then not the study's, so a class with no miss cost loses what the others do.


class Plan(Section):
    """What a design's plan is made from. The plan itself follows from these and the study, as a rule's decisions do."""

    price: Amount  # Of one unit of loss, in the unit of cost.
    stages: Annotated[tuple[tuple[Name, ...], ...], Field(max_length=limits.STAGES)] | None = None  # None: any order.
    tolls: dict[Name, Amount] = Field(default_factory=dict)  # Added to a suite's use cost, to hold it to its capacity.
    trials: Annotated[int, Field(ge=1, le=limits.PLAN_TRIALS)] = 10_000  # Simulated objects, if it cannot be exact.

    def __hash__(self) -> int:
        return hash((self.price, self.stages, frozenset(self.tolls.items()), self.trials))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and vars(self) == vars(other)

    def __str__(self) -> str:
        order = "; then ".join(listing(stage, most=4) for stage in self.stages or ()) or "free order"
        tolls = listing(f"{typed.shown(toll)} on {suite}" for suite, toll in self.tolls.items())
        return f"{order}, at a price of {typed.shown(self.price)}" + f", with a toll of {tolls}" * bool(tolls)

    def changed(self, **fields: object) -> Plan:
        return Plan.checked(vars(self) | fields)

    def over(self, tests: Sequence[str], suites: Collection[str]) -> Plan:
        """For a design that has since gained or lost tests. New ones join the last stage."""
        tolls = {suite: toll for suite, toll in self.tolls.items() if toll and suite in suites}
        if self.stages is None:
            return self.model_copy(update={"tolls": tolls})
        numbers = {test: number for number, stage in enumerate(self.stages) for test in stage}
        places = {test: numbers.get(test, len(self.stages) - 1) for test in tests}
        stages = (tuple(test for test in tests if places[test] == number) for number in sorted({*places.values()}))
        return self.model_copy(update={"tolls": tolls, "stages": tuple(stages)})

    @model_validator(mode="after")
    def _each_test_once(self) -> Self:
        for test, count in Counter(test for stage in self.stages or () for test in stage).items():
            if count > 1:
                raise StudyError(f"{quoted(test)} is in the stages twice. To repeat a test, give it several looks.")
        return self


class Side(Section):
    """One of the two compared designs: a named design, less some tests, with some sensors swapped."""

    design: Name | None = None
    name: Name | None = None  # What to call it, until it is next changed.
    without: tuple[Name, ...] = ()
    swaps: dict[Name, Use] = Field(default_factory=dict)
    rule: OwnRule | None = None  # In place of the named design's.
    plan: Plan | Literal[False] | None = None  # Likewise. False makes every test.


class Comparison(Section):
    a: Side = Side()
    b: Side = Side()

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.a, self.b

    def bases(self, design_names: Sequence[str]) -> dict[str, str | None]:
        """By letter, the named design that each side starts from: by default, the study's first two."""
        first, second = (*design_names, *design_names, None, None)[:2]
        return {"a": self.a.design or first, "b": self.b.design or second}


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
    greatest_undecided: Probability | None = None  # As a share of all objects.
    margin: Probability = 0  # To spare on each of those, so that a design survives some doubt.
    confidence: Annotated[float, Field(strict=True, gt=0, le=1)] | None = None  # The share of redraws that must pass.
    tune: StrictBool = True  # Whether a search may change the rule to meet the demands.
    forced: dict[Name, Literal["in", "out"]] = Field(default_factory=dict)
    barred_suites: tuple[Name, ...] = ()
    limits: dict[Name, Amount] = Field(default_factory=dict)  # By resource.
    capacity: dict[Name, Probability] = Field(default_factory=dict)  # The share of objects that a suite can take.
    plans: StrictBool = True  # Whether a search may plan, where there are use costs.
    combine: StrictBool | None = None  # Whether it may put two sensors on a test. By default, if any may look again.

    @property
    def limiting(self) -> bool:
        """Whether they ask anything of a design's cost, resources or load."""
        return self.budget is not None or bool(self.limits or self.capacity)

    @property
    def demanding(self) -> bool:
        """Whether they ask anything of a design's performance."""
        limited = self.required_merit is not None or self.greatest_undecided is not None
        return limited or bool(self.least_detection or self.greatest_false_alarm)


class Doubt(Section):
    """How far the histograms and the sensors might be from what the study says."""

    observations: Annotated[float, Field(ge=1, le=1e9)] = 50
    room: Probability = 0.02
    prior_observations: Annotated[float, Field(ge=1, le=1e9)] | None = None  # None takes the priors as certain.
    redraws: Annotated[int, Field(ge=20, le=limits.REDRAWS)] = 200
    worse: Annotated[float, Field(ge=1, le=100)] = 1.5
    correlation: Annotated[float, Field(strict=True, ge=0, le=limits.CORRELATION)] = 0  # Between tests, in a class.
    seed: Seed = 0


class FigureSettings(Section):
    """What a figure is about, and how it is drawn. Each kind of figure takes a few of these."""

    # A stored pin opens whatever else it holds, and drawing it names the setting that is wrong.
    model_config = ConfigDict(extra="allow")

    side: str | None = None  # "a" or "b".
    design: str | dict[Name, Use] | None = None  # Those, "recommended", a design's name, or its sensors.
    rule: OwnRule | None = None  # Of a design that is given by its sensors.
    plan: Plan | None = None  # Likewise.
    selected: str | dict[Name, Use] | None = None  # A design on the front.
    test: Name | None = None
    other_test: Name | None = None
    of_class: Name | None = None
    sensors: tuple[Name | tuple[Name, Name], ...] | None = None  # Of the test.
    readings: dict[Name, str | tuple[str, ...]] | None = None
    setup: str | None = None  # "a" or "b".
    along: str | None = None  # "x" or "y".
    layer: str | None = None  # "labels" or "feature"; of a survey, a class or a variogram's name.
    separation: Amount | None = None


class Pin(Section):
    """A figure for the report. It is drawn afresh from its kind and settings."""

    kind: str
    settings: FigureSettings = FigureSettings()
    caption: Notes = ""
    # A and B as they were, if it shows them. Here `swaps` is the whole design.
    sides: dict[Literal["a", "b"], Side] = Field(default_factory=dict)


class ReportSettings(Section):
    title: Annotated[str, Field(max_length=limits.NAME_LENGTH)] = ""
    author: Unit = ""
    date: Unit = ""  # As it is to be printed. Blank is the day that the report is made.
    remarks: Notes = ""
    prevalence: Annotated[float, Field(strict=True, gt=0, lt=1)] | None = None  # For predictive values.
    confidence: Annotated[float, Field(strict=True, ge=0.5, le=0.9999)] = 0.9  # Of the acceptance test.
    most_tried: Annotated[int, Field(ge=1, le=limits.TRIED)] = 1000  # In that test, for each demand.
    omit: tuple[str, ...] = ()
    plot_histograms: StrictBool = False
    pins: Annotated[tuple[Pin, ...], Field(max_length=limits.PINS)] = ()
