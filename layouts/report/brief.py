"""Page one: what a board needs in order to decide."""

from collections.abc import Callable, Iterator

from classifier.inference import requirements
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.inference.screening import Screening
from classifier.model.merits import MERITS
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support.errors import counted, listing
from classifier.workspace.advice import FRAIL, STURDY, Advice, Option
from classifier.workspace.analysis import Analysis
from layouts import demands, formats, plans, rules, verdicts, words
from layouts.figures.base import Figure
from layouts.report import risks
from layouts.report.blocks import Blocks, Paragraph
from layouts.tables import Table, Value

MET, MISSED, UNDETERMINED = "Met", "Missed", "Undetermined"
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
    verdict = verdicts.recommendation(advice.stated.study, advice.found, with_merit=False)
    share = advice.options[0].share
    if share is not None and share < FRAIL and advice.found.verdict == "met":
        return f"{verdict} It has little to spare, and passes only {formats.percent(share)} of redraws."
    return verdict


def _reason(advice: Advice) -> str:
    study, plain = advice.stated.study, advice.stated.search.result()
    if advice.analysis is not advice.stated:
        return (
            f"A design for {formats.cost(study, plain.quoted.cost)} also meets the requirements if the study’s figures "
            f"are exactly right, but it passes only {formats.percent(advice.share or 0)} of redraws."
        )
    if advice.sturdy and not advice.sturdy.search.result().recommended:
        within = " within the limits" * study.requirements.limiting
        return f"No design was found{within} that passes {STURDY:.0%} of redraws."
    if not study.requirements.demanding:
        merit = MERITS[plain.merit]
        meaning = merit.meaning[0].lower() + merit.meaning[1:]
        return f"The study demands no level of performance, so designs are ranked by {merit.label.lower()}: {meaning}"
    return ""


def _use(advice: Advice) -> str:
    study, quoted = advice.stated.study, advice.found.quoted
    design = quoted.design
    named = design.label(_MOST_TESTS_NAMED) if words.has_sensors(study) else listing(design, most=_MOST_TESTS_NAMED)
    named = named if len(named) <= _LONGEST_LABEL else f"{counted(len(design), 'test')}, listed in the next section"
    parts = f"It uses {'these sensors. ' * words.has_sensors(study)}{named}.", plans.in_words(advice.analysis, quoted)
    return " ".join(filter(None, [*parts, rules.in_words(study, design) or rules.stated_in_words(study)]))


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
        yield f"A cost of at most {formats.cost(study, wanted.budget)}", formats.amount(result.cost), verdict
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
    found = [verdict for *_, verdict in _lines(study, option)]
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
    if lines:
        yield Figure("Requirements", note * any(line[2] == UNDETERMINED for line in lines), _table(lines))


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
    if study.requirements.merit == "miss_cost":
        measures[MERITS["miss_cost"].label] = lambda result: formats.merit_value(result.miss_cost)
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
            "A redraw is the study with its histograms off by as much as they could be, if each came from "
            f"{study.doubt.observations:g} observations."
        )
    if any("Best" in each.roles for each in options):
        notes.append(f"Best is by {MERITS[advice.found.merit].label.lower()}, at any cost.")
    header = [
        " and ".join([each.roles[0], *(role[0].lower() + role[1:] for role in each.roles[1:2])]) for each in options
    ]
    title = "The alternatives" if options[1:] else "How it does"
    return Figure(title, " ".join(notes), Table(["Design", *(formats.shortened(each, 60) for each in header)], rows))


def _basis(result: Result) -> str:
    if result.modelled:
        return "the model’s predictions" + ", which are exact" * result.exact
    rows = counted(round(result.draws.sum()), "real row")
    margin = f"±{2 * result.accuracy_error:.0%}"
    return f"scores on {rows} that played no part in the choice, so an accuracy is good to about {margin}"
