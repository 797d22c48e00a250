import pytest
from playwright.sync_api import expect
from server_process import Server

import classifier


@pytest.mark.parametrize("leave", ["reload", "close"])
def test_text_not_yet_entered_survives_leaving(launch, tabs, leave):
    board = launch("vending")
    board.enter("Cost of Mechanical", 7)
    board.field("Error of Mechanical").fill("0.4")
    address = board.page.url
    getattr(board.page, leave)()
    again = tabs(address)
    expect(again.field("Cost of Mechanical")).to_have_value("7")
    expect(again.field("Error of Mechanical")).to_have_value("0.4")


def test_twenty_quick_edits_are_all_kept_and_the_latest_is_shown(launch, satellite):
    board = launch()
    board.click("Numbers")
    board.field("Orbital weapon, 0 to 1.5").focus()
    for weight in range(101, 121):
        board.page.keyboard.type(str(weight))
        board.page.keyboard.press("Tab")
    study = board.saved()
    assert [weight for row in study.test("Length").histograms.values() for weight in row][:20] == list(range(101, 121))
    board.expect_matrix("a", classifier.evaluate(study, "Co-orbital"))


def test_a_second_tab_follows_and_a_conflicting_edit_is_refused_visibly(launch, tabs):
    first = launch("vending")
    second = tabs(first.page.url)
    expect(second.lead).to_be_visible()
    first.enter("Cost of Mechanical", 7)
    expect(second.field("Cost of Mechanical")).to_have_value("7")
    tabs.expects_outage = True
    second.page.route("**/edits", lambda route: route.abort())
    first.enter("Cost of Mechanical", 8)
    expect(first.page.locator("#cost-a")).to_have_text("11.5")
    second.enter("Error of Mechanical", 0.4)
    second.enter("Cost of Mechanical", 9)
    second.page.unroute("**/edits")
    expect(second.refusal).to_contain_text('Suite "Mechanical", sensor for "Weight", cost: another tab')
    expect(first.field("Error of Mechanical")).to_have_value("0.4")
    expect(second.field("Cost of Mechanical")).to_have_value("8")


def test_edits_outlive_a_killed_server_and_a_closed_tab(tabs, tmp_path, vending):
    classifier.save(vending, path := tmp_path / "mine.toml")
    tabs.expects_outage = True
    with Server(path) as server:
        board = tabs(server.address)
        board.enter("Cost of Mechanical", 7)
        server.kill()
        board.enter("Error of Mechanical", 0.4)
        expect(board.page.locator("#banner")).to_contain_text("not answering")
        server.start()
        expect(board.page.locator("#banner")).to_be_hidden()
        expect(board.page.locator("#cost-a")).to_have_text("10.5")
        server.kill()
        board.enter("Cost of Electronic", 9)
        address = board.page.url
        board.page.close()
        server.start()
        board = tabs(address)
        expect(board.field("Cost of Electronic")).to_have_value("9")
        board.click("Save")
        expect(board.notice).to_have_text("Saved to mine.toml.")
        expect(board.page.locator("#file-status")).to_have_text("Same as its file")
    sensor = classifier.load(path).sensor("Weight", "Mechanical")
    assert (sensor.cost, sensor.tolerance) == (7, 0.4)


def test_full_browser_storage_is_announced_and_loses_nothing(launch):
    board = launch("vending")
    board.page.add_init_script(
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }"
    )
    board.page.reload()
    expect(board.notice).to_contain_text("storage is full")
    board.enter("Cost of Mechanical", 7)
    board.page.reload()
    expect(board.field("Cost of Mechanical")).to_have_value("7")


def test_a_page_that_is_about_to_be_replaced_offers_no_field_of_the_next_study(launch):
    board, delayed, holding = launch(), [], True
    board.page.route(
        "**/_dash-update-component*", lambda route: delayed.append(route) if holding else route.continue_()
    )
    board.click("Try an example")
    with board.page.expect_request("**/_dash-update-component*"):
        board.click("Vending")
    expect(board.page.locator("header")).to_contain_text("Vending machine")
    expect(board.page.locator("[data-loading]")).to_have_count(0)
    assert not board.field("Cost of Mechanical").count()
    holding = False
    for route in delayed:  # Playwright logs an error, perhaps in a later test, for any that is left unanswered.
        route.continue_()
    board.enter("Cost of Mechanical", 7)
    assert board.saved().sensor("Weight", "Mechanical").cost == 7
