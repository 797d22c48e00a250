import itertools

import numpy as np
import pytest
from support import discrete_study, edited, random_study, reference

import classifier
from classifier import Study, StudyError
from classifier.model import designs
from classifier.model.merits import MERITS
from classifier.support.progress import StoppedError
from classifier.trade.search.scorer import SearchMemory
from classifier.trade.search.search import Search


def priced_study(seed):
    """Two suites with shared costs and a grade, and uneven priors and miss costs."""
    random = np.random.default_rng(seed)
    document = random_study(seed, 4, 5, 4, zeros=0.15).document()

    def sensor(low, high):
        return {"accuracy": random.uniform(low, high), "cost": int(random.integers(1, 6))}

    for each in document["classes"]:
        each |= {"prior": random.uniform(1, 2), "miss_cost": random.uniform(1, 2)}
    tests = [test["name"] for test in document["tests"]]
    fine = {test: sensor(0.8, 0.95) for test in tests}
    fine["T0"]["grades"] = {"Best": {"accuracy": 1, "cost": 7}}
    suites = [
        {"name": "Fine", "cost": 6, "sensors": fine},
        {"name": "Coarse", "cost": 1, "sensors": {test: sensor(0.5, 0.8) for test in tests}},
    ]
    return Study.checked(document | {"suites": suites})


def every_result(study):
    choices = itertools.product(*([None, *designs.options(study, test)] for test in study.test_names))
    return [
        classifier.evaluate(study, {test: use for test, use in zip(study.test_names, row, strict=True) if use})
        for row in choices
        if any(row)
    ]


def demanding(study, **wanted):
    """Under the stated rule. test_tuning.py has the rest."""
    return Study.checked(study.document() | {"requirements": wanted | {"tune": False}})


@pytest.fixture(scope="module", params=range(4))
def solved(request):
    study = priced_study(request.param)
    return study, every_result(study)


@pytest.mark.parametrize("most_listed", [10**6, 0])
@pytest.mark.parametrize("merit", MERITS)
def test_the_front_matches_brute_force_at_every_budget(solved, merit, most_listed):
    (study, results), sign = solved, MERITS[merit].sign
    found = classifier.search(study, merit, most_listed=most_listed)
    assert found.exhaustive == bool(most_listed)
    assert found.designs == len(results)
    assert (np.diff([[each.cost, sign * each.merit(merit)] for each in found.front], axis=0) > 0).all()
    for budget in {each.cost for each in results}:
        best, ours = (
            max((sign * each.merit(merit) for each in pool if each.cost <= budget), default=-9)
            for pool in (results, found.front)
        )
        assert best - ours <= (0.001 if most_listed else 0.01)
    for each in found.front:
        assert each.exact
        np.testing.assert_array_equal(each.matrix, classifier.evaluate(study, each.design).matrix)


def test_the_best_for_each_number_of_tests(solved):
    study, results = solved
    best = [max(each.diagonal_product for each in results if len(each.design) == size) for size in range(1, 6)]
    np.testing.assert_allclose([each.diagonal_product for each in classifier.search(study).by_size], best, atol=1e-3)


@pytest.mark.parametrize("most_listed", [10**6, 0])
@pytest.mark.parametrize("rank", [0.6, 0.9, 0.99])
def test_the_recommendation_is_the_cheapest_that_meets_the_requirements(solved, rank, most_listed):
    study, results = solved
    least = {"C0": float(np.quantile([each.detection[0] for each in results], rank))}
    most = {"C1": float(np.median([each.false_alarm[1] for each in results]))}
    study = demanding(study, least_detection=least, greatest_false_alarm=most)
    costs = [each.cost for each in results if each.detection[0] >= least["C0"] and each.false_alarm[1] <= most["C1"]]
    found = classifier.search(study, most_listed=most_listed)
    assert (found.recommended and found.recommended.cost) == min(costs, default=None)


def test_designs_too_close_to_call_meet_the_requirements():
    # T1 is a little better than T0, and T2 is better still but misses the demand. Each costs a little more.
    study = discrete_study([[[8, 2], [2, 8]], [[81, 19], [19, 81]], [[79, 21], [5, 95]]])
    for test, cost in (("T1", 1.02), ("T2", 1.04)):
        study = edited(study, "set_number", "suites", "S", "sensors", test, "cost", value=cost)
    found = classifier.search(demanding(study, least_detection={"C0": 0.8}))
    assert (found.recommended.design, [each.design for each in found.close]) == ({"T0": "S"}, [{"T1": "S"}])


def stop(so_far):
    raise StoppedError


def test_a_budget_buys_the_best_and_impossible_demands_show_the_closest(solved):
    study, results = solved
    best = max(each.diagonal_product for each in results if each.cost <= 15)
    assert classifier.search(demanding(study, budget=15)).recommended.diagonal_product == pytest.approx(best, abs=1e-3)
    found = classifier.search(demanding(study, required_merit=0.999))
    assert found.recommended is None
    assert found.choice.diagonal_product == pytest.approx(max(each.diagonal_product for each in results), abs=1e-3)


def test_forced_tests_and_allowed_suites_bind_every_design():
    study = demanding(priced_study(0), forced={"T1": "in", "T2": "out"})
    for each in classifier.search(study, suites=["Coarse"]).front:
        assert "T1" in each.design
        assert "T2" not in each.design
        assert set(each.design.values()) == {"Coarse"}
    with pytest.raises(StudyError, match="forced in, but no allowed suite"):
        classifier.search(study, suites=[])


@pytest.mark.parametrize("most_listed", [10**6, 0])
def test_the_traps_of_greed_and_of_more_being_worse(most_listed):
    front = classifier.search(reference("greedy-fails"), most_listed=most_listed).front
    assert [list(each.design) for each in front] == [["T1"], ["T2", "T3"]]
    assert [
        list(each.design) for each in classifier.search(reference("more-is-worse"), most_listed=most_listed).front
    ] == [["T1"]]


def test_a_product_that_is_always_zero_gives_way_to_accuracy():
    study = random_study(0, 4)
    study = edited(study, "set_number", "classes", "C0", "prior", value=1e-9)
    found = classifier.search(study)
    assert found.merit == "accuracy"
    assert len(found.front) > 1


def test_a_search_over_forty_tests_reports_progress_and_keeps_the_best_so_far():
    study, shares = random_study(0, 6, 40), []
    found = classifier.search(study, progress=shares.append, offer=stop)
    assert not found.finished
    assert 0 == shares[0] < shares[-1] < 1
    assert found.front[-1].accuracy > 0.95
    assert classifier.search(study, time_limit=0).front


def test_the_same_input_gives_the_same_front(satellite):
    first, second = (classifier.search(satellite).as_dict() for _ in range(2))
    assert first == second


def test_what_earlier_searches_learnt_changes_no_answer():
    study = priced_study(1)
    edits = [
        {},
        {"budget": 12},
        {"least_detection": {"C0": 0.7}},
        {"merit": "accuracy", "greatest_false_alarm": {"C1": 0.05}, "budget": 20},
        {"forced": {"T0": "out", "T1": "in"}, "required_merit": 0.1},
        {"barred_suites": ["Fine"]},
        {"least_detection": {"C0": 0.7}},
    ]
    for most_listed in (10**6, 0):
        memory = SearchMemory(study)
        for wanted in edits:
            asked = demanding(study, **wanted)
            remembering = Search(asked, memory, most_listed=most_listed).run()
            assert remembering.as_dict() == classifier.search(asked, most_listed=most_listed).as_dict()


def test_a_first_guess_keeps_to_the_new_requirements():
    memory = SearchMemory(study := priced_study(2))
    Search(study, memory).run()
    asked = demanding(study, forced={"T0": "out", "T1": "in"}, barred_suites=["Fine"])
    guess = Search(asked, memory, offer=stop).run()
    assert not guess.finished
    assert len(guess.front) > 1
    for each in guess.front:
        assert ("T0" in each.design, "T1" in each.design, {*each.design.values()}) == (False, True, {"Coarse"})


def test_a_tiny_diagonal_product_is_still_ranked_by_its_size():
    results = every_result(study := random_study(0, classes=24, tests=4, states=6, accuracy=0.7))
    best = max(each.diagonal_product for each in results)
    assert 0 < best < 1e-12
    for wanted, least in (({}, 0.95 * best), ({"budget": 4}, best), ({"required_merit": best / 2}, best / 2)):
        cheapest = min(each.cost for each in results if each.diagonal_product >= least)
        found = classifier.search(demanding(study, **wanted))
        assert (found.recommended.cost, found.close) == (cheapest, [])


def test_a_product_too_small_for_the_sample_still_ranks():
    study = discrete_study(
        [[[1, 0], [9999, 1]], [[6, 4], [5, 5]]], classes=[{"name": "C0", "prior": 10}, {"name": "C1"}]
    )
    found = classifier.search(edited(study, "set_number", "suites", "S", "sensors", "T0", "cost", value=2))
    assert (found.merit, found.recommended.diagonal_product) == ("diagonal_product", pytest.approx(1e-4))


def test_rounding_does_not_buy_a_dearer_closest_design():
    for seed in range(20):
        # Only the first test can change a decision, so every design that has it scores alike.
        random = np.random.default_rng(seed)
        study = discrete_study([[[9, 1], [1, 9]], *(10 + random.random((3, 2, 3)))])
        assert [*classifier.search(demanding(study, least_detection={"C0": 1})).choice.design] == ["T0"]
