"""The spatial rule and two simple ones, each fitted without the points that it decides."""

import numpy as np

from classifier.data.folds import fold_numbers
from classifier.spatial.survey.evidence import regularised
from classifier.spatial.survey.rule import Rule, patterns
from classifier.support.arrays import Floats, Integers
from classifier.support.kernels import side_by_side
from classifier.support.progress import Progress


def rule_names(features: int) -> tuple[str, str, str]:
    alone = ("The commonest class", "The feature alone", "The features alone")[min(features, 2)]
    return "The spatial rule", alone, "The nearest neighbour’s label"


def fold_count(points: int) -> int:
    return 20 if points <= 300 else 5


def decisions(places: Floats, features: Floats, truth: Integers, shape: Floats, progress: Progress) -> Integers:
    """Rules by points. Points at one place stay in one fold, where none can give away another."""
    sites = np.unique(places, axis=0, return_inverse=True)[1]
    numbers = fold_numbers(truth, sites if sites.max() + 1 < len(truth) else None, fold_count(len(truth)))
    decided, folds = np.empty((3, len(truth)), np.intp), np.unique(numbers)

    def decide(fold: int) -> None:
        progress(fold / len(folds))
        held, known = numbers == fold, numbers != fold
        rule = Rule(places[known], features[known], truth[known], truth.max() + 1, shape)
        decided[0, held] = rule.posteriors(places[held], features[held]).argmax(axis=1)
        decided[1, held] = rule.present[_without_places(rule, features[held])]
        decided[2, held] = truth[known][rule.samples.tree.query(places[held])[1]]

    side_by_side(decide, folds.tolist())
    return decided


def _without_places(rule: Rule, features: Floats) -> Integers:
    """Linear discriminant analysis, on the features that each site has."""
    samples, values = rule.samples, rule.standardised(features)
    known, sizes = samples.columns[:, samples.feature_columns], samples.indicators.sum(axis=0)
    means = samples.indicators.T @ known / sizes[:, None]
    residuals, freedom = known - means[samples.truth], max(len(known) - len(sizes), 1)
    covariance = regularised(residuals.T @ residuals, freedom) / freedom
    scores = np.tile(np.log(sizes), (len(values), 1))
    for measured, rows in patterns(values):
        slopes = np.linalg.solve(covariance[np.ix_(measured, measured)], means[:, measured].T)
        scores[rows] += values[rows][:, measured] @ slopes - (means[:, measured].T * slopes).sum(axis=0) / 2
    return np.asarray(scores.argmax(axis=1))
