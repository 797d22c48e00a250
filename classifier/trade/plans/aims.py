"""How demands and capacities bear on a plan: as weights in its losses, and as the test of whether it passes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from classifier.inference.measures import UNDECIDED, Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.model.losses import frozen
from classifier.support.arrays import Floats
from classifier.trade.rules.criteria import Criterion
from classifier.trade.rules.tuner import as_losses

_STATED_SHARE = 0.01  # Of the weights. Otherwise classes that no demand names would get no tests for their own sake.
_NEARLY_NONE = 1e-3
RESERVE = 1e-3  # Of slack, kept spare.


def criteria(population: Population, asked: Sequence[Demand]) -> list[Criterion]:
    """A demand on the weakest class is one on each, and these have slopes that do not jump."""
    return [
        Criterion.of(population, _steerable(replace(each, measure=measure)))
        for each in asked
        for measure in (
            [Measure("detection", name) for name in population.classes]
            if each.measure.name == "weakest_class"
            else [each.measure]
        )
    ]


def _steerable(demand: Demand) -> Demand:
    """One that allows no error would outweigh all the others, so plans aim near it. They must still meet it."""
    return Demand(demand.measure, demand.measure.shortfall(_NEARLY_NONE), 0) if _allows_none(demand) else demand


def _allows_none(demand: Demand) -> bool:
    return demand.measure.shortfall(demand.threshold) == 0


def reserve(criterion: Criterion, result: Result) -> float:
    return RESERVE + (3.5 if result.modelled else 0.5) * criterion.slack_of(criterion.measure.error(result))


def weighed(population: Population, sensors: Design, weights: Floats, asked: Sequence[Demand]) -> tuple[Design, float]:
    """With losses that weigh the outcomes so; and the price at which a unit of weight is one of cost."""
    if any(each.measure.name == UNDECIDED and _allows_none(each) for each in asked):
        classes = len(population.classes)
        population, weights = replace(population, losses=population.losses[:, :classes]), weights[:, :classes]
    stated = population.priors[:, None] * population.losses
    weights = weights + _STATED_SHARE * stated * (weights.max(axis=1).sum() or 1) / stated.max(axis=1).sum()
    table, factor = as_losses(population, weights)
    return sensors.with_losses(frozen(table)), 1 / factor


def passes(asked: Sequence[Demand], capacity: Mapping[str, float], result: Result) -> bool:
    spare = 3 if result.modelled else 0  # An estimate must pass by more than its error.
    gaps = (each.gap(each.measure.of(result)) - spare * each.measure.error(result) for each in asked)
    return within(capacity, result) and all(gap >= 0 for gap in gaps)


def within(capacity: Mapping[str, float], result: Result) -> bool:
    # On rows, a share could otherwise be met by some folds testing every object, and the others none.
    if result.usage and 1e-9 < result.overall(result.usage.stopped)[0] < 1 - 1e-9:
        return False
    return all(result.loads.get(suite, 0) <= most for suite, most in capacity.items())
