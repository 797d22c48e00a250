"""What is shipped, and what it asks to have installed."""

import zipfile

import numpy as np
from hatchling.builders.wheel import WheelBuilder
from support import ROOT

from classifier.inference.solvers import sobol, sobol_directions


def test_the_script_makes_the_stored_direction_numbers(tmp_path):
    sobol_directions.write(path := tmp_path / "made.npz")
    with np.load(path) as made:
        np.testing.assert_array_equal(made["directions"], sobol.directions(), strict=True)


def test_the_wheel_carries_the_licences_of_what_it_bundles(tmp_path):
    [path] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(path) as wheel:
        assert b"Frances Y. Kuo and Stephen Joe" in wheel.read(
            "classifier/inference/solvers/sobol_directions.LICENSE.txt"
        )
        assert b"SIL Open Font License" in wheel.read("assets/fonts/LICENSE.txt")
