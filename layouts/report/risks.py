"""The main risks of a recommendation, each in a sentence or two."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.inference.screening import Screening
from classifier.model import losses
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.trade import doubt
from classifier.workspace.advice import Advice
from classifier.workspace.analysis import RECOMMENDED
from layouts import demands, formats, verdicts, words
from layouts.figures import acceptance, correlated, sensitivity

_MOST, _NOTICEABLE, _UNLIKELY = 5, 0.005, 1 / 3


def main(advice: Advice) -> list[str]:
    return [*islice(filter(None, _risks(advice)), _MOST)]


def _risks(advice: Advice) -> Iterator[str]:
    """The gravest first."""
    analysis, found = advice.analysis, advice.found
    study, design = analysis.study, found.choice.design
    yield "The search was stopped early, so a better design may have been missed." * (not found.finished)
    yield (
        verdicts.predictions(analysis.search.why_modelled) if not found.confirmation else " ".join(found.quoted.caveats)
    )
    yield _weakest(study, found.quoted)
    yield _dearest(study, found.quoted)
    if study.requirements.demanding and found.recommended and (chance := acceptance.chance(analysis)) < _UNLIKELY:
        yield f"A trial is unlikely to confirm it. Its chance in the acceptance test is {acceptance.odds(chance)}."
    if found.merit != "miss_cost" and not losses.all_alike(study) and not study.requirements.demanding:
        yield "The losses set the rule, but do not rank the designs. Another may lose less: rank by expected miss cost."
    if found.confirmation:
        yield f"The scores hold only for {words.objects(study)} like those in {study.data.files if study.data else ''}."
    else:
        low, high = np.quantile([each.accuracy for each in analysis.sweeps.redraws(design)], [0.05, 0.95])
        yield (
            f"The histograms may be off. If each is worth {study.doubt.observations:g} observations, it is right "
            f"between {formats.percent(low)} and {formats.percent(high)} of the time, nine times in ten."
        )
    if correlated.applies(analysis) and len(design) > 1:
        at, stated, result = correlated.quoted(analysis, RECOMMENDED)
        yield _fall(study, f"The tests may mislead together. With a correlation of {at:g} between them", stated, result)
    if sensitivity.has_errors(analysis, [RECOMMENDED]):
        stated, _, unknown, _ = analysis.sweeps.run(doubt.losses, design, reading=["doubt.worse"]).values()
        yield _fall(
            study, f"The sensors may fall short. With errors {study.doubt.worse:g} times as large", stated, unknown
        )
    yield "The search could not rule out every design and rule, so a slightly better one may exist." * (
        not found.exhaustive and not found.settled
    )


def _fall(study: Study, supposing: str, stated: Result, result: Result) -> str:
    wanted = study.requirements.model_copy(update={"margin": 0})  # A safety margin is there to be used up.
    if not requirements.missed(wanted, stated) and (missed := requirements.missed(wanted, result)):
        given = demands.as_share(measure := missed[0].measure, demands.rate(study.requirements, measure, result))
        return f"{supposing}, it gives {given} where {demands.in_words(study, missed[0])} is required."
    if stated.accuracy - result.accuracy < _NOTICEABLE:
        return ""
    return f"{supposing}, it is right {formats.percent(result.accuracy)} of the time."


def _weakest(study: Study, result: Result) -> str:
    if len(study.classes) == 2:
        found = Screening.of(result, name := sought(study), study.report.prevalence)
        alarms = f", and {formats.percent(1 - found.positive_value)} of its decisions for {name} are wrong"
        prevalence = f", where {formats.percent(found.prevalence)} of {words.objects(study)} are {name}"
        return (
            f"It misses {formats.percent(1 - found.sensitivity)} of {name}"
            + (alarms + prevalence) * (found.positive_value < 1)
            + "."
        )
    place = int(np.nanargmin(result.detection))
    if result.detection[place] > 1 - 1e-9:
        return ""
    others = np.where(np.arange(result.outcomes.shape[1]) == place, -1, result.outcomes[place])
    mistake = int(others.argmax())
    return (
        f"{result.classes[place]} is recognised least often, {formats.percent(result.detection[place])} of the time. "
        f"It is {_fate(result, mistake)} {formats.percent(others[mistake])} of the time."
    )


def _dearest(study: Study, result: Result) -> str:
    """Of more than two classes. The commonest mistake need not be the one that loses most."""
    if len(study.classes) == 2 or losses.all_alike(study) or not result.miss_cost > 0:
        return ""
    lost = np.nan_to_num(result.priors[:, None] * result.outcomes * result.stated_losses)
    truth, outcome = map(int, np.unravel_index(lost.argmax(), lost.shape))
    share = formats.percent(result.outcomes[truth, outcome])
    return (
        f"The largest part of its losses, {lost.max() / lost.sum():.0%}, comes from the "
        f"{share} of {result.classes[truth]} that is {_fate(result, outcome)}."
    )


def _fate(result: Result, outcome: int) -> str:
    return f"taken for {result.classes[outcome]}" if outcome < len(result.classes) else "left undecided"
