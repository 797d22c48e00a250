"""Detections of some classes can be bought with false alarms that no demand limits. A search then adds limits."""

from collections.abc import Callable
from dataclasses import replace

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.model.settings import Requirements
from classifier.trade.rules import one_sided
from classifier.trade.search.result import MANY_FALSE_ALARMS, Selection, wolf_classes


def held_down(wanted: Requirements, meet: Callable[[Requirements], Selection]) -> Selection:
    """Each demanded class gets a limit, lest the false alarms just move. Failing that, the first choice stands."""
    first = meet(wanted)
    if not wanted.tune or first.reason == "closest" or first.open_side:
        return first
    if not wolf_classes(wanted, first.choice):
        return first
    measures = tuple(
        Measure("false_alarm", name) for name in wanted.least_detection if name not in wanted.greatest_false_alarm
    )
    for error in (one_sided.USUAL_ERROR, MANY_FALSE_ALARMS):
        limited = requirements.with_demands(wanted, limits := one_sided.limited(measures, error))
        if (held := meet(limited)).reason != "closest" and requirements.satisfied(limited, held.choice):
            cheaper = first.choice.cost < held.choice.cost * (1 - 1e-9)
            return replace(held, held=limits, passed_over=first.choice if cheaper else None)
    return replace(first, cannot_be_held=True)
