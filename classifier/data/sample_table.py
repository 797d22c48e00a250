"""A table to try the Data page on: satellites simulated from an example study."""

import numpy as np
import pandas as pd

from classifier.files.study_file import example
from classifier.model.sensors import draw_rows

NAME = "Simulated satellites.csv"
_ROWS, _BLANK = 600, 0.03
_TESTS = ("Length", "Perigee altitude", "Orbit inclination", "Average power", "Heat shield", "Communications mode")


def content() -> bytes:
    study, random = example("satellite"), np.random.default_rng(0)
    truth = random.integers(len(study.classes), size=_ROWS)
    frame = pd.DataFrame()
    for test in map(study.test, _TESTS):
        states = draw_rows(study.probabilities(test), truth, random)
        if test.edges:
            edges = np.array(test.edges)
            values = pd.Series(random.uniform(edges[states], edges[states + 1]).round(1))
            frame[f"{test.name} ({test.unit})"] = values.mask(random.random(_ROWS) < _BLANK)
        else:
            frame[test.name] = np.array(test.states)[states]
    frame["Mission"] = np.array(study.class_names)[truth]
    return frame.to_csv(index=False, lineterminator="\n").encode()
