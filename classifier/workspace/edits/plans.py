"""Edits of a compared design's plan. Their paths lead to a side, as in ["comparison", "a"]."""

from classifier.model import designs
from classifier.model.designs import Design
from classifier.model.settings import Plan
from classifier.support import limits, typed
from classifier.support.errors import unknown
from classifier.trade.plans import planning, prices
from classifier.workspace.edits.base import Operation, Workpiece
from classifier.workspace.edits.comparison import carried, change_use, side_of

FORMS = {"fixed": "Every test", "stages": "In stages", "free": "Free order"}


def form_of(design: Design) -> str:
    return "fixed" if design.plan is None else "free" if design.plan.stages is None else "stages"


def _design_and_plan(work: Workpiece) -> tuple[Design, Plan]:
    design = planning.require_sensors(side_of(work).design, "Switch some tests on in Explore.")
    return design, prices.plan_of(work.study, design)


def set_form(work: Workpiece) -> None:
    if work.value not in list(FORMS):
        raise unknown("form of plan", work.value, FORMS)
    design, plan = _design_and_plan(work)
    if work.value != form_of(design):
        plan = Plan(price=plan.price, stages=_cheapest_first(design) if work.value == "stages" else None)
        change_use(work, design.with_plan(None if work.value == "fixed" else plan))


def _cheapest_first(design: Design) -> tuple[tuple[str, ...], ...]:
    """Two stages, parted where the cost of making a test alone takes its greatest step."""
    costs = design.costs
    alone = {
        test: own + sum(cost for suite, cost in costs.of_suites.items() if test in costs.members[suite])
        for test, own in costs.of_tests.items()
    }
    tests = sorted(alone, key=alone.__getitem__)
    cut = max(
        range(1, len(tests)), key=lambda n: (alone[tests[n]] - alone[tests[n - 1]], -abs(2 * n - len(tests))), default=1
    )
    return tuple(tests[:cut]), tuple(tests[cut:])


def set_price(work: Workpiece) -> None:
    if str(work.value).strip():
        design, plan = _design_and_plan(work)
        change_use(work, design.with_plan(plan.changed(price=typed.number(work.value))))


def move_test(work: Workpiece) -> None:
    """The field names a test, and the value is its stage, from 1. One beyond either end makes a new stage."""
    design, plan = _design_and_plan(work)
    test, stages = work.present_name("test", work.fields.get("test"), [*design]), plan.stages or (tuple(design),)
    number = min(limits.whole_number(work.value, "stage", 0, limits.STAGES + 1), len(stages) + 1)
    moved = [[each for each in stage if each != test] for stage in ((), *stages, ())]
    moved[number].append(test)
    change_use(work, design.with_plan(plan.changed(stages=[*filter(None, moved)])))


def set_plan(work: Workpiece) -> None:
    """A field carries a plan that was found, with its rule."""
    change_use(work, designs.restored(work.study, side_of(work).design, **carried(work)))


OPERATIONS: tuple[Operation, ...] = (set_form, set_price, move_test, set_plan)
