"""What the pages say and show, drawn without a browser."""

import numpy as np
import pytest
from planning import costed_study
from support import discrete_study, edited, reference, requiring

import classifier
from classifier.model import designs, losses
from classifier.workspace.analysis import Analysis
from layouts import catalogue, rules, verdicts
from layouts.classify import page as classify
from layouts.controls import serialised
from layouts.explore import tiles
from layouts.figures import front
from layouts.views import reading_key


def test_thresholds_that_vary_are_given_as_spans():
    study = discrete_study([[[1, 0], [0, 1], [1, 1]]])
    study = requiring(study, least_detection={"C0": 0.5, "C1": 0.5})
    design = designs.resolve(study, "S").with_losses(losses.frozen(losses.of_miss_costs(np.array([3.0, 1, 1]))))
    # C0 needs 3p > (1 - p) / 2 against even rivals, and 3p > 1 - p against one. C1 needs p > 3q and p > r.
    assert rules.in_words(study, design) == (
        "Its rule: decide C0 whenever its chance is above 25%, and never below 14.3%; "
        "decide C1 whenever its chance is above 75%, and never below 42.9%; otherwise take the choice that risks least."
    )


@pytest.mark.parametrize(("miss_cost", "no_decision", "shown"), [(2, None, False), (1, 1, True)])
def test_the_miss_cost_has_a_tile_only_where_mistakes_differ(miss_cost, no_decision, shown):
    classes = [{"name": f"C{n}", "miss_cost": miss_cost} for n in range(3)]
    study = discrete_study([[[1, 0], [0, 1], [1, 1]]], classes=classes, decision={"no_decision": no_decision})
    analysis = Analysis(study)
    assert ("miss_cost-a" in serialised(tiles.tiles(analysis, analysis.compared[:1], [None]))) == shown


def test_a_fork_that_no_one_reading_leads_to_names_the_tests_that_sway_it():
    study = costed_study(0)
    design = classifier.plan(study, "Both", price=3).design
    steps = {row[0]: row[2] for row in catalogue.draw(Analysis(study), "flowchart", design=design).table.rows}
    assert (steps["At first"], steps["T0: If T0 is s2"]) == ("Test T0", "Test T1 and T3")
    assert "T0: If T0 is s2; T3: Sometimes, depending also on T0 and T1" in steps


def test_a_plans_name_is_set_apart_in_a_sentence():
    study = edited(reference("plans"), "set_form", "comparison", "a", value="stages")
    study = edited(study, "save_design", "comparison", "a", name="Mass first")
    said = verdicts.comparison(Analysis(study))
    assert said.startswith("“Mass first” is wrong ")
    assert "; Lab, " in said


@pytest.mark.parametrize("design", [{}, "S"])
def test_the_table_of_worth_has_no_empty_column(design):
    table = catalogue.draw(Analysis(discrete_study([[[3, 1], [1, 3]]])), "worth", design=design).table
    assert all(any(column) for column in zip(*table.shown(), strict=True))


def test_a_pinned_selection_is_not_taken_for_the_same_sensors_with_a_tuned_rule():
    study = discrete_study([[[6, 3, 1], [1, 2, 7]]])
    found = classifier.search(requiring(study, least_detection={"C1": 0.85}, greatest_false_alarm={"C1": 0.45}))
    [plain] = [each for each in found.front if each.design]
    assert found.choice.design.losses
    assert front.selection(found, dict(plain.design)) is plain
    assert front.selection(found, found.choice.design) is found.choice


def test_a_look_that_is_set_aside_does_not_hide_what_to_test_next():
    study = edited(reference("plans"), "switch_test", "comparison", "a", value=False, test="Surface")
    study = edited(study, "set_looks", "comparison", "a", value=2, test="Ring", suite="Line", grade="")
    view = {reading_key("Ring"): "150", reading_key("Ring", 1): "loud"}
    shown = serialised(classify.answer(Analysis(study), view))
    assert "set aside" in shown
    assert "What to test next" in shown


def test_a_curve_that_leaps_is_drawn_in_steps():
    figure = catalogue.draw(Analysis(discrete_study([[[9, 1], [4, 6]]])), "operating", of_class="C1")
    curve = figure.traces[0]
    assert np.array([curve["x"], curve["y"]]) == pytest.approx(np.array([[1, 0.1, 0], [1, 0.6, 0]]))
    assert curve["line"]["shape"] == "vh"
