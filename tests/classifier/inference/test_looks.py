"""Several looks, and several sensors, at one true value."""

import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from samples import penguins
from support import REFERENCE, edited, reference

import classifier
from classifier import StudyError
from classifier.files import study_file
from classifier.model import looks, readings
from classifier.model.sensors import Sensor
from classifier.model.sides import Sides
from classifier.model.study import Test as StudyTest
from classifier.trade.looks import gains

CASTINGS = reference("plans")
KNOWN = [each for each in json.loads((REFERENCE / "decisions.json").read_text())["plans.toml"] if "matrix" in each]
MIXED = KNOWN[1]["design"]


@pytest.mark.parametrize("known", KNOWN)
def test_the_reference_values(known):
    result = classifier.evaluate(CASTINGS, known["design"])
    np.testing.assert_allclose(result.matrix, known["matrix"], atol=1e-10)
    assert (result.miss_cost, result.use_cost) == pytest.approx((known["miss_cost"], known["use_cost"]), abs=1e-10)
    assert result.cost == pytest.approx(result.purchase_cost + 1000 * known["use_cost"])


@pytest.mark.parametrize("known", KNOWN[:2])
def test_looks_agree_with_measuring_one_true_value_again_and_with_the_estimate(known):
    for other in (
        classifier.simulate(CASTINGS, known["design"], 200_000),
        classifier.evaluate(CASTINGS, known["design"], "estimate"),
    ):
        assert (np.abs(other.matrix - known["matrix"]) < 4.5 * other.standard_error).all()


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("edges", [(0, 1, 2.5, 7), (-3, -1, 0.5, 4), (0.001, 0.1, 50, 9000)])
@pytest.mark.parametrize(
    "error",
    [{"tolerance": e} for e in (0, 0.01, 0.5, 0.99, 1, 1.7)] + [{"plus_minus": 0.7}, {"sigma": 0.02}, {"sigma": 5}],
)
def test_either_of_two_looks_alone_has_the_closed_form_of_one(error, edges, periodic):
    test = StudyTest(name="T", edges=edges, periodic=periodic, histograms={})
    sensor = Sensor(**error, availability=0.9)
    table = looks.chances(test, ((sensor, 1), (sensor, 1))).reshape(test.size, test.no_reading + 1, -1)
    np.testing.assert_allclose(table.sum(axis=2), readings.reading_chances(test, sensor), atol=1e-9)


def test_looks_that_always_repeat_add_nothing():
    study = edited(CASTINGS, "set_number", "suites", "Line", "sensors", "Ring", "persistence", value="1")
    once, often = (classifier.evaluate(study, {"Ring": [{"suite": "Line", "looks": n}]}) for n in (1, 5))
    np.testing.assert_allclose(often.matrix, once.matrix, atol=1e-12)
    assert often.use_cost == pytest.approx(5 * once.use_cost)


def test_classifying_every_list_of_readings_gives_the_matrix():
    study = edited(CASTINGS, "set_number", "suites", "Line", "sensors", "Surface", "persistence", value="0.3")
    design = {"Surface": [{"suite": "Line", "looks": 2}, {"suite": "Lab"}]}
    states, matrix = ["Clean", "Pitted", "Lined"], np.zeros((3, 3))
    cases = [*itertools.product([*states, None], [*states, None], states)]
    for first, second, lab in cases:
        line = [
            np.array([0.1 if read is None else 0.9 * (0.8 if read == true else 0.1) for true in states])
            for read in (first, second)
        ]
        joint = (0.7 * line[0] * line[1] + 0.3 * (first == second) * line[0]) * np.where(
            np.array(states) == lab, 0.97, 0.015
        )
        chances = study.probabilities(study.test("Surface")) @ joint
        case = classifier.classify(study, design, {"Surface": [first, second, lab]})
        np.testing.assert_allclose([*case.posterior.values()], study.priors * chances / (study.priors @ chances))
        matrix[:, study.class_names.index(case.decision)] += chances
    np.testing.assert_allclose(classifier.evaluate(study, design).matrix, matrix, atol=1e-12)
    table = classifier.classify_table(
        study, design, pd.DataFrame(cases, columns=["surface_1", "Surface (2)", "Surface look 3"])
    )
    assert table["decision"].tolist() == [
        classifier.classify(study, design, {"Surface": each}).decision for each in cases
    ]


def test_fewer_readings_than_looks_count_as_fewer_looks():
    three, two = ({"Ring": [{"suite": "Line", "looks": n}]} for n in (3, 2))
    assert classifier.classify(CASTINGS, three, {"Ring": [50, "<70"]}).posterior == pytest.approx(
        classifier.classify(CASTINGS, two, {"Ring": ["<70", 50]}).posterior
    )
    assert classifier.classify(CASTINGS, three, {"Ring": 50}).posterior == pytest.approx(
        classifier.classify(CASTINGS, "Line", {"Ring": 50}).posterior
    )
    table = classifier.classify_table(CASTINGS, three, pd.DataFrame({"Ring": [50], "Ring 2": [60]}))
    assert "1 of the 3 looks at Ring" in table["remark"].item()


def test_looks_that_no_one_value_can_give_are_unexplained():
    case = classifier.classify(CASTINGS, {"Ring": [{"suite": "Line", "looks": 2}]}, {"Ring": [10, 250]})
    assert case.unexplained == ["Ring"]
    assert [*case.posterior.values()] == pytest.approx(CASTINGS.priors)


def test_a_design_with_looks_travels():
    design = classifier.evaluate(CASTINGS, MIXED).design
    assert json.loads(json.dumps(design)) == MIXED
    assert pickle.loads(pickle.dumps(design)) == design
    assert classifier.evaluate(CASTINGS, {"Mass": [{"suite": "Lab", "looks": 1}]}).design == {"Mass": "Lab"}
    saved = edited(edited(CASTINGS, "save_design", value=MIXED, name="Mixed"), "rename", "suites", "Line", value="Belt")
    reopened = study_file.loads(study_file.dumps(saved))
    np.testing.assert_allclose(classifier.evaluate(reopened, "Mixed").matrix, KNOWN[1]["matrix"], atol=1e-10)
    assert edited(reopened, "delete", "suites", "Belt").designs[0].uses == {"Mass": "Lab"}


def test_looks_are_set_sensor_by_sensor():
    def looking(study, suite, count):
        return edited(study, "set_looks", "comparison", "a", value=count, test="Mass", suite=suite)

    both = looking(looking(CASTINGS, "Line", "2"), "Lab", "1")
    assert [*Sides.of(both).a.design["Mass"]] == MIXED["Mass"]
    assert "Mass" not in Sides.of(looking(looking(both, "Line", "0"), "Lab", "")).a.design


@pytest.mark.parametrize(
    ("use", "words"),
    [
        ([{"suite": "Line", "looks": 0}], "number of looks"),
        ([{"suite": "Line", "look": 2}], 'Did you mean "looks"'),
        ([{"looks": 2}], "names no suite"),
        ([{"suite": "Lab", "looks": 2}], "no sensor"),
        ([{"suite": "Line", "looks": 40}], "joint readings"),
        ([], "not a sensor"),
    ],
)
def test_bad_measurements_are_refused(use, words):
    with pytest.raises(StudyError, match=words):
        classifier.evaluate(CASTINGS, {"Ring": use})


def test_too_many_readings_are_refused():
    with pytest.raises(StudyError, match="takes 1 look"):
        classifier.classify(CASTINGS, "Line", {"Ring": [1, 2]})


def test_each_look_buys_less_loss_and_persistence_caps_it():
    found = gains(CASTINGS, {"Ring": "Line"}, "Ring")
    stated, independent = ([each.miss_cost for each in found.by_persistence[p]] for p in (0.25, 0))
    assert stated[2] == pytest.approx(KNOWN[0]["miss_cost"])
    assert stated == sorted(stated, reverse=True)
    assert found.perfect.miss_cost < independent[-1] < stated[-1]


def test_looks_at_rows_share_each_rows_value():
    study = classifier.fit(rows := penguins(), "species", ["flipper_length_mm"], subtypes=1).study
    study = edited(
        study, "set_number", "suites", "As recorded", "sensors", "flipper_length_mm", "tolerance", value="0.15"
    )
    scores = [
        classifier.validate(study, {"flipper_length_mm": [{"suite": "As recorded", "looks": n}]}, rows).accuracy
        for n in (1, 4)
    ]
    exact = classifier.fit(rows, "species", ["flipper_length_mm"], subtypes=1).held_out.accuracy
    assert scores[0] + 0.08 < scores[1] < exact


def test_one_mistyped_look_leaves_the_others():
    design = {"Surface": [{"suite": "Line", "looks": 3}]}
    case = classifier.classify(CASTINGS, design, {"Surface": ["Lined", "banana", "Lined"]})
    assert case.unexplained == ["Surface"]
    assert case.posterior == classifier.classify(CASTINGS, design, {"Surface": ["Lined", "Lined"]}).posterior


def test_in_a_world_with_unexpected_gaps_the_other_look_still_counts():
    truth = edited(CASTINGS, "set_number", "suites", "Lab", "sensors", "Echo", "availability", value="0.5")
    one, two = (classifier.evaluate(CASTINGS, {"Echo": [{"suite": "Lab", "looks": n}]}).matrix for n in (1, 2))
    result = classifier.evaluate(CASTINGS, {"Echo": [{"suite": "Lab", "looks": 2}]}, truth=truth)
    np.testing.assert_allclose(result.matrix, two / 4 + one / 2 + classifier.evaluate(CASTINGS, {}).matrix / 4)
