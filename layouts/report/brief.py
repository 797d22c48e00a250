"""Page one: what a board needs in order to decide."""

import re

from classifier.inference import requirements
from classifier.inference.result import Result
from classifier.inference.screening import Screening
from classifier.model.merits import MERITS
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support.errors import counted, listing
from classifier.trade.search.result import nearly_best, signed
from classifier.workspace.advice import FRAIL, STURDY, Advice
from classifier.workspace.analysis import Analysis
from layouts import formats, plans, rules, verdicts, words
from layouts.report import alternatives, risks, standings
from layouts.report.blocks import Blocks, Paragraph

_LONGEST_LABEL = 420


def brief(analysis: Analysis) -> Blocks:
    study, advice = analysis.study, analysis.advice
    yield Paragraph("The question", role="heading")
    yield Paragraph(words.question(study))
    yield Paragraph("Recommendation", role="heading")
    yield Paragraph(headline(advice), lead=True)
    yield from map(Paragraph, filter(None, [_use(advice), verdicts.held_down(study, advice.found), _reason(advice)]))
    yield alternatives.table(advice)
    yield from standings.table(advice)
    yield Paragraph("Main risks", role="heading")
    yield from (Paragraph(each, role="point") for each in risks.main(advice))


def headline(advice: Advice) -> str:
    study, found = advice.stated.study, advice.found
    if found.verdict != "met":
        warning = verdicts.crying_wolf(study, found) if found.cried_wolf else ""
        verdict = verdicts.recommendation(study, found, _performance(study, found.quoted))
        return " ".join(filter(None, [verdict, warning, _yours_that_pass(advice)]))
    quoted, share = found.quoted, advice.options[0].share
    verdict = f"{verdicts.action(study)} {verdicts.bought(study, quoted.design)} for {verdicts.cost(study, quoted)}"
    verdict += f", {_performance(study, quoted)}: {verdicts.why(found)}"
    sturdy = found.requirements.confidence and found.selection.share is not None
    if sturdy:
        verdict += " even if the study’s figures are somewhat off"
    verdict += verdicts.added_limits(found, ",")
    verdicts_on_each = [line[2] for line in standings.of_option(study, advice.options[0])]
    remarks = [
        f"It does so only by {verdicts.false_alarms(study, found.requirements, found.quoted)}."
        if found.cried_wolf
        else "",
        "The rows are too few to be sure." * bool(found.confirmation and standings.UNDETERMINED in verdicts_on_each),
        "It has little to spare, and will probably miss them if the study’s figures are a little off."
        * (not sturdy and share is not None and share < FRAIL),
    ]
    return " ".join(filter(None, [f"{verdict}.", *remarks]))


def _yours_that_pass(advice: Advice) -> str:
    """The search among plans is a heuristic, and tries none in stages."""
    wanted = advice.found.requirements
    passing = [
        side.name
        for side in advice.stated.sides.distinct
        if side.design.plan and requirements.satisfied(wanted, advice.scored(side.design))
    ]
    missed = advice.found.verdict == "missed" and not requirements.satisfied(wanted, advice.found.quoted)
    return f"But your own plan does meet the demands: {listing(passing)}." * bool(passing and missed)


def _performance(study: Study, result: Result) -> str:
    """With a rare class, a rule that always says no is nearly always right."""
    undecided = f", leaving {formats.percent(result.undecided_share)} undecided" * (result.undecided_share >= 0.0005)
    if len(study.classes) != 2:
        return f"right {formats.percent(result.accuracy)} of the time{undecided}"
    found = Screening.of(result, name := sought(study))
    [other] = {*study.class_names} - {name}
    sensitivity, specificity = map(formats.percent, (found.sensitivity, found.specificity))
    return f"right on {sensitivity} of {name} and {specificity} of {other}{undecided}"


def _reason(advice: Advice) -> str:
    study, plain = advice.stated.study, advice.stated.search.result()
    if advice.analysis is not advice.stated:
        meets = "only just meets the requirements" + ", if at all" * (plain.verdict != "met")
        return (
            f"A design for {formats.cost(study, plain.quoted.cost)} {meets}: it passes "
            f"{formats.percent(advice.share or 0)} of the redraws below. {_price_of_sturdiness(advice)}"
        ).strip()
    if advice.sturdy and not advice.found_sturdy:
        within = " within the limits" * study.requirements.limiting
        return f"No design was found{within} that passes {STURDY:.0%} of the redraws below."
    if not study.requirements.demanding:
        return (
            f"The study demands no level of performance, so designs are ranked by {alternatives.defined(plain.merit)}"
        )
    return ""


def _price_of_sturdiness(advice: Advice) -> str:
    """A rule that guards the demands may do so at the other classes' expense."""
    merit, plain, sturdy = advice.found.merit, advice.stated.search.result().quoted, advice.found.quoted
    if signed(sturdy, merit) >= nearly_best(plain, merit):
        return ""
    values = " against ".join(alternatives.merit_of(each, merit) for each in (sturdy, plain))
    return f"The recommended design pays for its margin with a worse {MERITS[merit].label.lower()}, {values}."


def _use(advice: Advice) -> str:
    study, quoted = advice.stated.study, advice.found.quoted
    design = quoted.design
    named = alternatives.tests_of(study, design)
    named = named if len(named) <= _LONGEST_LABEL else f"{counted(len(design), 'test')}, listed in the next section"
    parts = [f"It uses {'these sensors. ' * words.has_sensors(study)}{named}."]
    parts += [f"×{count} means {count} looks with one sensor." for count in re.findall(r"×(\d+)", named)[:1]]
    if design.plan:
        parts.append(f"It tests only as far as is needed: {plans.order(advice.analysis, quoted)}.")
    if quoted.use_cost and study.volume != 1:
        volume = f"{formats.amount(study.volume)} {words.objects(study)}"
        parts.append(f"The cost covers {volume}, at {plans.for_each(study, quoted.use_cost)}.")
    return " ".join([*parts, rules.in_words(study, design) or rules.stated_in_words(study)])
