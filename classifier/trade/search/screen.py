"""Ruling designs out without tuning them.

Any tangent proves something of every design: if its own rule leaves it below zero, no rule can meet the aim.
"""

import numpy as np

from classifier.inference.solvers import tilting
from classifier.support.arrays import Floats, Integers
from classifier.trade.rules.criteria import Tangent
from classifier.trade.rules.tuning import Aim
from classifier.trade.search import beam, rough
from classifier.trade.search.candidates import Candidates
from classifier.trade.search.sample import Sample
from classifier.trade.search.scorer import Scorer

_DRAWS = (128, 1024, 8192, 65536)  # For each class, in turn.
_STEP_WORK, _BEAM_WORK = 1e9, 1.5e9  # In products of odds.
_ERRORS, _ROW_ERRORS = 3.0, 0.5  # Standard errors allowed. Rows are the very ones that are tuned on.


class Screen:
    def __init__(self, scorer: Scorer, aim: Aim) -> None:
        self._scorer, self._modelled = scorer, not scorer.memory.choosing
        rare = [each for each in aim.demands if each.allowance < tilting.RARE and self._modelled]
        leaning = tilting.pairs(scorer.space.every, *tilting.classes_at_stake(scorer.study.class_names, rare))
        self._leaning = [*dict.fromkeys((min(pair), max(pair)) for pair in leaning)]
        self._samples: dict[int, Sample] = {}

    def _sample(self, draws: int) -> Sample:
        if draws not in self._samples:
            self._samples[draws] = self._scorer.draw(draws, 20 + len(self._samples), False, self._leaning)
        return self._samples[draws]

    def _slacks(self, rows: Integers, proof: Tangent, draws: int) -> tuple[Floats, Floats]:
        """The most that each design's least slack can be, as the sample has it; and how far off that may be."""
        effects = self._scorer.space.effects[rows]
        risk, error = rough.risks(self._sample(draws), effects, proof.weights, self._modelled, self._scorer.progress)
        return proof.constant - risk, (_ERRORS if self._modelled else _ROW_ERRORS) * error + 1e-4 * (1 + risk)

    def bounds(self, rows: Integers, proof: Tangent, floor: float = 0) -> tuple[Floats, Floats]:
        """Each design's likely slack and its upper bound. Those that straddle a floor get larger samples."""
        order, sources = np.lexsort(rows.T[::-1]), len(self._scorer.study.classes) + len(self._leaning)
        work = sources * (self._scorer.space.every.subtypes.size + len(self._leaning))
        slacks, errors = np.empty(len(rows)), np.empty(len(rows))
        for draws in _DRAWS if self._modelled else _DRAWS[:1]:
            # A larger sample is worth its making only if it could spare several tunings.
            if draws != _DRAWS[0] and (len(order) < draws / 4000 or len(order) * draws * work > _STEP_WORK):
                break
            slacks[order], errors[order] = self._slacks(rows[order], proof, draws)
            order = order[np.abs(slacks[order] - floor) <= errors[order]]
            if not len(order):
                break
        return slacks, slacks + errors

    def explored(self, seeds: Integers, proof: Tangent) -> Integers:
        """For a space too large to list: the designs that a beam finds to have most slack for their cost."""
        space, work = self._scorer.space, self._scorer.draw_work
        sweep = len(space.options) * len(space.choices)
        draws = int(np.clip(_BEAM_WORK / (sweep * work), 32, 2048))

        def score(rows: Integers, quickest: Integers) -> Candidates:
            slacks = self._slacks(quickest, proof, draws)[0]
            return Candidates(self._scorer.study, rows, space.costs(rows), slacks[:, None, None], draws)

        affordable = _BEAM_WORK / max(draws * work, self._scorer.least_work)
        width = int(np.clip(affordable / sweep, 1, 6))
        # Slack beyond a little is worth no more, so the beam stops at about the cost that will do.
        *_, pool = beam.explore(
            space,
            seeds,
            score,
            lambda pool: [pool.measures.ravel().clip(max=0.1)],
            width,
            max(affordable, 20 * len(space.options)),
        )
        return pool.rows
