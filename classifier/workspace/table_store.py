"""Uploaded tables, kept by the hash of their content."""

import hashlib
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import IO, TYPE_CHECKING

from classifier.model.sources import TableFile
from classifier.support import file_errors, limits
from classifier.support.errors import StudyError
from classifier.support.memo import Memo

if TYPE_CHECKING:
    from classifier.files.tables.reading import DataTable

_DAY = 86_400
# Seconds for which a file is kept after its last use, by its suffix.
_LIVES = {".part": _DAY / 24, ".upload": 2 * _DAY, ".rows": 365 * _DAY}


class TableStore:
    def __init__(self, folder: Path) -> None:
        self.folder, self._tables = folder / "tables", Memo(3)

    def add(self, stream: IO[bytes]) -> str:
        """Stream a file in, and give its hash. It is kept briefly, unless `keep` is called."""
        self.tidy()
        partial, hashed = self.folder / f"{token_hex(8)}.part", hashlib.sha256()
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with partial.open("xb") as file:
                while chunk := stream.read(1 << 20):
                    limits.require_at_most(file.tell() + len(chunk), limits.TABLE_BYTES, "or more bytes of data")
                    hashed.update(chunk)
                    file.write(chunk)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self._find(hashed.hexdigest()) or self.folder / f"{hashed.hexdigest()}.upload")
        except OSError as error:
            raise self._not_stored(error) from None
        finally:
            with suppress(OSError):
                partial.unlink()
        return hashed.hexdigest()

    def adopt(self, path: Path) -> None:
        """Keep a copy of a file that a study was fitted to, if there is a place for one. The study stands without."""
        try:
            with path.open("rb") as file:
                self.keep(TableFile(file=path.name, sha256=self.add(file)))
        except OSError as error:
            raise StudyError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except StudyError as error:
            logging.getLogger(__name__).warning("%s Until then, name the table in each command.", error)

    def keep(self, origin: TableFile) -> None:
        """A study now refers to this table."""
        if (path := self._find(origin.sha256)) and path.suffix == ".upload":
            try:
                with suppress(FileNotFoundError):  # Another request has just kept it.
                    path.replace(path.with_suffix(".rows"))
            except OSError as error:
                raise self._not_stored(error) from None

    def has(self, origin: TableFile) -> bool:
        return self._find(origin.sha256) is not None

    def table(self, origin: TableFile) -> DataTable:
        from classifier.files.tables.reading import parse

        path, reading = self._used(origin), origin.as_file()
        return self._tables.get(reading, lambda: parse(path.read_bytes(), reading))

    def content(self, origin: TableFile) -> bytes:
        return self._used(origin).read_bytes()

    def tidy(self) -> None:
        with suppress(OSError):
            for path in self.folder.iterdir():
                with suppress(OSError):
                    if time.time() - path.stat().st_mtime > _LIVES.get(path.suffix, float("inf")):
                        path.unlink()

    def _used(self, origin: TableFile) -> Path:
        if (path := self._find(origin.sha256)) is None:
            raise StudyError(f"{origin.file} is not on this computer. Choose the file again.")
        with suppress(OSError):  # It only puts off `tidy`, which cannot delete from a read-only folder either.
            os.utime(path)
        return path

    def _find(self, sha256: str) -> Path | None:
        paths = (self.folder / f"{sha256}{suffix}" for suffix in (".rows", ".upload"))
        return next((path for path in paths if os.access(path, os.R_OK)), None)

    def _not_stored(self, error: OSError) -> StudyError:
        return StudyError(f"The table could not be stored in {self.folder}: {file_errors.cause(error)}")
