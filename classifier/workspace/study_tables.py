"""The tables that a study names: which are at hand, and the rows in them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifier.data.study_rows import StudyRows, Tables
from classifier.model.sources import TableFile
from classifier.model.study import ObjectClass, Study
from classifier.support.errors import StudyError
from classifier.support.memo import cached_property, digest
from classifier.workspace import cache

if TYPE_CHECKING:
    from classifier.files.tables.reading import DataTable


@dataclass(frozen=True, eq=False)
class StudyTables:
    study: Study
    store: Tables | None

    def read(self, origin: TableFile) -> "DataTable":
        if self.store is None:
            raise StudyError(f"{origin.file} is not at hand. Choose it in the dashboard.")
        return self.store.table(origin)

    @cached_property
    def absent(self) -> list[str]:
        return [each.file for each in self.study.tables if not (self.store and self.store.has(each))]

    @cached_property
    def rows(self) -> StudyRows:
        """They are read against the tests and the classes' names alone, and so outlive an edit of anything else."""
        if self.study.data is None:
            return StudyRows()
        classes = tuple(ObjectClass.model_construct(name=name) for name in self.study.class_names)
        shape = Study.model_construct(classes=classes, tests=self.study.tests, data=self.study.data)
        return cache.rows.get(digest(shape, self.absent), lambda: StudyRows.of(shape, self.store))

    @property
    def knowing_its_rows(self) -> Study:
        """The study, with a fingerprint of its rows if it had none and they are at hand."""
        from classifier.data.own_rows import with_record

        return with_record(self.study, self.rows.held_out.seen) if self.rows.held_out else self.study
