"""A spatial set-up's separation and noise, from a study's histograms and one of its sensors."""

import math

import numpy as np

from classifier.model import designs
from classifier.model.sensors import ContinuousKind
from classifier.model.study import Study
from classifier.model.uses import Use, leading
from classifier.support.errors import StudyError, quoted, unknown


def separation_and_noise(study: Study, first: str, second: str, test: str, use: Use) -> tuple[float, float]:
    """Both in units of the two classes' pooled standard deviation."""
    measured, sensor = study.test(test), study.sensor(test, leading(designs.resolve(study, {test: use})[test]))
    if not isinstance(sensor.kind, ContinuousKind) or measured.periodic:
        raise StudyError(f"{quoted(test)} has no mean. Choose a continuous test that is not periodic.")
    for name in {first, second} - set(study.class_names):
        raise unknown("class", name, study.class_names)
    if first == second:
        raise StudyError(f"Both classes are {quoted(first)}. Choose two different ones.")
    edges = np.array(measured.edges)
    chances = study.probabilities(measured)[[study.class_names.index(name) for name in (first, second)]]
    centres = (edges[:-1] + edges[1:]) / 2
    means = chances @ centres
    variance = (chances * ((centres - means[:, None]) ** 2 + np.diff(edges) ** 2 / 12)).sum() / 2
    noise = sensor.error * sensor.kind.deviation(math.sqrt(variance + (means**2).mean()))
    return float(abs(means[0] - means[1]) / math.sqrt(variance)), float(noise / math.sqrt(variance))
