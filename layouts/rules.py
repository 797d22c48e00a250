"""A design's own rule in plain words, and what it costs."""

import numpy as np

from classifier.inference.result import Result
from classifier.inference.rule import Rule
from classifier.model import losses
from classifier.model.designs import Design
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support.arrays import Floats
from classifier.support.errors import listing
from classifier.trade.rules import thresholds
from layouts import formats

_MOST_NAMED = 3
_CERTAIN = 1e-14  # A threshold this near an end is at it.


def in_words(study: Study, design: Design) -> str:
    """Empty for the stated rule."""
    if design.losses is None:
        return ""
    own = Rule.of(study, design).losses
    subjects, may_abstain = _subjects(study, own)[:_MOST_NAMED], own.shape[1] > len(own)
    if own.shape == (2, 2):  # Either class's threshold is the whole rule.
        subjects = [min(subjects, key=lambda n: study.class_names[n] != sought(study))]
    bounds = {study.class_names[n]: thresholds.of_class(own, n) for n in subjects}
    clauses = [_clause(name, *ends) for name, ends in bounds.items()]
    if any(_varies(*ends) for ends in bounds.values()) or own.shape[1] - len(clauses) > 1:
        clauses.append("otherwise take the choice that risks least" + ", which may be no decision" * may_abstain)
    if study.decision.no_decision is not None and not may_abstain:
        clauses.append("leave nothing undecided")
    return f"Its rule: {'; '.join(clauses)}."


def stated_in_words(study: Study) -> str:
    table = losses.stated(study)
    if len(table) == table.shape[1] == 2:
        name = sought(study)
        return f"Its rule: {_clause(name, *thresholds.of_class(table, study.class_names.index(name)))}."
    if losses.all_alike(study):
        return "Its rule: decide the likeliest class."
    undecided = ", or make no decision where that risks less" * (study.decision.no_decision is not None)
    return f"Its rule: decide the class that risks least, given what each mistake loses{undecided}."


def _subjects(study: Study, own: Floats) -> list[int]:
    """The classes with a threshold of their own, and those that a demand names. Or else the one most favoured."""
    wanted, stated, places = study.requirements, losses.stated(study), range(len(own))
    plain = [n for n in places if thresholds.is_plain(own, n)]
    demanded = [*map(study.class_names.index, wanted.least_detection | wanted.greatest_false_alarm)]
    named = [*dict.fromkeys(plain * (len(plain) < len(own)) + demanded)]
    return named or [min(places, key=lambda n: thresholds.always(own, n) - thresholds.always(stated, n))]


def _varies(lowest: float, always: float) -> bool:
    return lowest < 1 - _CERTAIN and always > _CERTAIN and not thresholds.alike(lowest, always)


def _clause(name: str, lowest: float, always: float) -> str:
    if lowest >= 1 - _CERTAIN:
        return f"never decide {name}"
    if always <= _CERTAIN:
        return f"decide {name} whenever it is possible"
    if not _varies(lowest, always):
        return f"decide {name} when its chance is above {chance(always if always < 1 else lowest)}"
    if always >= 1:
        return f"never decide {name} when its chance is below {chance(lowest)}"
    never = f", and never below {chance(lowest)}" * (lowest >= 1e-3 * always)
    return f"decide {name} whenever its chance is above {chance(always)}{never}"


def decimals(value: float) -> int:
    """That give three figures of a chance's distance from the nearer end."""
    distance = min(value, 1 - value)
    return 2 if distance <= _CERTAIN else 2 - int(np.floor(np.log10(distance)))


def chance(value: float) -> str:
    return np.format_float_positional(100 * value, decimals(value) - 2, trim="-") + "%"


def price(tuned: Result, stated: Result) -> str:
    """What the other classes give up, against the stated rule with the same sensors."""
    falls = np.nan_to_num(stated.detection - tuned.detection)
    losers = [n for n in np.argsort(-falls).tolist() if falls[n] >= 0.0005]
    before, after = ([*map(formats.probability, each.detection)] for each in (stated, tuned))
    changes = (f"from {before[n]} to {after[n]} for {tuned.classes[n]}" for n in losers)
    basis = "" if tuned.modelled else " and on all the rows"
    said = f"Against the stated rule{basis}, detection falls {listing(changes, most=_MOST_NAMED)}."
    said = said if losers else "No class is detected less often than by the stated rule."
    if abs(tuned.undecided_share - stated.undecided_share) >= 0.005:
        shares = " to ".join(formats.percent(each.undecided_share) for each in (stated, tuned))
        costs = " to ".join(formats.merit_value(each.miss_cost) for each in (stated, tuned))
        said += f" The share undecided goes from {shares}, and the expected miss cost from {costs}."
    return said


def weakest(result: Result) -> str:
    at = int(np.nanargmin(result.detection))
    return f"The class that it detects least is {result.classes[at]}, at {formats.probability(result.detection[at])}."
