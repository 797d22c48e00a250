"""The sentences that lead a page, a report or the command line's output."""

from classifier import spatial
from classifier.analysis import Analysis
from classifier.designs import Uses, use_label
from classifier.errors import counted, listing
from classifier.merits import MERITS
from classifier.study import Study
from classifier.trade import requirements
from classifier.trade.found import NEARLY_BEST, Found
from classifier.trade.measures import Measure
from layouts import formats
from layouts.figures import points_mark

_MOST_ACHIEVED, _MANY_FALSE_ALARMS = 4, 0.3


def recommendation(study: Study, found: Found) -> str:
    """One sentence. Its score never comes from the rows that chose the design."""
    choice, wanted = found.choice, found.requirements
    merit = formats.telling_merit(study, choice) if found.merit == wanted.merit else found.merit
    score = (
        f"{MERITS[merit].label.lower()} {formats.merit(found.confirmation or choice, merit)}"
        + " on rows that did not choose it" * bool(found.confirmation)
    )
    what = f"{_bought(choice.design)} for {formats.cost(study, choice.cost)}, with {score}"
    known = "" if found.exhaustive else " found"
    if found.reason == "closest":
        return (
            f"No design{known} meets the requirements. The closest is {what}: it misses "
            f"{listing(requirements.shortfalls(wanted, choice))}."
        )
    # On real rows, the cheapest design that cannot be told from the best is taken.
    best = (
        f"the cheapest design{known} within the rows’ noise of the best"
        if found.confirmation
        else f"the best design{known}"
    )
    why = {
        "cheapest": f"the cheapest design{known} that meets the requirements",
        "best": f"{best} within the budget",
        "value": f"the cheapest design{known} within {1 - NEARLY_BEST:.0%} of the best"
        + (", or within the rows’ noise" if found.confirmation else ""),
    }
    return f"Buy {what}: {why[found.reason]}."


def _bought(uses: Uses) -> str:
    if len(uses) > 1:
        return counted(len(uses), "sensor")
    [(test, use)] = uses.items()
    return f"the {use_label(use)} sensor of {test}"


def achieved(found: Found) -> str:
    """Both rates of each class that a requirement names, since either can be bought with the other."""
    wanted, result = found.requirements, found.confirmation or found.choice
    rates = [
        f"detects {name} {formats.percent(Measure('detection', name).of(result))} of the time, with "
        f"{formats.percent(Measure('false_alarm', name).of(result))} false alarms"
        for name in wanted.least_detection | wanted.greatest_false_alarm
    ]
    return f"It {'; and '.join(rates)}." if 0 < len(rates) <= _MOST_ACHIEVED else ""


def crying_wolf(found: Found) -> str:
    """A demand on detection alone can be met by deciding that class whatever the readings."""
    unbounded = [
        name for name in found.requirements.least_detection if name not in found.requirements.greatest_false_alarm
    ]
    for name in unbounded if found.recommended else ():
        if (share := Measure("false_alarm", name).of(found.choice)) > _MANY_FALSE_ALARMS:
            return (
                f"It meets the demand only by calling {formats.percent(share)} of all other objects {name} too. "
                "Set a limit on that false alarm."
            )
    return ""


def caveat(analysis: Analysis, found: Found) -> str:
    if not found.confirmation:
        return ""
    merit, model = found.merit, analysis.predicted(found.choice.design)
    missed = requirements.shortfalls(found.requirements, found.confirmation) if found.recommended else []
    warning = f" On the rows kept back, it misses {listing(missed)}." if missed else ""
    if found.close and found.close[0].cost < found.choice.cost:
        cheaper = formats.cost(analysis.study, found.close[0].cost)
        warning += f" With so few rows, its lead over a design that costs {cheaper} is not proven."
    return (
        f"The rows that chose it gave {formats.merit(found.choice, merit)}, and the model predicts "
        f"{formats.merit(model, merit)}.{warning}"
    )


def comparison(analysis: Analysis) -> str:
    (first, second), (a, b) = analysis.sides, analysis.compared
    wrong = [formats.percent(abs(round(1 - result.accuracy, 12))) for result in (a, b)]
    opening = f"is wrong {wrong[0]} of the time, at a cost of {formats.cost(analysis.study, a.cost)}"
    if first.uses == second.uses:
        return f"{first.name} {opening}."
    names = (first.name, second.name) if first.name != second.name else ("A", "B")
    return f"{names[0]} {opening}; {names[1]}, {wrong[1]} at {formats.cost(analysis.study, b.cost)}."


def standing(analysis: Analysis) -> str:
    data = analysis.study.data
    if data is None:
        return ""
    if analysis.rows:
        return f"These are held-out scores on the rows of {data.file}. The model’s own prediction is beside them."
    why = "the histograms are no longer as fitted to" if analysis.rows_at_hand else "held-out scores need the rows of"
    return f"These are the model’s predictions, which flatter it: {why} {data.file}."


def chosen_cell(analysis: Analysis) -> str:
    settings = analysis.study.spatial
    cells = [analysis.spatial(spatial.at, setup) for setup in settings.setups.values()]
    where = " and ".join(
        f"{axis.parameter} {getattr(settings.a, axis.parameter):g}" for axis in (settings.x, settings.y)
    )
    wrong = [formats.percent(cell.expected.item()) for cell in cells]
    if settings.comparing:
        verdict = f"set-up A is wrong {wrong[0]} of the time, and set-up B {wrong[1]}"
    else:
        alone = formats.percent(cells[0].alone.item())
        verdict = f"a site is misclassified {wrong[0]} of the time; from its own feature alone, {alone}"
    return f"At {where}, {verdict}.{points_mark.caveat(analysis)}"
