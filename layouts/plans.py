"""A plan in plain words."""

from collections.abc import Sequence

import numpy as np

from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.errors import counted, listing
from classifier.trade.plans.accounts import Stop
from layouts import formats

_MOST_NAMED, _SURE = 5, 1 - 1e-9


def form(design: Design) -> str:
    """Empty for a design that makes every test."""
    if design.plan is None:
        return ""
    return "in free order" if design.plan.stages is None else f"in {counted(len(design.plan.stages), 'stage')}"


def label(design: Design, most: int = 100) -> str:
    return f"Planned {form(design)}. " * bool(design.plan) + design.label(most)


def share(value: float) -> str:
    """Of objects, to the nearest percent where that says enough."""
    return f"{value:.0%}" if 0.095 <= value < 0.985 or value in (0, 1) or value > _SURE else formats.percent(value)


def group(design: Design, tests: Sequence[str]) -> str:
    """By its suite's name, if they are all of that suite's tests in the design."""
    suites = [suite for suite, members in design.costs.members.items() if {*members} == {*tests}]
    return f"the {len(tests)} {suites[0]} tests" if suites and len(tests) > 2 else listing(tests, most=_MOST_NAMED)


def order(result: Result) -> str:
    """What comes first, and what share of objects goes on."""
    design, shares = result.design, result.test_shares
    assert design.plan is not None
    if not any(shares.values()):
        return "no test is worth its cost, so every object is decided unseen"
    if (stages := design.plan.stages) is None:
        always = [test for test, each in shares.items() if each > _SURE]
        dearest = max(design.costs.of_suites, key=design.costs.of_suites.__getitem__)
        reached = result.suite_shares[dearest]
        going = f", and {share(reached)} of objects go on to {dearest}" * (0 < reached < _SURE)
        first = f"every object gets {group(design, always)}" if always else "the tests depend on the readings"
        return f"{first}{going}, with {sum(shares.values()):.1f} of the {len(design)} tests made on average"
    later = [
        f"{share(sent)}{' of objects' * (number == 1)} go on to {group(design, stage)}"
        for number, stage in enumerate(stages)
        if number and (sent := shares[stage[0]])
    ]
    return f"start with {group(design, stages[0])}; " + (listing(later, most=3) or "no object goes on")


def for_each(study: Study, use_cost: float) -> str:
    return f"{formats.cost(study, typed.rounded(use_cost, 3))} an object"


def spending(study: Study, result: Result) -> str:
    whole = f", or {formats.cost(study, result.cost)} in all" * (result.cost != result.use_cost)
    return for_each(study, result.use_cost) + whole


def summary(study: Study, result: Result) -> str:
    undecided = f" and undecided {share(result.undecided_share)}" * (study.decision.no_decision is not None)
    right = f"It is right {formats.percent(result.accuracy)}{undecided} of the time"
    if result.design.plan is None:
        return f"Every object gets every test. {right}, for {spending(study, result)}."
    return f"{formats.sentence(order(result))} {right}, for {spending(study, result)}."


def in_words(result: Result) -> str:
    """Empty for a design that makes every test."""
    return f"Its plan, {form(result.design)}: {order(result)}." if result.design.plan else ""


def saving(study: Study, planned: Result, fixed: Result) -> str:
    """Against the same sensors with every test made."""
    saved = 1 - planned.use_cost / fixed.use_cost if fixed.use_cost else 0
    return (
        f"Making every test would be right {formats.percent(fixed.accuracy)} of the time, for {spending(study, fixed)}."
        + f" The plan saves {share(saved)} of that use cost." * (saved > 1e-9)
    )


def stopping_rule(outcomes: Sequence[str], classes: int, stop: Stop) -> str:
    if stop.outcome >= classes:
        return "Make no decision, where more tests would not pay"
    name = outcomes[stop.outcome]
    if not stop.always:
        return f"Decide {name} whenever it leads"
    low, high = (_chance(each) for each in (stop.lowest, stop.always))
    return f"Decide {name} above {high}" if low == high else f"Decide {name} above {high}, and sometimes from {low}"


def _chance(value: float) -> str:
    decimals = int(np.clip(-np.floor(np.log10(2 * max(1 - value, 1e-9))) - 1, 0, 4))
    return f"{min(value, 1):.{decimals}%}"
