"""The acceptance test of a design, and a two-class design's predictive values."""

from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, Any

from classifier.inference.screening import Screening
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support.errors import StudyError, counted, listing
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import demands, formats, words
from layouts.figures.base import Figure
from layouts.tables import Table, Value

if TYPE_CHECKING:
    from classifier.trade.acceptance import Trial

_PREVALENCES = (0.001, 0.01, 0.05, 0.2, 0.5)


def _trials(analysis: Analysis, design: Any) -> list[Trial]:
    from classifier.trade.acceptance import trials

    return trials(analysis.study, analysis.quoted(design))


def verdict(analysis: Analysis, design: Any = RECOMMENDED) -> str:
    study, found = analysis.study, _trials(analysis, design)
    sure = f"with {formats.percent(study.report.confidence)} confidence"
    if impossible := [each for each in found if not each.tries]:
        aim = demands.in_words(study, impossible[0].demand)
        return f"No trial of up to {counted(study.report.most_tried, study.object_name)} can show {aim} {sure}."
    total = counted(round(sum(sum(each.objects.values()) for each in found)), study.object_name)
    aim = demands.in_words(study, found[0].demand) if len(found) == 1 else "every demand"
    passing, result = odds(chance(analysis, design)), analysis.quoted(design)
    if short := [each.demand for each in found if each.demand.gap(each.demand.measure.of(result)) < 0]:
        return (
            f"As scored, this design does not reach {demands.in_words(study, short[0])}, so no trial is likely to show "
            f"it. Its best chance is {passing}, in a trial of {total}."
        )
    return f"A trial of {total} can show {aim} {sure}. The chance that this design passes is {passing}."


def chance(analysis: Analysis, design: Any = RECOMMENDED) -> float:
    return prod(each.chance for each in _trials(analysis, design))


def odds(chance: float) -> str:
    return "less than 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _whom(study: Study, trial: Trial) -> str:
    counts = {name: round(count) for name, count in trial.objects.items()}
    if trial.demand.measure.name == "diagonal_product":
        return "Sets, of one from each class; a set fails if any of it does"
    if len(counts) == 1:
        return next(iter(counts))
    among = "other class" if trial.demand.measure.of_class else "class"
    if len({*counts.values()}) == 1:
        return f"About {next(iter(counts.values())):,} of each {among}"
    return "About " + listing((f"{counts[name]:,} {name}" for name in sorted(counts, key=lambda n: -counts[n])), most=6)


def acceptance(analysis: Analysis, design: Any = RECOMMENDED) -> Figure:
    from classifier.trade.acceptance import POWER

    study, found = analysis.study, _trials(analysis, design)
    rows: list[list[Value]] = []
    for each in found:
        aim = formats.capitalised(demands.in_words(study, each.demand))
        allowed = formats.amount(each.may_fail)
        allowed = f"A total loss of {allowed}" if each.demand.measure.name == "miss_cost" else allowed
        plan = [formats.amount(each.tries), _whom(study, each), allowed, formats.percent(each.chance)]
        rows.append([aim, *(plan if each.tries else ["", "No number will do", "", ""])])
    note = (
        f"Each line has {words.objects(study)} of its own, drawn at random. A design that only just misses the demand "
        f"passes at most {formats.percent(1 - study.report.confidence)} of the time. Each trial is the smallest that "
        f"this design passes {POWER:.0%} of the time or, failing that, its likeliest within "
        f"{study.report.most_tried:,} tries. The chances take its rates as true."
    )
    note += " The study demands nothing, so this allows half as much error again." * (not study.requirements.demanding)
    table = Table(["To show", "Try", "Of which", "May fail", "Chance to pass"], rows)
    return Figure(f"Acceptance test of {analysis.design(design)[1]}", note, table)


def predictive_values(analysis: Analysis, design: Any = "a") -> Figure:
    study = analysis.study
    if len(study.classes) != 2:
        raise StudyError("Predictive values are for a study of two classes. Read the precision of each class.")
    result, name = analysis.quoted(design), sought(study)
    chosen = Screening.of(result, name, study.report.prevalence)
    rows: list[list[Value]] = []
    for prevalence in sorted({*_PREVALENCES, chosen.prevalence}):
        found = Screening.of(result, name, prevalence)
        rates = prevalence, found.positive_value, found.negative_value
        rows.append([*map(formats.percent, rates), "The study’s" * (prevalence == chosen.prevalence)])
    note = (
        f"How often a decision for {name} is right, and one against it, if so many {words.objects(study)} truly are "
        f"{name}. Its sensitivity is {formats.percent(chosen.sensitivity)} and its specificity "
        f"{formats.percent(chosen.specificity)} throughout, since the rule stays as it is."
    )
    table = Table(["Prevalence", "Positive predictive value", "Negative predictive value", "Remark"], rows)
    return Figure(f"Predictive values of {analysis.design(design)[1]}", note, table)


KINDS: dict[str, Callable[..., Figure]] = {"acceptance": acceptance, "predictive_values": predictive_values}
