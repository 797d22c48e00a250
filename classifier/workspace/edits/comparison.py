"""Edits of the two compared designs. Their paths lead to a side, as in ["comparison", "a"]."""

import json
from typing import Any

from classifier.model import designs, losses
from classifier.model.designs import Design, Uses
from classifier.model.settings import OwnRule
from classifier.model.sides import ComparedDesign, Sides
from classifier.model.study import suite_and_grade
from classifier.support import typed
from classifier.support.errors import StudyError
from classifier.trade.rules import curves
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.members import hold_sides, new_name


def _side(work: Workpiece) -> ComparedDesign:
    return Sides.of(work.study)[work.key == "b"]


def _carried(work: Workpiece) -> Design:
    """The design whose uses are the value, and whose rule, if it has one, is a field."""
    rule = OwnRule.checked(json.loads(work.fields.get("rule", "{}")))
    return designs.resolve(work.study, work.value).with_losses(losses.of_rule(work.study, rule))


def _show(work: Workpiece, base: str | None, offered: Uses, used: Any, rule: losses.Losses | None) -> None:
    """Store a side as its differences from a named design, so that it follows that design's changes."""
    whole = designs.resolve(work.study, base or {})
    swaps = {test: use for test, use in offered.items() if use != whole.get(test) and (test in used or test in whole)}
    work.target = {"design": base, "without": [test for test in whole | swaps if test not in used], "swaps": swaps}
    if rule != whole.losses:
        work.target["rule"] = losses.as_rule(work.study, rule).document()


def choose_design(work: Workpiece) -> None:
    work.target = {"design": work.value}


def switch_test(work: Workpiece) -> None:
    """The field names a test, and the value says whether to use it."""
    side = _side(work)
    test = work.present_name("test", work.fields.get("test"), work.study.test_names)
    _show(
        work,
        side.base,
        side.offered,
        {*side.design, test} if work.value else side.design.keys() - {test},
        side.design.losses,
    )


def swap_sensor(work: Workpiece) -> None:
    """The field names a test, and the value is the sensor to switch on for it."""
    side = _side(work)
    test = work.present_name("test", work.fields.get("test"), work.study.test_names)
    _show(
        work,
        side.base,
        side.offered | designs.resolve(work.study, {test: work.value}),
        {*side.design, test},
        side.design.losses,
    )


def open_design(work: Workpiece) -> None:
    """The value is a design's uses, shown against the named design that it is closest to. A field may name it."""
    study, uses = work.study, _carried(work)
    sources = [suite_and_grade(use)[0] for use in uses.values()]
    same = [name for name in study.design_names if designs.resolve(study, name) == uses]
    _show(work, same[0] if same else max(sources, key=sources.count, default=None), uses, uses, uses.losses)
    work.target["name"] = None if same else work.fields.get("name")


def save_design(work: Workpiece) -> str:
    """Name a side's design or, with an empty path, the uses in the value."""
    uses = _side(work).design if work.path else _carried(work)
    name = new_name(work, "designs", (), work.fields.get("name"))
    hold_sides(work)
    work.document["designs"].append(
        {"name": name, "uses": uses, "rule": uses.losses and losses.as_rule(work.study, uses.losses)}
    )
    if work.path:
        work.target = {"design": name}
    return f'Saved as the design "{name}".'


def set_threshold(work: Workpiece) -> None:
    """The field names a class, and the value is the chance above which the side is to decide it."""
    if not str(work.value).strip():
        return
    side, threshold = _side(work), typed.number(work.value)
    if not 0 <= threshold <= 1:
        raise StudyError(f"{typed.shown(threshold)} is not a chance. Use 0 to 1, or a percentage.")
    name = work.present_name("class", work.fields.get("class"), work.study.class_names)
    _change_rule(work, side, curves.threshold_rule(work.study, name, threshold))


def use_stated_rule(work: Workpiece) -> None:
    _change_rule(work, _side(work), None)


def _change_rule(work: Workpiece, side: ComparedDesign, rule: losses.Losses | None) -> None:
    name = work.target["name"]
    _show(work, side.base, side.offered, side.design, rule)
    work.target["name"] = name


OPERATIONS: tuple[Operation, ...] = (
    choose_design,
    switch_test,
    swap_sensor,
    open_design,
    save_design,
    set_threshold,
    use_stated_rule,
)
