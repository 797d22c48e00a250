"""The cheapest plan for given sensors that meets a study's requirements."""

from collections.abc import Sequence

from classifier.inference import requirements
from classifier.inference.measures import UNDECIDED
from classifier.inference.requirements import Demand
from classifier.inference.result import Population, Result
from classifier.model.designs import Design
from classifier.model.settings import Plan, Requirements
from classifier.model.study import Study
from classifier.support.progress import Progress, ignore
from classifier.trade.plans import planning, prices
from classifier.trade.plans.steering import Score, Steering
from classifier.trade.rules import one_sided
from classifier.trade.search import safeguards
from classifier.trade.search.result import Selection


def meeting(study: Study, design: Design, progress: Progress = ignore, score: Score | None = None) -> Result | None:
    """Of the design's own form, and with the safeguards of a search. None if none is found."""
    scored = score or planning.by_the_model(study, progress)

    def cheapest(wanted: Requirements) -> Selection:
        found = _cheapest(study.model_copy(update={"requirements": wanted}), design, scored)
        return Selection(found, "cheapest") if found else Selection(scored(design), "closest")

    selection = safeguards.select(study, cheapest, progress)
    return selection.choice if selection.reason == "cheapest" and selection.choice.design.plan else None


def _cheapest(study: Study, design: Design, score: Score) -> Result | None:
    wanted, population = study.requirements, Population.of(study)
    own = (design.plan or Plan(price=0)).changed(tolls={})
    tuned = one_sided.at_its_best(study, design.with_plan(None).with_losses(None)) if wanted.tune else None
    asked = [*_open_side(study, score(tuned) if tuned else None), *requirements.demands(wanted)]

    def usual(sensors: Design) -> Design:
        return sensors.with_plan(own.changed(price=prices.usual(study, sensors)))

    def passing(start: Design, tune: bool, heeded: Sequence[Demand] = asked) -> list[Result]:
        steering = Steering(population, first := score(start), heeded, wanted.capacity, tune)
        planning.steer(steering, start, own.trials, planning.work(study, start), score)
        return [*filter(Steering(population, first, asked, wanted.capacity, tune).passes, steering.tried)]

    found = passing(usual(design.with_losses(None)), True) if wanted.tune else []
    of_rates = [each for each in asked if each.measure.name != UNDECIDED]
    if wanted.tune and not found and 0 < len(of_rates) < len(asked):  # The rule that suits those may decide enough.
        found = passing(usual(design.with_losses(None)), True, of_rates)
    # Steering a rule heeds only the demands, and may step over the few rules that pass. So those at hand are tried too.
    for sensors in dict.fromkeys([design.with_losses(None), design, tuned or design] if wanted.tune else [design]):
        if not wanted.tune or requirements.meets(wanted, score(sensors.with_plan(None))):
            found += passing(usual(sensors), False)
    if design.plan and requirements.meets(wanted, present := score(design)):
        found += passing(design, False) or [present] * (not found and not requirements.overruns(wanted, present))
    return planning.best_value(found, wanted.merit)


def _open_side(study: Study, tuned: Result | None) -> Sequence[Demand]:
    """Limits on the errors that the demands leave open, as a search sets them, from the best with every test made."""
    wanted, usual = study.requirements, one_sided.USUAL_ERROR
    measures = one_sided.open_side(Population.of(study), wanted) if wanted.tune else ()
    least = max((each.shortfall(each.of(tuned)) for each in measures), default=0) if tuned else 0
    return one_sided.limited(measures, min(one_sided.NEAR_BEST * least, one_sided.BLIND) if least > usual else usual)
