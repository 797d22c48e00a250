"""Page one: what a board needs in order to decide."""

import re
from collections.abc import Callable, Iterator

from classifier.inference import requirements
from classifier.inference.measures import Measure
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.inference.screening import Screening
from classifier.model import losses
from classifier.model.designs import Design
from classifier.model.merits import MERITS
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.errors import counted, listing
from classifier.trade.search.result import MANY_FALSE_ALARMS, nearly_best, signed
from classifier.workspace.advice import FRAIL, STURDY, Advice, Option
from classifier.workspace.analysis import Analysis
from layouts import demands, formats, plans, rules, verdicts, words
from layouts.figures.base import Figure
from layouts.report import risks
from layouts.report.blocks import Blocks, Paragraph
from layouts.tables import Table, Value

MET, MISSED, UNDETERMINED = "Met", "Missed", "Undetermined"
_BUDGET = "A cost of at most"
_MOST_REQUIREMENTS, _MOST_TESTS_NAMED, _LONGEST_LABEL = 8, 12, 420


def brief(analysis: Analysis) -> Blocks:
    study, advice = analysis.study, analysis.advice
    yield Paragraph("The question", role="heading")
    yield Paragraph(words.question(study))
    yield Paragraph("Recommendation", role="heading")
    yield Paragraph(headline(advice), lead=True)
    yield from map(Paragraph, filter(None, [_use(advice), _reason(advice)]))
    yield _alternatives(advice)
    yield from _requirements(advice)
    yield Paragraph("Main risks", role="heading")
    yield from (Paragraph(each, role="point") for each in risks.main(advice))


def headline(advice: Advice) -> str:
    study, found = advice.stated.study, advice.found
    if found.verdict != "met":
        return verdicts.recommendation(study, found, _performance(study, found.quoted))
    quoted, share = found.quoted, advice.options[0].share
    verdict = f"{verdicts.action(study)} {verdicts.bought(study, quoted.design)} for {verdicts.cost(study, quoted)}"
    verdict += f", {_performance(study, quoted)}: {verdicts.why(found)}"
    if warning := verdicts.crying_wolf(found):
        return f"{verdict}. {warning}"
    if found.confirmation and UNDETERMINED in (line[2] for line in _lines(study, advice.options[0])):
        return f"{verdict}, though the rows are too few to be sure of that."
    if found.requirements.confidence and found.selection.share is not None:
        return f"{verdict} even if the study’s figures are somewhat off."
    if share is not None and share < FRAIL:
        return (
            f"{verdict}. It has little to spare, and will probably miss them if the study’s figures are a little off."
        )
    return f"{verdict}."


def _performance(study: Study, result: Result) -> str:
    """With a rare class, a rule that always says no is nearly always right."""
    if len(study.classes) != 2:
        return f"right {formats.percent(result.accuracy)} of the time"
    found = Screening.of(result, name := sought(study))
    [other] = {*study.class_names} - {name}
    return (
        f"right on {formats.percent(found.sensitivity)} of {name} and {formats.percent(found.specificity)} of {other}"
    )


def _reason(advice: Advice) -> str:
    study, plain = advice.stated.study, advice.stated.search.result()
    if advice.quiet:
        return (
            f"A design for {formats.cost(study, plain.quoted.cost)} meets the requirements only by "
            f"{verdicts.false_alarms(plain)}, so this one is held to {MANY_FALSE_ALARMS:.0%} false alarms."
        )
    if advice.analysis is not advice.stated:
        meets = "only just meets the requirements" + ", if at all" * (plain.verdict != "met")
        return (
            f"A design for {formats.cost(study, plain.quoted.cost)} {meets}: it passes "
            f"{formats.percent(advice.share or 0)} of the redraws below. {_price_of_sturdiness(advice)}"
        ).strip()
    if advice.sturdy and not advice.sturdy.search.result().recommended:
        within = " within the limits" * study.requirements.limiting
        return f"No design was found{within} that passes {STURDY:.0%} of the redraws below."
    if not study.requirements.demanding:
        return f"The study demands no level of performance, so designs are ranked by {_defined(plain.merit)}"
    return ""


def _price_of_sturdiness(advice: Advice) -> str:
    """A rule that guards the demands may do so at the other classes' expense."""
    merit, plain, sturdy = advice.found.merit, advice.stated.search.result().quoted, advice.found.quoted
    if signed(sturdy, merit) >= nearly_best(plain, merit):
        return ""
    values = " against ".join(_merit(each, merit) for each in (sturdy, plain))
    return f"The recommended design pays for its margin with a worse {MERITS[merit].label.lower()}, {values}."


def _merit(result: Result, name: str) -> str:
    value = result.merit(name)
    return formats.numeral(value, formats.amount(typed.rounded(value, 3)) if value > 1 else formats.merit_value(value))


def _defined(merit: str) -> str:
    meaning = MERITS[merit].meaning
    return f"{MERITS[merit].label.lower()}: {meaning[0].lower()}{meaning[1:]}"


def _use(advice: Advice) -> str:
    study, quoted = advice.stated.study, advice.found.quoted
    design = quoted.design
    named = _named(study, design)
    named = named if len(named) <= _LONGEST_LABEL else f"{counted(len(design), 'test')}, listed in the next section"
    parts = [f"It uses {'these sensors. ' * words.has_sensors(study)}{named}."]
    parts += [f"×{count} means {count} looks with one sensor." for count in re.findall(r"×(\d+)", named)[:1]]
    if design.plan:
        parts.append(f"It tests only as far as is needed: {plans.order(advice.analysis, quoted)}.")
    if quoted.use_cost and study.volume != 1:
        volume = f"{formats.amount(study.volume)} {words.objects(study)}"
        parts.append(f"The cost covers {volume}, at {plans.for_each(study, quoted.use_cost)}.")
    return " ".join([*parts, rules.in_words(study, design) or rules.stated_in_words(study)])


def _standing(demand: Demand, result: Result) -> str:
    if not result.exact and requirements.straddled([demand], result):
        return UNDETERMINED
    return MET if demand.gap(demand.measure.of(result)) >= 0 else MISSED


def _lines(study: Study, option: Option) -> Iterator[tuple[str, Value, str]]:
    """Each requirement, what the design gives, and the verdict."""
    wanted, result = study.requirements, option.result
    for each in requirements.demands(wanted):
        spare = f", with {demands.as_share(each.measure, f'{each.spare:g}')} to spare" * bool(each.spare)
        given = demands.as_share(each.measure, demands.rate(wanted, each.measure, result))
        given = formats.numeral(each.measure.of(result), given) if result.exact else given
        yield formats.capitalised(demands.in_words(study, each)) + spare, given, _standing(each, result)
    if wanted.confidence and option.share is not None:
        verdict = MET if option.share >= wanted.confidence else MISSED
        yield f"Passing {formats.percent(wanted.confidence)} of redraws", formats.percent(option.share), verdict
    if wanted.budget is not None:
        verdict = MET if requirements.affordable(wanted, result.cost) else MISSED
        yield f"{_BUDGET} {formats.cost(study, wanted.budget)}", formats.amount(result.cost), verdict
    over = {(each.name, each.is_capacity) for each in requirements.overruns(wanted, result)}
    for name, limit in wanted.limits.items():
        amount = formats.amount(result.resources.get(name, 0))
        yield f"{name} of at most {formats.amount(limit)}", amount, MISSED if (name, False) in over else MET
    for suite, most in wanted.capacity.items():
        aim = f"At most {formats.percent(most)} of {words.objects(study)} sent to {suite}"
        yield aim, formats.percent(result.loads.get(suite, 0)), MISSED if (suite, True) in over else MET
    for test, how in wanted.forced.items():
        used = test in result.design
        aim = f"{test} {'is required' if how == 'in' else 'is left out'}"
        yield aim, "Used" if used else "Not used", MET if used == (how == "in") else MISSED
    for suite in wanted.barred_suites:
        used = suite in result.design.costs.of_suites
        yield f"Nothing from {suite}", "Used" if used else "Not used", MISSED if used else MET


def _overall(study: Study, option: Option) -> str:
    lines = [*_lines(study, option)]
    found = [verdict for *_, verdict in lines]
    if [aim.startswith(_BUDGET) for aim, _, verdict in lines if verdict != MET] == [True]:
        return "Over budget"
    for verdict in (each for each in (MISSED, UNDETERMINED) if each in found):
        return f"{found.count(verdict)} of {len(found)} {verdict.lower()}" if found[1:] else verdict
    return "All met" if found[1:] else MET


def _requirements(advice: Advice) -> Iterator[Figure]:
    lines = [*_lines(advice.stated.study, advice.options[0])]
    if len(lines) > _MOST_REQUIREMENTS:
        lines.sort(key=lambda line: (MISSED, UNDETERMINED, MET).index(line[2]))
        rest = [verdict for *_, verdict in lines[_MOST_REQUIREMENTS - 1 :]]
        lines[_MOST_REQUIREMENTS - 1 :] = [(f"{len(rest)} more, in the appendix", "", f"{rest.count(MET)} met")]
    note = "Undetermined means too close to tell, given the standard error after ±."
    note *= any(line[2] == UNDETERMINED for line in lines)
    if added := advice.found.selection.open_side:
        limits = listing(map(verdicts.open_limit, added), most=3)
        given = listing((formats.percent(each.measure.of(advice.found.quoted)) for each in added), most=3)
        note += f" Deciding blindly would meet these, so the search also asked for {limits}; it gives {given}."
    if lines:
        yield Figure("Requirements", note.strip(), _table(lines))


def every_requirement(analysis: Analysis) -> Iterator[Figure]:
    """Where page one has no room for them all."""
    lines = [*_lines(analysis.study, analysis.advice.options[0])]
    yield from [Figure("Every requirement", "", _table(lines))] * (len(lines) > _MOST_REQUIREMENTS)


def _table(lines: list[tuple[str, Value, str]]) -> Table:
    return Table(["Requirement", "This design gives", "Verdict"], lines)


def _measures(study: Study) -> dict[str, Callable[[Result], Value]]:
    measures: dict[str, Callable[[Result], Value]] = {
        formats.cost_label(study): lambda result: formats.amount(result.cost),
        "Tests": lambda result: formats.amount(len(result.design)),
        "Right": lambda result: formats.percent(result.accuracy),
    }
    if study.decision.no_decision is not None:
        measures["Undecided"] = lambda result: formats.percent(result.undecided_share)
    if len(study.classes) == 2:
        name = sought(study)
        measures[f"Sensitivity, to {name}"] = lambda result: formats.percent(Screening.of(result, name).sensitivity)
        measures["Specificity"] = lambda result: formats.percent(Screening.of(result, name).specificity)
    else:
        measures["Right, for its weakest class"] = lambda result: formats.percent(result.weakest_class)
    if study.requirements.merit == "miss_cost" or not losses.all_alike(study):
        measures[MERITS["miss_cost"].label] = lambda result: _merit(result, "miss_cost")
    return measures


def _alternatives(advice: Advice) -> Figure:
    study, options = advice.stated.study, advice.options
    rows: list[list[Value]] = [[name, *(of(each.result) for each in options)] for name, of in _measures(study).items()]
    notes = [formats.sentence(f"these are {_basis(options[0].result)}")]
    notes += [
        f"{each.roles[0]} is {formats.basis(each.result)}."
        for each in options
        if each.result.modelled != options[0].result.modelled
    ]
    if any(_lines(study, options[0])):
        rows.append(["Requirements", *(_overall(study, each) for each in options)])
    if study.requirements.demanding:
        rows.append(["Redraws passed", *(formats.percent(each.share or 0) for each in options)])
        notes.append(
            "A redraw is the study with its figures off by as much as they could be, if each histogram came from "
            f"{study.doubt.observations:g} observations."
        )
    notes += filter(None, (_alternative(advice, each) for each in options[1:]))
    header = [
        " and ".join([each.roles[0], *(role[0].lower() + role[1:] for role in each.roles[1:2])]) for each in options
    ]
    title = "The alternatives" if options[1:] else "How it does"
    return Figure(title, " ".join(notes), Table(["Design", *(formats.shortened(each, 60) for each in header)], rows))


def _alternative(advice: Advice, option: Option) -> str:
    """What a column's design is, unless it is the user's own."""
    study, design, role = advice.stated.study, option.result.design, option.roles[0]
    if role == "Best":
        merit = advice.found.merit
        by = _defined(merit) if study.requirements.demanding else f"{MERITS[merit].label.lower()}."
        tuned = " Its rule is tuned to the demands." * bool(design.losses)
        return f"Best has the {words.means(study)}s that do best at any cost, by {by}{tuned}"
    named = _named(study, design)
    return f"{role} uses {named}." if not role.startswith("Yours") and len(named) <= _LONGEST_LABEL / 3 else ""


def _named(study: Study, design: Design) -> str:
    return design.label(_MOST_TESTS_NAMED) if words.has_sensors(study) else listing(design, most=_MOST_TESTS_NAMED)


def _basis(result: Result) -> str:
    if result.modelled:
        return "the model’s predictions" + ", which are exact" * result.exact
    rows = counted(round(result.draws.sum()), "real row")
    worst = max(Measure("detection", name).error(result) for name in result.classes)
    return (
        f"scores on {rows} that played no part in the choice, with standard errors of up to "
        f"{formats.percent(typed.rounded(worst, 2))}"
        + ". A plan’s cost varies a little with the rows"
        * bool(result.design.plan)
    )
