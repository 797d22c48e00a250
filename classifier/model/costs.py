"""What a design costs: to buy, for each object that it meets, and in resources."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from classifier.model.study import Study
from classifier.model.uses import SensorName, Use, looks_by_sensor, suite_and_grade


class Charge(NamedTuple):
    """What is paid for: a sensor for a test or, with no test, what a suite's sensors share."""

    sensor: SensorName
    test: str | None = None


class Price(NamedTuple):
    purchase: float
    use: float  # For one object, with all its looks.
    resources: Mapping[str, float]


def bill(study: Study, uses: Mapping[str, Use]) -> dict[Charge, Price]:
    """Each charge is paid once, however many sensors bring it."""
    charges: dict[Charge, Price] = {}
    for test, use in uses.items():
        for name, (sensor, looks) in zip(looks_by_sensor(use), study.looks(test, use), strict=True):
            suite = study.suite(suite_and_grade(name)[0])
            charges[Charge(name, test)] = Price(sensor.cost, looks * sensor.use_cost, sensor.resources)
            charges[Charge(suite.name)] = Price(suite.cost, suite.use_cost, suite.resources)
    return charges


@dataclass(frozen=True)
class Costs:
    purchase: float
    volume: float
    resources: dict[str, float]
    of_tests: dict[str, float]  # For each use, in the design's order.
    of_suites: dict[str, float]  # For each object that uses one.
    members: dict[str, list[str]]  # Each suite's tests.

    @classmethod
    def of(cls, study: Study, uses: Mapping[str, Use]) -> Costs:
        charges, resources = bill(study, uses), dict[str, float]()
        of_tests, of_suites, members = dict.fromkeys(uses, 0.0), dict[str, float](), dict[str, list[str]]()
        for (sensor, test), price in charges.items():
            suite = suite_and_grade(sensor)[0]
            if test is None:
                of_suites[suite] = price.use
            else:
                of_tests[test] += price.use
                members.setdefault(suite, []).append(test)
            resources |= {name: resources.get(name, 0) + amount for name, amount in price.resources.items()}
        purchase = math.fsum(each.purchase for each in charges.values())
        return cls(purchase, study.volume, resources, of_tests, of_suites, members)

    @property
    def use(self) -> float:
        """For one object, if every test is made."""
        return math.fsum([*self.of_tests.values(), *self.of_suites.values()])

    def total(self, use: float) -> float:
        return self.purchase + self.volume * use
