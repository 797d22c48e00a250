import csv
import io

from playwright.sync_api import expect
from samples import delimited, penguins

import classifier
from layouts import formats


def birds(tmp_path):
    frame = penguins()
    path = tmp_path / "birds.csv"
    path.write_text("Palmer penguins\n\n" + frame.to_csv(sep=";", decimal=","))
    return path


def test_from_upload_to_a_recommended_design(launch, tmp_path):
    board, path = launch(page="data"), birds(tmp_path)
    board.upload("Choose a table…", path)
    expect(board.field("Label column")).to_have_value("species")
    expect(board.field("Kind of Column 1")).to_have_value("ignored")
    board.field("Kind of sex").select_option("ignored")
    board.enter("Class for Gentoo", "Large")
    board.enter("Name for body_mass_g", "Mass")
    given = {"classes": {"Gentoo": "Large"}, "names": {"body_mass_g": "Mass"}, "costs": {"body_mass_g": 2.5}}
    fitted = classifier.fit(path, "species", [*penguins().columns[1:5]], **given)
    expect(board.lead).to_contain_text(formats.merit(fitted.held_out, "accuracy"))
    board.click("Audit")
    assert b"Palmer penguins" in board.download("Download all that was set aside")
    board.click("Tests and classes")
    board.field("Cost of body_mass_g").fill("2,5")  # No Enter: the button must take it all the same.
    board.click("Create the study")
    board.expect_matrix("a", fitted.held_out)
    assert board.saved() == fitted.study
    predicted = f"{fitted.predicted.accuracy:.3f}"
    expect(board.page.locator(".merits")).not_to_contain_text(predicted)
    board.click("Each class")
    expect(board.page.get_by_role("group", name="Figures of merit")).to_contain_text(predicted)
    board.go("Trade")
    expect(board.lead).to_contain_text(
        formats.merit(classifier.search(fitted.study, data=path).confirmation, "diagonal_product")
    )
    board.go("Data")
    expect(board.page.locator("#data")).to_contain_text("Tests that repeat each other")


def test_the_model_leads_until_the_rows_are_attached_and_again_once_edited(launch, tmp_path):
    fitted = classifier.fit(penguins(), "species")
    classifier.save(fitted.study, path := tmp_path / "birds.toml")
    board = launch(path)
    board.expect_matrix("a", fitted.predicted)
    penguins().head(200).to_csv(tmp_path / "other.csv")
    board.upload("Attach the rows…", tmp_path / "other.csv")
    expect(board.refusal).to_contain_text("other.csv does not hold the rows that the study learnt")
    board.upload("Attach the rows…", birds(tmp_path))
    board.expect_matrix("a", fitted.held_out)
    board.sweep((1, 0.5))
    expect(board.page.locator(".caution")).to_contain_text('histograms of "bill_length_mm" are not as fitted')


def test_scoring_and_teaching_the_open_study(launch, tmp_path, vending):
    rows = [
        ["Weight", "Diameter error", "Bounce angle", "Material", "Class"],
        *[[5.5, 0, 10, "Nickel", name] for name in vending.class_names] * 10,
    ]
    (path := tmp_path / "coins.csv").write_text(delimited(rows))
    board = launch("vending", "data")
    board.upload("Choose a table…", path)
    board.field("Use it to").select_option("score")
    expect(board.lead).to_contain_text(
        formats.merit(classifier.validate(vending, "Mechanical", path, "Class"), "accuracy")
    )
    board.field("Use it to").select_option("learn")
    board.click("Learn from these rows")
    expect(board.lead).to_contain_text("On held-out rows")
    assert board.saved().tests == classifier.learn(vending, path, "Class").tests


def test_classifying_a_case_and_a_table(launch, tmp_path, vending):
    board = launch("vending", "classify")
    board.enter("Reading of Weight", 500)
    board.field("Reading of Material").select_option("Steel")
    case = classifier.classify(vending, "Mechanical", {"Material": "Steel"})
    expect(board.lead).to_contain_text(
        "This fits no class: no class gives its Weight. If it must be one of them, "
        f"decide {case.decision}, which has a probability of {formats.percent(case.posterior[case.decision])}"
    )
    expect(board.page.locator(".caution")).to_contain_text("Weight = 500")
    expect(board.page.locator("#case-answer .sortable td").first).to_have_text("Diameter error")
    (path := tmp_path / "cases.csv").write_text("Weight,Material\n5.2,Nickel\n2,Steel\n")
    board.upload("Choose a table of cases…", path)
    rows = list(csv.DictReader(io.StringIO(board.download("Download the results").decode("utf-8-sig"))))
    assert [row["Decision"] for row in rows] == ["Coin", "Slug"]
