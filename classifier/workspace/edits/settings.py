"""Edits of the requirements, the report, and what a study learnt from data."""

from classifier.model import losses
from classifier.model.sides import Sides
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.errors import StudyError
from classifier.support.memo import digest
from classifier.workspace.edits.base import Operation, Workpiece


def set_merit(work: Workpiece) -> str | None:
    """A required value of one merit means nothing for another."""
    wanted = work.document["requirements"]
    dropped = wanted["required_merit"] is not None and wanted["merit"] != work.value
    wanted |= {"merit": work.value} | ({"required_merit": None} if dropped else {})
    return "The required value is cleared, since it belonged to the other merit." if dropped else None


def set_entry(work: Workpiece) -> None:
    """The path leads to a table of requirements, and the field names one of its members. Blank removes it."""
    [(kind, name)], study = work.fields.items(), work.study
    suites = [suite.name for suite in study.suites]
    names = {"class": study.class_names, "test": study.test_names, "suite": suites, "resource": study.resource_names}
    name = work.present_name(kind, name, names.get(kind, ()))
    if str(work.value).strip():
        work.target[name] = work.value if kind == "test" else typed.number(work.value)
    else:
        work.target.pop(name, None)
    if work.key == "capacity" and work.target.get(name, 1) >= 1:
        _lift_tolls(work, name)


def _lift_tolls(work: Workpiece, suite: str) -> None:
    """A plan's tolls were found together, so none of them suits it once one suite is no longer rationed."""
    for side in work.document.get("comparison", {}).values():
        if isinstance(side, dict) and suite in (plan := side.get("plan") or {}).get("tolls", {}):
            del plan["tolls"]


def include(work: Workpiece) -> None:
    """The path leads to a list of things left out, the field names one, and the value says whether to have it."""
    name = work.fields["name"]
    if work.key == "barred_suites":
        name = work.present_name("suite", name, [suite.name for suite in work.study.suites])
    work.target = [each for each in work.target if each != name] + [name] * (not work.value)


def seek_class(work: Workpiece) -> None:
    name = work.present_name("class", work.value, work.study.class_names)
    for each in work.document["classes"]:
        each["matters"] = each["name"] == name


def pin_figure(work: Workpiece) -> str:
    """The value is a figure's kind and settings, and the letters of the compared designs that it shows."""
    letters = work.value.get("sides", "")
    sides = {
        side.side: {
            "design": side.base,
            "name": work.document["comparison"][side.side]["name"],
            "swaps": side.design,
            "rule": losses.as_rule(work.study, side.design.losses),
            "plan": side.design.plan,
        }
        for side in (Sides.of(work.study) if letters else ())
        if side.side in letters
    }
    work.document["report"]["pins"].append(work.value | {"sides": sides, "caption": work.fields.get("caption", "")})
    return "Pinned to the report."


def unpin_figure(work: Workpiece) -> None:
    """The value is the pin's kind, in case the list has moved since it was shown."""
    if work.target["kind"] != work.value:
        raise StudyError("The pinned figures have changed. Choose again.")
    del work.parent[work.key]


def evidence_digest(study: Study) -> str:
    """Of all that teaching a study reads and replaces."""
    return digest(
        {each.name: each.subtypes for each in study.classes}, study.model_dump_json(include={"tests", "data"})
    )


def learn(work: Workpiece) -> str:
    """The value is the tests, the data and the subtypes as rows have left them, and the digest of those before."""
    if work.value["replacing"] != evidence_digest(work.study):
        raise StudyError("The study changed while the rows were being read, so nothing was learnt. Try again.")
    work.document |= work.value["taught"]
    for each in work.document["classes"]:
        each["subtypes"] = work.value.get("subtypes", {}).get(each["name"], each["subtypes"])
    return str(work.value["notice"])


OPERATIONS: tuple[Operation, ...] = (set_merit, set_entry, include, seek_class, pin_figure, unpin_figure, learn)
