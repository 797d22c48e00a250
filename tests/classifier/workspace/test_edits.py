import numpy as np
import pytest
from scipy import stats
from support import AWKWARD_NAMES, awkward_study, discrete_study, edited, reference

import classifier
from classifier import StudyError
from classifier.model import designs
from classifier.model.losses import stated
from classifier.model.sides import Sides
from classifier.support import typed
from classifier.workspace import edits
from classifier.workspace.changes import changes
from layouts.tables import Table

COIN = ("tests", "Weight", "histograms", "Coin")
MATERIAL = ("suites", "Mechanical", "sensors", "Material")


def notice(study, op, *path, value=None):
    return edits.apply(study, {"op": op, "path": path, "value": value}).notice


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.006", 0.006),
        ("0,25", 0.25),
        (" 2 % ", 0.02),
        ("1 250,5", 1250.5),
        ("1,250.5", 1250.5),
        ("−3e2", -300),
        ("1.250", 1.25),
        ("$1,000,000", 1e6),
    ],
)
def test_numbers_as_typed(text, value):
    assert typed.number(text) == value


@pytest.mark.parametrize("text", ["1,250", "abc", "1e999", "nan", "1.2.3", "1_0"])
def test_unclear_numbers_are_refused(text):
    with pytest.raises(StudyError):
        typed.number(text)


def test_a_count_may_group_its_thousands(vending):
    assert edited(vending, "set_number", "volume", value="10,000").volume == 10_000
    assert edited(vending, "set_number", "volume", value="2,5").volume == 2.5
    assert edited(vending, "set_limit", "doubt", "prior_observations", value="1,250").doubt.prior_observations == 1250
    with pytest.raises(StudyError, match="could mean"):
        edited(vending, "set_number", "classes", "Coin", "miss_cost", value="1,250")


def test_a_cleared_field_changes_nothing(vending):
    assert edited(vending, "set_number", "classes", "Coin", "prior", value=" ") == vending


def test_a_dragged_bar_lands_where_released_and_others_stay_as_typed(vending):
    weights = edited(vending, "paint", *COIN, value=[[0, 0.5]]).test("Weight").histograms["Coin"]
    assert weights == (10, 1, 9, 0)
    assert edited(vending, "paint", *COIN, value=[[2, 0.2], [3, 0.4]]).test("Weight").histograms["Coin"] == (0, 1, 2, 4)
    with pytest.raises(StudyError, match="all zero"):
        edited(vending, "paint", *COIN, value=[[1, 0], [2, 0]])


def test_renames_carry_through_and_change_no_result():
    study = edited(reference("grades"), "choose_design", "comparison", "a", value="Best")
    study = edited(study, "swap_sensor", "comparison", "b", value=["Inspector", "Rough"], test="Length")
    before = [classifier.evaluate(study, side.design).matrix for side in Sides.of(study)]
    for *path, name in [
        ("suites", "Inspector", "sensors", "Length", "grades", "Fine", "=1+1"),
        ("suites", "Inspector", "v1.2"),
        ("tests", "Shield", "states", "yes", "01"),
        ("tests", "Length", "10"),
        ("classes", "A", "None"),
        ("designs", "Best", "a,b"),
    ]:
        study = edited(study, "rename", *path, value=name)
    assert designs.resolve(study, "a,b") == {"10": ("v1.2", "=1+1"), "Shield": "v1.2"}
    np.testing.assert_array_equal([classifier.evaluate(study, side.design).matrix for side in Sides.of(study)], before)


def test_a_rename_never_overwrites_a_twin():
    with pytest.raises(StudyError, match='called "Rough"'):
        edited(
            reference("grades"), "rename", "suites", "Inspector", "sensors", "Length", "grades", "Fine", value="Rough"
        )


def test_a_deletion_says_what_goes_with_it():
    study = reference("grades")
    assert (
        notice(study, "delete", "tests", "Length")
        == 'Deleted test "Length", with its histograms, its sensors in "Inspector" and its place in "Best".'
    )
    assert edited(study, "delete", "suites", "Inspector", "sensors", "Length", "grades", "Fine").designs[0].uses == {
        "Shield": "Inspector"
    }
    with pytest.raises(StudyError, match="at least two classes"):
        edited(study, "delete", "classes", "A")


def test_a_pinned_figure_goes_with_a_grade_or_a_suite_that_it_used():
    study = edited(reference("grades"), "choose_design", "comparison", "a", value="Best")
    study = edited(study, "choose_design", "comparison", "b", value="Inspector")
    for side in "ab":
        study = edited(study, "pin_figure", value={"kind": "matrix", "settings": {"side": side}, "sides": side})
    fine = ("suites", "Inspector", "sensors", "Length", "grades", "Fine")
    assert notice(study, "delete", *fine).endswith("and the 1 pinned figure that used it.")
    assert edited(study, "delete", *fine).report.pins == study.report.pins[1:]
    assert len(changes(study, edited(study, "delete", *fine))) == 1
    assert not edited(study, "delete", *fine[:2]).report.pins
    assert len(edited(study, "rename", *fine, value="Finer").report.pins) == 2


def test_a_copy_of_a_class_has_its_losses():
    losses = {"C0": {"C0": 0.5, "C1": 8}, "C1": {"C0": 3}}
    study = edited(discrete_study([[[3, 1], [1, 3]]], decision={"losses": losses}), "duplicate", "classes", "C0")
    assert stated(study).tolist() == [[0.5, 1, 8], [1, 0.5, 8], [3, 3, 0]]


def test_new_edges_say_that_they_flatten_a_subtype(vending):
    study = edited(vending, "split_class", "classes", "Coin", names="Worn, New")
    document = study.document()
    document["tests"][study.test_names.index("Weight")]["histograms"]["Coin"] = {
        "Worn": [1, 0, 0, 0],
        "New": [0, 1, 9, 0],
    }
    edges = " ".join(map(str, study.test("Weight").edges[1:]))
    said = notice(classifier.Study.checked(document), "set_edges", "tests", "Weight", value=edges)
    assert said.endswith('Nothing was left of the subtype "Worn", now flat.')


def test_moving_or_adding_a_state_changes_no_result(vending):
    study = edited(
        edited(vending, "move", "tests", "Material", "states", "Brass", value=-2),
        "add",
        "tests",
        "Material",
        "states",
        name="Lead",
    )
    assert study.test("Material").states == ("Brass", "Nickel", "Steel", "Lead")
    np.testing.assert_allclose(
        classifier.evaluate(study, "Mechanical").matrix, classifier.evaluate(vending, "Mechanical").matrix
    )


def test_new_edges_carry_probability_by_overlap(vending):
    study = edited(vending, "set_edges", "tests", "Weight", value="0; 2; 4,5; 8")
    assert study.test("Weight").histograms["Slug"] == (1.5, 2.5, 6)
    assert '30% of "Slug"' in notice(vending, "set_edges", "tests", "Weight", value="4 6 8")
    spaced = edited(
        vending, "space_edges", "tests", "Weight", **{"from": "1", "to": "8", "bins": "3", "spacing": "logarithmic"}
    )
    assert spaced.test("Weight").edges == (1, 2, 4, 8)


@pytest.mark.parametrize(
    ("fields", "distribution"),
    [
        ({"shape": "triangle", "low": "1", "likely": "5", "high": "7"}, stats.triang(4 / 6, 1, 6)),
        ({"shape": "normal", "mean": "5", "spread": "0,5"}, stats.norm(5, 0.5)),
        ({"shape": "uniform"}, stats.uniform(0, 8)),
    ],
)
def test_fills_match_their_distributions(vending, fields, distribution):
    study = edited(vending, "fill", "tests", "Weight", **fields, **{"class": "Coin"})
    np.testing.assert_allclose(
        study.probabilities(study.test("Weight"))[0], np.diff(distribution.cdf([0, 4, 5, 6, 8])), atol=1e-5
    )


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t0.25\t0.25\n0.1\t0.6\t0.3\n0\t0\t1\n",
        "50%\t25%\t25%\r\n10%\t60%\t30%\r\n\t\t100%\r\n",
        "0,5;0,25;0,25\n\n0,1;0,6;0,3\n0;0;1",
        "0,5 0,25 0,25\n0,1 0,6 0,3\n0 0 1",
        "0.5,0.25,0.25\n0.1,0.6,0.3\n0,0,1",
        "Materials\n\n\tbrass\tNICKEL\tSteel\nSlug\t30\t10\t60\n coin \t25\t50\t25\nForeign coin\t1\t0\t0",
        "\tCoin\tSlug\tForeign coin\nNickel\t2\t1\t0\nSteel\t1\t6\t0\nBrass\t1\t3\t5",
        "Ni\tFe\tCuZn\n2\t1\t1\n1\t6\t3\n0\t0\t1",
    ],
)
def test_pasted_blocks_give_the_same_histograms(vending, text):
    study = edited(vending, "paste_histograms", "tests", "Material", value=[text, 1, 1])
    np.testing.assert_allclose(
        study.probabilities(study.test("Material")), [[0.5, 0.25, 0.25], [0.1, 0.6, 0.3], [0, 0, 1]]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\t2\t3\t4", "room for"),
        ("Coin\t1\t1\t1\nSlugg\t1\t1\t1", 'Did you mean "Slug"'),
        ("1,250\t2\t3", "could mean"),
        ("1\t2\t3\n1\tx\t3", '"x" is not a number'),
    ],
)
def test_unclear_pastes_are_refused(vending, text, message):
    with pytest.raises(StudyError, match=message):
        edited(vending, "paste_histograms", "tests", "Material", value=[text, 0, 0])


def test_a_copied_block_pastes_back_under_awkward_names():
    study = awkward_study()
    source, target = study.tests[:2]
    copied = Table.of_grid(
        "x", AWKWARD_NAMES[::-1], AWKWARD_NAMES, [source.histograms[name] for name in AWKWARD_NAMES[::-1]]
    ).delimited("\t")
    assert (
        edited(study, "paste_histograms", "tests", target.name, value=[copied, 0, 0]).tests[1].histograms
        == source.histograms
    )


def test_matrix_cells_keep_their_row_whole_and_bad_rows_are_refused(vending):
    matrix = edited(vending, "set_matrix_cell", *MATERIAL, value="40%", row="Nickel", column="Nickel")
    matrix = matrix.sensor("Material", "Mechanical").matrix
    assert matrix[0] == (0.4, 0.1, 0.5)
    assert edited(vending, "paste_matrix", *MATERIAL, value=["80\t10\t10", 2, 0]).sensor(
        "Material", "Mechanical"
    ).matrix[2] == (0.8, 0.1, 0.1)
    with pytest.raises(StudyError, match=r"row 1 sums to 0\.9"):
        edited(vending, "paste_matrix", *MATERIAL, value=["0.5\t0.2\t0.2", 0, 0])


def test_switches_and_swaps_make_a_mixed_design(vending):
    study = edited(vending, "switch_test", "comparison", "a", value=False, test="Diameter error")
    study = edited(study, "swap_sensor", "comparison", "a", value="Electronic", test="Material")
    study = edited(study, "save_design", "comparison", "a", name="Mixed")
    assert designs.resolve(study, "Mixed") == {"Weight": "Mechanical", "Material": "Electronic"}


@pytest.mark.parametrize(
    ("text", "at", "rows"),
    [
        ("5\t\t3\n5\t\t3\n5\t\t3\n", (0, 0), [(5, 0, 3)] * 3),
        ("\t5\t3\r\n\t5\t3\r\n\t5\t3\r\n", (0, 0), [(0, 5, 3)] * 3),
        ("5\t3\t\n5\t3\t\n5\t3\t\n", (1, 1), [(5, 3, 0)] * 3),
        ("5\n\n3\n", (0, 1), [(1, 5, 1), (1, 0, 1), (1, 3, 1)]),
        ("\n5\n3\n", (0, 1), [(1, 0, 1), (1, 5, 1), (1, 3, 1)]),
        ("5\n3\n\n", (0, 1), [(1, 5, 1), (1, 3, 1), (1, 0, 1)]),
        ("C0\t5\t\t3\nC2\t5\t\t3\n", (0, 0), [(5, 0, 3), (1, 1, 1), (5, 0, 3)]),
        ("s1\n5\n\n3\n", (0, 0), [(1, 5, 1), (1, 0, 1), (1, 3, 1)]),
        ("0.5%\t0.5%\t99%", (1, 0), [(1, 1, 1), (0.5, 0.5, 99), (1, 1, 1)]),
    ],
)
def test_pasted_blanks_are_zeros_in_place(text, at, rows):
    study = edited(discrete_study([np.ones((3, 3))]), "paste_histograms", "tests", "T0", value=[text, *at])
    assert [*study.tests[0].histograms.values()] == rows


def test_a_paste_lands_on_the_rows_as_they_were_shown(vending):
    shown = [vending.class_names, vending.test("Material").states]
    moved = edited(vending, "move", "classes", "Slug", value=-1)
    study = edited(moved, "paste_histograms", "tests", "Material", value=["1\t2\t3", 1, 0, *shown])
    assert study.test("Material").histograms["Slug"] == (1, 2, 3)


@pytest.mark.parametrize("text", ["0,10, 20, 30", "0, 10,20, 30", "0, 1,000, 2,000"])
def test_edges_with_uneven_commas_are_asked_about(vending, text):
    with pytest.raises(StudyError, match="could be one number or more"):
        edited(vending, "set_edges", "tests", "Weight", value=text)


@pytest.mark.parametrize(
    ("op", "path", "value"),
    [
        ("move", ("suites", "Electronic"), -1),
        ("duplicate", ("suites", "Mechanical"), None),
        ("add", ("suites",), None),
        ("save_design", (), {"Weight": "Mechanical"}),
    ],
)
def test_a_and_b_stay_when_the_designs_around_them_change(vending, op, path, value):
    by_default = edited(vending, "set_value", "comparison", value={})
    after = Sides.of(edited(by_default, op, *path, value=value))
    assert [side.name for side in after] == ["Mechanical", "Electronic"]


def test_each_edit_reads_as_one_change_in_the_users_words(vending):
    steps = [
        (("rename", "classes", "Coin"), {"value": "Dime"}, 'Class "Coin": renamed "Dime"'),
        (("rename", "suites", "Electronic"), {"value": "Chip"}, 'Suite "Electronic": renamed "Chip"'),
        (
            ("rename", "tests", "Material", "states", "Steel"),
            {"value": "Iron"},
            'Test "Material", state "Steel": renamed "Iron"',
        ),
        (("delete", "tests", "Bounce angle"), {}, 'Test "Bounce angle": deleted'),
        (("add", "classes"), {"name": "Washer"}, 'Class "Washer": added'),
        (("set_edges", "tests", "Weight"), {"value": "0 3 8"}, 'Test "Weight", bin edges: 0, 4, 5, 6, 8 → 0, 3, 8'),
        (
            ("switch_test", "comparison", "a"),
            {"value": False, "test": "Weight"},
            "Design A: Mechanical → Mechanical, without Weight",
        ),
        (
            ("set_entry", "requirements", "least_detection"),
            {"value": "95%", "class": "Slug"},
            'Requirements, least detection of "Slug": none → 0.95',
        ),
    ]
    study = vending
    for action, details, words in steps:
        before, study = study, edited(study, *action, **details)
        assert [*map(str, changes(before, study))] == [words]
    assert len(changes(vending, study)) == len(steps)


def staged(*stages):
    plan = {"price": 2, "stages": stages, "tolls": {"S": 0.5}}
    return discrete_study([[[3, 1], [1, 3]]] * 3, comparison={"a": {"design": "S", "plan": plan}})


def test_a_pinned_plan_follows_its_tests_and_suites():
    study = staged(["T0"], ["T1"], ["T2"])
    settings = {"design": dict.fromkeys(study.test_names, "S"), "plan": study.comparison.a.plan.document()}
    study = edited(study, "pin_figure", value={"kind": "matrix", "settings": settings, "sides": "a"})
    study = edited(edited(study, "rename", "tests", "T0", value="First"), "rename", "suites", "S", value="Lab")
    study = edited(study, "delete", "tests", "T1")
    [pin] = study.report.pins
    for plan in (study.comparison.a.plan, pin.sides["a"].plan, pin.settings.plan):
        assert ([*filter(None, plan.stages)], plan.tolls) == ([("First",), ("T2",)], {"Lab": 0.5})
    assert not edited(study, "delete", "suites", "Lab").report.pins


@pytest.mark.parametrize(
    ("stages", "test", "to", "words"),
    [
        ([["T0", "T1"], ["T2"]], "T1", 2, "1 → 2"),
        ([["T0", "T1"], ["T2"]], "T0", 3, "1 → 3, alone"),
        ([["T0", "T1", "T2"]], "T1", 0, "1 → 1, alone"),
        ([["T0"], ["T1"], ["T2"]], "T1", 1, "2, alone → 1"),
        ([["T0"], ["T1", "T2"]], "T0", 2, "1, alone → 1"),
    ],
)
def test_a_test_that_is_moved_between_stages_is_named(stages, test, to, words):
    study = staged(*stages)
    [change] = changes(study, edited(study, "move_test", "comparison", "a", value=to, test=test))
    assert str(change).endswith(f', stage of "{test}": {words}')


def test_any_other_change_of_a_plan_is_told_whole():
    study = staged(["T0", "T1"], ["T2"])
    moved = edited(study, "move_test", "comparison", "a", value=2, test="T1")
    for after in (edited(moved, "set_price", "comparison", "a", value=9), edited(study, "delete", "tests", "T1")):
        assert not any("stage of" in str(each) for each in changes(study, after))
    assert str(changes(study, staged(["T2"], ["T1"], ["T0"]))[0]).count("at a price of 2") == 2


@pytest.mark.parametrize(
    "edit",
    [
        {"op": "set_number", "path": ["classes", "Orbital weapon", "miss_cost"], "value": "10"},
        {"op": "set_limit", "path": ["decision", "no_decision"], "value": "0.2"},
    ],
)
def test_losses_that_come_to_differ_rank_the_designs_unless_a_merit_was_chosen(satellite, edit):
    first = edits.apply(satellite, edit)
    assert (first.study.requirements.merit, "expected miss cost" in first.notice) == ("miss_cost", True)
    back = edits.apply(first.study, {"op": "set_merit", "value": "diagonal_product"}).study
    assert edits.apply(back, edit | {"value": "0.3"}).study.requirements.merit == "diagonal_product"
    for chosen in ({"merit": "accuracy"}, {"required_merit": 0.3}):
        study = classifier.Study.checked(dict(satellite) | {"requirements": chosen})
        assert edits.apply(study, edit).study.requirements == study.requirements


def test_a_new_class_shares_a_miss_cost_that_all_the_others_have():
    study = discrete_study([[[3, 1], [1, 3]]], classes=[{"name": f"C{n}", "miss_cost": 5} for n in range(2)])
    added = edited(study, "add", "classes")
    assert (added.miss_costs.tolist(), added.requirements.merit) == ([5, 5, 5], "diagonal_product")
