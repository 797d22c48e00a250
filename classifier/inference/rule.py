"""The rule: a table of losses, by which the outcome of least expected loss is decided.

A new rule is another table. Everything that decides does so through `fill_preferences`, or agrees with it.
"""

import math
from dataclasses import dataclass

import numpy as np

from classifier.model.designs import Design, Losses
from classifier.model.study import Study
from classifier.support.arrays import Floats, logarithm
from classifier.support.errors import StudyError
from classifier.support.kernels import kernel
from classifier.support.memo import cached_property

TIE = 1e-9  # Outcomes whose preferences are this close to the best share the decision.
LAST_RESORT = -1e6  # The preference for a class that costs nothing to miss. It beats only those that are ruled out.
_LEAST_LOSS = 1e-300


def of_miss_costs(miss_costs: Floats) -> Floats:
    """The losses when every mistake about a class costs the same."""
    return np.asarray(miss_costs[:, None] * (1 - np.eye(len(miss_costs))))


def stated_losses(study: Study) -> Floats:
    return of_miss_costs(study.miss_costs)


def frozen(losses: Floats) -> Losses:
    """As a design holds them."""
    return tuple(map(tuple, losses.tolist()))


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores are log-likelihoods, classes by cases."""

    priors: Floats
    losses: Floats  # True classes by outcomes.

    @classmethod
    def of(cls, study: Study, design: Design | None = None) -> "Rule":
        """A design's own rule, or else the one that the study states."""
        if design is None or design.losses is None:
            return cls(study.priors, stated_losses(study))
        if len(design.losses) != len(study.classes):
            raise StudyError("This design's rule was made for other classes. Give only its sensors: dict(design).")
        return cls(study.priors, np.array(design.losses))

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
        simple = np.array_equal(self.weights, of_miss_costs(self.class_weights))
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
    """Outcomes by cases, on a logarithmic scale. The highest is decided."""
    if not len(log_weights):
        _by_expected_loss(preferences, scores, weights)
        return
    for i, weight in enumerate(log_weights):
        for case in range(scores.shape[1]):
            last_resort = weight == -np.inf and scores[i, case] > -np.inf
            preferences[i, case] = LAST_RESORT if last_resort else scores[i, case] + weight


@kernel
def _by_expected_loss(preferences: Floats, scores: Floats, weights: Floats) -> None:
    classes, outcomes = weights.shape
    likelihoods = np.empty(classes)
    for case in range(scores.shape[1]):
        likeliest = scores[:, case].max()
        for i in range(classes):
            likelihoods[i] = math.exp(scores[i, case] - likeliest) if likeliest > -np.inf else 0
        for j in range(outcomes):
            loss = _LEAST_LOSS
            for i in range(classes):
                loss += weights[i, j] * likelihoods[i]
            # A class that is ruled out wins no tie.
            preferences[j, case] = -math.log(loss) - (2 * TIE if j < classes and scores[j, case] == -np.inf else 0)
