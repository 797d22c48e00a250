"""Every feature at sizes up to ten times the usual, with losses, subtypes, looks and use costs together."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import classifier
from benchmarks.common import seconds, shaped, timed
from classifier.support.progress import StoppedError
from classifier.trade import correlation, doubt, tolerances, worth

SIZES = {"2 × 2": (2, 2), "5 × 10": (5, 10), "50 × 10": (50, 10), "5 × 100": (5, 100)}
PATIENCE = 20  # Seconds.


def crossed(seed, *shape):
    """Each class has two subtypes, "no decision" is allowed, and the design looks twice at its first test."""
    first, second = (shaped(each, *shape).document() for each in (seed, seed + 1))
    for each in first["classes"]:
        each["subtypes"] = {"a": 3, "b": 1}
    for test, other in zip(first["tests"], second["tests"], strict=True):
        test["histograms"] = {
            name: {"a": own, "b": other["histograms"][name]} for name, own in test["histograms"].items()
        }
    for suite in first["suites"]:
        for sensor in suite["sensors"].values():
            sensor["use_cost"] = sensor["cost"] / 1000
    uses = dict.fromkeys(first["suites"][0]["sensors"], "Suite 0") | {"Test 0": [{"suite": "Suite 0", "looks": 2}]}
    more = {"volume": 1000, "decision": {"no_decision": 0.8}, "designs": [{"name": "D", "uses": uses}]}
    return classifier.Study.checked(first | more)


def with_demands(study, **more):
    """Somewhat short of what the whole design gives."""
    whole = classifier.evaluate(study, "D")
    wanted = {
        "least_detection": {"Class 0": round(0.9 * whole.detection[0], 3)},
        "greatest_false_alarm": {"Class 0": round(1.1 * whole.false_alarm[0], 4)},
    }
    return classifier.Study.checked(study.document() | {"requirements": wanted | more})


def features(study, folder):
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0, 30, (10_000, len(study.tests))), columns=study.test_names)
    fixed, planned = with_demands(study, plans=False), with_demands(study)
    return {
        "Save and load": lambda _: (classifier.save(study, folder / "s.toml"), classifier.load(folder / "s.toml")),
        "Evaluate": lambda _: classifier.evaluate(study, "D"),
        "Classify 10,000 rows": lambda _: classifier.classify_table(study, "D", rows),
        "Export the design": lambda _: classifier.export(study, "D", folder / "design.py"),
        "Redraws": lambda progress: doubt.redraws(study, "D", progress),
        "Correlation": lambda progress: correlation.curve(study, "D", progress),
        "Loosest errors": lambda progress: tolerances.loosest(study, "D", progress),
        "Each test’s worth": lambda progress: worth.worth(study, "D", progress),
        "Plan, in free order": lambda progress: classifier.plan(study, "D", progress=progress),
        "Plan, the best two stages": lambda progress: classifier.plan(study, "D", stages=2, progress=progress),
        "Search, tuned to two demands": lambda progress: classifier.search(fixed, progress=progress),
        "… and with plans": lambda progress: classifier.search(planned, progress=progress),
    }


def patiently(work):
    deadline = time.monotonic() + PATIENCE

    def progress(share=None):
        if time.monotonic() > deadline:
            raise StoppedError

    with suppress(StoppedError):
        taken = timed(lambda: work(progress))[0]
        progress()  # A search that is stopped gives its best so far.
        return seconds(taken)
    return f"over {PATIENCE} s"


def run(seed, data):
    with tempfile.TemporaryDirectory() as folder:
        for work in features(crossed(seed + 2, 3, 3), Path(folder)).values():
            patiently(work)  # To load the kernels.
        by_size = [features(crossed(seed, *shape), Path(folder)) for shape in SIZES.values()]
        yield "Classes × tests", *SIZES
        for name in by_size[0]:
            yield name, *(patiently(each[name]) for each in by_size)
