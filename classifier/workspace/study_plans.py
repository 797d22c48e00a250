"""Plans for a study's compared designs, scored on its rows where those will serve."""

from collections.abc import Callable
from dataclasses import dataclass, field

from classifier.inference.result import Result
from classifier.model.designs import Design
from classifier.model.settings import Requirements
from classifier.model.study import Study
from classifier.support.progress import Progress, StoppedError, without_shares
from classifier.trade.plans import planning, prices
from classifier.trade.plans.planning import QUICK_TRIALS, QUICK_WORK
from classifier.trade.plans.steering import Score
from classifier.trade.search.result import rising
from classifier.workspace import cache
from classifier.workspace.analysis import Analysis
from classifier.workspace.effort import Effort


@dataclass(frozen=True, eq=False)
class Fronts:
    """One design's plans at a range of prices, and the best of the designs that make every test."""

    plans: list[Result] = field(default_factory=list)
    fixed: list[Result] = field(default_factory=list)
    finished: bool = False


def score(analysis: Analysis, design: Design) -> Score | None:
    rows = analysis.tables.rows.scoring(design)
    return planning.on_rows(analysis.study, rows, without_shares(analysis.effort.progress)) if rows else None


def steerable(analysis: Analysis, design: Design) -> Design:
    """For work that makes many plans. Each fold of the rows needs its own, so there they are rough."""
    own = prices.plan_of(analysis.study, design)
    rough = analysis.tables.rows.scoring(design) and planning.work(analysis.study, design.with_plan(own)) > QUICK_WORK
    return design.with_plan(own.changed(trials=min(own.trials, QUICK_TRIALS)) if rough else own)


def _swept(analysis: Analysis, design: Design) -> Design:
    """Without all that the front does not depend on."""
    return design.with_plan(prices.plan_of(analysis.study, steerable(analysis, design)).changed(price=0, tolls={}))


def _without_demands(study: Study) -> Study:
    kept = {
        name: getattr(study.requirements, name) for name in ("merit", "limits", "forced", "barred_suites", "combine")
    }
    return study.model_copy(update={"requirements": Requirements(**kept, plans=False)})


def fronts_key(analysis: Analysis, design: Design) -> str:
    wanted = _without_demands(analysis.study).requirements
    return analysis.remembered.key("plans", _swept(analysis, design), wanted, analysis.study.requirements.capacity)


def fronts(analysis: Analysis, design: Design, offer: Callable[[Fronts], None] = lambda so_far: None) -> Fronts:
    if known := cache.answers.peek(key := fronts_key(analysis, design)):
        return known  # type: ignore[no-any-return]
    progress = analysis.effort.progress

    def half(start: float) -> Progress:
        return lambda share=None: progress(share and start + share / 2)

    swept, scorer = _swept(analysis, design), score(analysis, design)
    plans = planning.front(analysis.study, swept, half(0), scorer, lambda so_far: offer(Fronts(so_far)))
    search = Analysis(_without_demands(analysis.study), analysis.tables.store, Effort(progress=half(0.5))).search
    found = search.run(lambda so_far: offer(Fronts(plans, so_far.fixed_front)))
    if not found.finished:
        raise StoppedError
    fixed = [analysis.scores.headline(each.design) if found.confirmation else each for each in found.fixed_front]
    cache.answers.put(key, whole := Fronts(plans, rising(fixed, found.merit), finished=True))
    return whole
