"""Planning one design, as the public interface asks for it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.inference import requirements
from classifier.inference.plans import planner
from classifier.inference.problem import Problem
from classifier.inference.result import Population, Result
from classifier.inference.solvers import choice
from classifier.model import designs
from classifier.model.designs import Design, DesignLike
from classifier.model.merits import MERITS
from classifier.model.settings import Plan
from classifier.model.study import Study
from classifier.support import limits, typed
from classifier.support.errors import StudyError, listing, quoted, unknown
from classifier.support.kernels import side_by_side
from classifier.support.progress import Progress, ignore, without_shares
from classifier.trade.plans import aims, prices, staging
from classifier.trade.plans.balancing import Balancing
from classifier.trade.plans.steering import Score, Steering
from classifier.trade.rules.tuning import Aim

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_WANDERINGS, _WANDERING_WORK = 120, 6e6  # A plan that takes more than the second has readings enough to be smooth.
QUICK_TRIALS = 1000
QUICK_WORK = 1e8  # A plan that takes less is steered as it is, in rough nanoseconds.
_FRONT_PRICES, _SCORE_WORK = 6, 3e6


def plan(
    study: Study,
    design: DesignLike,
    price: float = 1.0,
    stages: Sequence[Sequence[str]] | int | None = None,
    *,
    progress: Progress = ignore,
) -> Result:
    """The plan of least price × expected loss + expected use cost, within any capacities that the study sets.

    `stages` lists the tests of each, or is the number to find. Without it, each test depends on the readings so far.
    """
    sensors = require_sensors(designs.resolve(study, design), "Give it some.")
    wanted = Plan.checked({"price": price.item() if isinstance(price, np.generic) else price})
    if isinstance(stages, Integral):
        return in_stages(study, sensors.with_plan(wanted), int(stages), progress)
    wanted = wanted if stages is None else wanted.changed(stages=_checked(sensors, stages))
    return within_capacity(study, sensors.with_plan(wanted), progress)


def require_sensors(design: Design, remedy: str) -> Design:
    if not design:
        raise StudyError(f"This design has no sensors, so there is nothing to plan. {remedy}")
    return design


def _is_list(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


def _checked(design: Design, stages: Any) -> list[list[str]]:
    if not _is_list(stages) or not all(map(_is_list, stages)):
        raise StudyError(f"The stages cannot be {quoted(stages)}. Give a list of lists of tests, or their number.")
    listed = [test for stage in stages for test in stage]
    for test in (each for each in listed if not isinstance(each, str) or each not in design):
        raise unknown("test in this design called", test, design)
    if absent := [quoted(test) for test in design if test not in listed]:
        raise StudyError(
            f"No stage has {listing(absent, 'or', 4)}. Put every test in one, or leave it out of the design."
        )
    return [[*stage] for stage in stages]


def by_the_model(study: Study, progress: Progress) -> Score:
    def score(design: Design) -> Result:
        progress()
        return choice.solve(Problem.of(study, design), progress=without_shares(progress))

    return score


def on_rows(study: Study, rows: HeldOut, progress: Progress) -> Score:
    """A capacity must also hold for the plan that will be followed, which is none of the folds'."""

    def score(design: Design) -> Result:
        progress()
        result = rows.result(study, design, without_shares(progress))
        limited = design.plan and study.requirements.capacity
        return replace(result, delivered=by_the_model(study, progress)(design)) if limited else result

    return score


def work(study: Study, design: Design) -> float:
    """Of making and scoring its plan, in rough nanoseconds."""
    task = Problem.of(study, design).task
    return _SCORE_WORK + (planner.work(task) if task else 0)


def in_stages(study: Study, design: Design, count: int, progress: Progress = ignore) -> Result:
    """At the price of the design's plan. The stages suit any tolls that the capacities then need."""
    count = limits.whole_number(count, "number of stages", 1, limits.STAGES)

    def dealt(design: Design) -> Result:
        task, tests = Problem.of(study, design).task, [*design]
        assert task is not None
        assert design.plan is not None
        stages = [[tests[place] for place in stage] for stage in staging.best(task, count, progress)]
        return within_capacity(study, design.with_plan(design.plan.changed(stages=stages)), progress)

    found = [dealt(untolled(design))]
    if not (own := found[0].design.plan) or not own.tolls:
        return found[0]
    found.append(dealt(found[0].design))
    return min(found, key=objective)


def untolled(design: Design) -> Design:
    return design.with_plan(design.plan and design.plan.changed(tolls={}))


def objective(result: Result, with_tolls: bool = False) -> float:
    """What its plan makes least."""
    outcomes = result.outcomes[:, : result.rule.shape[1]]  # Its rule may always decide, where the study need not.
    own, loss = result.design.plan, result.overall((outcomes * result.rule).sum(axis=1))
    assert own is not None
    tolls = sum(toll * result.suite_shares[suite] for suite, toll in own.tolls.items())
    return float(own.price * loss + result.use_cost + with_tolls * tolls)


def within_capacity(study: Study, design: Design, progress: Progress = ignore, score: Score | None = None) -> Result:
    """With the least tolls that hold each suite to its capacity. At worst, that leaves no test worth making."""
    score, capacity = score or by_the_model(study, progress), study.requirements.capacity
    steering = Steering(Population.of(study), start := score(design := untolled(design)), (), capacity, tune=False)
    if steering.passes(start):
        return start
    assert design.plan is not None
    steer(steering, design, design.plan.trials, work(study, design), score)
    prohibitive = dict.fromkeys(design.costs.of_suites, 2 * design.plan.price * float(start.rule.max()))
    blind = score(design.with_plan(design.plan.changed(tolls=prohibitive)))
    return min([*filter(steering.passes, steering.tried), blind], key=objective)


def steer(steering: Steering, design: Design, trials: int, one_plan: float, score: Score, again: bool = False) -> None:
    """Slow plans are steered roughly first."""
    before, quick = len(steering.tried), one_plan < QUICK_WORK or trials <= QUICK_TRIALS
    if quick:
        steering.run(design, trials, effort(one_plan)[0], score, again)
    else:
        steering.run(design, QUICK_TRIALS, 8 if again else 12, score, again)
        steering.run(design, min(trials, 5 * QUICK_TRIALS), 6, score, again=True)
    if one_plan < QUICK_WORK or not any(map(steering.passes, steering.tried[before:])):
        steering.balance(design, trials if quick else QUICK_TRIALS, *effort(one_plan), score)


def effort(one_plan: float) -> tuple[int, int]:
    """The plans that there is time for in finding multipliers, and then in wandering near them."""
    return int(np.clip(3e9 / one_plan, 12, 60)), _WANDERINGS * (one_plan < _WANDERING_WORK)


def nearest(study: Study, design: Design, aim: Aim, score: Score, known: Sequence[Result] = ()) -> Result | None:
    """Of the plans that meet the firm demands within the study's limits, the one that comes nearest to the rest."""
    wanted = study.requirements
    spare = (requirements.greatest_cost(wanted) - design.costs.purchase) / (design.costs.volume or 1)
    balancing = Balancing(Population.of(study), design, score, aim.firm, wanted.capacity, aim.elastic, spare)
    tried = [*known, *(balancing.run(known, *effort(work(study, design))) if spare > 0 else ())]
    allowed = (
        each for each in tried if aims.passes(aim.firm, wanted.capacity, each) and requirements.permitted(wanted, each)
    )
    by_price = sorted(allowed, key=lambda each: each.design.plan.price if each.design.plan else 0)
    return max(by_price, key=lambda each: (typed.rounded(aim.slack(each), 9), -round(each.cost, 9)), default=None)


def front(
    study: Study,
    design: Design,
    progress: Progress = ignore,
    score: Score | None = None,
    offer: Callable[[list[Result]], None] = lambda so_far: None,
) -> list[Result]:
    """A design's plan at a range of prices, in order of cost, with more where that leaps.

    Those that make no test are left out.
    """
    if not design:
        return []
    own, found = design.plan or Plan(price=0), list[Result]()
    costs = [each for each in design.costs.of_tests.values() if each] or [design.costs.use or 1]
    slow = work(study, design.with_plan(own)) > QUICK_WORK
    ladder = prices.ladder(study, min(costs), design.costs.use or 1, _FRONT_PRICES * (1 if slow else 2))
    splits = 2 if slow else 5
    own = own.changed(trials=min(own.trials, QUICK_TRIALS)) if slow and study.requirements.capacity else own

    def at(price: float) -> None:
        result = within_capacity(study, design.with_plan(own.changed(price=price)), without_shares(progress), score)
        found.append(result)
        progress(len(found) / (len(ladder) + 2 * splits))
        offer(so_far())

    def so_far() -> list[Result]:
        kept = (each for each in found if any(each.test_shares.values()))
        ordered = sorted(kept, key=lambda each: (each.cost, each.design.plan and each.design.plan.price))
        return [*{round(each.cost, 9): each for each in ordered}.values()]

    side_by_side(at, ladder)
    for _ in range(splits):
        by_price = sorted((each.design.plan.price, each.use_cost) for each in found if each.design.plan)
        gaps = [(dear - cheap, low, high) for (low, cheap), (high, dear) in pairwise(by_price) if high > 1.3 * low]
        side_by_side(at, [typed.rounded((low * high) ** 0.5, 2) for _, low, high in sorted(gaps)[-2:]])
    return so_far()


def best_value(results: Iterable[Result], merit: str) -> Result | None:
    """The cheapest, and of those the best."""
    sign = MERITS[merit].sign
    return min(results, key=lambda each: (typed.rounded(each.cost, 9), -sign * each.merit(merit)), default=None)
