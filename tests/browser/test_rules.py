"""Choosing the rule along with the sensors, in the browser."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from support import REFERENCE

import classifier

WEAPON = "Orbital weapon"


def test_a_tuned_design_meets_both_demands_in_explore_and_classifies_by_its_rule(launch):
    board = launch(page="trade")
    board.enter(f"Least detection of {WEAPON}", "95%")
    board.enter(f"Greatest false alarm for {WEAPON}", "5%")
    expect(board.lead).to_have_text(re.compile(r"Buy 4 sensors for 15 M\$.*meets the requirements\.$"))
    expect(board.page.locator("#trade-answer")).to_contain_text(f"decide {WEAPON} when its chance is above 25.2%")
    expect(board.page.locator("#trade-sturdiness")).to_contain_text("of 200 redraws")
    expect(board.button("Find the cheapest that passes 90%")).to_be_visible()
    board.click("Open in Explore")
    expect(board.page.locator("#requirements-met")).to_contain_text("✓ A meets the requirements")
    study = board.saved()
    board.expect_matrix("a", result := classifier.evaluate(study, "A"))
    assert (result.detection[0] >= 0.95, result.false_alarm[0] <= 0.05) == (True, True)

    edges = [study.test(name).edges for name in ("Perigee altitude", "Orbit inclination")]
    middles = (np.add(each[1:], each[:-1]) / 2 for each in edges)
    cases = [{"Perigee altitude": x, "Orbit inclination": y} for x, y in np.reshape(np.meshgrid(*middles), (2, -1)).T]
    by_each = [
        [classifier.classify(study, rule, each).decision for rule in ("A", dict(result.design))] for each in cases
    ]
    readings = next(each for each, (tuned, stated) in zip(cases, by_each, strict=True) if tuned == WEAPON != stated)
    board.go("Classify")
    for test, value in readings.items():
        board.enter(f"Reading of {test}", value)
    expect(board.lead).to_contain_text(f"Decide {WEAPON}")
    expect(board.lead).to_contain_text("is likelier")


def test_dragging_the_operating_point_sets_the_rule_and_the_stated_one_comes_back(launch, satellite):
    board = launch()
    board.click("Rule")
    expect(board.page.locator("[data-operating] .scatterlayer .point")).to_be_visible()
    board.page.mouse.move(*board.point(-1.8, 0.96, "[data-operating]"))
    board.page.mouse.down()
    board.page.mouse.move(*board.point(-1, 1, "[data-operating]"), steps=4)
    board.page.mouse.up()
    expect(board.page.locator("#results")).to_contain_text(f"A’s rule: decide {WEAPON}")
    assert classifier.evaluate(board.saved(), "A").false_alarm[0] == pytest.approx(0.1, abs=0.02)
    board.enter("Threshold", "12%")
    expect(board.page.locator("#results")).to_contain_text("when its chance is above 12%")
    board.click("Use the stated rule")
    board.expect_matrix("a", classifier.evaluate(satellite, "Co-orbital"))


def test_a_drag_follows_a_plot_that_changes_size_under_it(launch):
    board = launch()
    board.click("Rule")
    expect(board.page.locator("[data-operating] .scatterlayer .point")).to_be_visible()
    board.page.mouse.move(*board.point(-1.8, 0.96, "[data-operating]"))
    board.page.mouse.down()
    area, size = board.page.locator("[data-operating] .nsewdrag"), board.page.viewport_size
    narrow = area.get_attribute("width")
    board.page.set_viewport_size(size | {"width": size["width"] + 400})
    expect(area).not_to_have_attribute("width", narrow)
    board.page.mouse.move(*board.point(-1, 1, "[data-operating]"), steps=4)
    board.page.mouse.up()
    expect(board.page.locator("#results")).to_contain_text(f"A’s rule: decide {WEAPON}")
    assert classifier.evaluate(board.saved(), "A").false_alarm[0] == pytest.approx(0.1, abs=0.02)


def test_losses_and_no_decision_are_typed_and_shown(launch):
    board = launch(REFERENCE / "tuned.toml")
    board.set_up("Losses")
    board.enter("Cracked, Sound", 40)
    board.enter("Porous, Cracked", 0.5)
    board.enter("Loss of not deciding", 0.6)
    board.go("Explore")
    board.expect_matrix("a", classifier.evaluate(classifier.load(REFERENCE / "losses.toml"), "Line"))
    expect(board.lead).to_contain_text("undecided 61.2%")


def test_trade_names_the_design_that_the_report_prefers_and_switches_to_it(launch):
    board = launch(page="trade")
    board.enter(f"Least detection of {WEAPON}", "95%")
    board.enter(f"Greatest false alarm for {WEAPON}", "5%")
    advice = board.page.locator("#trade-advice")
    expect(advice).to_contain_text("The report recommends a sturdier one", timeout=60_000)
    [named] = re.findall(r"\d+ sensors for [\d.]+ M\$", advice.inner_text())
    board.click("Switch to the report’s design")
    expect(board.lead).to_contain_text(f"Buy {named}")
    expect(advice).to_be_empty()
