"""Demands that a rule could meet without reading anything, such as a detection with no limit on false alarms."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference.likelihoods import Model
from classifier.inference.measures import Measure
from classifier.inference.problem import Budget, Problem
from classifier.inference.requirements import Demand, demands, missed
from classifier.inference.result import Population, Result
from classifier.inference.solvers import choice
from classifier.model.designs import Design
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.progress import Progress, ignore, without_shares
from classifier.trade.rules.criteria import Criterion
from classifier.trade.rules.trials import Trials
from classifier.trade.rules.tuning import Aim, Tuning

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_MOST_PLOTTED, _PLOTTING = 12, Budget(exact=3e7, estimate=1e8)
USUAL_ERROR = 0.05  # Allowed on the side that the demands leave open.
BLIND = 0.9  # An error there beyond which a rule has read next to nothing.
_NEAR_BEST = 1.1  # Times the least such error, if that is more.


def met_blindly(population: Population, wanted: Requirements) -> bool:
    criteria = [Criterion.of(population, each) for each in demands(wanted)]
    classes, outcomes = population.losses.shape
    constant_rules = (np.tile(always, (classes, 1)) for always in np.eye(outcomes))
    return any(all(each.slack(rule) >= -1e-9 for each in criteria) for rule in constant_rules)


def open_side(population: Population, wanted: Requirements) -> tuple[Measure, ...]:
    """The rates that a rule which reads nothing would give up to meet the demands. Empty if none could meet them."""
    if not met_blindly(population, wanted):
        return ()
    if detected := [name for name, least in wanted.least_detection.items() if least + wanted.margin > 0]:
        return tuple(Measure("false_alarm", name) for name in detected)
    return tuple(Measure("detection", name) for name in wanted.greatest_false_alarm)


def limited(measures: tuple[Measure, ...], error: float = USUAL_ERROR) -> tuple[Demand, ...]:
    return tuple(Demand(measure, measure.shortfall(error), 0) for measure in measures)


def near(least_error: float) -> float:
    """The error to allow on the open side, given the least that can be had."""
    return max(USUAL_ERROR, _NEAR_BEST * least_error)


def loosened(measures: tuple[Measure, ...], best: Result) -> tuple[Demand, ...]:
    """The usual limits, unless even the best result passes them."""
    least = max((each.shortfall(each.of(best)) for each in measures), default=0)
    return limited(measures, min(near(least), BLIND) if least > USUAL_ERROR else USUAL_ERROR)


def along_the_front(
    study: Study, designs: Sequence[Design], rows: HeldOut | None = None, progress: Progress = ignore
) -> list[Result]:
    """Some of the designs, each with the rule that meets the demands and errs least on the open side."""
    shown, results = designs[:: math.ceil(len(designs) / _MOST_PLOTTED)], list[Result]()
    for design in dict.fromkeys([*shown, designs[-1]]):
        progress(len(results) / (len(shown) + 1))
        results.append(_tuning(study, design, rows, without_shares(progress)).closest()[0])
    return results


def at_its_best(
    study: Study, design: Design, rows: HeldOut | None = None, progress: Progress = ignore
) -> Design | None:
    """A design with the rule of best merit that meets the demands. None if no rule does."""
    tuning = _tuning(study, design, rows, progress)
    result = tuning.meeting(study.requirements.merit) or tuning.closest()[0]
    return None if any(missed(study.requirements, result)) else result.design


def _tuning(study: Study, design: Design, rows: HeldOut | None, progress: Progress) -> Tuning:
    population, asked = Population.of(study), tuple(demands(study.requirements))
    added = limited(open_side(population, study.requirements))
    aim = Aim(added, asked) if added else Aim(asked)

    def score(design: Design) -> Result:
        return rows.result(study, design) if rows else choice.solve(Problem.of(study, design), _PLOTTING)

    if rows:
        trials = Trials.of_rows(study, design, rows)
    else:
        trials = Trials.of_model(study.class_names, Model.of(study, design), aim.demands)
    return Tuning(population, design, trials, aim, score, progress)
