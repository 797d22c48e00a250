"""One design's results: the model's prediction, its score on the study's rows, and its simulation."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from classifier.inference.evaluation import simulate
from classifier.inference.plans import planner
from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support.progress import Progress
from classifier.workspace import cache
from classifier.workspace.cache import StudyCache
from classifier.workspace.effort import Effort
from classifier.workspace.study_tables import StudyTables

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_ROUGH = Budget(exact=1e8, estimate=4e7)  # For a first look.
_ROUGH_TRIALS = 300


@dataclass(frozen=True, eq=False)
class Scores:
    study: Study
    tables: StudyTables
    remembered: StudyCache
    effort: Effort
    _predicted: dict[Design, Result] = field(default_factory=dict, init=False)  # A page asks for each many times.

    def predicted(self, design: Design) -> Result:
        """What `evaluate` gives. An edit that leaves a design's problem alone does not solve it again."""
        if design not in self._predicted:
            solved = self._solved(Problem.of(self.study, self._sketched(design) if design.plan else design))
            self._predicted[design] = (
                replace(solved, design=design, provisional=solved.design != design) if design.plan else solved
            )
        return self._predicted[design]

    def _sketched(self, design: Design) -> Design:
        """For a rough effort, a plan that would be slow to make is made from few trials."""
        task = Problem.of(self.study, design).task if self.effort.rough else None
        if design.plan and task and not planner.is_ready(task) and planner.work(task) > _ROUGH.exact * 3:
            self.effort.refinable = True
            return design.with_plan(design.plan.changed(trials=_ROUGH_TRIALS))
        return design

    def _solved(self, problem: Problem) -> Result:
        if problem.task and not cache.results.peek(problem.key):
            planner.policy(problem.task, self.effort.progress)
        if self.effort.rough and not cache.results.peek(problem.key) and choice.exact_work(problem) > _ROUGH.exact:
            self.effort.refinable = True
            return cache.results.get((problem.key, _ROUGH), lambda: choice.solve(problem, _ROUGH))
        return cache.results.get(problem.key, lambda: choice.solve(problem, progress=self.effort.progress))

    def headline(self, design: Design) -> Result:
        """The held-out result where there is one, and otherwise the model's prediction."""
        if (rows := self.tables.rows.scoring(design)) is None:
            return self.predicted(design)
        scored = design
        slow = design.plan and self.effort.rough and not cache.results.peek(self.remembered.key(design))
        if design.plan and slow and design.plan.trials > _ROUGH_TRIALS:
            self.effort.refinable, scored = True, design.with_plan(design.plan.changed(trials=_ROUGH_TRIALS))
        score = partial(rows.result, self.remembered.study(), scored, self.effort.progress)
        result = cache.results.get(self.remembered.key(scored), score)
        if design.plan is None:
            return result
        delivered = self.predicted(design) if self.study.requirements.capacity else None
        return replace(result, design=design, delivered=delivered, provisional=scored is not design)

    def independent(self, design: Design) -> Result:
        """On held-out rows, which must be at hand, with no subtypes fitted."""
        return self.remembered.answer(_independent, design, rows=self.tables.rows.usable)

    def yardstick(self, design: Design) -> Result | None:
        """Gradient boosting's score on those rows. It takes seconds, so a rough effort does not wait for it."""
        if self.effort.rough and not self.remembered.has(_boosting, design):
            self.effort.refinable = True
            return None
        return self.remembered.answer(_boosting, design, rows=self.tables.rows.usable, progress=self.effort.progress)

    def simulated(self, design: Design) -> Result:
        return self.remembered.answer(simulate, design, self.study.simulation.runs, self.study.simulation.seed)


def _independent(study: Study, design: Design, rows: HeldOut) -> Result:
    return rows.without_subtypes().result(study, design)


def _boosting(study: Study, design: Design, rows: HeldOut, progress: Progress) -> Result:
    from classifier.data.yardstick import boosting

    return boosting(study, design, rows, progress)
