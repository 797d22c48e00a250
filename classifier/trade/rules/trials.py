"""A design's joint readings, fixed once so that many rules can be tried on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference.joint import joint_scores
from classifier.inference.likelihoods import Model
from classifier.inference.requirements import Demand
from classifier.inference.solvers import halves, tilting
from classifier.inference.solvers.blocks import Blocks, relative_likelihoods
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.support.arrays import Floats, normalised

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut

_MOST_VALUES = 250_000  # Joint readings times classes, past which a sample stands for them.
_MOST_MEASUREMENTS = 100_000  # Of rows.


@dataclass(frozen=True, eq=False)
class Trials:
    """Arrays are classes by joint readings."""

    chances: Floats  # Each class's add up to 1.
    scores: Floats
    draws: float  # For each class. Infinite if every joint reading is here.

    @classmethod
    def of_model(cls, classes: Sequence[str], model: Model, asked: Sequence[Demand] = ()) -> Trials:
        """A sample also reaches any rare errors that are asked about."""
        count = len(classes)
        if math.prod(halves.sizes(model)) * max(count, model.subtypes.size / 4) <= _MOST_VALUES:
            return cls(*halves.whole(model), math.inf)
        rare = tilting.classes_at_stake(classes, [each for each in asked if each.allowance < tilting.RARE])
        sources = tilting.sources(model, tilting.pairs(model, *rare))
        width = sources.subtypes.classes
        draws = 2 ** int(math.log2(max(256, _MOST_VALUES / count / min(width, 10))))
        readings = sources.draw(np.full(width, draws), 2, np.array([0]))
        measured = zip((each.scores for each in model.tables), readings, strict=True)
        scores = joint_scores(model.subtypes, width * draws, measured)
        drawn = sources.scores(readings, width * draws) if width > count else scores
        # Each draw counts for every class, by that class's share of its likelihood.
        likelihoods = relative_likelihoods(drawn)
        return cls(normalised(likelihoods[:count] / likelihoods.sum(axis=0)), scores, draws)

    @classmethod
    def of_rows(cls, study: Study, design: Design, rows: HeldOut) -> Trials:
        part = slice(None, None, 1 + rows.size // _MOST_MEASUREMENTS)
        belongs = np.arange(len(study.classes))[:, None] == rows.truth[part]
        fewest = np.bincount(rows.seen.truth[rows.rows]).min()
        return cls(normalised(belongs), rows.scores(study, design, part), float(fewest))

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks.of(self.chances, self.scores)

    def error(self, rate: float) -> float:
        """About the standard error of a rate of this size. Tilted draws keep a rare one's in proportion."""
        return min(math.sqrt(min(rate, 0.5) / self.draws), rate / 4)
