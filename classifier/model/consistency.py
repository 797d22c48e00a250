"""Whether a study's sections, each valid by itself, fit together and within the limits."""

from typing import TYPE_CHECKING, Any

from classifier.model import references
from classifier.model.places import place_name
from classifier.model.schema import require_distinct
from classifier.model.sensors import KINDS, Sensor
from classifier.model.uses import of_looks
from classifier.support import limits
from classifier.support.errors import StudyError, listing, quoted, unknown

if TYPE_CHECKING:
    from classifier.model.study import Study, Test


def check(study: Study) -> None:
    require_distinct(study.class_names, "classes")
    require_distinct(study.test_names, "tests")
    require_distinct(study.design_names, "suites or saved designs")
    limits.require_at_most(study.subtype_count, limits.SUBTYPES, "subtypes")
    values = study.subtype_count * sum(test.size for test in study.tests)
    limits.require_at_most(values, limits.HISTOGRAM_VALUES, "histogram values")
    _check_losses(study)
    _check_references(study)
    _check_histograms(study)
    _check_sensors(study)
    _check_resources(study)


def _check_losses(study: Study) -> None:
    for name, miss_cost in zip(study.class_names, study.miss_costs, strict=True):
        own = study.decision.losses.get(name, {})
        if any(own.values()) or (miss_cost and {*study.class_names} - {name, *own}):
            return
    what = "loss" if study.miss_costs.any() else "miss cost"
    raise StudyError(f"Every {what} is zero, so no decision matters. Keep one above zero.")


def _check_resources(study: Study) -> None:
    limits.require_at_most(len(names := study.resource_names), limits.RESOURCES, "resources")
    for name in (each for each in study.requirements.limits if each not in names):
        raise StudyError(f"Requirements: {unknown('resource', name, names)}")


def _check_histograms(study: Study) -> None:
    for test in study.tests:
        for each in study.classes:
            if (histogram := test.histograms.get(each.name)) is None:
                raise StudyError(f"Test {quoted(test.name)} has no histogram of {quoted(each.name)}. Add one.")
            if isinstance(histogram, dict) and (fault := _unmatched(histogram, each.subtypes)):
                raise StudyError(f"{place_name(['tests', test.name, 'histograms', each.name])}: {fault}")


def _check_sensors(study: Study) -> None:
    tests, cells = {test.name: test for test in study.tests}, 0
    for suite in study.suites:
        for name, sensor in suite.sensors.items():
            for grade in (sensor, *sensor.grades.values()):
                if fault := _misfit(grade, tests[name]):
                    raise StudyError(f"Suite {quoted(suite.name)}, sensor for {quoted(name)}: {fault}")
                cells += len(grade.matrix or ()) ** 2
                if grade.most_looks > 1:
                    study.looks(name, of_looks({suite.name: grade.most_looks}))
    limits.require_at_most(cells, limits.MATRIX_VALUES, "values in error matrices")


def _check_references(study: Study) -> None:
    members = {
        "class": dict.fromkeys(study.class_names),
        "test": dict.fromkeys(study.test_names),
        "suite": dict.fromkeys(suite.name for suite in study.suites),
        "design": dict.fromkeys(study.design_names),
    }
    for mention in references.mentions(study, "class", "test", "suite", "design"):
        kind, section = mention.reference.kind, mention.path[0]
        try:
            for name in mention.names if mention.reference.checked else ():
                if name not in members[kind]:
                    raise unknown("suite or saved design" if kind == "design" else kind, name, members[kind])
                if mention.reference.holding == "uses":
                    study.looks(name, mention.value[name])
        except StudyError as error:
            member = getattr(study, section)[mention.path[1]] if isinstance(mention.path[1], int) else None
            place = place_name([section, member.name]) if member else section.capitalize()
            raise StudyError(f"{place}: {error}") from None


def _unmatched(histograms: dict[str, Any], subtypes: dict[str, float]) -> str | None:
    if not subtypes:
        return "This class has no subtypes. Give one list, or name its subtypes under the class."
    if histograms.keys() == subtypes.keys():
        return None
    if strange := [name for name in histograms if name not in subtypes]:
        return str(unknown("subtype", strange[0], subtypes))
    absent = listing((quoted(name) for name in subtypes if name not in histograms), "or", 4)
    return f"There is none for the subtype {absent}. Give one for each subtype, or one list for them all."


def _misfit(sensor: Sensor, test: Test) -> str | None:
    """Why a sensor cannot measure a test, if it cannot."""
    if sensor.kind.continuous != test.continuous:
        fitting = listing((kind.name for kind in KINDS.values() if kind.continuous == test.continuous), "or")
        shape = "continuous" if test.continuous else "discrete"
        return f"{sensor.kind.name} does not apply to a {shape} test. Use {fitting}."
    if sensor.matrix is not None and {len(sensor.matrix), *map(len, sensor.matrix)} != {test.size}:
        return f"The matrix must be {test.size} by {test.size}. Give a row and a column for each state."
    if test.periodic and test.edges:
        turns = sensor.kind.reach(sensor.error, test.edges) / (test.edges[-1] - test.edges[0])
        if turns > limits.PERIODIC_TURNS:
            return f"An error of {sensor.error:g} wraps over {limits.PERIODIC_TURNS} times. Use a smaller one."
    return None
