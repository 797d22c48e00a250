"""Text is measured where Chromium draws it: none overprints, none is cut off, and no two names read alike."""

import struct
import zlib

import pytest
from long_names import GRADE, SUITES, class_names, long_named_study
from playwright.sync_api import expect
from support import discrete_study, edited

from classifier.workspace.analysis import Analysis
from layouts import catalogue
from layouts.figures.base import SIZES, printable

WIDTHS = (1024, 1201, 1280, 1366, 1440)

PLOT_FAULTS = """plot => {
  const edge = plot.querySelector(".main-svg").getBoundingClientRect(), faults = [];
  const texts = [...plot.querySelectorAll("text")]
    .map((text) => ({ words: text.textContent, box: text.getBoundingClientRect() }))
    .filter(({ words, box }) => words.trim() && box.width);
  // A text's box has a little space above and below its letters.
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1.5 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5;
  texts.forEach(({ words, box }, n) => {
    const beyond = Math.max(edge.left - box.left, box.right - edge.right, edge.top - box.top, box.bottom - edge.bottom);
    if (beyond > 1.5) faults.push(`Cut off: ${words}`);
    for (const other of texts.slice(0, n)) if (overlap(box, other.box)) faults.push(`${words} over ${other.words}`);
  });
  for (const kind of [".xtick", ".ytick", ".legend", ".annotation"]) {
    const cut = [...plot.querySelectorAll(`${kind} text`)].map((text) => text.textContent).filter((w) => /…/.test(w));
    if (new Set(cut).size < cut.length) faults.push(`Cut alike: ${cut}`);
  }
  return faults.slice(0, 5);
}"""

SPILLING = """cells => cells.filter((cell) => {
  const range = document.createRange();
  range.selectNodeContents(cell);
  const text = range.getBoundingClientRect(), box = cell.getBoundingClientRect();
  const card = cell.closest(".card").getBoundingClientRect();
  return text.width && (text.left < box.left - 0.5 || text.right > Math.min(box.right, card.right) + 0.5);
}).map((cell) => cell.textContent)"""


def each_width(page):
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(
            """() => [...document.querySelectorAll(".js-plotly-plot")]
                 .every((plot) => Math.abs(plot._fullLayout?.width - plot.clientWidth) < 2)"""
        )
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        yield width


def figures(study):
    analysis, tests = Analysis(study), study.test_names
    readings = {"readings": {tests[0]: "3", tests[1]: "1"}}
    asked = [
        *(
            (kind, {})
            for kind in ("matrix", "difference", "tornado", "curves", "usage", "demand_spread", "spread", "front")
        ),
        *(("histograms", {"test": test, "sensors": SUITES}) for test in (tests[0], tests[-1])),
        ("operating", {"of_class": study.class_names[0]}),
        ("pair", {"test": tests[0], "other_test": tests[1]}),
        ("posterior", readings),
        ("evidence", readings),
    ]
    return [catalogue.draw(analysis, kind, **options) for kind, options in asked]


@pytest.mark.parametrize("classes", [2, 7, 33])
def test_figures_are_legible_at_every_export_size_and_at_their_least_width(launch, classes):
    page, faults = launch("vending").page, {}
    expect(page.locator(".js-plotly-plot .main-svg").first).to_be_attached()
    sheet = page.evaluate_handle("document.body.appendChild(document.createElement('div'))")
    for figure in figures(long_named_study(classes)):
        plots = {name: printable(figure, size) for name, size in SIZES.items()} | {"screen": figure.plot()}
        plots["screen"]["layout"] |= {"width": figure.least_width, "height": figure.height}
        for name, plot in plots.items():
            sheet.evaluate("async (sheet, plot) => void await Plotly.newPlot(sheet, plot)", plot)
            if found := sheet.evaluate(PLOT_FAULTS):
                faults[figure.title, name] = found
    assert not faults


@pytest.mark.parametrize("names", [class_names(2), list("ABCDE"), list("ABCDEFG"), class_names(7)], ids=len)
def test_explore_is_legible_at_every_width(explore, names):
    board = explore(long_named_study(len(names), names))
    expect(board.page.locator("[data-paint] .ytick")).to_have_count(len(names))
    for name in names:
        expect(board.page.locator("#results")).to_contain_text(name)
    for width in each_width(board.page):
        assert not board.page.locator(".matrix :is(td, th), .matrices h2, .merit").evaluate_all(SPILLING), width
        assert not board.page.locator(".js-plotly-plot").evaluate(PLOT_FAULTS), width


@pytest.mark.parametrize("classes", [12, 33])
def test_a_large_matrix_is_legible_and_keeps_its_names_apart(explore, classes):
    page = explore(long_named_study(classes)).page
    names = page.locator("#matrix-large tbody th")
    expect(names).to_have_count(classes)
    assert len({*names.evaluate_all("cells => cells.map(cell => cell.firstChild.textContent)")}) == classes
    for width in filter(lambda width: width >= 1280, each_width(page)):  # In a narrower window, it scrolls.
        assert not page.locator(".matrix :is(td, th)").evaluate_all(SPILLING), width


def test_tables_of_members_show_their_buttons_at_every_width(explore):
    study = edited(long_named_study(7), "save_design", "comparison", "a", name="Mine")
    board = explore(study)
    board.click(study.test_names[-1])
    for tab, last in {"Tests": "state", "Classes": "class", "Suites and designs": "design"}.items():
        board.set_up(tab)
        expect(board.page.locator(f"[aria-label^='Delete {last}']").first).to_be_visible()
        for width in each_width(board.page):
            hidden = board.page.locator("#study-editor .scrolling:has(button)").evaluate_all(
                "tables => tables.map((table) => table.scrollWidth - table.clientWidth)"
            )
            assert set(hidden) == {0}, (tab, width)


def test_the_fields_of_the_costs_table_stay_in_their_cells(explore):
    board = explore(long_named_study(2))
    board.set_up("Costs")
    expect(board.page.locator(".prices")).to_be_visible()
    for width in each_width(board.page):
        assert not board.page.locator(".prices td").evaluate_all(SPILLING), width
        assert min(each.bounding_box()["width"] for each in board.page.locator(".prices input").all()) > 60


def test_a_lowered_bar_returns_to_the_height_that_the_study_gives_it(explore):
    board = explore(discrete_study([[[100, 0, 0], [20, 30, 50]]]))
    bar = board.page.locator("[data-paint] .bars .point path").first
    expect(bar).to_be_visible()
    whole = bar.get_attribute("d")
    board.page.mouse.move(*board.point(0, 0.3))
    board.page.mouse.down()
    expect(bar).not_to_have_attribute("d", whole)
    board.page.mouse.up()
    expect(board.page.locator("#file-status")).to_have_text("Differs from its file")
    expect(bar).to_have_attribute("d", whole)


def test_the_sensor_panel_says_which_design_uses_the_grade_shown(explore):
    study = edited(long_named_study(2), "choose_design", "comparison", "b", value=SUITES[0])
    study = edited(study, "swap_sensor", "comparison", "b", value=[SUITES[0], GRADE], test=study.test_names[0])
    board = explore(study)
    shared, unused = board.page.locator(".sensor").nth(0), board.page.locator(".sensor").nth(1)
    expect(unused).to_contain_text("Neither A nor B uses this sensor.")
    expect(shared.locator(".users")).to_have_text("B")
    expect(shared.locator(".caution")).to_contain_text("A uses the grade Standard, not this one.")
    board.click("Show the grade that A uses")
    expect(shared.locator(".users")).to_have_text("A")
    expect(shared.locator(".caution")).to_contain_text(f"B uses the grade {GRADE}, not this one.")


def test_a_png_carries_the_resolution_that_gives_its_printed_size(launch):
    png = launch("vending").export("matrix A", "PNG")
    start = png.index(b"pHYs")
    across, up, in_metres, checksum = struct.unpack_from(">IIBI", png, start + 4)
    assert (up, in_metres, checksum) == (across, 1, zlib.crc32(png[start : start + 13]))
    assert start < png.index(b"IDAT")
    assert across * 0.0254 == pytest.approx(300, abs=0.01)
    assert struct.unpack_from(">I", png, 16)[0] / across == pytest.approx(0.17, abs=0.0005)
