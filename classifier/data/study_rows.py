"""Where a study stands with its rows: whether they can score it, and if not, why."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from classifier.model.sources import TableFile
from classifier.model.study import Study
from classifier.support.errors import StudyError, listing, quoted

if TYPE_CHECKING:
    from collections.abc import Iterable

    from classifier.data.held_out import HeldOut
    from classifier.files.tables.reading import DataTable


class Tables(Protocol):
    """Where a study's rows may be at hand."""

    def has(self, origin: TableFile) -> bool: ...

    def keep(self, origin: TableFile) -> None: ...

    def table(self, origin: TableFile) -> DataTable: ...

    def content(self, origin: TableFile) -> bytes: ...


@dataclass(frozen=True, eq=False)
class StudyRows:
    held_out: HeldOut | None = None  # While they are at hand, and the histograms are as they left them.
    obstacle: str = ""  # Otherwise why not, in a sentence. A study that never met a table has neither.

    @classmethod
    def of(cls, study: Study, tables: Tables | None) -> StudyRows:
        absent = [each.file for each in study.tables if not (tables and tables.has(each))]
        if absent or not tables or not study.data:
            return cls(None, f"Held-out scores need the rows of {listing(absent, most=4)}." if absent else "")
        from classifier.data.held_out import HeldOut
        from classifier.data.own_rows import own_rows

        try:
            rows = HeldOut.folded(own_rows(study, [*dict.fromkeys(map(tables.table, study.tables))]))
        except StudyError as error:
            return cls(None, str(error))
        if lacking := [
            quoted(name) for name, count in zip(study.class_names, rows.seen.counts, strict=True) if not count
        ]:
            return cls(rows, f"The rows of {study.data.files} hold no {listing(lacking, 'or', 4)}.")
        return cls(rows)

    def why_not(self, tests: Iterable[str]) -> str:
        """What keeps the rows from scoring a design with these tests, if anything does."""
        absent = [quoted(test) for test in tests if self.held_out and test not in self.held_out.seen.measured]
        return self.obstacle or (f"The rows have no column for {listing(absent, 'or', 3)}." if absent else "")

    def scoring(self, tests: Iterable[str]) -> HeldOut | None:
        return None if self.why_not(tests) else self.held_out

    @property
    def usable(self) -> HeldOut | None:
        """If they can score a design whose tests they have."""
        return self.scoring(())

    @cached_property
    def why_no_split(self) -> str:
        """What keeps a search from choosing by some rows and confirming on others."""
        try:
            _ = self.held_out and self.held_out.parts
        except StudyError as error:
            return str(error)
        return ""
