"""The search with use costs, looks, resources and plans."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from brute_force import crossed_study
from planning import costed_study
from samples import penguins
from support import discrete_study, edited, reference, requiring

import classifier
from classifier import StudyError
from classifier.data.held_out import HeldOut
from classifier.model import designs, losses
from classifier.model.settings import Plan
from classifier.model.sides import Sides
from classifier.trade import doubt, tolerances
from classifier.trade.plans import planning
from classifier.trade.plans.meeting import meeting
from classifier.workspace.analysis import Analysis
from layouts import verdicts
from layouts.report import brief

CASTINGS = reference("plans")


def every_design(pairs=True):
    offers = {}
    for test in CASTINGS.test_names:
        singles = [
            {"suite": suite.name, "looks": n + 1}
            for suite in CASTINGS.suites
            if test in suite.sensors
            for n in range(suite.sensors[test].most_looks)
        ]
        paired = [[a, b] for a, b in itertools.combinations(singles, 2) if a["suite"] != b["suite"] and pairs]
        offers[test] = [None, *([each] for each in singles), *paired]
    chosen = (dict(zip(offers, uses, strict=True)) for uses in itertools.product(*offers.values()))
    return [design for each in chosen if (design := {test: use for test, use in each.items() if use})]


def assert_same_front(found, results):
    for each in results:
        assert any(f.cost <= each.cost + 1e-9 and f.miss_cost <= each.miss_cost + 1e-9 for f in found.front)
    assert {each.design for each in found.front} <= {each.design for each in results}


@pytest.mark.parametrize("pairs", [True, False])
def test_the_front_of_looks_and_pairs_is_that_of_brute_force(pairs):
    found = classifier.search(requiring(CASTINGS, merit="miss_cost", plans=False, combine=None if pairs else False))
    assert found.exhaustive
    assert_same_front(found, [classifier.evaluate(CASTINGS, each) for each in every_design(pairs)])


def heavy():
    document = CASTINGS.document()
    for suite, shared, masses in zip(document["suites"], (1, 4), ([2, 3, 1], [1, 2, 5]), strict=True):
        suite["resources"] = {"mass": shared}
        for sensor, mass in zip(suite["sensors"].values(), masses, strict=True):
            sensor["resources"] = {"mass": mass}
    return classifier.Study.checked(document)


@pytest.mark.parametrize("most_listed", [1_000_000, 0])
def test_a_limit_on_a_resource_binds_the_whole_search(most_listed):
    study = requiring(heavy(), merit="miss_cost", plans=False, limits={"mass": 12})
    results = [classifier.evaluate(study, each) for each in every_design()]
    assert results[-1].resources == {"mass": 19}
    found = classifier.search(study, most_listed=most_listed)
    assert_same_front(found, [each for each in results if each.resources["mass"] <= 12])
    planned = classifier.search(requiring(heavy(), limits={"mass": 12}, least_detection={"Cracked": 0.6}))
    assert all(each.resources["mass"] <= 12 for each in planned.listed)


def test_limits_that_mean_nothing_are_refused():
    with pytest.raises(StudyError, match='Did you mean "mass"'):
        requiring(heavy(), limits={"mas": 3})
    with pytest.raises(StudyError, match="Even the least design"):
        classifier.search(requiring(heavy(), limits={"mass": 1}))


def test_plans_join_the_front_and_give_their_own_results_again():
    found = classifier.search(CASTINGS, "accuracy")
    plans = [each for each in found.front if each.design.plan]
    assert len(plans) > 5
    for each in plans:
        again = classifier.evaluate(CASTINGS, each.design)
        assert (again.cost, again.accuracy) == (each.cost, each.accuracy)
        assert min(each.test_shares.values()) > 0
    assert not any(each.design.plan for each in (*found.fixed_front, *found.by_size))


@pytest.mark.parametrize(
    "wanted",
    [
        {"least_detection": {"Cracked": 0.7}, "greatest_false_alarm": {"Cracked": 0.05}},
        {"merit": "accuracy", "required_merit": 0.9, "tune": False},
        {"merit": "weakest_class", "required_merit": 0.7},
        {"merit": "diagonal_product", "required_merit": 0.4},
    ],
)
def test_a_plan_meets_the_demands_for_less_than_any_fixed_design(wanted):
    study = requiring(CASTINGS, **wanted)
    planned, fixed = classifier.search(study), classifier.search(requiring(CASTINGS, **wanted, plans=False))
    assert planned.verdict == fixed.verdict == "met"
    assert planned.recommended.cost < 0.9 * fixed.recommended.cost
    result = classifier.evaluate(study, planned.recommended.design)
    if "required_merit" in wanted:
        assert result.merit(wanted["merit"]) >= wanted["required_merit"]
    else:
        assert result.detection[2] >= 0.7
        assert result.false_alarm[2] <= 0.05
    assert result.design.losses is None or wanted.get("tune", True)


def test_only_plans_use_a_suite_of_limited_capacity():
    found = classifier.search(requiring(CASTINGS, merit="accuracy", required_merit=0.89, capacity={"Lab": 0.15}))
    assert found.verdict == "met"
    assert found.recommended.suite_shares["Lab"] > 0
    assert all(each.suite_shares.get("Lab", 0) <= 0.15 for each in found.listed)


def test_a_budget_is_nearly_spent():
    found = classifier.search(requiring(CASTINGS, merit="miss_cost", budget=75))
    assert 70 < found.recommended.cost <= 75


def test_the_satellite_paid_for_on_each_use(satellite):
    study = requiring(edited(satellite, "pay_per_use"), merit="accuracy", required_merit=0.855, tune=False)
    planned = classifier.search(study, time_limit=np.inf).recommended
    assert planned.accuracy >= 0.855
    assert planned.use_cost <= 45
    simulated = classifier.simulate(study, planned.design, 40_000)
    assert (np.abs(simulated.matrix - planned.matrix) < 4.5 * simulated.standard_error).all()
    assert classifier.search(requiring(study, **study.requirements.document(), plans=False)).recommended.cost == 75.5


def test_hearts_totals_are_those_of_its_price_list():
    heart = classifier.example("heart")
    result = classifier.evaluate(heart, "All tests")
    assert (result.purchase_cost, result.use_cost, result.cost) == pytest.approx((0, 323.97, 323.97))


def test_on_rows_a_plan_is_quoted_from_rows_that_did_not_choose_it():
    study = edited(classifier.fit(rows := penguins(), "species", subtypes=1).study, "pay_per_use")
    found = classifier.search(requiring(study, merit="accuracy", required_merit=0.93), data=rows)
    assert found.choice.design.plan
    assert {each.method for each in found.front} == {"held out"}
    assert found.quoted.method == "kept back from the search"
    assert found.quoted.use_cost < len(found.choice.design)


def test_a_budget_below_every_price_tried_is_still_met():
    assert classifier.search(requiring(CASTINGS, forced={"Echo": "in"}, budget=50)).recommended.cost <= 50


def test_on_rows_a_capacity_is_not_met_by_some_folds_making_no_test():
    study = edited(classifier.fit(rows := penguins(), "species", subtypes=1).study, "pay_per_use")
    study = requiring(study, capacity={"As recorded": 0.5})
    design = designs.resolve(study, "As recorded").with_plan(Plan(price=100, trials=1000))
    score = planning.on_rows(study, HeldOut.of(study, rows), lambda share=None: None)
    assert planning.within_capacity(study, design, score=score).suite_shares == {"As recorded": 0}


def test_a_capacity_on_every_suite_is_refused():
    with pytest.raises(StudyError, match=r'one suite must be able to take them all.*"Near" or "Far"'):
        classifier.search(rationed(1, capacity={"Near": 0.5, "Far": 0}))


def test_a_capacity_alone_brings_plans():
    document = CASTINGS.document()
    for suite in document["suites"]:
        for each in (suite, *suite["sensors"].values()):
            each["use_cost"] = 0
    best = classifier.search(
        requiring(classifier.Study.checked(document), merit="accuracy", capacity={"Lab": 0.2})
    ).front[-1]
    assert best.accuracy > 0.88
    assert 0 < best.suite_shares["Lab"] <= 0.2


def test_a_limit_on_the_undecided_alone_does_not_buy_the_least_plan():
    study = edited(CASTINGS, "set_limit", "decision", "no_decision", value="0.4")
    planned, fixed = (
        classifier.search(requiring(study, merit="miss_cost", greatest_undecided=0.5, plans=each)).recommended
        for each in (True, False)
    )
    assert planned.miss_cost <= fixed.miss_cost
    assert planned.cost < fixed.cost


def test_an_answer_in_the_meantime_claims_nothing_of_redraws():
    study, offers = requiring(CASTINGS, merit="accuracy", required_merit=0.85, confidence=0.9, plans=False), []
    found = classifier.search(study, offer=offers.append)
    assert offers
    assert not any("of redraws" in verdicts.recommendation(study, each) for each in offers)
    assert "in 90% of redraws" in verdicts.recommendation(study, found)


def test_on_rows_a_capacity_holds_for_the_plan_that_is_delivered():
    study = classifier.fit(rows := penguins(), "species", subtypes=1).study
    prices = pd.DataFrame({"Test": ["bill_length_mm"], "Group": ["Calipers"], "Use cost": [1]})
    study = requiring(classifier.with_prices(edited(study, "pay_per_use"), prices), capacity={"Calipers": 0.4})
    found = classifier.search(study, data=rows)
    using = [each for each in found.listed if "Calipers" in each.suite_shares]
    assert using
    assert all(classifier.evaluate(study, each.design).suite_shares["Calipers"] <= 0.4 for each in using)


@pytest.mark.parametrize("seed", range(6))
def test_a_plan_that_meets_the_demands_is_never_said_not_to_exist(seed):
    study = crossed_study(seed)
    own = classifier.evaluate(study, "Staged")
    wanted = {
        "least_detection": dict(zip(own.classes, (0.999 * own.detection).tolist(), strict=True)),
        "greatest_false_alarm": dict(zip(own.classes, (1.001 * own.false_alarm).clip(0, 1).tolist(), strict=True)),
    }
    assert meeting(requiring(study, **wanted), own.design).choice.cost <= own.cost + 1e-9


def nuts(**requirements):
    """Few readings, so that a plan changes by leaps."""
    histograms = [
        [[90, 10], [32, 68], [80, 20]],
        [[3, 22, 75], [20, 50, 30], [85, 12, 3]],
        [[97, 3], [12, 88], [95, 5]],
    ]
    classes = [{"name": "C0", "prior": 7}, {"name": "C1", "miss_cost": 4}, {"name": "C2", "prior": 2}]
    document = discrete_study(histograms, 0.93, classes=classes, volume=100, requirements=requirements).document()
    for sensor, costs in zip(document["suites"][0]["sensors"].values(), [(5, 0.05), (15, 0.2), (70, 2)], strict=True):
        sensor |= dict(zip(("cost", "use_cost"), costs, strict=True))
    return classifier.Study.checked(document)


@pytest.mark.parametrize("least", [0.7, 0.8, 0.85])
def test_no_plan_from_a_grid_of_rules_and_prices_meets_the_demands_for_less(least):
    study = nuts(least_detection={"C1": least, "C2": 0.8}, greatest_false_alarm={"C1": 0.3, "C2": 0.3})
    whole, passing = designs.resolve(study, "S"), []
    for first, second, price in itertools.product(
        np.geomspace(2, 40, 7), np.geomspace(1, 12, 6), np.geomspace(1, 60, 8)
    ):
        rule = losses.frozen(losses.of_miss_costs(np.array([1, first, second])))
        result = classifier.evaluate(study, whole.with_losses(rule).with_plan(Plan(price=price)))
        if (result.detection[1:] >= [least, 0.8]).all() and result.false_alarm[1:].max() <= 0.3:
            passing.append(result.cost)
    assert classifier.search(study).recommended.cost <= min(passing) + 1e-9


def test_sensors_that_cannot_hold_false_alarms_to_the_usual_limit_still_get_a_plan():
    study = nuts(least_detection={"C1": 0.9})
    found = meeting(study, designs.resolve(study, {"T0": "S", "T1": "S"})).choice
    checked = classifier.evaluate(study, found.design)
    assert (checked.detection[1] >= 0.9, 0.05 < checked.false_alarm[1] < 0.9) == (True, True)


def test_the_closest_design_makes_no_test_that_changes_nothing():
    wanted = {"least_detection": {"C1": 0.99}, "greatest_false_alarm": {"C1": 0.001}}
    planned, fixed = (classifier.search(nuts(**wanted, plans=plans)).choice for plans in (True, False))
    assert planned.cost <= fixed.cost
    assert planned.detection[1] >= fixed.detection[1] - 1e-9
    assert planned.cost < fixed.cost or len(fixed.design) == 1


def test_a_budget_that_only_a_plan_can_keep_to_does_not_loosen_the_false_alarms():
    wanted = {"least_detection": {"C1": 0.6}}
    free = classifier.search(nuts(**wanted)).recommended
    fixed = classifier.search(nuts(**wanted, plans=False)).recommended
    assert free.cost < fixed.cost - 1
    found = classifier.search(nuts(**wanted, budget=fixed.cost - 1))
    assert classifier.evaluate(nuts(), found.recommended.design).false_alarm[1] <= 0.05


@pytest.mark.parametrize("confidence", [None, 0.7])
def test_the_least_cost_of_given_sensors_has_the_safeguards_of_a_search(confidence):
    study = nuts(least_detection={"C1": 0.75, "C2": 0.7}, confidence=confidence)
    design = meeting(study, designs.resolve(study, "S")).choice.design
    assert classifier.evaluate(study, design).false_alarm[1:].max() <= 0.3
    passed = [(each.detection[1:] >= [0.75, 0.7]).all() for each in doubt.redraws(study, design)]
    assert np.mean(passed) >= (confidence or 0)


@pytest.mark.parametrize("confidence", [None, 0.6])
def test_a_plan_at_hand_that_cries_wolf_is_not_the_least_cost(confidence):
    study = nuts(least_detection={"C1": 0.6}, confidence=confidence)
    eager = losses.frozen(losses.of_miss_costs(np.array([1, 60, 1])))
    at_hand = designs.resolve(study, "S").with_losses(eager).with_plan(Plan(price=1))
    before, found = classifier.evaluate(study, at_hand), meeting(study, at_hand).choice
    assert before.detection[1] > 0.9
    assert before.false_alarm[1] > 0.3
    assert classifier.evaluate(study, found.design).false_alarm[1] < 0.15


def rationed(seed, **wanted):
    study = costed_study(seed, (1, 1, 1) if seed % 2 else (2, 1, 1), 4, 3 + seed % 2, volume=1000)
    return requiring(study, **wanted)


@pytest.mark.parametrize("seed", [100, 120])
def test_a_plan_is_found_where_demands_and_a_capacity_pull_against_each_other(seed):
    whole, at = classifier.evaluate(rationed(seed), "Both"), seed % 3
    least, most = round(0.9 * whole.detection[at], 2), round(1.2 * whole.false_alarm[at] + 0.005, 3)
    wanted = {"least_detection": {f"K{at}": least}, "greatest_false_alarm": {f"K{at}": most}}
    study = rationed(seed, **wanted, capacity={"Far": 0.3})
    checked = classifier.evaluate(study, classifier.search(study).recommended.design)
    assert checked.detection[at] >= least
    assert checked.false_alarm[at] <= most
    assert checked.suite_shares["Far"] <= 0.3


def test_a_loosened_limit_is_near_what_a_plan_with_a_rationed_suite_gives():
    wanted = {"least_detection": {"K0": 0.7}, "capacity": {"Far": 0.6}}
    study, passing = rationed(129, **wanted), []
    for miss, price, toll in itertools.product(np.geomspace(1, 9, 9), np.geomspace(1, 99, 5), np.geomspace(0.01, 1, 9)):
        rule = losses.frozen(np.array([[0, miss, miss, miss], [1, 0, 0.01, 0.01], [1, 0.01, 0, 0.01]]))
        plan = Plan(price=price, tolls={"Far": toll * price})
        result = classifier.evaluate(study, designs.resolve(study, "Both").with_losses(rule).with_plan(plan))
        passing += [result.false_alarm[0]] * bool(result.detection[0] >= 0.7 and result.suite_shares["Far"] <= 0.6)
    found = classifier.search(study)
    assert min(passing) < classifier.search(rationed(129, **wanted, plans=False)).choice.false_alarm[0] / 1.5
    assert found.choice.false_alarm[0] <= found.selection.open_side[0].bound <= max(0.05, 1.1 * min(passing))
    assert meeting(study, found.choice.design).choice.suite_shares["Far"] <= 0.6


def test_the_least_cost_keeps_a_plan_that_passes_its_redraws_unless_it_finds_a_cheaper():
    study = nuts(least_detection={"C1": 0.7}, confidence=0.9)
    chosen = classifier.search(study).recommended
    assert meeting(study, chosen.design).choice.cost <= chosen.cost + 1e-9


def test_a_merit_that_only_a_rationed_suite_can_earn_still_ranks_the_designs():
    sensors = {"Near": {"T0": {"accuracy": 1, "use_cost": 0.1}}, "Far": {"T1": {"accuracy": 1, "use_cost": 1}}}
    study = discrete_study(
        [[[1, 0], [0, 1], [0, 1]], [[1, 0], [1, 0], [0, 1]]],
        classes=[{"name": f"C{n}", "prior": prior} for n, prior in enumerate([7, 2, 1])],
        suites=[{"name": name, "sensors": own} for name, own in sensors.items()],
        volume=100,
        requirements={"capacity": {"Far": 0.4}},
    )
    found = classifier.search(study)
    assert (found.merit, found.choice.diagonal_product, found.choice.cost) == pytest.approx(("diagonal_product", 1, 40))


def test_a_limit_loosened_to_most_objects_is_warned_of():
    study = discrete_study([[[6, 4], [1, 9]]], requirements={"least_detection": {"C1": 0.85}})
    found = classifier.search(study)
    assert (found.choice.false_alarm[1], found.selection.loosened, found.cried_wolf) == (
        pytest.approx(0.4),
        True,
        ["C1"],
    )


def test_a_plan_that_leaves_none_undecided_costs_no_more_than_one_that_may_leave_a_few():
    wanted = {"least_detection": {"K0": 0.18}, "greatest_false_alarm": {"K0": 0.075}, "capacity": {"Far": 0.3}}
    few, none = (classifier.search(rationed(120, **wanted, greatest_undecided=most)).choice for most in (1e-3, 0))
    assert (few.undecided_share, none.undecided_share) == (0, 0)
    assert (none.detection[0] >= 0.18, none.false_alarm[0] <= 0.075) == (True, True)
    assert none.cost <= 1.1 * few.cost


def test_clearing_a_capacity_lifts_the_tolls_that_it_brought():
    study = requiring(CASTINGS, capacity={"Lab": 0.2})
    design = classifier.plan(study, {"Mass": "Lab", "Ring": "Line", "Surface": "Lab"}, 9).design
    assert design.plan.tolls
    carried = json.dumps(designs.carried(study, design))
    study = edited(study, "open_design", "comparison", "a", value=design, carried=carried)
    for value, tolls in (("0.3", design.plan.tolls), ("", {})):
        changed = edited(study, "set_entry", "requirements", "capacity", suite="Lab", value=value)
        assert Sides.of(changed).a.design.plan.tolls == tolls


def test_the_loosest_errors_keep_a_plan_within_its_capacity():
    free = requiring(CASTINGS, merit="accuracy", required_merit=0.5)
    study = requiring(CASTINGS, merit="accuracy", required_merit=0.5, capacity={"Lab": 0.2})
    design = classifier.plan(study, {"Mass": "Lab", "Ring": "Line", "Surface": "Line"}, 9).design
    unlimited, limited = (tolerances.loosest(each, design).each["Ring"].nearest for each in (free, study))
    assert (unlimited.unbounded, limited.unbounded) == (True, False)
    assert 0.5 <= limited.loosest < unlimited.loosest


def test_page_one_owns_that_the_users_plan_passes_where_the_search_found_none():
    study = requiring(CASTINGS, merit="accuracy", required_merit=0.89, capacity={"Lab": 0.15})
    design = classifier.search(study).recommended.design
    study = edited(
        study, "open_design", "comparison", "a", value=design, carried=json.dumps(designs.carried(study, design))
    )
    headline = brief.headline(Analysis(edited(study, "set_value", "requirements", "plans", value=False)).advice)
    assert headline.startswith("No design")
    assert "But your own plan does meet the demands" in headline
