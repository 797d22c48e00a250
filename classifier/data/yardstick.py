"""A standard learner's score on the same folds and tests as ours, so that ours can be judged."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from classifier.data.folds import Fold, capped
from classifier.data.held_out import HeldOut
from classifier.inference.result import Result
from classifier.model import designs
from classifier.model.designs import DesignLike
from classifier.model.readings import measure
from classifier.model.sensors import ContinuousKind, Sensor
from classifier.model.study import Study
from classifier.support.arrays import Flags, Floats, logarithm
from classifier.support.errors import StudyError
from classifier.support.progress import Progress, ignore

MOST_ROWS = 50_000  # That it learns from in a fold.
_MOST_STATES = 255  # That scikit-learn takes as categories.
_FEW_CELLS = 200_000  # Below which its threads would only wait for each other.


def boosting(study: Study, design: DesignLike, rows: HeldOut, progress: Progress = ignore) -> Result:
    """Gradient boosting learns from the design's readings, errors and all, and then decides by the design's rule."""
    design = rows.covered(study, designs.resolve(study, design).with_plan(None))
    if not design:
        raise StudyError("This design has no test that the rows have, so there is nothing to learn from.")
    random = np.random.default_rng(0)
    looks = [(test, *each) for test, use in design.items() for each in study.looks(test, use)]
    readings = np.concatenate([_looks(study, *each, rows, random) for each in looks])
    tests = [study.test(test) for test, _, count in looks for _ in range(count)]
    discrete = np.array([not test.continuous and test.size <= _MOST_STATES for test in tests])
    found: list[Floats] = []
    with threadpool_limits(1 if readings[:, 0].size < _FEW_CELLS else None, "openmp"):
        for fold in rows.folds:
            progress(len(found) / len(rows.folds))
            found.append(_likelihoods(readings, discrete, rows, fold))
    scores = logarithm(np.concatenate(found, axis=2).reshape(len(study.classes), -1))
    return rows.decided(study, design, lambda part: np.ascontiguousarray(scores[:, part]))


def _looks(study: Study, name: str, sensor: Sensor, count: int, rows: HeldOut, random: np.random.Generator) -> Floats:
    found = np.array([_readings(study, name, sensor, rows, random) for _ in range(count)])
    return np.where(random.random(found[0].shape) < sensor.persistence, found[0], found) if count > 1 else found


def _readings(study: Study, name: str, sensor: Sensor, rows: HeldOut, random: np.random.Generator) -> Floats:
    """Repeats by rows, and not binned. A limit such as "<10" counts as a value just beyond it."""
    values = np.tile(rows.seen.measured[name].nudged, (rows.repeats, 1))
    known = ~np.isnan(values)
    if isinstance(sensor.kind, ContinuousKind):
        values[known] = sensor.kind.measure(sensor.error, values[known], random)
    else:
        values[known] = measure(study.test(name), sensor.model_copy(update={"availability": 1}), values[known], random)
    return np.where(random.random(values.shape) < sensor.availability, values, np.nan)


def _likelihoods(readings: Floats, discrete: Flags, rows: HeldOut, fold: Fold) -> Floats:
    """Classes by repeats by scored rows. With the classes weighed alike, its probabilities are in their proportion."""
    assert fold.training is not None
    truth, training = rows.seen.truth, capped(rows.seen.truth, fold.training, MOST_ROWS)
    found = np.zeros((len(rows.seen.classes), rows.repeats, len(fold.scored)))
    learnt, counts = np.unique(truth[training], return_counts=True)
    usable = ~np.isnan(readings[:, 0, training]).all(axis=1)
    if len(learnt) < 2 or not usable.any():
        found[learnt] = 1
        return found
    learner = HistGradientBoostingClassifier(
        class_weight="balanced",
        categorical_features=discrete[usable],
        early_stopping="auto" if counts.min() > 1 else False,  # It cannot keep back part of a class of one row.
        random_state=0,
    ).fit(readings[:, 0, training][usable].T, truth[training])
    cases = readings[:, :, fold.scored][usable]
    found[learnt] = learner.predict_proba(cases.reshape(len(cases), -1).T).T.reshape(len(learnt), rows.repeats, -1)
    return found
