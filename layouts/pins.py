"""Pinned figures, which keep the designs that they were made for."""

import inspect
from dataclasses import replace
from typing import Any

from classifier.model import sides
from classifier.model.settings import Pin
from classifier.support.errors import listing
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import catalogue
from layouts.figures import front
from layouts.figures.base import Figure

_OF_BOTH_SIDES = ("difference", "merits", "per_class", "spread", "gap", "calibration", "total_cost")

# For the list of pins, where the figure's own title would take a search or a sweep to find.
NAMES = {
    "matrix": "Confusion matrix",
    "difference": "Difference of two matrices",
    "merits": "Figures of merit",
    "per_class": "Each class",
    "histograms": "Histograms",
    "simulation": "Simulation",
    "error_map": "Spatial heatmap",
    "difference_map": "Difference of two heatmaps",
    "paper_table": "The paper’s grid",
    "error_slice": "Slice of the heatmap",
    "sites": "Training sites",
    "label_counts": "Label counts",
    "correlation": "Correlation by distance",
    "example_map": "An example map",
    "front": "Merit against cost",
    "front_table": "The designs on the front",
    "by_size": "The best design for each number of tests",
    "recommended_matrix": "The recommendation’s confusion matrix",
    "chosen_sensors": "What a design uses",
    "acceptance": "Acceptance test",
    "predictive_values": "Predictive values",
    "flowchart": "A plan’s flowchart",
    "plan_matrix": "A plan’s confusion matrix",
    "plan_use": "Where a plan’s cost goes",
    "plan_front": "Plans against fixed designs",
    "total_cost": "Total cost against volume",
    "looks": "What each look buys",
    "worth": "What each test is worth",
    "pair": "Two sensors’ errors together",
    "loosest": "The loosest errors",
    "curves": "Performance against each sensor’s error",
    "operating": "Detection against false alarm",
    "undecided": "Accuracy against the share undecided",
    "open_side": "The error that the demands leave open",
    "spread": "Merit when the histograms are wrong",
    "demand_spread": "The requirement most at risk",
    "tornado": "What moves the result most",
    "losses": "When the sensors fall short",
    "correlated": "If the tests are correlated",
    "yardstick": "Beside a standard learner",
    "subtypes": "The largest subtypes",
    "joint": "Two tests together",
    "usage": "Which sensors each design uses",
    "gap": "Held-out scores beside the model’s",
    "coverage": "What was read",
    "repetition": "Tests that repeat each other",
    "calibration": "Is its confidence earned?",
    "posterior": "How likely each class is",
    "evidence": "The weight of each reading",
    "next_tests": "What to test next",
    "points_map": "The points",
    "area_map": "Chance of error, and where to sample next",
    "class_map": "Map of the classes",
    "class_shares": "Each class’s share",
    "class_chances": "Map of a class’s chance",
    "next_sites": "Next sites",
    "outlook": "What more samples would bring",
    "point_matrix": "Held-out confusion matrix",
    "variogram": "Variogram",
    "variogram_estimates": "A variogram’s parameters",
    "point_rules": "Held-out error of each rule",
    "point_estimates": "Estimated from the points",
}


def name(pin: Pin) -> str:
    about = [pin.settings.test, pin.settings.other_test, pin.settings.layer]
    about += [] if pin.settings.test else [pin.settings.of_class]
    about += [side.name or (side.design and side.design + ", planned" * bool(side.plan)) for side in pin.sides.values()]
    named = listing(filter(None, dict.fromkeys(about)))
    within = f", in {pin.settings.of_class}" if pin.settings.test and pin.settings.of_class else ""
    return NAMES.get(pin.kind, "An unknown figure") + (f": {named}" if named else "") + within


def pinning(analysis: Analysis, kind: str, options: dict[str, Any]) -> dict[str, Any]:
    """The value of the edit that pins a figure. What the search chose or the user selected is spelt out."""
    parameters = inspect.signature(catalogue.drawing(kind)).parameters
    settings = dict(options)
    about = next((settings.get(key, parameters[key].default) for key in ("design", "side") if key in parameters), "")
    if about == RECOMMENDED:
        settings["design"] = analysis.design(RECOMMENDED)[0]
    if settings.get("selected"):
        settings["selected"] = front.selection(analysis.search.result(), settings["selected"]).design
    letters = "ab" if about is None or kind in _OF_BOTH_SIDES else about if about in ("a", "b") else ""
    return {"kind": kind, "settings": catalogue.portable(analysis.study, settings), "sides": letters}


def drawn(analysis: Analysis, pin: Pin) -> Figure:
    as_pinned = analysis.of_study(sides.as_pinned(analysis.study, pin))
    as_pinned.search.found = analysis.search.found
    figure = catalogue.draw(as_pinned, pin.kind, **pin.settings.document())
    pairs = zip(analysis.sides, as_pinned.sides, strict=True) if pin.sides else ()
    changed = [now.side.upper() for now, then in pairs if now.design != then.design]
    remark = f"Here {listing(changed)} {'are' if changed[1:] else 'is'} as when pinned, and not as elsewhere."
    caption = pin.caption.strip()
    caption += "." * (caption[-1:] not in ".?!…")
    return replace(figure, note=" ".join(filter(None, [caption, figure.note, remark * bool(changed)])))
