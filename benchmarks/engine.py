"""Exact and estimated matrices, against sampling with NumPy and predicting with scikit-learn."""

import statistics

import numpy as np
from sklearn.naive_bayes import CategoricalNB

import classifier
from benchmarks.common import (
    against,
    megabytes,
    peak_memory,
    sampled_readings,
    seconds,
    shaped,
    ten_tests,
    timed,
    true_tables,
)


def peer_matrix(tables, runs):
    """CategoricalNB is handed the true tables, so it pays nothing to fit."""
    classes = len(tables[0])
    model = CategoricalNB()
    model.classes_, model.class_log_prior_, model.n_features_in_ = np.arange(classes), np.zeros(classes), len(tables)
    model.class_count_ = np.ones(classes)
    model.feature_log_prob_ = [np.log(table + 1e-300) for table in tables]
    readings, truth = sampled_readings(tables, runs, np.random.default_rng(0))
    return np.bincount(truth * classes + model.predict(readings), minlength=classes**2).reshape(classes, classes) / runs


def compared(study):
    tables = true_tables(study, "Fine")
    exact_time, exact = timed(lambda: classifier.evaluate(study, "Fine", method="exact"), 7, warm=True)
    estimate_time, _ = timed(
        lambda: classifier.evaluate(study, "Fine", method="estimate", precision=5e-4), 7, warm=True
    )
    equal_runs = int((exact.matrix * (1 - exact.matrix)).max() / 5e-4**2)
    noisy_time, noisy = timed(lambda: peer_matrix(tables, 100_000), 3)
    assert np.abs(noisy - exact.matrix).max() < 0.01
    return exact_time, noisy_time, estimate_time, timed(lambda: peer_matrix(tables, equal_runs))[0]


def run(seed, data):
    for classes, tests in ((100, 20), (100, 100), (5, 500)):
        study = shaped(seed, classes, tests)
        classifier.evaluate(shaped(seed, 2, 2), "Suite 0", method="estimate")
        with peak_memory() as peak:
            time, result = timed(lambda study=study: classifier.evaluate(study, "Suite 0"))
        yield (
            f"Evaluate {classes} classes by {tests} tests",
            f"{seconds(time)}, {megabytes(peak[0])}, to ±{result.standard_error.max():.1g}",
            "",
        )
    exact, noisy, estimate, equal = map(
        statistics.median, zip(*(compared(ten_tests(seed + n)) for n in range(5)), strict=True)
    )
    yield (
        "Exact matrix, 5e7 joint readings",
        seconds(exact),
        against(noisy, exact, "scikit-learn, 100,000 runs a class"),
    )
    yield "Estimate to ±5e-4", seconds(estimate), against(equal, estimate, "scikit-learn, equal error")
    for label, shape in {
        "2 classes, 2 tests": (2, 2),
        "50 classes": (50, 10),
        "100 tests": (5, 100),
        "60 states": (5, 10, 60),
        "the limits: 200 × 250 × 10": (200, 250, 10),
    }.items():
        study = shaped(seed, *shape)
        time, result = timed(lambda study=study: classifier.evaluate(study, "Suite 0"))
        yield (
            f"Evaluate, {label}",
            f"{seconds(time)}, " + ("exact" if result.exact else f"to ±{result.standard_error.max():.1g}"),
            "",
        )
