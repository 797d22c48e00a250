"""Price lists, pasted or in a file."""

import pandas as pd
import pytest
from support import discrete_study, edited, reference

import classifier
from classifier import StudyError

PLAIN = discrete_study([[[3, 1], [1, 3]]] * 4)
GROUPED = {
    "full and discounted": "Test,Cost,Discounted cost,Group\nT0,7.27,5.17,Blood\nT1,5.20,3.10,Blood\nT2,1,1,\n",
    "a column": "Test\tGroup\tPrice\tShared cost\nT0\tBlood\t5.17\t2.1\nT1\tblood\t3.1\t\nT2\t\t1\t\n",
    "a row": "Prices, 2027\n\ntest;panel;Fee per patient\nt0;Blood;5,17\nT1;Blood;3,1\n"
    ";Blood;2,1\nT2;-;1\nTotal;;11,37\n",
    "money": "Item\tSuite\tUse cost\tNotes\nT0\tBlood\t$5.17\tfasting\nT1\tBlood\t$3.10\t\n"
    "Shared cost\tBlood\t$2.10\t\nT2\t\t$1.00\t\n",
}


def pasted(study, text, per_use=True):
    return edited(study, "paste_prices", value=per_use, text=text)


@pytest.mark.parametrize("form", GROUPED)
def test_groups_become_suites_that_are_paid_once(form):
    study = pasted(PLAIN, GROUPED[form])
    assert [suite.name for suite in study.suites] == ["S", "Blood"]
    assert classifier.evaluate(study, {"T1": "Blood"}).use_cost == pytest.approx(5.2)
    whole = classifier.evaluate(study, "A")
    assert (whole.use_cost, whole.purchase_cost) == pytest.approx((11.37, 4))
    assert whole.matrix == pytest.approx(classifier.evaluate(PLAIN, "S").matrix)


def test_two_bare_columns_are_tests_and_prices():
    assert classifier.evaluate(pasted(PLAIN, "T0\t4\nT3\t2.5\n", per_use=False), "S").purchase_cost == 8.5


@pytest.mark.parametrize("units", [",EUR,$", ",(€),(€ per use)", "Unit,USD,USD", "-,k$,£/use", ",,EUR"])
@pytest.mark.parametrize("rows", [1, 2, 4])
def test_a_row_of_units_is_passed_over(units, rows):
    header, prices = "Test,Purchase cost,Use cost\n", "".join(f"T{n},{n + 2},0.5\n" for n in range(rows))
    assert pasted(PLAIN, f"{header}{units}\n{prices}") == pasted(PLAIN, header + prices)


@pytest.mark.parametrize("name", ["Na", "Assay 2.0"])
def test_a_tests_name_is_read_as_it_stands(name):
    study = pasted(
        edited(PLAIN, "rename", "tests", "T0", value=name), f"Test,Group,Price\n{name},Blood,3\nT1,Blood,2\n"
    )
    assert (study.suite("Blood").use_cost, study.sensor(name, "Blood").use_cost) == (0, 3)


def test_a_group_spelt_in_two_ways_is_paid_once():
    study = pasted(PLAIN, "Test,Group,Price,Shared cost\nT0,Sérum,1,5\nT1,Se\u0301rum.,1,5\n")
    assert classifier.evaluate(study, "A").use_cost == 7


def test_dollars_have_thousands():
    assert pasted(PLAIN, "T0\t$1,250\nT1\t$2,500\n").sensor("T0", "S").use_cost == 1250


def test_a_frame_gives_both_costs_and_a_resource():
    study = edited(reference("plans"), "add_resource", name="Mass (kg)")
    frame = pd.DataFrame({"Test": ["Mass"], "Suite": ["lab"], "Purchase": [9], "Each use": [0.5], "mass (kg)": [3]})
    result = classifier.evaluate(classifier.with_prices(study, frame), {"Mass": "Lab"})
    assert (result.purchase_cost, result.use_cost, result.resources) == (29, 0.53, {"Mass (kg)": 3})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Test,Price\nT0,1\nT9,2", 'Row 3 of the prices: There is no test "T9"'),
        ("Test,Price\nT0,1\nT1,ask", '"ask" in column "Price"'),
        ("Test,Price\nT0,1\nT1,-2", "0 or more"),
        ("Test,Price\nT0,1\nT0,2", "both 1 and 2"),
        ("Test,Price,Cost\nT0,1,2", "same thing"),
        ("Test,Colour\nT0,1", "holds prices"),
        ("Test,Price,Shared cost\nT0,1,2", "no group"),
        ("Test,Price\nT0,1\nT1,#REF!", "not an amount"),
        ("Item,Price\nTea,1\nCake,2", "names a test"),
        ("Test,Suite,Price\nT0,S,1\nT0,Other,2", 'Suite "Other" has no sensor'),
        ("T0\t1,250\nT1\t2,500", "thousands or decimals"),
        ("Test,Price\nT9,ask\nT0,1\nT1,2", 'no test "T9"'),
        (" ", "nothing to paste"),
    ],
)
def test_a_bad_list_names_the_cause(text, words):
    with pytest.raises(StudyError, match=words):
        pasted(PLAIN, text)


def test_a_price_must_say_whose_sensor_it_is():
    with pytest.raises(StudyError, match="column called Suite"):
        pasted(reference("plans"), "Test,Price\nMass,1")
