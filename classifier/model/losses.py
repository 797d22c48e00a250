"""Tables of losses, true classes by outcomes. The last outcome is "no decision", if the study allows that.

A new rule is another such table: every solver, and the search, can decide by any.
"""

from statistics import multimode

import numpy as np

from classifier.model.settings import LossTable, OwnRule
from classifier.model.study import Study
from classifier.support.arrays import Flags, Floats

Losses = tuple[tuple[float, ...], ...]  # As a design holds them.
NO_DECISION = "No decision"


def frozen(table: Floats) -> Losses:
    return tuple(map(tuple, table.tolist()))


def of_miss_costs(miss_costs: Floats) -> Floats:
    """When every mistake about a class costs the same."""
    return np.asarray(miss_costs[:, None] * (1 - np.eye(len(miss_costs))))


def stated(study: Study) -> Floats:
    table = of_miss_costs(study.miss_costs)
    _fill(table, study, study.decision.losses)
    if study.decision.no_decision is None:
        return table
    return np.column_stack([table, np.full(len(table), study.decision.no_decision)])


def all_alike(study: Study) -> bool:
    """Whether every mistake loses the same, and a decision is always made."""
    table = stated(study)
    return np.array_equal(table, table.max() * (1 - np.eye(len(table))))


def of_rule(study: Study, rule: OwnRule | None) -> Losses | None:
    """None if it lists no loss, and so stands for the stated rule."""
    if rule is None or not (rule.miss_costs or rule.no_decision or any(rule.losses.values())):
        return None
    table, count = stated(study), len(study.classes)
    if rule.tuned and not rule.no_decision:
        table = table[:, :count]  # It was made when not deciding was not allowed, so it still always decides.
    _overlay(table, study, rule)
    known = np.isin(study.class_names, list(rule.miss_costs))
    if rule.tuned and not known.all():
        _extend(table, known)
        _overlay(table, study, rule)  # What it does list for the other classes stands.
    return frozen(table)


def as_rule(study: Study, losses: Losses | None) -> OwnRule:
    """To store, by name. Each class's commonest loss is its miss cost, so that few others need listing."""
    stored = [each.rule for each in study.designs] + [each.rule for each in study.comparison.sides]
    for rule in stored if losses else ():
        # A copy of a written rule stays as written, so that the two follow later edits alike.
        if rule and not rule.tuned and of_rule(study, rule) == losses:
            return rule
    names, miss_costs, others, no_decision = study.class_names, {}, {}, {}
    for name, row in zip(names, losses or (), strict=False):
        by_outcome = dict(zip(names, row, strict=False))
        usual = min(multimode(loss for outcome, loss in by_outcome.items() if outcome != name))
        miss_costs[name] = usual
        if unusual := {outcome: loss for outcome, loss in by_outcome.items() if loss != usual * (outcome != name)}:
            others[name] = unusual
        if len(row) > len(names):
            no_decision[name] = row[-1]
    return OwnRule(miss_costs=miss_costs, losses=others, no_decision=no_decision, tuned=bool(miss_costs))


def _overlay(table: Floats, study: Study, rule: OwnRule) -> None:
    count = len(study.classes)
    for i, name in enumerate(study.class_names):
        if name in rule.miss_costs:
            table[i, :count] = rule.miss_costs[name] * (np.arange(count) != i)
        if name in rule.no_decision:
            table[i, count:] = rule.no_decision[name]
    _fill(table, study, rule.losses)


def _extend(table: Floats, known: Flags) -> None:
    """Classes added since a rule was made lose, by each outcome, the least that a class it knows loses by mistake."""
    right = np.eye(*table.shape) > 0
    mistakes = np.where(right, np.inf, table)[known]
    if len(mistakes) > 1:
        table[~known] = np.where(right, 0, mistakes.min(axis=0))[~known]


def _fill(table: Floats, study: Study, losses: LossTable) -> None:
    places = {name: place for place, name in enumerate(study.class_names)} if losses else {}
    for truth, row in losses.items():
        for outcome, loss in row.items():
            if truth in places and outcome in places:  # A stale pin may name a class that is gone.
                table[places[truth], places[outcome]] = loss
