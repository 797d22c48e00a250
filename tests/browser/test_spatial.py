import pytest
from playwright.sync_api import expect

from classifier import spatial
from layouts import formats


def test_a_layout_is_edited_compared_checked_and_saved(launch, satellite):
    board = launch(page="spatial")
    board.click_point(2, 1.5, "#spatial-maps", "range 1.99, clustering 1.51")
    expect(board.field("Range")).not_to_have_value("1")
    board.field("Compare two set-ups").check()
    board.click("Edit B")
    board.click("Layout and labels")
    board.click("4 neighbours")
    expect(board.field("Sites")).to_have_value("0 1\n-1 0\n1 0\n0 -1")
    board.click_point(2, 2, "[aria-label='Training sites']", "(2, 2)")
    expect(board.field("Sites")).to_have_value("0 1\n-1 0\n1 0\n0 -1\n2 2")
    expect(board.page.locator("[data-paint] .point")).to_have_count(6)
    board.sweep((1, 0.8))
    board.field("Correlation").select_option("matern")
    board.page.get_by_text("Take separation and noise from the study").click()
    board.click("Take them")
    settings = board.saved().spatial
    assert (settings.a.range, settings.a.clustering) == pytest.approx((2, 1.5), abs=0.06)
    assert settings.b.count_chances.argmax() == 1
    taken = spatial.separation_and_noise(satellite, *satellite.class_names[:2], "Length", "Co-orbital")
    assert (settings.b.separation, settings.b.noise) == pytest.approx(taken, rel=1e-3)
    expect(board.lead).to_contain_text(f"set-up B {formats.percent(spatial.at(settings.setups['b']).expected.item())}")
    board.click("Check the cell")
    expect(board.page.locator("#spatial-evidence .tile b").first).to_have_text(
        formats.significant(spatial.simulate(settings.setups["b"]).rate)
    )
    expect(board.page.locator("#spatial-evidence")).to_contain_text("one interval in twenty will not")


def test_coincident_sites_are_explained_and_the_last_map_stays(launch):
    board = launch(page="spatial")
    board.click("Layout and labels")
    board.field("Sites").fill("x;y\n1;0\n1;0\n0;1,5")
    board.field("Sites").blur()
    expect(board.page.locator("#spatial-maps-problem")).to_contain_text("Sites 1 and 2 are both at (1, 0)")
    expect(board.page.locator("#spatial-maps .js-plotly-plot")).to_be_visible()
    board.enter("Noise", 0.5)
    expect(board.page.locator("#spatial-maps-problem")).to_be_empty()


def test_set_up_b_outlasts_unticking_and_the_papers_grid(launch):
    board = launch(page="spatial")
    plots, compare = board.page.locator("#spatial-maps .js-plotly-plot"), board.field("Compare two set-ups")
    compare.check()
    board.click("Edit B")
    board.click("Layout and labels")
    board.click("12 neighbours")
    expect(board.page.locator("#spatial-maps")).to_contain_text("12 training sites")
    for put_away in (compare.uncheck, lambda: board.click("The paper’s grid and its Table 1")):
        put_away()
        expect(plots).to_have_count(1)
        expect(compare).not_to_be_checked()  # The sidebar is drawn after the maps.
        compare.check()
        expect(plots).to_have_count(3)
        assert board.saved().spatial.setups["b"].sites == spatial.neighbours(12)


def test_a_direction_changes_the_rate_and_the_paper_is_named(launch):
    board = launch(page="spatial")
    board.enter("Anisotropy", 3)
    board.enter("Direction", 45)
    turned = spatial.at(spatial.Setup(anisotropy=3, direction=45)).expected.item()
    expect(board.lead).to_contain_text(f"misclassified {formats.percent(turned)}")
    expect(board.page.locator("#spatial-controls")).to_contain_text("Stabingienė and Dučinskas")
