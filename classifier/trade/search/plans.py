"""The plans of a search, in free order: their front, and the cheapest that meets the demands."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.model.settings import Plan, Requirements
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import side_by_side
from classifier.support.progress import Progress, without_shares
from classifier.trade.plans import planning, prices
from classifier.trade.plans.planning import QUICK_TRIALS, QUICK_WORK
from classifier.trade.plans.steering import Steering
from classifier.trade.rules import one_sided
from classifier.trade.rules.tuning import Aim
from classifier.trade.search import plan_sensors
from classifier.trade.search.candidates import evenly_spaced
from classifier.trade.search.result import Reason, Selection, choose, nearly_best, signed
from classifier.trade.search.scorer import SearchMemory
from classifier.trade.search.space import Restrictions, Space

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_ROW_ERRORS = 2
_PRICES, _MOST_SEEDS, _MOST_COPIED, _MOST_NEAR = 7, 5, 8, 4
_TRIALS = 5000
_SCREENING_WORK, _MEETING_WORK = 1.2e9, 3e9  # For each price, and for further sensors. In rough nanoseconds.
_USUAL_TOLL = 0.15  # Of the price of deciding unseen. Sensors are screened by it, before the real tolls are found.
_DEAR = 1000  # Times the usual price, at which a plan makes any test that could change its decision.
_HOPELESS = -0.1  # The slack of the richest sensors, below which no others are tried.


def applies(study: Study) -> bool:
    wanted = study.requirements
    return wanted.plans and ((study.has_use_costs and study.volume > 0) or bool(wanted.capacity))


def _with_room_for_noise(study: Study, kept_back: HeldOut) -> Study:
    """A plan that just filled a capacity on the choosing rows would pass it on the others half the time."""
    rows = 1 / (study.priors**2 / np.bincount(kept_back.seen.truth[kept_back.rows]).clip(1)).sum()
    capacity = {
        suite: max(share / 2, share - _ROW_ERRORS * float(share * (1 - share) / rows) ** 0.5)
        for suite, share in study.requirements.capacity.items()
    }
    return study.model_copy(update={"requirements": study.requirements.model_copy(update={"capacity": capacity})})


class PlanSearch:
    """With rows, sensors are screened by the choosing rows' own model, and only held-out scores are listed."""

    def __init__(self, study: Study, memory: SearchMemory, fixed_front: Sequence[Result], progress: Progress) -> None:
        study = _with_room_for_noise(study, memory.confirming) if memory.confirming else study
        self._study, self._rows, self._progress = study, memory.choosing, progress
        model = memory.confirming.models(study)[0] if memory.confirming else study
        self._space = space = Space(model, Restrictions.of(study), modelled=True)
        self._predicted = plan_sensors.pruning(space, planning.by_the_model(model, without_shares(progress)))
        self._score = planning.on_rows(study, self._rows, without_shares(progress)) if self._rows else self._predicted
        self._fixed = np.array([space.nearest(each.design) for each in fixed_front[::-1]])
        rows = [*evenly_spaced(self._fixed, _MOST_SEEDS), *space.starts()]
        self._seeds = space.usable(np.array([plan_sensors.completed(space, rows[0]), *rows]))
        self._richest = space.design(self._seeds[0])
        quick = planning.work(model, self._richest.with_plan(Plan(price=1))) < QUICK_WORK
        # Each fold makes its own plan, and finding tolls takes a dozen.
        slowed = self._rows or study.requirements.capacity
        self._trials = Plan.model_fields["trials"].default if quick else QUICK_TRIALS if slowed else _TRIALS
        self._quick, self._rough_trials = quick, self._trials if quick else QUICK_TRIALS

    def front(self, offer: Callable[[list[Result]], None]) -> list[Result]:
        """By the stated rule. Each price gets the sensors that suit it, and fixed designs get plans of their own."""
        study, space = self._study, self._space
        costs = [cost / (study.volume or 1) for cost in space.costs(self._seeds).tolist() if cost] or [1]
        ladder = prices.ladder(study, min(costs), max(costs), _PRICES * (2 if self._quick else 1))
        limited = [suite for suite, share in study.requirements.capacity.items() if share < 1]
        found, winners, last = list[Result](), list[Design](), list[Integers]()
        for done, price in enumerate(ladder):
            self._progress(done / len(ladder) / 2)
            tolls = dict.fromkeys(limited, typed.rounded(_USUAL_TOLL * price * prices.blind_loss(study), 2))
            planned = partial(Design.with_plan, plan=Plan(price=price, tolls=tolls, trials=self._rough_trials))
            seeds = [*last, *self._seeds[:1], *evenly_spaced(self._seeds[1:], 2 if last and not self._quick else 9)]
            tried = plan_sensors.tried(space, planned, self._predicted, seeds, _SCREENING_WORK)
            winners.append(self._at(tried[0].design, price))
            last = [space.nearest(tried[0].design)]
            offer(found := found + self._worth_listing([] if self._rows else tried))
        between = [
            self._at(sensors, typed.rounded((high * low) ** 0.5, 2))
            for sensors, (high, low) in zip(winners, pairwise(ladder), strict=False)
        ]
        copied = map(space.design, evenly_spaced(self._fixed, _MOST_COPIED * (3 if self._quick else 1)))
        own = map(self._usual, copied)
        finalists, finished = [*winners, *between * (not self._rows), *own], list[Result]()

        def finish(design: Design) -> Result:
            finished.append(result := planning.within_capacity(study, design, score=self._score))
            self._progress(0.5 + len(finished) / len(finalists) / 2)
            return result

        return self._worth_listing(side_by_side(finish, finalists)) + found

    def _at(self, sensors: Design, price: float) -> Design:
        return sensors.with_plan(Plan(price=price, trials=self._trials))

    def _worth_listing(self, results: Sequence[Result]) -> list[Result]:
        """A plan that makes every test is a fixed design, and one that makes none is no design."""
        return [
            each
            for each in results
            if each.usage
            and not each.overall(each.usage.stopped)[0]
            and min(each.test_shares.values()) < 1 - 1e-9
            and not requirements.overruns(self._study.requirements, each)
        ]

    def closing_in(self, known: Sequence[Result], merit: str) -> list[Result]:
        """The front's prices are far apart, so this bisects toward the budget, or toward the merit that will do."""
        wanted, found = self._study.requirements, list[Result]()
        choice = choose(wanted, merit, sorted(known, key=lambda each: each.cost))[0]
        least = nearly_best(max(known, key=lambda each: signed(each, merit)), merit)

        def too_much(result: Result) -> bool:
            if wanted.budget is None:
                return signed(result, merit) >= least
            better = signed(result, merit) > signed(choice, merit) or not requirements.affordable(wanted, choice.cost)
            return better and not requirements.affordable(wanted, result.cost)

        over = [each for each in known if each.design.plan and too_much(each)]
        over = [each for each in over if each.purchase_cost < (wanted.budget or choice.cost)]
        if not over:
            return []
        design = min(over, key=lambda each: each.cost).design
        assert design.plan is not None
        low, high = design.plan.price / (6 if requirements.affordable(wanted, choice.cost) else 30), design.plan.price
        trials = self._trials if wanted.budget else min(self._trials, max(self._rough_trials, 2 * QUICK_TRIALS))
        for _ in range(5):
            middle = typed.rounded((low * high) ** 0.5, 3)
            found.append(self._score(design.with_plan(design.plan.changed(price=middle, trials=trials))))
            low, high = (low, middle) if too_much(found[-1]) else (middle, high)
        return self._worth_listing(found)

    def cheapest(self, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
        """The fixed design that was chosen stands, unless a plan meets the same aim for less."""
        if fixed.reason in ("best", "value"):
            return self._as_good(wanted, fixed, plans)
        # A plan knows no more than all its tests would, so only under a limit can it beat every fixed design.
        if wanted.limiting and wanted.tune and (fixed.loosened or fixed.reason == "closest"):
            return self._beyond(wanted, fixed, plans)
        return self._cheaper(wanted, fixed, plans)

    def _beyond(self, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
        """Where no fixed design meets the aim, a plan may, or may come nearer and so set the limit on an open side."""
        measures, asked = tuple(each.measure for each in fixed.open_side), tuple(requirements.demands(wanted))
        usual = one_sided.limited(measures)
        strict = self._cheaper(wanted, replace(fixed, reason="closest", open_side=usual, loosened=False), plans)
        if strict.reason == "cheapest":
            return strict
        aim = Aim(usual, asked) if usual else Aim(asked)
        nearest = self._nearest(aim, fixed.choice, plans)
        if not nearest or (
            requirements.permitted(wanted, fixed.choice) and aim.slack(nearest) <= aim.slack(fixed.choice)
        ):
            return self._cheaper(wanted, fixed, plans) if fixed.loosened else strict
        limits = one_sided.loosened(measures, nearest)
        if not requirements.all_met((*limits, *asked), nearest):
            return replace(strict, choice=nearest)
        passing = [each for each in (nearest, fixed.choice) if requirements.all_met((*limits, *asked), each)]
        choice = min((each for each in passing if requirements.permitted(wanted, each)), key=lambda each: each.cost)
        return self._cheaper(wanted, Selection(choice, "cheapest", (), False, limits, limits != usual), plans)

    def _nearest(self, aim: Aim, fixed: Result, plans: Sequence[Result]) -> Result | None:
        """With the richest sensors. Those may use up a budget, so then the front's are tried, and their neighbours."""
        wanted, space, found = self._study.requirements, self._space, list[Result]()

        def attempt(candidates: Iterable[Design]) -> None:
            distinct = {frozenset(each.items()): each for each in candidates}.values()
            affordable = [each for each in distinct if requirements.affordable(wanted, each.costs.purchase)]
            for sensors in affordable[: _MOST_NEAR if self._quick else 2]:
                start = self._usual(sensors.with_losses(None))
                found[:] = filter(None, [planning.nearest(self._study, start, aim, self._score, found)])

        if wanted.budget is None:
            attempt([self._richest])
            return next(iter(found), None)
        dearest = sorted((each for each in plans if requirements.permitted(wanted, each)), key=lambda each: -each.cost)
        attempt([self._richest, *(each.design for each in (*dearest[:1], fixed, *dearest))])
        if found and self._quick:
            best = found[0].design

            def alike(sensors: Design) -> Design:
                return sensors.with_losses(best.losses).with_plan(best.plan)

            suited = plan_sensors.tried(space, alike, self._predicted, [space.nearest(best)], _SCREENING_WORK)
            attempt(each.design for each in suited)
        return next(iter(found), None)

    def _usual(self, sensors: Design) -> Design:
        return sensors.with_plan(Plan(price=prices.usual(self._study, sensors), trials=self._rough_trials))

    def _cheaper(self, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
        best = planning.best_value(self._worth_listing(self._meeting(wanted, fixed, plans)), wanted.merit)
        if best is None:
            return self._as_near(wanted, fixed, plans) if fixed.reason == "closest" else fixed
        within = requirements.affordable(wanted, best.cost)
        good = requirements.satisfied(wanted, fixed.choice) and fixed.reason != "closest"
        if (good and fixed.choice.cost <= best.cost) or (not within and requirements.permitted(wanted, fixed.choice)):
            return fixed
        reason: Reason = "cheapest" if within else "closest"
        return replace(fixed, choice=best, reason=reason, others=())

    @staticmethod
    def _as_good(wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
        """For demands that any design can meet, and so that do not choose the sensors."""
        least = signed(fixed.choice, wanted.merit)
        good = (each for each in plans if requirements.satisfied(wanted, each) and signed(each, wanted.merit) >= least)
        return replace(fixed, choice=min([fixed.choice, *good], key=lambda each: each.cost))

    def _as_near(self, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> Selection:
        """Where nothing meets the demands, a plan may at least spare the tests that would change no decision."""
        asked, design = [*fixed.open_side, *requirements.demands(wanted)], fixed.choice.design
        own = [self._score(self._at(design, _DEAR * prices.usual(self._study, design)))] if self._quick else []

        def gaps(result: Result) -> Floats:
            return np.array([each.gap(each.measure.of(result)) for each in asked]).clip(max=0)

        near = [each for each in self._worth_listing([*plans, *own]) if (gaps(each) >= gaps(fixed.choice) - 1e-9).all()]
        missing = (each for each in near if not requirements.satisfied(wanted, each))
        return replace(fixed, choice=min([fixed.choice, *missing], key=lambda each: each.cost))

    def _meeting(self, wanted: Requirements, fixed: Selection, plans: Sequence[Result]) -> list[Result]:
        """The richest sensors give rough multipliers, by which others are chosen, and then steered in turn."""
        space, asked = self._space, [*fixed.open_side, *requirements.demands(wanted)]
        start = self._usual(self._richest)
        steering = Steering(
            Population.of(self._study), self._score(start), asked, self._study.requirements.capacity, wanted.tune
        )
        steering.run(self._richest, self._rough_trials, 30 if self._quick else 10, self._score)
        steering.tried += plans
        if self._quick and fixed.choice.design.losses and fixed.reason != "closest":
            # With few readings, steering may step over the few rules that pass, and the fixed design's is one.
            kept = fixed.choice.design.with_plan(start.plan)
            by_price = Steering(
                Population.of(self._study), self._score(kept), asked, self._study.requirements.capacity, False
            )
            by_price.run(kept, self._trials, 20, self._score)
            steering.tried += by_price.tried
        if steering.least_cost == np.inf:
            effort = planning.effort(planning.work(space.study, start))
            steering.balance(self._richest, self._rough_trials, *effort, self._score)
            if steering.nearest < _HOPELESS:
                return []
        own = [*space.usable(space.nearest(fixed.choice.design)[None])]
        planned = partial(steering.design, trials=self._rough_trials)

        def strain(result: Result) -> float:
            return steering.strain(result, self._predicted(result.design.with_plan(None)))

        suited = plan_sensors.tried(space, planned, self._predicted, [*own, *self._seeds], 2 * _SCREENING_WORK, strain)
        # The best sensors under the multipliers may be too weak, where the fixed design's and the richest are not.
        safe = [*map(space.design, own), self._richest]
        spare, steered = _MEETING_WORK, False
        for sensors in {frozenset(each.items()): each for each in [*(each.design for each in suited), *safe]}.values():
            is_safe = any(dict(sensors) == dict(each) for each in safe)
            if sensors.costs.purchase >= steering.least_cost or (spare < 0 and (steered or not is_safe)):
                continue
            work, before = planning.work(space.study, steering.design(sensors, self._trials)), len(steering.tried)
            work *= 3 if self._rows else 1
            planning.steer(steering.forked(), sensors, self._trials, work, self._score, again=True)
            steered |= any(map(steering.passes, steering.tried[before:]))
            spare -= work * (len(steering.tried) - before)
        return [*filter(steering.passes, steering.tried)]
