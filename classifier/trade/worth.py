"""What each test is worth to a design."""

from collections.abc import Callable
from dataclasses import dataclass

from classifier.inference.problem import Budget, Problem
from classifier.inference.result import Result
from classifier.inference.solvers import choice
from classifier.model import designs
from classifier.model.designs import Design, DesignLike, Uses
from classifier.model.study import Study
from classifier.model.uses import Use
from classifier.support.progress import Progress, ignore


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
    budget = Budget(exact=4e9 / count, estimate=4e9 / count, precision=2e-3)

    def scored(changed: Uses) -> Result:
        other = uses.with_sensors(study, changed)
        return score(other) if score else choice.solve(Problem.of(study, other), budget)

    found = []
    for done, (test, options) in enumerate(offers.items()):
        progress(done / len(offers))
        changes = [scored(uses | {test: use}) for use in options if use != uses.get(test)]
        dropped = scored({name: use for name, use in uses.items() if name != test}) if test in uses else None
        alone = uses.get(test) or max(changes, key=lambda each: each.accuracy).design[test]
        found.append(Worth(test, uses.get(test), scored({test: alone}), dropped, changes))
    return scored(uses), found
