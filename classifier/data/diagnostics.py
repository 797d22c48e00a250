"""Why a model flatters itself: blanks, tests that repeat each other, and overconfidence."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from classifier.data.held_out import HeldOut
from classifier.data.observations import Observations
from classifier.data.subtypes.binned import states
from classifier.inference.joint import joint_scores
from classifier.inference.problem import Problem
from classifier.inference.rule import Rule
from classifier.inference.solvers.simulation import drawn_subtypes
from classifier.model.designs import Design
from classifier.model.losses import of_miss_costs
from classifier.model.sensors import draw_rows
from classifier.model.study import Study
from classifier.model.uses import leading
from classifier.support.arrays import Floats, Integers

_ROWS_A_CLASS = 4_000
_MOST_PAIRED = 40


def loss_to_blanks(study: Study, design: Design, seen: Observations) -> Floats:
    """What each outcome's chance falls by, under the model itself, when it is given the rows' own blanks.

    It is reckoned for one look at every test.
    """
    random, classes = np.random.default_rng(0), len(study.classes)
    each = min(_ROWS_A_CLASS, 100_000 // classes)
    rows = np.concatenate([random.choice(np.flatnonzero(seen.truth == n), each) for n in range(classes)])
    design = design.with_sensors(study, {test: leading(use) for test, use in design.items()}).with_plan(None)
    truth, problem = seen.truth[rows], Problem.of(study, design)
    subtypes = drawn_subtypes(problem.model.subtypes, truth, random)
    drawn = [(table.scores, draw_rows(table.chances.T, subtypes, random)) for table in problem.model.tables]
    with_blanks = [
        (scores, np.where(np.isnan(seen.measured[test].values[rows]), study.test(test).no_reading, readings))
        for test, (scores, readings) in zip(design, drawn, strict=True)
    ]
    whole, blanked = (
        problem.population.tally(design, truth, problem.rule.decide(joint_scores(study.subtypes, len(rows), measured)))
        / each
        for measured in (drawn, with_blanks)
    )
    return problem.population.widened(whole - blanked)


def repetition(study: Study, seen: Observations) -> tuple[list[str], Floats]:
    """For the first tests, the share of one's variety within a class that another accounts for: 0 to 1.

    It is their mutual information given the class, over the smaller entropy, less what chance alone gives.
    """
    random = np.random.default_rng(0)
    rows = np.concatenate(
        [random.permutation(np.flatnonzero(seen.truth == n))[:1000] for n in range(len(study.classes))]
    )
    truth, names = seen.truth[rows], [*seen.values][:_MOST_PAIRED]
    codes = [_coarse(seen.measured[name].values[rows], truth, name in seen.states) for name in names]
    shares = np.eye(len(names))
    for first, second in combinations(range(len(names)), 2):
        both = (codes[first] >= 0) & (codes[second] >= 0)
        classes, x, y = truth[both], codes[first][both], codes[second][both]
        # Rows are in order of class and otherwise random, so reversing within each class breaks any link.
        shuffled = y[np.lexsort((-np.arange(len(y)), classes))]
        joint, by_chance = _entropy(classes, x, y), _entropy(classes, x, shuffled)
        most = by_chance - max(_entropy(classes, x), _entropy(classes, y))
        shares[first, second] = shares[second, first] = np.clip((by_chance - joint) / most, 0, 1) if most > 0.05 else 0
    return names, shares


def _coarse(values: Floats, truth: Integers, discrete: bool) -> Integers:
    """States as they are, or each class's own quartiles."""
    codes, known = np.full(len(values), -1), ~np.isnan(values)
    for n in np.unique(truth[known]):
        rows = known & (truth == n)
        codes[rows] = (
            values[rows] if discrete else np.searchsorted(np.quantile(values[rows], [0.25, 0.5, 0.75]), values[rows])
        )
    return codes


def _entropy(*codes: Integers) -> float:
    counts = np.unique(sum((each * 512**place for place, each in enumerate(codes)), np.int64(0)), return_counts=True)[1]
    return float(-(counts / counts.sum() * np.log(counts / counts.sum())).sum()) if len(codes[0]) else 0


@dataclass(frozen=True, eq=False)
class Calibration:
    """By band of stated confidence, with classes weighted by their priors."""

    stated: Floats
    right: Floats
    rows: Floats


def calibration(study: Study, design: Design, held: HeldOut) -> Calibration:
    part = slice(None, None, 1 + held.size // 200_000)
    truth, scores = held.truth[part], held.scores(study, design, part)
    likeliest = Rule(study.priors, of_miss_costs(np.ones(len(study.classes))))
    # Where every class is ruled out, all tie.
    confidence = np.nan_to_num(likeliest.posteriors(scores), nan=1 / len(study.classes)).max(axis=0)
    right = likeliest.decide(scores)[truth, np.arange(len(truth))]
    weights = (study.priors / np.bincount(truth, minlength=len(study.classes)).clip(1))[truth]
    bands = np.searchsorted([0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97], confidence)
    mass, stated, correct, rows = (
        np.bincount(bands, each) for each in (weights, weights * confidence, weights * right, None)
    )
    used = rows > 0
    return Calibration(stated[used] / mass[used], correct[used] / mass[used], rows[used] * len(held.rows) / len(truth))


def joint_histograms(study: Study, first: str, second: str, of_class: str, seen: Observations) -> tuple[Floats, Floats]:
    """Of two tests within a class, the second's states by the first's: the rows' counts, and the model's chances."""
    (across, up), at = map(study.test, (first, second)), study.class_names.index(of_class)
    x, y = (states(test, seen.measured[test.name][seen.truth == at]) for test in (across, up))
    counts = np.bincount((y * across.size + x)[(x >= 0) & (y >= 0)], minlength=up.size * across.size)
    own = study.subtypes.spans[at]
    rows, columns = (study.subtype_probabilities(test)[own] for test in (up, across))
    return counts.reshape(up.size, -1).astype(float), (rows.T * study.subtypes.shares[own]) @ columns
