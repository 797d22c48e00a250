"""What becomes of a study when a file is chosen for its survey."""

from typing import Any

from classifier.data.study_rows import Tables
from classifier.files.tables.columns import QuestionError
from classifier.model.sources import PointsRecipe, SurveySettings, TableFile
from classifier.model.study import Study
from classifier.spatial.survey import studies
from classifier.spatial.survey.maps import places_in
from classifier.support.errors import StudyError
from classifier.workspace.analysis import Analysis

Edit = dict[str, Any]


def recipe_for(origin: TableFile, tables: Tables, earlier: PointsRecipe | None) -> PointsRecipe:
    """The columns do not depend on the decimal mark, which is asked about when the points are fitted."""
    if earlier and earlier.sha256 == origin.sha256:
        origin = earlier.as_file().model_copy(update={"file": origin.file})
    try:
        return studies.recipe_for(tables.table(origin), earlier)
    except QuestionError:
        supposed = tables.table(origin.model_copy(update={"decimal": ","}))
        return studies.recipe_for(supposed, earlier).model_copy(update={"decimal": None})


def continues(earlier: PointsRecipe | None, recipe: PointsRecipe) -> bool:
    """Other columns mean another survey, which the earlier study's outline, pins and layout are not for."""
    return earlier is not None and all(
        getattr(earlier, role) in ("", getattr(recipe, role)) for role in ("x", "y", "label")
    )


def standing_alone(study: Study) -> Study:
    """A trade study's survey, as a spatial study."""
    if study.points is None:
        raise StudyError("This study has no points. Choose a table of them.")
    return studies.study_of(study.points, study.spatial).model_copy(update={"survey": study.survey})


def with_file(analysis: Analysis, role: str, origin: TableFile) -> Edit:
    """An outline, a grid or candidates are tried first, so that a wrong file changes nothing."""
    try:
        _try(analysis, role, origin)
    except QuestionError as question:
        if question.option != "decimal" or not (points := analysis.study.points) or not points.decimal:
            raise
        _try(analysis, role, origin := origin.model_copy(update={"decimal": points.decimal}))
    return {"op": "set_value", "path": ["survey", role], "value": origin.document()}


def _try(analysis: Analysis, role: str, origin: TableFile) -> None:
    study = analysis.study
    if role == "candidates":
        places_in(analysis.tables.read(origin), analysis.survey.fit().rows)
        return
    settings = study.survey.model_copy(update={role: origin})
    at_hand = all(map(analysis.tables.has, settings.files))
    alone = SurveySettings().model_copy(update={role: origin})
    analysis.of_study(study.model_copy(update={"survey": settings if at_hand else alone})).survey.map()
