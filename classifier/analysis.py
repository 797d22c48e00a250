"""Everything that the dashboard and the report compute from a study, remembered by content."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from classifier import designs, evaluation, likelihoods
from classifier.memo import Memo, digest
from classifier.result import Result
from classifier.simulation import simulate
from classifier.spatial import rates
from classifier.spatial.settings import Setup
from classifier.study import Study

_Value = TypeVar("_Value")

# The work for a first look, in the nanoseconds of `evaluation`.
_ROUGH_EXACT_WORK = 1e8
_ROUGH_ESTIMATE_WORK = 4e7

_results, _analyses = Memo(128), Memo(32)


@dataclass
class Analysis:
    """A rough analysis answers at once, by estimate if need be, and sets `refinable` if it could do better."""

    study: Study
    rough: bool = False
    checkpoint: Callable[[], None] = field(default=lambda: None)
    refinable: bool = False

    @cached_property
    def sides(self) -> tuple[designs.ComparedDesign, designs.ComparedDesign]:
        return designs.compared(self.study)

    @cached_property
    def compared(self) -> tuple[Result, Result]:
        return self.predicted(self.sides[0].uses), self.predicted(self.sides[1].uses)

    @cached_property
    def model_digest(self) -> str:
        """Of the parts of the study that scores depend on."""
        return digest(self.study.model_dump_json(include={"classes", "tests", "suites"}))

    def remembered(self, compute: Callable[[], _Value], *key: object) -> _Value:
        return _analyses.get(digest(self.model_digest, *key), compute)

    def predicted(self, uses: designs.Uses) -> Result:
        """What `evaluate` gives. An edit that leaves a design's tables alone does not recompute it."""
        study, problem = self.study, likelihoods.problem(self.study, uses)
        tables = (part for table in problem.tables for part in (table.position, table.chances.tobytes()))
        key = digest(study.classes, uses, designs.cost(study, uses), *tables)
        if self.rough and not _results.has(key) and evaluation.exact_work(problem) > _ROUGH_EXACT_WORK:
            self.refinable = True
            budget = evaluation.Budget(exact=0, estimate=_ROUGH_ESTIMATE_WORK)
            return _results.get((key, "rough"), lambda: evaluation.solve(study, uses, problem, budget))
        return _results.get(key, lambda: evaluation.solve(study, uses, problem, checkpoint=self.checkpoint))

    def simulated(self, uses: designs.Uses) -> Result:
        runs, seed = self.study.simulation.runs, self.study.simulation.seed
        return self.remembered(lambda: simulate(self.study, uses, runs, seed), "simulated", uses, runs, seed)

    def heatmap(self, setup: Setup) -> rates.Rates:
        x, y = self.study.spatial.x, self.study.spatial.y
        fixed = setup.but(**{axis.parameter: axis.start for axis in (x, y)})
        return self.spatial(rates.heatmap, fixed, x, y)

    def spatial(self, compute: Callable[..., _Value], *given: object) -> _Value:
        """A function of spatial set-ups alone, remembered."""
        return _analyses.get(digest(compute.__qualname__, *given), lambda: compute(*given))
