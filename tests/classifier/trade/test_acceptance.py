from math import comb

import numpy as np
import pytest
from support import discrete_study, edited, reference, requiring

import classifier
from classifier.inference.screening import Screening
from classifier.model import designs
from classifier.trade import acceptance


def at_most(failures, tries, rate):
    return sum(comb(tries, k) * rate**k * (1 - rate) ** (tries - k) for k in range(int(failures) + 1))


def only_trial(study, design="Co-orbital", **demands):
    [trial] = acceptance.trials(requiring(study, **demands), result := classifier.evaluate(study, design))
    return trial, result


@pytest.mark.parametrize(
    ("demands", "allowed", "own"),
    [
        ({"least_detection": {"Orbital weapon": 0.9}}, 0.1, lambda result: 1 - result.matrix[0, 0]),
        ({"greatest_false_alarm": {"Orbital weapon": 0.05}}, 0.05, lambda result: result.matrix[1:, 0].mean()),
        ({"merit": "accuracy", "required_merit": 0.75}, 0.25, lambda result: 1 - result.matrix.trace() / 5),
        ({"required_merit": 0.3}, 0.7, lambda result: 1 - result.matrix.diagonal().prod()),
    ],
)
def test_a_trial_is_the_smallest_that_a_brute_force_finds(satellite, demands, allowed, own):
    trial, result = only_trial(satellite, **demands)
    plans = (
        (n, c)
        for n in range(1, 400)
        for c in range(n + 1)
        if at_most(c, n, allowed) <= 0.1 < at_most(c + 1, n, allowed)
    )
    assert (trial.tries, trial.may_fail) == next((n, c) for n, c in plans if at_most(c, n, own(result)) >= 0.9)
    assert trial.chance == pytest.approx(at_most(trial.may_fail, trial.tries, own(result)))


def test_the_well_known_run_of_29_and_a_demand_that_no_run_shows():
    perfect = edited(
        classifier.Study.checked(reference("vending").document()), "set_number", "report", "confidence", value=0.95
    )
    result = classifier.evaluate(perfect, {})  # It always decides one class.
    name = result.classes[result.detection.argmax()]
    for least, tries in ((0.9, 29), (1, 0)):
        [trial] = acceptance.trials(requiring(perfect, least_detection={name: least}), result)
        assert (trial.tries, trial.may_fail, trial.objects) == (tries, 0, {name: tries})


def test_a_weakest_class_is_shown_for_every_class(satellite):
    study = requiring(satellite, merit="weakest_class", required_merit=0.6)
    found = acceptance.trials(study, classifier.evaluate(study, "Ground"))
    assert [[*each.objects] for each in found] == [[name] for name in study.class_names]


def test_a_trial_of_the_loss_passes_as_often_as_simulated_and_stops_a_design_at_the_limit():
    study = reference("losses")
    result = classifier.evaluate(study, study.design_names[0])
    trial, _ = only_trial(study, study.design_names[0], merit="miss_cost", required_merit=2 * result.miss_cost)
    random, losses = np.random.default_rng(0), result.stated_losses.ravel()
    counts = random.multinomial(trial.tries, (result.priors[:, None] * result.outcomes).ravel(), 20_000)
    assert np.mean(counts @ losses <= trial.may_fail) == pytest.approx(trial.chance, abs=0.02)
    assert at_most(trial.may_fail / losses.max(), trial.tries, 2 * result.miss_cost / losses.max()) <= 0.1


def test_predictive_values_are_those_of_a_counted_population():
    result = classifier.evaluate(classifier.example("heart"), "Consultation")
    (cleared, alarmed), (missed, found) = result.matrix * [[9800], [200]]
    screening = Screening.of(result, "Disease", 0.02)
    assert (screening.sensitivity, screening.specificity) == pytest.approx((found / 200, cleared / 9800))
    assert screening.positive_value == pytest.approx(found / (found + alarmed))
    assert screening.negative_value == pytest.approx(cleared / (cleared + missed))


def test_a_rule_that_always_decides_needs_no_trial_of_that():
    wanted = {"least_detection": {"C1": 0.5}, "greatest_undecided": 0}
    study = discrete_study([[[9, 1], [2, 8]]], decision={"no_decision": 0.4}, requirements=wanted)
    design = designs.resolve(study, "S").with_losses(((0, 1), (1, 0)))
    [trial] = acceptance.trials(study, classifier.evaluate(study, design))
    assert (trial.demand.measure.name, trial.chance >= 0.9) == ("detection", True)
