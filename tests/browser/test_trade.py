import re

from playwright.sync_api import expect
from support import random_study

import classifier
from classifier.model import designs


def test_a_requirement_gives_a_recommendation_that_opens_in_explore(launch):
    board = launch(page="trade")
    board.page.get_by_label("Tune the rule").uncheck()
    board.enter("Least detection of Orbital weapon", "95%")
    expect(board.lead).to_contain_text("the cheapest design that meets the requirements")
    recommended = classifier.search(board.saved()).recommended
    assert recommended.detection[0] >= 0.95
    expect(board.lead).to_contain_text(f"for {recommended.cost:g} M$,")
    board.click("How accurate?")
    expect(board.page.locator("#trade-evidence")).to_contain_text("The loosest error of each sensor")
    board.click("Open in Explore")
    board.expect_matrix("a", recommended)
    board.go("Robustness")
    expect(board.page.locator("#doubt-answer")).to_contain_text(
        re.compile(r"7-sensor design meets the performance requirements in [\d.]+% of 200.*beats Ground")
    )
    expect(board.page.locator("#doubt-answer .annotation-text")).to_have_text("Required: at least 0.95")
    fragile = board.lead.text_content()
    board.go("Trade")
    board.enter("Safety margin", 0.02)
    expect(board.lead).to_contain_text(re.compile(r"^Buy \d+ sensors for 74 M\$,"))
    board.click("Check its robustness")
    expect(board.lead).to_contain_text("of 200 redraws")
    shares = [float(re.search(r"in ([\d.]+)%", text)[1]) for text in (fragile, board.lead.text_content())]
    assert shares[0] < 50 < shares[1]


def test_the_plots_and_the_table_share_a_selection_that_can_be_saved(launch, vending):
    board, front = launch("vending", "trade"), classifier.search(vending).front
    expect(board.page.locator(".js-plotly-plot .point").first).to_be_visible()
    board.click_point(front[2].cost, front[2].diagonal_product, "#trade-evidence", f"Cost {front[2].cost:g}")
    expect(board.page.locator(".sortable .chosen td").first).to_have_text(f"{front[2].cost:.1f}")
    board.click("Cost")
    board.click("Cost")
    board.page.locator(".sortable tbody tr").first.click()
    expect(board.page.locator(".sortable .chosen td").first).to_have_text(f"{front[-1].cost:.1f}")
    board.enter("Name for this design", "Dearest")
    assert designs.resolve(board.saved(), "Dearest") == front[-1].design
    board.enter("Required merit", 0.99)
    expect(board.lead).to_contain_text("No design meets the requirements, by any rule tried. The closest is")


def test_a_long_search_is_cancelled_and_keeps_the_best_so_far(launch, tmp_path):
    classifier.save(random_study(0, 30, 60, 2), path := tmp_path / "large.toml")
    board = launch(path, "trade")
    expect(board.page.locator("#trade-answer progress")).to_be_visible()
    board.go("Classify")
    expect(board.lead).to_contain_text("tie")
    board.go("Trade")
    board.click("Cancel the search")
    expect(board.page.locator("#trade-answer")).to_contain_text(re.compile("stopped early.*Buy"))
    board.click("Search again")
    board.click("Cancel the search")
