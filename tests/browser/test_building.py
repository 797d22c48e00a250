import numpy as np
import pytest
from playwright.sync_api import expect

import classifier
from classifier.files import study_file

WRITTEN = """
name = "Fruit"
classes = [{ name = "Apple", prior = 2 }, { name = "Pear", miss_cost = 3 }, { name = "Plum" }]
tests = [
    { name = "Mass", edges = [0, 50, 100, 200], histograms = { Apple = [0, 3, 7], Pear = [1, 4, 5], Plum = [8, 2, 0] }},
    { name = "Colour", states = ["Red", "Green"], histograms = { Apple = [6, 4], Pear = [1, 9], Plum = [9, 1] } },
    { name = "Stone", states = ["Yes", "No"], histograms = { Apple = [1, 9], Pear = [1, 9], Plum = [9, 1] } },
    { name = "Neck", edges = [0, 1, 3], histograms = { Apple = [9, 1], Pear = [2, 8], Plum = [8, 2] } },
]
[[suites]]
name = "Eye"
sensors = { Mass.tolerance = 0.4, Colour.accuracy = 0.9, Stone.accuracy = 0.6, Neck.tolerance = 0.2 }
[[suites]]
name = "Scanner"
sensors = { Mass.tolerance = 0.05, Colour.accuracy = 0.7, Stone.accuracy = 0.95, Neck.tolerance = 0.1 }
"""


class Mouse:
    def __init__(self, board):
        self.click, self.type = board.click, lambda label, text: board.field(label).fill(text)
        self.choose = lambda label, text: board.field(label).select_option(label=text)


class Keyboard:
    """Reaches each control by Tab or Shift+Tab alone."""

    def __init__(self, board):
        self.board, self.keys = board, board.page.keyboard

    def reach(self, control):
        expect(control).to_be_visible()
        where = (
            "e => e === document.activeElement ? null : document.activeElement.compareDocumentPosition(e) & 4 ? "
            "'Tab' : 'Shift+Tab'"
        )
        for _ in range(200):
            if not (key := control.evaluate(where)):
                return
            self.keys.press(key)
        pytest.fail(f"Tab never reaches {control}")

    def click(self, name):
        self.reach(self.board.button(name))
        self.keys.press("Enter")

    def type(self, label, text):
        self.reach(self.board.field(label))
        self.keys.press("Control+a")
        self.keys.type(text)

    def choose(self, label, text):
        self.reach(self.board.field(label))
        self.keys.press("End" if text.startswith("one of") else "Home")


@pytest.mark.parametrize("hands", [Mouse, Keyboard])
def test_a_study_built_from_nothing_equals_the_same_study_as_a_file(launch, hands):
    board, written = launch("vending"), study_file.loads(WRITTEN)
    user = hands(board)

    def describe(test):
        user.choose("It measures", "a quantity, in bins" if test.edges else "one of several states")
        user.type("Bin edges, or states", ", ".join(map(str, test.edges or test.states)))

    user.click("New")
    for label, text in {
        "Study name": "Fruit",
        "Classes": "Apple, Pear",
        "2. A first test": "Mass",
        "A first suite": "Eye",
    }.items():
        user.type(label, text)
    describe(written.tests[0])
    user.click("Create study")
    expect(board.lead).to_contain_text("Eye is wrong 50%")
    user.click("Classes, suites and costs…")
    user.type("New class", "Plum")
    user.click("Add class")
    user.type("Prior of Apple", "2")
    user.type("Miss cost of Pear", "3")
    user.click("Suites and designs")
    user.type("New suite", "Scanner")
    user.click("Add suite")
    user.click("Explore it")
    user.click("Numbers")
    for test in written.tests:
        if test.name != "Mass":
            user.click("Add a test")
            user.type("Name", test.name)
            describe(test)
            user.click("Add test")
        expect(board.page.locator("#editor h2")).to_have_text(f"{test.name}: weights")
        for name, weights in test.histograms.items():
            for state, weight in zip(test.state_labels, weights, strict=True):
                user.type(f"{name}, {state}", str(weight))
        for suite in written.suites:
            user.type(f"Error of {suite.name}", str(suite.sensors[test.name].error))
    board.page.keyboard.press("Enter")
    for side, suite in zip("ab", written.design_names, strict=True):
        board.expect_matrix(side, expected := classifier.evaluate(written, suite))
        np.testing.assert_array_equal(classifier.evaluate(board.saved(), suite).matrix, expected.matrix)


def test_pasting_copying_filling_and_rebinning(launch):
    board = launch("vending")
    board.click("Numbers")
    board.paste("Slug, 4 to 5", "12,5%\t40%\n0,5\t7\n")
    expect(board.field("Foreign coin, 5 to 6")).to_have_value("7")
    board.click("Copy the histograms")
    expect(board.notice).to_have_text("Copied.")
    assert "Slug\t23.75\t12.5\t40\t23.75" in board.page.evaluate("navigator.clipboard.readText()")
    for label, value in {"Low": 4, "Likely": 5, "High": 6}.items():
        board.field(label).fill(str(value))
    board.click("Fill")
    board.set_up("Tests")
    board.enter("Bin edges", "0, 5, 8")
    assert board.saved().test("Weight").histograms["Coin"] == (50, 50)


def test_a_deletion_is_announced_and_undone(launch, vending):
    board = launch("vending")
    board.set_up("Tests")
    board.enter("Test name", "Mass")
    board.click("Delete test Mass")
    expect(board.notice).to_contain_text('its sensors in "Mechanical" and "Electronic"')
    for _ in range(2):
        board.page.keyboard.press("Control+z")
    assert board.saved() == vending


def test_recent_drafts_reopen_and_delete(launch):
    board = launch("vending")
    board.enter("Error of Mechanical", 0.4)
    board.click("Studies: examples and recent drafts")
    board.click("Satellite")
    expect(board.lead).to_contain_text("Co-orbital")
    board.click("Studies: examples and recent drafts")
    board.page.once("dialog", lambda dialog: dialog.accept())
    board.click("Delete draft Satellite mission")
    expect(board.button("Satellite mission")).to_have_count(0)
    board.click("Vending machine")
    expect(board.field("Error of Mechanical")).to_have_value("0.4")
    expect(board.page.locator("#banner")).to_be_hidden()


def test_a_new_grade_is_the_one_being_edited_and_stays_so_when_renamed(launch):
    board = launch("vending")
    board.click("Add a grade to Mechanical")
    board.enter("Name of the Mechanical grade", "Fine")
    board.enter("Error of Mechanical (Fine)", 0.01)
    sensor = board.saved().sensor("Weight", "Mechanical")
    assert (sensor.tolerance, sensor.grades["Fine"].tolerance) == (0.25, 0.01)


def test_a_price_list_is_typed_in_one_place_with_its_unit(launch):
    board = launch("vending")
    board.set_up("Costs")
    board.enter("Cost of Weight from Mechanical", 7)
    board.enter("Unit of cost", "<b>€")
    expect(board.page.locator("#study-summary")).to_contain_text("at a cost of 10.5 <b>€;")
    board.go("Trade")
    expect(board.page.locator("#trade-evidence .xtitle").first).to_have_text("Cost (<b>€)")


def test_a_suite_for_a_shared_cost_starts_empty_and_takes_one_test(launch):
    board = launch("vending")
    board.set_up("Suites and designs")
    board.field("Its sensors").select_option("none")
    board.enter("New suite", "Scale")
    board.set_up("Costs")
    board.click("Add a Scale sensor for Weight")
    board.click("Remove the Mechanical sensor for Weight")
    expect(board.button("Add a Mechanical sensor for Weight")).to_be_visible()
    assert [*board.saved().suite("Scale").sensors] == ["Weight"]


def test_prices_are_typed_down_a_column_and_a_split_starts_in_its_field(launch):
    board = launch("vending")
    board.set_up("Costs")
    board.enter("Cost shared by Mechanical", 7)
    expect(board.field("Cost of Weight from Mechanical")).to_be_focused()
    board.page.keyboard.type("3\n")
    suite = board.saved().suite("Mechanical")
    assert (suite.cost, suite.sensors["Weight"].cost) == (7, 3)
    board.set_up("Classes")
    board.click("Split Coin into subtypes")
    expect(board.field("New subtypes")).to_be_focused()
