"""What a choice must do beyond its demands: pass enough redraws, and not buy its detections with false alarms."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand, all_met, with_demands
from classifier.inference.result import Result
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.memo import Memo, digest
from classifier.support.progress import Progress
from classifier.trade.rules import one_sided
from classifier.trade.search import sturdy
from classifier.trade.search.result import MANY_FALSE_ALARMS, Selection, wolf_classes

Limits = tuple[Demand, ...]  # Added to the demands.


def select(study: Study, cheapest: Callable[[Requirements], Selection], progress: Progress) -> Selection:
    """`cheapest` meets whatever demands it is given, as they stand."""
    wanted, met = study.requirements, Memo(4)

    def meet(limits: Limits, asked: Requirements = wanted) -> Selection:
        asked = with_demands(asked, limits)
        return met.get(digest(asked), partial(cheapest, asked))

    def meet_surely(limits: Limits) -> Selection:
        return sturdy.select(study, wanted, partial(meet, limits), progress, limits)

    # Passing redraws takes many rounds, so the limits are settled without them where they can be.
    plain = _held_down(wanted, meet)
    if wanted.confidence is None:
        return plain
    if plain.held:
        return _marked(meet_surely(plain.held), plain.held, plain.passed_over)
    return meet_surely(()) if plain.cannot_be_held else _held_down(wanted, meet_surely)


def _held_down(wanted: Requirements, meet: Callable[[Limits], Selection]) -> Selection:
    """Each demanded class gets a limit, lest the false alarms just move. Failing that, the first choice stands."""
    first = meet(())
    if not wanted.tune or first.reason == "closest" or first.open_side or not wolf_classes(wanted, first.choice):
        return first
    measures = tuple(
        Measure("false_alarm", name) for name in wanted.least_detection if name not in wanted.greatest_false_alarm
    )
    for error in (one_sided.USUAL_ERROR, MANY_FALSE_ALARMS):
        held = meet(limits := one_sided.limited(measures, error))
        if held.reason != "closest" and all_met(limits, held.choice):
            return _marked(held, limits, first.choice)
    return replace(first, cannot_be_held=True)


def _marked(held: Selection, limits: Limits, first: Result | None) -> Selection:
    return replace(held, held=limits, passed_over=first if first and first.cost < held.choice.cost - 1e-9 else None)
