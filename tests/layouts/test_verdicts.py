"""What is said agrees with the numbers, on the screen, in exports, in pins and on the command line."""

import json
from itertools import combinations

import pytest
from samples import gaussian_rows, penguins
from support import discrete_study, edited, requiring

import classifier
import cli
from classifier import Study, StudyError
from classifier.trade import tolerances
from classifier.workspace.analysis import Analysis
from classifier.workspace.given_tables import OneTable
from layouts import catalogue, demands, formats, pins, theme, verdicts
from layouts.classify import page as classify
from layouts.data.choices import Choices
from layouts.figures import front
from layouts.figures.tolerances import loosest_verdict
from layouts.report import content
from layouts.report.assumptions import assumptions
from layouts.views import reading_key


def pinned(study, kind, **options):
    return edited(study, "pin_figure", value=pins.pinning(Analysis(study), kind, options), caption="Mine.")


def the_pin(study):
    return pins.drawn(Analysis(study), study.report.pins[0])


def test_a_design_that_meets_two_demands_has_limits_on_both_sides(satellite):
    name = "Meteorological"
    study = requiring(satellite, least_detection={name: 0.75}, greatest_false_alarm={name: 0.1})
    analysis = Analysis(study)
    limits = tolerances.loosest(study, analysis.search.result().recommended.design)
    assert 0 < limits.together.tightest <= 1 <= limits.together.loosest
    assert all(each.loosest is not None for each in limits.each.values())
    assert "gives detection" in loosest_verdict(analysis, "recommended")


def test_rows_give_one_verdict_and_one_number():
    frame = penguins()
    fitted, seen = classifier.fit(frame, "species", subtypes=1).study, set()
    for least in (0.8, 0.9, 0.94, 0.95, 0.97, 1):
        study = requiring(fitted, least_detection={"Chinstrap": least}, greatest_false_alarm={"Chinstrap": 0.03})
        found = classifier.search(study, data=frame)
        kept_back = found.confirmation
        passes = kept_back.detection[1] >= least and kept_back.false_alarm[1] <= 0.03
        said = verdicts.recommendation(study, found)
        assert not (said.startswith("Buy") and not passes)
        assert not ("misses" in said and passes)
        assert f"detection is {kept_back.detection[1]:.3f}" in verdicts.achieved(study, found)
        seen.add(found.verdict)
    assert "undetermined" in seen


def test_a_demand_is_shown_as_typed_and_a_near_miss_with_its_digits():
    study = discrete_study([[[0.9497, 0.0503], [0, 1]]])
    result = classifier.evaluate(study, "S")
    missed = demands.judged(requiring(study, least_detection={"C0": 0.95}), "A", result)
    assert missed == 'A misses detection of "C0" of at least 0.95 (it gives 0.9497).'
    assert "at least 0.9999999 " in demands.judged(requiring(study, least_detection={"C0": 0.9999999}), "A", result)
    assert "A meets" in demands.judged(requiring(study, least_detection={"C0": 0.9497}), "A", result)


def test_the_chart_and_the_limits_share_a_threshold(vending):
    study = requiring(vending, least_detection={"Coin": 0.8}, margin=0.02)
    lines = catalogue.draw(Analysis(study), "curves").layout["shapes"]
    assert {line["y0"] for line in lines} == {0.82}


def test_every_table_of_the_front_has_the_recommendation(satellite):
    name = "Orbital weapon"
    analysis = Analysis(requiring(satellite, least_detection={name: 0.95}, greatest_false_alarm={name: 0.02}))
    found = analysis.search.result()
    assert found.choice not in found.front
    for kind in ("front", "front_table"):
        [row] = [row for row in catalogue.draw(analysis, kind).table.rows if row[-1].startswith("Recommended")]
        assert row[0].value == found.choice.cost


def test_the_command_evaluates_a_and_b(vending, tmp_path, capsys):
    study = edited(vending, "switch_test", "comparison", "a", value=False, test="Weight")
    classifier.save(study, tmp_path / "mine.toml")
    expected = classifier.evaluate(study, {"Diameter error": "Mechanical", "Material": "Mechanical"}).matrix.tolist()
    for options in ([], ["--design", "A"]):
        with pytest.raises(SystemExit, match=r"^0$"):
            cli.main(["evaluate", str(tmp_path / "mine.toml"), "--json", *options])
        assert json.loads(capsys.readouterr().out)["results"][-1]["matrix"] == expected


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("matrix", {"side": "a"}),
        ("difference", {}),
        ("tornado", {"design": "a"}),
        ("losses", {}),
        ("worth", {"design": "recommended"}),
        ("posterior", {"design": "a", "readings": {"Material": "Steel"}}),
        ("histograms", {"test": "Weight", "sensors": ["Mechanical"]}),
    ],
)
def test_a_pin_keeps_its_design_through_changes_and_renames(vending, kind, options):
    study = pinned(vending, kind, **options)
    before = the_pin(study).table
    study = edited(study, "choose_design", "comparison", "a", value="Electronic")
    study = edited(study, "set_limit", "requirements", "budget", value=2)
    study = edited(study, "rename", "tests", "Material", "states", "Steel", value="Iron")
    study = edited(study, "rename", "suites", "Mechanical", value="Clockwork")
    assert the_pin(study).table.delimited() == before.delimited().replace("Mechanical", "Clockwork")


def test_the_table_of_the_front_is_pinned_as_a_table_with_its_selection(vending):
    found = classifier.search(vending)
    selected = front.selecting(found, found.front[0])["view"]["selected"]
    assert not the_pin(pinned(vending, "front_table", selected=selected)).traces
    renamed = edited(pinned(vending, "usage", selected=selected), "rename", "suites", "Mechanical", value="Clockwork")
    assert "selected design" in the_pin(renamed).note


def test_every_kind_of_pin_has_a_name_in_words(vending):
    for kind in catalogue.KINDS:
        assert "unknown" not in pins.name(edited(vending, "pin_figure", value={"kind": kind}).report.pins[0])


def test_a_figure_that_fails_leaves_the_rest_of_the_report(vending, monkeypatch, caplog):
    whole = len(content.build(Analysis(vending)).exhibits)
    monkeypatch.setitem(catalogue.KINDS, "usage", lambda analysis: [][0])
    assert len(content.build(Analysis(vending)).exhibits) == whole - 1
    assert "IndexError" in caplog.text


def test_changes_compare_the_demanded_rates_through_a_rename(vending):
    earlier = requiring(vending, least_detection={"Coin": 0.9})
    study = edited(
        edited(earlier, "rename", "classes", "Coin", value="Dime"), "set_number", "classes", "Dime", "prior", value=1
    )
    section = content.build(Analysis(study), Analysis(earlier)).sections[-2]
    assert section.blocks[0].text == "2 inputs changed since the earlier study."
    [row, _] = [row for row in section.blocks[2].figure.table.rows if row[1] == 'Detection of "Dime"']
    assert row[2:4] == [classifier.evaluate(each, "Mechanical").detection[0] for each in (earlier, study)]


def test_messages_use_the_users_words(vending):
    for section, words in (
        ({"requirements": {"least_detection": {"Coin": 95}}}, 'Requirements, least detection of "Coin": 95 is'),
        ({"comparison": {"a": {"swaps": {"Weight": ""}}}}, 'Design A, sensor for "Weight"'),
    ):
        with pytest.raises(StudyError, match=words):
            Study.checked(vending.document() | section)


def test_too_few_rows_to_split_leave_the_search_to_the_model():
    frame = penguins().groupby("species").head(2)
    analysis = Analysis(classifier.fit(frame, "species").study, OneTable(classifier.read_table(frame)))
    assert "model’s predictions" in verdicts.search_basis(analysis, analysis.search.result())
    assert "too few rows" in verdicts.search_basis(analysis, analysis.search.result())


def test_a_verdict_never_contradicts_the_held_out_score_that_other_pages_show():
    frame, verdicts_seen = gaussian_rows(120), set()
    fitted = classifier.fit(frame, "label").study
    name = fitted.class_names[0]
    every = [dict.fromkeys(tests, "As recorded") for n in (1, 2, 3) for tests in combinations(fitted.test_names, n)]
    best = max(classifier.validate(fitted, design, frame).detection[0] for design in every)
    for least in range(40, 101, 3):
        study = requiring(fitted, least_detection={name: least / 100}, tune=False)
        found = classifier.search(study, data=frame)
        meets = classifier.validate(study, found.choice.design, frame).detection[0] >= least / 100 - 1e-12
        assert found.verdict in ("undetermined", "met" if meets else "missed")
        assert found.verdict != "missed" or best < least / 100
        said = verdicts.search_basis(Analysis(study), found)
        assert f"as Explore scores it, it {'meets' if meets else 'misses'}" in said
        verdicts_seen.add(found.verdict)
    assert verdicts_seen == {"met", "missed", "undetermined"}


def test_a_verdict_within_the_rows_noise_says_so():
    fitted = classifier.fit(gaussian_rows(120), "label")
    detection = float(fitted.held_out.detection[0])
    for gap, unsure in ((0.01, True), (-0.01, True), (-0.4, False)):
        study = requiring(fitted.study, least_detection={"a": detection + gap})
        assert ("too few rows to be sure" in demands.judged(study, "A", fitted.held_out)) == unsure


def test_a_renamed_test_shows_the_unit_of_its_column():
    frame = gaussian_rows(40).rename(columns={"x0": "Temp (°C)", "x1": "Mass (g)"})
    study = classifier.fit(frame, "label", names={"Temp (°C)": "Heat"}).study
    assert [formats.with_unit(study, test) for test in study.tests] == ["Heat (°C)", "Mass (g)", "x2"]


def test_the_figures_of_robustness_follow_one_requirement():
    # C0's demand is the nearer as stated, but it rests on a state that redraws hardly move.
    study = discrete_study([[[99, 1], [40, 60]]])
    study = Study.checked(study.document() | {"requirements": {"least_detection": {"C0": 0.96, "C1": 0.55}}})
    analysis = Analysis(study)
    assert catalogue.draw(analysis, "demand_spread").title.startswith('Detection of "C1"')
    assert 'detection of "C1"' in catalogue.draw(analysis, "tornado").layout["xaxis"]["title"]["text"]
    assert catalogue.draw(analysis, "losses").note.startswith('In detection of "C1"')


def test_a_pinned_posterior_names_its_design_and_readings_after_the_caption(vending):
    value = pins.pinning(Analysis(vending), "posterior", {"design": "a", "readings": {"Weight": "5"}})
    note = the_pin(edited(vending, "pin_figure", value=value, caption="A worn coin")).note
    assert note.startswith(f"A worn coin. By A: {vending.suites[0].name}, given Weight = 5.")


def test_two_variations_of_one_suite_have_two_colours(vending):
    alike = edited(vending, "choose_design", "comparison", "b", value=vending.suites[0].name)
    assert len({*theme.side_colours(alike).values()}) == 2


def test_the_assumptions_name_every_table_learnt():
    rows = penguins()
    study = classifier.learn(classifier.fit(rows[::2], "species").study, rows[1::2], "species")
    credits = [each for each in assumptions(study) if str(each).startswith("Data: ")]
    assert [table.sha256[:32] in line for table, line in zip(study.tables, credits, strict=True)] == [True, True]


def test_a_typed_placeholder_is_said_to_count_as_no_reading():
    study = classifier.fit(penguins(), "species", missing={"body_mass_g": 0}).study
    assert classifier.classify(study, "A", {"body_mass_g": "0", "bill_length_mm": 40}).blank == ["body_mass_g"]
    assert "Counted as no reading" in str(classify.answer(Analysis(study), {reading_key("body_mass_g"): "0"}))


def test_a_pinned_posterior_names_the_readings_that_it_no_longer_uses(vending):
    readings = {"Weight": "5", "Material": "Steel", "Diameter error": "0"}
    study = edited(
        pinned(vending, "posterior", design="a", readings=readings), "delete", "tests", "Material", "states", "Steel"
    )
    study = edited(study, "delete", "suites", "Mechanical", "sensors", "Diameter error")
    assert "given Weight = 5. Set aside: Material = Steel and Diameter error = 0." in the_pin(study).note


def test_the_form_for_teaching_shows_the_studys_group():
    frame = gaussian_rows(200).assign(site=[f"site {n % 9}" for n in range(200)])
    study, more = classifier.fit(frame[:100], "label", group="site").study, classifier.read_table(frame[100:])
    views = [{"aim": aim, "table": more.origin.document()} for aim in ("learn", "fit")]
    assert [Choices(Analysis(study), view, more).group for view in views] == ["site", None]


def test_a_fit_that_does_worse_than_always_deciding_the_commonest_class_says_so():
    frame = gaussian_rows(300, tests=30, gap=0).assign(label=["a"] * 270 + ["b"] * 30)
    fitted = classifier.fit(frame, "label", priors="observed", smoothing=0.01, subtypes=1)
    assert "Always deciding a would have an accuracy of 0.900" in verdicts.worse_than_guessing(fitted.independent)
    assert not verdicts.worse_than_guessing(classifier.fit(gaussian_rows(300), "label").held_out)
