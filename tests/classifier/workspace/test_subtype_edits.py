"""Splitting a class, and editing its subtypes."""

import numpy as np
import pytest
from support import edited, reference

import classifier
from classifier import StudyError
from classifier.workspace import edits
from classifier.workspace.changes import changes

CRACKED, SURFACE = ("classes", "Cracked"), ("tests", "Surface", "histograms", "Cracked")


@pytest.fixture
def study():
    return reference("subtypes")


def own(study, test="Surface"):
    return study.probabilities(study.test(test))[2]


def kinds(study, test="Surface"):
    return study.subtype_probabilities(study.test(test))[2:]


def test_a_split_changes_no_result_until_a_subtype_is_edited(study):
    for path in (("classes", "Sound"), CRACKED):
        split = edited(study, "split_class", *path, names="One, Two")
        np.testing.assert_allclose(own(split), own(study))
    split = edited(study, "split_class", "classes", "Sound", names="One, Two")
    np.testing.assert_allclose(classifier.evaluate(split, "Lab").matrix, classifier.evaluate(study, "Lab").matrix)
    changed = edited(
        split, "set_weight", "tests", "Echo", "histograms", "Sound", value=50, state="Sharp", subtype="Two"
    )
    assert changed.test("Echo").histograms["Sound"] == {"One": (93, 5, 2), "Two": (93, 5, 50)}
    with pytest.raises(StudyError, match="two or more"):
        edited(study, "split_class", "classes", "Sound", names="One")


def test_a_class_s_bar_lands_where_it_is_dropped_and_its_subtypes_keep_their_odds(study):
    moved = edited(study, "paint", *SURFACE, value=[[0, 0.7]])
    assert own(moved)[0] == pytest.approx(0.7, abs=1e-3)
    assert (kinds(moved)[:, 0] > kinds(study)[:, 0]).all()
    ratios = kinds(moved) / kinds(study)
    assert np.ptp(ratios[0] / ratios[1]) < 1e-9


def test_a_class_s_bar_can_go_where_its_subtypes_rule_it_out(study):
    pasted = edited(study, "paste_histograms", "tests", "Surface", value=["1\t0\t0\n0\t0\t1", 0, 0], within="Cracked")
    np.testing.assert_array_equal(kinds(pasted), [[1, 0, 0], [0, 0, 1]])
    for weights in ([1, 1, 8], [0, 1, 0], [6, 0, 4]):
        moved = edited(pasted, "paste_histograms", "tests", "Surface", value=["\t".join(map(str, weights)), 2, 0])
        np.testing.assert_allclose(own(moved), np.array(weights) / sum(weights), atol=1e-9)


def test_subtypes_follow_edits_of_their_class_states_and_bins(study):
    expected = classifier.evaluate(study, "Lab").matrix
    for op, *path, value in [
        ("rename", *CRACKED, "subtypes", "Open", "Visible"),
        ("move", *CRACKED, "subtypes", "Visible", 1),
        ("move", "tests", "Surface", "states", "Clean", 2),
        ("rename", *CRACKED, "Broken"),
    ]:
        study = edited(study, op, *path, value=value)
        np.testing.assert_allclose(classifier.evaluate(study, "Lab").matrix, expected, atol=1e-12)
    study = edited(study, "fill", "tests", "Mass", shape="uniform", within="Broken", **{"class": "Buried"})
    rebinned = edited(study, "set_edges", "tests", "Mass", value="90 99 104")
    np.testing.assert_allclose(kinds(rebinned, "Mass"), [[9 / 14, 5 / 14], [0.26, 0.74]], atol=1e-6)


def test_merging_keeps_the_class_s_histograms_and_deleting_keeps_the_other_subtype_s(study):
    merged, left = edited(study, "merge_subtypes", *CRACKED), edited(study, "delete", *CRACKED, "subtypes", "Open")
    assert not merged.subtypes.split
    assert not left.subtypes.split
    assert [each.test("Surface").histograms["Cracked"] for each in (merged, left)] == [(42, 8, 50), (90, 8, 2)]


@pytest.mark.parametrize(
    ("op", "path", "details", "said"),
    [
        ("split_class", ("classes", "Sound"), {"names": "a, b"}, 'Class "Sound", subtypes: none → a, b'),
        ("merge_subtypes", CRACKED, {}, 'Class "Cracked", subtypes: Open, Buried → none'),
        ("duplicate", (*CRACKED, "subtypes", "Open"), {}, 'Class "Cracked", subtype "Open copy": added'),
        ("rename", (*CRACKED, "subtypes", "Open"), {"value": "x"}, 'Class "Cracked", subtype "Open": renamed "x"'),
        (
            "set_weight",
            (*CRACKED, "subtypes", "Open"),
            {"value": "25%"},
            'Class "Cracked", shares of the subtypes: 3, 2 → 25, 75',
        ),
        ("paint", SURFACE, {"value": [[0, 0.7]]}, 'Test "Surface", histogram of "Cracked": changed for 2 subtypes'),
        (
            "set_weight",
            ("tests", "Mass", "histograms", "Cracked"),
            {"value": 9, "state": "90 to 96", "subtype": "Open"},
            'Test "Mass", histogram of "Cracked", subtype "Open", at "90 to 96": 4 → 9',
        ),
    ],
)
def test_each_edit_is_told_as_one_change(study, op, path, details, said):
    assert [*map(str, changes(study, edited(study, op, *path, **details)))] == [said]


def test_emptying_a_class_s_bar_says_what_is_lost_and_a_share_of_everything_is_refused(study):
    emptied = edits.apply(study, {"op": "paint", "path": SURFACE, "value": [[0, 0]]})
    assert 'No subtype now has anything at "Clean"' in emptied.notice
    with pytest.raises(StudyError, match="100% would leave nothing"):
        edited(study, "set_weight", *CRACKED, "subtypes", "Open", value="100%")
