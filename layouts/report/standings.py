"""Each requirement as met, missed or undetermined."""

from collections.abc import Iterator

from classifier.inference import requirements
from classifier.inference.requirements import Demand
from classifier.inference.result import Result
from classifier.model.study import Study
from classifier.support.errors import listing
from classifier.workspace.advice import Advice, Option
from classifier.workspace.analysis import Analysis
from layouts import demands, formats, verdicts, words
from layouts.figures.base import Figure
from layouts.tables import Table, Value

MET, MISSED, UNDETERMINED = "Met", "Missed", "Undetermined"
_MOST_REQUIREMENTS = 8


def _standing(demand: Demand, result: Result) -> str:
    if not result.exact and requirements.straddled([demand], result):
        return UNDETERMINED
    return MET if demand.gap(demand.measure.of(result)) >= 0 else MISSED


def of_option(study: Study, option: Option) -> Iterator[tuple[str, Value, str]]:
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


def overall(study: Study, option: Option) -> str:
    found = [verdict for *_, verdict in of_option(study, option)]
    if found.count(MET) == len(found) - 1 and not requirements.affordable(study.requirements, option.result.cost):
        return "Over budget"
    for verdict in (each for each in (MISSED, UNDETERMINED) if each in found):
        return f"{found.count(verdict)} of {len(found)} {verdict.lower()}" if found[1:] else verdict
    return "All met" if found[1:] else MET


def table(advice: Advice) -> Iterator[Figure]:
    lines = [*of_option(advice.stated.study, advice.options[0])]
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
    lines = [*of_option(analysis.study, analysis.advice.options[0])]
    yield from [Figure("Every requirement", "", _table(lines))] * (len(lines) > _MOST_REQUIREMENTS)


def _table(lines: list[tuple[str, Value, str]]) -> Table:
    return Table(["Requirement", "This design gives", "Verdict"], lines)
