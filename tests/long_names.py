"""A study whose names are long, and differ only in the middle or at the end."""

import numpy as np

import classifier

SUITES = [f"Ground-based electro-optical telescope network, {place}" for place in ("north", "south")]
GRADE = "Cooled detector with an adaptive secondary mirror"
STATES = [f"Attitude held steady by reaction wheels, pattern {letter}" for letter in "ABC"]


def class_names(count):
    orbits = ("low", "medium", "high")
    return [f"Communications satellite in {orbits[n % 3]} orbit, block {n // 3 + 1}" for n in range(count)]


def long_named_study(classes, names=None):
    random, names = np.random.default_rng(classes), names or class_names(classes)

    def histograms(bars):
        return {name: (random.integers(1, 6, bars) ** 3).tolist() for name in names}

    measured = [f"Radar cross-section at closest approach, in band {band}" for band in "XKL"]
    tests = [
        {"name": name, "unit": "m²", "edges": list(range(bars + 1)), "histograms": histograms(bars)}
        for name, bars in zip(measured, (12, 4, 3), strict=True)
    ]
    tests.append({"name": "Attitude behaviour over three successive passes", "states": STATES})
    tests[-1]["histograms"] = histograms(len(STATES))

    def sensors(sigma, accuracy, cost):
        graded = {"sigma": sigma, "cost": cost, "grades": {GRADE: {"sigma": sigma / 2, "cost": 2 * cost}}}
        offered = {measured[0]: graded} | {name: {"sigma": sigma, "cost": cost} for name in measured[1:]}
        return offered | {tests[-1]["name"]: {"accuracy": accuracy, "cost": cost}}

    return classifier.Study.checked(
        {
            "classes": [{"name": name} for name in names],
            "tests": tests,
            "suites": [
                {"name": SUITES[0], "sensors": sensors(0.2, 0.95, 1250.5)},
                {"name": SUITES[1], "sensors": sensors(0.9, 0.7, 300)},
            ],
            "requirements": {"least_detection": {names[0]: 0.2}},
            "doubt": {"redraws": 20},
        }
    )
