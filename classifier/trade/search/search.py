"""The search for the cost–merit front, and then for whatever the demands need beyond it.

Every design, or a beam of them, gets a rough score on one sample. Those that could matter race on larger
samples, and the survivors are scored as `evaluate` scores them, since the best of many noisy scores is too high.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.inference.requirements import Demand, affordable, demands, overruns, satisfied
from classifier.inference.result import Result
from classifier.model.merits import telling
from classifier.model.settings import Requirements
from classifier.model.study import Study, require_study
from classifier.support.arrays import Integers
from classifier.support.memo import Memo
from classifier.support.progress import Progress, StoppedError, ignore
from classifier.trade.search import plans, stages
from classifier.trade.search.candidates import Candidates, evenly_spaced, pareto_front
from classifier.trade.search.goals import Demands, Front, Goal
from classifier.trade.search.result import SearchResult, Selection, distinct, summarise
from classifier.trade.search.scorer import Scorer, SearchMemory
from classifier.trade.search.space import Restrictions, Space

if TYPE_CHECKING:
    from classifier.files.tables.reading import TableSource

MOST_LISTED = 1_100_000
TIME_LIMIT = 120.0

_LISTING_WORK = 4.7e10  # In products of odds.
_RESCORING_WORK, _UNCERTAIN_WORK = 2e10, 4e9  # The second is for a front that no amount would make certain.
_NOTICEABLE_WORK = 4e9  # Past this, a rough front is offered in the meantime.
_MOST_QUICK = 20  # Designs scored for an answer in the meantime.
_MOST_SEEDS = 20  # Designs from the front that start the beam for the demands.

Offer = Callable[[SearchResult], None]  # Is given each better answer in the meantime.


def search(
    study: Study,
    merit: str | None = None,
    suites: Sequence[str] | None = None,
    *,
    data: TableSource | None = None,
    time_limit: float = TIME_LIMIT,
    progress: Progress = ignore,
    offer: Offer = lambda so_far: None,
    most_listed: int = MOST_LISTED,
) -> SearchResult:
    """The designs that beat every cheaper one, and a recommendation under the study's requirements.

    `merit` and `suites` override the requirements'. With `data`, the table that the study was fitted to,
    designs are chosen by their held-out scores. A search that is stopped gives the best so far.
    """
    study, rows = with_requirements(study, merit, suites), None
    if data is not None:
        from classifier.data.held_out import HeldOut

        rows = HeldOut.of(study, data)
    return Search(study, SearchMemory(study, rows), time_limit, progress, offer, most_listed).run()


def with_requirements(
    study: Study, merit: str | None = None, suites: Sequence[str] | None = None, **others: Any
) -> Study:
    """The study with whichever of its requirements are given. Demands by class are added to its own."""
    wanted = require_study(study).requirements.document()
    if merit is not None and merit != study.requirements.merit:
        wanted |= {"merit": merit, "required_merit": None}
    if suites is not None:
        allowed = [study.suite(name).name for name in ([suites] if isinstance(suites, str) else suites)]
        wanted["barred_suites"] = [suite.name for suite in study.suites if suite.name not in allowed]
    for name, value in others.items():
        if value is not None:
            wanted[name] = wanted.get(name, {}) | value if isinstance(value, dict) else value
    return Study.checked(dict(study) | {"requirements": wanted})


class Search:
    def __init__(
        self,
        study: Study,
        memory: SearchMemory,
        time_limit: float = TIME_LIMIT,
        progress: Progress = ignore,
        offer: Offer = lambda so_far: None,
        most_listed: int = MOST_LISTED,
    ) -> None:
        self.study, self.wanted, self.memory = study, study.requirements, memory
        self.space = Space(study, Restrictions.of(study).for_fixed_designs(study), modelled=not memory.choosing)
        self._scorer = Scorer(study, self.space, memory, self._checkpoint)
        self._listable = self.space.size <= min(most_listed, _LISTING_WORK / self._scorer.least_work)
        self._front = Front(self.wanted.merit, modelled=not memory.choosing)
        self._deadline, self._progress, self._on_offer = time.monotonic() + time_limit, progress, offer
        self._share, self._complete = 0.0, True
        self._pool: Candidates | None = None  # The latest rough scores for the front.
        self._so_far: SearchResult | None = None
        self._results: list[Result] = []  # Under the stated rule.
        self._plans: list[Result] = []  # Likewise.
        self._planner: plans.PlanSearch | None = None
        self._selection: Selection | None = None

    def run(self) -> SearchResult:
        try:
            key = self._front
            if self.memory.latest and not self.memory.stages.peek((self.space.restrictions, key)):
                self._offer(self._first_guess())
            elif self.wanted.demanding and not self.memory.latest:
                self._offer(self._rough_answer())
            self._front, beam, results, self._complete = self._stage(key, self._find_front)
            self._results = [*results]
            if plans.applies(self.study):
                self._find_plans()
            if self.wanted.demanding:
                self._meet_demands(beam)
            return self._found(self._results, self._front.merit, finished=True)
        except StoppedError:
            return self._rough_answer()

    def _checkpoint(self, share: float | None = None) -> None:
        """The steps of a stage do not know its share of the whole."""
        self._progress(self._share)
        if time.monotonic() > self._deadline:
            raise StoppedError

    def _offer(self, so_far: SearchResult) -> None:
        self._so_far = so_far
        self._on_offer(so_far)
        self._checkpoint()

    def _watcher(self, start: float, end: float, goal: Goal) -> stages.Watcher:
        def watch(pool: Candidates, done: float) -> None:
            self._share, self._pool = start + (end - start) * done, pool if isinstance(goal, Front) else None

        return watch

    def _stage[Value](self, key: Hashable, compute: Callable[[], Value], memo: Memo | None = None) -> Value:
        """Unlike `Memo.get`, this never waits for another search, during which it could not be stopped."""
        memo = memo or self.memory.stages
        value: Value | None = memo.peek((self.space.restrictions, key))
        if value is None:
            memo.put((self.space.restrictions, key), value := compute())
        return value

    def _enumerated(self, goal: Goal) -> Candidates:
        enumerate_all = partial(stages.enumerated, self._scorer, goal, self._watcher(0, 0.5, goal))
        return self._stage(goal.needs_false_alarms, enumerate_all, self.memory.enumerations)

    def _find_front(self) -> tuple[Front, Candidates | None, Sequence[Result], bool]:
        """The goal, with the merit that ranks; the last beam, if there was one; the final scores; and whether
        every design that could matter got one.
        """
        if self._listable:
            pool = self._rank_by(self._enumerated(self._front))
        else:
            seeds = self.space.starts()
            for beam in range(len(stages.BEAMS)):
                watch = self._watcher(beam / 4, (beam + 1) / 4, self._front)
                explore = partial(stages.explored, self._scorer, self._front, seeds, beam, watch)
                pool = self._rank_by(self._stage((self._front, self.wanted.merit, beam), explore))
                seeds = self._with_starts(pool.rows)
                self._offer(self._rough_answer())
        complete = self._settle(self._front, pool)
        ranking = telling(self.wanted.merit, [each.merit(self.wanted.merit) for each in self._results])
        if ranking != self._front.merit:
            # A merit that is merely small may be zero on a sample, and the other way round.
            self._front = replace(self._front, merit=ranking)
            complete = self._settle(self._front, pool)
        return self._front, None if self._listable else pool, tuple(self._results), complete

    def _rank_by(self, pool: Candidates) -> Candidates:
        self._front, self._pool = (
            replace(self._front, merit=telling(self.wanted.merit, pool.value(self.wanted.merit))),
            pool,
        )
        return pool

    def _with_starts(self, rows: Integers) -> Integers:
        return np.unique(np.concatenate([self.space.starts(), rows]), axis=0)

    def _find_plans(self) -> None:
        def progress(share: float | None = None) -> None:
            self._share = self._share if share is None else share
            self._checkpoint()

        def offer(so_far: list[Result]) -> None:
            self._plans = so_far
            self._offer(self._found(self._results, merit))

        merit, self._pool = self._front.merit, None
        offer([])
        front = summarise(self.wanted, merit, self._results).front
        self._planner = planner = plans.PlanSearch(self.study, self.memory, front, progress)
        key = "plans", self._front, Restrictions.of(self.study), *self.wanted.capacity.items()
        self._plans = self._stage(key, partial(planner.front, offer))
        if not self.wanted.demanding and not self.memory.choosing:
            self._plans = self._plans + planner.closing_in([*front, *self._plans], self._ranking(merit))

    def _ranking(self, of_fixed: str) -> str:
        """A merit may be zero for every fixed design, and not for plans that use a suite with a capacity."""
        asked = self.wanted.merit
        told = self.wanted.capacity and self._plans and telling(asked, [each.merit(asked) for each in self._plans])
        return asked if told == asked else of_fixed

    def _meet_demands(self, beam: Candidates | None) -> None:
        from classifier.trade.search import plan_selection, safeguards

        self._pool = None
        self._offer(self._found(self._results, self._front.merit))

        def meet(wanted: Requirements) -> Selection:
            fixed = (self._with_tuned_rules if wanted.tune else self._with_the_stated_rule)(beam, wanted)
            if overruns(wanted, fixed.choice):  # A test that is forced in may be made only by a suite with a capacity.
                fixed = replace(fixed, reason="closest")
            return plan_selection.cheapest(self._planner, wanted, fixed, self._plans) if self._planner else fixed

        self._selection = safeguards.select(self.study, meet, self._checkpoint)

    def _with_tuned_rules(self, beam: Candidates | None, wanted: Requirements) -> Selection:
        from classifier.trade.search.selection import Selector

        def offer(selection: Selection) -> None:
            planned = any(each.cost < selection.choice.cost and satisfied(wanted, each) for each in self._plans)
            if self.wanted.confidence is None and not planned:
                self._selection = selection
                self._offer(self._found(self._results, self._front.merit))

        self._share = (1 + self._share) / 2 if self._share < 0.95 else 0.3
        front = summarise(wanted, self._front.merit, self._results).front
        every = self._enumerated(self._front).rows if beam is None else None
        return Selector(self._scorer, self._front.merit, front, every, offer).select(wanted)

    def _with_the_stated_rule(self, beam: Candidates | None, wanted: Requirements) -> Selection:
        asked, merit = demands(wanted), self._front.merit
        self._results = [
            self._scorer.score(each.design, asked) if _might_meet(asked, each) else each for each in self._results
        ]
        goal = Demands(wanted, merit, tuple(self._results))
        if beam is None:
            pool = self._enumerated(goal)
        elif wanted.least_detection or wanted.greatest_false_alarm:
            seeds = self._with_starts(beam.rows[evenly_spaced(np.argsort(beam.costs), _MOST_SEEDS)])
            pool = stages.explored(self._scorer, goal, seeds, len(stages.BEAMS) - 1, self._watcher(0, 0.5, goal))
        else:
            pool = beam
        pool = goal.within_reach(pool)
        complete = not len(pool.rows) or self._settle(goal, pool, asked)
        found = summarise(wanted, merit, self._results)
        return replace(found.selection, others=tuple(found.close), complete=complete)

    def _settle(self, goal: Goal, pool: Candidates, asked: Sequence[Demand] = ()) -> bool:
        """Race a pool, and give final scores to the survivors. Says whether the work allowed was enough."""
        pool, complete = stages.raced(self._scorer, goal, pool, self._listable, self._watcher(0.5, 0.6, goal))
        watch, leaders = self._watcher(0.6, 1, goal), set(goal.leaders(pool))
        usual_work = np.mean([self._scorer.work(row) for row in pool.rows[evenly_spaced(np.argsort(pool.costs), 12)]])
        watch(pool, 0)
        if usual_work * len(pool.rows) > _NOTICEABLE_WORK:
            self._offer(self._rough_answer())
        allowed = _RESCORING_WORK if asked or (self._listable and complete) else _UNCERTAIN_WORK
        spare, costs = allowed - usual_work * len(leaders), np.sort(pool.costs)

        def rescore(n: int) -> Result | None:
            nonlocal spare, complete
            if n not in leaders:
                if spare <= 0:
                    complete = False
                    return None
                spare -= self._scorer.work(pool.rows[n])
            watch(pool, float(costs.searchsorted(pool.costs[n]) / len(costs)))
            self._results.append(self._scorer.final(pool.rows[n], asked))
            return self._results[-1]

        goal.settle(pool, rescore)
        return complete

    def _first_guess(self) -> SearchResult:
        """From the last answer's designs, each brought within this search's space."""
        latest, space = self.memory.latest, self.space
        merit = telling(self.wanted.merit, [each.merit(self.wanted.merit) for each in latest])
        rows = np.array([space.nearest(each.design) for each in latest])
        within = zip(latest, rows, space.within_limits(rows), strict=True)
        allowed = [each for each, row, light in within if light and space.design(row) == each.design]
        front = summarise(self.wanted, merit, latest).front
        moved = [space.nearest(each.design) for each in front if each not in allowed]
        rows = evenly_spaced(space.usable(np.array([*moved, *space.starts()])), _MOST_QUICK // 2)
        return self._found([*allowed, *map(self._scorer.quick, rows)], merit)

    def _rough_answer(self) -> SearchResult:
        """The best so far, scored quickly."""
        merit = self._front.merit
        if self._selection or self._planner:
            return self._found(self._results, merit)
        if pool := self._pool:
            merit = telling(self.wanted.merit, pool.value(self.wanted.merit))
            front = pareto_front(pool.costs, pool.value(merit))
            within_budget = [n for n in front if affordable(self.wanted, pool.costs[n])]
            rows = pool.rows[[*evenly_spaced(front, _MOST_QUICK), *within_budget[-1:]]]
        elif self._so_far and not self._results:
            return self._so_far
        else:
            rows = self.space.usable(self.space.starts())
        return self._found([*self._results, *map(self._scorer.quick, rows)], merit)

    def _found(self, results: Sequence[Result], merit: str, finished: bool = False) -> SearchResult:
        self.memory.latest = distinct(results)
        found = summarise(self.wanted, self._ranking(merit), [*results, *self._plans], self._selection)
        confirming, rows = self.memory.confirming, self.memory.rows if finished and self.wanted.demanding else None
        return replace(
            found,
            designs=self.space.size,
            exhaustive=self._listable and finished and self._complete and found.selection.complete,
            listable=self._listable,
            finished=finished,
            planned=plans.applies(self.study),
            confirmation=confirming.result(self.study, found.choice.design) if confirming else None,
            on_all_rows=rows.result(self.study, found.choice.design) if rows else None,
        )


def _might_meet(asked: Sequence[Demand], result: Result) -> bool:
    return all(each.gap(each.measure.of(result)) + 3 * each.measure.error(result) >= 0 for each in asked)
