"""A study's own words: for what it classifies, for what it chooses, and for its question."""

from classifier.inference.measures import Measure
from classifier.model.sensors import Sensor
from classifier.model.sides import ComparedDesign
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support.errors import counted, listing, plural

NO_TESTS = "This design makes no tests. Switch some on in Explore."


def has_sensors(study: Study) -> bool:
    """Where nothing is ever misread, as with a patient's age, there are only tests."""
    return any(isinstance(each, Sensor) and not each.flawless for each in study.priced)


def means(study: Study) -> str:
    return "sensor" if has_sensors(study) else "test"


def objects(study: Study) -> str:
    return plural(study.object_name)


def an_object(study: Study) -> str:
    name = study.object_name
    return f"{'an' if name[0].lower() in 'aeiou' and not name.lower().startswith(('uni', 'us')) else 'a'} {name}"


def design(side: ComparedDesign) -> str:
    """A plan's name is often a phrase, such as "Ground first", which would run into the sentence around it."""
    return f"“{side.name}”" if side.design.plan else side.name


def question(study: Study) -> str:
    if study.question.strip():
        return study.question.strip()
    names = study.class_names
    classes = listing(names, "or") if len(names) <= 5 else f"which of {len(names)} classes"
    task = f"whether {an_object(study)} is {classes}" if len(names) <= 5 else f"{classes} {an_object(study)} is in"
    return f"Which {means(study)}s should be used to tell {task}, and how often will they be wrong?"


def shape(study: Study) -> str:
    parts = (study.classes, "class"), (study.tests, "test"), (study.suites, "suite")
    return listing(counted(len(members), noun) for members, noun in parts)


def measure(study: Study, named: Measure) -> str:
    """Of two classes, a detection is a sensitivity or a specificity."""
    if named.of_class is None:
        return str(named)
    if named.name == "false_alarm":
        return f"false alarms for {named.of_class}"
    if len(study.classes) != 2:
        return f"detection of {named.of_class}"
    return f"{'sensitivity' if named.of_class == sought(study) else 'specificity'} (detection of {named.of_class})"
