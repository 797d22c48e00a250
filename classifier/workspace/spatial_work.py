"""A study's spatial heatmaps."""

from dataclasses import dataclass

from classifier.model.spatial_settings import Setup
from classifier.model.study import Study
from classifier.spatial import rates
from classifier.workspace import cache


@dataclass(frozen=True, eq=False)
class SpatialWork:
    study: Study

    def heatmap(self, setup: Setup) -> rates.Rates:
        x, y = self.study.spatial.x, self.study.spatial.y
        return cache.answer(rates.heatmap, setup.but(**{axis.parameter: axis.start for axis in (x, y)}), x, y)
