"""What each test is worth to a design."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

from classifier.inference.problem import Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice
from classifier.model import designs
from classifier.model.designs import Design, DesignLike
from classifier.model.study import Study
from classifier.model.uses import Use
from classifier.support.kernels import in_parallel
from classifier.support.progress import Progress, ignore, without_shares
from classifier.trade.variations import Variations


@dataclass(frozen=True)
class Worth:
    test: str
    use: Use | None  # In the design.
    alone: Result  # With the design's sensor, or else the best that could be added.
    dropped: Result | None
    changes: list[Result]  # The design with each other sensor for this test.


def worth(
    study: Study,
    design: DesignLike,
    progress: Progress = ignore,
    score: Callable[[Design], Result] | None = None,
) -> tuple[Result, list[Worth]]:
    """The design's result and each test's worth, with every test made. `score` replaces the model, as rows do."""
    uses = designs.resolve(study, design).with_plan(None)
    offers = {test: offered for test in study.test_names if (offered := designs.options(study, test))}
    count = sum(map(len, offers.values())) + 1
    varied = Variations(study, uses, count, without_shares(progress), work=4e9, addable=offers)

    def changed(test: str, use: Use | None) -> Result:
        design = uses.with_sensors(study, {name: each for name, each in (uses | {test: use}).items() if each})
        if score:
            return score(design)
        table = varied.known(test, study.looks(test, use)) if use else varied.unmade(test)
        return replace(varied.score({test: table}), design=design)

    def alone(test: str, use: Use) -> Result:
        design = uses.with_sensors(study, {test: use})
        return score(design) if score else choice.solve(Problem.of(study, design))

    def worth_of(test: str) -> Worth:
        progress(next(done) / len(offers))
        own = uses.get(test)
        changes = [changed(test, use) for use in offers[test] if use != own]
        best = own or max(changes, key=lambda each: each.accuracy).design[test]
        return Worth(test, own, alone(test, best), changed(test, None) if own else None, changes)

    done = itertools.count()
    return score(uses) if score else varied.score(), in_parallel(worth_of, offers)
