"""Right answers at the edges of what a study may say."""

import threading
from functools import cached_property
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from support import discrete_study

import classifier
from classifier import Study, StudyError, spatial
from classifier.model.readings import error_matrix
from classifier.support.progress import StoppedError


def two_classes(edges, **sensor):
    test = {"name": "T", "edges": edges, "histograms": {"A": [9, 1], "B": [1, 9]}}
    return Study.checked(
        {
            "classes": [{"name": "A"}, {"name": "B"}],
            "tests": [test],
            "suites": [{"name": "S", "sensors": {"T": sensor}}],
        }
    )


@pytest.mark.parametrize("kind", ["sigma", "plus_minus", "tolerance"])
@pytest.mark.parametrize("error", [1e9, 1e30])
def test_a_sensor_far_coarser_than_its_bins_tells_nothing(kind, error):
    study = two_classes([1e-12, 3e-12, 5e-12], **{kind: error * (1e6 if kind == "tolerance" else 1)})
    np.testing.assert_allclose(classifier.evaluate(study, "S").matrix, 0.5, atol=1e-9)


@pytest.mark.parametrize("error", [0.3, 50, 1999, 2001, 1e6])
@pytest.mark.parametrize("kind", ["sigma", "plus_minus"])
def test_additive_errors_against_quadrature(kind, error):
    study = two_classes([1, 3, 5], **{kind: error})
    noise = stats.norm(0, error) if kind == "sigma" else stats.uniform(-error, 2 * error)
    below = [integrate.quad(lambda y, cut=cut: noise.cdf(cut - y) / 2, 1, 3, points=[1.3, 2.7])[0] for cut in (1, 3, 5)]
    found = error_matrix(study.tests[0], study.sensor("T", "S"))[0]
    np.testing.assert_allclose(found, np.diff([0, *below, 1]), atol=1e-11)


def test_a_class_that_is_ruled_out_wins_no_tie():
    classes = [{"name": "C0", "miss_cost": 0}, {"name": "C1"}, {"name": "C2"}]
    study = discrete_study([np.eye(3)], classes=classes)
    rows = pd.DataFrame({"T0": ["s0", "s1", "s2"], "is": study.class_names})
    results = [
        *(classifier.evaluate(study, "S", method) for method in ("exact", "estimate")),
        classifier.simulate(study, "S"),
        classifier.validate(study, "S", rows, "is"),
        classifier.search(study).choice,
    ]
    for result in results:
        np.testing.assert_allclose(result.matrix, np.eye(3), atol=1e-12)
    assert classifier.classify(study, "S", {"T0": "s0"}).decision == "C0"
    assert classifier.classify_table(study, "S", rows)["decision"].tolist() == [*study.class_names]


def test_classes_that_cost_nothing_share_only_what_no_other_can_be():
    classes = [{"name": "C0", "miss_cost": 0}, {"name": "C1", "miss_cost": 0}, {"name": "C2"}]
    study = discrete_study([[[1, 8, 1], [0, 1, 9], [0, 0, 1]]], classes=classes)
    np.testing.assert_allclose(classifier.evaluate(study, "S").matrix, [[0.5, 0.4, 0.1], [0.05, 0.05, 0.9], [0, 0, 1]])


def test_a_search_among_more_than_32767_sensors():
    study = discrete_study([[[0.6, 0.4], [0.4, 0.6]]] * 1000)
    suites = [
        {"name": f"S{n}", "sensors": {test: {"accuracy": 0.6 + n / 100, "cost": 1} for test in study.test_names}}
        for n in range(33)
    ]
    progress = mock.Mock(side_effect=[None] * 6 + [StoppedError] * 100)
    found = classifier.search(Study.checked(dict(study) | {"suites": suites}), progress=progress)
    # A thousandth like vote can only make a tie, so it adds nothing to 999. Either way the last tests are reached.
    assert len(found.front[-1].design) in (999, 1000)
    assert found.front[-1].accuracy == pytest.approx(1, abs=1e-3)


def test_one_objects_slow_property_does_not_hold_up_anothers():
    started, released = threading.Event(), threading.Event()

    class Slow:
        def __init__(self, work):
            self.work = work

        @cached_property
        def value(self):
            return self.work()

    slow = Slow(lambda: (started.set(), released.wait(30))[1])
    (thread := threading.Thread(target=lambda: slow.value)).start()
    started.wait()
    assert Slow(released.set).value is None
    thread.join()
    assert slow.value is True


def test_a_set_up_past_its_limits_raises_the_promised_error():
    with pytest.raises(StudyError, match="Separation: 1001 is too large"):
        spatial.Setup(separation=1001)
