"""Actions as hurried users make them: by double click, and straight after typing without Enter."""

import json
import re

import pytest
from playwright.sync_api import expect
from samples import gaussian_rows, rows_from
from server_process import Server
from support import edited

import classifier
from classifier.model.sides import Sides
from classifier.workspace.drafts import Drafts

# Each page or tab with buttons of its own, and a field on it to type in.
PLACES = [
    ("explore", "Histograms", "Cost of Mechanical"),
    ("explore", "Numbers", "Coin, 0 to 4"),
    ("study", "Tests", "Test notes"),
    ("study", "Classes", "Miss cost of Slug"),
    ("study", "Suites and designs", "Shared cost of Mechanical"),
    ("trade", "Cost and merit", "Budget"),
    ("spatial", "Layout and labels", "Noise"),
    ("report", None, "Title"),
]

# Marks the first button or form of each kind that edits the study or asks the server for a file, and names them.
_MARK = """() => {
  const kinds = new Map();
  for (const control of document.querySelectorAll("main [data-do]:enabled, main form")) {
    const { edit, route, view } = JSON.parse(control.dataset.do ?? control.dataset.submit);
    const kind = JSON.stringify([edit?.op ?? route, edit?.path?.[0], view?.page]);
    if ((edit || route) && control.checkVisibility() && !kinds.has(kind)) kinds.set(kind, control);
  }
  window.marked = kinds;
  return [...kinds.keys()];
}"""


def settle(board):
    board.page.wait_for_function(
        "() => [...document.querySelectorAll('main .problem')].every(each => each.dataset.drawn === tradespace.state())"
    )


@pytest.mark.parametrize(("page", "tab", "field"), PLACES)
def test_every_action_happens_once_and_after_what_was_typed(launch, page, tab, field):
    board, sent = launch("vending", page), {}

    def note(request):
        route = request.url.rpartition("/")[2]
        if route == "edits":
            sent.update({each["number"]: each["edit"]["op"] for each in json.loads(request.post_data)["edits"]})
        elif "/api/drafts/" in request.url and "/panels/" not in request.url:
            sent[object()] = route

    def come_back():
        board.go(page.capitalize())
        if tab:
            board.page.locator(".tab-bar").get_by_role("button", name=tab, exact=True).click()
        settle(board)
        return board.page.evaluate(_MARK)

    board.page.on("request", note)
    kinds = come_back()
    assert kinds
    for number, kind in enumerate(kinds):
        control = board.page.evaluate_handle(
            "kind => marked.get(kind).querySelector('[type=submit]') ?? marked.get(kind)", kind
        )
        sent.clear()
        board.field(field).fill(str(40 + number))
        with board.page.expect_response(lambda _, kind=kind: json.loads(kind)[0] in sent.values()):
            control.as_element().dblclick(delay=60)
        board.page.evaluate("tradespace.flush().catch(() => {})")
        typed, *acted = sent.values()
        assert (typed[:4], acted) == ("set_", [json.loads(kind)[0]])
        while board.page.evaluate("async () => (await tradespace.push({op: 'undo'})).changed"):
            pass
        come_back()


def test_a_demand_typed_without_enter_chooses_the_design_that_is_opened(launch, vending):
    board = launch("vending", "trade")
    expect(board.lead).to_contain_text("Buy")
    board.field("Budget").fill("2")
    board.click("Check its robustness")
    expect(board.page.locator("[aria-current=page]")).to_have_text("Robustness")
    study = board.saved()
    assert Sides.of(study).a.design == classifier.search(study).choice.design
    assert Sides.of(study).a.design != classifier.search(vending).choice.design
    board.go("Trade")
    board.field("Budget").fill("plenty")
    board.click("Open in Explore")
    expect(board.refusal).to_contain_text("not a number")
    expect(board.page.locator("[aria-current=page]")).to_have_text("Trade")
    board.field("Budget").press("Escape")
    board.go("Report")
    board.field("Title").fill("For the board")
    with board.page.expect_download(timeout=120_000) as arriving:
        board.click("PDF")
    assert arriving.value.suggested_filename == "For the board.pdf"


def test_learning_pinning_and_creating_by_double_click_do_one_each(launch, tmp_path, vending):
    rows_from(vending, 30).to_csv(path := tmp_path / "coins.csv", index=False)
    board = launch("vending")
    board.click("Export matrix A")
    board.button("Pin to the report").dblclick(delay=60)
    expect(board.notice).to_have_text("Pinned to the report.")
    board.go("Data")
    board.upload("Choose a table…", path)
    board.field("Use it to").select_option("learn")
    board.button("Learn from these rows").dblclick(delay=60)
    expect(board.lead).to_contain_text("On held-out rows")
    study = board.saved()
    assert (len(study.report.pins), study.tests) == (1, classifier.learn(vending, path, "class").tests)
    gaussian_rows(40).to_csv(path, index=False)
    board.upload("Choose a table…", path)
    board.field("Use it to").select_option("fit")
    board.button("Create the study").dblclick(delay=60)
    expect(board.page.locator("#matrix-a")).to_be_visible()
    with Drafts(tmp_path / "home").database.reading() as database:
        assert database.execute("SELECT count(*) FROM drafts").fetchone()[0] == 2


def test_typing_stays_with_its_class_while_another_tab_reorders_them(launch, tabs):
    first = launch("vending")
    second = tabs(first.page.url)
    for board in (first, second):
        board.set_up("Classes")
    first.field("Prior of Coin").fill("1")
    second.click("Move class Coin down")
    expect(first.field("Name of class 1")).to_have_value("Slug")
    first.page.keyboard.type("7\n")
    assert [(each.name, each.prior) for each in first.saved().classes[:2]] == [("Slug", 1), ("Coin", 17)]


def test_the_focus_and_its_text_outlast_a_rename(launch):
    board = launch("vending")
    board.set_up("Classes")
    board.field("Name of class 1").fill("Dime")
    board.page.keyboard.press("Tab")
    board.page.keyboard.type("1")
    expect(board.field("Prior of Dime")).to_be_focused()
    board.page.keyboard.type("7\n")
    assert board.saved().classes[0].model_dump(include={"name", "prior"}) == {"name": "Dime", "prior": 17}


def test_undo_works_from_a_form_and_on_any_page_and_says_what_it_undid(launch, vending):
    board = launch("vending")
    board.set_up("Classes")
    board.enter("New class", "Washer")
    expect(board.field("Name of class 4")).to_have_value("Washer")
    board.page.keyboard.press("Control+z")
    expect(board.notice).to_have_text('Undid this. Class "Washer": added.')
    board.enter("Miss cost of Slug", 9)
    board.go("Classify")
    board.page.keyboard.press("Control+z")
    expect(board.notice).to_have_text('Undid this. Class "Slug", miss cost: 5 → 9.')
    assert board.saved() == vending


def test_readings_follow_a_rename(launch):
    board = launch("vending", "classify")
    board.field("Reading of Material").select_option("Steel")
    expect(board.lead).to_contain_text("Decide Slug")
    board.go("Explore")
    board.click("Material")
    board.set_up("Tests")
    board.enter("Name of state 2", "Iron")
    board.enter("Test name", "Metal")
    board.go("Classify")
    expect(board.field("Reading of Metal")).to_have_value("Iron")


def test_two_tabs_edit_while_the_server_is_down_and_a_restart_offers_the_draft(tabs, tmp_path, vending):
    classifier.save(vending, path := tmp_path / "mine.toml")
    tabs.expects_outage = True
    with Server(path) as server:
        first = tabs(server.address)
        expect(first.lead).to_be_visible()
        second = tabs(first.page.url)
        expect(second.field("Cost of Electronic")).to_be_visible()
        server.kill()
        first.enter("Cost of Mechanical", 7)
        second.enter("Cost of Electronic", 9)
        server.start()
        expect(first.field("Cost of Electronic")).to_have_value("9")
        expect(second.field("Cost of Mechanical")).to_have_value("7")
        anew = tabs(server.address)
        expect(anew.page.locator("#offer")).to_contain_text(re.compile("unsaved edits"))
        anew.click("Open that draft")
        expect(anew.field("Cost of Mechanical")).to_have_value("7")
        expect(anew.page.locator("#offer")).to_be_hidden()


def test_columns_and_labels_are_matched_by_menu(launch, tmp_path, vending):
    frame = rows_from(vending, 60)
    frame.rename(columns={"Weight": "w"}).replace({"Slug": "fake"}).to_csv(path := tmp_path / "coins.csv", index=False)
    study = edited(vending, "set_value", "name", value="Coins")
    classifier.save(study, tmp_path / "coins.toml")
    board = launch(tmp_path / "coins.toml", "data")
    board.upload("Choose a table…", path)
    board.field("Use it to").select_option("score")
    expect(board.page.locator(".caution")).to_contain_text('no column for "Weight"')
    board.field("Column for Weight").select_option("w")
    board.field("Class for fake").select_option("Slug")
    expect(board.page.locator(".caution")).to_have_count(0)
    expect(board.lead).to_contain_text(f"{classifier.validate(vending, 'Mechanical', frame, 'class').accuracy:.3f}")


def test_typing_replaces_a_value_that_was_repainted_after_tab_selected_it(launch):
    board = launch("vending")
    board.set_up("Classes")
    first, second = (board.field(f"Prior of {name}") for name in board.saved().class_names[:2])
    before = second.input_value()
    first.fill("5%")
    second.focus()
    expect(second).not_to_have_value(before)
    board.page.keyboard.type("4%")
    expect(second).to_have_value("4%")


def test_typing_outlasts_a_repaint_that_rearranges_its_panel(launch):
    board = launch("vending", "study")
    board.set_up("Costs")
    board.click("Each use")
    first, second = (board.page.locator("input[aria-label^='Use cost of']").nth(n) for n in (0, 1))
    settle(board)
    first.fill("2")
    held = []
    board.page.route("**/panels/study-editor", lambda route: held.append(route), times=1)
    with board.page.expect_request("**/panels/study-editor"):
        second.focus()
    board.page.keyboard.type("0.5")
    held[0].continue_()
    expect(board.page.locator(".js-plotly-plot")).to_be_visible()  # The first use cost brings a plot beside the table.
    board.page.keyboard.type("25\n")
    assert sorted(each.use_cost for each in board.saved().priced)[-2:] == [0.525, 2]
