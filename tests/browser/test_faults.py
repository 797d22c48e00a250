"""A server that dies, a disk that fills, a database that is damaged, and many users at once."""

import psutil
import pytest
from playwright.sync_api import expect
from samples import penguins
from server_process import Server
from support import edited, random_study

import classifier
from classifier.support import limits


@pytest.fixture
def slow_study(tmp_path):
    classifier.save(random_study(0, 50, 80, 2), path := tmp_path / "slow.toml")
    return path


@pytest.fixture
def served(tabs):
    """A real server, and a tab with one edit in its draft."""
    tabs.expects_outage = True
    with Server("vending") as server:
        board = tabs(server.address)
        board.enter("Cost of Mechanical", 7)
        expect(board.page.locator("#cost-a")).to_have_text("10.5")
        yield server, board
        assert board.saved().sensor("Weight", "Mechanical").cost == 7


def kill_at(server, board, address):
    """The server dies with the next such request under way."""

    def interrupt(route):
        psutil.Process(server.process.pid).suspend()  # Or it might answer before it dies.
        route.continue_()
        server.kill()

    board.page.route(address, interrupt, times=1)


def test_a_search_starts_again_after_the_server_is_killed(tabs, slow_study):
    tabs.expects_outage = True
    with Server(slow_study) as server:
        board = tabs(f"{server.address}/trade")
        board.enter("Budget", 3)
        expect(board.lead).to_contain_text("within the budget", timeout=120_000)
        expect(board.lead).to_contain_text("So far")
        server.kill()
        expect(board.page.locator("#banner")).to_contain_text("not answering")
        server.start()
        expect(board.page.locator("#banner")).to_be_hidden()
        board.click("Cancel the search")
        expect(board.page.locator("#trade-answer")).to_contain_text("stopped early")
        expect(board.field("Budget")).to_have_value("3")


def test_a_server_killed_during_an_upload(served, tmp_path):
    (server, board), path = served, tmp_path / "birds.csv"
    path.write_text(penguins().to_csv() + "\n" * 2_500_000 + " " * 9_000_000)
    board.go("Data")
    kill_at(server, board, "**/api/tables")
    board.upload("Choose a table…", path)
    expect(board.refusal).to_contain_text("not answering")
    server.start()
    penguins().to_csv(path)
    board.upload("Choose a table…", path)
    expect(board.lead).to_contain_text("Held out")


def test_a_server_killed_during_a_report(served):
    server, board = served
    board.go("Report")
    kill_at(server, board, "**/report.pdf")
    board.click("PDF")
    expect(board.refusal).to_contain_text("not answering")
    server.start()
    assert board.download("PDF").startswith(b"%PDF")


def test_a_full_disk_is_named_and_edits_wait_for_room(served, tmp_path):
    server, board = served
    server.limit_files(1)
    board.enter("Error of Mechanical", 0.4)
    expect(board.page.locator("#banner")).to_contain_text("disk has room")
    board.go("Data")
    for rows, message in ((1, "Free some room"), (1_000_000, "disk is full")):
        (path := tmp_path / "rows.csv").write_text("x,label\n" + "1,a\n" * rows)
        board.upload("Choose a table…", path)
        expect(board.refusal).to_contain_text(message)
    assert not [*(tmp_path / "home").glob("tables/*")]
    server.limit_files(None)
    expect(board.page.locator("#banner")).to_be_hidden()
    assert board.saved().sensor("Weight", "Mechanical").tolerance == 0.4


def test_drafts_damaged_while_in_use_are_named_and_the_saved_file_stands(tabs, tmp_path, vending):
    classifier.save(vending, path := tmp_path / "mine.toml")
    tabs.expects_outage = True
    with Server(path) as server:
        board = tabs(server.address)
        expect(board.lead).to_be_visible()
        for file in (tmp_path / "home").glob("drafts.sqlite*"):
            with file.open("r+b") as damaged:
                damaged.write(b"?" * file.stat().st_size)
        board.enter("Cost of Mechanical", 7)
        expect(board.page.locator("#banner")).to_contain_text("Move that file aside")
    assert classifier.load(path) == vending


def test_a_table_past_the_limit_is_refused_before_it_is_sent(launch, tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.TABLE_BYTES + 1)
    board = launch("vending", "data")
    board.upload("Choose a table…", path)
    expect(board.refusal).to_contain_text("past the limit of 300 MB")


def test_eight_browsers_edit_different_studies_while_one_searches(launch, tabs, tmp_path, slow_study):
    searching, boards = launch(slow_study, "data"), []
    server = searching.page.url.split("/data")[0]
    studies = [random_study(seed, classes=2 + seed % 4) for seed in range(8)]
    for study in studies:
        classifier.save(study, path := tmp_path / "own.toml")
        draft = searching.page.request.post(f"{server}/api/drafts/file", data=path.read_bytes()).json()["id"]
        boards.append(tabs.in_another_browser(f"{server}/explore?draft={draft}"))
    searching.go("Trade")
    expect(searching.button("Cancel the search")).to_be_visible()
    for tenths in (6, 7):
        for number, board in enumerate(boards):
            board.enter("Error of S", f"0.{tenths}{number}")
    for number, (board, study) in enumerate(zip(boards, studies, strict=True)):
        expected = edited(study, "set_number", "suites", "S", "sensors", "T0", "accuracy", value=f"0.7{number}")
        board.expect_matrix("a", classifier.evaluate(expected, "S"))
        assert board.saved() == expected
    expect(searching.lead).to_contain_text("Buy", timeout=120_000)
