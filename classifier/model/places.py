"""A place in a study, in its user's words rather than the file's keys."""

from collections.abc import Sequence

from classifier.support.errors import quoted

# Collections, and what one of their members is called.
_MEMBER = {
    "classes": "class",
    "subtypes": "subtype",
    "tests": "test",
    "suites": "suite",
    "designs": "design",
    "histograms": "histogram of",
    "sensors": "sensor for",
    "grades": "grade",
    "uses": "test",
    "swaps": "sensor for",
    "without": "use of",
    "matrix": "matrix row",
    "edges": "edge",
    "states": "state",
    "sites": "site",
    "pins": "pinned figure",
    "lessons": "further table",
    "least_detection": "least detection of",
    "greatest_false_alarm": "greatest false alarm for",
    "forced": "use of",
    "barred_suites": "use of suite",
    "omit": "section",
    "resources": "resource",
    "limits": "limit on",
    "capacity": "capacity of",
    "tolls": "toll on",
    "stages": "stage",
    "losses": "loss when the truth is",
}

# By the key, or by the key and those before it. Any other key is read with spaces for its underscores.
_WORDS = {
    "comparison": "",
    "comparison a": "design A",
    "comparison b": "design B",
    "comparison a design": "",
    "comparison b design": "",
    "spatial a": "set-up A",
    "spatial b": "set-up B",
    "spatial x": "axis across",
    "spatial y": "axis up",
    "spatial rate": "rate shown",
    "spatial target": "target error",
    "points positive": "class set against the rest",
    "points geographic": "coordinates in degrees",
    "points missing": "placeholders",
    "points usual_missing": "usual placeholders set aside",
    "survey next_sites": "number of next sites",
    "survey target": "target error",
    "survey crs": "coordinate system",
    "object_name": "name for an object",
    "matters": "being the one sought",
    "report confidence": "confidence of the acceptance test",
    "most_tried": "most objects to try",
    "model": "correlation",
    "cost_unit": "unit of cost",
    "edges": "bin edges",
    "matrix": "error matrix",
    "accuracy": "chance of being right",
    "plus_minus": "fixed ± error",
    "sigma": "normal error",
    "requirements margin": "safety margin",
    "requirements greatest_undecided": "greatest share undecided",
    "requirements confidence": "share of redraws to pass",
    "requirements tune": "tuning of the rule",
    "requirements plans": "planning in the search",
    "requirements combine": "two sensors on a test",
    "use_cost": "cost of each use",
    "price": "price of a mistake",
    "decision": "",
    "decision no_decision": "loss of not deciding",
    "simulation runs": "runs a class",
    "simulation margin": "wanted margin",
    "doubt": "robustness",
    "doubt observations": "observations behind each histogram",
    "doubt prior_observations": "observations behind the priors",
    "doubt room": "share of objects unlike their histograms",
    "doubt worse": "factor on the sensors’ errors",
    "doubt correlation": "correlation between tests",
    "data group": "rows held out together",
    "blend": "worth of a stated histogram",
    "pins": "pinned figures",
    "plot_histograms": "plots of the histograms",
}


def place_name(path: Sequence[int | str]) -> str:
    """Such as `Test "Length", edge 3`."""
    words: list[str] = []
    member = None
    for depth, step in enumerate(path, 1):
        label = quoted(step) if isinstance(step, str) else str(step + 1)
        if member:
            words[-1], member = f"{member} {label.replace('_', ' ') if member == 'section' else label}", None
        elif path[depth - 3 : depth - 2] in (["losses"], ("losses",)) and "decision" in path[:1]:
            words[-1] += f" and the decision {label}"
        elif depth == 5 and path[2] == "histograms" and isinstance(step, str):
            words.append(f"subtype {label}")
        elif isinstance(step, int):
            words.append(f"value {label}")
        else:
            usual = _WORDS.get(step, step.replace("_", " "))
            words.append(_WORDS.get(" ".join(map(str, path[:depth])), usual))
            member = _MEMBER.get(step)
    place = ", ".join(filter(None, words))
    return place[:1].upper() + place[1:]
