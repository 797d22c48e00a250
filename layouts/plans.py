"""A plan in plain words."""

from collections.abc import Sequence

import numpy as np

from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.model.uses import each_look
from classifier.support import typed
from classifier.support.errors import counted, listing
from classifier.trade.plans.accounts import Stop
from classifier.workspace.analysis import Analysis
from layouts import formats, words

_MOST_NAMED, _SURE = 5, 1 - 1e-9


def form(design: Design) -> str:
    """Empty for a design that makes every test."""
    if design.plan is None:
        return ""
    return "in free order" if design.plan.stages is None else f"in {counted(len(design.plan.stages), 'stage')}"


def label(design: Design, most: int = 100) -> str:
    return f"Planned {form(design)}. " * bool(design.plan) + design.label(most)


def with_looks(design: Design, test: str) -> str:
    count = len(each_look(design[test]))
    return test + f" ×{count}" * (count > 1)


def share(value: float) -> str:
    """Of objects, to the nearest percent where that says enough."""
    if 0.0095 <= value < 0.985 or value == 0 or value > _SURE:
        return f"{value:.0%}"
    return formats.percent(typed.rounded(value, 1) if value < 0.5 else value)


def group(design: Design, tests: Sequence[str]) -> str:
    """By its suite's name, if they are all the tests of one among several."""
    suites = [suite for suite, members in design.costs.members.items() if {*members} == {*tests}]
    named = suites and len(tests) > 3 and len(design.costs.members) > 1
    return f"the {len(tests)} tests of {suites[0]}" if named else listing(tests, most=_MOST_NAMED)


def overloaded_at_first(study: Study, design: Design) -> list[str]:
    """The suites whose capacities keep a plan from starting."""
    limited = {s: {*tests} for s, tests in design.costs.members.items() if study.requirements.capacity.get(s, 1) < 1}
    if design.plan and design.plan.stages:
        return [suite for suite, tests in limited.items() if tests & {*design.plan.stages[0]}]
    return [*limited] if set[str]().union(*limited.values()) == {*design} else []


def order(analysis: Analysis, result: Result) -> str:
    """What comes first, and what share of objects goes on.

    Each fold has a free order of its own, so that is the model's.
    """
    if result.design.plan and result.design.plan.stages is None and not result.modelled:
        result = analysis.scores.predicted(result.design)
    design, shares = result.design, result.test_shares
    one, many = analysis.study.object_name, words.objects(analysis.study)
    assert design.plan is not None
    if not any(shares.values()):
        if full := overloaded_at_first(analysis.study, design):
            return f"no test can be made, since starting sends all {many} to {listing(full)}, past capacity"
        within = "within the capacities, no test was found" if design.plan.tolls else "no test is"
        return f"{within} worth its cost, so none is made"
    if (stages := design.plan.stages) is None:
        always = [test for test, each in shares.items() if each > _SURE]
        dearest = max(design.costs.of_suites, key=design.costs.of_suites.__getitem__)
        reached = result.suite_shares[dearest]
        going = f", and {share(reached)} of {many} go on to {dearest}" * (0 < reached < _SURE)
        first = f"every {one} gets {group(design, always)}" if always else "the tests depend on the readings"
        return f"{first}{going}, with {sum(shares.values()):.1f} of the {len(design)} tests made on average"
    later = [
        f"{share(sent)}{f' of {many}' * (number == 1)} go on to {group(design, stage)}"
        for number, stage in enumerate(stages)
        if number and (sent := shares[stage[0]])
    ]
    return f"start with {group(design, stages[0])}; " + (
        "; ".join(later[:3]) + "; and so on" * bool(later[3:]) or f"no {one} goes on"
    )


def for_each(study: Study, use_cost: float) -> str:
    return f"{formats.cost(study, typed.rounded(use_cost, 3))} {words.an_object(study)}"


def spending(study: Study, result: Result) -> str:
    whole = f", or {formats.cost(study, result.cost)} in all" * (result.cost != result.use_cost)
    whole += " with the purchase" * bool(result.purchase_cost and study.volume == 1)
    return for_each(study, result.use_cost) + whole


def summary(analysis: Analysis, result: Result) -> str:
    study = analysis.study
    undecided = f" and undecided {share(result.undecided_share)}" * (study.decision.no_decision is not None)
    right = f"It is right {formats.percent(result.accuracy)}{undecided} of the time"
    if result.design.plan is None:
        return f"Every {study.object_name} gets every test. {right}, for {spending(study, result)}."
    opening = "Roughly: " * result.provisional + formats.sentence(order(analysis, result))
    return f"{opening} {right}, for {spending(study, result)}."


def in_words(analysis: Analysis, result: Result) -> str:
    """Empty for a design that makes every test."""
    return (
        f"Its {'rough ' * result.provisional}plan, {form(result.design)}: {order(analysis, result)}."
        if result.design.plan
        else ""
    )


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
    return f"Decide {name} " + (f"if its chance is above {_chance(stop.above)}" if stop.above else "whenever it leads")


def _chance(value: float) -> str:
    decimals = int(np.clip(-np.floor(np.log10(2 * max(1 - value, 1e-9))) - 1, 0, 4))
    return f"{min(value, 1):.{decimals}%}"
