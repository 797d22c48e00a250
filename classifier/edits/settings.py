"""Edits of the requirements, the report, and what a study learnt from data."""

from classifier import typed
from classifier.edits.base import Operation, Workpiece
from classifier.errors import StudyError


def set_merit(work: Workpiece) -> str | None:
    """A required value of one merit means nothing for another."""
    wanted = work.document["requirements"]
    dropped = wanted["required_merit"] is not None and wanted["merit"] != work.value
    wanted |= {"merit": work.value} | ({"required_merit": None} if dropped else {})
    return "The required value is cleared, since it belonged to the other merit." if dropped else None


def set_entry(work: Workpiece) -> None:
    """The path leads to a table of requirements, and the field names a class or a test. Blank removes it."""
    [(kind, name)] = work.fields.items()
    name = work.present_name(kind, name, work.study.class_names if kind == "class" else work.study.test_names)
    if str(work.value).strip():
        work.target[name] = typed.number(work.value) if kind == "class" else work.value
    else:
        work.target.pop(name, None)


def include(work: Workpiece) -> None:
    """The path leads to a list of things left out, the field names one, and the value says whether to have it."""
    name = work.fields["name"]
    work.target = [each for each in work.target if each != name] + [name] * (not work.value)


def pin_figure(work: Workpiece) -> str:
    work.document["report"]["pins"].append(work.value | {"caption": work.fields.get("caption", "")})
    return "Pinned to the report."


def unpin_figure(work: Workpiece) -> None:
    """The value is the pin's kind, in case the list has moved since it was shown."""
    if work.target["kind"] != work.value:
        raise StudyError("The pinned figures have changed. Choose again.")
    del work.parent[work.key]


def learn(work: Workpiece) -> str:
    """The value is the recipe, and each test's counts by class. See `data.fitting.lesson`."""
    recipe, worth = work.value["recipe"], work.value["recipe"]["blend"]
    for test in work.document["tests"]:
        for name, counts in work.value["counts"].get(test["name"], {}).items():
            stated, total = test["histograms"][name], sum(test["histograms"][name])
            test["histograms"][name] = [
                typed.rounded(worth * weight / total + count, 9) for weight, count in zip(stated, counts, strict=True)
            ]
    work.document["data"] = recipe
    return f"Learnt {len(work.value['counts'])} of the tests from {recipe['file']}."


OPERATIONS: tuple[Operation, ...] = (set_merit, set_entry, include, pin_figure, unpin_figure, learn)
