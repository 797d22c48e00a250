"""Reading and writing study files."""

import os
import shutil
import tomllib
from contextlib import suppress
from importlib import resources
from pathlib import Path
from secrets import token_hex

from classifier.model.study import FORMAT, Study, require_study
from classifier.support import file_errors, limits
from classifier.support.errors import StudyError, unknown

FilePath = str | os.PathLike[str]
_EXAMPLES = resources.files("classifier") / "examples"


def decoded(content: bytes) -> str:
    """A study file's bytes as text."""
    if len(content) > limits.STUDY_BYTES:
        raise StudyError(f"The file is past the limit of {limits.STUDY_BYTES // 10**6} MB for a study.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise StudyError(f"Line {line} is not UTF-8 text. Save the study as a TOML file in UTF-8.") from None


def _require_few_items(text: str) -> None:
    """The parser would take many seconds to reach the same refusal."""
    limits.require_at_most(text.count(",") + text.count("\n"), limits.STUDY_ITEMS, "values and lines")


def loads(text: str, file_name: str = "The study") -> Study:
    try:
        _require_few_items(text)
        return Study.checked(tomllib.loads(text))
    except StudyError as error:
        fault = str(error)
    except ValueError as error:
        fault = f"This is not valid TOML: {error}. Correct that place."
    except RecursionError:
        fault = "Its brackets are nested far deeper than a study's. Check them."
    raise StudyError(f"{file_name}: {fault}")


def read_text(path: FilePath) -> str:
    try:
        with Path(path).open("rb") as file:
            return decoded(file.read(limits.STUDY_BYTES + 1))
    except OSError as error:
        raise StudyError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def load(path: FilePath) -> Study:
    """The study in a TOML file."""
    return loads(read_text(path), Path(path).name)


def dumps(study: Study, original: str = "") -> str:
    """A study as TOML, keeping the comments and layout of the text that it came from, if any."""
    from classifier.files import toml_writer

    text = toml_writer.write({"format": FORMAT, **study.document()}, original)
    if len(text.encode()) > limits.STUDY_BYTES:
        raise StudyError(
            f"The file would be past the limit of {limits.STUDY_BYTES // 10**6} MB, and could not be opened again. "
            "Shorten the notes, or use fewer tests."
        )
    _require_few_items(text)
    return text


def save(study: Study, path: FilePath) -> None:
    """Write a study, whole or not at all. Saving over a hand-written file keeps its comments."""
    require_study(study, of_any_kind=True)
    try:
        original = read_text(path)
        loads(original)
    except StudyError:
        original = ""
    write_atomically(path, dumps(study, original).encode())


def write_atomically(path: FilePath, content: bytes) -> None:
    target = Path(path).resolve()
    scratch = target.parent / f".{token_hex(8)}.tmp"
    try:
        _require_replaceable(target)
        with scratch.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        with suppress(OSError):
            scratch.unlink()
        raise StudyError(f"Cannot write {path}: {file_errors.cause(error)} The file is unchanged.") from None


def _require_replaceable(target: Path) -> None:
    """A rename needs only the folder's permission, so it would replace anything."""
    if not target.exists():
        return
    if not target.is_file():
        raise StudyError(f"Cannot write {target}: it is a folder or a device. Give a file's name.")
    # The system grants root every access, so the file's own marks are read too.
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise StudyError(f"Cannot write {target}: it is read-only. Make it writable, or choose another name.")


def example_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _EXAMPLES.iterdir() if file.name.endswith(".toml"))


def example_text(name: str) -> str:
    if name not in example_names():
        raise unknown("example", name, example_names())
    return (_EXAMPLES / f"{name}.toml").read_text(encoding="utf-8")


def example(name: str) -> Study:
    """A study that ships with Tradespace, such as "satellite" or "vending"."""
    return loads(example_text(name))
