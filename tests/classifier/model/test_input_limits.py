"""Each input past its limit, or its range, is refused by a message that names it."""

import numpy as np
import pandas as pd
import pytest
from support import discrete_study, edited

import classifier
from classifier import StudyError
from classifier.files import study_file
from classifier.support import limits
from classifier.workspace.edits import new_study

PLAIN = discrete_study([[[3, 1, 1], [1, 1, 3]]] * 2)


def names(count):
    return [f"N{n}" for n in range(count)]


def design(**fields):
    return {"designs": [{"name": "D", "uses": {"T0": "S"}} | fields]}


def sensor(**fields):
    return {"suites": [{"name": "S", "sensors": {"T0": {"accuracy": 0.9} | fields}}]}


SECTIONS = {
    "a loss": ({"decision": {"losses": {"C0": {"C1": 1e101}}}}, r"decision .C1.: .* Use 1e\+100 or less"),
    "losses": ({"decision": {"losses": {"C0": dict.fromkeys(names(10_000), 1)}}}, 'no class "N0"'),
    "subtypes": (
        {"classes": [{"name": "C0", "subtypes": dict.fromkeys(names(1000), 1)}, {"name": "C1"}]},
        "1,001 subtypes are past the limit of 1,000",
    ),
    "looks": (design(uses={"T0": [{"suite": "S", "looks": 51}]}), "looks cannot be 51.* 1 to 50"),
    "most looks": (sensor(most_looks=51), "most looks: .* 50 or less"),
    "stages": (design(plan={"price": 1, "stages": [[]] * 21}), "stages: .* limit of 20"),
    "trials": (design(plan={"price": 1, "trials": 100_001}), "trials: .* 100000 or less"),
    "a toll": (design(plan={"price": 1, "tolls": {"S": -1}}), 'toll on "S": .* 0 or more'),
    "tolls": (design(plan={"price": 1, "tolls": dict.fromkeys(names(10_000), 1)}), 'no suite "N0"'),
    "a capacity": ({"requirements": {"capacity": {"S": 1.5}}}, 'capacity of "S": .* 1 or less'),
    "resources": (sensor(resources=dict.fromkeys(names(21), 1)), "resources: .* limit of 20"),
    "pins": ({"report": {"pins": [{"kind": "matrix"}] * 101}}, "pinned figures: .* limit of 100"),
}


@pytest.mark.parametrize("what", SECTIONS)
def test_a_section(what):
    fields, message = SECTIONS[what]
    with pytest.raises(StudyError, match=message):
        classifier.Study.checked(PLAIN.document() | fields)


def prices(rows):
    return edited(PLAIN, "paste_prices", text="Test,Group,Price\n" + "".join(rows))


MANY = ",".join(names(100_000))
REQUESTS = {
    "100,000 classes": lambda: new_study({"classes": MANY, "outcomes": MANY}),
    "100,000 bins or states": lambda: edited(PLAIN, "add", "tests", outcomes=MANY),
    "100,000 subtypes": lambda: edited(PLAIN, "split_class", "classes", "C0", names=MANY),
    "more pasted cells": lambda: edited(PLAIN, "paste_histograms", "tests", "T0", value=["1\t" * 10**7, 0, 0]),
    "20,001 rows of prices": lambda: prices(["T0,S,1\n"] * 20_001),
    "51 groups of prices": lambda: prices(f"T0,{name},1\n" for name in names(51)),
    "1,001 tests": lambda: classifier.fit(
        pd.DataFrame(np.eye(4, 1002) + np.arange(4)[:, None] % 2).assign(kind=[*"abab"]), "kind", range(1, 1002)
    ),
}


@pytest.mark.parametrize("what", REQUESTS)
def test_a_request_is_refused_before_it_is_carried_out(what):
    with pytest.raises(StudyError, match=f"{what} are past the limit"):
        REQUESTS[what]()


def test_a_file_that_would_not_open_is_not_written(monkeypatch):
    monkeypatch.setattr(limits, "STUDY_ITEMS", 10)
    with pytest.raises(StudyError, match="values and lines"):
        study_file.dumps(PLAIN)
