import io

import pandas as pd
import pyogrio
import pypdf
import shapely
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from samples import field_points

from benchmarks import maps
from classifier import spatial


def with_points(launch, path):
    board = launch(page="spatial")
    board.page.get_by_role("button", name="Analyse my points").click()
    board.upload("Choose a table of points…", path)
    return board


def test_from_an_upload_to_downloaded_next_sites_and_a_report(launch, tmp_path):
    ground = maps.Ground(4, features=2)
    ground.at(ground.scattered(70)).to_csv(points := tmp_path / "Marsh.csv", index=False)
    ground.at(maps.lattice(25)).drop(columns="kind").to_csv(grid := tmp_path / "grid.csv", index=False)
    (outline := tmp_path / "edge.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, 1000, 700)))
    fit, board = spatial.fit_points(points, "x", "y", ground.features, "kind"), with_points(launch, points)
    expect(board.lead).to_contain_text(f"The map of kind is expected to be wrong on {fit.map().error:.1%}")
    expect(board.page.locator("header nav a")).to_have_text(["Spatial", "Report"])
    expect(board.page.locator(".tile b").last).to_have_text(f"{fit.errors['The spatial rule'].rate:.1%}")

    board.upload("Choose the grid", grid)
    expect(board.page.locator("#spatial-maps")).to_contain_text("625 cells of grid.csv")
    board.upload("Choose the outline", outline)
    expect(board.page.locator("#spatial-maps")).to_contain_text("within edge.geojson")
    board.field("How many sites").fill("7")  # Without Enter.
    drawn, sites = fit.map(outline, grid), pd.read_csv(io.BytesIO(board.download("Next sites as CSV")))
    pd.testing.assert_frame_equal(sites, drawn.next_sites(7).reset_index(), atol=1e-7, check_dtype=False)
    (package := tmp_path / "map.gpkg").write_bytes(board.download("GeoPackage, for QGIS"))
    assert pyogrio.read_info(package, "map")["features"] == len(drawn.chances)
    board.enter("Target error of the map", f"{100 * sites['error after'][4] + 1e-4}%")
    expect(board.page.locator(".tile b").nth(2)).to_have_text("5")

    board.page.add_style_tag(content=".panel { opacity: 1 !important; transition: none !important; }")
    for tab, title in {
        "Each class": "Chance that kind is c0",
        "Held-out errors": "Held-out confusion matrix",
        "As a layout": "Estimated from the points",
        "Variograms": "Variogram of kind",
    }.items():
        board.click(tab)
        expect(board.button(f"Export {title}")).to_be_visible()
        assert not Axe().run(board.page).response["violations"]
    board.field("Variogram of").select_option("f1")
    board.click("Export Variogram of f1")
    board.click("Pin to the report")
    board.go("Report")
    pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(board.download("PDF"))).pages]
    assert pages[0].startswith("Marsh")
    assert f"{drawn.error:.1%}" in pages[0]
    assert "Variogram of f1" in "".join(pages)


def test_estimates_are_marked_on_a_layout(launch, tmp_path):
    field_points(80).to_csv(path := tmp_path / "points.csv", index=False)
    board = with_points(launch, path)
    board.click("As a layout")
    board.click("Plan a layout with these")
    expect(board.page.locator("#spatial-maps")).to_contain_text("Your points")
    parameters = spatial.fit_points(path, "east", "north", "value", "kind").parameters
    assert board.saved().spatial.a == spatial.Setup(**parameters)
    expect(board.lead).to_contain_text("undetermined: other values fit them too")


def test_questions_about_a_table_are_answered_on_the_page(launch, tmp_path):
    points = field_points(50)
    points = points.assign(east=1 + points.east / 200, north=1 + points.north / 200)
    points.loc[3, "value"] = -9.9
    points.to_csv(path := tmp_path / "points.csv", index=False, sep=";", decimal=",", float_format="%.3f")
    board, answer = with_points(launch, path), "#spatial-maps"
    expect(board.page.locator(answer)).to_contain_text("Say which decimal mark")
    board.click("A comma, as in 1,5")
    expect(board.page.locator(answer)).to_contain_text("could be degrees")
    board.click("On a plane")
    expect(board.lead).to_contain_text("The map of kind")
    board.page.get_by_text("How the points are read").click()
    board.enter("Other placeholders", "-9,9")
    expect(board.page.locator(answer)).to_contain_text('placeholder −9.9 in "value": row 5.')
    board.field("Header row").select_option("None")
    expect(board.page.locator(answer)).not_to_contain_text("The map of kind")
    expect(board.field("Column for x")).not_to_have_value("east")
    board.click("Undo")
    expect(board.page.locator(answer)).to_contain_text('placeholder −9.9 in "value": row 5.')
    board.field("Column for x").select_option("north")
    expect(board.field("Column for y")).to_have_value("east")


def test_a_wide_map_takes_the_whole_row_and_its_colour_bar_is_no_longer(launch, tmp_path):
    ground = maps.Ground(4)
    ground.at(ground.scattered(60) * [3, 1]).to_csv(path := tmp_path / "coast.csv", index=False)
    board = launch(page="spatial")
    board.page.set_viewport_size({"width": 1280, "height": 720})
    board.page.get_by_role("button", name="Analyse my points").click()
    board.upload("Choose a table of points…", path)
    figure = board.page.get_by_role("figure", name="Chance of error")
    expect(figure.locator(".cbfill")).to_be_visible()
    whole, drawn, bar = (figure.locator(each).first.bounding_box() for each in (".main-svg", ".nsewdrag", ".cbfill"))
    assert drawn["width"] > 600
    assert bar["height"] <= drawn["height"] > whole["height"] / 2
