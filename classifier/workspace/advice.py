"""What a report recommends, and the alternatives that a board will ask about."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.trade.search.result import SearchResult

if TYPE_CHECKING:
    from classifier.workspace.analysis import Analysis

STURDY, FRAIL = 0.9, 0.5  # Shares of redraws: that a sturdy design passes, and below which none is recommended over it.
RECOMMENDED, CLOSEST = "Recommended", "Closest"
_STURDIER = 0.1  # More of the redraws, for a design that is not sturdy to be worth listing.
_CHEAPER, _MOST_OPTIONS = 0.5, 4  # The first is a share of the recommendation's cost.


@dataclass(frozen=True, eq=False)
class Option:
    roles: tuple[str, ...]
    result: Result
    share: float | None  # Of redraws passed, if the study has demands.


@dataclass(frozen=True, eq=False)
class Advice:
    stated: Analysis

    @cached_property
    def analysis(self) -> Analysis:
        """The one whose search's choice is recommended. A frail or unproven design gives way to a sturdy one."""
        doubtful = (self.share or 0) < FRAIL or self.stated.search.result().verdict == "undetermined"
        if doubtful and self.stated.study.requirements.confidence is None and self.sturdy and self.found_sturdy:
            found = self.sturdy.search.result()
            return self.sturdy if found.verdict == "met" and not found.cried_wolf else self.stated
        return self.stated

    @property
    def found_sturdy(self) -> bool:
        """A search that ran out of time has a choice too, but never tried its redraws."""
        found = self.sturdy and self.sturdy.search.result()
        return bool(found and found.recommended and (found.selection.share or 0) >= STURDY)

    @property
    def found(self) -> SearchResult:
        return self.analysis.search.result()

    @cached_property
    def share(self) -> float | None:
        """Of redraws that the choice under the stated requirements passes."""
        return self._share(self.stated.search.result().choice.design)

    @cached_property
    def sturdy(self) -> Analysis | None:
        """None if there is no call for another search."""
        found = self.stated.search.result()
        wanted = self.share is not None and self.share < STURDY and found.recommended and found.finished
        if not wanted or (found.requirements.confidence or 0) >= STURDY:
            return None
        return self._requiring(confidence=STURDY)

    @cached_property
    def options(self) -> list[Option]:
        """The recommendation first. A design that fills several roles is listed once."""
        found, roles = self.found, dict[Design, list[str]]()
        for role, design in ((RECOMMENDED if found.recommended else CLOSEST, found.choice.design), *self._others()):
            listed = next((each for each in roles if self._alike(each, design)), design)
            if design and (listed in roles or len(roles) < _MOST_OPTIONS):
                roles.setdefault(listed, []).append(role)
        return [Option(tuple(names), self.scored(design), self._share(design)) for design, names in roles.items()]

    def _alike(self, first: Design, second: Design) -> bool:
        """Plans at other prices, or by other rules, may do just the same."""
        if not (first.plan and second.plan and dict(first) == dict(second)):
            return False
        one, other = self.scored(first), self.scored(second)
        return math.isclose(one.cost, other.cost) and np.allclose(one.outcomes, other.outcomes, atol=0, equal_nan=True)

    def scored(self, design: Design) -> Result:
        """As the recommendation is: on the rows that were kept back from the search, if any were."""
        found, rows = self.found, self.stated.tables.rows.scoring(design)
        if design == found.choice.design:
            return found.quoted
        if found.confirmation and rows:
            return rows.parts[1].result(self.stated.study, design)
        return self.stated.scores.headline(design) if found.confirmation else self.stated.scores.predicted(design)

    def _others(self) -> list[tuple[str, Design]]:
        found, others = self.stated.search.result(), list[tuple[str, Design]]()
        if found.requirements.demanding:
            plain = self._requiring(confidence=None).search.result() if found.requirements.confidence else found
            # A sturdy design may cost no more, where it was allowed more errors on a side that the demands leave open.
            cheapest = plain.choice.cost < self.found.choice.cost or plain.choice.design == self.found.choice.design
            others += [("Cheapest" if cheapest else "Frailer", plain.choice.design)] if plain.recommended else []
            sturdiest = (self.sturdy or self.stated).search.result().choice.design
            share = self._share(sturdiest) or 0
            others += [("Sturdy" if share >= STURDY else "Sturdiest", sturdiest)] * (
                share >= STURDY or share > (self.share or 0) + _STURDIER
            )
        else:
            cheaper = [each for each in found.front if each.cost <= _CHEAPER * found.choice.cost < found.choice.cost]
            others += [("Cheaper", each.design) for each in cheaper[-1:]]
        others += [("Best", self._suited(each)) for each in found.front[-1:]]
        return others + [(f"Yours: {side.name}", side.design) for side in self.stated.sides.distinct]

    def _suited(self, best: Result) -> Design:
        """The front's rule is not tuned, and would make the best sensors seem to fail where cheaper ones pass."""
        wanted = self.stated.study.requirements
        rates = wanted.least_detection or wanted.greatest_false_alarm
        rationed = wanted.capacity and best.design.plan  # No fixed design could have its sensors.
        if rationed or not (wanted.tune and rates and any(requirements.missed(wanted, best))):
            return best.design
        return self.stated.search.tuned(self.stated.search.result().fixed_front[-1].design) or best.design

    def _share(self, design: Design) -> float | None:
        return self.stated.sweeps.passing_share(design) if self.stated.study.requirements.demanding else None

    def _requiring(self, **changes: object) -> Analysis:
        study = self.stated.study
        wanted = study.requirements.model_copy(update=changes)
        return self.stated.of_study(study.model_copy(update={"requirements": wanted}))
