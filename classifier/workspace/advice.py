"""What a report recommends, and the alternatives that a board will ask about."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.trade.search.result import SearchResult

if TYPE_CHECKING:
    from classifier.workspace.analysis import Analysis

STURDY, FRAIL = 0.9, 0.5  # Shares of redraws: that a sturdy design passes, and below which none is recommended over it.
RECOMMENDED, CLOSEST = "Recommended", "Closest"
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
        """The one whose search's choice is recommended. A frail design gives way to a sturdy one, if there is one."""
        frail = self.stated.study.requirements.confidence is None and (self.share or 0) < FRAIL
        return self.sturdy if frail and self.sturdy and self.sturdy.search.result().verdict == "met" else self.stated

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
        return self._with_confidence(STURDY) if wanted and (found.requirements.confidence or 0) < STURDY else None

    @cached_property
    def options(self) -> list[Option]:
        """The recommendation first. A design that fills several roles is listed once."""
        found, roles = self.found, dict[Design, list[str]]()
        for role, design in ((RECOMMENDED if found.recommended else CLOSEST, found.choice.design), *self._others()):
            if design and (design in roles or len(roles) < _MOST_OPTIONS):
                roles.setdefault(design, []).append(role)
        return [Option(tuple(names), self.scored(design), self._share(design)) for design, names in roles.items()]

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
            plain = self._with_confidence(None).search.result() if found.requirements.confidence else found
            others += [("Cheapest", plain.choice.design)] if plain.recommended else []
            sturdiest = (self.sturdy or self.stated).search.result().choice.design
            share = self._share(sturdiest) or 0
            others += [("Sturdy" if share >= STURDY else "Sturdiest", sturdiest)] * (
                share >= STURDY or share > (self.share or 0)
            )
        else:
            cheaper = [each for each in found.front if each.cost <= _CHEAPER * found.choice.cost < found.choice.cost]
            others += [("Cheaper", each.design) for each in cheaper[-1:]]
        others += [("Best", each.design) for each in found.front[-1:]]
        return others + [(f"Yours: {side.name}", side.design) for side in self.stated.sides.distinct]

    def _share(self, design: Design) -> float | None:
        return self.stated.sweeps.passing_share(design) if self.stated.study.requirements.demanding else None

    def _with_confidence(self, confidence: float | None) -> Analysis:
        study = self.stated.study
        wanted = study.requirements.model_copy(update={"confidence": confidence})
        return self.stated.of_study(study.model_copy(update={"requirements": wanted}))
