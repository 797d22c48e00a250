"""Trying rules on one design's trials, each chosen by the linear programme over those before it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.inference.result import Population
from classifier.support.arrays import Floats
from classifier.support.progress import Progress
from classifier.trade.rules.criteria import Criterion, Tangent
from classifier.trade.rules.programme import Programme
from classifier.trade.rules.trials import Trials

_MOST_ROUNDS = 60
_TIE_BREAK = 1e-5  # Of the stated losses, which choose among the outcomes that no demand tells apart.
_WANDERING_WORK, _MOST_WANDERING = 1e7, 600  # In the values of the trials scored, and in rules.


@dataclass(frozen=True, eq=False)
class Tried:
    losses: Floats
    outcomes: Floats


@dataclass(frozen=True, eq=False)
class Reach:
    """Limits on the least slack that any rule can give, and the tangent that proves the upper."""

    lower: float
    upper: float
    proof: Tangent


class Tuner:
    def __init__(self, population: Population, trials: Trials, progress: Progress) -> None:
        self.population, self.trials, self._progress = population, trials, progress
        self.tried: list[Tried] = []
        self.attempts = 0

    def attempt(self, weights: Floats) -> Tried:
        """Score the rule with about these weights, exactly as it would be stored."""
        self._progress()
        self.attempts += 1
        losses = as_losses(self.population, weights)[0]
        self.tried.append(Tried(losses, self.trials.blocks.outcomes(self.population.priors[:, None] * losses)))
        return self.tried[-1]

    def reach(
        self,
        elastic: Sequence[Criterion],
        firm: Sequence[Criterion] = (),
        starts: Sequence[Tangent] = (),
        *,
        hopeless: float = -math.inf,
        enough: float = math.inf,
        tolerance: float = 2e-3,
    ) -> Reach:
        """It stops as soon as the least slack is known to be hopeless, or to be enough."""
        upper, lower = math.inf, -math.inf
        guess = self.tried[-1].outcomes if self.tried else np.full(self.population.losses.shape, 0.5)
        for trial in starts or [_evenly(elastic, firm, guess)]:
            if (bound := trial.at(self.attempt(trial.weights).outcomes)) < upper:
                upper, proof = bound, trial
            if upper < hopeless:
                return Reach(lower, upper, proof)
        programme = Programme(elastic, firm, [each.outcomes for each in self.tried])
        for _ in range(_MOST_ROUNDS):
            if (solution := programme.solve()) is None:
                break
            lower = solution.slack
            if lower > enough or upper < hopeless or upper - lower < tolerance * max(1, abs(upper)):
                break
            # The multipliers swing wildly from one solution to the next, unless they are held toward the best so far.
            trial = proof.halfway_to(solution.tangent)
            programme.add(outcomes := self.attempt(trial.weights).outcomes)
            if trial.at(outcomes) < upper:
                upper, proof = trial.at(outcomes), trial
        return Reach(lower, upper, proof)

    def best(self, elastic: Sequence[Criterion], firm: Sequence[Criterion] = ()) -> tuple[Tried, float]:
        """Of the rules tried, and its least slack. One that misses a firm criterion is far behind."""
        slacks = [_least_slack(each, elastic, firm) for each in self.tried]
        return self.tried[int(np.argmax(slacks))], max(slacks)

    def wander(self, elastic: Sequence[Criterion], firm: Sequence[Criterion], enough: float) -> None:
        """With few joint readings, the programme's best is a mixture, and each of its rules may fall well short.

        This is a random search among the rules near them, until the least slack is enough.
        """
        (here, slack), random = self.best(elastic, firm), np.random.default_rng(0)
        guides = [each.losses for each in self.tried[-8:]]
        # Outcomes that no criterion tells apart move together, or the choice among them would drift at random.
        weights = np.vstack([each.tangent(here.outcomes).weights for each in (*elastic, *firm)])
        alike = np.unique(weights, axis=1, return_inverse=True)[1].ravel()
        together = (alike[:, None] == alike) / np.bincount(alike)[alike]
        for attempt in range(int(min(_MOST_WANDERING, _WANDERING_WORK / self.trials.scores.size))):
            if slack >= enough:
                return
            moved = _moved(here.losses, guides[attempt % len(guides)], random) @ together
            there = self.attempt(self.population.priors[:, None] * moved)
            if (found := _least_slack(there, elastic, firm)) >= slack:
                here, slack = there, found
            else:
                self.tried.pop()


def as_losses(population: Population, weights: Floats) -> tuple[Floats, float]:
    """A rule with about these weights, on the scale of the stated losses; and the factor that put it on that scale."""
    priors, stated = population.priors[:, None], population.losses
    weights = weights - weights.min(axis=1, keepdims=True)  # This changes no decision.
    greatest = (weights / priors).max(axis=1)
    scale = (min(greatest[greatest > 0], default=1)) * (_TIE_BREAK if greatest.all() else _TIE_BREAK**2)
    losses = weights / priors + scale * (stated / stated.max() + 1e-3 * (1 - np.eye(*weights.shape)))
    # Uneven factors near 1 keep a rule off any exact tie, which would be a coin toss.
    losses *= 1 + 2e-5 * (np.arange(1, len(priors) + 1)[:, None] * 0.618 % 1)
    factor = (priors * stated).max(axis=1).sum() / (priors * losses).max(axis=1).sum()
    return _rounded(losses * factor), float(factor)


def _moved(losses: Floats, guide: Floats, random: np.random.Generator) -> Floats:
    """Toward another rule; or with one class's misses, one outcome or some cells weighed differently."""
    (classes, outcomes), step = losses.shape, 10 ** random.uniform(-2, 0.3)
    match random.integers(5):
        case 0:
            return np.asarray(losses + step**2 * guide)
        case 1:
            chosen = np.arange(classes)[:, None] == random.integers(classes)
        case 2:
            chosen = np.arange(outcomes) == random.integers(outcomes)
        case 3:
            some = (random.random(losses.shape) < 0.3) & (losses > 0)
            return np.asarray(losses + step / 4 * some * losses.max(axis=1, keepdims=True))
        case _:
            return np.asarray(losses * np.exp(step * random.normal(size=losses.shape)))
    return np.asarray(losses * np.exp(step * random.normal() * chosen))


def _least_slack(tried: Tried, elastic: Sequence[Criterion], firm: Sequence[Criterion]) -> float:
    missed = min((each.slack(tried.outcomes) for each in firm), default=0)
    return min(each.slack(tried.outcomes) for each in elastic) if missed >= 0 else -1e30 * (1 - missed)


def _evenly(elastic: Sequence[Criterion], firm: Sequence[Criterion], outcomes: Floats) -> Tangent:
    tangents = [each.tangent(outcomes) for each in (*elastic, *firm)]
    weights = np.sum([each.weights for each in tangents], axis=0)
    return Tangent(sum(each.constant for each in tangents) / len(elastic), weights / len(elastic))


def _rounded(values: Floats) -> Floats:
    """To ten figures, which a study file holds exactly, and which keep the tie-break."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.asarray(np.array([float(f"{value:.10g}") for value in distinct.tolist()])[places])
