"""Edits of a survey's points and their columns."""

from collections.abc import Sequence

from classifier.model.sources import PointsRecipe
from classifier.spatial.survey import missing
from classifier.support import typed
from classifier.support.errors import StudyError, quoted
from classifier.workspace.edits.base import Operation, Workpiece

_ROLES = ("x", "y", "label")


def set_points(work: Workpiece) -> str | None:
    earlier, work.document["points"] = work.study.points, work.value
    if earlier is None or earlier.sha256 == work.value["sha256"]:
        return None
    former = "the earlier file of that name, whose rows differ" if earlier.file == work.value["file"] else earlier.file
    return f"{work.value['file']} replaces {former}. Your choices stay, and Undo brings it back."


def choose_column(work: Workpiece) -> None:
    """The path leads to x, y or the label. A column that had another role gives that up."""
    recipe, was = work.parent, work.target
    recipe |= {role: was if "label" not in (role, work.key) else "" for role in _ROLES if recipe[role] == work.value}
    if work.key == "label" and work.value != was:
        recipe["positive"] = None
    work.target = work.value
    _set_features(work, [name for name in _recipe(work).features if name != work.value], _recipe(work).logged)


def use_feature(work: Workpiece) -> None:
    """The fields name the column, and say whether it starts as its logarithm."""
    recipe, name = _recipe(work), work.fields["column"]
    if work.value and name in (recipe.x, recipe.y, recipe.label):
        raise StudyError(f"{quoted(name)} is a coordinate or the label, and so cannot be a feature.")
    features, logged = ([each for each in names if each != name] for names in (recipe.features, recipe.logged))
    _set_features(work, features + [name] * bool(work.value), logged + [name] * bool(work.fields.get("log")))


def use_no_features(work: Workpiece) -> None:
    _set_features(work, [], [])


def take_logarithm(work: Workpiece) -> None:
    recipe, name = _recipe(work), work.fields["column"]
    _set_features(work, recipe.features, [each for each in recipe.logged if each != name] + [name] * bool(work.value))


def change_points(work: Workpiece) -> None:
    """The path leads to a choice about reading the points, and the value is as its menu or its field has it."""
    text = str(work.value)
    match work.key:
        case "missing":
            work.target = missing.as_texts(text)
        case "geographic" | "usual_missing":
            work.target = {"yes": True, "no": False}.get(text)
        case "header":
            work.parent["header"] = False if text == "none" else None
            work.parent["header_row"] = int(text) if text.isdecimal() else None
        case _:
            work.target = text or None


def set_target(work: Workpiece) -> None:
    target = typed.number(work.value) if str(work.value).strip() else None
    if target is not None and not 0 < target < 1:
        raise StudyError(f"The target error cannot be {quoted(work.value)}. Give a share, such as 15% or 0.15.")
    work.document["survey"]["target"] = target


def _recipe(work: Workpiece) -> PointsRecipe:
    if work.study.points is None:
        raise StudyError("This study has no points. Choose a table of them.")
    return work.study.points


def _set_features(work: Workpiece, features: Sequence[str], logged: Sequence[str]) -> None:
    kept, recipe = [name for name in features if name in logged], _recipe(work)
    if (tuple(features), tuple(kept)) != (recipe.features, recipe.logged):
        work.document["points"] |= {"feature": features, "log": kept or False}


OPERATIONS: tuple[Operation, ...] = (
    set_points,
    choose_column,
    use_feature,
    use_no_features,
    take_logarithm,
    change_points,
    set_target,
)
