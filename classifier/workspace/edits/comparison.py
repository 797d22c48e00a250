"""Edits of the two compared designs. Their paths lead to a side, as in ["comparison", "a"]."""

import json
from typing import Any

from classifier.model import designs, losses
from classifier.model.designs import Design, Uses
from classifier.model.sides import ComparedDesign, Sides
from classifier.model.uses import looks_by_sensor, of_looks, suites_of
from classifier.support import limits, typed
from classifier.support.errors import StudyError
from classifier.trade.rules import curves
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.members import hold_sides, new_name


def side_of(work: Workpiece) -> ComparedDesign:
    return Sides.of(work.study)[work.key == "b"]


def carried(work: Workpiece) -> dict[str, Any]:
    """A design's rule and plan, if it has them, come as a field."""
    return dict(json.loads(work.fields.get("carried", "{}")))


def _show(work: Workpiece, base: str | None, offered: Uses, used: Any, like: Design) -> None:
    """Store a side as its differences from a named design, so that it follows that design's changes."""
    whole = designs.resolve(work.study, base or {})
    swaps = {test: use for test, use in offered.items() if use != whole.get(test) and (test in used or test in whole)}
    work.target = {"design": base, "without": [test for test in whole | swaps if test not in used], "swaps": swaps}
    if like.losses != whole.losses:
        work.target["rule"] = losses.as_rule(work.study, like.losses).document()
    if like.plan != whole.plan:
        work.target["plan"] = like.plan.document() if like.plan else False


def change_use(work: Workpiece, changed: Design) -> None:
    """Give the side another rule or plan. It keeps its name."""
    side, name = side_of(work), work.target["name"]
    _show(work, side.base, side.offered, side.design, changed)
    work.target["name"] = name


def choose_design(work: Workpiece) -> None:
    work.target = {"design": work.value}


def switch_test(work: Workpiece) -> None:
    """The field names a test, and the value says whether to use it."""
    side = side_of(work)
    test = work.present_name("test", work.fields.get("test"), work.study.test_names)
    _show(
        work,
        side.base,
        side.offered,
        {*side.design, test} if work.value else side.design.keys() - {test},
        side.design,
    )


def swap_sensor(work: Workpiece) -> None:
    """The field names a test, and the value is the sensor to switch on for it."""
    side = side_of(work)
    test = work.present_name("test", work.fields.get("test"), work.study.test_names)
    _show(
        work,
        side.base,
        side.offered | designs.resolve(work.study, {test: work.value}),
        {*side.design, test},
        side.design,
    )


def set_looks(work: Workpiece) -> None:
    """The fields name a test and one of its sensors. The value is how often that looks, and blank is never."""
    side, study = side_of(work), work.study
    test = work.present_name("test", work.fields.get("test"), study.test_names)
    suite = work.present_name("suite", work.fields.get("suite"), [each.name for each in study.suites])
    count = limits.whole_number(typed.number(str(work.value).strip() or 0), "number of looks", 0, limits.LOOKS)
    looks = looks_by_sensor(side.design[test]) if test in side.design else {}
    looks[(suite, work.fields["grade"]) if work.fields.get("grade") else suite] = count
    if looks := {sensor: each for sensor, each in looks.items() if each}:
        offered = side.offered | designs.resolve(study, {test: of_looks(looks)})
        _show(work, side.base, offered, {*side.design, test}, side.design)
    else:
        _show(work, side.base, side.offered, side.design.keys() - {test}, side.design)


def open_design(work: Workpiece) -> None:
    """The value is a design's uses, shown against the named design that it is closest to. A field may name it."""
    study, uses = work.study, designs.restored(work.study, work.value, **carried(work))
    sources = [suite for use in uses.values() for suite in suites_of(use)]
    same = [name for name in study.design_names if designs.resolve(study, name) == uses]
    _show(work, same[0] if same else max(sources, key=sources.count, default=None), uses, uses, uses)
    work.target["name"] = None if same else work.fields.get("name")


def save_design(work: Workpiece) -> str:
    """Name a side's design or, with an empty path, the uses in the value."""
    uses = side_of(work).design if work.path else designs.restored(work.study, work.value, **carried(work))
    name = new_name(work, "designs", (), work.fields.get("name"))
    hold_sides(work)
    work.document["designs"].append({"name": name, "uses": uses, **designs.carried(work.study, uses)})
    if work.path:
        work.target = {"design": name}
    return f'Saved as the design "{name}".'


def set_threshold(work: Workpiece) -> None:
    """The field names a class, and the value is the chance above which the side is to decide it."""
    if not str(work.value).strip():
        return
    side, threshold = side_of(work), typed.number(work.value)
    if not 0 <= threshold <= 1:
        raise StudyError(f"{typed.shown(threshold)} is not a chance. Use 0 to 1, or a percentage.")
    name = work.present_name("class", work.fields.get("class"), work.study.class_names)
    change_use(work, side.design.with_losses(curves.threshold_rule(work.study, name, threshold)))


def use_stated_rule(work: Workpiece) -> None:
    change_use(work, side_of(work).design.with_losses(None))


OPERATIONS: tuple[Operation, ...] = (
    choose_design,
    switch_test,
    swap_sensor,
    set_looks,
    open_design,
    save_design,
    set_threshold,
    use_stated_rule,
)
