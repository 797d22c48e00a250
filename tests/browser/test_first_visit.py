"""What a newcomer meets, and the words that a study is shown in."""

import runpy

from playwright.sync_api import expect
from support import reference

import classifier
from classifier.inference.screening import Screening


def test_a_first_visit_states_the_problem_and_leads_to_a_fitted_study_of_one_design(launch, satellite):
    board = launch()
    expect(board.page.locator(".question")).to_contain_text(satellite.question)
    expect(board.page.locator(".question button")).to_have_text(["Try an example", "Build a study", "Bring a table"])
    expect(board.page.locator(".tabs button")).to_have_count(5)
    expect(board.page.locator(".test-list tbody tr").first).to_contain_text("±50% error")
    board.click("Show the difference")
    expect(board.page.locator("#matrix-difference td").nth(1)).to_have_text("+0.037")
    board.click("Bring a table")
    board.click("Try a sample table")
    expect(board.page.locator("#data")).to_contain_text("Orbital weapon")
    board.click("Create the study")
    expect(board.page.locator("#matrix-a")).to_contain_text("Orbital weapon")
    expect(board.lead).to_contain_text("As recorded is wrong")
    expect(board.page.locator(".matrix")).to_have_count(1)
    expect(board.field("Use Heat shield in B")).to_have_count(0)
    board.click("Compare with a variation")
    board.field("Use Heat shield in B").uncheck()
    expect(board.page.locator(".matrix")).to_have_count(2)


def test_a_two_class_study_speaks_of_sensitivity(launch):
    heart, board = classifier.example("heart"), launch("heart")
    result = classifier.evaluate(heart, "All tests")
    board.enter("Prevalence", "2%")
    for key, value in vars(Screening.of(result, "Disease", 0.02)).items():
        if key.endswith(("value", "ity")):
            expect(board.page.locator(f"#{key}-a")).to_have_text(f"{value:.3f}")
    board.click("Rule")
    expect(board.field("Class")).to_have_value("Disease")
    board.set_up("Question")
    board.field("The class that is sought").select_option("No disease")
    board.go("Explore")
    expect(board.page.locator("#sensitivity-a")).to_have_text(f"{result.detection[0]:.3f}")


def test_a_recommended_plan_downloads_as_python(explore, tmp_path):
    board = explore(study := reference("plans"))
    board.go("Trade")
    (path := tmp_path / "design.py").write_bytes(board.download("Download as Python"))
    planned = classifier.search(study).choice.design
    assert runpy.run_path(str(path))["classify"]({}).next == classifier.classify(study, planned, {}).next != []
