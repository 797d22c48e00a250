import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from support import AWKWARD_NAMES, awkward_study, edited

import classifier
from classifier.model.sides import Sides


def test_the_whole_story(launch, satellite):
    """Drag a prior, change a tolerance, switch a test off, look at the heatmap, and save a plot."""
    board = launch()
    board.expect_matrix("a", classifier.evaluate(satellite, "Co-orbital"))
    board.expect_matrix("b", classifier.evaluate(satellite, "Ground"))
    board.sweep((3, -1.9), (5, -1.4))
    expect(board.page.locator("#file-status")).to_have_text("Differs from its file")
    board.enter("Error of Ground", "0.006")
    board.field("Use Perigee altitude in A").uncheck()
    study = board.saved()
    painted = study.test("Length").histograms["Communications"]
    assert painted[:3] == (22, 41, 25)
    assert 0 < painted[3] < painted[4] < painted[5]
    assert study.sensor("Length", "Ground").tolerance == 0.006
    first, second = Sides.of(study)
    assert len(first.design) == 9
    board.expect_matrix("a", result := classifier.evaluate(study, first.design))
    board.expect_matrix("b", classifier.evaluate(study, second.design))
    header, *rows = csv.reader(io.StringIO(board.export("matrix A", "CSV").decode("utf-8-sig")))
    assert header[1:] == [row[0] for row in rows] == list(study.class_names)
    np.testing.assert_allclose(np.array(rows)[:, 1:].astype(float), result.matrix)
    assert board.export("matrix A", "PNG").startswith(b"\x89PNG")

    board.go("Spatial")
    board.enter("Separation", 3)
    expect(board.lead).to_contain_text("3.37%")
    svg = board.export("Expected error by range and clustering", "SVG").decode()
    assert "Clustering of the labels" in svg
    assert "<image" not in svg
    board.click("The paper’s grid and its Table 1")
    expect(board.page.locator("#spatial-evidence")).to_contain_text(re.compile("does not follow.*0.06484.*0.07479"))


@pytest.mark.parametrize("size", [(1440, 900), (1280, 720)])
def test_an_edit_and_its_effect_are_visible_together(launch, size):
    board = launch()
    board.page.set_viewport_size({"width": size[0], "height": size[1]})
    for part in (board.page.locator("#matrix-b"), board.field("Error of Ground")):
        expect(part).to_be_in_viewport(ratio=1)
    assert board.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(board.page.locator(".js-plotly-plot")).to_be_visible()
    assert not board.page.locator("[data-title*=loud], [data-title*=hare]").count()


def test_a_slider_drag_is_one_undo(launch, satellite):
    board = launch()
    box = board.field("Error of Co-orbital, slider").bounding_box()
    board.page.mouse.move(box["x"] + 10, box["y"] + 8)
    board.page.mouse.down()
    for share in (0.4, 0.8):
        before = board.page.locator("#matrix-a").text_content()
        board.page.mouse.move(box["x"] + share * box["width"], box["y"] + 8, steps=3)
        expect(board.page.locator("#matrix-a")).not_to_have_text(before)
    board.page.mouse.up()
    board.click("Undo")
    expect(board.field("Error of Co-orbital")).to_have_value("0.02")
    expect(board.field("Error of Co-orbital, slider")).to_have_value("0.02")
    assert board.saved() == satellite
    board.click("Redo")
    expect(board.field("Error of Co-orbital")).not_to_have_value("0.02")


def test_bad_input_is_refused_beside_its_control_and_the_result_stays(launch, vending):
    board = launch("vending")
    board.enter("Error of Mechanical", "-1")
    expect(board.refusal).to_contain_text("Use 0 or more")
    assert abs(board.refusal.bounding_box()["y"] - board.field("Error of Mechanical").bounding_box()["y"]) < 80
    board.enter("Error of Mechanical", "")
    expect(board.field("Error of Mechanical")).to_have_value("0.25")
    board.sweep((0, 0), (3, -0.2))
    expect(board.refusal).to_contain_text("all zero")
    board.expect_matrix("a", classifier.evaluate(vending, "Mechanical"))
    assert board.saved() == vending


def test_sensor_kinds_matrices_and_mixed_designs(launch):
    board = launch("vending")
    board.field("Kind of Mechanical").select_option("sigma")
    board.enter("Availability of Electronic", "90%")
    board.field("Sensor for Material in A").select_option("Electronic")
    board.click("Material")
    board.click("Readings")
    board.field("Steel, Steel").last.fill("0.5")  # No Enter: Save must take it all the same.
    study = board.saved()
    assert study.sensor("Weight", "Mechanical").sigma
    assert study.sensor("Weight", "Electronic").availability == 0.9
    assert study.sensor("Material", "Electronic").matrix[1] == (0.25, 0.5, 0.25)
    board.expect_matrix(
        "a",
        classifier.evaluate(study, {"Weight": "Mechanical", "Diameter error": "Mechanical", "Material": "Electronic"}),
    )


def test_the_pin_shows_what_each_edit_changed(launch, vending):
    board = launch("vending")
    board.click("Pin as baseline")
    board.enter("Error of Mechanical", 0.1)
    tighter = edited(vending, "set_number", "suites", "Mechanical", "sensors", "Weight", "tolerance", value=0.1)
    gain = (
        classifier.evaluate(tighter, "Mechanical").diagonal_product
        - classifier.evaluate(vending, "Mechanical").diagonal_product
    )
    expect(board.page.locator(".merit", has_text="Diagonal product")).to_contain_text(f"▲ {gain:.3f}")
    board.click("What changed")
    expect(board.page.locator("#editor")).to_contain_text(f"tolerance: 0.25 → 0.1+{gain:.3f}")


def test_the_simulation_shows_its_counts(launch, vending):
    board = launch("vending")
    board.click("Simulation")
    board.enter("Runs a class", 2000)
    board.enter("Seed", 7)
    counts = classifier.simulate(vending, "Mechanical", 2000, 7).counts
    expect(board.page.locator("#matrix-simulated b")).to_have_text([f"{count:,.0f}" for count in counts.ravel()])


def test_a_file_opens_twice_and_a_bad_one_changes_nothing(launch, tmp_path, vending):
    board, path = launch(), tmp_path / "mine.toml"
    classifier.save(vending, path)
    for _ in range(2):
        board.upload("Open", path)
        expect(board.field("Error of Mechanical")).to_have_value("0.25")
        board.enter("Error of Mechanical", 0.4)
        expect(board.page.locator("#file-status")).to_have_text("Differs from its file")
    for content, message in [("format = ", "line 1"), (" " * 21_000_000, "limit of 20 MB")]:
        path.write_text(content + "\n")
        board.upload("Open", path)
        expect(board.refusal).to_contain_text(message)
    assert board.saved().sensor("Weight", "Mechanical").tolerance == 0.4


def test_awkward_names_show_as_typed(launch, tmp_path):
    classifier.save(awkward_study(), path := tmp_path / "awkward.toml")
    board = launch(path)
    expect(board.page.locator("#matrix-large tbody th")).to_have_text(
        [f"{name}{n}" for n, name in enumerate(AWKWARD_NAMES, 1)]
    )
    expect(board.page.locator("#editor .xtick text")).to_have_text(AWKWARD_NAMES)
    expect(board.page.locator(".test-name")).to_have_text(AWKWARD_NAMES[-3:])
    rows = list(csv.reader(io.StringIO(board.export("Confusion matrix of A: $5 to $9", "CSV").decode("utf-8-sig"))))
    assert rows[0][1:] == [*AWKWARD_NAMES[:-1], "'=1+1"]
