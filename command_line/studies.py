"""The study that a command names, and its tables."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from classifier import Study
    from classifier.workspace.analysis import Analysis
    from classifier.workspace.given_tables import GivenFiles
    from classifier.workspace.table_store import TableStore


def source(study: str) -> Path | str:
    """A file's path or, if there is no such file, an example's name."""
    return Path(study).resolve() if Path(study).is_file() or Path(study).stem != study else study


def load(study: str, of_any_kind: bool = False) -> Study:
    import classifier
    from classifier.model.study import require_study

    loaded = classifier.load(study) if isinstance(source(study), Path) else classifier.example(study)
    return require_study(loaded, of_any_kind)


def store() -> TableStore:
    from classifier.workspace.database import data_folder
    from classifier.workspace.table_store import TableStore

    return TableStore(data_folder())


def analysis(study: str, data: Path | None = None, of_any_kind: bool = False) -> Analysis:
    """With the study's rows from a file, or from the dashboard's store if they are there."""
    from classifier.workspace.analysis import Analysis

    loaded = load(study, of_any_kind and data is None)
    if data is None:
        return Analysis(loaded, survey_files(study, loaded) if loaded.points else store())
    from classifier.workspace import given_tables

    return Analysis(loaded, given_tables.for_study(loaded, data))


def survey_files(study: str | None, loaded: Study | None, replacing_points: bool = False) -> GivenFiles:
    from classifier.workspace.given_tables import GivenFiles

    files = GivenFiles(store())
    if study and loaded and loaded.points:
        for name in files.look_beside(Path(study), [*[loaded.points] * (not replacing_points), *loaded.survey.files]):
            option = "--points" if name == loaded.points.file else "--outline, --grid or --candidates"
            remedy = f"To use it as it is now, give it to tradespace spatial with {option}."
            print(f"{name} has changed since {study} was saved. {remedy}", file=sys.stderr)
    return files
