"""Many variations of one design: its tolerances, its doubts, and each test's worth."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial

from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.sides import Sides
from classifier.model.study import Study
from classifier.trade import doubt, worth
from classifier.workspace.cache import StudyCache
from classifier.workspace.effort import Effort
from classifier.workspace.study_tables import StudyTables

_DEMANDS = ["requirements"]  # Every estimate takes care over the rates that these name.


@dataclass(frozen=True, eq=False)
class Sweeps:
    study: Study
    tables: StudyTables
    remembered: StudyCache
    effort: Effort

    def run[Value](
        self, sweep: Callable[..., Value], design: Design, *given: object, reading: Collection[str] = ()
    ) -> Value:
        """A function of `trade.tolerances` or `trade.doubt`. It is given only the settings that it is reading."""
        reading = [*_DEMANDS, *reading]
        return self.remembered.answer(sweep, design, *given, reading=reading, progress=self.effort.progress)

    def worth(self, design: Design) -> tuple[Result, list[worth.Worth]]:
        rows = self.tables.rows.scoring(test for test in self.study.test_names if designs.options(self.study, test))
        score = partial(rows.result, self.remembered.study()) if rows else None
        return self.remembered.answer(worth.worth, design, progress=self.effort.progress, score=score)

    def on_rows[Value](self, curve: Callable[..., Value], design: Design, *given: object) -> tuple[Value, bool]:
        """A function of `trade.rules.curves`, and whether held-out rows gave it."""
        rows = self.tables.rows.scoring(design)
        return self.remembered.answer(curve, design, *given, rows=rows), rows is not None

    def redraws(self, design: Design) -> list[Result]:
        self.effort.refinable |= not self._redrawing_all
        return self.run(doubt.redraws if self._redrawing_all else doubt.first_redraws, design, reading=["doubt"])

    def passing_share(self, design: Design) -> float:
        """Of its redraws, that meet the study's demands."""
        return doubt.passing_share(self.study.requirements, self.redraws(design))

    @cached_property
    def _redrawing_all(self) -> bool:
        """Settled once, since the two sides' redraws are compared in pairs."""
        return not self.effort.rough or all(
            self.remembered.has(doubt.redraws, side.design, reading=[*_DEMANDS, "doubt"])
            for side in Sides.of(self.study)
        )
