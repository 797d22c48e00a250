"""A study's survey: the fit to its points, its map, and where to sample next."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from classifier.data.study_rows import Tables
from classifier.model.spatial_settings import Setup
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.errors import StudyError, quoted
from classifier.support.memo import digest
from classifier.workspace import cache
from classifier.workspace.effort import Effort

if TYPE_CHECKING:
    import pandas as pd

    from classifier.files.tables.reading import DataTable
    from classifier.spatial.survey.maps import Outlook, SurveyMap
    from classifier.spatial.survey.points import PointsFit

_USUAL_AIM = 0.75  # Of the present error.


@dataclass(frozen=True, eq=False)
class StudySurvey:
    study: Study
    store: Tables | None
    effort: Effort

    def fit(self) -> PointsFit:
        from classifier.spatial.survey.points import fit_study

        return cache.surveys.get(self._fit_key, lambda: fit_study(self.study, self._table(self.study.points)))

    def scored(self) -> PointsFit:
        """With its held-out decisions made."""
        (fit := self.fit()).held_out(self.effort.progress)
        return fit

    def map(self) -> SurveyMap:
        def drawn() -> SurveyMap:
            fit, outline, grid = self.fit(), self.study.survey.outline, self.study.survey.grid
            within = fit.outline_in(self._files.content(outline), outline) if outline else None
            return fit.map(within, self._table(grid) if grid else None)

        return cache.maps.get(self._map_key, drawn)

    def next_sites(self) -> pd.DataFrame:
        def ranked() -> pd.DataFrame:
            candidates = self._table(asked.candidates) if asked.candidates else None
            return self.map().next_sites(asked.next_sites, candidates, progress=self.effort.progress)

        asked = self.study.survey
        return cache.answers.get(self._sites_key, ranked)

    @property
    def error_after(self) -> float:
        """Once the next sites are sampled."""
        return float(self.next_sites().iloc[:, 3].min())

    def outlook(self) -> Outlook:
        return cache.answers.get(("outlook", self._sites_key), lambda: self.map().outlook(self.next_sites()))

    @property
    def target(self) -> float:
        """If the study states none, one that asks at most half of what sampling can bring."""
        if stated := self.study.survey.target:
            return stated
        now, least = self.outlook().errors[[0, -1]].tolist()
        aim = max(_USUAL_AIM * now, (now + least) / 2, 1e-6)
        return short if least < (short := typed.rounded(aim, 2)) < now else typed.rounded(aim, 3)

    def may_wait(self) -> bool:
        """Whether a rough drawing should leave out the slow answers, and ask for another."""
        if self.effort.rough and not (self.fit().is_scored and cache.answers.peek(("outlook", self._sites_key))):
            self.effort.refinable = True
        return self.effort.refinable

    def as_dict(self) -> dict[str, Any]:
        fit, drawn = self.scored(), self.map()
        estimates = fit.variogram().estimates
        return fit.as_dict() | {
            "variogram": {name: asdict(each) | {"determined": each.determined} for name, each in estimates.items()},
            "map": {"cells": len(drawn.chances), "error": drawn.error, "standard_error": drawn.standard_error},
            "next_sites": self.next_sites().reset_index().to_dict("records"),
            "target": self.target,
            "samples_needed": self.outlook().samples_needed(self.target),
        }

    @property
    def _files(self) -> Tables:
        if not self.study.points or not self.store:
            raise StudyError("There are no points at hand. Choose a table of them on the Spatial page.")
        return self.store

    def _table(self, origin: Any) -> DataTable:
        self._files.keep(origin)
        return self._files.table(origin)

    @cached_property
    def _fit_key(self) -> str:
        first = self.study.spatial.a
        return digest(self.study.points, Setup(model=first.model, smoothness=first.smoothness))

    @cached_property
    def _map_key(self) -> str:
        return digest(self._fit_key, self.study.survey.outline, self.study.survey.grid)

    @cached_property
    def _sites_key(self) -> str:
        return digest(self._map_key, self.study.survey.candidates, self.study.survey.next_sites)


@dataclass(frozen=True, eq=False)
class GivenSurvey(StudySurvey):
    """Of a map that was made in Python, from tables that no store holds."""

    given: SurveyMap

    @classmethod
    def of(cls, subject: object) -> GivenSurvey:
        from classifier.spatial.survey.maps import SurveyMap
        from classifier.spatial.survey.points import PointsFit

        if not isinstance(subject, PointsFit | SurveyMap):
            raise StudyError(f"{quoted(subject)} has no figures. Give a study, a fit of points or its map.")
        drawn = subject.map() if isinstance(subject, PointsFit) else subject
        return cls(drawn.fit.study(), None, Effort(), drawn)

    def fit(self) -> PointsFit:
        return self.given.fit

    def map(self) -> SurveyMap:
        return self.given

    @cached_property
    def _map_key(self) -> str:
        return digest(self._fit_key, self.given.area.coordinates, self.given.chances)
