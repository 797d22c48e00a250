"""A problem: all that a result depends on, and so its key in every cache."""

from dataclasses import dataclass
from functools import cached_property

from classifier.inference.likelihoods import Model
from classifier.inference.plans import planner
from classifier.inference.plans.policy import Policy
from classifier.inference.plans.task import Task
from classifier.inference.requirements import Demand, demands
from classifier.inference.result import Population
from classifier.inference.rule import Rule
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support.memo import digest


@dataclass(frozen=True, eq=False)
class Problem:
    population: Population
    model: Model
    design: Design
    rule: Rule
    demands: tuple[Demand, ...] = ()  # An estimate takes care over their rates, however small.
    task: Task | None = None  # Of the design's plan, which stays as it is when the model is varied.

    @classmethod
    def of(cls, study: Study, design: Design, truth: Study | None = None) -> Problem:
        """With a truth, the readings and the priors come from that study, and the rule and the costs from this."""
        model, rule = Model.of(study, design, truth), Rule.of(study, design)
        task = Task.of(Model.of(study, design) if truth else model, rule, design) if design.plan else None
        return cls(Population.of(study, truth), model, design, rule, tuple(demands(study.requirements)), task)

    @property
    def policy(self) -> Policy | None:
        return planner.policy(self.task) if self.task else None

    @property
    def classes(self) -> int:
        return len(self.population.classes)

    @cached_property
    def key(self) -> str:
        return digest(self)


@dataclass(frozen=True)
class Budget:
    """The work allowed, in rough nanoseconds of one core. It is counted, never timed, so results repeat."""

    exact: float = 4e8
    estimate: float = 5e9
    precision: float = 1e-3
    seed: int = 0
    first_draws: float = 0  # For each class, where it is known that fewer would not reach the precision.
    persistent: bool = False  # Whether to work harder where an estimate's error straddles a demand.
