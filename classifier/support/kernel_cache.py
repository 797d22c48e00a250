"""Keeping compiled kernels from one run to the next.

Numba's own cache watches only a kernel's file, though it compiles in the kernels and constants of other files.
It also raises if it cannot write. This one has a folder for each content of the whole package, so nothing in it
can be stale, and a failure to read or write it costs only the time to compile.
"""

import hashlib
import pickle
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, config

KEPT_VERSIONS = 8


def _fingerprint() -> str:
    hashed = hashlib.sha256(f"{numba.__version__} {np.__version__}".encode())
    for source in sorted(Path(__file__).parent.parent.rglob("[!.]*.py")):  # An editor's lock file starts with a dot.
        hashed.update(source.read_bytes())
    return hashed.hexdigest()[:16]


_HOME = Path(config.CACHE_DIR or platformdirs.user_cache_path("tradespace", appauthor=False))  # type: ignore[attr-defined]
_FOLDER = _HOME / "tradespace-kernels" / _fingerprint()


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._module, self._py_file = function.__module__, file  # Numba's warnings read the second.

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> _Locator:
        return cls(py_func, py_file)

    def get_cache_path(self) -> str:
        return str(_FOLDER)

    def get_source_stamp(self) -> str:
        return _FOLDER.name

    def get_disambiguator(self) -> str:
        return self._module

    def ensure_cache_path(self) -> None:
        if not _FOLDER.exists():
            _FOLDER.mkdir(parents=True, exist_ok=True)
            for old in sorted(_FOLDER.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-KEPT_VERSIONS]:
                shutil.rmtree(old, ignore_errors=True)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class KernelCache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except EOFError, pickle.UnpicklingError:
            with suppress(OSError):  # A damaged index would stop the new copy from being saved.
                self.flush()  # type: ignore[no-untyped-call]
        except OSError:
            pass
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
