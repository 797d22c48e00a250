"""What a search found, and the choice among it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.merits import MERITS, telling
from classifier.model.settings import Requirements
from classifier.support import notebook, typed

if TYPE_CHECKING:
    import pandas as pd

NEARLY_BEST = 0.95  # With no requirement, the share of the best merit that the recommendation must reach.
MANY_FALSE_ALARMS = 0.3
_UNSEEN = 1e-3  # A relative difference that three figures do not show.
_CLOSE_MERIT, CLOSE_COST = 0.005, 1.05  # Designs within both of these are too close to call.

Reason = Literal["cheapest", "best", "value", "closest"]
Verdict = Literal["met", "missed", "undetermined"]


@dataclass(frozen=True, eq=False)
class Selection:
    """The design and rule that a search chose."""

    choice: Result
    reason: Reason
    others: tuple[Result, ...] = ()  # That would do as well, under rules of their own.
    complete: bool = True  # False if a cheaper design may have been passed over.
    open_side: tuple[Demand, ...] = ()  # Limits that the search added, where the demands left one side open.
    loosened: bool = False  # Whether those are wider than usual, since no design keeps to that.
    share: float | None = None  # Of redraws that meet the demands, if a confidence was asked for.
    held: tuple[Demand, ...] = ()  # Limits that it added, where its first choice had many false alarms.
    passed_over: Result | None = None  # That choice, if it was cheaper.
    cannot_be_held: bool = False  # Whether such limits were tried in vain.


@dataclass(frozen=True, eq=False)
class SearchResult:
    merit: str  # That ranks the designs. It is accuracy if the merit asked for is zero for all of them.
    requirements: Requirements
    front: list[Result]  # Cost and merit both rise.
    fixed_front: list[Result]  # Likewise, of the designs that make every test.
    by_size: list[Result]  # The best design for each number of tests.
    selection: Selection
    close: list[Result]
    designs: int = 0  # In the space searched.
    listable: bool = False  # Whether they were few enough to score every one.
    exhaustive: bool = False  # And whether there was work enough to settle all that came close.
    finished: bool = False
    planned: bool = False  # Whether plans were searched too. That part is never exhaustive.
    confirmation: Result | None = None  # The choice, scored on rows that played no part in choosing it.
    on_all_rows: Result | None = None  # Its held-out score as other pages give it, if there are demands to meet.

    @property
    def choice(self) -> Result:
        return self.selection.choice

    @property
    def reason(self) -> Reason:
        return self.selection.reason

    @property
    def settled(self) -> bool:
        """Whether every cheaper design was ruled out by the demands, even if the front was not settled."""
        return self.requirements.demanding and self.listable and self.finished and self.selection.complete

    @property
    def recommended(self) -> Result | None:
        """None if nothing meets the requirements; `choice` is then what comes closest."""
        return None if self.reason == "closest" else self.choice

    @property
    def quoted(self) -> Result:
        """The choice's score to quote, which never comes from rows that chose it."""
        return self.confirmation or self.choice

    @property
    def verdict(self) -> Verdict:
        """Undetermined where the rows that chose the design, those kept back, and all of them together disagree.

        A near miss on rows is undetermined too, since another design might pass on all of them.
        """
        scores = (self.choice, self.quoted, self.on_all_rows or self.choice)
        votes = {requirements.satisfied(self.requirements, each) for each in scores}
        if self.choice.modelled and requirements.within_noise(self.requirements, self.choice):
            return "undetermined"
        if votes == {True}:
            return "missed" if self.reason == "closest" else "met"
        return (
            "undetermined" if True in votes or requirements.within_noise(self.requirements, self.choice) else "missed"
        )

    @property
    def cried_wolf(self) -> list[str]:
        """Of a choice whose false alarms the search did not limit, or could limit only loosely."""
        limited = (self.selection.open_side and not self.selection.loosened) or self.selection.held
        return [] if limited else wolf_classes(self.requirements, self.quoted)

    @property
    def listed(self) -> list[Result]:
        """The front, with the choice, which requirements may have put just behind it."""
        return sorted(dict.fromkeys([*self.front, self.choice]), key=lambda each: (each.cost, signed(each, self.merit)))

    def frame(self) -> pd.DataFrame:
        """A row for each design on the front."""
        import pandas as pd

        return pd.DataFrame(
            {
                "cost": each.cost,
                "purchase_cost": each.purchase_cost,
                "use_cost": each.use_cost,
                **{name: each.merit(name) for name in MERITS},
                "exact": each.exact,
                "planned": each.design.plan is not None,
                "design": each.design,
            }
            for each in self.front
        )

    def as_dict(self) -> dict[str, Any]:
        summary = {
            name: getattr(self, name)
            for name in ("merit", "designs", "exhaustive", "finished", "planned", "reason", "verdict")
        }
        single = {name: getattr(self, name) for name in ("recommended", "choice", "confirmation")}
        listed = {name: [each.as_dict() for each in getattr(self, name)] for name in ("front", "by_size", "close")}
        return (
            summary
            | {"share": self.selection.share}
            | {name: each and each.as_dict() for name, each in single.items()}
            | listed
        )

    def __repr__(self) -> str:
        how = "exhaustive" if self.exhaustive else "not exhaustive"
        return f"SearchResult({len(self.front)} designs on the front, {how})"

    def _repr_html_(self) -> str:
        return notebook.shown(repr(self), self.frame().assign(design=[each.design.label() for each in self.front]))


def wolf_classes(wanted: Requirements, result: Result) -> list[str]:
    """The classes whose demanded detection comes with many false alarms, which nothing limits."""
    if len(wanted.least_detection) == len(result.classes):  # Which limits the false alarms too.
        return []
    unlimited = (name for name in wanted.least_detection if name not in wanted.greatest_false_alarm)
    return [name for name in unlimited if Measure("false_alarm", name).of(result) > MANY_FALSE_ALARMS]


def signed(result: Result, merit: str) -> float:
    return MERITS[merit].sign * result.merit(merit)


def close_score(result: Result, merit: str) -> float:
    """The least signed merit that is too close to a result's to call."""
    gap = min(_CLOSE_MERIT, (1 - NEARLY_BEST) * result.merit(merit))
    return signed(result, merit) - max(gap, 2 * result.merit_error(merit))


def nearly_best(best: Result, merit: str) -> float:
    """The least signed merit that will do, with no requirement."""
    return signed(best, merit) - (1 - NEARLY_BEST) * best.merit(merit)


def _better(result: Result, than: Result, merit: str) -> bool:
    return signed(result, merit) > signed(than, merit) + MERITS[merit].rounding(than.merit(merit))


def distinct(results: Sequence[Result]) -> list[Result]:
    """A design's first score is its most careful."""
    return [*{each.design: each for each in reversed(results)}.values()][::-1]


def summarise(
    wanted: Requirements, merit: str, results: Sequence[Result], selection: Selection | None = None
) -> SearchResult:
    """Of results under the stated rule. Without a selection, the choice is among them."""
    ranked = sorted(
        distinct(results),
        key=lambda each: (
            round(each.cost, 9),
            -typed.rounded(signed(each, merit), 12),
            -each.accuracy,
            len(each.design),
        ),
    )
    fixed, by_size = [each for each in ranked if not each.design.plan], dict[int, Result]()
    of_fixed = telling(merit, [each.merit(merit) for each in fixed])  # Under a capacity, only plans may earn it.
    for each in fixed:
        if _better(each, by_size.setdefault(len(each.design), each), of_fixed):
            by_size[len(each.design)] = each
    if selection is None:
        selection, rivals = Selection(*choose(wanted, merit, ranked)), ranked
    else:
        rivals = [*selection.others]
    close = [] if selection.reason == "closest" else _close(wanted, merit, rivals, selection.choice)
    front, fixed_front = rising(ranked, merit), rising(fixed, of_fixed)
    return SearchResult(
        merit, wanted, front, fixed_front, [by_size[size] for size in sorted(by_size)], selection, close
    )


def rising(ranked: Sequence[Result], merit: str) -> list[Result]:
    front: list[Result] = []
    for each in ranked:
        if not front or (_better(each, front[-1], merit) and not _same_plan(each, front[-1], merit)):
            front.append(each)
    return front


def _same_plan(result: Result, last: Result, merit: str) -> bool:
    """A slightly higher price may change a plan for only a handful of objects."""
    pairs = (result.cost, last.cost), (result.merit(merit), last.merit(merit))
    planned = result.design.plan and last.design.plan and dict(result.design) == dict(last.design)
    return bool(planned) and all(math.isclose(*pair, rel_tol=_UNSEEN) for pair in pairs)


def _close(wanted: Requirements, merit: str, ranked: Sequence[Result], choice: Result) -> list[Result]:
    least = close_score(choice, merit)
    close = [
        each
        for each in ranked
        if each is not choice
        and each.cost <= choice.cost * CLOSE_COST
        and signed(each, merit) >= least
        and (each.cost <= choice.cost or _better(each, choice, merit))
        and requirements.satisfied(wanted, each)
    ]
    # Designs that would be shown alike are listed once, and not at all if they are like the choice.
    alike = {(each.cost, typed.rounded(each.merit(merit), 3)): each for each in reversed([choice, *close])}
    close = [each for each in close if each in alike.values()]
    # The cheapest always stays, since it is the one that a board will ask about.
    return close[:1] + sorted(close[1:], key=lambda each: -signed(each, merit))[:4]


def choose(wanted: Requirements, merit: str, ranked: Sequence[Result]) -> tuple[Result, Reason]:
    """`ranked` is in order of cost, the better first."""
    affordable = [each for each in ranked if requirements.permitted(wanted, each)]
    if not affordable:
        return ranked[0], "closest"
    if wanted.demanding:
        margins = [min(requirements.result_margin(wanted, each), 0) for each in affordable]
        least = max(margins) * (1 + 1e-12)  # Rounding is no reason to pay more.
        choice = next(each for each, margin in zip(affordable, margins, strict=True) if margin >= least)
        return choice, "cheapest" if requirements.satisfied(wanted, choice) else "closest"
    best = max(affordable, key=lambda each: signed(each, merit))
    if telling(merit, best.merit(merit)) != merit:
        return max(affordable, key=lambda each: each.accuracy), "best"
    # On real rows, a gain within the noise is no reason to pay more.
    least = signed(best, merit) - (
        MERITS[merit].rounding(best.merit(merit)) if best.modelled else best.merit_error(merit)
    )
    if wanted.budget is None:
        least = min(least, nearly_best(best, merit))
    choice = next(each for each in affordable if signed(each, merit) >= least)
    return choice, "value" if wanted.budget is None else "best"
