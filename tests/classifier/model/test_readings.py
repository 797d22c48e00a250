import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from support import REFERENCE

from classifier.model import study
from classifier.model.readings import bin_values, error_matrix, measure


def continuous(edges, periodic=False):
    return study.Test.checked({"name": "T", "edges": edges, "periodic": periodic, "histograms": {}})


@pytest.mark.parametrize("case", json.loads((REFERENCE / "error-matrices.json").read_text())["cases"])
def test_reference_error_matrices(case):
    matrix = error_matrix(continuous(case["edges"], case["periodic"]), study.Sensor.checked(case["sensor"]))
    expected = np.array(case["matrix"])
    np.testing.assert_allclose(matrix, expected, rtol=0, atol=1e-9)


@given(
    st.lists(st.integers(-20, 20), min_size=2, max_size=6, unique=True).map(sorted),
    st.sampled_from(["tolerance", "plus_minus", "sigma"]),
    st.sampled_from([0, 1e-12, 0.05, 0.7, 1, 1.5, 9]),
    st.booleans(),
)
def test_closed_forms_agree_with_measuring(edges, kind, error, periodic):
    test, sensor, random = continuous(edges, periodic), study.Sensor.checked({kind: error}), np.random.default_rng(0)
    matrix, draws = error_matrix(test, sensor), 20_000
    for state, row in enumerate(matrix):
        readings = measure(test, sensor, random.uniform(edges[state], edges[state + 1], draws), random)
        assert (
            np.abs(np.bincount(readings, minlength=len(row)) / draws - row)
            <= 5 * np.sqrt(row * (1 - row) / draws) + 2 / draws
        ).all()


def test_far_normal_tails_keep_their_size_on_both_sides():
    matrix = error_matrix(continuous([0, 1, 11, 12]), study.Sensor(sigma=0.5))
    expected = integrate.quad(lambda y: stats.norm.sf(11, y, 0.5) - stats.norm.sf(12, y, 0.5), 0, 1, epsabs=0)[0]
    assert matrix[0, 3] == pytest.approx(expected, rel=1e-6, abs=0)
    assert matrix[2, 1] == pytest.approx(expected, rel=1e-6, abs=0)


def test_impossible_readings_are_exactly_zero():
    assert error_matrix(continuous([0, 0.1, 0.2, 0.3, 0.4]), study.Sensor(plus_minus=0.1))[1].tolist().count(0) == 3


def test_a_bin_holds_its_lower_edge_and_the_last_holds_both():
    test = continuous([0, 0.2, 0.4, 0.6, 0.8, 1])
    found = bin_values(test, np.array([0.6, 1.0, -0.01, 1.01]))
    assert [test.reading_labels[each] for each in found] == ["0.6 to 0.8", "0.8 to 1", "below", "above"]
