"""Tables that are named on the command line or in Python, and so are not stored."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from classifier.files.tables.reading import DataTable, TableSource, parse, read_file
from classifier.model.sources import DataRecipe, TableFile
from classifier.model.study import Study, require_study
from classifier.support.errors import StudyError
from classifier.support.memo import Memo
from classifier.workspace.database import data_folder
from classifier.workspace.table_store import TableStore


class OneTable:
    """It stands in for the one that a study was fitted to."""

    def __init__(self, table: DataTable) -> None:
        self._table = table

    def has(self, origin: TableFile) -> bool:
        return isinstance(origin, DataRecipe)

    def keep(self, origin: TableFile) -> None:
        """It stays where it is."""

    def table(self, origin: TableFile) -> DataTable:
        if not self.has(origin):
            raise _not_at_hand(origin)
        return self._table

    def content(self, origin: TableFile) -> bytes:
        raise _not_at_hand(origin)


def _not_at_hand(origin: TableFile) -> StudyError:
    return StudyError(f"{origin.file} is not at hand. Leave out --data to use the dashboard's copy.")


class GivenFiles:
    """A survey's files. Any that are not given come from the dashboard's store."""

    def __init__(self, store: TableStore) -> None:
        self._store, self._tables = store, Memo(4)
        self._contents: dict[str, bytes] = {}
        self.paths: list[Path] = []

    def add(self, path: Path) -> TableFile:
        content, origin = read_file(path)
        self._contents[origin.sha256] = content
        self.paths.append(path)
        return origin

    def look_beside(self, study: Path, named: Iterable[TableFile]) -> Iterator[str]:
        """Takes those files that lie beside a study, and names any that have changed since it was saved."""
        for each in named:
            if (path := study.parent / Path(each.file).name).is_file():
                content, found = read_file(path)
                self._contents[found.sha256] = content
                yield from [each.file] * (found.sha256 != each.sha256)

    def store(self) -> None:
        """For a study that is saved, so that the dashboard can open it."""
        for path in self.paths:
            self._store.adopt(path)

    def has(self, origin: TableFile) -> bool:
        return origin.sha256 in self._contents or self._store.has(origin)

    def keep(self, origin: TableFile) -> None:
        """It stays where it is."""

    def table(self, origin: TableFile) -> DataTable:
        return self._tables.get(reading := origin.as_file(), lambda: parse(self.content(origin), reading))

    def content(self, origin: TableFile) -> bytes:
        return self._contents[origin.sha256] if origin.sha256 in self._contents else self._store.content(origin)


def for_study(study: Study, data: TableSource | None) -> OneTable | TableStore:
    """The rows that a study was fitted to: from a table that is given, or else from the dashboard's store."""
    from classifier.data import held_out, recipes

    if data is None:
        return TableStore(data_folder())
    table = recipes.table_for(require_study(study), data)
    held_out.HeldOut.of(study, table)  # It explains why, if these are not the study's rows.
    return OneTable(table)
