"""The cheapest plan for given sensors that meets a study's requirements."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from classifier.inference import requirements
from classifier.inference.measures import UNDECIDED
from classifier.inference.requirements import Demand
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.model.settings import Plan, Requirements
from classifier.model.study import Study
from classifier.support.progress import Progress, ignore
from classifier.trade import doubt
from classifier.trade.plans import aims, planning, prices
from classifier.trade.plans.steering import Score, Steering
from classifier.trade.rules import one_sided
from classifier.trade.rules.tuning import Aim
from classifier.trade.search import safeguards
from classifier.trade.search.result import MANY_FALSE_ALARMS, Selection

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut


def meeting(study: Study, design: Design, progress: Progress = ignore, rows: HeldOut | None = None) -> Selection | None:
    """Of the design's own form, and with the safeguards of a search. None if none is found."""
    score = planning.on_rows(study, rows, progress) if rows else planning.by_the_model(study, progress)

    def cheapest(wanted: Requirements) -> Selection:
        asking, plain = study.model_copy(update={"requirements": wanted}), design.with_plan(None).with_losses(None)
        tuned = one_sided.at_its_best(asking, plain, rows) if wanted.tune else None
        measures = one_sided.open_side(Population.of(study), wanted) if wanted.tune else ()
        limits = one_sided.loosened(measures, score(tuned)) if tuned else one_sided.limited(measures)
        found = _passing(asking, design, tuned, limits, score)
        if measures and wanted.limiting and not any(requirements.permitted(wanted, each) for each in found):
            # A capacity or a budget may keep every plan from what all the tests would give.
            start = plain.with_plan(prices.plan_of(study, planning.untolled(design)))
            if best := planning.nearest(asking, start, Aim(limits, tuple(requirements.demands(wanted))), score):
                limits = one_sided.loosened(measures, best)
                found = [best] * requirements.all_met(limits, best) + _passing(asking, design, tuned, limits, score)
        choice = planning.best_value(found, wanted.merit)
        return Selection(choice or score(design), "cheapest" if choice else "closest", open_side=limits)

    selection = safeguards.select(study, cheapest, progress)
    if _will_do(study, present := score(design), selection, progress):
        return Selection(present, "cheapest")
    return selection if selection.reason == "cheapest" and selection.choice.design.plan else None


def _will_do(study: Study, present: Result, found: Selection, progress: Progress) -> bool:
    """A limit of the search's own is no reason to make a plan dearer, unless that plan errs on many objects."""
    wanted = study.requirements
    if not (present.design.plan and requirements.satisfied(wanted, present)):
        return False
    if found.reason == "cheapest" and found.choice.cost < present.cost + 1e-9:
        return False
    errors = ((each.shortfall_of(present), each.allowance) for each in (*found.open_side, *found.held))
    if any(error > max(allowed, MANY_FALSE_ALARMS) for error, allowed in errors):
        return False
    least = wanted.confidence
    return not least or doubt.passing_share(wanted, doubt.redraws(study, present.design, progress)) >= least


def _passing(
    study: Study, design: Design, tuned: Design | None, limits: Sequence[Demand], score: Score
) -> list[Result]:
    """`tuned` makes every test, with the best rule for the demands."""
    wanted, population = study.requirements, Population.of(study)
    own, asked = (design.plan or Plan(price=0)).changed(tolls={}), [*limits, *requirements.demands(wanted)]

    def usual(sensors: Design) -> Design:
        return sensors.with_plan(own.changed(price=prices.usual(study, sensors)))

    def steered(start: Design, tune: bool, heeded: Sequence[Demand] = asked) -> list[Result]:
        steering = Steering(population, score(start), heeded, wanted.capacity, tune)
        planning.steer(steering, start, own.trials, planning.work(study, start), score)
        return [each for each in steering.tried if aims.passes(asked, wanted.capacity, each)]

    found = steered(usual(design.with_losses(None)), True) if wanted.tune else []
    of_rates = [each for each in asked if each.measure.name != UNDECIDED]
    if wanted.tune and not found and 0 < len(of_rates) < len(asked):  # The rule that suits those may decide enough.
        found = steered(usual(design.with_losses(None)), True, of_rates)
    # Steering a rule heeds only the demands, and may step over the few rules that pass. So those at hand are tried too.
    for sensors in dict.fromkeys([design.with_losses(None), design, tuned or design] if wanted.tune else [design]):
        if not wanted.tune or requirements.meets(wanted, score(sensors.with_plan(None))):
            found += steered(usual(sensors), False)
    if design.plan and requirements.all_met(asked, score(design)):
        found += steered(design, False)
    return found
