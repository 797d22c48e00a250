"""The search under a study's own requirements, on its rows where those will serve."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.trade.rules.one_sided import along_the_front, at_its_best
from classifier.trade.search.result import SearchResult
from classifier.trade.search.scorer import SearchMemory
from classifier.trade.search.search import Offer, Search
from classifier.workspace import cache
from classifier.workspace.cache import StudyCache
from classifier.workspace.effort import Effort
from classifier.workspace.study_tables import StudyTables

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut


@dataclass(eq=False)
class StudySearch:
    study: Study
    tables: StudyTables
    remembered: StudyCache
    effort: Effort
    found: SearchResult | None = None  # The answer, or one to use in its place.

    @property
    def _reading(self) -> list[str]:
        return ["requirements", *["doubt"] * (self.study.requirements.confidence is not None)]

    @property
    def key(self) -> str:
        return self.remembered.key("search", reading=self._reading)

    @property
    def why_modelled(self) -> str:
        """What keeps the rows from choosing among the designs, if anything does."""
        study, forced = self.study, self.study.requirements.forced
        tests = [test for test in study.test_names if forced.get(test) != "out" and designs.options(study, test)]
        return self.tables.rows.why_not(tests) or self.tables.rows.why_no_split

    @property
    def _rows(self) -> HeldOut | None:
        return None if self.why_modelled else self.tables.rows.usable

    def open_side(self) -> list[Result]:
        """Along the front, where the demands are one-sided."""
        return self._on_choosing_rows(along_the_front, [each.design for each in self.result().fixed_front])

    def tuned(self, design: Design) -> Design | None:
        """With the best rule that meets the demands, if one does."""
        return self._on_choosing_rows(at_its_best, design)

    def _on_choosing_rows[T](self, work: Callable[..., T], subject: object) -> T:
        rows = self._rows
        return self.remembered.answer(
            work, subject, reading=["requirements"], rows=rows and rows.parts[0], progress=self.effort.progress
        )

    def result(self) -> SearchResult:
        """For work that goes on from it, and so stops with it. One that ran out of time is not run again for that."""
        if self.found is None:
            self.found = cache.answers.peek(self.key) or cache.answers.peek((self.key, "unfinished")) or self.run()
            self.effort.progress()
            if not self.found.finished:
                cache.answers.put((self.key, "unfinished"), self.found)
        return self.found

    def run(self, offer: Offer = lambda so_far: None) -> SearchResult:
        """If it is stopped, this is the best so far, and is not remembered."""
        found: SearchResult | None = cache.answers.peek(self.key)
        if found:
            return found
        rows = self._rows
        memory_key = self.remembered.key(rows is None)
        memory = cache.searches.get(memory_key, lambda: SearchMemory(self.remembered.study(), rows))
        found = Search(self.remembered.study(self._reading), memory, progress=self.effort.progress, offer=offer).run()
        if found.finished:
            cache.answers.put(self.key, found)
        return found
