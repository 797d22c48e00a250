"""The rule: a table of losses, by which the outcome of least expected loss is decided."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.model import losses
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support.arrays import Floats, Integers, logarithm
from classifier.support.errors import StudyError
from classifier.support.kernels import kernel, quick_exp, vector_kernel

TIE = 1e-9  # Outcomes whose preferences are this close to the best share the decision.
LAST_RESORT = -1e6  # The preference for a class that costs nothing to miss. It beats only those that are ruled out.
_LEAST_LOSS = 1e-290


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores are log-likelihoods, classes by cases."""

    priors: Floats
    losses: Floats  # True classes by outcomes.

    @classmethod
    def of(cls, study: Study, design: Design | None = None) -> Rule:
        """A design's own rule, or else the one that the study states."""
        if design is None or design.losses is None:
            return cls(study.priors, losses.stated(study))
        if len(design.losses) != len(study.classes):
            raise StudyError("This design's rule was made for other classes. Give only its sensors: dict(design).")
        return cls(
            study.priors, np.array(design.losses)[:, : len(study.classes) + (study.decision.no_decision is not None)]
        )

    @cached_property
    def weights(self) -> Floats:
        """What each true class adds to each outcome's expected loss, for a likelihood of 1."""
        return np.asarray(self.priors[:, None] * self.losses)

    @cached_property
    def class_weights(self) -> Floats:
        """Each class's prior times the most that missing it can lose."""
        return np.asarray(self.weights.max(axis=1))

    @cached_property
    def log_weights(self) -> Floats:
        """The classes' own, if the losses are miss costs: the highest weighted score then wins. Otherwise empty."""
        simple = np.array_equal(self.weights, losses.of_miss_costs(self.class_weights))
        return logarithm(self.class_weights) if simple else np.zeros(0)

    def decide(self, scores: Floats) -> Floats:
        """Outcomes by cases: each case's decision, shared among ties."""
        preferences = np.empty((self.losses.shape[1], scores.shape[1]))
        fill_preferences(preferences, scores, self.weights, self.log_weights)
        winners = preferences >= preferences.max(axis=0) - TIE
        return np.asarray(winners / winners.sum(axis=0))

    def posteriors(self, scores: Floats) -> Floats:
        """Classes by cases, whatever the losses. NaN where every class is ruled out."""
        weighed = scores + np.log(self.priors)[:, None]
        with np.errstate(invalid="ignore"):
            odds = np.exp(weighed - weighed.max(axis=0))
        return np.asarray(odds / odds.sum(axis=0))


@kernel
def fill_preferences(preferences: Floats, scores: Floats, weights: Floats, log_weights: Floats) -> None:
    """Outcomes by cases, on a scale where small differences are relative ones. The highest is decided."""
    if not len(log_weights):
        _by_expected_loss(preferences, scores, weights)
        return
    for i, weight in enumerate(log_weights):
        for case in range(scores.shape[1]):
            last_resort = weight == -np.inf and scores[i, case] > -np.inf
            preferences[i, case] = LAST_RESORT if last_resort else scores[i, case] + weight


@kernel
def _by_expected_loss(preferences: Floats, scores: Floats, weights: Floats) -> None:
    (classes, cases), outcomes = scores.shape, np.arange(weights.shape[1])
    likeliest, likelihoods = np.full(cases, -1e300), np.empty((classes, cases))
    for i in range(classes):
        for case in range(cases):
            likeliest[case] = max(likeliest[case], scores[i, case])
    for i in range(classes):
        for case in range(cases):
            likelihoods[i, case] = quick_exp(scores[i, case] - likeliest[case])
    least = np.empty(cases)
    fill_expected_losses(preferences, least, likelihoods, weights, np.ones(classes), outcomes, len(outcomes))
    for j in outcomes:
        for case in range(cases):
            preferences[j, case] /= -least[case]


@vector_kernel
def fill_expected_losses(
    expected: Floats,
    least: Floats,
    likelihoods: Floats,
    weights: Floats,
    factors: Floats,
    outcomes: Integers,
    count: int,
) -> None:
    """Of the first few outcomes listed, and the least of them. Each class's likelihoods are multiplied by a factor."""
    classes, cases = likelihoods.shape
    least[:] = 1e300
    for place in range(count):
        j, losses = outcomes[place], expected[place]
        # Three classes at a time, since it is the passes through memory that take the time.
        for i in range(0, classes, 3):
            second, third = min(i + 1, classes - 1), min(i + 2, classes - 1)
            a, b, c = (
                weights[i, j] * factors[i],
                weights[second, j] * factors[second],
                weights[third, j] * factors[third],
            )
            b, c, kept, start = b * (second > i), c * (third > second), 1.0 * (i > 0), _LEAST_LOSS * (i == 0)
            for case in range(cases):
                more = a * likelihoods[i, case] + b * likelihoods[second, case] + c * likelihoods[third, case]
                losses[case] = (losses[case] if kept else start) + more
        # A class that is ruled out wins no tie.
        own, factor, floor = min(j, classes - 1), factors[min(j, classes - 1)], 0.0 if j < classes else -1.0
        for case in range(cases):
            losses[case] *= 1.0 if likelihoods[own, case] * factor > floor else 1 + 2 * TIE
            least[case] = min(least[case], losses[case])
