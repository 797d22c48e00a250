"""The plans of a search, in free order, and their front."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.model.settings import Plan
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.arrays import Integers
from classifier.support.kernels import side_by_side
from classifier.support.progress import Progress, without_shares
from classifier.trade.plans import planning, prices
from classifier.trade.plans.planning import QUICK_TRIALS, QUICK_WORK
from classifier.trade.search import plan_sensors
from classifier.trade.search.candidates import evenly_spaced
from classifier.trade.search.result import choose, nearly_best, signed
from classifier.trade.search.scorer import SearchMemory
from classifier.trade.search.space import Restrictions, Space

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_ROW_ERRORS = 2
_PRICES, _MOST_SEEDS, _MOST_COPIED = 7, 5, 8
_TRIALS = 5000
SCREENING_WORK = 1.2e9  # For each price, in rough nanoseconds.
_USUAL_TOLL = 0.15  # Of the price of deciding unseen. Sensors are screened by it, before the real tolls are found.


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
        self.study, self.rows, self._progress = study, memory.choosing, progress
        model = memory.confirming.models(study)[0] if memory.confirming else study
        self.space = space = Space(model, Restrictions.of(study), modelled=True)
        self.predicted = plan_sensors.pruning(space, planning.by_the_model(model, without_shares(progress)))
        self.score = planning.on_rows(study, self.rows, without_shares(progress)) if self.rows else self.predicted
        self._fixed = np.array([space.nearest(each.design) for each in fixed_front[::-1]])
        rows = [*evenly_spaced(self._fixed, _MOST_SEEDS), *space.starts()]
        self.seeds = space.usable(np.array([plan_sensors.completed(space, rows[0]), *rows]))
        self.richest = space.design(self.seeds[0])
        quick = planning.work(model, self.richest.with_plan(Plan(price=1))) < QUICK_WORK
        # Each fold makes its own plan, and finding tolls takes a dozen.
        slowed = self.rows or study.requirements.capacity
        self.trials = Plan.model_fields["trials"].default if quick else QUICK_TRIALS if slowed else _TRIALS
        self.quick, self.rough_trials = quick, self.trials if quick else QUICK_TRIALS

    def front(self, offer: Callable[[list[Result]], None]) -> list[Result]:
        """By the stated rule. Each price gets the sensors that suit it, and fixed designs get plans of their own."""
        study, space = self.study, self.space
        costs = [cost / (study.volume or 1) for cost in space.costs(self.seeds).tolist() if cost] or [1]
        ladder = prices.ladder(study, min(costs), max(costs), _PRICES * (2 if self.quick else 1))
        limited = [suite for suite, share in study.requirements.capacity.items() if share < 1]
        found, winners, last = list[Result](), list[Design](), list[Integers]()
        for done, price in enumerate(ladder):
            self._progress(done / len(ladder) / 2)
            tolls = dict.fromkeys(limited, typed.rounded(_USUAL_TOLL * price * prices.blind_loss(study), 2))
            planned = partial(Design.with_plan, plan=Plan(price=price, tolls=tolls, trials=self.rough_trials))
            seeds = [*last, *self.seeds[:1], *evenly_spaced(self.seeds[1:], 2 if last and not self.quick else 9)]
            tried = plan_sensors.tried(space, planned, self.predicted, seeds, SCREENING_WORK)
            winners.append(self.at(tried[0].design, price))
            last = [space.nearest(tried[0].design)]
            offer(found := found + self.worth_listing([] if self.rows else tried))
        between = [
            self.at(sensors, typed.rounded((high * low) ** 0.5, 2))
            for sensors, (high, low) in zip(winners, pairwise(ladder), strict=False)
        ]
        copied = map(space.design, evenly_spaced(self._fixed, _MOST_COPIED * (3 if self.quick else 1)))
        own = map(self.usual, copied)
        finalists, finished = [*winners, *between * (not self.rows), *own], list[Result]()

        def finish(design: Design) -> Result:
            finished.append(result := planning.within_capacity(study, design, score=self.score))
            self._progress(0.5 + len(finished) / len(finalists) / 2)
            return result

        return self.worth_listing(side_by_side(finish, finalists)) + found

    def at(self, sensors: Design, price: float) -> Design:
        return sensors.with_plan(Plan(price=price, trials=self.trials))

    def worth_listing(self, results: Sequence[Result]) -> list[Result]:
        """A plan that makes every test is a fixed design, and one that makes none is no design."""
        return [
            each
            for each in results
            if each.usage
            and not each.overall(each.usage.stopped)[0]
            and min(each.test_shares.values()) < 1 - 1e-9
            and not requirements.overruns(self.study.requirements, each)
        ]

    def closing_in(self, known: Sequence[Result], merit: str) -> list[Result]:
        """The front's prices are far apart, so this bisects toward the budget, or toward the merit that will do."""
        wanted, found = self.study.requirements, list[Result]()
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
        trials = self.trials if wanted.budget else min(self.trials, max(self.rough_trials, 2 * QUICK_TRIALS))
        for _ in range(5):
            middle = typed.rounded((low * high) ** 0.5, 3)
            found.append(self.score(design.with_plan(design.plan.changed(price=middle, trials=trials))))
            low, high = (low, middle) if too_much(found[-1]) else (middle, high)
        return self.worth_listing(found)

    def usual(self, sensors: Design) -> Design:
        return sensors.with_plan(Plan(price=prices.usual(self.study, sensors), trials=self.rough_trials))
