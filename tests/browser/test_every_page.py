"""Each page and tab, on ordinary and on degenerate studies."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import awkward_study, discrete_study

import classifier
from callbacks.pages import PAGES

STUDIES = {
    "twins": discrete_study([[[1], [1]]]),
    "bare": classifier.Study.checked({"classes": [{"name": "A"}, {"name": "B"}]}),
    "awkward": awkward_study(),
}


def settled(board):
    """Once the tab's choice is drawn, and nothing is still being worked out."""
    expect(board.page.locator("[data-loading], .working, [aria-busy]")).to_have_count(0)


def each_tab(board):
    for page in PAGES.values():
        board.go(page.label)
        expect(board.page.locator(f"#{next(iter(page.panels))} > *, .fault").first).to_be_attached()
        settled(board)
        yield
        for tab in board.page.locator(".tabs button").all()[1:]:
            tab.click()
            expect(tab).to_have_attribute("aria-pressed", "true")
            settled(board)
            yield


def test_axe_finds_nothing(launch):
    board, found = launch("vending"), {}

    def audit():
        # A dimmed panel is on its way out, and axe would judge its colours mid-fade.
        board.page.add_style_tag(content=".panel { opacity: 1 !important; transition: none !important; }")
        for violation in Axe().run(board.page).response["violations"]:
            found.setdefault(
                violation["id"],
                (board.page.url, violation["nodes"][0]["html"][:200], violation["nodes"][0]["failureSummary"]),
            )

    for _ in each_tab(board):
        audit()
    for name in ("New", "Studies: examples and recent drafts"):
        board.click(name)
        audit()
        board.page.keyboard.press("Escape")
    assert not found


@pytest.mark.parametrize("name", STUDIES)
def test_degenerate_studies_break_no_page(launch, tmp_path, name):
    classifier.save(STUDIES[name], path := tmp_path / "study.toml")
    board = launch(path)
    for _ in each_tab(board):
        assert not {"NaN", "nan", "undefined", "inf"} & set(board.page.locator("main").inner_text().split())
        assert board.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
