"""The design that a sweep's figure is about, and the number that it follows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.support.errors import StudyError
from classifier.workspace.analysis import Analysis
from layouts import formats, words


@dataclass(frozen=True)
class Subject:
    design: Design
    name: str
    measure: Measure
    required: float | None  # With any safety margin.

    @property
    def label(self) -> str:
        return formats.capitalised(str(self.measure))

    def provenance(self, results: Iterable[Result]) -> str:
        return formats.predictions(max(map(self.measure.error, results)))


def subject(analysis: Analysis, design: Any, demand: Demand | None = None) -> Subject:
    """The number is that of the demand given, or of the one that the design comes closest to missing, or the merit."""
    study, (uses, name) = analysis.study, analysis.design(design)
    stated = analysis.scores.predicted(uses)
    if demand := demand or requirements.tightest(study.requirements, stated):
        return Subject(uses, name, demand.measure, demand.threshold)
    return Subject(uses, name, Measure(formats.telling_merit(study, stated)), None)


def with_sensors(analysis: Analysis, design: Any) -> Subject:
    if not (found := subject(analysis, design)).design:
        raise StudyError(words.NO_TESTS)
    return found
