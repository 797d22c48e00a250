"""The cheapest design and rule that meet the demands in enough of the redraws.

The demands are raised by what the last answer's redraws lost, and searched for again, until an answer passes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from classifier.inference import requirements
from classifier.inference.requirements import Demand
from classifier.inference.result import Population
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.arrays import Floats
from classifier.support.progress import Progress
from classifier.trade import doubt
from classifier.trade.rules import one_sided
from classifier.trade.search.result import Selection

_MOST_ROUNDS = 6
_GREATEST_STEP = 0.7  # Of the error that a demand still allows.
_BOLDER, _WARIER = 0.9, 1.04  # Factors on the spare, after an answer that passes and after one that does not.


def select(
    study: Study,
    wanted: Requirements,
    meet: Callable[[Requirements], Selection],
    progress: Progress,
    limits: Sequence[Demand] = (),
) -> Selection:
    """Any further limits, which `meet` aims at, bind a design as stated and not in its redraws."""
    assert wanted.confidence is not None
    plain, tried = requirements.without_margin(wanted), list[Selection]()
    spares = lowest = np.full(len(plain), float(wanted.margin))
    allowances = np.array([each.allowance for each in plain])
    open_side = one_sided.open_side(Population.of(study), wanted) if wanted.tune else ()
    for _ in range(_MOST_ROUNDS):
        selection = meet(_raised(wanted, plain, spares))
        passed = [each.choice.cost for each in tried if each.reason != "closest"]
        if passed and (selection.reason == "closest" or selection.choice.cost >= min(passed)):
            if tried[-1].reason == "closest":
                break
            spares = np.maximum(_BOLDER * spares, wanted.margin)
            continue
        held = requirements.all_met((*limits, *selection.open_side), selection.choice)
        if tried and not held:
            spares = (spares + lowest) / 2
            continue
        gaps = doubt.gaps(plain, doubt.redraws(study, selection.choice.design, progress))
        share = float((gaps >= 0).all(axis=0).mean())
        blind = any(each.shortfall(each.of(selection.choice)) > one_sided.BLIND for each in open_side)
        passes = share >= wanted.confidence and requirements.satisfied(wanted, selection.choice) and held
        tried.append(
            replace(
                selection,
                reason="cheapest" if passes else "closest",
                share=0 if blind else share,
                others=(),
                complete=False,
            )
        )
        if selection.reason == "closest" and (passes or len(tried) == 1 or np.allclose(spares, lowest, atol=1e-3)):
            break
        achieved = np.array([each.gap(each.measure.of(selection.choice)) for each in plain])
        needed = _needed(gaps - achieved[:, None], wanted.confidence)
        if selection.reason == "closest":
            spares = (spares + lowest) / 2
        else:
            # A better design loses less in its redraws, and only a rule that reads nothing is never wrong.
            most = spares + _GREATEST_STEP * (allowances - spares)
            lowest, spares = spares, np.minimum(needed * (_BOLDER if passes else _WARIER), most).clip(wanted.margin)
    return max(tried, key=lambda each: (math.inf if each.reason != "closest" else each.share or 0, -each.choice.cost))


def _needed(moves: Floats, confidence: float) -> Floats:
    """The spare on each demand that covers enough redraws at once. Each gets the same rank of its own moves."""
    ordered = np.sort(moves, axis=1).T
    covering = (spare for spare in ordered[::-1] if (moves >= spare[:, None]).all(axis=0).mean() >= confidence)
    return np.asarray(-next(covering))


def _raised(wanted: Requirements, plain: list[Demand], spares: Floats) -> Requirements:
    raised = (
        replace(each, bound=max(0, each.bound + each.measure.sign * float(spare)))
        for each, spare in zip(plain, spares, strict=True)
    )
    return requirements.with_demands(wanted.model_copy(update={"margin": 0}), raised)
