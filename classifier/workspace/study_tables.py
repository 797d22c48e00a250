"""The tables that a study names: which are at hand, and the rows in them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from classifier.data.study_rows import StudyRows, Tables
from classifier.model.sources import DataRecipe, TableFile
from classifier.model.study import ObjectClass, Study
from classifier.support.errors import StudyError
from classifier.support.memo import digest
from classifier.workspace import cache

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut
    from classifier.data.observations import Observations
    from classifier.data.teaching import Lesson
    from classifier.files.tables.reading import DataTable, TableSource


@dataclass(frozen=True, eq=False)
class StudyTables:
    study: Study
    store: Tables | None

    def read(self, origin: TableFile) -> DataTable:
        if self.store is None:
            raise StudyError(f"{origin.file} is not at hand. Choose it in the dashboard.")
        return self.store.table(origin)

    def has(self, origin: TableFile) -> bool:
        return bool(self.store and self.store.has(origin))

    @cached_property
    def absent(self) -> list[str]:
        return [each.file for each in self.study.tables if not self.has(each)]

    @cached_property
    def rows(self) -> StudyRows:
        """They depend only on the tests and the classes' names and subtypes, and so outlive any other edit."""
        if self.study.data is None:
            return StudyRows()
        classes = tuple(
            ObjectClass.model_construct(name=each.name, subtypes=each.subtypes) for each in self.study.classes
        )
        shape = Study.model_construct(classes=classes, tests=self.study.tests, data=self.study.data)
        return cache.rows.get(digest(shape, self.absent), lambda: StudyRows.of(shape, self.store))

    def lesson(self, table: DataTable, recipe: DataRecipe) -> Lesson:
        """Teaching from another table, whose rows are checked against those at hand."""
        from classifier.data.teaching import lesson

        study, own = self._with_own_rows()
        return lesson(study, table, recipe, own)

    def scoring_rows(self, data: TableSource, label: object, **choices: Any) -> HeldOut:
        """Another table's rows, checked against those at hand."""
        from classifier.data.validation import scoring_rows

        study, own = self._with_own_rows()
        return scoring_rows(study, data, label, own, **choices)

    def _with_own_rows(self) -> tuple[Study, Observations | None]:
        """If they are at hand, the study gains any fingerprint that it lacked."""
        from classifier.data.own_rows import with_record

        own = self.rows.held_out.seen if self.rows.held_out else None
        return with_record(self.study, own) if own else self.study, own
