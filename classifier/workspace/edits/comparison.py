"""Edits of the two compared designs. Their paths lead to a side, as in ["comparison", "a"]."""

from typing import Any

from classifier.model import designs
from classifier.model.designs import Uses
from classifier.model.sides import ComparedDesign, Sides
from classifier.model.study import suite_and_grade
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.members import hold_sides, new_name


def _side(work: Workpiece) -> ComparedDesign:
    return Sides.of(work.study)[work.key == "b"]


def _show(work: Workpiece, base: str | None, offered: Uses, used: Any) -> None:
    """Store a side as its differences from a named design, so that it follows that design's changes."""
    whole = designs.resolve(work.study, base or {})
    swaps = {test: use for test, use in offered.items() if use != whole.get(test) and (test in used or test in whole)}
    work.target = {"design": base, "without": [test for test in whole | swaps if test not in used], "swaps": swaps}


def choose_design(work: Workpiece) -> None:
    work.target = {"design": work.value}


def switch_test(work: Workpiece) -> None:
    """The field names a test, and the value says whether to use it."""
    side = _side(work)
    test = work.present_name("test", work.fields.get("test"), work.study.test_names)
    _show(work, side.base, side.offered, {*side.design, test} if work.value else side.design.keys() - {test})


def swap_sensor(work: Workpiece) -> None:
    """The field names a test, and the value is the sensor to switch on for it."""
    side = _side(work)
    test = work.present_name("test", work.fields.get("test"), work.study.test_names)
    _show(work, side.base, side.offered | designs.resolve(work.study, {test: work.value}), {*side.design, test})


def open_design(work: Workpiece) -> None:
    """The value is a design's uses, shown against the named design that it is closest to. A field may name it."""
    study, uses = work.study, designs.resolve(work.study, work.value)
    sources = [suite_and_grade(use)[0] for use in uses.values()]
    same = [name for name in study.design_names if designs.resolve(study, name) == uses]
    _show(work, same[0] if same else max(sources, key=sources.count, default=None), uses, uses)
    work.target["name"] = None if same else work.fields.get("name")


def save_design(work: Workpiece) -> str:
    """Name a side's design or, with an empty path, the uses in the value."""
    uses = _side(work).design if work.path else designs.resolve(work.study, work.value)
    name = new_name(work, "designs", (), work.fields.get("name"))
    hold_sides(work)
    work.document["designs"].append({"name": name, "uses": uses})
    if work.path:
        work.target = {"design": name}
    return f'Saved as the design "{name}".'


OPERATIONS: tuple[Operation, ...] = (choose_design, switch_test, swap_sensor, open_design, save_design)
