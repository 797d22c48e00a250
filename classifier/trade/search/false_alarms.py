"""Detections of some classes can be bought with false alarms that no demand limits. A search then adds limits."""

from collections.abc import Callable
from dataclasses import replace

from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.settings import Requirements
from classifier.trade.rules import one_sided
from classifier.trade.search.result import MANY_FALSE_ALARMS, Selection, wolf_classes

Meet = Callable[[tuple[Demand, ...]], Selection]  # The demands, and some limits besides.


def held_down(wanted: Requirements, meet: Meet) -> Selection:
    """Each demanded class gets a limit, lest the false alarms just move. Failing that, the first choice stands."""
    first = meet(())
    if not wanted.tune or first.reason == "closest" or first.open_side or not wolf_classes(wanted, first.choice):
        return first
    measures = tuple(
        Measure("false_alarm", name) for name in wanted.least_detection if name not in wanted.greatest_false_alarm
    )
    for error in (one_sided.USUAL_ERROR, MANY_FALSE_ALARMS):
        held = meet(limits := one_sided.limited(measures, error))
        if held.reason != "closest" and all(each.gap(each.measure.of(held.choice)) >= 0 for each in limits):
            return _marked(held, limits, first.choice)
    return replace(first, cannot_be_held=True)


def held_down_surely(wanted: Requirements, meet: Meet, meet_surely: Meet) -> Selection:
    """The second takes many rounds of the first, so the limits are settled without it where they can be."""
    plain = held_down(wanted, meet)
    if plain.held:
        return _marked(meet_surely(plain.held), plain.held, plain.passed_over)
    return meet_surely(()) if plain.cannot_be_held else held_down(wanted, meet_surely)


def _marked(held: Selection, limits: tuple[Demand, ...], first: Result | None) -> Selection:
    return replace(held, held=limits, passed_over=first if first and first.cost < held.choice.cost - 1e-9 else None)
