"""Subtypes, stated and fitted, and the question of correlation."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from samples import crossed_rows
from support import reference, requiring

import classifier
from classifier.trade import correlation
from layouts import formats


def test_a_class_is_split_edited_dragged_and_merged(launch, vending):
    board = launch("vending")
    board.set_up("Classes")
    board.click("Split Slug into subtypes")
    board.enter("New subtypes", "Washer, Token")
    board.enter("Weight of Washer", "75%")
    expect(board.field("Weight of Token")).to_have_value("25")
    board.click("Edit their histograms")
    expect(board.page.locator("[data-paint] .ytick")).to_have_text(["All of Slug", "Washer (75%)", "Token (25%)"])
    board.sweep((0, -2 + 0.7), (0, -2 + 0.72))
    split = board.saved()
    test, slug = split.tests[0], split.class_names.index("Slug")
    washer, token = split.subtype_probabilities(test)[split.subtypes.spans[slug]]
    np.testing.assert_allclose(washer, vending.probabilities(vending.tests[0])[slug])
    assert token[0] > washer[0] + 0.05
    board.expect_matrix("a", classifier.evaluate(split, "A"))

    board.field("Show").select_option(label="The classes")
    board.click("Numbers")
    board.enter(f"Slug, {test.state_labels[1]}", "60%")
    moved = board.saved()
    assert moved.probabilities(moved.tests[0])[slug, 1] == pytest.approx(0.6, abs=1e-5)
    assert (moved.subtype_probabilities(moved.tests[0])[split.subtypes.spans[slug], 1] > [washer[1], token[1]]).all()

    board.set_up("Classes")
    board.click("2 subtypes of Slug")
    board.click("Merge the subtypes of Slug")
    expect(board.notice).to_contain_text("Merged 2 subtypes")
    assert not board.saved().subtypes.split


def test_a_table_gets_subtypes_a_yardstick_and_a_joint_histogram(launch, tmp_path):
    crossed_rows(400).to_csv(path := tmp_path / "crossed.csv", index=False)
    fitted, board = classifier.fit(path, "label"), launch("vending")
    board.go("Data")
    board.upload("Choose a table…", path)
    gain = f"gain {fitted.held_out.accuracy - fitted.independent.accuracy:.3f} in accuracy"
    expect(board.page.locator("#data")).to_contain_text(gain)
    board.click("Create the study")
    board.expect_matrix("a", fitted.held_out)
    board.go("Data")
    boosting = f"gradient boosting scores {formats.merit(fitted.yardstick, 'accuracy')}"
    expect(board.page.locator("#data")).to_contain_text(boosting)
    expect(board.page.get_by_role("group", name="The largest subtypes")).to_contain_text(re.compile("x (from|under)"))
    board.field("Class shown").select_option("same")
    expect(board.page.get_by_role("figure", name="x and y together, in same")).to_contain_text("The model")


def test_robustness_says_what_correlation_would_cost(explore):
    study = requiring(reference("subtypes"), merit="accuracy", least_detection={"Cracked": 0.74})
    curve, board = correlation.curve(study, "Lab"), explore(study)
    board.go("Robustness")
    answer = board.page.locator("#doubt-correlated")
    expect(answer).to_contain_text(f"from {curve[0].accuracy:.3f} to {curve[0.3].accuracy:.3f} for Lab")
    expect(answer).to_contain_text("Line misses the demands even with no correlation")
    expect(answer.get_by_role("figure")).to_have_count(2)
    board.enter("Correlation between tests", 0.5)
    expect(answer).to_contain_text(f"to {curve[0.5].accuracy:.3f} for Lab")
    expect(board.page.locator("#doubt-answer")).to_contain_text("the tests have a correlation of 0.5")
