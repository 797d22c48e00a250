import numpy as np
import pandas as pd
import pytest
from samples import rows_from
from support import discrete_study, edited

import classifier
from classifier import Study, StudyError
from layouts.classify.page import verdict


def measured(edges, histograms, **sensor):
    classes = [{"name": name} for name in histograms]
    return Study.checked(
        {
            "classes": classes,
            "tests": [{"name": "T", "edges": edges, "histograms": histograms}],
            "suites": [{"name": "S", "sensors": {"T": sensor}}],
        }
    )


def test_posterior_decision_and_evidence_by_hand():
    classes = [{"name": "C0", "prior": 3}, {"name": "C1", "miss_cost": 9}]
    study = discrete_study([[[0.8, 0.2], [0.4, 0.6]], [[0.5, 0.5], [0.1, 0.9]]], classes=classes)
    case = classifier.classify(study, "S", {"T0": "s0", "T1": " S1 "})
    assert case.posterior == pytest.approx({"C0": 1.2 / 1.56, "C1": 0.36 / 1.56})
    assert case.decision == "C1"
    assert case.evidence == pytest.approx({"T0": 10 * np.log10(2), "T1": 10 * np.log10(5 / 9)})


def test_readings_that_rule_out_each_other_and_ties():
    study = discrete_study([[[1, 0], [0, 1]]] * 2)
    case = classifier.classify(study, "S", {"T0": "s0", "T1": "s1"})
    assert (case.posterior, case.decision) == ({}, None)
    assert classifier.classify(study, "S", {"T0": None}).tied == ["C0", "C1"]
    table = classifier.classify_table(study, "S", pd.DataFrame({"T0": ["s0", None], "T1": ["s1", None]}))
    assert table["remark"].str.strip().tolist() == ["No class explains these readings.", "A tie."]


@pytest.mark.parametrize(
    ("sensor", "reading", "explained"),
    [
        ({"tolerance": 0.5}, 70, True),
        ({"tolerance": 0.5}, 76, False),
        ({"tolerance": 0.5}, -1, False),
        ({"sigma": 2}, 61, True),
        ({"sigma": 2}, 63, False),
        ({"sigma": 2}, "tall", False),
    ],
)
def test_a_reading_outside_the_edges_counts_only_if_a_value_inside_could_give_it(sensor, reading, explained):
    case = classifier.classify(measured([0, 25, 50], {"Short": [3, 1], "Long": [1, 3]}, **sensor), "S", {"T": reading})
    assert (case.unexplained, case.decision) == (([], "Long") if explained else (["T"], None))


def test_edges_belong_to_the_bin_above_and_the_last_to_the_last():
    study = measured([0, 0.2, 0.4, 0.6, 0.8, 1], {f"Bin {n}": np.eye(5)[n].tolist() for n in range(5)}, tolerance=0)
    assert [classifier.classify(study, "S", {"T": reading}).decision for reading in (0.6, 1.0, "0,6")] == [
        "Bin 3",
        "Bin 4",
        "Bin 3",
    ]


def test_a_state_may_be_a_number_and_an_unknown_one_is_named():
    study = edited(
        edited(discrete_study([[[1, 0], [0, 1]]]), "rename", "tests", "T0", "states", "s0", value="2"),
        "rename",
        "tests",
        "T0",
        "states",
        "s1",
        value="02",
    )
    assert [classifier.classify(study, "S", {"T0": reading}).decision for reading in (2, 2.0, "2", "02")] == [
        "C0",
        "C0",
        "C0",
        "C1",
    ]
    assert classifier.classify(study, "S", {"T0": "3"}).unexplained == ["T0"]
    with pytest.raises(StudyError, match='Did you mean "T0"'):
        classifier.classify(study, "S", {"T00": 2})


def test_five_hundred_readings_do_not_underflow():
    study = discrete_study([[[0.01, 0.99], [0.0101, 0.9899]]] * 500)
    case = classifier.classify(study, "S", dict.fromkeys(study.test_names, "s0"))
    assert case.posterior["C0"] == pytest.approx(1 / (1 + 1.01**500))


def test_a_table_agrees_with_its_rows_one_by_one(vending):
    cases = pd.DataFrame(
        {
            "weight": [5.2, 3, 99, None],
            "Bounce angle": [10, 370, -80, 200],
            "Material": ["Nickel", "steel", "Gold", "?"],
        }
    )
    frame = classifier.classify_table(vending, "Electronic", cases)
    for (_, row), (_, given) in zip(
        frame.iterrows(), cases.rename(columns={"weight": "Weight"}).iterrows(), strict=True
    ):
        case = classifier.classify(vending, "Electronic", given.to_dict())
        assert row.iloc[-3:].tolist() == pytest.approx(list(case.posterior.values()))
        assert row["decision"] == case.decision
        assert all(test in row["remark"] for test in ["Diameter error", *case.unexplained])


def test_the_next_test_is_the_most_telling_for_its_cost():
    study = discrete_study([[[1, 0], [0, 1]], [[0.75, 0.25], [0.25, 0.75]], [[1, 1], [1, 1]]])
    study = edited(study, "set_number", "suites", "S", "sensors", "T0", "cost", value=10)
    ranked = classifier.next_tests(study, "S", classifier.classify(study, "S", {}))
    assert [each.test for each in ranked] == ["T1", "T0", "T2"]
    assert [(each.bits, each.gain) for each in ranked] == [
        pytest.approx(pair, abs=1e-4) for pair in [(0.1887, 0.25), (1, 0.5), (0, 0)]
    ]


@pytest.mark.parametrize("states", [("+", "-"), ("EU", "NA"), ("1.1", "1.10"), ("A", "a")])
def test_a_state_as_spelt_is_neither_missing_nor_its_near_twin(states):
    study = discrete_study([[[9, 1], [1, 9]]], names=list(states))
    for old, new in zip(("s0", "s1"), states, strict=True):
        study = edited(study, "rename", "tests", "T0", "states", old, value=new)
    assert classifier.classify(study, "S", {"T0": states[1]}).decision == states[1]
    assert classifier.validate(study, "S", pd.DataFrame({"T0": states, "is": states}), "is").accuracy == 1


@pytest.mark.parametrize(
    ("edges", "unit", "reading"),
    [([0, 0.7, 1], "", "75%"), ([0, 70, 100], "%", "75%"), ([0, 0.7, 1], "", np.float32(0.7))],
)
def test_a_case_and_a_table_read_a_value_alike(edges, unit, reading):
    study = edited(
        measured(edges, {"Low": [1, 0], "High": [0, 1]}, tolerance=0), "set_value", "tests", "T", "unit", value=unit
    )
    assert classifier.classify(study, "S", {"T": reading}).decision == "High"
    assert classifier.classify_table(study, "S", pd.DataFrame({"T": [reading]}))["decision"].item() == "High"


def test_a_header_may_spell_a_test_with_underscores_and_in_any_case(vending):
    spelt, typed = (
        classifier.classify_table(vending, "Mechanical", pd.DataFrame({name: [0.1, -0.2]}))
        for name in ("Diameter error", "DIAMETER_ERROR")
    )
    pd.testing.assert_frame_equal(spelt.iloc[:, 1:], typed.iloc[:, 1:])


def test_a_table_of_results_classified_again_has_no_column_twice(vending):
    cases = pd.DataFrame({"Weight": [5.0], "Decision": ["old"], "REMARK": [""], "decision (as given)": ["older"]})
    again = classifier.classify_table(vending, "A", cases)
    assert len({name.casefold() for name in again.columns}) == len(again.columns)
    assert again.iloc[0, 1:4].tolist() == ["old", "", "older"]


def test_a_station_is_said_to_fit_no_class_before_it_is_called_a_weapon(satellite):
    readings = {"Length": 100, "Average power": 90_000, "Perigee altitude": 400}
    case = classifier.classify(satellite, "Co-orbital", readings)
    assert case.fits_no_class
    assert verdict(case).startswith("This fits no class")
    assert (
        classifier.classify_table(satellite, "Co-orbital", pd.DataFrame([readings]))
        .remark.iloc[0]
        .count("Fits no class")
        == 1
    )


def test_readings_that_each_suit_a_different_class_fit_none_and_a_classs_own_seldom_do():
    study = discrete_study([[[95, 5], [5, 95]]] * 24)
    assert classifier.classify(study, "S", {f"T{n}": f"s{n % 2}" for n in range(24)}).unlikely
    assert not classifier.classify(study, "S", {"T0": "s0", "T1": "s1"}).fits_no_class
    remarks = classifier.classify_table(study, "S", rows_from(study, 20_000)).remark
    assert remarks.str.contains("Fits no class").mean() < 1e-3


@pytest.mark.parametrize("planned", [False, True])
@pytest.mark.parametrize("reading", [None, "", "NA", [None]])
def test_a_test_that_gave_no_reading_is_not_offered_or_paid_for_again(reading, planned):
    sensors = {test: {"accuracy": 1, "availability": 0.8, "use_cost": 1} for test in ("T0", "T1")}
    suites = [{"name": "S", "use_cost": 10, "sensors": sensors}]
    study = discrete_study([[[9, 1], [1, 9]], [[7, 3], [3, 7]]], suites=suites)
    design = classifier.plan(study, "S", price=1000).design if planned else "S"
    case = classifier.classify(study, design, {"T0": reading})
    assert [(each.test, each.cost) for each in classifier.next_tests(study, design, case)] == [("T1", 1)]
