"""The price of a mistake, which trades a plan's use cost against its losses."""

import numpy as np

from classifier.inference.rule import Rule
from classifier.model.designs import Design
from classifier.model.settings import Plan
from classifier.model.study import Study
from classifier.support import typed

_GENEROUS = 15  # Times what every test costs, for the loss that there is to save. Little merit is then given up.


def blind_loss(study: Study, design: Design | None = None) -> float:
    """Expected of deciding with no readings."""
    return float(Rule.of(study, design).weights.sum(axis=0).min()) or 1


def usual(study: Study, design: Design) -> float:
    return typed.rounded(_GENEROUS * (design.costs.use or 1) / blind_loss(study, design), 2)


def plan_of(study: Study, design: Design) -> Plan:
    """Its own, or else one in free order at the usual price."""
    return design.plan or Plan(price=usual(study, design))


def ladder(study: Study, cheapest: float, dearest: float, count: int) -> list[float]:
    """From the highest down, for designs whose costs for one object lie between two."""
    loss = blind_loss(study)
    steps = np.geomspace(4 * _GENEROUS * dearest / loss, 3 * min(cheapest, dearest / 2) / loss, count)
    steps = steps.clip(1e-50, 1e50)
    return [*dict.fromkeys(typed.rounded(each, 2) for each in steps.tolist())]
