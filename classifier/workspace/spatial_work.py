"""A study's spatial heatmaps, and the fit to its points."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifier.model.spatial_settings import Setup
from classifier.model.study import Study
from classifier.spatial import rates
from classifier.support.errors import StudyError
from classifier.support.memo import digest
from classifier.workspace import cache
from classifier.workspace.study_tables import StudyTables

if TYPE_CHECKING:
    from classifier.spatial.points import PointsFit


@dataclass(frozen=True, eq=False)
class SpatialWork:
    study: Study
    tables: StudyTables

    def heatmap(self, setup: Setup) -> rates.Rates:
        x, y = self.study.spatial.x, self.study.spatial.y
        return cache.answer(rates.heatmap, setup.but(**{axis.parameter: axis.start for axis in (x, y)}), x, y)

    def points(self) -> "PointsFit":
        from classifier.spatial.points import from_recipe

        recipe, store, first = self.study.points, self.tables.store, self.study.spatial.a
        if not recipe or not store:
            raise StudyError("There are no points at hand. Choose a table of them on the Spatial page.")
        store.keep(recipe)
        shape = Setup(model=first.model, smoothness=first.smoothness)
        return cache.answers.get(digest(recipe, shape), lambda: from_recipe(store.table(recipe), recipe, shape))
