"""A spatial study from the options of `tradespace spatial`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from classifier.model.sources import PointsRecipe, TableFile
from classifier.model.spatial_settings import SpatialSettings
from classifier.model.study import Study
from classifier.spatial.survey import missing, studies
from classifier.support import typed
from classifier.support.errors import StudyError
from classifier.workspace import survey_files
from classifier.workspace.given_tables import GivenFiles


def recipe(
    earlier: PointsRecipe | None,
    path: Path | None,
    reading: Mapping[str, Any],
    files: GivenFiles,
    columns: str | None,
    label: str | None,
    placeholders: Sequence[str] | None,
    choices: Mapping[str, Any],
) -> PointsRecipe:
    """Without `columns`, the study's or the likely ones are taken, as on the page. Choices of None are not made."""
    given = files.add(path) if path else None
    if (source := earlier if earlier and given and given.sha256 == earlier.sha256 else given or earlier) is None:
        raise StudyError("There are no points. Give a table of them.")
    origin = TableFile.checked(source.as_file().document() | _made(reading))
    if columns:
        names = typed.names(columns) + [label] * bool(label)
        if len(names) < 3:
            raise StudyError("Name the columns with commas between: x, y, any features, and the label.")
        x, y, *features, last = names
        chosen = origin.document() | {
            "x": x,
            "y": y,
            "feature": features[0] if len(features) == 1 else features,
            "label": last,
        }
    else:
        chosen = studies.recipe_for(files.table(origin), None if label else earlier, label).document()
    chosen |= {"missing": missing.as_texts(placeholders)} if placeholders else {}
    return PointsRecipe.checked(chosen | _made(choices))


def study(
    start: Study | None,
    name: str | None,
    points: PointsRecipe,
    files: GivenFiles,
    paths: Mapping[str, Path | None],
    asked: Mapping[str, Any],
    correlation: Mapping[str, Any],
) -> Study:
    """`paths` are the outline, the grid and the candidates, and `asked` the survey's other settings."""
    if start is None or start.kind != "spatial":
        alone = start and start.points and survey_files.standing_alone(start)
        start = alone or studies.study_of(points, start.spatial if start else SpatialSettings())
    document = start.model_dump(mode="json") | {"points": points.document()} | _made({"name": name})
    document["survey"] |= _made(asked) | {role: files.add(path).document() for role, path in _made(paths).items()}
    document["spatial"]["a"] |= _made(correlation)
    return Study.checked(document)


def _made(choices: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if value is not None}
