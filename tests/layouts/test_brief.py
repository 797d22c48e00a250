"""Page one of a report, and how the pages after it are filled."""

import io
import re

import pypdf
import pytest
from long_names import long_named_study
from samples import penguins
from support import edited, random_study, requiring

import classifier
from classifier.support.progress import StoppedError
from classifier.trade import doubt
from classifier.trade.search import sturdy
from classifier.workspace.analysis import Analysis
from classifier.workspace.given_tables import OneTable
from layouts import formats
from layouts.figures.base import SIZES, printable
from layouts.report import content, pdf

WEAPON = "Orbital weapon"


def brief_of(study, rows=None):
    """Its text, and its tables by title and by their first cells."""
    others = [name for name in content.sections_of(study) if name != content.BRIEF]
    analysis = Analysis(edited(study, "set_value", "report", "omit", value=others), rows)
    [section] = content.build(analysis).sections
    figures = [block.figure for block in section.blocks if hasattr(block, "figure")]
    tables = {each.title: {row[0]: [*row[1:]] for row in (each.table.header, *each.table.rows)} for each in figures}
    return " ".join(block.text for block in section.blocks if hasattr(block, "text")), tables, analysis


def test_a_design_that_fails_most_redraws_gives_way_to_one_that_passes_them(satellite):
    study = requiring(satellite, least_detection={WEAPON: 0.95}, greatest_false_alarm={WEAPON: 0.05})
    text, tables, analysis = brief_of(study)
    sturdy, cheapest = analysis.advice.found.choice, classifier.search(study).choice

    def passed(result):
        draws = doubt.redraws(study, result.design)
        return sum(each.detection[0] >= 0.95 and each.false_alarm[0] <= 0.05 for each in draws) / len(draws)

    assert passed(cheapest) < 0.5 < 0.9 <= passed(sturdy)
    assert f"for {sturdy.cost:g} M$, right {100 * sturdy.accuracy:.3g}% of the time" in text
    assert "diagonal product" not in text
    table = tables["The alternatives"]
    assert table["Design"] == ["Recommended and sturdy", "Cheapest", "Best", "Yours: Co-orbital"]
    assert [each.value for each in table["Redraws passed"][:2]] == pytest.approx([passed(sturdy), passed(cheapest)])
    assert tables["Requirements"][f"Detection of {WEAPON} of at least 95%"] == [f"{sturdy.detection[0]:.1%}", "Met"]


def test_with_no_sturdy_design_within_the_budget_the_first_line_says_so(satellite):
    study = requiring(satellite, least_detection={WEAPON: 0.95}, greatest_false_alarm={WEAPON: 0.05}, budget=15)
    text, tables, _ = brief_of(study)
    assert "for 15 M$" in text
    assert "It has little to spare, and will probably miss them" in text
    assert "A trial is unlikely to confirm it" in text
    assert tables["The alternatives"]["Requirements"][0] == "All met"
    assert "Over budget" in tables["The alternatives"]["Requirements"]


def test_a_pin_of_the_recommended_design_is_of_the_one_that_the_brief_recommends(satellite):
    study = requiring(satellite, least_detection={WEAPON: 0.95}, greatest_false_alarm={WEAPON: 0.05})
    study = edited(study, "pin_figure", value={"kind": "recommended_matrix"})
    others = [name for name in content.sections_of(study) if name != "pinned"]
    analysis = Analysis(edited(study, "set_value", "report", "omit", value=others))
    [pinned] = content.build(analysis).exhibits
    assert pinned.figure.table.rows[0][1] == analysis.advice.found.choice.detection[0]
    assert analysis.advice.found.choice.cost > classifier.search(study).choice.cost


def test_losses_that_do_not_rank_the_designs_are_shown_and_remarked_on(vending):
    study = edited(vending, "set_limit", "decision", "no_decision", value=0.3)
    text, tables, analysis = brief_of(study)
    shown = tables["The alternatives"]["Expected miss cost"][0]
    assert shown.value == analysis.advice.found.choice.miss_cost
    assert "do not rank the designs" in text
    assert "do not rank" not in brief_of(requiring(study, merit="miss_cost"))[0]


def test_a_fitted_study_is_doubted_by_its_rows_and_its_two_classes_each_have_a_rate():
    frame = penguins()[["species", "body_mass_g", "bill_length_mm"]].dropna()
    frame = frame[frame.species != "Gentoo"]
    table = classifier.read_table(frame)
    study = requiring(classifier.fit(table, "species").study, least_detection={"Chinstrap": 0.7, "Adelie": 0.7})
    text, *_ = brief_of(study.model_copy(update={"data": None}))
    assert f"worth {(frame.species == 'Chinstrap').sum()} observations" in text
    assert re.search(r"right on [\d.]+% of Adelie and [\d.]+% of Chinstrap", text)
    assert text.count("when its chance is above") == 1


def test_each_requirement_is_met_missed_or_undetermined(vending):
    _, tables, _ = brief_of(requiring(vending, least_detection={"Slug": 0.999, "Coin": 0.999}, budget=100))
    assert "Missed" in [verdict for _, verdict in tables["Requirements"].values()]
    assert tables["Requirements"]["A cost of at most 100"][1] == "Met"
    table = classifier.read_table(penguins()[["species", "body_mass_g", "bill_depth_mm"]])
    fitted = requiring(classifier.fit(table, "species").study, merit="accuracy", required_merit=0.66)
    text, tables, analysis = brief_of(fitted, OneTable(table))
    quoted = analysis.advice.found.quoted
    assert abs(quoted.accuracy - 0.66) < 2 * quoted.accuracy_error
    assert tables["Requirements"]["Accuracy of at least 66%"][1] == "Undetermined"
    assert not [word for word in ("sensor", "Buy") if word in text]


def test_no_figure_is_shown_twice(vending):
    study = edited(vending, "pin_figure", value={"kind": "recommended_matrix"}, caption="Look here.")
    assert classifier.search(vending).choice.design == Analysis(vending).sides.b.design
    report = content.build(Analysis(study))
    matrices = [repr(each.figure.table) for each in report.exhibits if each.figure.title.startswith("Confusion")]
    assert len(matrices) == len({*matrices}) == 2
    assert report.sections[-2].blocks[0].text.endswith("see Figure 1. Look here.")


@pytest.mark.parametrize("classes", [2, 5, 33])
def test_the_brief_is_page_one_and_no_page_is_half_empty(classes):
    study = long_named_study(classes)
    study = requiring(study, least_detection=dict.fromkeys(study.class_names, 0.01), tune=False)
    for name, value in {"author": "The systems group", "date": "March 2027"}.items():
        study = edited(study, "set_value", "report", name, value=value)
    report = content.build(Analysis(edited(study, "set_value", "doubt", "redraws", value=20)))
    sizes = [printable(each, SIZES["page"], titled=False)["layout"] for each in report.plotted]
    blanks = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{each["width"]}" height="{each["height"]}"/>' for each in sizes
    ]
    pages = pypdf.PdfReader(io.BytesIO(pdf.report_pdf(report, blanks))).pages
    first = pages[0].extract_text()
    assert all(words in first for words in ("The systems group · March 2027", "The question", "Main risks"))
    assert pages[1].extract_text().startswith("1 The design")
    for number, page in enumerate(pages[:-1], 1):
        heights = []
        page.extract_text(
            visitor_text=lambda text, frame, line, *_, found=heights: (
                found.append(frame[5] + frame[3] * line[5]) if text.strip() else None
            )
        )
        assert min(each for each in heights if each > 50) < page.mediabox.height / 2, number


def test_the_best_sensors_get_a_rule_that_suits_the_demands(satellite):
    study = requiring(satellite, least_detection={WEAPON: 0.99}, greatest_false_alarm={WEAPON: 0.08})
    _, tables, analysis = brief_of(edited(study, "set_value", "doubt", "redraws", value=20))
    assert classifier.search(study).front[-1].detection[0] < 0.99
    [best] = [each.result for each in analysis.advice.options if "Best" in each.roles]
    checked = classifier.evaluate(study, best.design)
    assert (checked.detection[0] >= 0.99, checked.false_alarm[0] <= 0.08) == (True, True)
    assert "missed" not in " ".join(tables["The alternatives"]["Requirements"][:3])


def test_a_design_that_cries_wolf_gives_way_to_one_that_does_not(satellite):
    other = satellite.class_names[1]
    study = requiring(satellite, least_detection={WEAPON: 0.995, other: 0.1}, greatest_false_alarm={other: 0.1})
    text, _, analysis = brief_of(edited(study, "set_value", "doubt", "redraws", value=20))
    found = classifier.search(study)
    assert classifier.evaluate(study, found.selection.passed_over.design).false_alarm[0] > 0.5
    assert found.selection.passed_over.cost < found.choice.cost
    for design in (found.choice.design, analysis.advice.found.choice.design):
        checked = classifier.evaluate(study, design)
        assert (checked.detection[0] >= 0.995, checked.false_alarm[0] <= 0.3) == (True, True)
    assert f"held to {analysis.advice.found.selection.held[0].bound:.0%} false alarms" in text


def test_no_design_is_passed_over_where_another_rule_holds_its_false_alarms_down():
    study = requiring(random_study(24, 3, 2, 6), least_detection={"C0": 0.5, "C1": 0.3})
    found = classifier.search(study)
    assert (len(found.selection.held), found.selection.passed_over, found.choice.cost) == (2, None, 1)
    assert classifier.evaluate(study, found.choice.design).false_alarm[:2].max() <= 0.3
    assert "only by" not in brief_of(study)[0]


def test_a_search_for_a_sturdy_design_that_runs_out_of_time_is_not_recommended_or_run_again(satellite, monkeypatch):
    study = requiring(satellite, least_detection={WEAPON: 0.951}, greatest_false_alarm={WEAPON: 0.05})
    tries = []

    def too_slow(*arguments):
        tries.append(arguments)
        raise StoppedError

    monkeypatch.setattr(sturdy, "select", too_slow)
    for _ in range(2):
        text, _, analysis = brief_of(edited(study, "set_value", "doubt", "redraws", value=20))
        assert analysis.advice.share < 0.5
        assert analysis.advice.analysis is analysis
        assert "No design was found that passes 90%" in text
    assert len(tries) == 1


def test_a_share_of_redraws_that_none_passes_leaves_the_false_alarms_held():
    study = requiring(random_study(24, 3, 2, 6), least_detection={"C0": 0.5, "C1": 0.3}, confidence=1.0)
    found = classifier.search(edited(study, "set_value", "doubt", "observations", value=2))
    assert found.recommended is None
    assert classifier.evaluate(study, found.choice.design).false_alarm[:2].max() <= 0.3


@pytest.mark.parametrize("confidence", [0.6, 0.9, 1.0])
def test_limits_that_the_search_adds_do_not_count_in_its_share_of_redraws(confidence):
    study = requiring(random_study(24, 3, 2, 6), least_detection={"C0": 0.5, "C1": 0.3}, confidence=confidence)
    found = classifier.search(study)
    assert found.selection.held
    passed = [(each.detection[:2] >= [0.5, 0.3]).all() for each in doubt.redraws(study, found.choice.design)]
    assert found.selection.share == sum(passed) / len(passed)


def test_an_expected_cost_is_rounded_even_where_its_decimals_end():
    assert [*map(formats.amount, (494.404955, 93.275, 11442.75, 0.000125))] == [
        "494.4",
        "93.275",
        "11,442.75",
        "0.000125",
    ]
