"""What a page or a report is drawn from: a study, and the parts that compute its answers."""

from functools import cached_property
from typing import Any

from classifier.data.study_rows import Tables
from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.sides import Sides
from classifier.model.study import Study
from classifier.support.errors import counted
from classifier.trade.search.result import SearchResult
from classifier.workspace.advice import Advice
from classifier.workspace.cache import StudyCache
from classifier.workspace.effort import Effort
from classifier.workspace.scores import Scores
from classifier.workspace.spatial_work import SpatialWork
from classifier.workspace.study_search import StudySearch
from classifier.workspace.study_survey import GivenSurvey, StudySurvey
from classifier.workspace.study_tables import StudyTables
from classifier.workspace.sweeps import Sweeps

RECOMMENDED = "recommended"


class Analysis:
    def __init__(
        self,
        study: Study,
        store: Tables | None = None,
        effort: Effort | None = None,
        found: SearchResult | None = None,
        survey: StudySurvey | None = None,
    ) -> None:
        """`found` is a search to use in place of a finished one, and `survey` one that is already fitted."""
        self.study, self.effort, self.tables = study, effort or Effort(), StudyTables(study, store)
        self.remembered = StudyCache(study, self.tables.absent)
        shared = study, self.tables, self.remembered, self.effort
        self.scores, self.sweeps, self.search = Scores(*shared), Sweeps(*shared), StudySearch(*shared, found)
        self.spatial, self.survey = SpatialWork(study), survey or StudySurvey(study, store, self.effort)

    def of_study(self, study: Study) -> Analysis:
        """Of another study, with the same tables and effort."""
        return Analysis(study, self.tables.store, self.effort)

    def with_effort(self, effort: Effort) -> Analysis:
        given = self.survey if isinstance(self.survey, GivenSurvey) else None
        return Analysis(self.study, self.tables.store, effort, self.search.found, given)

    @cached_property
    def sides(self) -> Sides:
        return Sides.of(self.study)

    @cached_property
    def advice(self) -> Advice:
        return Advice(self)

    @cached_property
    def compared(self) -> tuple[Result, Result]:
        return self.scores.headline(self.sides.a.design), self.scores.headline(self.sides.b.design)

    def quoted(self, which: Any) -> Result:
        """The score to quote for such a design: for the recommended one, never from the rows that chose it."""
        return self.search.result().quoted if which == RECOMMENDED else self.scores.headline(self.design(which)[0])

    def design(self, which: Any) -> tuple[Design, str]:
        """The design that a figure is about, and its name: "a", "b", the recommended one, or any other."""
        if which in ("a", "b"):
            side = self.sides[which == "b"]
            return side.design, side.title
        if which == RECOMMENDED:
            found = self.search.result()
            return found.choice.design, "the recommended design" if found.recommended else "the closest design"
        design = designs.resolve(self.study, which)
        if design.plan:
            return design, f"the planned design of {counted(len(design), 'test')}"
        return design, f"the design that costs {design.cost:,.10g} {self.study.cost_unit}".rstrip()
