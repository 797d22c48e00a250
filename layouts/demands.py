"""Whether a result meets the requirements, in words whose numbers bear the verdict out."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.errors import listing
from layouts import formats, words


def _decimals(values: Sequence[float], bounds: Sequence[float]) -> int:
    """As many as it takes to show which side of each bound every rate is on, and three at least."""

    def sides(number: float) -> list[int]:
        return [
            0 if abs(number - bound) <= 1e-9 * min(bound, abs(1 - bound)) + 1e-15 else 1 if number > bound else -1
            for bound in bounds
        ]

    return next((n for n in range(3, 16) if all(sides(round(each, n)) == sides(each) for each in values)), 16)


def _bounds(wanted: Requirements, measure: Measure) -> list[float]:
    demanded = [each for each in requirements.demands(wanted) if each.measure == measure]
    return [bound for each in demanded for bound in (each.bound, each.threshold)]


def decimals_to_tell(wanted: Requirements, measures: Sequence[Measure], results: Sequence[Result]) -> int | None:
    """For a table of results. None if the usual three will do."""
    most = max(_decimals([*map(each.of, results)], _bounds(wanted, each)) for each in measures)
    return most if most > 3 else None


def rate(wanted: Requirements, measure: Measure, result: Result) -> str:
    """With its standard error, unless it is exact."""
    value, bounds = measure.of(result), _bounds(wanted, measure)
    decimals = _decimals([value], [*bounds, 1] if bounds else [])  # An uncertain rate is never shown as 1.
    usual = formats.merit_value(value)
    text = f"{value:.{decimals}f}" if decimals > 3 or (bounds and usual.startswith(">")) else usual
    if 0 < value < 1e-4:
        text = formats.significant(value, max(2, decimals + 1 + math.floor(math.log10(value))))
    return text if result.exact else text + formats.plus_minus(measure.error(result))


def as_share(measure: Measure, rate: str) -> str:
    """A rate as it was written out, but in percent. A loss stays as it is."""
    if measure.name == "miss_cost":
        return rate
    return re.sub(r"\d[\d.]*(e[-−]\d+)?", lambda found: f"{Decimal(found[0].replace('−', '-')).scaleb(2):f}%", rate)


def in_words(study: Study, demand: Demand) -> str:
    return f"{words.measure(study, demand.measure)} of {as_share(demand.measure, demand.limit)}"


def missed(study: Study, wanted: Requirements, result: Result) -> str:
    """Each requirement that a result misses, with what it gives instead. Empty if it meets them all."""
    parts = [f"{each} (it gives {rate(wanted, each.measure, result)})" for each in requirements.missed(wanted, result)]
    if wanted.budget is not None and not requirements.affordable(wanted, result.cost):
        parts.append(
            f"the budget of {formats.cost(study, wanted.budget)} (it costs {formats.cost(study, result.cost)})"
        )
    for each in requirements.overruns(wanted, result):
        parts.append(
            f"the capacity of {each.name}, {formats.percent(each.limit)} of {words.objects(study)} "
            f"(it sends {formats.percent(each.value)})"
            if each.is_capacity
            else f"the limit of {formats.amount(each.limit)} on {each.name} (it has {formats.amount(each.value)})"
        )
    return listing(parts, most=4)


def judged(study: Study, name: str, result: Result) -> str:
    """One design against the study's requirements, if it has any."""
    wanted = study.requirements
    if not wanted.demanding and not wanted.limiting:
        return ""
    unsure = " The estimate cannot tell for sure." if result.modelled else " There are too few rows to be sure of that."
    unsure *= requirements.within_noise(wanted, result)
    if shortfall := missed(study, wanted, result):
        return f"{name} misses {shortfall}.{unsure}"
    if tightest := requirements.tightest(wanted, result):
        closest = f"{tightest.measure} is {rate(wanted, tightest.measure, result)} ({tightest.limit})"
        aside = ", redraws aside" * (wanted.confidence is not None)
        return f"{name} meets the requirements{aside}: {closest}.{unsure}"
    return f"{name} is within the {'limits' if wanted.limits or wanted.capacity else 'budget'}."
