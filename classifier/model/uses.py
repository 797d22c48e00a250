"""How a design makes a test: with one sensor, or with a list of measurements that share one true value."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, NoReturn, cast

from pydantic import GetPydanticSchema
from pydantic_core import core_schema

from classifier.support import limits
from classifier.support.errors import StudyError, quoted, unknown

SensorName = str | tuple[str, str]  # A suite's name, or a suite's and a grade's.
_FIELDS = ("suite", "grade", "looks")


class FrozenDict(dict[str, Any]):
    """A dict, so that JSON, pandas and a study's sections all take it as it is."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A design is frozen. Make another, as in design | {test: suite}.")

    __setitem__ = __delitem__ = __setattr__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


class Measurement(FrozenDict):
    """Some looks by one sensor."""

    def __init__(self, sensor: SensorName, looks: int = 1) -> None:
        suite, grade = suite_and_grade(sensor)
        super().__init__(
            {"suite": suite} | ({"grade": grade} if grade else {}), **{"looks": looks} if looks > 1 else {}
        )

    @property
    def suite(self) -> str:
        return str(self["suite"])

    @property
    def sensor(self) -> SensorName:
        return (self.suite, self["grade"]) if "grade" in self else self.suite

    @property
    def looks(self) -> int:
        return int(self.get("looks", 1))

    def __hash__(self) -> int:  # type: ignore[override]
        return hash((self.sensor, self.looks))

    def __reduce__(self) -> tuple[Any, ...]:
        return Measurement, (self.sensor, self.looks)


def suite_and_grade(sensor: SensorName) -> tuple[str, str | None]:
    return (sensor, None) if isinstance(sensor, str) else (sensor[0], sensor[1])


def looks_by_sensor(use: Use) -> dict[SensorName, int]:
    if isinstance(use, str) or isinstance(use[0], str):
        return {use: 1}
    return {each.sensor: each.looks for each in use}


def of_looks(looks: Mapping[SensorName, int]) -> Use:
    """One look by one sensor is just that sensor, so that equal designs compare equal."""
    if [*looks.values()] == [1]:
        return next(iter(looks))
    return tuple(Measurement(*each) for each in looks.items())


def leading(use: Use) -> SensorName:
    """The first sensor, which stands for the test wherever only one can be shown or varied."""
    return next(iter(looks_by_sensor(use)))


def suites_of(use: Use) -> list[str]:
    return [*dict.fromkeys(suite_and_grade(each)[0] for each in looks_by_sensor(use))]


def each_look(use: Use) -> list[SensorName]:
    """In the order of a case's list of readings."""
    return [sensor for sensor, looks in looks_by_sensor(use).items() for _ in range(looks)]


def use_label(use: Use) -> str:
    return " + ".join(
        (sensor if isinstance(sensor, str) else f"{sensor[0]} ({sensor[1]})") + f" ×{looks}" * (looks > 1)
        for sensor, looks in looks_by_sensor(use).items()
    )


def checked_use(value: object) -> Use:
    match value:
        case str() | int() if str(value).strip():
            return str(value)
        case [str() | int() as suite, str() | int() as grade]:
            return str(suite), str(grade)
        case Mapping():
            return checked_use([value])
        case [Mapping(), *_] if all(isinstance(each, Mapping) for each in value):
            limits.require_at_most(len(value), limits.LOOKS, "looks at one test")
            looks = Counter[SensorName]()
            for sensor, count in (_measurement(cast(Mapping[Any, Any], each)) for each in value):
                looks[sensor] += count
            limits.require_at_most(looks.total(), limits.LOOKS, "looks at one test")
            return of_looks(looks)
    raise StudyError(
        f"{quoted(value)} is not a sensor. Give a suite, or [suite, grade], or a list of measurements that each "
        "name a suite."
    )


def _measurement(fields: Mapping[Any, Any]) -> tuple[SensorName, int]:
    for name in (each for each in fields if each not in _FIELDS):
        raise unknown("field of a measurement called", name, _FIELDS)
    if fields.get("suite") is None:
        raise StudyError("A measurement names no suite. Add one.")
    suite, grade = str(fields["suite"]), fields.get("grade")
    looks = limits.whole_number(fields.get("looks", 1), "number of looks", 1, limits.LOOKS)
    return suite if grade is None else (suite, str(grade)), looks


Use = Annotated[
    SensorName | tuple[Measurement, ...],
    GetPydanticSchema(lambda *_: core_schema.no_info_plain_validator_function(checked_use)),
]
