"""The cheapest plan that meets the demands, where one beats the fixed design that was chosen."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.model.settings import Requirements
from classifier.support.arrays import Floats
from classifier.trade.plans import planning, prices
from classifier.trade.plans.steering import Steering
from classifier.trade.rules import one_sided
from classifier.trade.rules.tuning import Aim
from classifier.trade.search import plan_sensors
from classifier.trade.search.plans import SCREENING_WORK, PlanSearch
from classifier.trade.search.result import Reason, Selection, signed

_MOST_NEAR = 4  # Sets of sensors that are tried at a time for the nearest plan.
_MEETING_WORK = 3e9  # For further sensors, in rough nanoseconds.
_DEAR = 1000  # Times the usual price, at which a plan makes any test that could change its decision.
_HOPELESS = -0.1  # The slack of the richest sensors, below which no others are tried.


def cheapest(search: PlanSearch, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
    """The fixed design that was chosen stands, unless a plan meets the same aim for less."""
    if fixed.reason in ("best", "value"):
        return _as_good(wanted, fixed, plans)
    # A plan knows no more than all its tests would, so only under a limit can it beat every fixed design.
    if wanted.limiting and wanted.tune and (fixed.loosened or fixed.reason == "closest"):
        return _beyond(search, wanted, fixed, plans)
    return _cheaper(search, wanted, fixed, plans)


def _beyond(search: PlanSearch, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
    """Where no fixed design meets the aim, a plan may, or may come nearer and so set the limit on an open side."""
    measures, asked = tuple(each.measure for each in fixed.open_side), tuple(requirements.demands(wanted))
    usual = one_sided.limited(measures)
    strict = _cheaper(search, wanted, replace(fixed, reason="closest", open_side=usual, loosened=False), plans)
    if strict.reason == "cheapest":
        return strict
    aim = Aim(usual, asked) if usual else Aim(asked)
    nearest = _nearest(search, aim, fixed.choice, plans)
    if not nearest or (requirements.permitted(wanted, fixed.choice) and aim.slack(nearest) <= aim.slack(fixed.choice)):
        return _cheaper(search, wanted, fixed, plans) if fixed.loosened else strict
    limits = one_sided.loosened(measures, nearest)
    if not requirements.all_met((*limits, *asked), nearest):
        return replace(strict, choice=nearest)
    passing = [each for each in (nearest, fixed.choice) if requirements.all_met((*limits, *asked), each)]
    choice = min((each for each in passing if requirements.permitted(wanted, each)), key=lambda each: each.cost)
    return _cheaper(search, wanted, Selection(choice, "cheapest", (), False, limits, limits != usual), plans)


def _nearest(search: PlanSearch, aim: Aim, fixed: Result, plans: Sequence[Result]) -> Result | None:
    """With the richest sensors. Those may use up a budget, so then the front's are tried, and their neighbours."""
    wanted, space, found = search.study.requirements, search.space, list[Result]()

    def attempt(candidates: Iterable[Design]) -> None:
        distinct = {frozenset(each.items()): each for each in candidates}.values()
        affordable = [each for each in distinct if requirements.affordable(wanted, each.costs.purchase)]
        for sensors in affordable[: _MOST_NEAR if search.quick else 2]:
            start = search.usual(sensors.with_losses(None))
            best = planning.nearest(search.study, start, aim, search.score, found)
            found[:] = search.worth_listing([best] if best else []) or found

    if wanted.budget is None:
        attempt([search.richest])
        return next(iter(found), None)
    dearest = sorted((each for each in plans if requirements.permitted(wanted, each)), key=lambda each: -each.cost)
    attempt([search.richest, *(each.design for each in (*dearest[:1], fixed, *dearest))])
    if found and search.quick:
        best = found[0].design

        def alike(sensors: Design) -> Design:
            return sensors.with_losses(best.losses).with_plan(best.plan)

        suited = plan_sensors.tried(space, alike, search.predicted, [space.nearest(best)], SCREENING_WORK)
        attempt(each.design for each in suited)
    return next(iter(found), None)


def _cheaper(search: PlanSearch, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
    best = planning.best_value(search.worth_listing(_meeting(search, wanted, fixed, plans)), wanted.merit)
    if best is None:
        return _as_near(search, wanted, fixed, plans) if fixed.reason == "closest" else fixed
    within = requirements.affordable(wanted, best.cost)
    good = requirements.satisfied(wanted, fixed.choice) and fixed.reason != "closest"
    if (good and fixed.choice.cost <= best.cost) or (not within and requirements.permitted(wanted, fixed.choice)):
        return fixed
    reason: Reason = "cheapest" if within else "closest"
    return replace(fixed, choice=best, reason=reason, others=())


def _as_good(wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
    """For demands that any design can meet, and so that do not choose the sensors."""
    least = signed(fixed.choice, wanted.merit)
    good = (each for each in plans if requirements.satisfied(wanted, each) and signed(each, wanted.merit) >= least)
    return replace(fixed, choice=min([fixed.choice, *good], key=lambda each: each.cost))


def _as_near(search: PlanSearch, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
    """Where nothing meets the demands, a plan may at least spare the tests that would change no decision."""
    asked, design = [*fixed.open_side, *requirements.demands(wanted)], fixed.choice.design
    own = [search.score(search.at(design, _DEAR * prices.usual(search.study, design)))] if search.quick else []

    def gaps(result: Result) -> Floats:
        return np.array([each.gap(each.measure.of(result)) for each in asked]).clip(max=0)

    near = [each for each in search.worth_listing([*plans, *own]) if (gaps(each) >= gaps(fixed.choice) - 1e-9).all()]
    missing = (each for each in near if not requirements.satisfied(wanted, each))
    return replace(fixed, choice=min([fixed.choice, *missing], key=lambda each: each.cost))


def _meeting(search: PlanSearch, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> list[Result]:
    """The richest sensors give rough multipliers, by which others are chosen, and then steered in turn."""
    space, asked = search.space, [*fixed.open_side, *requirements.demands(wanted)]
    start = search.usual(search.richest)
    steering = Steering(
        Population.of(search.study), search.score(start), asked, search.study.requirements.capacity, wanted.tune
    )
    steering.run(search.richest, search.rough_trials, 30 if search.quick else 10, search.score)
    steering.tried += plans
    if search.quick and fixed.choice.design.losses and fixed.reason != "closest":
        # With few readings, steering may step over the few rules that pass, and the fixed design's is one.
        kept = fixed.choice.design.with_plan(start.plan)
        by_price = Steering(
            Population.of(search.study), search.score(kept), asked, search.study.requirements.capacity, False
        )
        by_price.run(kept, search.trials, 20, search.score)
        steering.tried += by_price.tried
    if steering.least_cost == np.inf:
        effort = planning.effort(planning.work(space.study, start))
        steering.balance(search.richest, search.rough_trials, *effort, search.score)
        if steering.nearest < _HOPELESS:
            return []
    own = [*space.usable(space.nearest(fixed.choice.design)[None])]
    planned = partial(steering.design, trials=search.rough_trials)

    def strain(result: Result) -> float:
        return steering.strain(result, search.predicted(result.design.with_plan(None)))

    suited = plan_sensors.tried(space, planned, search.predicted, [*own, *search.seeds], 2 * SCREENING_WORK, strain)
    # The best sensors under the multipliers may be too weak, where the fixed design's and the richest are not.
    safe = [*map(space.design, own), search.richest]
    spare, steered = _MEETING_WORK, False
    for sensors in {frozenset(each.items()): each for each in [*(each.design for each in suited), *safe]}.values():
        is_safe = any(dict(sensors) == dict(each) for each in safe)
        if sensors.costs.purchase >= steering.least_cost or (spare < 0 and (steered or not is_safe)):
            continue
        work, before = planning.work(space.study, steering.design(sensors, search.trials)), len(steering.tried)
        work *= 3 if search.rows else 1
        planning.steer(steering.forked(), sensors, search.trials, work, search.score, again=True)
        steered |= any(map(steering.passes, steering.tried[before:]))
        spare -= work * (len(steering.tried) - before)
    return [*filter(steering.passes, steering.tried)]
