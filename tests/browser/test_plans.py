"""Costs, looks and plans, as a user meets them."""

import csv
import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import reference

import classifier
from layouts import formats

SLOW = {"timeout": 90_000}


def drag(board, test, stage):
    source, target = board.page.locator(f'.staged[title="{test}"]'), board.page.locator(f'[data-stage="{stage}"]')
    source.drag_to(target, source_position={"x": 30, "y": 8}, target_position={"x": 150, "y": 8})


def test_from_the_example_to_a_saved_plan_that_a_case_follows(launch):
    board = launch("satellite-tasking", "plan")
    board.click("Find the best two stages")
    expect(board.lead).to_contain_text("Start with the 5 tests of Ground; 39% of satellites go on", **SLOW)
    expect(board.page.locator("#plan-evidence .annotation").first).to_contain_text("Stage 1: 100%", **SLOW)
    board.enter("Name for this plan", "Ground first")
    expect(board.field("Design A")).to_have_value("Ground first")
    result = classifier.evaluate(study := board.saved(), "Ground first")
    expect(board.lead).to_contain_text(f"right {formats.percent(result.accuracy)} of the time")
    board.page.add_style_tag(content=".panel { opacity: 1 !important; transition: none !important; }")
    assert not Axe().run(board.page).response["violations"]

    board.click("Follow it on a case")
    expect(board.lead).to_contain_text("Next, test Communications mode, Perigee altitude")
    ground = {
        "Perigee altitude": 300,
        "Orbit inclination": 65,
        "Argument of perigee": 100,
        "Similar vehicles in orbit": 7,
    }
    for test, reading in ground.items():
        board.enter(f"Reading of {test}", reading)
    for look, state in enumerate(("Video", "Command"), 1):
        expect(board.lead).to_have_text("Next, test Communications mode, for 0.01 M$.")
        board.field(f"Reading of Communications mode, look {look}, by Ground").select_option(state)
    expect(board.lead).to_contain_text("Next, test Length, Heat shield")
    board.field("Reading of Heat shield").select_option("Present")
    board.enter("Reading of Length", 5)
    expect(board.lead).to_contain_text("Next, test Velocity change")
    board.click("They gave no reading")
    readings = ground | {"Communications mode": ["Video", "Command"], "Heat shield": "Present", "Length": 5}
    case = classifier.classify(study, "Ground first", readings)
    expect(board.lead).to_contain_text(f"Stop testing. Decide {case.decision}, which has a probability of ")
    expect(board.lead).to_contain_text(formats.percent(case.posterior[case.decision]))


def test_tests_are_dragged_into_stages_held_to_a_capacity_and_used_on_a_table(explore, tmp_path):
    board = explore(reference("plans"))
    board.field("Use Echo in A").check()
    board.go("Plan")
    board.click("In stages")
    board.enter("Price of a mistake", 1)
    known = classifier.plan(
        reference("plans"),
        dict.fromkeys(["Mass", "Ring", "Surface"], "Line") | {"Echo": "Lab"},
        1,
        [["Mass", "Surface"], ["Ring"], ["Echo"]],
    )
    drag(board, "Ring", 3)
    expect(board.field("Stage of Ring")).to_have_value("3")
    board.field("Stage of Echo").select_option("4")
    expect(board.lead).to_contain_text(f"right {formats.percent(known.accuracy)} of the time")
    expect(board.lead).to_contain_text(f"{formats.amount(known.cost)} in all")
    board.enter("Capacity of Lab", "10%")
    board.click("Undo")
    expect(board.notice).to_contain_text("Undid")
    expect(board.field("Capacity of Lab")).to_have_value("")
    board.enter("Capacity of Lab", "20%")
    board.enter("Name for this plan", "At once")
    expect(board.field("Design A")).to_have_value("At once")
    board.click("Save")
    expect(board.page.locator("#file-status")).to_have_text("Same as its file")
    assert 0.15 < classifier.evaluate(classifier.load(tmp_path / "study.toml"), "At once").suite_shares["Lab"] <= 0.2
    board.go("Classify")
    (cases := tmp_path / "cases.csv").write_text("Mass,Ring,Surface,Echo\n100,150,Clean,Sharp\n100,30,Clean,Sharp\n")
    board.upload("Choose a table of cases…", cases)
    sound, cracked = csv.DictReader(io.StringIO(board.download("Download the results").decode("utf-8-sig")))
    assert (sound["Decision"], "Echo" in sound["Tests"]) == ("Sound", False)
    assert (cracked["Decision"], cracked["Tests"]) == ("Cracked", "Mass; Ring; Surface; Echo")
    assert float(cracked["Cost"]) == pytest.approx(0.078)


def test_prices_are_pasted_and_uploaded_and_the_break_even_is_shown(explore, tmp_path):
    board = explore(reference("plans"))
    board.set_up("Costs")
    board.click("Each use")
    board.field("Price list").fill("Test\tSuite\tPrice\nRing\tLine\t0.191\n")
    board.click("Take these prices")
    # Line is 11 + 0.195 an object, and Lab 35 + 0.095.
    expect(board.page.locator("#study-editor")).to_contain_text("A costs less up to 240 objects, and B beyond that.")
    (prices := tmp_path / "prices.csv").write_text("Test;Suite;Purchase cost\nRing;Line;14\n")
    board.upload("Upload a price list", prices)
    expect(board.page.locator("#study-editor")).to_contain_text("A costs less up to 120 objects")


def test_a_duplicated_test_is_pointed_to_looks(explore):
    board = explore(study := reference("plans"))
    board.click("Ring")
    board.set_up("Tests")
    board.click("Duplicate test Ring")
    expect(board.notice).to_contain_text("use Looks")
    board.click("Undo")
    board.click("Ring")
    board.click("Measure it again…")
    board.enter("Looks by Line in A", 3)
    design = {"Mass": "Line", "Ring": [{"suite": "Line", "looks": 3}], "Surface": "Line"}
    board.expect_matrix("a", classifier.evaluate(study, design))
    expect(board.page.locator("#editor")).to_contain_text("Persistence 0.25, as stated")


def test_trades_plan_opens_on_the_plan_page(explore):
    board = explore(reference("plans"))
    board.go("Trade")
    found = classifier.search(reference("plans")).recommended
    expect(board.lead).to_contain_text(f", in free order, for {formats.amount(found.cost)} in all", **SLOW)
    expect(board.lead).not_to_contain_text("So far", **SLOW)
    board.click("See its plan")
    expect(board.lead).to_contain_text(f"right {formats.percent(found.accuracy)} of the time")
