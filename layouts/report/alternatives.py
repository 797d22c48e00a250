"""The designs that a board will ask about, side by side."""

from collections.abc import Callable

from classifier.inference.measures import Measure
from classifier.inference.result import Result
from classifier.inference.screening import Screening
from classifier.model import losses
from classifier.model.designs import Design
from classifier.model.merits import MERITS
from classifier.model.sought import sought
from classifier.model.study import Study
from classifier.support import typed
from classifier.support.errors import counted, listing
from classifier.workspace.advice import Advice, Option
from layouts import formats, verdicts, words
from layouts.figures.base import Figure
from layouts.report import standings
from layouts.tables import Table, Value

_MOST_TESTS_NAMED, _LONGEST_LABEL = 12, 140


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
        measures[MERITS["miss_cost"].label] = lambda result: merit_of(result, "miss_cost")
    return measures


def table(advice: Advice) -> Figure:
    study, options = advice.stated.study, advice.options
    rows: list[list[Value]] = [[name, *(of(each.result) for each in options)] for name, of in _measures(study).items()]
    notes = [formats.sentence(f"these are {_basis(options[0].result)}")]
    notes += [
        f"{each.roles[0]} is {formats.basis(each.result)}."
        for each in options
        if each.result.modelled != options[0].result.modelled
    ]
    if any(standings.of_option(study, options[0])):
        rows.append(["Requirements", *(standings.overall(study, each) for each in options)])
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
        by = defined(merit) if study.requirements.demanding else f"{MERITS[merit].label.lower()}."
        tuned = " Its rule is tuned to the demands." * bool(design.losses)
        stated = " under the stated rule" * bool(advice.found.choice.design.losses and not design.losses)
        within = " within the limits" * bool(study.requirements.limits or study.requirements.capacity)
        return f"Best has the {words.means(study)}s that do best{stated}{within} at any cost, by {by}{tuned}"
    if role.startswith("Yours"):
        return ""
    sturdy = advice.sturdy and advice.sturdy.search.result()
    limits = verdicts.other_limits(sturdy, advice.found) if sturdy and sturdy.choice.design == design else ""
    if dict(design) == dict(advice.found.choice.design):
        return f"{role} has the same {words.means(study)}s as the first, and another rule or plan{limits}."
    named = tests_of(study, design)
    return f"{role} uses {named if len(named) <= _LONGEST_LABEL else counted(len(design), 'test')}{limits}."


def tests_of(study: Study, design: Design) -> str:
    return design.label(_MOST_TESTS_NAMED) if words.has_sensors(study) else listing(design, most=_MOST_TESTS_NAMED)


def merit_of(result: Result, name: str) -> str:
    value = result.merit(name)
    return formats.numeral(value, formats.amount(typed.rounded(value, 3)) if value > 1 else formats.merit_value(value))


def defined(merit: str) -> str:
    meaning = MERITS[merit].meaning
    return f"{MERITS[merit].label.lower()}: {meaning[0].lower()}{meaning[1:]}"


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
