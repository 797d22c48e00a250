"""Plans: the best by brute force, and true to what they claim."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from planning import costed_study, followed, least_value, use_cost
from samples import rows_from
from support import REFERENCE, discrete_study, edited, random_study, reference, requiring

import classifier
from classifier import StudyError
from classifier.files import study_file
from classifier.inference.plans import library, planner
from classifier.inference.plans.thresholds import Objects
from classifier.inference.problem import Problem
from classifier.model import designs
from classifier.model.settings import Plan
from classifier.model.sides import Sides
from classifier.support.progress import ignore
from classifier.trade import doubt
from classifier.workspace.analysis import Analysis
from layouts import catalogue

CASTINGS = reference("plans")
KNOWN = [each for each in json.loads((REFERENCE / "decisions.json").read_text())["plans.toml"] if "price" in each]
STAGINGS = [None, [["T0", "T1"], ["T2", "T3"]], [["T3"], ["T0", "T2"], ["T1"]]]


def value(result, price):
    return price * result.miss_cost + result.use_cost


@pytest.mark.parametrize("known", KNOWN)
def test_the_reference_values(known):
    result = classifier.plan(CASTINGS, known["design"], known["price"], known["stages"])
    assert result.exact
    assert value(result, known["price"]) == pytest.approx(known["least price * miss_cost + use_cost"], abs=1e-10)
    assert result.cost == pytest.approx(40 + 1000 * result.use_cost)


@pytest.mark.parametrize("stages", STAGINGS)
@pytest.mark.parametrize("seed", range(6))
def test_a_plan_is_the_best_and_following_it_gives_what_it_claims(seed, stages):
    study = costed_study(seed, (2, 1, 3) if seed > 2 else (1, 1, 1))
    result = classifier.plan(study, "Both", 6, stages)
    assert result.use_cost > 0
    assert value(result, 6) == pytest.approx(least_value(study, 6, stages), abs=1e-12)
    outcomes, cost = followed(study, result.design)
    np.testing.assert_allclose(result.outcomes, outcomes, atol=1e-12)
    assert result.use_cost == pytest.approx(cost, abs=1e-12)


@pytest.mark.parametrize("stages", STAGINGS)
@pytest.mark.parametrize("trials", [1, 10_000])
def test_in_another_world_a_plan_stays_as_it_is(stages, trials):
    """With one trial allowed, it is made the way that large plans are. That world has gaps that it never expected."""
    study, truth = costed_study(2), costed_study(5, (2, 1, 1))
    design = designs.resolve(study, "Both").with_plan(Plan(price=8, stages=stages, trials=trials))
    outcomes, cost = followed(study, design, truth)
    for result in (
        classifier.evaluate(study, design, truth=truth),
        classifier.simulate(study, design, 50_000, truth=truth),
    ):
        assert (np.abs(result.outcomes - outcomes) <= 1e-12 + 5 * result.outcome_errors).all()
        assert result.use_cost == pytest.approx(cost, rel=1e-10 if result.exact else 0.01)


@pytest.mark.parametrize("stages", STAGINGS)
def test_the_estimate_and_a_tables_rows_agree_with_the_exact_sum(stages):
    study = costed_study(4, (2, 1, 1))
    exact = classifier.plan(study, "Both", 8, stages)
    estimate = classifier.evaluate(study, exact.design, "estimate")
    assert (np.abs(estimate.outcomes - exact.outcomes) < 5 * estimate.outcome_errors).all()
    assert estimate.test_shares == pytest.approx(exact.test_shares, abs=0.005)
    rows = rows_from(study, 60, 1).mask(
        lambda frame: (frame.index.to_numpy()[:, None] % 7 == np.arange(5)) & (frame.columns != "class")
    )
    for row in classifier.classify_table(study, exact.design, rows).to_dict("records"):
        given = {}
        while (case := classifier.classify(study, exact.design, given)).next:
            given |= {test: None if pd.isna(row[test]) else row[test] for test in case.next}
        assert (row["decision"], set(row["tests"].split("; "))) == (case.decision, set(given))
        assert row["cost"] == pytest.approx(use_cost(study, given))


def test_the_builders_of_large_plans_fall_little_short_on_small_ones():
    free, staged = [], []
    for seed in range(12):
        study = costed_study(seed, (1, 1, 1, 1), tests=6)
        for stages, shortfalls in ((None, free), ([["T0", "T1", "T2"], ["T3", "T4", "T5"]], staged)):
            task = Problem.of(study, designs.resolve(study, "Both").with_plan(Plan(price=6, stages=stages))).task
            best, built = (
                planner.policy(task),
                Objects.of(task).fitted(task.stages) if stages else library.build(task, ignore),
            )
            assert planner.is_exact(task)
            shortfalls.append(built.value / best.value - 1)
    assert -1e-5 < min(free) <= np.mean(free) < 0.005
    assert np.abs(staged).mean() < 0.01


@pytest.mark.parametrize("count", [2, 3])
def test_the_stages_found_are_the_best(count):
    study = costed_study(8)
    deals = (deal for deal in itertools.product(range(count), repeat=4) if len(set(deal)) == count)
    stagings = ([[f"T{t}" for t in range(4) if deal[t] == stage] for stage in range(count)] for deal in deals)
    least = min(least_value(study, 6, stages) for stages in stagings)
    assert value(classifier.plan(study, "Both", 6, count), 6) == pytest.approx(least)


def test_a_plan_with_looks_agrees_with_a_simulation():
    design = {
        "Mass": [{"suite": "Line", "looks": 2}, {"suite": "Lab"}],
        "Ring": [{"suite": "Line", "looks": 3}],
        "Echo": "Lab",
    }
    result = classifier.plan(CASTINGS, design, 0.5)
    simulated = classifier.simulate(CASTINGS, result.design, 200_000)
    assert (np.abs(simulated.matrix - result.matrix) < 4.5 * simulated.standard_error).all()
    assert simulated.use_cost == pytest.approx(result.use_cost, rel=0.01)
    assert classifier.classify(CASTINGS, result.design, {}).next == ["Ring"]
    assert classifier.classify(CASTINGS, result.design, {"Ring": [30, 35]}).next == ["Ring"]


def test_next_is_the_rest_of_a_stage_and_empty_without_a_plan():
    design = classifier.plan(CASTINGS, KNOWN[1]["design"], 0.3, KNOWN[1]["stages"]).design
    assert classifier.classify(CASTINGS, design, {"Ring": 150}).next == ["Mass", "Surface"]
    assert classifier.classify(CASTINGS, design, {"Mass": 100, "Ring": 150, "Surface": "Clean"}).next == []
    assert classifier.classify(CASTINGS, design, {"Mass": 100, "Ring": 50, "Surface": None}).next == ["Echo"]
    assert classifier.classify(CASTINGS, dict(design), {}).next == []


def test_the_ends_of_the_price():
    design = KNOWN[0]["design"]
    free, dear = (classifier.plan(CASTINGS, design, price) for price in (0, 1e9))
    assert (free.use_cost, free.accuracy) == pytest.approx((0, 0.8))
    assert dear.miss_cost == pytest.approx(classifier.evaluate(CASTINGS, design).miss_cost, abs=1e-9)


@pytest.mark.parametrize("stages", [None, KNOWN[1]["stages"], 2])
def test_a_capacity_is_held_and_nearly_used(stages):
    result = classifier.plan(requiring(CASTINGS, capacity={"Lab": 0.2}), KNOWN[0]["design"], 1, stages)
    assert 0.17 < result.suite_shares["Lab"] <= 0.2
    assert classifier.evaluate(CASTINGS, result.design).suite_shares == result.suite_shares


def test_a_saved_plan_follows_renames_and_deletions():
    limited = requiring(CASTINGS, capacity={"Lab": 0.2})
    result = classifier.plan(limited, KNOWN[1]["design"], 1, KNOWN[1]["stages"])
    carried = json.dumps(designs.carried(limited, result.design))
    study = edited(limited, "save_design", value=result.design, name="Planned", carried=carried)
    study = edited(edited(study, "rename", "tests", "Echo", value="Sonar"), "rename", "suites", "Lab", value="Bench")
    study = study_file.loads(study_file.dumps(study))
    again = classifier.evaluate(study, "Planned")
    assert (again.matrix, again.cost) == (pytest.approx(result.matrix), pytest.approx(result.cost))
    assert study.requirements.capacity == {"Bench": 0.2}
    assert designs.resolve(edited(study, "delete", "suites", "Bench"), "Planned").plan == Plan(
        price=1, stages=[["Mass", "Ring", "Surface"]]
    )


def test_a_sides_plan_is_edited():
    def side(study, op, value, **fields):
        return edited(study, op, "comparison", "a", value=value, **fields)

    study = side(side(CASTINGS, "set_form", "stages"), "set_price", "0,5")
    assert Sides.of(study).a.design.plan == Plan(price=0.5, stages=[["Mass"], ["Ring", "Surface"]])
    study = side(side(study, "move_test", 0, test="Ring"), "swap_sensor", "Lab", test="Echo")
    assert Sides.of(study).a.design.plan.stages == (("Ring",), ("Mass",), ("Surface", "Echo"))
    saved = edited(study, "save_design", "comparison", "a", name="Mine")
    assert Sides.of(saved).a.design == Sides.of(study).a.design
    assert Sides.of(side(saved, "set_form", "fixed")).a.design.plan is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"price": -1}, "too small"),
        ({"price": float("nan")}, "finite"),
        ({"stages": [["Mass"], ["Mass", "Ring", "Surface"]]}, "twice"),
        ({"stages": [["Mass"], ["Ring"]]}, 'No stage has "Surface"'),
        ({"stages": [["Mass", "Ring", "Surface"], ["Echo"]]}, "no test in this design"),
        ({"stages": ["Mass", "Ring", "Surface"]}, "list of lists"),
        ({"stages": [None]}, "list of lists"),
        ({"stages": 0}, "number of stages"),
    ],
)
def test_bad_plans_are_refused(arguments, words):
    with pytest.raises(StudyError, match=words):
        classifier.plan(CASTINGS, "Line", **arguments)


def test_redraws_with_no_doubt_give_the_plans_own_result():
    study = classifier.Study.checked(CASTINGS.document() | {"doubt": {"observations": 1e9, "room": 0, "redraws": 20}})
    result = classifier.plan(study, KNOWN[0]["design"], 0.3)
    for each in doubt.redraws(study, result.design):
        assert (each.accuracy, each.use_cost) == pytest.approx((result.accuracy, result.use_cost), abs=1e-3)


def test_on_rows_of_pure_noise_a_plan_is_made_inside_the_folds():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.choice([*"abcdefgh"], (120, 6)), columns=[*"uvwxyz"]).assign(label=["p", "q"] * 60)
    study = edited(classifier.fit(rows, "label", subtypes=1).study, "pay_per_use")
    planned = classifier.plan(study, "As recorded", 100)
    held_out = classifier.validate(study, planned.design, rows)
    assert held_out.method == "held out"
    assert held_out.accuracy < 0.55 < 0.65 < planned.accuracy
    assert 1 < held_out.use_cost == pytest.approx(sum(held_out.test_shares.values()))


def test_a_toll_does_not_put_a_plan_off_its_first_stage():
    """Only the most doubtful 1.58% can go on, and the first stage pays for itself only through them."""
    study = discrete_study(
        [[[96, 3, 1], [60, 10, 30]], [[1, 0], [0, 1]]],
        classes=[{"name": "C0", "prior": 98}, {"name": "C1", "prior": 2}],
    )
    study = classifier.with_prices(
        study, pd.DataFrame({"Test": ["T0", "T1"], "Group": ["S", "Far"], "Use cost": [0.3, 1]})
    )
    result = classifier.plan(requiring(study, capacity={"Far": 0.02}), "A", 100, [["T0"], ["T1"]])
    assert result.suite_shares == pytest.approx({"S": 1, "Far": 0.0158})
    assert classifier.plan(requiring(study, capacity={"Far": 0.01}), "A", 100, [["T0"], ["T1"]]).use_cost == 0


def test_with_many_tests_free_order_beats_making_them_all():
    study = edited(random_study(3, classes=4, tests=50, accuracy=0.55), "pay_per_use")
    planned, fixed = classifier.plan(study, "S", 2000), classifier.evaluate(study, "S")
    assert value(planned, 2000) < value(fixed, 2000)
    simulated = classifier.simulate(study, planned.design, 20_000)
    assert (
        np.abs(simulated.matrix - planned.matrix) < 4.5 * np.hypot(simulated.standard_error, planned.standard_error)
    ).all()
    assert "Make these in turn" in catalogue.draw(Analysis(study), "flowchart", design=planned.design).table.delimited()


def test_tests_of_very_many_readings_are_planned():
    histograms = np.random.default_rng(0).dirichlet(np.ones(400), (4, 3))
    study = edited(discrete_study(histograms, 0.9), "pay_per_use")
    planned = classifier.plan(study, "S", 40)
    assert max(len(each.likelihoods) for each in Problem.of(study, planned.design).policy.alphabets) <= 34
    assert value(planned, 40) < value(classifier.evaluate(study, "S"), 40)
